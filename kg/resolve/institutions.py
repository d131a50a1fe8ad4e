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
MAX_COMPARED = 30
Uses = Mapping[InstitutionMention, int]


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
    if isinstance(mention, Decision):
        return [key for term in mention.terms for key in (term, _block(term.partition(" @ ")[0]))]
    return [
        _block(mention.name),
        _block(mention.name.rpartition(", ")[0] or mention.name),
        *mention.ids,
    ]


def _block(name: str) -> str:
    return "".join(sorted("".join(institution_words(name))))


def resolve(group: list[InstitutionMention | Decision], counts: list[int], _: bool) -> Resolution:
    uses = {m: n for m, n in zip(group, counts, strict=True) if isinstance(m, InstitutionMention)}
    mentions = sorted(uses, key=astuple)
    clustering = InstitutionClustering(mentions, _clusters(mentions))
    lapsed = clustering.apply(group)
    clusters, doubts = clustering.clusters(), Doubts()
    members = [{mentions[at]: uses[mentions[at]] for at in sorted(c.members)} for c in clusters]
    for one, other in combinations(
        [min(cluster.members) for cluster in clusters][:MAX_COMPARED], 2
    ):
        a, b = mentions[one], mentions[other]
        is_alike = sorted(institution_words(a.name)) == sorted(institution_words(b.name))
        if is_alike and len({a.country, b.country} - {""}) < 2 and not (a.ids and b.ids):
            doubts.add(one, other, OTHER_ORDER, 0.5)
    chosen = paths.first_uncontested([_possible_paths(its) for its in members])
    entities = map(_institution, chosen, members, clusters, clustering.reasons(doubts, chosen))
    resolved = zip(entities, members, strict=True)
    return Resolution([Resolved(each.path, list(its), each) for each, its in resolved], lapsed)


def numbered(
    new: Iterable[InstitutionMention], known: Mapping[InstitutionMention, str]
) -> dict[InstitutionMention, int]:
    """Gives one number to the mentions of each institution. `known` has the graph's paths."""
    mentions = sorted({*new, *known}, key=astuple)
    firsts = {at: cluster.members[0] for cluster in _clusters(mentions) for at in cluster.members}
    links = [[firsts[at], *filter(None, [known.get(each)])] for at, each in enumerate(mentions)]
    return {mentions[at]: its[0] for its in connected(links) for at in its}


def _places(mentions: list[InstitutionMention]) -> list[tuple[str, str]]:
    """Gives each mention's key and country. A missing campus or country is the only known one."""
    campuses: dict[str, set[str]] = defaultdict(set)
    for each in (mention for mention in mentions if ", " in mention.name):
        campuses[_ordered(each.name.rpartition(", ")[0])].add(each.name)
    sole = {name: min(its) for name, its in campuses.items() if len(set(map(_ordered, its))) == 1}
    names = [sole.get(_ordered(mention.name), mention.name) for mention in mentions]
    known: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for name, each in zip(names, mentions, strict=True):
        if each.country:
            place = _place(name, each.country)
            known[place[0]].add(place)
    places = []
    for name, each in zip(names, mentions, strict=True):
        options = {
            p
            for key in (_ordered(name), institution_key(name))
            for p in known[key]
            if p == _place(name, p[1])
        }
        places.append(
            min(options) if len(options) == 1 and not each.country else _place(name, each.country)
        )
    return places


def _ordered(name: str) -> str:
    return "".join(institution_words(name))


def _place(name: str, country: str) -> tuple[str, str]:
    """Elsewhere the order is a translator's choice, but "Miami University" is not in Miami."""
    return _ordered(name) if country in ("US", "") else institution_key(name), country


def _clusters(mentions: list[InstitutionMention]) -> Iterator[Cluster]:
    """A name joins those with an id, or with a country, only if it fits exactly one of them."""
    by_id = connected([mention.ids for mention in mentions])
    id_cluster = {at: its[0] for its in by_id for at in its if mentions[at].ids}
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
        name, _, country = term.partition(" @ ")
        named = {
            at: each
            for at, each in enumerate(self.mentions)
            if term in each.ids
            or (text_key(each.name) == text_key(name) and country in ("", each.country))
        }
        # A mention that has more than the term says may be another institution's.
        exact = [at for at, each in named.items() if (each.country, each.ids) == (country, ())]
        campuses = (at for at, m in enumerate(self.mentions) if m.name.startswith(f"{name}, "))
        return exact or list(named) or list(campuses)


def _best(uses: Uses) -> list[InstitutionMention]:
    """Sorts a registry's name first, then those that are spelled out, then the most used."""

    def merit(each: InstitutionMention) -> tuple[bool, bool, int]:
        return not each.ids, is_abbreviated(each.spelled_out or each.name), -uses[each]

    return sorted(uses, key=merit)


def _ror(uses: Uses) -> str:
    return min((id[4:] for each in uses for id in each.ids if id.startswith("ror:")), default="")


def _possible_paths(uses: Uses) -> list[str]:
    first = min(uses, key=lambda each: (institution_key(each.name), not each.country, each.country))
    label, key = " ".join(institution_words(first.name)), institution_key(first.name)
    named = ((key, first.country), (first.name, first.country, first.ids))
    by_name = [f"org/name/{paths.slug(label, *identity)}" for identity in named]
    return [f"org/ror/{ror}", *by_name] if (ror := _ror(uses)) else by_name


def _institution(path: str, uses: Uses, cluster: Cluster, doubts: list[Reason]) -> Institution:
    names = distinct(
        [cluster.fixes.get("name", ""), *(n for m in _best(uses) for n in (m.spelled_out, m.name))]
    )
    countries = Counter(each.country for each in _best(uses) if each.country).most_common(1)
    country = cluster.fixes.get("country", countries[0][0] if countries else "")
    merges = distinct(cluster.merges)
    return Institution(path, names, country, sum(uses.values()), _ror(uses), merges, tuple(doubts))
