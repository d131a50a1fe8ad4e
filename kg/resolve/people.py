"""Signatures and person records into people."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from kg.clean.identifiers import clean_orcid, clean_url
from kg.clean.names import name_block, name_words, parse_name, without_dblp_number
from kg.clean.spellings import blocks, fullness, given_words, spelling
from kg.clean.text import distinct, text_key
from kg.clean.venues import venue_key
from kg.model import Decision, Name, Person, PersonMention, Profile, Reason, Signature
from kg.resolve import paths
from kg.resolve.bearers import Bearers, Sighting, signatures
from kg.resolve.decisions import Decided, Group
from kg.resolve.groups import Resolution, Resolved

NEIGHBOURS = 12  # On either side in the list; a paper by thousands says little about each pair.


def appearances(
    holder: str, title: str, venue: str, authors: Sequence[Signature], editors: Sequence[Signature]
) -> Iterator[PersonMention]:
    """The authors', then the editors'."""
    everyone = [*authors, *editors]
    names = [_as_coauthor(signature.name) for signature in everyone]
    title_sum, venue_sum = _checksum(text_key(title)), _checksum(venue_key(venue))
    for at, signature in enumerate(everyone):
        around = (*names[max(0, at - NEIGHBOURS) : at], *names[at + 1 : at + 1 + NEIGHBOURS])
        yield PersonMention(signature, holder, at, at < len(authors), title_sum, venue_sum, around)


@lru_cache(maxsize=1 << 17)
def _as_coauthor(name: Name) -> str:
    return f"{name_words(name)[-1]} {''.join(given_words(name)[:1])}"


def _checksum(key: str) -> int:
    return zlib.crc32(key.encode())


def keys(mention: Sighting | Decision) -> list[str]:
    if isinstance(mention, Decision):
        names = [_parse_term(term)[0] for term in mention.terms]
        orcids = [f"orcid:{clean_orcid(v)}" for field, v in mention.fields if field == "orcid"]
        return [*mention.terms, *[name_block(name) for name in names if name], *orcids]
    found = []
    for signature in signatures(mention):
        found += [*blocks(signature.name), *_identifiers(signature)]
    return found


def _identifiers(signature: Signature) -> list[str]:
    pairs = (("pid", signature.pid), ("orcid", signature.orcid))
    return [f"{scheme}:{value}" for scheme, value in pairs if value]


def _parse_term(term: str) -> tuple[Name | None, str, str]:
    """ "Jun Chen" names all that is signed so, and "Jun Chen @ A title" one signature."""
    if term.startswith(("pid:", "orcid:")):
        return None, "", ""
    text, _, title = term.partition(" @ ")
    name = parse_name(without_dblp_number(text), given_first=True)
    return name, text if text != without_dblp_number(text) else "", title


def _is_named(sighting: Sighting, term: str) -> bool:
    name, numbered, title = _parse_term(term)
    if name is None:
        return any(term in _identifiers(signature) for signature in signatures(sighting))
    if isinstance(sighting, Profile) or (
        title and sighting.title_checksum != _checksum(text_key(title))
    ):
        return False
    signature = sighting.signature
    spellings = map(spelling, (signature.name, *signature.variants))
    return signature.dblp_name == numbered if numbered else spelling(name) in spellings


def resolve(mentions: Sequence[Sighting | Decision], identifiers_only: bool = False) -> Resolution:
    sightings = sorted((m for m in mentions if not isinstance(m, Decision)), key=_order)
    bearers = Bearers(sightings, identifiers_only)
    decided = Decided(
        bearers.groups,
        [mention for mention in mentions if isinstance(mention, Decision)],
        lambda term: [at for at, each in enumerate(sightings) if _is_named(each, term)],
    )
    members = [[sightings[at] for at in sorted(group.members)] for group in decided.groups]
    vague = [min(g.members) in bearers.ambiguous and not g.is_decided for g in decided.groups]
    people = [_Person(*each) for each in zip(members, decided.groups, vague, strict=True)]
    names = _paths(people)
    near: dict[int, set[int]] = defaultdict(set)
    for one, other in bearers.doubts:
        if decided.is_open(one, other):
            near[decided.place(one)].add(decided.place(other))
            near[decided.place(other)].add(decided.place(one))
    found = []
    for at, (path, person) in enumerate(zip(names, people, strict=True)):
        others = sorted(names[other] for other in near[at] if not vague[other])
        found.append(Resolved(path, members[at], person.entity(path, others)))
    return Resolution(found, decided.stale)


def _order(sighting: Sighting) -> tuple[str, int]:
    return (
        (sighting.id, -1)
        if isinstance(sighting, Profile)
        else (sighting.publication_path, sighting.position)
    )


class _Person:
    def __init__(self, sightings: list[Sighting], group: Group, is_vague: bool) -> None:
        self.group, self.is_vague, self.first = group, is_vague, _order(sightings[0])
        self.profiles = [each for each in sightings if isinstance(each, Profile)]
        self.seen = [each for each in sightings if isinstance(each, PersonMention)]
        self.signatures = [found for each in sightings for found in signatures(each)]
        self.pid = min((s.pid for s in self.signatures if s.pid), default="")
        orcids = Counter(s.orcid for s in self.signatures if s.orcid)
        self.orcid = clean_orcid(
            group.fixes.get("orcid", max(sorted(orcids), key=orcids.__getitem__, default=""))
        )
        self.lead = self._lead()

    def _lead(self) -> Signature:
        """dblp's primary name, else the most used of the spelled-out ones."""
        if self.profiles or len(self.signatures) == 1:
            return (self.profiles[0].names if self.profiles else self.signatures)[0]
        if len(forms := {(s.name, s.dblp_name): s for s in self.signatures}) == 1:
            return self.signatures[0]
        uses = Counter(str(signature.name) for signature in self.signatures)
        return max(
            forms.values(),
            key=lambda s: (
                bool(s.dblp_name),
                any(len(word) > 1 for word in given_words(s.name)),
                uses[str(s.name)],
                fullness(s.name),
            ),
        )

    def options(self) -> list[str]:
        name = self.lead.name
        if self.is_vague:
            return ["pid/ambiguous/" + paths.slug(str(name), spelling(name))]
        found = [paths.from_dblp("pid", self.pid)] if self.pid else []
        if self.orcid:
            found.append(f"pid/orcid/{self.orcid}")
        number = self.lead.dblp_name.removeprefix(without_dblp_number(self.lead.dblp_name))
        for identity in ((), self.first):
            found.append("pid/name/" + paths.slug(str(name), spelling(name), number, *identity))
        return found

    def entity(self, path: str, others: list[str]) -> Person:
        fixes, profiles = self.group.fixes, self.profiles
        name = parse_name(fixes.get("name", ""), given_first=True) if fixes else None
        spellings = {
            text
            for s in set(self.signatures)
            for text in (s.dblp_name or str(s.name), *map(str, s.variants))
        }
        primary = str(name) if name else self.lead.dblp_name or str(self.lead.name)
        affiliations = [text for profile in profiles for text in profile.affiliations]
        homepages = [url for profile in profiles for url in profile.homepages]
        return Person(
            path=path,
            is_renamed=name is not None,
            name=name or self.lead.name,
            names=distinct([primary, *sorted(spellings)]),
            publication_count=len({each.publication_path for each in self.seen if each.is_author}),
            is_ambiguous=self.is_vague or any(profile.is_ambiguous for profile in profiles),
            pid=self.pid,
            orcid=self.orcid,
            affiliations=distinct([fixes.get("affiliation", ""), *affiliations]),
            homepages=distinct(
                [clean_url(fixes.get("homepage", "")), *homepages] if fixes else homepages
            ),
            wikidata=next((profile.wikidata for profile in profiles if profile.wikidata), ""),
            candidates=tuple(others) if self.is_vague else (),
            merges=distinct(self.group.merges),
            doubts=()
            if self.is_vague
            else tuple(Reason(path, o, "a similar name") for o in others),
        )


def _paths(people: list[_Person]) -> list[str]:
    """An identifier that two share names neither. A name goes to its busiest bearer."""
    options = [person.options() for person in people]
    claims = Counter(path for found in options for path in found)
    chosen = [""] * len(people)
    taken: set[str] = set()
    for at in sorted(range(len(people)), key=lambda at: -len(people[at].seen)):
        free = (p for p in options[at] if claims[p] == 1 or p.startswith("pid/name/"))
        chosen[at] = next(path for path in free if path not in taken)
        taken.add(chosen[at])
    return chosen
