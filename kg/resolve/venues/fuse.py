"""Makes a venue of a cluster: the label and the path."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, repeat

from kg.clean.text import distinct, text_key
from kg.clean.venue_names import parse_venue
from kg.clean.venues import is_series, venue_key
from kg.model import Kind, Reason, Venue, VenueMention
from kg.resolve import paths
from kg.resolve.clusters import Cluster
from kg.resolve.venues.mentions import identity_keys, own_names, unnumbered_names

USUAL_SHARE = 0.15  # A name is usual if this share of a venue's publications give it.
# What is left at the ends of a title when its edition, its place or its date is taken off.
LOOSE_ENDS = re.compile(r'^(?:[". ]+|(?:and|at|for|from) )|,? (?:and|at|from|of|OF|on)$')
NOUNS = {Kind.ARTICLE: "journal", Kind.INPROCEEDINGS: "conference", Kind.PROCEEDINGS: "conference"}
Uses = dict[VenueMention, int]  # How many publications make each mention.


def venue(path: str, label: str, members: Uses, cluster: Cluster, doubts: list[Reason]) -> Venue:
    """Makes the venue of a cluster. A name that the user has set replaces the label."""
    return Venue(
        path=path,
        label=cluster.fixes.get("name") or label,
        is_renamed="name" in cluster.fixes,
        titles=distinct(
            [cluster.fixes.get("name") or label, *sorted({n for m in members for n in m.names})]
        ),
        kind=_kind(members),
        publication_count=sum(members.values()),
        issns=tuple(sorted({issn for member in members for issn in member.issns})),
        merges=tuple(cluster.merges),
        doubts=tuple(doubts),
    )


def _kind(members: Uses) -> Kind:
    """Gives the kind of most of a venue's publications, preferring any kind to "misc"."""
    kinds: Counter[Kind] = Counter()
    for mention, count in members.items():
        kinds[mention.kind] += count
    return max(sorted(kinds), key=lambda kind: (kind is not Kind.MISC, kinds[kind]))


def possible_paths(members: Uses) -> list[str]:
    """Lists the paths that a venue could have, the best first: by dblp stream, ISSN, then name."""
    keys = sorted({identity_keys(mention)[0] for mention in members})
    streams = [
        paths.from_dblp("streams", key.removeprefix("dblp:"))
        for key in keys
        if key.startswith("dblp:")
    ]
    issns = [f"streams/issn/{key.removeprefix('issn:')}" for key in keys if key.startswith("issn:")]
    main = max(members, key=members.__getitem__)
    topic = venue_key(own_names(main)[-1]) if main.names else main.stream
    identities = f"name:{topic}", identity_keys(main)[-1], next(iter(members))
    return [
        *streams,
        *issns,
        *(f"streams/name/{paths.slug(topic, identity)}" for identity in identities),
    ]


def choose_labels(venues: Sequence[Uses]) -> list[str]:
    """Gives each venue the first of its possible labels that no larger venue has taken."""
    labels, taken = [""] * len(venues), set[str]()
    for at in sorted(range(len(venues)), key=lambda at: -sum(venues[at].values())):
        options = _possible_labels(venues[at])
        noun = NOUNS.get(_kind(venues[at]), "book")
        issns = sorted(f"ISSN {issn}" for mention in venues[at] for issn in mention.issns)
        written = sorted(name for mention in venues[at] for name in unnumbered_names(mention))
        qualified = [name for name in written if parse_venue(name).qualifier]
        marks = chain(
            [noun], issns[:1], (f"{noun} {number}" for number in range(2, len(venues) + 2))
        )
        marked = map("{} ({})".format, repeat(options[-1]), marks)
        labels[at] = next(
            label for label in chain(options, qualified[:1], marked) if text_key(label) not in taken
        )
        taken.add(text_key(labels[at]) or labels[at])
    return labels


def _possible_labels(members: Uses) -> list[str]:
    """Lists the labels that a venue could have: a meeting's acronym, then its most used title.

    No label names a single edition.
    """
    name_uses: Counter[str] = Counter()
    for mention, count in members.items():
        name_uses.update(dict.fromkeys(unnumbered_names(mention), count))
    titles, acronyms = _titles_and_acronyms(name_uses, any(member.issns for member in members))
    title, acronym = _most_used(titles), _most_used(acronyms)
    stream = next((mention.stream for mention in members if mention.stream), "")
    # One workshop or book must not give its name to a whole dblp stream.
    enough_uses = USUAL_SHARE * sum(count for mention, count in members.items() if mention.names)
    title_uses = sum(count for text, count in titles.items() if text.lower() == title.lower())
    usual_title = LOOSE_ENDS.sub("", title) if title_uses >= enough_uses or not stream else ""
    is_meeting = _kind(members) is not Kind.ARTICLE and not stream.startswith("journals/")
    goes_by_acronym = acronyms[acronym] >= enough_uses and (is_meeting or not usual_title)
    options = _key_as_spelled(stream, name_uses), acronym if goes_by_acronym else "", usual_title
    return list(distinct(options)) or [stream.partition("/")[2] or acronym]


def _titles_and_acronyms(
    name_uses: Counter[str], has_issn: bool
) -> tuple[Counter[str], Counter[str]]:
    """Counts the uses of each title and each acronym in a venue's names, both with their track."""
    of_series = sorted(filter(is_series, name_uses))
    others = sorted(name_uses.keys() - of_series)
    # A publisher's series is known by its ISSN, and no volume's title stands for all of it.
    names = of_series if (has_issn and of_series) or not others else others
    titles, acronyms = Counter[str](), Counter[str]()
    for name in names:
        parsed = parse_venue(name)
        title = name if is_series(name) and not re.search(r"\d", name) else parsed.title
        if title and parsed.host and parsed.host not in title:
            title += f" at {parsed.host}"
        for counts, text in ((titles, title), (acronyms, parsed.acronym)):
            counts[f"{text} {parsed.track}".strip() if text else ""] += name_uses[name]
    return titles, acronyms


def _key_as_spelled(stream: str, name_uses: Counter[str]) -> str:
    """Gives "RecSys" for dblp's stream "conf/recsys" if a name spells it so, and else nothing."""
    area, _, key = stream.partition("/")
    words = (word for name, _ in name_uses.most_common() for word in re.findall(r"[^\W\d]+", name))
    return next((word for word in words if word.lower() == key), "") if area == "conf" else ""


def _most_used(counts: Counter[str]) -> str:
    """Picks a text in mixed case and without abbreviations, unless another is far more used."""

    def is_plain(text: str) -> bool:
        """Tells whether a text is all in lower case, or is several words all in capitals."""
        return text.islower() or (text.isupper() and " " in text)

    def merit(text: str) -> tuple[float, int]:
        return counts[text] / (4 if is_plain(text) else 1) / (2 if "." in text else 1), len(text)

    best = max(filter(None, counts), key=merit, default="")
    in_any_case = (text for text in counts if text.lower() == best.lower())
    return max(in_any_case, key=lambda text: (not is_plain(text), merit(text)), default="")
