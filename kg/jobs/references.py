"""Reference lists, whole or in the sections of a CV."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from kg.errors import Error
from kg.export.references import FORMATS, Reference, references
from kg.model import Genre, Kind, Person, Work
from kg.model.works import newest_first
from kg.view.state import View

SECTIONS: dict[str, str] = {
    Kind.BOOK: "Books",
    Kind.ARTICLE: "Journal articles",
    Kind.INPROCEEDINGS: "Conference papers",
    Kind.INCOLLECTION: "Chapters",
    Kind.PROCEEDINGS: "Edited volumes",
    Kind.PHD_THESIS: "Theses",
    Kind.MASTERS_THESIS: "Theses",
    Kind.REPORT: "Reports",
    Genre.PREPRINT: "Preprints",
    Kind.MISC: "Other publications",
}
HEADINGS = {"text": "{}", "markdown": "## {}", "html": "<h2>{}</h2>"}


class Heading(str):
    """A line of a list that is no reference."""


def reference_list(
    view: View, query: str | None, style: str, format_name: str, by: str | None
) -> list[str]:
    """Gives the lines of a styled list of references, in sections if `by` is given."""
    if format_name not in FORMATS:
        raise Error(f"'{format_name}' is no format of a list; use one of {', '.join(FORMATS)}")
    if by not in (None, "kind", "year"):
        raise Error(f"a list has sections by kind or by year, not by '{by}'")
    if query is None:
        chosen = sorted(view.index.publications(), key=lambda p: (newest_first(p.work), p.path))
    else:
        chosen = view.publications_in(query)
    listed = references([*map(view.as_cited, chosen)], style, _sole_person(view, query or ""))
    return list(_sections(listed, by, format_name)) if by else [r.text(format_name) for r in listed]


def _sole_person(view: View, query: str) -> str:
    """Gives the path of the person whose list this is, if the query names just one."""
    named = view.entities(re.findall(r"<([^<>\s]+)>", query))
    people = [entity.path for entity in named if isinstance(entity, Person)]
    return people[0] if len(people) == 1 else ""


def _sections(listed: list[Reference], by: str, format_name: str) -> Iterator[str]:
    """Yields each section's heading and references, which are numbered through the whole list."""
    sections, numbers = defaultdict(list), count(1)
    for reference in listed:
        sections[_section(reference.publication.work, by)].append(reference)
    for (_, heading), members in sorted(sections.items()):
        yield Heading(HEADINGS[format_name].format(heading))
        yield from (reference.numbered(next(numbers)).text(format_name) for reference in members)


def _section(work: Work, by: str) -> tuple[int, str]:
    """Gives the rank and the heading of a work's section."""
    if by == "year":
        return -(work.year or 0), str(work.year or "No date")
    is_edited = work.kind is Kind.BOOK and work.editors and not work.authors
    heading = SECTIONS.get(work.genre) or SECTIONS[Kind.PROCEEDINGS if is_edited else work.kind]
    return list(SECTIONS.values()).index(heading), heading
