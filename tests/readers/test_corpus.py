"""Real exports, and dblp's own RDF."""

import csv
import re

import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, Store

from kg import Library
from kg.sparql.results import Result
from kg.vocabulary import PREFIXES
from tests.helpers import bag, column, exported, publications

# Where the corpus lists another number than the file has.
COUNTED = {
    "exports/bibtex/bbt-mendeley.bib": 512,  # With those of types such as @web_page.
    "exports/bibtex/bbt-jabref-groups-97.bib": 911,  # Its other five @ blocks are no entries.
    "exports/csv/abstrackr.csv": 10,  # And a line of prose between the rows.
    "exports/csv/excel.csv": 10,  # And three rows above the header.
    "exports/semanticscholar/Author.json": 60,  # One author, with that many papers.
}
LEFTOVER = re.compile(
    r"\\[a-zA-Z'\"`^~]|&(?:amp|lt|gt|quot|#\w+);|</?(?:i|b|em|su[bp]|p|scp|jats:\w+)>"
)
TYPICAL = {
    "authors in order": "?p dblp:hasSignature ?s . ?s dblp:signatureOrdinal ?a ; dblp:signatureDblpName ?b",
    "signers": "?p dblp:hasSignature ?s . ?s dblp:signatureOrdinal ?a ; dblp:signatureCreator ?b",
    "authors": "?p dblp:authoredBy ?a",
    "number of creators": "?p dblp:numberOfCreators ?a",
    "title": "?p dblp:title ?a",
    "venue": "?p dblp:publishedIn ?a",
    "year": "?p dblp:yearOfPublication ?y BIND(STR(?y) AS ?a)",  # Older files have no gYear.
    "pages": "?p dblp:pagination ?a",
    "DOI": "?p dblp:doi ?a FILTER(STRSTARTS(STR(?a), 'https://doi.org/'))",
    "kind": "?p a ?a ; dblp:bibtexType ?b FILTER(STRSTARTS(STR(?a), STR(dblp:)))",
}


@pytest.fixture(scope="module")
def exports(corpus, tmp_path_factory):
    with Library(tmp_path_factory.mktemp("exports")) as library:
        library.add(corpus / "exports")
        yield library


def test_every_export_gives_its_records(exports, corpus):
    with (corpus / "SOURCES.tsv").open() as file:
        rows = [
            row
            for row in csv.DictReader(file, delimiter="\t")
            if row["path"].startswith("exports/")
        ]
    counts = {source.name: source.read - source.skipped for source in exports.status().sources}
    assert counts == {row["path"]: int(row["records"]) for row in rows} | COUNTED


def test_no_markup_is_left(exports):
    texts = {
        text
        for work in (each.work for each in publications(exports))
        for text in (work.title, work.venue, work.author_list, work.publisher)
    }
    assert sorted(filter(LEFTOVER.search, texts)) == []


def test_only_terms_that_exist_are_used(exports, examples, corpus):
    known = set((corpus / "vocabulary-terms.txt").read_text().split())
    query = "SELECT DISTINCT ?term { { ?s ?term ?o } UNION { ?s a ?term } }"
    used = {*column(exports, query), *column(examples, query)}
    assert {term for term in used if term.startswith((PREFIXES["dblp"], PREFIXES["swrc"]))} <= known


@pytest.mark.parametrize("name", ["dblp-l222.ttl", "records-2024-reserialised.ttl"])
def test_queries_written_for_dblp_give_dblps_answers(name, corpus, make):
    path, theirs = corpus / "dblp" / "rdf" / name, Store()
    theirs.load(path=path, format=RdfFormat.TURTLE)
    library = make(toml="keep_dblp_iris = true")
    library.add(path)
    for about, pattern in TYPICAL.items():
        query = f"SELECT ?p ?a ?b {{ ?p a dblp:Publication . {pattern} }}"
        ours = library.query(query)
        body = theirs.query(query, prefixes=PREFIXES).serialize(format=QueryResultsFormat.JSON)
        assert len(ours) and bag(ours) == bag(Result(body, ours.media_type)), about


def test_a_slice_keeps_and_stores_only_what_was_asked_for(corpus, make):
    dump = corpus / "dblp" / "dump" / "dblp-soc-papers.xml.gz"
    whole, part = make(), make()
    whole.add(dump)
    streams = [each.work.stream for each in publications(whole)]
    stream = max(set(streams) - {""}, key=streams.count)
    wanted = {
        p.path
        for p in publications(whole)
        if p.work.stream == stream and 2008 <= p.work.year <= 2015
    }
    part.add(dump, only=[stream], years="2008-2015")
    part.refresh()
    assert wanted and {each.path for each in publications(part)} == wanted
    assert (
        sum(p.stat().st_size for p in (part.folder / "sources").iterdir()) < dump.stat().st_size / 2
    )


@pytest.mark.parametrize("format", ["bibtex", "ris", "csl", "nt"])
def test_real_publications_survive_an_export(format, corpus, make):
    def described(library):
        works = (each.work for each in publications(library))
        return sorted(
            (
                w.title,
                w.author_list.replace("ı\u0301", "í"),
                w.year or 0,
                w.venue,
                w.pages,
                w.dois[:1],
                w.kind,
            )
            for w in works
        )

    library = make()
    library.add(corpus / "exports" / "bibtex" / "dice.bib", corpus / "exports" / "openalex")
    again, first = described(make(exported(library, format))), described(library)
    # In BibTeX, an entry keeps its own wording where it has merged with an equal.
    merged = {p.work.title for p in publications(library) if p.records[1:] and format == "bibtex"}
    assert len(again) == len(first) and {e for e in first if e[0] not in merged} <= set(again)
