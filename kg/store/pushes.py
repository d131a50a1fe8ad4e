"""`pushes.json`: what has been sent to which store."""

import hashlib
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from kg.errors import Error
from kg.store.files import replacing

NAME = "pushes.json"
MERGED = "graph"  # Under the base IRI.


class StoreState(msgspec.Struct):
    """What was sent to one store."""

    graphs: list[str] = []  # Ours; "" is its default graph.
    unfinished: str = ""  # The generation whose push broke off.
    sent: int = 0  # Its batches that arrived.
    is_probed: bool = False  # Whether it is known what its default graph is.
    union_host: str = ""  # Its `host_digest`, if its default graph is the union of all graphs.


def merged_graph(workspace: Path, url: str, base: str) -> str:
    """Gives the merged view's name in a store whose default graph is a union, and else nothing."""
    name, host = base + MERGED, host_digest(url)
    states = read_states(workspace).values()
    return name if any(s.union_host == host and name in s.graphs for s in states) else ""


def digest(text: str) -> str:
    """Gives a short hash. A store's address is kept only in this form: it may hold a secret."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def host_digest(url: str) -> str:
    return digest(urlsplit(url).netloc.rpartition("@")[2])


def read_states(workspace: Path) -> dict[str, StoreState]:
    path = workspace / NAME
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, StoreState])
    except FileNotFoundError:
        return {}
    except (OSError, msgspec.DecodeError) as error:
        raise Error(f"{path} is damaged ({error}); delete it") from None


def save_states(workspace: Path, changed: dict[str, StoreState]) -> None:
    states = read_states(workspace) | changed
    path = workspace / NAME
    try:
        with replacing(path) as file:
            file.write(msgspec.json.encode(states))
    except OSError as error:
        raise Error(f"cannot note the push in {path}: {error.strerror}") from None
