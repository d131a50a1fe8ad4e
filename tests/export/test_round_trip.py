"""Export and reading back keep every field that the format can hold."""

import re

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from msgspec.structs import asdict, replace

from kg.clean.latex import without_latex
from kg.clean.text import clean_text, without_final_stop, words
from kg.jobs.exporting import bibliography
from kg.model import Container, Genre, Kind, Name, Publication, Signature, Work
from kg.readers.finishing import NO_VENUE
from kg.readers.kinds import FORM_LABELS
from tests.helpers import works

PARTS = (Kind.INPROCEEDINGS, Kind.INCOLLECTION)
THESES = (Kind.PHD_THESIS, Kind.MASTERS_THESIS)
# No export writes these: they are dblp's alone, links to other works, or kept as notes.
NEVER_WRITTEN = {
    "dblp",
    "dblp_title",
    "stream",
    "event_year",
    "venue_aliases",
    "references",
    "extra",
}
NO_FIELD_FOR = {"bibtex": {"other_titles"}, "ris": set(), "csl": set(), "csv": set()}

texts = st.text("abcXYZ 019éß岚{}\\$%&#_^~-`'\"<>@,;:=+", min_size=10, max_size=30).map(clean_text)
texts = texts.filter(lambda t: len(t) > 9 and words(t) and t == clean_text(without_final_stop(t)) == without_latex(t))  # fmt: skip
# Read back, these are babel's hyphen, a formula, and the guard of a spreadsheet's cell.
texts = texts.filter(lambda text: not re.search(r"""\"[=~-]|\$.*\$|^'""", text))
people = st.sampled_from(
    [
        Name("Ilka M.", "Varnholt"),
        Name("Joris", "van der Quell"),
        Name("Tomas", "Okonde", "Jr."),
        Name("Åsne", "Ørnvik-O'Dell"),
        Name("Ana Luz", "Ruiz Sol"),
        Name("", "Suwarnik"),
        Name("", "岚舟"),
        Name("", "Harbour and Rail Data Group", is_group=True),
        Name("", "Quay Metrics", is_group=True),
    ]
).map(Signature)


def maybe(*values):
    return st.sampled_from([type(values[0])(), *values])


def some(values):
    return st.lists(values, max_size=3, unique=True).map(tuple)


@st.composite
def any_works(draw):
    kind, optional = draw(st.sampled_from(Kind)), st.just("") | texts
    authors, year = draw(some(people)), draw(st.none() | st.integers(1900, 2030))
    genres = {Kind.MISC: [Genre.DATA], Kind.INCOLLECTION: [Genre.REFERENCE]}.get(kind, [])
    genres += [Genre.PREPRINT, Genre.WITHDRAWN] if kind in (Kind.ARTICLE, Kind.MISC) else []
    genre = draw(st.sampled_from([Genre.ORDINARY, *genres]))
    work = Work(
        kind=kind,
        genre=genre,
        form=draw(maybe(*FORM_LABELS)) if kind is Kind.MISC and not genre else "",
        title=draw(texts),
        other_titles=draw(maybe((("Kø ved ferjeleiet", ""),))),
        authors=authors,
        ordered=len(authors) < 2 or draw(st.booleans()),
        truncated=bool(authors) and draw(st.booleans()),
        year=year,
        month=year and draw(st.none() | st.integers(1, 12)),
        venue=draw((texts if kind in PARTS else optional).filter(lambda t: not NO_VENUE.search(t))),
        volume=draw(maybe("12", "IV")),
        issue=draw(maybe("3", "TR-2020-7")),
        pages=draw(maybe("7", "101-119", "e1234")),
        edition=draw(maybe("2nd")) if kind is not Kind.ARTICLE else "",
        **{"school" if kind in THESES else "publisher": draw(optional)},
        series=draw(optional),
        address=draw(optional),
        abstract=draw(optional),
        language=draw(maybe("nb", "German")),
        accession=draw(maybe("WOS:000123")),
        keywords=draw(some(st.sampled_from(["tides", "queues, long", "C#", "sea level rise"]))),
        issns=draw(maybe(("0317-8471",))),
        dois=draw(maybe(("10.5555/a_b",), ("10.5555/(sici)1<2::aid>3.0.co;2-#",))),
        other_ids=draw(maybe(("pmid:30922926",))),
        urls=draw(maybe(("https://example.org/a_b?c=1&d=%20#e",))),
    )
    editors, isbns = draw(some(people)), draw(maybe(("9780306406157",)))
    if kind in PARTS:
        container = Container(kind, work.venue, year, work.volume, "", editors, isbns)
        return replace(work, container=container)
    is_edited = kind in (Kind.BOOK, Kind.PROCEEDINGS)
    return replace(work, editors=editors if is_edited else (), isbns=isbns)


def held_by(format, work):
    fields = {
        k: v for k, v in asdict(work).items() if k not in NEVER_WRITTEN | NO_FIELD_FOR[format]
    }
    # RIS has one tag for an accession number, so a PubMed id beside one leaves as a link.
    return fields | {"urls": [url for url in work.urls if "pubmed" not in url]}


@pytest.mark.parametrize("format", NO_FIELD_FOR)
@given(work=any_works())
# Its UTF-8 looks less like text than its Windows-1252 does.
@example(work=Work(title="000000000岚", abstract="0000000X岚岚", authors=(Signature(Name("Åsne", "Ørnvik")),)))  # fmt: skip
def test_what_is_written_is_read_back(format, work):
    # RIS has one tag for an edition and for the version of data or software.
    assume(
        format != "ris"
        or not (work.edition and (work.genre is Genre.DATA or work.form == "software"))
    )
    (again,) = works("".join(bibliography([Publication("rec/a", work, ())], format)))
    assert held_by(format, again) == held_by(format, work)
