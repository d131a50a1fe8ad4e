import csv
import gzip

import pytest
import rdflib
from hypothesis import example, given
from hypothesis import strategies as st

from kg.clean.latex import without_latex
from kg.clean.text import clean_text, without_final_stop, words
from kg.library.exporting import bibliography
from kg.model import Kind, Name, Publication, Signature, Work
from kg.model.fields import LABELLED
from tests.helpers import entry, exported, publications, quads, read, works

texts = st.text("abcXYZ 019éß岚{}\\$%&#_^~-`'\"<>@,;:=", min_size=1, max_size=30).map(clean_text)
texts = texts.filter(
    lambda text: len(text) > 9 and words(text) and text == clean_text(without_final_stop(text))
)
people = st.sampled_from(
    [
        Name("Ilka M.", "Varnholt"),
        Name("Joris", "van der Quell"),
        Name("Tomas", "Okonde", "Jr."),
        Name("Åsne", "Ørnvik-O'Dell"),
        Name("", "Suwarnik"),
        Name("", "岚舟"),
        Name("", "Harbour and Rail Data Group", is_group=True),
    ]
).map(Signature)
texts = texts.filter(lambda text: text == without_latex(text))
some_works = st.builds(
    Work,
    kind=st.sampled_from([Kind.ARTICLE, Kind.INPROCEEDINGS, Kind.INCOLLECTION]),
    title=texts,
    venue=texts,
    abstract=texts,
    authors=st.lists(people, max_size=4).map(tuple),
    year=st.none() | st.integers(1900, 2030),
    pages=st.sampled_from(["", "7", "101-119", "e1234"]),
    dois=st.sampled_from([(), ("10.5555/a_b",), ("10.5555/(sici)1<2::aid>3.0.co;2-#",)]),
)
MIXED_SCRIPTS = Work(  # Its UTF-8 looks less like text than its Windows-1252 does.
    kind=Kind.ARTICLE,
    title="000000000岚",
    venue="000000000岚",
    abstract="0000000X岚岚",
    authors=(
        *[Signature(Name("Ilka M.", "Varnholt"))] * 3,
        Signature(Name("Åsne", "Ørnvik-O'Dell")),
    ),
)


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


@pytest.mark.parametrize("format", ["bibtex", "ris", "csl"])
@given(work=some_works)
@example(work=MIXED_SCRIPTS)
def test_what_is_written_is_read_back(format, work):
    (again,) = works("".join(bibliography([Publication("rec/a", work, ())], format)))
    assert described(again) == described(work)


@pytest.mark.parametrize("format", ["bibtex", "ris", "csl", "nt", "nq", "ttl", "jsonld", "xml"])
def test_export_and_import_give_the_same_publications(format, examples, make):
    def all_of(library):
        return sorted(repr((*described(p.work), p.work.ordered)) for p in publications(library))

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
    assert "@unpublished{" in text and f"title = {{{title}}}" in text and "month = mar\n" in text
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
    assert header[10:] == list(LABELLED)[9:]
    assert row[2:4] == ["Varnholt, Ilka; others", 2020] and row[9] == "article"
    assert (row[header.index("publisher")], row[header.index("keywords")]) == ("Quay Press", "a; b")
