"""What the module of a service declares: how to fetch its pages, how often, and with what key."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from kg.harvest.client import Client, Endpoint


class Owner(Struct, frozen=True):
    """The person whose list a page is from."""

    orcid: str
    names: Sequence[str]


class Page(Struct, frozen=True):
    """One reply of a service."""

    data: bytes  # The body, as it came.
    records: Mapping[str, str]  # A `digest` of each record, by the key that its reader gives it.
    total: int | None = None  # The length of the whole list, by the service's own count.
    gone: Sequence[str] = ()  # The keys of the records that the service has deleted.
    owner: Owner | None = None
    aliases: Mapping[str, str] = {}  # The reader's key, where it differs from that in `records`.


@dataclass
class Run:
    """The state of one harvest. A service that can tell what has changed updates `mark`."""

    what: str  # What follows the service's name, such as "A5023888391" after "openalex:".
    client: Client
    mark: str = ""  # Where the last harvest ended; "" asks for everything.
    is_update: bool = False  # Set by a service that gives only the changes.
    notes: list[str] = field(default_factory=list)  # What the user should know of it.


@dataclass(frozen=True)
class Service(Endpoint):
    """An endpoint that can be harvested, and how a user names what to fetch from it."""

    example: str  # A valid location, for error messages.
    pages: Callable[[Run], Iterator[Page]]
    normalise: Callable[[str], str] = str  # Gives the one spelling of `what`, or "" if it is wrong.
    address: re.Pattern[str] | None = None  # Matches its page in a browser, and captures `what`.
    is_total_exact: bool = True  # Whether fewer records than its stated total are an error.


def digest(record: object) -> str:
    """Gives a short hash, by which the next harvest tells whether the record has changed."""
    data = record if isinstance(record, bytes) else json.dumps(record, sort_keys=True).encode()
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def matching(pattern: str) -> Callable[[str], str]:
    """Gives a `Service.normalise` that accepts, unchanged, whatever matches the pattern."""
    return lambda what: what if re.fullmatch(pattern, what) else ""
