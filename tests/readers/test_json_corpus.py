"""Real JSON files. The expected values are as the files give them."""

import json

import pytest

from kg.model import Genre, Kind, Problem, Work
from tests.helpers import read, works
from tests.readers.json_samples import group, json_works, person

DATACITE = "more-formats/datacite-json/bolognese_datacite.json"
DATACITE_REPLY = "more-formats/datacite-json/DSpace_dataCite-test.json"
ORCID_2 = "more-formats/orcid-json/dissemin_0000-0001-6723-6833-works.json"
ORCID_3 = "replies/orcid/works.json"
SCHEMA_ORG = "more-formats/schema-org/bolognese_schema_org.json"
ZOTERO = "replies/zotero/items.json"
BLOG_POST = {
    "form": "blog", "title": "Eating your own Dog Food", "year": 2016, "month": 12,
    "authors": (person("Martin", "Fenner", "0000-0003-1419-2405"),), "publisher": "DataCite",
    "dois": ("10.5438/4k3m-nyvg",), "references": ("doi:10.5438/0012", "doi:10.5438/55e5-t5c0"),
}  # fmt: skip


@pytest.fixture
def text(corpus):
    return lambda path: (corpus / path).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("path", "count", "share"),
    [
        (DATACITE, 1, ""),
        (DATACITE_REPLY, 1, ""),
        (ORCID_2, 20, ""),
        (ORCID_3, 111, ""),
        (ZOTERO, 20, ""),
        ("replies/orcid/works-empty.json", 0, ""),
        ("replies/crossref/doi-csl.json", 1, ""),
        ("replies/crossref/works-cursor.json", 20, "20 of 454"),
        ("replies/openalex/work-lncs-conference-paper.json", 1, ""),
        ("replies/openalex/work-sigmod.json", 1, ""),
        ("replies/openalex/works-list-trimmed.json", 15, "15 of 49"),
        ("replies/openalex/works-sample5.json", 5, ""),
        ("exports/semanticscholar/search_paper.json", 100, "100 of 70,499"),
    ],
)
def test_a_file_gives_its_records_and_says_if_it_is_a_page(text, path, count, share):
    assert len(works(text(path))) == count
    problems = [item.message for item in read(text(path)) if isinstance(item, Problem)]
    assert [share in problem for problem in problems] == ([True] if share else [])


def test_datacite(text):
    abstract = json.loads(text(DATACITE))["descriptions"][1]["description"]
    keywords = ("datacite", "doi", "metadata")
    assert works(text(DATACITE)) == [Work(**BLOG_POST, abstract=abstract, keywords=keywords)]


def test_a_datacite_reply(text):
    given = json.loads(text(DATACITE_REPLY))["data"][0]["attributes"]
    assert works(text(DATACITE_REPLY)) == [Work(
        kind=Kind.ARTICLE, genre=Genre.PREPRINT, title="Mathematical Proof Between Generations",
        authors=tuple(person(each["givenName"], each["familyName"]) for each in given["creators"]),
        year=2022, publisher="arXiv", dois=("10.48550/arxiv.2207.04779",),
        other_ids=("arxiv:2207.04779",), urls=("https://arxiv.org/abs/2207.04779",),
        abstract=" ".join(given["descriptions"][0]["description"].split()),
        keywords=(
            "History and Overview (math.HO)", "Logic in Computer Science (cs.LO)",
            "FOS: Mathematics", "FOS: Computer and information sciences",
        ),
        extra=(("table:Cited by", "0"),), citation_count=0,
    )]  # fmt: skip


def test_schema_org(text):
    assert json_works(text(SCHEMA_ORG)) == [Work(
        **BLOG_POST, venue="DataCite Blog", language="en",
        urls=("https://blog.datacite.org/eating-your-own-dog-food/",),
        abstract=json.loads(text(SCHEMA_ORG))["description"],
        keywords=("datacite", "doi", "metadata", "featured"),
    )]  # fmt: skip


def test_orcid(text):
    assert works(text(ORCID_3))[0] == Work(
        kind=Kind.ARTICLE, title="Phylogeny Based Biodiversity Data Queries", year=2018, month=5,
        venue="Biodiversity Information Science and Standards", dois=("10.3897/biss.2.25589",),
        urls=("https://doi.org/10.3897/biss.2.25589",),
    )  # fmt: skip
    listed = works(text(ORCID_2))
    assert listed[5] == Work(
        kind=Kind.ARTICLE, year=2017, month=12, issns=("1475-2875",),
        title="Quantifying seasonal and diel variation in Anopheline and Culex human biting rates "
        "in Southern Ecuador",
        dois=("10.1186/s12936-017-2121-4",),
    )  # fmt: skip
    assert listed[17] == Work(
        kind=Kind.PHD_THESIS, year=2014, urls=("http://hdl.handle.net/10023/11440",),
        title="The ecology of scattering layer biota around Indian Ocean seamounts and islands",
    )  # fmt: skip


def test_zotero(text):
    listed, given = works(text(ZOTERO)), json.loads(text(ZOTERO))[13]["data"]
    assert listed[9] == Work(
        kind=Kind.BOOK, title="Cell recognition during neuronal development", year=1993, month=8,
        authors=(person("C.", "Goodman"), person("F.", "Jiménez")),
        publisher="Instituto Juan March", isbns=("978-84-7919-517-5",),
    )  # fmt: skip
    assert listed[13] == Work(
        kind=Kind.ARTICLE, title="Does sensitization to foods in adults occur always in the gut?",
        authors=(person("Riccardo", "Asero"), person("Leonardo", "Antonicelli")), year=2011,
        venue="International archives of allergy and immunology", issns=("1423-0097",),
        venue_aliases=("Int Arch Allergy Immunol",), volume="154", issue="1", pages="6-14",
        other_ids=("pmid:20664272",), abstract=given["abstractNote"],
        keywords=tuple(tag["tag"] for tag in given["tags"]),
        extra=(("table:Extra", "PMID: 20664272"),),
    )  # fmt: skip
    assert listed[17].authors == (group("Institute of Physics (Great Britain)"),)
