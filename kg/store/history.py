"""`iris.jsonl`: what each IRI that was ever published stood for. Lines are only ever added."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from kg.model import Entity, Fingerprint, Person, Publication

NAME = "iris.jsonl"
Link = tuple[str, str, str]  # The noun of an entity, its path, and the name that was signed.


class Meaning(Struct, frozen=True, omit_defaults=True):
    """A publication, and the entities that it led to; or a path alone, if it is on no paper."""

    path: str
    fingerprints: tuple[Fingerprint, ...] = ()
    links: tuple[Link, ...] = ()
    moved_to: str = ""  # Where the path went, if fingerprints cannot tell.

    @property
    def paths(self) -> list[str]:
        return [self.path, *(path for _, path, _ in self.links)]

    @property
    def line(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


parse = msgspec.json.Decoder(Meaning).decode


def links_of(publication: Publication) -> tuple[Link, ...]:
    """Gives the venue, volume, people and institutions that a publication leads to."""
    work = publication.work
    people = zip(
        publication.authors + publication.editors, work.authors + work.editors, strict=False
    )
    places = zip(publication.institutions, work.affiliations, strict=False)
    links = (
        ("venue", publication.venue, ""),
        ("volume", publication.part_of, ""),
        *[("person", path, str(signature.name)) for path, signature in people],
        *[("institution", path, affiliation.name) for path, affiliation in places],
    )
    return tuple(dict.fromkeys([link for link in links if link[1]]))


def line_of(entity: Entity) -> bytes:
    """Gives the line of a publication, or of a person who wrote nothing; others have none."""
    if isinstance(entity, Publication):
        return Meaning(entity.path, entity.fingerprints, links_of(entity)).line
    is_author = not isinstance(entity, Person) or entity.publication_count
    return b"" if is_author else Meaning(entity.path).line


def lines(workspace: Path) -> Iterator[bytes]:
    with suppress(FileNotFoundError), (workspace / NAME).open("rb") as file:
        yield from (line.rstrip() + b"\n" for line in file)  # Git may have changed the line ends.


def meanings(workspace: Path) -> Iterator[Meaning]:
    for line in lines(workspace):
        with suppress(msgspec.DecodeError, UnicodeDecodeError):  # A write was killed in mid-line.
            yield parse(line)
