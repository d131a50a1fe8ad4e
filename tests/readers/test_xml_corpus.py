"""Real exports. Every expected value is as the file has it, but for case and punctuation."""

import re

import pytest

from kg.errors import UnreadableError
from tests.helpers import works
from tests.readers.markup import fields, problems


def sample(corpus, path):
    (file,) = corpus.glob(f"*/{path}" if "." in path else f"more-formats/{path}/*")
    return file.read_bytes()


def texts(data, tag):
    """Gives the texts of an element that is too long to repeat here, without an XML parser."""
    contents = re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", data.decode(), re.DOTALL)
    return [" ".join(re.sub("<[^>]*>", "", text).split()) for text in contents]


@pytest.mark.parametrize(
    ("path", "count", "share"),
    [
        ("endnote-xml", 102, ""), ("pubmed-xml", 1, ""), ("datacite-xml", 1, ""),
        ("arxiv-atom", 2, "2 of 5,619"), ("oai-dc", 1, "2 of 8"), ("zotero-rdf", 12, ""),
        ("arxiv/query-10.xml", 10, "10 of 214,881"), ("pubmed/efetch.xml", 1, ""),
        ("oai-pmh/list-with-token-and-deleted.xml", 2, "3 of 8,091,628"),
        ("oai-pmh/no-records-match.xml", 0, ""),
    ],
)  # fmt: skip
def test_counts(corpus, path, count, share):
    data = sample(corpus, path)
    assert len(works(data)) == count
    assert [share in message for message in problems(data)] == ([True] if share else [])


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("mods", "MODS"), ("marcxml", "MARCXML"), ("jats", "JATS"), ("acl-xml", "ACL Anthology"),
        ("cff", "CFF"), ("arxiv/error-400.xml", "incorrect id format"),
        ("pubmed/esearch-history.xml", "esearch.*efetch"),
    ],
)  # fmt: skip
def test_refusals(corpus, path, name):
    with pytest.raises(UnreadableError, match=name):
        works(sample(corpus, path))


def test_endnote(corpus):
    by_id = {work.other_ids: fields(work) for work in works(sample(corpus, "endnote-xml"))}
    assert by_id["pmid:17199464",] == {
        "kind": "article", "authors": ["C. S. Enwemeka"], "year": 2006, "month": 12,
        "title": "Therapeutic blue light: a different ray of light on an age-old problem",
        "venue": "Photomed Laser Surg", "volume": "24", "issue": "6", "pages": "679",
        "issns": ("1549-5418",), "dois": ("10.1089/pho.2006.24.679",),
        "other_ids": ("pmid:17199464",), "language": "eng",
        "keywords": (
            "Acne Vulgaris/microbiology/therapy", "Humans", "Phototherapy/*methods",
            "Propionibacterium acnes/radiation effects", "Pseudomonas aeruginosa/radiation effects",
            "Staphylococcus aureus/radiation effects",
        ),
        "extra": (
            ("table:Notes", "Enwemeka, Chukuka S; Editorial; United States; 2007/01/04; Photomed "
             "Laser Surg. 2006 Dec;24(6):679. doi: 10.1089/pho.2006.24.679."),
            ("table:Database Provider", "NLM"),
        ),
    }  # fmt: skip
    assert by_id["pmid:2150382",]["title"].startswith("Therapy of acne")


def test_pubmed(corpus):
    data = sample(corpus, "pubmed-xml")
    sections = zip(
        ("BACKGROUND", "METHODS", "RESULTS", "CONCLUSIONS"),
        texts(data, "AbstractText"),
        strict=True,
    )
    abstract = " ".join(f"{label}: {text}" for label, text in sections)
    actual = fields(works(data)[0])
    assert actual.pop("affiliations")[0].name == "McMaster University"
    assert actual == {
        "kind": "article", "year": 2018, "month": 5, "language": "eng",
        "title": "Inhaled Combined Budesonide-Formoterol as Needed in Mild Asthma",
        "authors": [
            "Paul M. O'Byrne", "J. Mark FitzGerald", "Eric D. Bateman", "Peter J. Barnes",
            "Nanshan Zhong", "Christina Keen", "Carin Jorup", "Rosa Lamarca", "Stefan Ivanov",
            "Helen K. Reddel",
        ],
        "venue": "The New England journal of medicine", "venue_aliases": ("N Engl J Med",),
        "issns": ("1533-4406", "0028-4793"), "volume": "378", "issue": "20", "pages": "1865-1876",
        "dois": ("10.1056/nejmoa1715274",), "other_ids": ("pmid:29768149",),
        "abstract": abstract.replace("&#946;", "β").replace("&#956;", "μ"),
        "keywords": tuple(texts(data, "DescriptorName")),
        "index_terms": tuple(texts(data, "DescriptorName")),
        "added_keywords": tuple(texts(data, "DescriptorName")),
        "extra": (
            ("table:Affiliations", texts(data, "Affiliation")[0]),
            ("table:Publication Types", "; ".join(texts(data, "PublicationType"))),
        ),
    }  # fmt: skip


def test_datacite(corpus):
    data = sample(corpus, "datacite-xml")
    (work,) = works(data)
    assert fields(work) == {
        "form": "blog", "title": "Eating your own Dog Food", "authors": ["Martin Fenner"],
        "year": 2016, "month": 12, "publisher": "DataCite", "dois": ("10.5438/4k3m-nyvg",),
        "abstract": texts(data, "description")[0], "keywords": ("datacite", "doi", "metadata"),
        "references": ("doi:10.5438/0012", "doi:10.5438/55e5-t5c0"),
        "extra": (("table:Version", "1.0"), ("table:Other Identifiers", "MS-49-3632-5083")),
    }  # fmt: skip
    assert work.authors[0].orcid == "0000-0003-1419-2405"


def test_arxiv(corpus):
    data = sample(corpus, "arxiv-atom")
    assert fields(works(data)[0]) == {
        "genre": "preprint", "year": 2025, "month": 10, "abstract": texts(data, "summary")[0],
        "title": "RDD: Retrieval-Based Demonstration Decomposer for Planner Alignment in Long-Horizon Tasks",
        "authors": ["Mingxuan Yan", "Yuping Wang", "Zechun Liu", "Jiachen Li"],
        "other_ids": ("arxiv:2510.14968",), "urls": ("http://arxiv.org/abs/2510.14968v1",),
        "keywords": ("cs.RO", "cs.AI", "cs.CV", "cs.LG", "cs.SY", "eess.SY"),
        "extra": (("table:Comment", texts(data, "arxiv:comment")[0]),),
    }  # fmt: skip


def test_oai_pmh(corpus):
    data = sample(corpus, "oai-dc")
    assert fields(works(data)[0]) == {
        "kind": "article", "title": "Sample Title", "authors": ["John Doe"] * 4, "year": 2010,
        "venue": "Sample Source", "publisher": "Sample Publisher", "language": "eng",
        "urls": ("http://test.example.com/publication/1585322",),
        "abstract": texts(data, "dc:description")[0], "extra": (("table:Source", "Sample Source"),),
    }  # fmt: skip


def test_zotero(corpus):
    first, second, *_ = works(sample(corpus, "zotero-rdf"))
    assert fields(first) == {
        "kind": "article", "authors": ["David S. May"], "year": 1971, "volume": "58",
        "title": "The Role of Populational Differentiation in Experimental Infection of Prosopis by Phoradendron",
        "venue": "American Journal of Botany", "pages": "921-931", "dois": ("10.2307/2441258",),
    }  # fmt: skip
    assert fields(second) == {
        "kind": "article", "title": "Ecotypic Differentiation in Prosopis (Mesquite)", "year": 1965,
        "authors": ["J. Talmer Peacock", "Calvin McMillan"], "venue": "Ecology", "volume": "46",
        "pages": "35-51", "dois": ("10.2307/1935256",),
    }  # fmt: skip
