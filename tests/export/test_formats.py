import csv
import gzip
import json

import pytest
import rdflib
from msgspec.structs import replace

from kg import Error
from kg.model.fields import LABELLED
from tests.helpers import entry, exported, kg, publications, quads, read, works


def described(work):
    return (
        work.kind,
        work.title,
        work.venue,
        work.abstract,
        work.author_list,
        work.year,
        work.pages,
        work.dois,
    )


@pytest.mark.parametrize(
    "format", ["bibtex", "ris", "csl", "csv", "nt", "nq", "ttl", "jsonld", "xml"]
)
def test_export_and_import_give_the_same_publications(format, examples, make):
    def all_of(library):
        # A BibTeX entry keeps its own wording of a venue on which the records agree.
        listed = (
            replace(p.work, venue="") if format == "bibtex" else p.work
            for p in publications(library)
        )
        return sorted(repr((*described(work), work.ordered)) for work in listed)

    assert all_of(make(exported(examples, format))) == all_of(examples)


def test_the_export_is_the_graph(examples):
    assert {line.removesuffix(" .") for line in exported(examples).splitlines()} == quads(examples)
    sizes = {
        len(rdflib.Graph().parse(data=exported(examples, f), format=f))
        for f in ("nt", "ttl", "xml")
    }
    assert sizes == {examples.status().triples, len(examples.graph())}


def test_own_fields_leave_through_export_alone(make):
    library = make(entry(annote="private note", file="/home/ilka/a.pdf"))
    assert "private note" in exported(library, "bibtex")
    assert "private" not in exported(library) and "/home" not in exported(library)
    assert str(library.inbox) not in exported(library) + exported(library, "bibtex")


def test_a_query_chooses_the_publications_and_keys_stay(examples):
    part = exported(
        examples, "bibtex", query="publications-by-author", parameters={"author": "Noor Essendal"}
    )
    keys = [line for line in part.splitlines() if line.startswith("@")]
    assert len(keys) == 2 and set(keys) < set(exported(examples, "bibtex").splitlines())


def test_shards_hold_the_whole_graph(examples, tmp_path):
    examples.export(tmp_path / "shards", "nq", shard_mb=0.002)
    shards = sorted((tmp_path / "shards").iterdir())
    assert len(shards) > 1
    assert b"".join(gzip.decompress(path.read_bytes()) for path in shards).decode() == exported(
        examples
    )


def test_bibtex_keeps_what_latex_needs(make):
    title = r"{Bayesian} C\# in $\mathbb{R}^n$"
    library = make(
        f"@unpublished{{a, title = {{{title}}}, month = mar}}",
        "title,year\nThe α-phase of ferries in Germany,2020",
    )
    text = exported(library, "bibtex")
    assert "@unpublished{" in text and f"title = {{{title}}}" in text and "month = mar}" in text
    assert r"{The {\ensuremath{\alpha}}-phase of ferries in {Germany}}" in text
    library.fix("0#a", title="Mended")
    assert "Bayesian" not in exported(library, "bibtex")


def test_corrected_names_reach_the_export(make):
    library = make(entry(journal="Tides"))
    library.fix("Ilka Varnholt", name="Ilka M. Varnholt")
    library.fix("Tides", name="Tides and Ebbs")
    (work,) = works(exported(library, "ris"))
    assert (work.author_list, work.venue) == ("Ilka M. Varnholt", "Tides and Ebbs")


def test_an_exported_name_cannot_be_taken_for_two(make):
    (record,) = read(exported(make(entry(author="{Ruiz Sol}, Ana Luz")), "bibtex"))
    assert (record.work.authors[0].name.family, record.repairs) == ("Ruiz Sol", ())


def test_csv_has_its_ten_released_columns_and_then_the_other_labelled_fields(make):
    source = entry(author="Ilka Varnholt and others", publisher="Quay Press", keywords="a, b")
    header, row = csv.reader(
        exported(make(source), "csv").splitlines(), quoting=csv.QUOTE_NONNUMERIC
    )
    assert ",".join(header[:10]) == "id,title,authors,year,venue,volume,issue,pages,doi,type"
    assert {*LABELLED, "editors", "url", "pmid"} - {"kind"} < set(header)
    assert row[2:4] == ["Varnholt, Ilka", 2020] and row[9] == "article"
    assert (row[header.index("publisher")], row[header.index("keywords")]) == ("Quay Press", "a; b")


@pytest.mark.parametrize("format", ["ris", "csl", "csv"])
def test_others_is_not_a_name(make, format):
    text = exported(make(entry(author="Ilka Varnholt and others")), format)
    (work,) = works(text)
    assert [str(each.name) for each in work.authors] == ["Ilka Varnholt"] and work.truncated
    assert "others" not in text


def test_ris_and_csl_use_their_own_types_and_fields(make):
    report = entry(
        "r", "techreport", number="TR-7", series="Quay Notes", address="Bergen", month="May"
    )
    library = make(report, entry("d", "dataset", title="Tide Tables", pmid="30922926"))
    ris = exported(library, "ris")
    assert "TY  - DATA\n" in ris and "AN  - 30922926\nDB  - PubMed\n" in ris and "GEN" not in ris
    items = {item["type"]: item for item in json.loads(exported(library, "csl"))}
    wanted = {"number": "TR-7", "collection-title": "Quay Notes", "publisher-place": "Bergen"}
    assert items.keys() == {"report", "dataset"} and wanted.items() <= items["report"].items()
    assert items["report"]["issued"] == {"date-parts": [[2020, 5]]}


@pytest.mark.parametrize(
    "cut", ["Boats wait, and the queue gr", "Boats wait, and …", "… the queue grows …"]
)
def test_a_cut_abstract_loses_to_the_whole_one(make, cut):
    whole = "Boats wait, and the queue grows with the tide."
    for abstracts in ((cut, whole), (whole, cut)):
        library = make(*(entry(abstract=each, doi="10.5555/q") for each in abstracts))
        assert library.explain("10.5555/q").fields["abstract"] == whole


def test_an_unknown_extension_is_an_error_that_lists_the_known_ones(examples, tmp_path):
    done = kg("-w", examples.folder, "export", "-o", tmp_path / "out.xlsx")
    assert done.returncode == 1 and ".xlsx" in done.stderr and ".bib, " in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_parquet_tables_join(examples, tmp_path):
    import duckdb

    examples.export(tmp_path, "parquet")
    tables = {path.stem: duckdb.read_parquet(str(path)) for path in tmp_path.iterdir()}
    assert len(tables["publications"]) == examples.status().publications
    assert len(tables["venues"]) == examples.status().venues
    counted = tables["authorships"].aggregate("person_iri, count(*) AS n", "person_iri")
    rows = counted.join(tables["people"], "person_iri = iri").select("n, publication_count")
    assert len(rows) == len(counted) > 0 and all(a == b for a, b in rows.fetchall())


def test_a_file_that_ends_in_gz_is_packed(examples, tmp_path):
    examples.export(tmp_path / "all.bib.gz", "bibtex")
    text = gzip.decompress((tmp_path / "all.bib.gz").read_bytes()).decode()
    assert text == exported(examples, "bibtex")


def test_shards_are_not_mixed_with_older_ones(examples, tmp_path):
    examples.export(tmp_path, "nt", shard_mb=1)
    with pytest.raises(Error, match="already holds shards"):
        examples.export(tmp_path, "nq", shard_mb=1)


def test_a_style_that_is_unknown_or_broken_is_named(examples, tmp_path):
    (tmp_path / "own.csl").write_text("<style")
    for style, cause in (("nonesuch", "no style 'nonesuch'"), (tmp_path / "own.csl", "own.csl")):
        with pytest.raises(Error, match=cause):
            examples.cite(style)
