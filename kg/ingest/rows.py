"""Mentions as rows of the index, and the mentions that an entity makes."""

import hashlib
from array import array
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from kg.clean.names import name_words
from kg.model import (
    Entity,
    Mention,
    PersonMention,
    Profile,
    Publication,
    Record,
    VenueMention,
    Volume,
)
from kg.resolve import people, publications, venues, volumes
from kg.store.index import Stage, encode, key_number
from kg.store.writer import Row

Held = dict[int, list[Row]]  # By stage.
KEYS: dict[Stage, Callable[[Any], Iterable[str]]] = {
    Stage.PUBLICATIONS: publications.keys,
    Stage.VOLUMES: volumes.keys,
    Stage.VENUES: venues.keys,
    Stage.PEOPLE: people.keys,
}


def _number(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)


def as_row(stage: Stage, mention: Mention) -> Row:
    payload = encode(mention)
    keys = array("q", {key_number(stage, key) for key in KEYS[stage](mention)})
    return Row(_number(payload), _number(encode(_anchor(mention))), keys.tobytes(), payload)


# The papers of a volume come together, and say the same of it and of their venue.
_as_shared_row = lru_cache(maxsize=1024)(as_row)


def _anchor(mention: Mention) -> object:
    if isinstance(mention, PersonMention):
        return mention.title_checksum, mention.position, name_words(mention.signature.name)[-1]
    if isinstance(mention, Record | Profile):
        return mention.id
    return (
        ("venue", mention.names[:1] or mention.stream)
        if isinstance(mention, VenueMention)
        else mention
    )


def mentions_of(entity: Entity | None) -> Held:
    held: Held = {}
    if isinstance(entity, Publication):
        work, venue = entity.work, venues.mention(entity.work)
        held[Stage.VOLUMES] = [_as_shared_row(Stage.VOLUMES, m) for m in volumes.mentions(entity)]
        held[Stage.VENUES] = [_as_shared_row(Stage.VENUES, venue)] if venue else []
        signed = people.appearances(entity.path, work.title, work.venue, work.authors, work.editors)
    elif isinstance(entity, Volume):
        title, editors = entity.container.title, entity.container.editors
        signed = people.appearances(entity.path, title, title, (), editors)
    else:
        return held
    return held | {Stage.PEOPLE: [as_row(Stage.PEOPLE, each) for each in signed]}
