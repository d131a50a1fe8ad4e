"""From the paths of entities to their IRIs, and back."""

from functools import lru_cache
from urllib.parse import quote, unquote

from msgspec import Struct

from kg.vocabulary import DBLP, VOCABULARIES

# A path is dblp's own unless its second segment says how we made it.
MINTED = frozenset(
    {"doi", "pmid", "arxiv", "title", "volume", "orcid", "name", "ambiguous", "issn"}
)
AREAS = ("rec/", "pid/", "streams/")
_quoted = lru_cache(maxsize=16)(quote)  # A source's name, for each of its records.


class Iris(Struct, frozen=True):
    """How a graph is spelled: the IRIs of its entities, and the vocabularies of its terms."""

    base: str
    keep_dblp: bool = False
    vocabularies: tuple[str, ...] = VOCABULARIES

    def of(self, path: str) -> str:
        """Gives the IRI of an entity's path: dblp's own if those are kept, and else ours."""
        return (self.keep_dblp and dblp_iri(path)) or self.base + path

    def of_source(self, name: str) -> str:
        return f"{self.base}sources/{_quoted(name)}"

    def of_record(self, source: str, record_id: str) -> str:
        return f"{self.of_source(source)}#{quote(record_id[len(source) + 1 :], safe='/:')}"

    def path(self, iri: str) -> str | None:
        """Gives the path with its fragment, or None for an IRI that is not one of ours."""
        if iri.startswith(self.base):
            return iri[len(self.base) :]
        path = iri.removeprefix(DBLP)
        is_kept = self.keep_dblp and path != iri and path.startswith(AREAS)
        return path.replace(".", "~2E") if is_kept else None

    def source(self, iri: str) -> str:
        """Gives the name of the source that a source's or a record's IRI belongs to."""
        return unquote(iri.removeprefix(f"{self.base}sources/").partition("#")[0])


def dblp_iri(path: str) -> str:
    """Gives dblp's own IRI for a path, or "" if dblp does not know the entity."""
    segments = path.split("/", 2)
    is_known = len(segments) == 3 and segments[1] not in MINTED and path.startswith(AREAS)
    return DBLP + path.replace("~2E", ".") if is_known else ""
