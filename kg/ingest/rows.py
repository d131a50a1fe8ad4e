"""Encodes mentions as rows of the index."""

import hashlib
from array import array
from collections.abc import Iterable
from functools import lru_cache

from kg.kinds import kind_mentioned
from kg.model import Mention
from kg.store.index import encode, key_number
from kg.store.writer import Row

RowsByStage = dict[int, list[Row]]


def as_row(mention: Mention) -> Row:
    """Encodes a mention with its hashed block keys. Its id is a hash of its content."""
    kind, payload = kind_mentioned(mention), encode(mention)
    keys = array("q", {key_number(kind.stage, key) for key in kind.keys(mention)})
    return Row(_hash(payload), kind.stage, keys.tobytes(), payload)


# The papers of a volume come together, and say the same of it and of their venue.
_as_shared_row = lru_cache(maxsize=1024)(as_row)


def as_rows(mentions: Iterable[Mention]) -> RowsByStage:
    """Encodes mentions, and groups them by the stage that resolves them."""
    rows: RowsByStage = {}
    for mention in mentions:
        kind = kind_mentioned(mention)
        row = _as_shared_row(mention) if kind.has_shared_mentions else as_row(mention)
        rows.setdefault(kind.stage, []).append(row)
    return rows


def _hash(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)
