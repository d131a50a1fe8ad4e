"""What the author of a file should know of its entries, after they are compared with others."""

from collections.abc import Iterator
from typing import cast

from kg.clean.text import excerpt
from kg.model import Entity, Publication
from kg.view.state import View


def findings(view: View, sources: frozenset[str], key: str, paper: Publication) -> Iterator[str]:
    """Yields a note if an entry is a duplicate, was published since, or matched no other source."""
    ids = (id.partition("#") for id in paper.records)
    own_keys = [own_key for source, _, own_key in ids if source in sources]
    if own_keys[1:]:
        yield f"entered twice: {key}: {', '.join(sorted(own_keys))} are one work"
    for published in view.index.entities(paper.version_of):
        yield f"published since: {key}: {_place(published)}"
    has_others = any(source.name not in sources for source in view.manifest.stored)
    if has_others and len(own_keys) == len(paper.records) and not paper.version_of:
        near = view.index.entities(doubt.right for doubt in paper.doubts[:1])
        asked = "".join(f"; `kg review` asks about {_place(other)}" for other in near)
        yield f"matched nothing: {key}{asked}"


def _place(entity: Entity) -> str:
    """Describes a publication in one line: its title, venue, year and DOI."""
    work = cast(Publication, entity).work
    parts = excerpt(work.label), work.venue, work.year, *work.dois[:1]
    return ", ".join(map(str, filter(None, parts)))
