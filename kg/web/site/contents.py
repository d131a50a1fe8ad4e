"""What a static site shows: which publications, and under which people, venues and so on."""

from collections import defaultdict
from dataclasses import dataclass

from kg.clean.keywords import folded_keyword
from kg.clean.text import fold
from kg.kinds import kind_of
from kg.model import Entity, Person, Publication
from kg.model.works import newest_first
from kg.resolve.paths import slug
from kg.view.members import members_of
from kg.view.state import View

SECTIONS = ("people", "venues", "years", "keywords")


@dataclass(frozen=True)
class Contents:
    papers: list[Publication]  # The newest first.
    lists: dict[str, dict[str, list[Publication]]]  # By section, then by the path of the page.
    labels: dict[str, str]  # Of the lists, by path.
    entities: dict[str, Entity]  # The people and venues that have a list, by path.
    headings: dict[str, str]  # Of the sections that are not empty.
    members: list[Person]
    left_out: list[Publication]


def contents_of(view: View) -> Contents:
    """Chooses the site's papers (the members', if there are members) and sorts them into lists."""
    people = members_of(view)
    members = {person.path for person in people}
    papers, left_out = list[Publication](), list[Publication]()
    for paper in map(view.as_cited, view.index.publications()):
        is_ours = not members or not members.isdisjoint((*paper.authors, *paper.editors))
        (papers if is_ours else left_out).append(paper)
    papers.sort(key=lambda paper: (*newest_first(paper.work), fold(paper.work.title), paper.path))
    lists: dict[str, dict[str, list[Publication]]] = {name: defaultdict(list) for name in SECTIONS}
    labels: dict[str, str] = {}
    for paper in papers:
        for section, pages in _pages_listing(paper, members).items():
            labels |= pages
            for path in pages:
                lists[section][path].append(paper)
    if not members:  # Most authors and keywords of a large collection have one paper.
        for section in ("people", "keywords"):
            lists[section] = {
                path: listed for path, listed in lists[section].items() if len(listed) > 1
            }
        labels = {path: labels[path] for section in lists.values() for path in section}
    people = [person for person in people if person.path in lists["people"]]
    entities = {e.path: e for e in view.index.entities([*lists["people"], *lists["venues"]])}
    labels |= {path: kind_of(entity).label(entity) for path, entity in entities.items()}
    headings = {section: section.capitalize() for section in SECTIONS if lists[section]}
    if members:
        headings["people"] = "Members"
    return Contents(papers, lists, labels, entities, headings, people, left_out)


def _pages_listing(paper: Publication, members: set[str]) -> dict[str, dict[str, str]]:
    """Gives the paths of each section's pages that list a paper, with the labels known so far."""
    people = (path for path in (*paper.authors, *paper.editors) if not members or path in members)
    year, keywords = paper.work.year, map(folded_keyword, paper.work.keywords)
    return {
        "people": dict.fromkeys(people, ""),
        "venues": {paper.venue: ""} if paper.venue else {},
        "years": {f"years/{year}": str(year)} if year else {},
        "keywords": {keyword_path(keyword): keyword for keyword in keywords},
    }


def keyword_path(folded: str) -> str:
    return f"keywords/{slug(folded, folded)}"
