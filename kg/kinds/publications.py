"""Publications, under `rec/`."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from kg.clean.text import distinct
from kg.kinds.description import Listing, ResolvedKind
from kg.lift import bibliometrics, dblp, dcterms, further, own, swrc
from kg.model import CountryMention, Mention, Publication, Record, Subject
from kg.model.fields import LABELLED
from kg.resolve import institutions, publications, volumes
from kg.resolve.people import mentions as people
from kg.resolve.publications import candidates
from kg.resolve.publications.decisions import RecordClustering
from kg.resolve.venues import mentions as venues

NAMED_AUTHORS = 3


class Publications(ResolvedKind[Publication]):
    entity_type, mention_types = Publication, (Record, Subject)
    noun, plural = "publication", "publications"
    keys, resolve = staticmethod(publications.keys), staticmethod(publications.resolve)
    lifters = (
        dblp.publication,
        swrc.publication,
        dcterms.publication,
        further.publication,
        own.publication,
        bibliometrics.publication,
    )
    makes_mentions = True
    clustering, affects = RecordClustering, staticmethod(candidates.affects)
    fixes = {label: field.fix for label, field in LABELLED.items() if field.fix}

    def names(self, entity: Publication) -> list[str]:
        return [entity.work.label]

    def detail(self, entity: Publication) -> str:
        work = entity.work
        lead = ", ".join(str(author.name) for author in work.authors[:NAMED_AUTHORS])
        if len(work.authors) > NAMED_AUTHORS or work.truncated:
            lead += " et al."
        return " · ".join(filter(None, (lead, work.venue, str(work.year or ""))))

    def facts(self, entity: Publication) -> dict[str, str]:
        return {label: field.text(entity.work) for label, field in LABELLED.items()}

    def fixable(self, entity: Publication) -> dict[str, str]:
        names = "; ".join(str(signature.name) for signature in entity.work.authors)
        return super().fixable(entity) | {"authors": names + " and others" * entity.work.truncated}

    def listing(self, entity: Publication) -> Listing:
        work = entity.work
        titles = work.title, *(title for title, _ in work.other_titles)
        detail = work.author_list, *work.keywords
        filters = work.year, work.kind, entity.venue, entity.sources[0]
        return Listing(self.noun, titles, detail, 0, *filters, work.abstract)

    def mentions(self, entity: Publication) -> Iterator[Mention]:
        work = entity.work
        yield from volumes.mentions(entity)
        yield from venues.mentions_in(work)
        yield from people.mentions(entity.path, work)
        yield from institutions.mentions_in(work)
        if work.affiliations:
            yield from map(CountryMention, work.countries)

    def linked(
        self, entity: Publication, targets: Mapping[str, list[str]], cited: Mapping[str, str]
    ) -> Publication:
        """Gives the publication with the paths of the entities that it mentions and cites."""
        work, signed = entity.work, targets.get("person", [])
        venue, *other_venues = targets.get("venue", [""])
        volume = targets["volume"][0] if work.container else ""
        references = (
            cited.get(key, key if key.startswith("doi:") else "") for key in work.references
        )
        listed = tuple(
            next((cited[k] for k in reference.keys if k in cited), "")
            for reference in work.reference_list
        )
        institution_paths = dict(
            zip(institutions.mentions_in(work), targets.get("institution", ()), strict=True)
        )
        return replace(
            entity,
            institutions=tuple(
                institution_paths.get(institutions.mention_of(affiliation), "")
                for affiliation in work.affiliations
            ),
            referenced=listed,
            authors=tuple(signed[: len(work.authors)]),
            editors=tuple(signed[len(work.authors) :]),
            venue=venue,
            other_venues=distinct(path for path in other_venues if path != venue),
            part_of="" if volume == entity.path else volume,
            cites=distinct(path for path in (*references, *listed) if path != entity.path),
        )

    def links(self, entity: Publication) -> Iterable[str]:
        people = *entity.authors, *entity.editors
        places = entity.venue, *entity.other_venues, entity.part_of
        return *people, *places, *entity.version_of, *entity.institutions
