import pytest

from kg.clean.rich_text import Run
from kg.errors import UnreadableError
from tests.helpers import names, publications, works
from tests.readers.markup import (
    ARXIV,
    DATACITE,
    ENDNOTE,
    OAI_PMH,
    PAPER,
    PUBMED,
    fields,
    problems,
)
from tests.readers.test_formats import SAVED

PREPRINT = {
    "genre": "preprint", "title": PAPER["title"], "authors": PAPER["authors"], "year": 2020,
    "month": 3, "other_ids": ("arxiv:2003.00001",), "urls": ("http://arxiv.org/abs/2003.00001v2",),
    "keywords": ("cs.DL",),
    "extra": (("table:Published DOI", "10.5555/A"), ("table:Comment", "Nine pages and two figures")),
}  # fmt: skip
SAMPLES = {
    "EndNote": (ENDNOTE, PAPER),
    "PubMed": (PUBMED, PAPER | {"other_ids": ("pmid:123456",), "references": ("doi:10.5555/cited",), "rich_title": (Run("Cafés", ("i",)), Run(" by the Quay"))}),
    "DataCite": (DATACITE, PAPER),
    "arXiv": (ARXIV, PREPRINT),
    "OAI-PMH": (OAI_PMH, PAPER | {"extra": (("table:Source", "Tides; Vol. 3 No. 2 (2020); 101-109"),)}),
}  # fmt: skip
DELETED = '<record><header status="deleted"><identifier>oai:a:2</identifier></header></record>'


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("schema", SAMPLES)
def test_every_schema_however_it_was_saved(schema, saved):
    text, expected = SAMPLES[schema]
    assert [fields(work) for work in works(SAVED[saved](text))] == [expected]


@pytest.mark.parametrize("schema", SAMPLES)
def test_documents_joined_in_one_file(schema):
    text, expected = SAMPLES[schema]
    assert [fields(work) for work in works(text * 3)] == [expected] * 3
    assert problems(text * 3) == []


def test_the_schemas_give_one_publication(make):
    library = make(ENDNOTE, PUBMED, DATACITE, OAI_PMH)
    assert [each.work.title for each in publications(library)] == [PAPER["title"]]


def test_a_file_that_is_cut_off_keeps_its_whole_records():
    text = ENDNOTE.replace("</records></xml>", "<record><titles><title>Half a")
    assert [fields(work) for work in works(text)] == [PAPER]
    assert "cut off" in problems(text)[0]


def test_a_document_after_one_that_is_cut_off():
    text = ENDNOTE.replace("</records></xml>", "<record><titles>") + ENDNOTE
    assert [fields(work) for work in works(text)] == [PAPER, PAPER]


def test_a_broken_record_is_not_taken_for_a_whole_one():
    text = ENDNOTE.replace(
        "</records>", "<record><titles><title>Half a</titles></record></records>"
    )
    assert [fields(work) for work in works(text)] == [PAPER]
    assert "the XML is broken here" in problems(text)[0]


def test_what_xml_forbids_but_exports_hold():
    (work,) = works(ENDNOTE.replace("by the Quay", "& Bars&nbsp;by\x0bthe&#x1F;Quay"))
    assert work.title == "Cafés & Bars by the Quay"


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "word").write_text("Harbour")
    entities = f'[<!ENTITY inner "Jetty"><!ENTITY outer SYSTEM "{(tmp_path / "word").as_uri()}">]'
    text = PUBMED.replace('SYSTEM "pubmed.dtd"', entities).replace("Quay.", "&inner; &outer;")
    assert works(text)[0].title == "Cafés by the &inner; &outer;"
    assert "entities, which are not expanded" in problems(text)[0]


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("[Cafés by the Quay].", "Cafés by the Quay"),
        ("[Uptake of [3H]thymidine].", "Uptake of [3H]thymidine"),
        ("[3H]Thymidine in silt [abstract]", "[3H]Thymidine in silt [abstract]"),
    ],
)
def test_the_brackets_of_a_translated_title(written, title):
    pubmed = PUBMED.replace("<i>Cafés</i> by the Quay.", written)
    endnote = (
        f"<xml><records><record><titles><title>{written}</title></titles><accession-num>123456"
        "</accession-num><remote-database-provider>NLM</remote-database-provider></record></records></xml>"
    )
    for (work,) in map(works, (pubmed, endnote)):
        assert (work.title, work.other_ids) == (title, ("pmid:123456",))


def test_endnote_types_decide_what_the_secondary_fields_mean():
    editor = "<secondary-authors><author>Harbour Board,</author></secondary-authors></contributors>"
    text = ENDNOTE.replace("</contributors>", editor)
    (paper,) = works(text.replace("Journal Article", "Conference Proceedings"))
    assert (paper.kind, paper.container.title) == ("inproceedings", "Tides")
    assert names(paper.container.editors) == ["Harbour Board"]
    (book,) = works(text.replace(' name="Journal Article">17', ">6"))
    assert (book.kind, book.series, book.venue) == ("book", "Tides", "")


def test_one_page_of_many_says_so():
    token = '<resumptionToken completeListSize="4310">next</resumptionToken></ListRecords>'
    assert "1 of 4,310" in problems(OAI_PMH.replace("</ListRecords>", token))[0]
    unsized = "<resumptionToken>next</resumptionToken></ListRecords>"
    assert "one page of a longer list" in problems(OAI_PMH.replace("</ListRecords>", unsized))[0]
    assert "1 of 4,310" in problems(ARXIV.replace(">1</total", ">4310</total"))[0]


def test_a_deleted_record_is_no_record_but_counts_towards_the_list():
    token = '<resumptionToken completeListSize="2"/></ListRecords>'
    text = OAI_PMH.replace("</ListRecords>", DELETED + token)
    assert (len(works(text)), problems(text)) == (1, [])
    assert works(OAI_PMH.replace("<header>", '<header status="deleted">')) == []


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('<mods xmlns="http://www.loc.gov/mods/v3"><titleInfo/></mods>', "MODS.*Zotero"),
        ('<m:collection xmlns:m="http://www.loc.gov/MARC21/slim"><m:record/></m:collection>', "MARCXML.*Zotero"),
        ("<collection><record><leader>00000nam</leader></record></collection>", "MARCXML"),
        ('<article article-type="editorial"><front></front></article>', "JATS.*doi:"),
        ('<collection id="X20"><volume id="1"><paper id="1"/></volume></collection>', "ACL Anthology.*BibTeX"),
        ("# Cite us.\ntitle: Tides\ncff-version: 1.2.0\n", "CFF.*cffconvert"),
        ('<?xml version="1.0"?>\n<shelf><book/></shelf>', "XML in no known schema"),
        ('<OAI-PMH><error code="badVerb">No such verb</error></OAI-PMH>', "badVerb: No such verb"),
    ],
    ids=range(8),
)  # fmt: skip
def test_what_is_not_read_is_refused_by_name(text, advice):
    with pytest.raises(UnreadableError, match=advice):
        works(text)
