import json

import pytest

from kg.readers.detection import split_by_format
from tests.helpers import names, read, works
from tests.readers.markup import BIBO, FABIO, PAPER, PREFIXES, ZOTERO, fields
from tests.readers.test_formats import SAVED

SAMPLES = {"Zotero": ZOTERO, "BIBO": BIBO, "FaBiO": FABIO}


def described(statements):
    (work,) = works(f'{PREFIXES}:paper dcterms:title "Silt" ; {statements} .')
    return work


@pytest.mark.parametrize("saved", [name for name in SAVED if name != "Windows-1252"])
@pytest.mark.parametrize("vocabulary", SAMPLES)
def test_every_vocabulary_however_it_was_saved(vocabulary, saved):
    assert [fields(work) for work in works(SAVED[saved](SAMPLES[vocabulary]))] == [PAPER]


def test_the_notes_and_attachments_of_a_zotero_library_are_not_served():
    (record,) = read(ZOTERO)  # A triple that no reader took would be a second item.
    assert record.work.title == PAPER["title"]


@pytest.mark.parametrize(
    ("statements", "authors", "ordered"),
    [
        ('bibo:authorList "Varnholt, Ilka; Mörlund, Jörn"', ["Ilka Varnholt", "Jörn Mörlund"], True),
        ('dcterms:creator "Jörn Mörlund", "Ilka Varnholt"', ["Ilka Varnholt", "Jörn Mörlund"], False),
        ("bibo:authorList ()", [], True),
    ],
)  # fmt: skip
def test_the_ways_to_list_authors(statements, authors, ordered):
    work = described(f"a bibo:Article ; {statements}")
    assert (names(work.authors), work.ordered, work.truncated) == (authors, ordered, False)


@pytest.mark.parametrize(
    "statements",
    [
        'a bibo:Article ; dcterms:isPartOf [ a bibo:Proceedings ; dcterms:title "Buoys" ]',
        'a bibo:Article ; bibo:presentedAt [ a bibo:Conference ; dcterms:title "Buoys" ]',
        'a swrc:InProceedings ; swrc:booktitle "Buoys" ; bibo:authorList ("Ilka Varnholt")',
    ],
)
def test_the_ways_to_describe_a_conference_paper(statements):
    work = described(statements)
    assert (work.kind, work.venue) == ("inproceedings", "Buoys")


def test_swrc_fields_beside_a_bibo_list_of_authors():
    work = described(
        'a swrc:Article ; bibo:authorList ("Jörn Mörlund" "Ilka Varnholt") ; swrc:year "2020" ; '
        'swrc:journal "Tides" ; swrc:volume "3" ; swrc:number "2" ; swrc:pages "101-109"'
    )
    expected = {name: value for name, value in PAPER.items() if name not in ("month", "dois")}
    assert fields(work) == expected | {"title": "Silt"}


def test_a_journal_named_only_by_its_issn():
    work = described("a bibo:Article ; dcterms:isPartOf <urn:issn:1234-5679>")
    assert work.issns == ("1234-5679",)


def test_a_cited_work_is_a_reference_and_no_record():
    work = described('a bibo:Article ; bibo:cites [ a bibo:Article ; bibo:doi "10.5555/B" ]')
    assert work.references == ("doi:10.5555/b",)


@pytest.mark.parametrize(
    ("context", "format"),
    [
        ("https://schema.org", "JSON"),
        (["http://schema.org/", {"a": "https://example.org/"}], "JSON"),
        ({"@vocab": "https://schema.org/"}, "JSON"),
        ({"schema": "https://schema.org/"}, "JSON"),
        ({"@vocab": "https://schema.org/", "bibo": "http://purl.org/ontology/bibo/"}, "RDF"),
        ({"bibo": "http://purl.org/ontology/bibo/"}, "RDF"),
        ({"schema": "https://schema.org/", "bibo": "http://purl.org/ontology/bibo/"}, "RDF"),
    ],
)
def test_json_ld_goes_to_the_reader_of_its_vocabulary(context, format):
    kind = "bibo:Article" if format == "RDF" else "schema:Book" if "schema" in context else "Book"
    assert list(split_by_format(json.dumps({"@context": context, "@type": kind}))) == [format]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("<urn:s> <urn:p> 1987 ; <urn:q> <urn:o> .", 2),
        ("<urn:s> <urn:p> <urn:a>, <urn:b> ; a <urn:C> .", 3),
        ('<urn:s> <urn:p> "a"@en, "b" ; <urn:q> <urn:o> .', 3),
        ("<urn:s> <urn:p> <urn:o> . <urn:s> <urn:q> <urn:o> .", 2),
        ("<urn:s> <urn:p> <urn:o> <urn:g> .", 1),
        ("_:s <urn:p> _:o <urn:g> .", 1),
        ('<urn:s> <urn:p> "a \\" ; b"@en-GB <urn:g> .', 1),
        ('<urn:s> <urn:p> "1"^^<urn:type> <urn:g> .', 1),
    ],
)
def test_turtle_without_prefixes_is_told_from_n_quads(text, count):
    assert [type(item).__name__ for item in read(text)] == ["Statement"] * count
