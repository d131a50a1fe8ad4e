"""Resolves the institutions in addresses: by ROR or OpenAlex id, else by name and country."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

from msgspec.structs import astuple

from kg.clean.institution_names import institution_key, institution_words, is_abbreviated
from kg.clean.text import distinct, text_key
from kg.model import Affiliation, Decision, Institution, InstitutionMention, Reason, Work
from kg.resolve import paths
from kg.resolve.clusters import Cluster, Doubts, Resolution, Resolved, connected
from kg.resolve.decisions import Clustering, Sides

SAME_ID, SAME_NAME = "same ROR or OpenAlex id", "same name and country"
OTHER_ORDER = "the same words in another order, or in no known country"
OTHER_ORDER_LIKELIHOOD = 0.5
MAX_COMPARED = 30  # Only so many clusters of a group are compared for doubts.
Uses = Mapping[InstitutionMention, int]  # How many publications make each mention.


def mention_of(affiliation: Affiliation) -> InstitutionMention:
    return InstitutionMention(
        affiliation.name, affiliation.country, affiliation.ids, affiliation.spelled_out
    )


def mentions_in(work: Work) -> tuple[InstitutionMention, ...]:
    return distinct(
        mention_of(affiliation) for affiliation in work.affiliations if affiliation.name
    )


def term_for(name: str, country: str) -> str:
    """Gives the way in which a decision names an institution: "Quay Lab @ NO"."""
    return f"{name} @ {country}" if country else name


def keys(mention: InstitutionMention | Decision) -> list[str]:
    """Gives a mention's or decision's blocking keys: ids, and the name with and without campus."""
    if isinstance(mention, Decision):
        return [key for term in mention.terms for key in (term, _block(term.partition(" @ ")[0]))]
    return [
        _block(mention.name),
        _block(mention.name.rpartition(", ")[0] or mention.name),
        *mention.ids,
    ]


def _block(name: str) -> str:
    """Gives the sorted letters of a name's words, a key that is the same in any order of words."""
    return "".join(sorted("".join(institution_words(name))))


def resolve(group: list[InstitutionMention | Decision], counts: list[int], _: bool) -> Resolution:
    """Clusters a group of mentions, applies the user's decisions, and makes the institutions."""
    uses = {m: n for m, n in zip(group, counts, strict=True) if isinstance(m, InstitutionMention)}
    mentions = sorted(uses, key=astuple)
    clustering = InstitutionClustering(mentions, _clusters(mentions))
    lapsed = clustering.apply(group)
    clusters, doubts = clustering.clusters(), Doubts()
    members = [{mentions[at]: uses[mentions[at]] for at in sorted(c.members)} for c in clusters]
    first_members = [min(cluster.members) for cluster in clusters]
    for one, other in combinations(first_members[:MAX_COMPARED], 2):
        a, b = mentions[one], mentions[other]
        is_alike = sorted(institution_words(a.name)) == sorted(institution_words(b.name))
        if is_alike and len({a.country, b.country} - {""}) < 2 and not (a.ids and b.ids):
            doubts.add(one, other, OTHER_ORDER, OTHER_ORDER_LIKELIHOOD)
    chosen = paths.first_uncontested([_possible_paths(cluster_uses) for cluster_uses in members])
    entities = map(_institution, chosen, members, clusters, clustering.reasons(doubts, chosen))
    resolved = zip(entities, members, strict=True)
    return Resolution(
        [Resolved(entity.path, list(cluster_uses), entity) for entity, cluster_uses in resolved],
        lapsed,
    )


def numbered(
    new: Iterable[InstitutionMention], known: Mapping[InstitutionMention, str]
) -> dict[InstitutionMention, int]:
    """Gives one number to the mentions of each institution. `known` has the graph's paths."""
    mentions = sorted({*new, *known}, key=astuple)
    firsts = {at: cluster.members[0] for cluster in _clusters(mentions) for at in cluster.members}
    links = [
        [firsts[at], *filter(None, [known.get(mention)])] for at, mention in enumerate(mentions)
    ]
    return {mentions[at]: group[0] for group in connected(links) for at in group}


def _places(mentions: list[InstitutionMention]) -> list[tuple[str, str]]:
    """Gives the name key and the country by which each mention is matched.

    A mention that lacks a campus or a country gets the one that the others give, if they give only
    one.
    """
    campuses: dict[str, set[str]] = defaultdict(set)
    for campus in (mention for mention in mentions if ", " in mention.name):
        campuses[_key_in_written_order(campus.name.rpartition(", ")[0])].add(campus.name)
    sole = {
        name: min(campus_names)
        for name, campus_names in campuses.items()
        if len(set(map(_key_in_written_order, campus_names))) == 1
    }
    names = [sole.get(_key_in_written_order(mention.name), mention.name) for mention in mentions]
    known: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for name, mention in zip(names, mentions, strict=True):
        if mention.country:
            place = _place(name, mention.country)
            known[place[0]].add(place)
    places = []
    for name, mention in zip(names, mentions, strict=True):
        options = {
            known_place
            for key in (_key_in_written_order(name), institution_key(name))
            for known_place in known[key]
            if known_place == _place(name, known_place[1])
        }
        places.append(
            min(options)
            if len(options) == 1 and not mention.country
            else _place(name, mention.country)
        )
    return places


def _key_in_written_order(name: str) -> str:
    """Gives a key of a name that, unlike `institution_key`, keeps "univ" where it stands."""
    return "".join(institution_words(name))


def _place(name: str, country: str) -> tuple[str, str]:
    """Gives a name's key and its country. The order of words counts only in the US or no country.

    Elsewhere the order is a translator's choice, but "Miami University" is not the "University of
    Miami".
    """
    return _key_in_written_order(name) if country in ("US", "") else institution_key(name), country


def _clusters(mentions: list[InstitutionMention]) -> Iterator[Cluster]:
    """Clusters the mentions by id, and then by name and country.

    A mention without an id or a country joins those that have one only if it fits exactly one of
    them.
    """
    by_id = connected([mention.ids for mention in mentions])
    id_cluster = {at: group[0] for group in by_id for at in group if mentions[at].ids}
    places = _places(mentions)
    identified: dict[tuple[str, str], set[int]] = {}
    for at, first in id_cluster.items():
        identified.setdefault(places[at], set()).add(first)
    sole = {place: min(firsts) for place, firsts in identified.items() if len(firsts) == 1}
    links = [[id_cluster.get(at, sole.get(place, place))] for at, place in enumerate(places)]
    for first, *others in connected(links):
        merges, name = [], mentions[first].name
        for at in (at for at in others if mentions[at].name != name):
            why = SAME_ID if at in id_cluster and first in id_cluster else SAME_NAME
            merges.append(Reason(name, mentions[at].name, why))
        yield Cluster([first, *others], list(distinct(merges)))


class InstitutionClustering(Clustering[InstitutionMention]):
    def name(self, member: int) -> str:
        return self.mentions[member].name

    def sides(self, decision: Decision) -> Sides:
        return [self._named_by(term) for term in decision.terms]

    def _named_by(self, term: str) -> list[int]:
        """Gives the positions of the mentions that a decision's term means, or of its campuses."""
        name, _, country = term.partition(" @ ")
        named = {
            at: mention
            for at, mention in enumerate(self.mentions)
            if term in mention.ids
            or (text_key(mention.name) == text_key(name) and country in ("", mention.country))
        }
        # A mention that has more than the term says may be another institution's.
        exact = [
            at for at, mention in named.items() if (mention.country, mention.ids) == (country, ())
        ]
        campuses = (at for at, m in enumerate(self.mentions) if m.name.startswith(f"{name}, "))
        return exact or list(named) or list(campuses)


def _best_names_first(uses: Uses) -> list[InstitutionMention]:
    """Sorts a registry's name first, then those that are spelled out, then the most used."""

    def merit(mention: InstitutionMention) -> tuple[bool, bool, int]:
        return not mention.ids, is_abbreviated(mention.spelled_out or mention.name), -uses[mention]

    return sorted(uses, key=merit)


def _ror(uses: Uses) -> str:
    """Gives the smallest ROR id of the mentions, without its scheme, or "" if they have none."""
    return min(
        (
            id.removeprefix("ror:")
            for mention in uses
            for id in mention.ids
            if id.startswith("ror:")
        ),
        default="",
    )


def _possible_paths(uses: Uses) -> list[str]:
    """Lists the paths that an institution could have, the best first."""
    first = min(
        uses,
        key=lambda mention: (institution_key(mention.name), not mention.country, mention.country),
    )
    label, key = " ".join(institution_words(first.name)), institution_key(first.name)
    named = ((key, first.country), (first.name, first.country, first.ids))
    by_name = [f"org/name/{paths.slug(label, *identity)}" for identity in named]
    return [f"org/ror/{ror}", *by_name] if (ror := _ror(uses)) else by_name


def _institution(path: str, uses: Uses, cluster: Cluster, doubts: list[Reason]) -> Institution:
    names = distinct(
        [
            cluster.fixes.get("name", ""),
            *(n for m in _best_names_first(uses) for n in (m.spelled_out, m.name)),
        ]
    )
    countries = Counter(
        mention.country for mention in _best_names_first(uses) if mention.country
    ).most_common(1)
    country = cluster.fixes.get("country", countries[0][0] if countries else "")
    merges = distinct(cluster.merges)
    return Institution(path, names, country, sum(uses.values()), _ror(uses), merges, tuple(doubts))
