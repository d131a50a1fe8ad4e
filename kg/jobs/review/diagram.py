"""Draws a review's counts as the identification step of a PRISMA 2020 diagram."""

from xml.sax.saxutils import escape

from kg.jobs.review.counts import Screening

LINE, WIDTH, GAP, MARGIN = 20, 340, 60, 10
MAX_NAME = 30
ARROW = 'stroke="#000" marker-end="url(#tip)"'
FONT = 'font-family="sans-serif" font-size="14"'


def diagram(counts: Screening) -> str:
    """Gives the diagram as SVG."""
    identified = [f"Records identified (n = {counts.identified:,}):"]
    identified += [f"{_short(name)} (n = {count:,})" for name, count in counts.by_source.items()]
    removed = ["Records removed before screening:"]
    removed.append(f"Duplicate records (n = {counts.duplicates:,})")
    if counts.unreadable:
        removed.append(f"Unreadable records (n = {counts.unreadable:,})")
    height = LINE * (max(len(identified), len(removed)) + 1)
    right, below = MARGIN + WIDTH + GAP, MARGIN + height + GAP
    size = f'width="{right + WIDTH + MARGIN}" height="{below + 2 * LINE + MARGIN}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {FONT}>',
        '<title>Identification of studies</title><rect width="100%" height="100%" fill="#fff"/>',
        '<marker id="tip" markerWidth="8" markerHeight="8" refX="8" refY="4" orient="auto">',
        '<path d="M0 0 8 4 0 8z"/></marker>',
        _box(MARGIN, MARGIN, height, identified),
        _box(right, MARGIN, height, removed),
        _box(MARGIN, below, 2 * LINE, [f"Records to screen (n = {counts.to_screen:,})"]),
        f'<path d="M{MARGIN + WIDTH} {MARGIN + height // 2}h{GAP}" {ARROW}/>',
        f'<path d="M{MARGIN + WIDTH // 2} {MARGIN + height}v{GAP}" {ARROW}/>',
        "</svg>\n",
    ]
    return "\n".join(parts)


def _short(name: str) -> str:
    return name if len(name) <= MAX_NAME else f"…{name[1 - MAX_NAME :]}"


def _box(x: int, y: int, height: int, lines: list[str]) -> str:
    svg = f'<rect x="{x}" y="{y}" width="{WIDTH}" height="{height}" fill="none" stroke="#000"/>'
    for number, line in enumerate(lines, 1):
        indent = 10 if number == 1 else 22
        svg += f'<text x="{x + indent}" y="{y + 5 + LINE * number}">{escape(line)}</text>'
    return svg
