"""Which citations take the name that the user has given to their venue."""

import re

from msgspec.structs import replace

from kg.clean.numbers import counted
from kg.clean.venue_names import parse_venue
from kg.model import Kind, Venue, Work
from kg.store.index import Index

YEAR_OR_ORDINAL = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)|\b\d+(?:st|nd|rd|th)\b")


def takes_name(work: Work) -> bool:
    """Tells whether a work's citation takes the new name of its venue.

    It does not if it cites the title of one year's proceedings, unless it is an article.
    """
    is_volume = YEAR_OR_ORDINAL.search(work.venue) or parse_venue(work.venue).is_edition
    return bool(work.venue) and (work.kind is Kind.ARTICLE or not is_volume)


def with_venue(work: Work, name: str) -> Work:
    """Gives the work with its venue's new name, if its citation takes that name."""
    if not takes_name(work):
        return work
    container = work.container
    if container and container.title == work.venue:
        container = replace(container, title=name)
    return replace(work, venue=name, container=container)


def reach(index: Index, venue: Venue) -> str:
    """Says how many entries a new name changes."""
    taken = [takes_name(paper.work) for paper in index.publications_in(venue.path)]
    changed, kept = (counted(taken.count(takes), "entry", "entries") for takes in (True, False))
    reason = " with the title of one year's volume" * (False in taken)
    return f"in exports, the name changes in {changed}, and not in {kept}{reason}"
