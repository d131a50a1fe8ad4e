"""Ten times the records. Needs about 30 GB of disk while it runs."""

import gzip
import re
import shutil

from benchmarks.building import fixes, full_build
from benchmarks.generating import shifted, text_of
from benchmarks.measuring import disk_watched, report, temporary_share


def run(bench):
    sources, workspace = bench.folder / "ten", bench.folder / "ten-data"
    sources.mkdir(parents=True, exist_ok=True)
    for path in bench.bibtex.iterdir():
        for copy in range(10):
            (sources / f"{copy}-{path.name}").write_bytes(
                gzip.compress(shifted(text_of(path), copy).encode(), 1)
            )
    once, _, few = bench.full_build or full_build(bench.bibtex, bench.folder / "bibtex")
    with disk_watched(bench.folder) as growth:
        seconds, peak, many = full_build(sources, workspace)
    keys = re.findall(r"DBLP:(conf/kdd/\w+),", text_of(bench.bibtex / "kdd.bib.gz"))[100::700]
    small, large = (
        fixes(bench.folder / "bibtex", keys),
        fixes(workspace, [k.replace("kdd/", "kdd/0x") for k in keys]),
    )
    for what, plain, tenfold in zip(("year", "title"), small, large, strict=True):
        report(
            f"a fix of a {what}",
            f"{tenfold:.2f} s, and {plain:.2f} s on the plain graph: {tenfold / plain:.2f}×",
        )
    shutil.rmtree(workspace)
    found = f"{many:,} entries in {seconds:.0f} s, {few:,} in {once:.0f} s: {seconds / once:.1f}×"
    report("time", found)
    report("peak memory", f"{peak:.1f} GB")
    report("temporary files", temporary_share(growth))
