"""What a service's module gives: pages, and how to be a good client of it."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from kg.harvest.client import Client


class Owner(Struct, frozen=True):
    """The person whose list a page is from."""

    orcid: str
    names: Sequence[str]


class Page(Struct, frozen=True):
    data: bytes  # As it came.
    records: Mapping[str, str]  # A `digest` of each, by the key that its reader gives it.
    total: int | None = None  # Of the whole list, by the service's own count.
    gone: Sequence[str] = ()
    owner: Owner | None = None
    aliases: Mapping[str, str] = {}  # Where its reader gives a record another key after all.


@dataclass
class Run:
    """One harvest of `what`. A service that can tell what has changed keeps its `mark` up."""

    what: str
    client: "Client"
    mark: str = ""  # Where the last harvest ended; "" asks for everything.
    is_update: bool = False  # Set by a service that gives only the changes.


@dataclass(frozen=True)
class Service:
    name: str
    example: str
    pages: Callable[[Run], Iterator[Page]]
    interval: float  # Seconds between requests.
    normal: Callable[[str], str] = str  # Gives the one spelling of `what`, or "" if it is wrong.
    address: re.Pattern[str] | None = None  # Of its page in a browser. The group is `what`.
    key_variable: str = ""
    key_header: tuple[str, str] = ("Authorization", "Bearer ")  # And what leads the key.


def digest(record: object) -> str:
    data = record if isinstance(record, bytes) else json.dumps(record, sort_keys=True).encode()
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def matching(pattern: str) -> Callable[[str], str]:
    return lambda what: what if re.fullmatch(pattern, what) else ""
