"""Makes a venue of a cluster: the label and the path."""

import re
from collections import Counter

from kg.clean.text import distinct
from kg.clean.venues import is_series, venue_acronym
from kg.model import Kind, Reason, Venue, VenueMention
from kg.resolve import paths
from kg.resolve.clusters import Cluster
from kg.resolve.venues.mentions import identity_keys

USUAL_SHARE = 0.15
Uses = dict[VenueMention, int]  # How many publications make each mention.


def venue(path: str, members: Uses, cluster: Cluster, near: list[str]) -> Venue:
    kinds: Counter[Kind] = Counter()
    for mention, count in members.items():
        kinds[mention.kind] += count
    label = cluster.fixes.get("name") or _label(members)
    return Venue(
        path=path,
        label=label,
        is_renamed="name" in cluster.fixes,
        titles=distinct([label, *sorted({name for each in members for name in each.names})]),
        kind=max(sorted(kinds), key=lambda kind: (kind is not Kind.MISC, kinds[kind])),
        publication_count=kinds.total(),
        issns=tuple(sorted({issn for each in members for issn in each.issns})),
        merges=tuple(cluster.merges),
        doubts=tuple(Reason(path, other, "a name that fits several venues") for other in near),
    )


def possible_paths(members: Uses) -> list[str]:
    keys = sorted({identity_keys(mention)[0] for mention in members})
    streams = [paths.from_dblp("streams", key[5:]) for key in keys if key.startswith("dblp:")]
    issns = [f"streams/issn/{key[5:]}" for key in keys if key.startswith("issn:")]
    main = identity_keys(max(members, key=members.__getitem__))[-1]
    slugs = [paths.slug(main[5:], identity) for identity in (main, next(iter(members)))]
    return [*streams, *issns, *(f"streams/name/{slug}" for slug in slugs)]


def _label(members: Uses) -> str:
    """Picks a meeting's acronym without its year, else the name that is most used."""
    uses: Counter[str] = Counter()
    for mention in members:
        uses.update(dict.fromkeys(mention.names, members[mention]))
    names = sorted(uses, key=lambda name: (bool(is_series(name)), -uses[name], -len(name), name))
    # One workshop or book must not give its name to a whole stream.
    usual = USUAL_SHARE * sum(members[mention] for mention in members if mention.names)
    stream = next((mention.stream for mention in members if mention.stream), "")
    if stream.startswith("conf/"):
        tokens = (token for name in names for token in re.findall(r"[^\W\d]+", name))
        key = stream.removeprefix("conf/")
        if spelled := next((token for token in tokens if token.lower() == key), ""):
            return spelled
    meets = any(mention.kind in (Kind.INPROCEEDINGS, Kind.PROCEEDINGS) for mention in members)
    if meets and not stream.startswith("journals/"):
        short: Counter[str] = Counter()
        for name in names:
            short[_short_name(name)] += uses[name]
        if acronym := next((s for s, n in short.most_common() if s and n >= usual), ""):
            return acronym
    is_typical = names and (uses[names[0]] >= usual or not stream)
    return names[0] if is_typical else stream.partition("/")[2]


def _short_name(name: str) -> str:
    short = venue_acronym(name) or (name if len(name) < 20 else "")
    return re.sub(r" ?(?:['’]\d\d|(?:19|20)\d\d|\(\d+\))$", "", short) or short
