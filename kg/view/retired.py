"""What to answer for a path that no entity has."""

from typing import NamedTuple
from urllib.parse import unquote

from kg.kinds import VOLUMES, kind_of
from kg.model import Entity, VolumeMention
from kg.resolve.paths import is_slug_of, slug_words
from kg.store.redirects import meanings
from kg.store.search import Search, search
from kg.view.lookup import MAX_NAMESAKES, by_identifier
from kg.view.state import View

NOUNS = {"rec": "publication", "pid": "person", "streams": "venue", "org": "institution"}


class Whereabouts(NamedTuple):
    candidates: list[Entity]
    was_published: bool


def whereabouts(view: View, path: str) -> Whereabouts:
    """Gives the entities that an unknown path may mean, and whether it was ever published.

    A redirect decides. Without one, the path's words are searched, unless the records that it stood
    for are known to be gone.
    """
    if successor := view.successor(path):
        return Whereabouts(view.index.entities([successor]), True)
    known = list(meanings(view.index, path))
    are_gone = any(meaning.fingerprints for meaning in known)
    return Whereabouts([] if are_gone else _named_in(view, path), bool(known))


def _named_in(view: View, path: str) -> list[Entity]:
    """Gives the entities that a path names by a volume's key, an identifier or a slug's words."""
    area, _, rest = path.partition("/")
    if rest.startswith("volume/"):
        near = view.index.mentions(VOLUMES, [path])
        volume_paths = (
            to for m, to in near if isinstance(m, VolumeMention) and path in VOLUMES.keys(m)
        )
        return view.index.entities(set(volume_paths))
    if not (words := slug_words(path)):
        scheme, _, value = rest.partition("/")
        return by_identifier(view, f"{scheme}:{unquote(value.replace('_', '.').replace('~', '%'))}")
    hits = search(view.index, Search(" ".join(words), NOUNS.get(area, "")), MAX_NAMESAKES)
    named = [hit for hit in hits if is_slug_of(path, kind_of(hit).names(hit))]
    return named or (hits if area in ("streams", "org") else [])  # Their slugs leave words out.
