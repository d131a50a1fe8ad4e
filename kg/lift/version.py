"""The merged view's version, by which a store that it is pushed to or loaded into shows its age.

It is a sum of one checksum for each triple. So it depends on nothing but the triples, whatever
their order, and a small write can bring it up to date from those that change.
"""

from zlib import crc32

from kg.iris import Iris
from kg.lift.quads import Quads, term, text

VERSION = "kg:version"


def checksum(triples: bytes) -> int:
    """Sums up lines of N-Triples, whether they have spaces or tabs between their terms."""
    return sum(map(crc32, triples.replace(b"\t", b" ").split(b"\n")))


def version_of(total: int) -> str:
    """Gives the version of a graph whose checksums add up to `total`. An empty one has none."""
    return f"{total:x}" if total else ""


def lift_version(summary_path: str, total: int, iris: Iris) -> Quads:
    """Gives the triple that states the graph's version, from the sum of its checksums."""
    out = Quads(iris)
    out.add(out.node(summary_path), VERSION, text(version_of(total)))
    return out


def version_counts(total: int) -> dict[str, int]:
    """Counts the version's triple, if there is one, as `Quads.counts` does any of the summary's."""
    keys = term(VERSION), f"of {term('kg:Summary')} {term(VERSION)}"
    return dict.fromkeys(keys, 1 if total else 0)
