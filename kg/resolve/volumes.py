"""Resolves the proceedings and collections that papers say they are in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from kg.clean.text import text_key
from kg.clean.venue_names import acronym_key, parse_venue
from kg.model import Container, Kind, Publication, Volume, VolumeMention
from kg.resolve import paths
from kg.resolve.clusters import Resolution, Resolved
from kg.resolve.publications.fuse import fuse_containers
from kg.resolve.publications.titles import Title

# Keys that could name a volume. Only publications with one can share a volume's path.
VOLUME_KEY = re.compile(r"(?!conf/|journals/).*|.*/[1-9][^/]*")


def mentions(publication: Publication) -> Iterator[VolumeMention]:
    """Gives the volume that a publication is in, then the one that it is."""
    work = publication.work
    if work.container:
        yield VolumeMention(replace(work.container, publisher=work.publisher, stream=work.stream))
    is_whole = work.kind in (Kind.PROCEEDINGS, Kind.BOOK)
    if is_whole or (work.dblp and VOLUME_KEY.fullmatch(work.dblp)):
        title = work.title if is_whole else ""
        itself = Container(work.kind, title, work.year, work.volume, work.dblp)
        yield VolumeMention(itself, publication.path)


def _description(container: Container) -> str:
    """Gives a key of a volume's title, year and number, or "" if it has no title."""
    title = text_key(container.title)
    return title and f"{title} {container.year} {container.number}"


def described_path(container: Container) -> str:
    """Gives the path of a volume that has no dblp key, and is not known by another name."""
    identity = _description(container) or container.title
    return "rec/volume/" + paths.slug(str(container.year or ""), identity)


@lru_cache(maxsize=1 << 12)
def _edition(container: Container) -> str:
    """Gives a key for one year of a meeting, however its name is written; "" for any other book."""
    if container.kind is not Kind.INPROCEEDINGS or container.dblp or not container.year:
        return ""
    name = parse_venue(container.title)
    series = acronym_key(name.acronym) or " ".join(name.topic)
    parts = series, name.track, name.host, name.form == "workshop", Title(container.title).part
    return series and f"{parts} {container.year}"


def keys(mention: VolumeMention) -> list[str]:
    """Gives a volume's blocking keys: its dblp key, its described path and its edition."""
    container = mention.container
    path = described_path(container) if container.title or not container.dblp else ""
    options = container.dblp, path, _edition(container)
    return [key for key in options if key]


def _usual_forms(ranked: list[VolumeMention]) -> dict[Container, Container]:
    """Maps each way to write one year's proceedings to the most used one.

    A form without a number in a series goes with the numbered one, if there is only one number.
    """
    editions: dict[str, dict[str, Container]] = defaultdict(dict)
    for container in (mention.container for mention in ranked):
        editions[_edition(container)].setdefault(container.number, container)
    usual = {}
    for container in (mention.container for mention in ranked if _edition(mention.container)):
        by_number = editions[_edition(container)]
        numbers = by_number.keys() - {""}
        usual[container] = by_number[min(numbers) if len(numbers) == 1 else container.number]
    return usual


def resolve(group: list[VolumeMention], counts: list[int], _: bool) -> Resolution:
    """Groups mentions into volumes: by dblp key where exactly one fits, else by description."""
    uses = dict(zip(group, counts, strict=True))
    dblp_keys: dict[str, set[str]] = defaultdict(set)
    for mention in uses:
        if mention.container.dblp and _description(mention.container):
            dblp_keys[_description(mention.container)].add(mention.container.dblp)
    groups: dict[str, list[VolumeMention]] = defaultdict(list)
    ranked = sorted(uses, key=lambda mention: (-uses[mention], repr(mention)))
    usual = _usual_forms(ranked)
    for mention in ranked:
        container = mention.container
        if not dblp_keys[_description(container)]:
            container = usual.get(container, container)
        options = {container.dblp} if container.dblp else dblp_keys[_description(container)]
        if len(options) == 1:
            (key,) = options
            path = paths.from_dblp("rec" if VOLUME_KEY.fullmatch(key) else "rec/volume", key)
        else:
            path = described_path(container)
        groups[path].append(mention)
    return Resolution([_volume(path, members) for path, members in groups.items()])


def _volume(path: str, members: list[VolumeMention]) -> Resolved:
    """Makes the volume of some mentions, unless a publication already describes that volume."""
    if described := min((m.described_by for m in members if m.described_by), default=""):
        return Resolved(described, members, None)
    container = fuse_containers([mention.container for mention in members])
    venue = paths.from_dblp("streams", container.stream) if container and container.stream else ""
    return Resolved(path, members, Volume(path, container, venue=venue) if container else None)
