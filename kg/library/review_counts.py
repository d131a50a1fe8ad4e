"""A literature review's counts, as the first step of PRISMA 2020 wants them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from xml.sax.saxutils import escape

from kg.errors import NotFoundError
from kg.library.view import View
from kg.model import Publication

LINE, WIDTH, GAP = 20, 340, 60


@dataclass(frozen=True)
class Removed:
    record: str
    kept: str
    title: str
    why: str


@dataclass(frozen=True)
class Screening:
    """`identified` is `unreadable` + `duplicates` + `to_screen`.

    A duplicate belongs to no one source, so `overlap` counts what each two of them share.
    """

    by_source: dict[str, int]
    only_in: dict[str, int]
    overlap: dict[tuple[str, str], int]
    unreadable: int
    to_screen: int
    removed: list[Removed]

    @property
    def identified(self) -> int:
        return sum(self.by_source.values())

    @property
    def duplicates(self) -> int:
        return len(self.removed)

    def rows(self) -> Iterator[tuple[str, str, int]]:
        yield "records identified", "", self.identified
        yield from (("identified in", name, count) for name, count in self.by_source.items())
        yield "unreadable records", "", self.unreadable
        yield "duplicates removed", "", self.duplicates
        yield "left to screen", "", self.to_screen
        yield from (("found only in", name, count) for name, count in self.only_in.items())
        yield from (("found in both", " and ".join(pair), n) for pair, n in self.overlap.items())


def _sources(publication: Publication) -> list[str]:
    return sorted({record.partition("#")[0] for record in publication.records})


def screening(view: View) -> Screening:
    stats = dict(sorted(view.index.source_stats().items()))
    only, overlap, removed, count = Counter[str](), Counter[tuple[str, str]](), [], 0
    for publication in view.index.publications():
        count, sources = count + 1, _sources(publication)
        only.update(sources if len(sources) == 1 else ())
        overlap.update(combinations(sources, 2))
        why = {
            record: each.rule
            for each in publication.merges[::-1]
            for record in (each.left, each.right)
        }
        kept, *others = publication.records
        removed += [
            Removed(r, kept, publication.work.label, why.get(r, "your decision")) for r in others
        ]
    return Screening(
        by_source={name: each.records + each.skipped for name, each in stats.items()},
        only_in={name: only[name] for name in stats},
        overlap=dict(sorted(overlap.items())),
        unreadable=sum(each.skipped for each in stats.values()),
        to_screen=count,
        removed=removed,
    )


def only_new(
    view: View, publications: Iterable[Publication], earlier: Sequence[str]
) -> list[Publication]:
    """Gives those that none of the earlier sources, or folders of sources, has."""
    old: set[str] = set()
    for given in earlier:
        names = {
            s.name for s in view.manifest.stored if f"{s.name}/".startswith(f"{given.rstrip('/')}/")
        }
        if not names:
            raise NotFoundError(f"there is no source '{given}'; `kg status` lists them")
        old |= names
    return [each for each in publications if old.isdisjoint(_sources(each))]


def diagram(counts: Screening) -> str:
    """Draws the identification step as SVG."""
    found = [f"Records identified (n = {counts.identified:,}):"]
    found += [
        f"{name if len(name) <= 30 else '…' + name[-29:]} (n = {count:,})"
        for name, count in counts.by_source.items()
    ]
    removed = [
        "Records removed before screening:",
        f"Duplicate records (n = {counts.duplicates:,})",
    ]
    removed += [f"Unreadable records (n = {counts.unreadable:,})"] * bool(counts.unreadable)
    height, right = LINE * (max(len(found), len(removed)) + 1), 10 + WIDTH + GAP
    below, arrow = 10 + height + GAP, 'stroke="#000" marker-end="url(#tip)"'
    parts = [
        '<title>Identification of studies</title><rect width="100%" height="100%" fill="#fff"/>',
        '<marker id="tip" markerWidth="8" markerHeight="8" refX="8" refY="4" orient="auto">',
        '<path d="M0 0 8 4 0 8z"/></marker>',
        _box(10, 10, height, found),
        _box(right, 10, height, removed),
        _box(10, below, 2 * LINE, [f"Records to screen (n = {counts.to_screen:,})"]),
        f'<path d="M{10 + WIDTH} {10 + height // 2}h{GAP}" {arrow}/>',
        f'<path d="M{10 + WIDTH // 2} {10 + height}v{GAP}" {arrow}/>',
    ]
    size = f'width="{right + WIDTH + 10}" height="{below + 2 * LINE + 10}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    )
    return "\n".join([head, *parts, "</svg>\n"])


def _box(x: int, y: int, height: int, lines: list[str]) -> str:
    frame = f'<rect x="{x}" y="{y}" width="{WIDTH}" height="{height}" fill="none" stroke="#000"/>'
    places = (
        f'x="{x + (22 if at else 10)}" y="{y + 5 + LINE * (at + 1)}"' for at in range(len(lines))
    )
    return frame + "".join(
        f"<text {place}>{escape(line)}</text>" for place, line in zip(places, lines, strict=True)
    )
