"""The keys by which publications are cited, and by which they cite."""

import re

from kg.clean.names import name_words
from kg.clean.references import paper_keys
from kg.model import Genre, Work


def cited_as(work: Work) -> list[str]:
    """Gives the keys by which a reference finds this work: its identifiers, place and title."""
    if not work.authors or work.genre is Genre.PREPRINT:  # Its title is the published version's.
        return work.identifiers
    family, page = name_words(work.authors[0].name)[-1], re.match(r"\D?(\d*)", work.pages)
    keys = paper_keys(family, work.year, work.volume, page[1] if page else "", work.title)
    return [*work.identifiers, *keys]


def citing(work: Work) -> list[str]:
    """Gives the keys of all the works that this work cites."""
    return [*work.references, *(key for reference in work.reference_list for key in reference.keys)]
