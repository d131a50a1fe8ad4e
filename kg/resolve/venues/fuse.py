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
    uses: Counter[str] = Counter()
    for mention in members:
        uses.update(dict.fromkeys(unnumbered_names(mention), members[mention]))
    # One workshop or book must not give its name to a whole stream.
    usual = USUAL_SHARE * sum(members[mention] for mention in members if mention.names)
    titles, acronyms = Counter[str](), Counter[str]()
    non_series_names = [name for name in sorted(uses) if not is_series(name)]
    # A publisher's series is known by its ISSN, and no volume's title stands for all of it.
    is_book_series = any(member.issns for member in members) and len(non_series_names) < len(uses)
    for name in (
        sorted(uses.keys() - non_series_names)
        if is_book_series or not non_series_names
        else non_series_names
    ):
        parsed = parse_venue(name)
        title = name if is_series(name) and not re.search(r"\d", name) else parsed.title
        if title and parsed.host and parsed.host not in title:
            title += f" at {parsed.host}"
        for counts, text in ((titles, title), (acronyms, parsed.acronym)):
            counts[text and f"{text} {parsed.track}".strip()] += uses[name]
    stream = next((mention.stream for mention in members if mention.stream), "")
    key = stream.partition("/")[2]
    tokens = (token for name, _ in uses.most_common() for token in re.findall(r"[^\W\d]+", name))
    spelled = (
        next((t for t in tokens if t.lower() == key), "") if stream.startswith("conf/") else ""
    )
    title, acronym = _most_used(titles), _most_used(acronyms)
    title_uses = sum(count for text, count in titles.items() if text.lower() == title.lower())
    title = title if title_uses >= usual or not stream else ""
    is_usual = bool(acronym) and acronyms[acronym] >= usual
    is_meeting = _kind(members) is not Kind.ARTICLE and not stream.startswith("journals/")
    title = LOOSE_ENDS.sub("", title)
    options = [spelled, acronym if is_usual and (is_meeting or not title) else "", title]
    return list(distinct(options)) or [key or acronym]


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
