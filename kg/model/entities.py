"""What records and mentions resolve to. An entity's path is its IRI without the base."""

from kg.clean.names import Name
from kg.model.records import Fingerprint
from kg.model.works import Container, Frozen, Kind, Work


class Reason(Frozen, frozen=True):
    """Why two things were merged, or kept apart though they look alike, in words for people."""

    left: str
    right: str
    rule: str
    likelihood: float = 1.0  # That the two are one. It orders the doubts of all kinds of entity.
    is_open: bool = False  # Whether it is a merge that the user can split, and has not confirmed.


class Publication(Frozen, frozen=True, tag=True):
    path: str
    work: Work
    records: tuple[str, ...]  # The most trusted first.
    merges: tuple[Reason, ...] = ()
    doubts: tuple[Reason, ...] = ()  # Between this path and another, as in people and venues.
    version_of: tuple[str, ...] = ()
    # Paths of other entities, filled in once those are resolved.
    authors: tuple[str, ...] = ()
    editors: tuple[str, ...] = ()
    venue: str = ""
    other_venues: tuple[str, ...] = ()
    part_of: str = ""
    cites: tuple[str, ...] = ()  # Paths, and "doi:…" for works outside the graph.
    other_fingerprints: tuple[Fingerprint, ...] = ()  # Of its records, where they are not its own.
    institutions: tuple[str, ...] = ()  # For each affiliation, a path or "".
    referenced: tuple[str, ...] = ()  # For each item of the reference list, a path or "".
    corrections: tuple[tuple[str, str], ...] = ()  # Each fixed field, and what the sources gave.

    @property
    def fingerprints(self) -> tuple[Fingerprint, ...]:
        return Fingerprint.of(self.work), *self.other_fingerprints

    @property
    def cited_works(self) -> dict[str, str]:
        """Each cited work's path, or else its key, with the reference's text if it has one."""
        listed = zip(self.work.reference_list, self.referenced, strict=True)
        # Another source's bare DOIs are those of a list's references that have none.
        is_listed = len(self.referenced) >= len(self.work.references)
        cites = (key for key in self.cites if not (is_listed and key.startswith("doi:")))
        works = dict.fromkeys(cites, "") | {
            path or reference.key: reference.text for reference, path in listed
        }
        return {key: text for key, text in works.items() if key != self.path}

    @property
    def sources(self) -> list[str]:
        """The name of each record's source, in the order of `records`."""
        return [record.partition("#")[0] for record in self.records]


class Volume(Frozen, frozen=True, tag=True):
    """A proceedings volume or collection that records refer to, but none describes."""

    path: str
    container: Container
    editors: tuple[str, ...] = ()
    venue: str = ""  # Known only from dblp's keys.


class Person(Frozen, frozen=True, tag=True):
    path: str
    name: Name
    names: tuple[str, ...]  # Every spelling seen, the primary one first.
    publication_count: int
    is_ambiguous: bool = False
    pid: str = ""
    orcid: str = ""
    affiliations: tuple[str, ...] = ()
    homepages: tuple[str, ...] = ()
    webpages: tuple[str, ...] = ()  # At directories, such as Google Scholar.
    wikidata: str = ""
    candidates: tuple[str, ...] = ()  # Whom an ambiguous name could mean.
    merges: tuple[Reason, ...] = ()
    doubts: tuple[Reason, ...] = ()
    is_renamed: bool = False  # By the user, so citations take this name too.


class Venue(Frozen, frozen=True, tag=True):
    path: str
    label: str
    titles: tuple[str, ...]
    kind: Kind  # Of most of its publications.
    publication_count: int
    issns: tuple[str, ...] = ()
    merges: tuple[Reason, ...] = ()
    doubts: tuple[Reason, ...] = ()
    is_renamed: bool = False


class Institution(Frozen, frozen=True, tag=True):
    path: str
    names: tuple[str, ...]  # The label first.
    country: str
    publication_count: int
    ror: str = ""
    merges: tuple[Reason, ...] = ()
    doubts: tuple[Reason, ...] = ()


class Country(Frozen, frozen=True, tag=True):
    path: str
    code: str  # ISO 3166-1 alpha-2.
    name: str


class OwnStatements(Frozen, frozen=True, tag=True):
    """What the sources in `own_sources` say, as terms of N-Triples, with our IRIs put in."""

    path: str
    triples: tuple[tuple[str, str, str], ...]


class Summary(Frozen, frozen=True, tag=True):
    """Whole-graph counts, which Oxigraph would take seconds to compute."""

    path: str
    publications: int
    people: int
    venues: int
    years: tuple[tuple[int, int], ...]
    top_authors: tuple[str, ...]


Entity = Publication | Volume | Person | Venue | Institution | Country | OwnStatements | Summary
