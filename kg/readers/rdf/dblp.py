"""dblp's RDF vocabulary, as dblp publishes it and as `kg export` does."""

import re
from collections.abc import Iterator
from functools import partial

from pyoxigraph import Literal

from kg.clean import identifiers as ids
from kg.clean.directories import DIRECTORY
from kg.clean.text import first_text
from kg.model import Genre, Kind, Problem, Profile, Record, Signature, Trust
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.profiles import make_profile
from kg.readers.rdf.triples import Term, Triples
from kg.readers.source import Item
from kg.vocabulary import PREFIXES

CLASSES = {
    "dblp:Article": (Kind.ARTICLE, Genre.ORDINARY),
    "dblp:Inproceedings": (Kind.INPROCEEDINGS, Genre.ORDINARY),
    "dblp:Incollection": (Kind.INCOLLECTION, Genre.ORDINARY),
    "dblp:Book": (Kind.BOOK, Genre.ORDINARY),
    "dblp:Editorship": (Kind.PROCEEDINGS, Genre.ORDINARY),
    "dblp:Reference": (Kind.INCOLLECTION, Genre.REFERENCE),
    "dblp:Informal": (Kind.ARTICLE, Genre.INFORMAL),
    "dblp:Data": (Kind.MISC, Genre.DATA),
    "dblp:Withdrawn": (Kind.ARTICLE, Genre.WITHDRAWN),
    "kg:Preprint": (Kind.MISC, Genre.PREPRINT),
}
FIELDS = {
    "title": "dblp:title", "date": "dblp:yearOfPublication", "event_date": "dblp:yearOfEvent",
    "venue": "swrc:booktitle dblp:publishedIn dblp:publishedInJournal dblp:publishedInBook",
    "series": "dblp:publishedInSeries",
    "volume": "dblp:publishedInJournalVolume dblp:publishedInSeriesVolume swrc:volume",
    "issue": "dblp:publishedInJournalVolumeIssue swrc:number",
    "pages": "dblp:pagination", "edition": "swrc:edition", "publisher": "dblp:publishedBy",
    "school": "dblp:thesisAcceptedBySchool", "abstract": "dcterms:abstract",
}  # fmt: skip
CREATORS = {"dblp:Creator", "dblp:Person", "dblp:Group", "dblp:AmbiguousCreator"}
ROLES = {"dblp:AuthorSignature": "dblp:authoredBy", "dblp:EditorSignature": "dblp:editedBy"}
DERIVED = ("rdf:type", "rdfs:label", "dblp:createdBy", "dblp:numberOfCreators")
TOTALS = {"kg:Summary", "kg:Tally"}  # The classes of the counts that a build adds.


def read(graph: Triples) -> Iterator[Item]:
    """Yields the publications and people, and marks as read what a build derives again."""
    subjects = [(subject, graph.types(subject)) for subject in graph.subjects]
    for subject, types in subjects:
        is_titled = graph.peek(subject, "dblp:title") and "kg:Volume" not in types
        if types & {"dblp:Publication", *CLASSES} or is_titled:
            graph.claimed.add(subject)
            graph.publications.add(subject)
            yield _record(graph, subject, types)
        elif types & CREATORS and _pid(graph, subject) and _names(graph, subject):
            graph.profiles.add(subject)
            yield _profile(graph, subject, types)
    for subject, types in subjects:  # A build derives these anew from the records.
        is_counted = graph.peek(subject, "kg:publicationCount") or types & TOTALS
        if is_counted or subject.value.startswith(PREFIXES["dblp"]):
            graph.take_all(subject)


def _first(texts: list[str]) -> str:
    return texts[0] if texts else ""


def _iris(graph: Triples, subject: Term) -> list[str]:
    """Gives a subject's own IRI, and then those that `owl:sameAs` links it to."""
    return [subject.value, *(term.value for term in graph.peek(subject, "owl:sameAs"))]


def _pid(graph: Triples, person: Term) -> str:
    """Gives dblp's id of a person, from any of their IRIs, or ""."""
    return first_text(ids.dblp_pid(iri) for iri in _iris(graph, person) if "://" in iri)


def _key(graph: Triples, publication: Term) -> str:
    """Gives dblp's key of a publication, from any of its IRIs, or ""."""
    return first_text(map(ids.dblp_key, _iris(graph, publication)))


def _names(graph: Triples, person: Term) -> list[str]:
    names = graph.texts(person, "dblp:primaryCreatorName", "dblp:creatorName")
    return names or graph.texts(person, "rdfs:label", "foaf:name")


def _record(graph: Triples, subject: Term, types: set[str]) -> Record | Problem:
    is_our_export = bool(graph.peek(subject, "dcterms:title") or graph.peek(subject, "kg:year"))
    key = _key(graph, subject)
    draft = Draft(None, key, Trust.DBLP if key and not is_our_export else Trust.EXPORT, dblp=key)
    draft.set_kind(graph.text(subject, "dblp:bibtexType").rpartition("#")[2])
    if classes := [name for name in CLASSES if name in types]:
        kind, draft.genre = CLASSES[classes[-1]]  # The later classes are the more specific.
        draft.kind = draft.kind or kind
    draft.set_fields(FIELDS, partial(graph.text, subject))
    draft.month = graph.text(subject, "dblp:monthOfPublication").lstrip("-")
    draft.toc_page = graph.text(subject, "dblp:listedOnTocPage")
    draft.same_as = [iri for iri in _iris(graph, subject)[1:] if key and not ids.dblp_key(iri)]
    draft.keywords = graph.texts(subject, "dcterms:subject")
    titles = graph.take(subject, "dcterms:alternative")
    draft.other_titles = [(t.value, t.language or "") for t in titles if isinstance(t, Literal)]
    draft.truncated = graph.text(subject, "kg:hasMoreAuthors") == "true"
    _read_signatures(graph, subject, draft)
    _read_identifiers(graph, subject, draft)
    _read_venue(graph, subject, draft, is_our_export)
    graph.take(subject, *DERIVED)
    if is_our_export:
        graph.take_all(subject)
    return finish(draft)


def _read_signatures(graph: Triples, subject: Term, draft: Draft) -> None:
    """Sets the authors and editors in their signatures' order, or marks them as unordered."""
    by_role: dict[str, list[tuple[int, str, Signature]]] = {role: [] for role in ROLES}
    signed = set()
    for node in graph.take(subject, "dblp:hasSignature"):
        role = next(iter(graph.types(node) & ROLES.keys()), "dblp:AuthorSignature")
        creator = next(iter(graph.peek(node, "dblp:signatureCreator")), node)
        name = graph.text(node, "dblp:signatureDblpName") or _first(_names(graph, creator))
        ordinal = graph.text(node, "dblp:signatureOrdinal")
        orcid = graph.text(node, "dblp:signatureOrcid")
        if ordinal.isdecimal():
            position = int(ordinal[:9])
        else:
            position, draft.ordered = 0, False
        for signature in _person(graph, creator, name, orcid, draft):
            by_role[role].append((position, name, signature))
        signed.add(creator)
        graph.take_all(node)
    for role, link in ROLES.items():
        creators = graph.take(subject, link)
        lacks_signatures = len(creators) > len(by_role[role])
        unsigned = (
            [person for person in creators if person not in signed] if lacks_signatures else []
        )
        for creator in unsigned:
            if names := _names(graph, creator):
                people = _person(graph, creator, names[0], "", draft)
                by_role[role] += [(0, names[0], signature) for signature in people]
                draft.ordered = False
            else:
                draft.repairs.append(f"left out <{creator.value}>, whose name the file lacks")
                draft.truncated = True
        ranked = sorted(by_role[role], key=lambda entry: entry[:2])
        people = draft.authors if role == "dblp:AuthorSignature" else draft.editors
        people += [signature for *_, signature in ranked]


def _person(graph: Triples, creator: Term, name: str, orcid: str, draft: Draft) -> list[Signature]:
    pid = _pid(graph, creator)
    if pid or draft.trust is Trust.DBLP:
        return draft.dblp_person(name, pid, orcid)
    if "dblp:Group" in graph.types(creator):
        return draft.group(name)
    return draft.person(name, orcid=orcid, given_first=True)


def _read_identifiers(graph: Triples, subject: Term, draft: Draft) -> None:
    draft.links = graph.texts(subject, "dblp:primaryDocumentPage", "dblp:documentPage")
    draft.doi = _first(dois := graph.texts(subject, "dblp:doi"))
    if draft.trust is Trust.DBLP:
        draft.same_as = [*draft.same_as, *(doi for doi in dois if doi.startswith(ids.OLD_RESOLVER))]
    draft.serial_numbers = " ".join(graph.texts(subject, "dblp:isbn", "swrc:isbn"))
    for link in graph.texts(subject, "dblp:wikidata", "owl:sameAs"):
        draft.add_id("wikidata", ids.wikidata_id(link))
    for node in graph.take(subject, "datacite:hasIdentifier"):
        schemes = graph.peek(node, "datacite:usesIdentifierScheme")
        scheme = re.split("[/:]", schemes[0].value)[-1] if schemes else ""
        value = _first([term.value for term in graph.peek(node, "litre:hasLiteralValue")])
        if scheme in ("pmid", "arxiv", "openalex", "s2"):
            draft.add_id(scheme, value)
        elif scheme == "doi":
            draft.doi = draft.doi or value
        elif scheme not in ("dblp-record", "isbn", "wikidata"):
            continue
        graph.take_all(node)
    for cited in graph.take(subject, "cito:cites"):
        if key := _key(graph, cited):
            draft.references.append(f"dblp:{key}")
        else:
            draft.cite_doi(next(iter(graph.peek(cited, "dblp:doi")), cited).value)


def _read_venue(graph: Triples, subject: Term, draft: Draft, is_our_export: bool) -> None:
    """Reads dblp's streams (venues) of a publication, and the volume that it is part of."""
    streams = graph.take(subject, "dblp:publishedInStream")
    iris = (iri for stream in streams for iri in _iris(graph, stream))
    keys = {match[1] for match in map(ids.DBLP_STREAM.fullmatch, iris) if match}
    keyed_stream = ids.dblp_stream(draft.dblp)
    draft.stream, draft.other_streams = (
        keyed_stream if keyed_stream in keys else min(keys, default=""),
        sorted(keys),
    )
    if len(streams) == 1:
        draft.serial_numbers += " " + " ".join(t.value for t in graph.peek(streams[0], "dblp:issn"))
    for volume in graph.take(subject, "dblp:publishedAsPartOf")[:1]:
        draft.container_key = _key(graph, volume)
        if is_our_export:
            draft.container_title = graph.text(volume, "dcterms:title")
            draft.container_date = graph.text(volume, "dcterms:issued")
        if is_our_export and "dblp:Publication" not in graph.types(volume):
            draft.serial_numbers += " " + " ".join(graph.texts(volume, "swrc:isbn"))
            for editor in graph.peek(volume, "swrc:editor"):
                name = _first(_names(graph, editor))
                draft.editors += _person(graph, editor, name, "", draft)
            graph.take_all(volume)


def _profile(graph: Triples, subject: Term, types: set[str]) -> Profile | Problem:
    graph.take(subject, "rdf:type", "rdfs:label")
    pages = ("dblp:orcid", "dblp:wikidata", "dblp:primaryHomepage", "dblp:homepage")
    draft, links = Draft(None, _pid(graph, subject)), graph.texts(subject, *pages)
    links += filter(DIRECTORY.search, graph.texts(subject, "dblp:webpage"))
    affiliations = graph.texts(subject, "dblp:primaryAffiliation", "dblp:affiliation")
    is_ambiguous = "dblp:AmbiguousCreator" in types
    return make_profile(draft, _names(graph, subject), links, affiliations, is_ambiguous)
