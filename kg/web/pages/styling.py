"""A list in a citation style. It is styled whole, so that order and numbers hold across pages."""

import threading
from functools import lru_cache

from kg.errors import QueryError
from kg.export.references import Reference, references
from kg.model import Entity, Publication
from kg.web.context import view

TURNS = threading.Semaphore(2)  # Each takes a process, which no worker's limit covers.


def styled_list(publications: list[Publication], style: str, owner: Entity) -> list[Reference]:
    """Formats the publications in a citation style, waiting for a turn if the server is busy."""
    seconds = view().settings.limits.timeout
    if not TURNS.acquire(timeout=seconds):
        raise QueryError("the server is busy; try again", 503)
    try:
        return _styled(tuple(map(view().as_cited, publications)), style, owner.path, seconds)
    finally:
        TURNS.release()


_styled = lru_cache(maxsize=4)(references)
