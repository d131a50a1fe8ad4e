"""People, groups that sign papers, and names that could be several people's, under `pid/`."""

from collections.abc import Sequence

from kg.clean.identifiers import clean_orcid, clean_url
from kg.clean.numbers import counted
from kg.kinds.description import RENAMED, Listing, ResolvedKind
from kg.lift import dblp, dcterms, own, swrc
from kg.model import Person, PersonMention, Profile, Reason
from kg.model.fields import NOT_EMPTY, Fix
from kg.resolve import people
from kg.resolve.people import mentions
from kg.resolve.people.decisions import SignatureClustering

ANY_CANDIDATE = 0.8  # The likelihood that an ambiguous name means one of its candidates at all.


class People(ResolvedKind[Person]):
    entity_type, mention_types = Person, (PersonMention, Profile)
    noun, plural = "person", "people"
    keys, resolve = staticmethod(mentions.keys), staticmethod(people.resolve)
    lifters = (dblp.person, swrc.person, dcterms.person, own.person)
    clustering = SignatureClustering
    fixes = {
        "name": NOT_EMPTY,
        "orcid": Fix(
            lambda value: not value or clean_orcid(value),
            "must be a valid one, like 0000-0002-1825-0097",
        ),
        "affiliation": NOT_EMPTY,
        "homepage": Fix(clean_url, "must be an http(s) address"),
    }

    def names(self, entity: Person) -> Sequence[str]:
        return entity.names

    def detail(self, entity: Person) -> str:
        note = ["could be several people"] if entity.is_ambiguous else entity.affiliations[:1]
        count = entity.publication_count
        return " · ".join([counted(count, "publication") if count else "not an author here", *note])

    def facts(self, entity: Person) -> dict[str, str]:
        return {"names": "; ".join(entity.names), "pid": entity.pid, "orcid": entity.orcid}

    def fixable(self, entity: Person) -> dict[str, str]:
        firsts = {"affiliation": entity.affiliations, "homepage": entity.homepages}
        return super().fixable(entity) | {
            name: "".join(values[:1]) for name, values in firsts.items()
        }

    def doubts(self, entity: Person) -> list[Reason]:
        """Gives the person's doubts, and one for each person whom an ambiguous name could mean."""
        chance = ANY_CANDIDATE / max(len(entity.candidates), 2)
        meant = (
            Reason(entity.path, candidate, "an ambiguous name", chance)
            for candidate in entity.candidates
        )
        return [*entity.doubts, *meant]

    def listing(self, entity: Person) -> Listing:
        noun = "ambiguous" if entity.is_ambiguous else self.noun
        names, kind = entity.names, RENAMED if entity.is_renamed else ""
        return Listing(noun, names[:1], names[1:], entity.publication_count, kind=kind)
