import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import NamedNode

from kg.clean.identifiers import clean_doi, clean_url, doi_url
from kg.clean.latex import from_latex, to_latex
from kg.clean.name_lists import split_names
from kg.clean.names import parse_name
from kg.clean.numbers import clean_pages, clean_year, month_in
from kg.clean.text import CONTROL, clean_text, without_final_stop


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"M{\"o}rlund M\"orlund M\"{o}rlund M{\" o}rlund", "Mörlund Mörlund Mörlund Mörlund"),
        (r"Mat\'{\i}as Fran\c cois Dvo\v{r}\'ak {\L}ukasz", "Matías François Dvořák Łukasz"),
        (r"50% faster R&D, 50\% R\&D", "50% faster R&D, 50% R&D"),
        (r"An $O(n \log n)$ \emph{bound} on $\alpha$", "An O(n log n) bound on α"),
        (r"From $5 to $10", "From $5 to $10"),
        (r"a {\textless} b {\textgreater} c", "a < b > c"),
    ],
)
def test_latex(latex, text):
    assert clean_text(from_latex(latex)) == text


@pytest.mark.parametrize(
    ("written", "given_name", "family"),
    [
        ("Varnholt, I.", "I.", "Varnholt"),
        ("Varnholt IM", "I. M.", "Varnholt"),
        ("Ilka M. Varnholt*", "Ilka M.", "Varnholt"),
        ("Joris van der Quell", "Joris", "van der Quell"),
        ("Jian LI", "Jian", "LI"),
        ("Suwarnik", "", "Suwarnik"),
        ("岚舟", "", "岚舟"),
    ],
)
def test_names(written, given_name, family):
    name = parse_name(written)
    assert (name.given, name.family) == (given_name, family)


@pytest.mark.parametrize(
    "cell",
    [
        "Varnholt, I., Okonde, T.",
        "Varnholt I, Okonde T",
        "I. Varnholt and T. Okonde",
        "Varnholt, I.; Okonde, T.",
    ],
)
def test_lists_of_names(cell):
    assert [str(parse_name(name)) for name in split_names(cell)] == ["I. Varnholt", "T. Okonde"]


@pytest.mark.parametrize(
    "date", ["2020", "2020-03-01", "1.3.2020", "03/01/2020", "Spring 2020", "2020--2021", "2020.0"]
)
def test_dates(date):
    assert clean_year(date) == 2020


def test_pages():
    assert {clean_pages(text) for text in ("101--119", "101 – 119", "pp. 101-119", "101-19")} == {
        "101-119"
    }


@given(st.text())
def test_clean_text_is_one_safe_line_and_stays_so(text):
    cleaned = clean_text(text)
    assert not CONTROL.search(cleaned) and cleaned == " ".join(cleaned.split())
    assert unicodedata.is_normalized("NFC", cleaned)


@given(st.text("ab 1αεφλΩ{}\\$%&#_^~-`'\"é<"))
def test_latex_gives_back_what_it_was_given(text):
    assert from_latex(to_latex(text)) == text


@given(st.from_regex(r"10\.[0-9]{4}/[a-z0-9<>;:_.()-]{0,20}[a-z0-9]", fullmatch=True))
def test_a_doi_survives_its_iri(doi):
    assert clean_doi(NamedNode(doi_url(doi)).value) == doi


@given(st.sampled_from(["", "http://", "https://a.org/", "javascript:"]), st.text())
def test_a_url_is_a_valid_http_iri_or_nothing(start, rest):
    url = clean_url(start + rest)
    assert not url or NamedNode(url).value.startswith(("http://", "https://"))


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Ferries.", "Ferries"),
        ("Web 2.0.", "Web 2.0"),
        ("Ferries in the U.S.", "Ferries in the U.S."),
    ],
)
def test_a_final_stop_goes_unless_it_ends_an_abbreviation(written, title):
    assert without_final_stop(written) == title


@pytest.mark.parametrize(
    ("date", "month"), [("15/03/2020", 3), ("3.15.2020", 3), ("4/4/2020", 4), ("9/3/2020", None)]
)
def test_a_date_gives_its_month_unless_that_could_be_the_day(date, month):
    assert month_in(date) == month
