"""Measures bibkg beside its peers: `python -m benchmarks [PART…]`. See docs/performance.md."""

import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import psutil

from benchmarks.measuring import Bench

USUAL = [
    "matching", "names", "hand_kept", "bibliometrics", "verifying", "limits", "building", "small_writes",
    "serving", "analytics", "canned", "jobs", "planning", "federation", "remote_stores", "tenfold",
]  # fmt: skip
RARE = ["faults", "fitting"]


def main(parts):
    if not (set(parts) <= {*USUAL, *RARE} and os.path.isdir(os.environ.get("KG_CORPUS", ""))):
        sys.exit(f"set $KG_CORPUS to the corpus, and name any of: {' '.join(USUAL + RARE)}")
    memory = psutil.virtual_memory().total / 1e9
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB, Python {platform.python_version()}"
    )
    with tempfile.TemporaryDirectory() as scratch:
        # With $KG_BENCH, what one run has built is kept for the next.
        bench = Bench(
            Path(os.environ["KG_CORPUS"]).resolve(), Path(os.environ.get("KG_BENCH", scratch))
        )
        for part in parts:
            print(f"\n## {part}\n\n| what | measured |\n| --- | --- |")
            import_module(f"benchmarks.{part}").run(bench)


if __name__ == "__main__":
    main(sys.argv[1:] or USUAL)
