"""Draws the PRISMA 2020 flow diagram for new reviews. The steps after ours are left to fill in."""

from collections.abc import Iterator
from xml.sax.saxutils import escape

from kg.jobs.review.counts import Screening

LINE, WIDTH, GAP, MARGIN, BAND = 20, 340, 40, 10, 30
LEFT = 2 * MARGIN + BAND
RIGHT = LEFT + WIDTH + GAP
MAX_NAME = 30
ARROW = 'stroke="#000" marker-end="url(#tip)"'
FONT = 'font-family="sans-serif" font-size="14"'
TITLE = "Identification of studies via databases and registers"
Step = tuple[str, list[str], list[str]]  # Its phase, its box, and the box of what it removes.


def _steps(counts: Screening) -> Iterator[Step]:
    """Yields the phase and the two boxes' lines of each step. Leading spaces indent a line."""
    yield (
        "Identification",
        [
            "Records identified from:",
            f" Databases (n = {counts.identified:,})",
            *(f"  {_short(name)} (n = {count:,})" for name, count in counts.by_source.items()),
            " Registers (n = 0)",
        ],
        [
            "Records removed before screening:",
            f" Duplicate records removed (n = {counts.duplicates:,})",
            " Records marked as ineligible by",
            "  automation tools (n = 0)",
            f" Records removed for other reasons (n = {counts.unreadable:,})",
        ],
    )
    yield "Screening", [f"Records screened (n = {counts.to_screen:,})"], ["Records excluded (n = )"]
    yield "Screening", ["Reports sought for retrieval (n = )"], ["Reports not retrieved (n = )"]
    reasons = ["Reports excluded:", *(f" Reason {number} (n = )" for number in (1, 2, 3))]
    yield "Screening", ["Reports assessed for eligibility (n = )"], reasons
    included = ["Studies included in review (n = )", "Reports of included studies (n = )", ""]
    yield "Included", included, []


def diagram(counts: Screening) -> str:
    """Gives the diagram as SVG."""
    parts = [_band(LEFT, MARGIN, RIGHT + WIDTH - LEFT, BAND, TITLE, "#ffc000")]
    top, phases = 2 * MARGIN + BAND, dict[str, tuple[int, int]]()
    for phase, kept, removed in _steps(counts):
        height = LINE * (max(len(kept), len(removed)) + 1)
        parts.append(_box(LEFT, top, height, kept))
        if removed:
            parts.append(_box(RIGHT, top, height, removed))
            parts.append(f'<path d="M{LEFT + WIDTH} {top + height // 2}h{GAP}" {ARROW}/>')
            parts.append(f'<path d="M{LEFT + WIDTH // 2} {top + height}v{GAP}" {ARROW}/>')
        phases[phase] = phases.get(phase, (top,))[0], top + height
        top += height + GAP
    for phase, (start, end) in phases.items():
        band = _band(-end, MARGIN, end - start, BAND, phase, "#9dc3e6")
        parts.append(f'<g transform="rotate(-90)">{band}</g>')
    size = f'width="{RIGHT + WIDTH + MARGIN}" height="{top - GAP + MARGIN}"'
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {FONT}>',
        f'<title>{TITLE}</title><rect width="100%" height="100%" fill="#fff"/>',
        '<marker id="tip" markerWidth="8" markerHeight="8" refX="8" refY="4" orient="auto">',
        '<path d="M0 0 8 4 0 8z"/></marker>',
    ]
    return "\n".join([*head, *parts, "</svg>\n"])


def _short(name: str) -> str:
    return name if len(name) <= MAX_NAME else f"…{name[1 - MAX_NAME :]}"


def _band(x: int, y: int, width: int, height: int, text: str, colour: str) -> str:
    """Gives the SVG of a coloured bar with a centred heading."""
    place = f'x="{x + width // 2}" y="{y + height // 2 + 5}"'
    return (
        f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="6" fill="{colour}"/>'
        f'<text {place} text-anchor="middle" font-weight="bold">{text}</text>'
    )


def _box(x: int, y: int, height: int, lines: list[str]) -> str:
    """Gives the SVG of a framed box of text, whose lines are indented by their leading spaces."""
    svg = f'<rect x="{x}" y="{y}" width="{WIDTH}" height="{height}" fill="none" stroke="#000"/>'
    for number, line in enumerate(lines, 1):
        indent = 10 + 12 * (len(line) - len(line.lstrip()))
        svg += f'<text x="{x + indent}" y="{y + 5 + LINE * number}">{escape(line.strip())}</text>'
    return svg
