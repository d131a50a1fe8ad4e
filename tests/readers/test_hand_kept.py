"""BibTeX files that people keep by hand, over many years."""

import gzip
import re

import pytest

from kg.model import Name, Record
from tests.helpers import entry, names, publications, read, works


def repairs(text):
    return [repair for item in read(text) for repair in item.repairs]


def authors(field, *other_fields):
    """Gives the names in an author field, in a file whose other entries have the other fields."""
    others = (entry(f"k{at}", author=other) for at, other in enumerate(other_fields))
    return [each.name for each in works(entry(author=field) + "".join(others))[0].authors]


@pytest.mark.parametrize("name", ["machine-learning", "software-engineering", "speech-lab.bib"])
def test_every_real_entry_is_a_record(name, corpus, make):
    def count(file):
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        types = re.findall(rb"(?m)^[^%@\n]*@\s*([a-z]+)\s*[{(]", data.lower())
        return sum(each not in (b"string", b"comment", b"preamble") for each in types)

    path, library = corpus / "hand-kept" / name, make()
    library.add(path)
    counts = {s.name.split("/")[-1]: (s.read, s.skipped) for s in library.status().sources}
    files = path.iterdir() if path.is_dir() else [path]
    assert counts == {file.name: (count(file), 0) for file in files}


def test_a_title_comes_through_a_crossref_or_from_the_booktitle():
    text = """@misc{alias, crossref = {full}} @misc{full, title = {Tide Tables}, year = 2019}
    @proceedings{hd, booktitle = {Harbour Design 2010}, year = 2010}"""
    titles = [(work.title, work.year) for work in works(text)]
    assert titles == [("Tide Tables", 2019), ("Tide Tables", 2019), ("Harbour Design 2010", 2010)]


@pytest.mark.parametrize(
    "field", ["key = {Tides}", "howpublished = {Letter}", "url = {https://example.org/t}"]
)
def test_an_entry_without_a_title_is_kept_and_reported(field):
    (record,) = read(f"@misc{{k, {field}}}")
    assert isinstance(record, Record)
    assert record.repairs == ("the record has no title; give it one",)


def test_entries_without_a_title_stay_apart(make):
    library = make("@misc{a, key = {Tides}, year = 2020} @misc{b, key = {Quays}, year = 2020}")
    assert len(publications(library)) == 2


def test_an_entry_with_nothing_to_print_is_skipped():
    (problem,) = read("@misc{k, owner = {iv}}")
    assert problem.skipped and "no title" in problem.message


def test_two_works_in_one_entry_do_not_pool_their_authors():
    text = "@misc{k, author={Pia Nord}, title={Tides}, author={Ola Berg}, title={Quays}}"
    assert names(works(text)[0].authors) == ["Pia Nord"]
    assert [repair.split("'")[1] for repair in repairs(text)] == ["author", "title"]


def test_a_file_of_macros_serves_its_neighbours(make):
    files = {
        "macros.bib": '@string{jtc = "Journal of Tidal Computing"}',
        "refs.bib": "@article{k, title = {Tides}, journal = jtc}",
    }
    library = make(files=files)
    assert publications(library)[0].work.venue == "Journal of Tidal Computing"
    assert ["keep it" in problem.message for problem in library.problems()] == [True]


@pytest.mark.parametrize(
    "elsewhere", ["Nord, Pia and Berg, Ola", "Ola Berg and Ilka Varnholt", "P. Nord and O. Berg"]
)
def test_a_comma_parts_two_people_whom_the_file_knows(elsewhere):
    assert authors("Pia Nord, Ola Berg", elsewhere) == [Name("Pia", "Nord"), Name("Ola", "Berg")]


def test_a_comma_that_nothing_explains_is_reported():
    text = entry(author="Pia Nord, Ola Berg")
    assert authors("Pia Nord, Ola Berg") == [Name("Ola Berg", "Pia Nord")]
    assert ["as one name; write 'and'" in repair for repair in repairs(text)] == [True]


def test_a_double_name_that_the_file_knows_is_one_person():
    text = entry(author="Ruiz Sol, Ana Luz") + entry("other", author="Ana Luz {Ruiz Sol}")
    assert [work.authors[0].name for work in works(text)] == [Name("Ana Luz", "Ruiz Sol")] * 2
    assert repairs(text) == []


@pytest.mark.parametrize("separator", [", ", "; ", " & "])
@pytest.mark.parametrize("end", ["", ","])
def test_a_list_of_three_needs_no_and(separator, end):
    people = ["Pia Nord", "Ola Berg", "Ilka Varnholt"]
    assert list(map(str, authors(separator.join(people) + end))) == people


def test_a_name_in_named_parts_is_no_problem():
    field = "family=Ruiz Sol, given=Ana Luz"
    assert authors(field) == [Name("Ana Luz", "Ruiz Sol")]
    assert repairs(entry(author=field)) == []


def test_a_name_in_braces_is_a_person_only_if_the_file_knows_one():
    field = "{Pia Nord} and {Quay Metrics} and {Harbour Research Group}"
    groups = [Name("", name, is_group=True) for name in ("Quay Metrics", "Harbour Research Group")]
    assert authors(field, "Nord, Pia", "Harbour Research Group") == [Name("Pia", "Nord"), *groups]
    assert authors(field) == [Name("", "Pia Nord", is_group=True), *groups]


@pytest.mark.parametrize(
    ("field", "keywords"),
    [
        ("tides ferries queues harbours silt", ("tides", "ferries", "queues", "harbours", "silt")),
        ("tide_tables queues", ("tide_tables", "queues")),
        ("sea level rise", ("sea level rise",)),
        ("design of small ferry terminals", ("design of small ferry terminals",)),
        ("sea level, long queues", ("sea level", "long queues")),
    ],
)
def test_keywords_may_be_separated_by_spaces(field, keywords):
    assert works(entry(keywords=field))[0].keywords == keywords


def test_terminal_colour_codes_leave_a_title():
    text = entry(title="Queue \x1b[01;31m\x1b[KLength\x1b[m\x1b[Ks at Sea")
    assert (works(text)[0].title, repairs(text)) == ("Queue Lengths at Sea", [])


def test_terminal_colour_codes_between_fields_lose_no_entry():
    coloured = "".join(f"\x1b[32m{line}\x1b[0m\n" for line in entry("b").splitlines())
    assert read(entry("a") + coloured) == read(entry("a") + entry("b"))


@pytest.mark.parametrize("title", ["Rथऊseaux", "थ‰tude", "Tides ८03"])
def test_text_that_stays_garbled_is_not_called_repaired(title):
    garbled = title.encode().decode("cp1252")
    assert ["beyond repair" in each for each in repairs(entry(title=garbled))] == [True]


def test_a_missing_space_after_and_is_repaired_and_reported():
    (record,) = read(entry(author="Ilka Varnholt andMira Quellan and Ren andersen"))
    assert names(record.work.authors) == ["Ilka Varnholt", "Mira Quellan", "Ren andersen"]
    assert record.repairs == ("split 'andMira'; write a space after 'and'",)


@pytest.mark.parametrize(
    ("typed", "suffix"),
    [("Ren Sadowy iii", "III"), ("Sadowy Iii, Ren", "III"), ("Ren Sadowy jr.", "Jr.")],
)
def test_a_suffix_counts_in_any_case(typed, suffix):
    (work,) = works(entry(author=typed))
    assert (work.authors[0].name.family, work.authors[0].name.suffix) == ("Sadowy", suffix)


def test_a_pdf_is_a_link_only_if_it_is_on_the_web():
    text = entry("a", pdf="https://lab.example/a.pdf") + entry("b", pdf="/home/ilka/b.pdf")
    assert [work.urls for work in works(text)] == [("https://lab.example/a.pdf",), ()]


@pytest.mark.parametrize(
    ("degree", "kind"),
    [("M.A.", "mastersthesis"), ("Bachelor's", "mastersthesis"), ("PhD", "phdthesis")],
)
def test_the_degree_tells_the_kind_of_a_thesis(degree, kind):
    assert works(entry(kind="phdthesis", type=degree))[0].kind == kind
