"""Brings a workspace of format 1 to format 2, which knows what its IRIs have stood for."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from msgspec import DecodeError, msgpack

from kg.clean.text import distinct
from kg.model import Fingerprint, Name
from kg.store import history
from kg.store.history import Link, Meaning
from kg.store.manifest import Manifest

REDIRECTS = "redirects.tsv"  # Each line had a retired path, a tab and its successor.


def take_over_iris(workspace: Path, listed: Manifest) -> None:
    """Adds to `iris.jsonl` what format 1 knew. Doing so twice does no harm."""
    history.append(workspace, (each.line for each in _known(workspace, listed.generation)))


def _known(workspace: Path, generation: int) -> Iterator[Meaning]:
    with suppress(FileNotFoundError):
        moves = (workspace / REDIRECTS).read_text("ascii", "replace").splitlines()
        for old, _, new in (line.partition("\t") for line in reversed(moves)):  # The newest counts.
            yield Meaning(old, moved_to=new)
    uri = (workspace / "cache" / str(generation) / "index.sqlite").as_uri()
    with (
        suppress(sqlite3.Error, DecodeError, LookupError),  # The cache may be gone or damaged.
        closing(sqlite3.connect(f"{uri}?mode=ro&immutable=1", uri=True)) as db,
    ):
        records: dict[str, list[Fingerprint]] = defaultdict(list)
        for _, stage, path, *_, payload in db.execute("SELECT * FROM mentions"):
            if stage == 0 and (mention := msgpack.decode(payload))[0] == "Record":
                records[path].append(_fingerprint(mention[1]))
        for (payload,) in db.execute("SELECT payload FROM entities ORDER BY path"):
            tag, path, *fields = msgpack.decode(payload)
            if tag == "Publication":
                fingerprints = distinct([_fingerprint(fields[0]), *records[path]])
                yield Meaning(path, fingerprints, _links(*fields))
            elif tag == "Person" and not fields[2]:  # One who is the author of nothing.
                yield Meaning(path)


# In that cache a work and a publication are arrays, so their fields are known by position.
def _fingerprint(work: list[Any]) -> Fingerprint:
    title, signatures, year, (dblp, dois, others) = work[2], work[5] + work[6], work[9], work[23:26]
    identifiers = *([f"dblp:{dblp}"] if dblp else []), *(f"doi:{doi}" for doi in dois), *others
    return Fingerprint(title, signatures[0][0][1] if signatures else "", year, identifiers)


def _links(work: list[Any], *fields: Any) -> tuple[Link, ...]:
    authors, editors, venue, volume = fields[4:8]
    people = zip(authors + editors, work[5] + work[6], strict=True)
    places = zip(fields[10], work[37], strict=True) if len(fields) > 10 else ()
    links = [("venue", venue, ""), ("volume", volume, "")]
    links += [("person", path, str(Name(*signature[0]))) for path, signature in people]
    links += [("institution", path, affiliation[1]) for path, affiliation in places]
    return distinct(link for link in links if link[1])
