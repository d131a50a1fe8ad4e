"""Zotero's, DataCite's, ORCID's and schema.org's JSON, in invented samples."""

import json
import re

import pytest

from kg import readers
from kg.model import Container, Genre, Kind, Work
from tests.helpers import publications
from tests.readers.json_samples import (
    DOI,
    ORCID,
    TITLE,
    group,
    json_works,
    person,
    work_in,
    works_in,
)

ARTICLE = Work(
    kind=Kind.ARTICLE, title=TITLE, year=2020, month=3, venue="Journal of Tidal Computing",
    authors=(person("Ilka", "Varnholt"), group("Harbour Board")), issns=("1234-5679",),
    volume="7", issue="2", pages="11-19", dois=(DOI,), abstract="Ferries queue.",
    keywords=("ferries", "queues"),
)  # fmt: skip
ZOTERO = {"key": "AAAA1111", "meta": {"parsedDate": "2020-00-03"}, "data": {
    "key": "AAAA1111", "itemType": "journalArticle", "title": TITLE, "date": "03/2020",
    "creators": [
        {"creatorType": "author", "firstName": "Ilka", "lastName": "Varnholt"},
        {"creatorType": "contributor", "firstName": "Ola", "lastName": "Berg"},
        {"creatorType": "author", "name": "Harbour Board"},
    ],
    "publicationTitle": ARTICLE.venue, "ISSN": "12345679", "volume": "7", "issue": "2",
    "pages": "11–19", "DOI": DOI, "abstractNote": "Ferries queue.", "url": "", "extra": "",
    "tags": [{"tag": "ferries"}, {"tag": "queues", "type": 1}],
}}  # fmt: skip
DATACITE = {
    "doi": DOI, "titles": [{"title": TITLE}], "publicationYear": 2020,
    "types": {"resourceTypeGeneral": "JournalArticle"},
    "creators": [
        {"name": "Varnholt, Ilka", "nameType": "Personal"},
        {"name": "Harbour Board", "nameType": "Organizational"},
    ],
    "dates": [{"date": "2021-05", "dateType": "Updated"}, {"date": "2020-03", "dateType": "Issued"}],
    "container": {
        "title": ARTICLE.venue, "identifier": "1234-5679", "identifierType": "ISSN",
        "volume": "7", "issue": "2", "firstPage": "11", "lastPage": "19",
    },
    "descriptions": [{"description": "Ferries queue.", "descriptionType": "Abstract"}],
    "subjects": [{"subject": "ferries"}, {"subject": "queues"}],
}  # fmt: skip
SCHEMA_ORG = {
    "@context": "https://schema.org", "@type": "ScholarlyArticle", "name": TITLE,
    "identifier": {"@type": "PropertyValue", "propertyID": "DOI", "value": DOI},
    "author": [
        {"@type": "Person", "name": "Ilka Varnholt"},
        {"@type": "Organization", "name": "Harbour Board"},
    ],
    "datePublished": "2020-03-09", "pageStart": 11, "pageEnd": 19,
    "description": "Ferries queue.", "keywords": "ferries, queues",
    "isPartOf": {"@type": "PublicationIssue", "name": "Issue 2", "issueNumber": 2, "isPartOf": {
        "@type": ["PublicationVolume", "Periodical"], "name": ARTICLE.venue,
        "volumeNumber": "7", "issn": "1234-5679",
    }},
}  # fmt: skip


def external_ids(*rows):
    keys = ("external-id-type", "external-id-value", "external-id-relationship")
    return {"external-id": [dict(zip(keys, row, strict=True)) for row in rows]}


def orcid_work(fields):
    return {"put-code": 1, "title": {"title": {"value": TITLE}, "subtitle": None}} | fields


def why_empty(value):
    reading = readers.read(readers.Part(json.dumps(value).encode()))
    assert reading.items == []
    return reading.why_empty


def test_a_zotero_item():
    assert work_in([ZOTERO]) == ARTICLE


def test_zoteros_notes_and_files_are_no_publications():
    children = [
        {"key": "B", "data": {"key": "B", "itemType": "attachment", "title": "Full Text PDF"}},
        {"key": "C", "data": {"key": "C", "itemType": "note", "note": "<p>Read it.</p>"}},
    ]
    assert works_in([*children, ZOTERO]) == [ARTICLE]
    assert "notes and files" in why_empty(children)


def test_a_zotero_chapter_has_its_books_editors_and_the_doi_from_extra():
    work = work_in({
        "itemType": "bookSection", "title": TITLE, "bookTitle": "Ports", "extra": f"DOI: {DOI}",
        "creators": [{"creatorType": "editor", "firstName": "Ola", "lastName": "Berg"}],
    })  # fmt: skip
    assert work.container == Container(Kind.INCOLLECTION, "Ports", editors=(person("Ola", "Berg"),))
    assert (work.authors, work.dois) == ((), (DOI,))


def test_a_datacite_reply_is_its_records_and_not_its_facets():
    facets = {"subjects": [{"id": "ferries", "title": "Ferries", "count": 1}], "total": 1}
    reply = {"data": [{"id": DOI, "type": "dois", "attributes": DATACITE}], "meta": facets}
    assert works_in(reply) == works_in(DATACITE) == [ARTICLE]


@pytest.mark.parametrize(
    ("name", "authors"),
    [
        ("Varnholt, Ilka", [person("Ilka", "Varnholt")]),
        ("Ilka Varnholt", [person("Ilka", "Varnholt")]),
        ("Varnholt, Ilka; Berg, Ola", [person("Ilka", "Varnholt"), person("Ola", "Berg")]),
        ("Harbour University", [group("Harbour University")]),
        ("PierData", [group("PierData")]),
    ],
)
def test_datacite_names_in_one_piece(name, authors):
    as_csl = {"id": f"https://doi.org/{DOI}", "type": "dataset", "title": TITLE}
    assert list(work_in(DATACITE | {"creators": [{"name": name}]}).authors) == authors
    assert list(work_in(as_csl | {"author": [{"literal": name}]}).authors) == authors


@pytest.mark.parametrize(("scheme", "orcid"), [("ORCID", ORCID), ("ISNI", "")])
def test_datacite_name_identifiers(scheme, orcid):
    identifier = {"nameIdentifier": ORCID, "nameIdentifierScheme": scheme}
    creator = {"name": "Varnholt, Ilka", "nameIdentifiers": [identifier]}
    assert work_in(DATACITE | {"creators": [creator]}).authors[0].orcid == orcid


def test_an_orcid_group_is_one_work_as_the_person_prefers_it():
    other = orcid_work({
        "title": {"title": {"value": "QUEUE LENGTHS"}}, "display-index": "0", "type": "other",
        "journal-title": {"value": "Ports"}, "publication-date": None,
        "external-ids": external_ids(("handle", "https://example.org/1/2", "self")),
    })  # fmt: skip
    preferred = orcid_work({
        "display-index": "1", "type": "book-chapter", "journal-title": None,
        "publication-date": {"year": {"value": "2020"}, "month": {"value": "03"}, "day": None},
        "external-ids": external_ids(("doi", "10.5555/book", "part-of"), ("doi", DOI, "self")),
    })  # fmt: skip
    assert work_in({"group": [{"work-summary": [other, preferred]}]}) == Work(
        kind=Kind.INCOLLECTION, title=TITLE, year=2020, month=3, venue="Ports", dois=(DOI,),
        container=Container(Kind.INCOLLECTION, "Ports", 2020), urls=("https://example.org/1/2",),
    )  # fmt: skip


def test_a_full_orcid_work_has_contributors_and_a_citation():
    bibtex = "@article{k, title = {Q}, author = {Berg, Ola}, volume = {7}, pages = {11--19}}"
    cited = orcid_work({"citation": {"citation-type": "bibtex", "citation-value": bibtex}})
    author = {"credit-name": {"value": "Ilka Varnholt"}, "contributor-orcid": {"path": ORCID}}
    signed = cited | {"contributors": {"contributor": [author]}}
    first, second = works_in({"bulk": [{"work": signed}, {"work": cited}]})
    assert first.authors == (person("Ilka", "Varnholt", ORCID),)
    assert (second.author_list, second.volume, second.pages) == ("Ola Berg", "7", "11-19")


def test_an_orcid_record_without_works_says_so():
    assert "no public works" in why_empty({"group": [], "path": f"/{ORCID}/works"})


def test_a_schema_org_article():
    assert json_works(json.dumps(SCHEMA_ORG)) == [ARTICLE]


def test_a_schema_org_graph_gives_neither_its_page_nor_what_is_cited():
    graph = [
        {"@type": "WebPage", "name": "Data | Harbour", "mainEntity": {"@id": "#data"}},
        {"@id": "#data", "@type": "Dataset", "name": TITLE, "creator": {"@id": "#ilka"},
         "citation": {"@id": f"https://doi.org/{DOI}"}},
        {"@id": "#ilka", "@type": "Person", "name": "Ilka Varnholt",
         "sameAs": f"https://orcid.org/{ORCID}"},
        {"@id": f"https://doi.org/{DOI}", "@type": "ScholarlyArticle", "name": "Buoys"},
    ]  # fmt: skip
    assert json_works(json.dumps({"@context": "http://schema.org/", "@graph": graph})) == [
        Work(
            genre=Genre.DATA,
            title=TITLE,
            authors=(person("Ilka", "Varnholt", ORCID),),
            references=(f"doi:{DOI}",),
        )
    ]


def test_the_json_ld_of_our_own_pages_is_read(examples, client):
    fields = ("title", "author_list", "year", "venue", "pages", "dois", "dblp", "keywords")
    entities = publications(examples)
    assert entities
    for entity in entities:
        page = client.get(f"/{entity.path}.html").text
        [work] = json_works(re.search(r'ld\+json">(.*?)</script>', page)[1])
        for field in (*fields, "kind") if entity.work.dblp else fields:
            assert getattr(work, field) == getattr(entity.work, field), entity.path


def test_numbers_as_data_frames_write_them():
    article = SCHEMA_ORG | {"pageStart": 11.0, "pageEnd": float("nan")}
    assert [work.pages for work in json_works(json.dumps(article))] == ["11"]
    assert work_in(DATACITE | {"publicationYear": 2020.0}) == ARTICLE


@pytest.mark.parametrize(
    "role",
    ["AUTHOR", " author", "CO_INVENTOR", "http://credit.niso.org/contributor-roles/software/"],
)
def test_an_orcid_authors_role_in_any_spelling(role):
    author = {"credit-name": "Ilka Varnholt", "contributor-attributes": {"contributor-role": role}}
    work = work_in(orcid_work({"contributors": {"contributor": [author]}}))
    assert work.authors == (person("Ilka", "Varnholt"),)
