"""A conference's short name, from the title of its proceedings."""

import re
from functools import lru_cache

from kg.clean.venue_names import parse_venue
from kg.model.works import Work

VOLUME_TITLE = re.compile(r"\b(?:19|20)\d\d\b|Proceedings|.{60}")


def short_venue(work: Work) -> str:
    """Gives a work's venue, with a dblp conference's long title replaced by its acronym.

    dblp's BibTeX has a volume's long title where its XML and its RDF have "KDD".
    """
    if not (work.dblp.startswith("conf/") and VOLUME_TITLE.search(work.venue)):
        return work.venue
    return _acronym(work.venue, work.dblp.split("/")[1])


@lru_cache(maxsize=1024)
def _acronym(title: str, key: str) -> str:
    """Gives a conference's acronym and track, from a volume's title and dblp's key ("kdd")."""
    name = parse_venue(title)
    spelled = next((word for word in re.findall(r"[^\W\d]+", title) if word.lower() == key), "")
    acronym = name.acronym if name.host or not spelled else spelled
    track = name.track if name.track.lower() in title.lower() else ""
    return f"{acronym or spelled or key.upper()} {track}".rstrip()
