"""The replies of Crossref, OpenAlex and Semantic Scholar, and JSON of no known service."""

import pytest

from kg.errors import UnreadableError
from kg.model import Genre, Kind
from tests.readers.json_samples import (
    DOI,
    ORCID,
    TITLE,
    items_in,
    person,
    problems_in,
    work_in,
    works_in,
)

JOURNAL = "Journal of Tidal Computing"
PAGES = {
    "Crossref": lambda numbers, total: {"message": {"total-results": total, "items": [
        {"DOI": f"10.5555/{n}", "title": [TITLE]} for n in numbers]}},
    "OpenAlex": lambda numbers, total: {"meta": {"count": total}, "results": [
        {"id": f"https://openalex.org/W{n}", "title": TITLE} for n in numbers]},
    "Semantic Scholar": lambda numbers, total: {"total": total, "offset": numbers[0], "data": [
        {"paperId": f"p{n}", "title": TITLE} for n in numbers]},
    "DataCite": lambda numbers, total: {"meta": {"total": total}, "data": [
        {"attributes": {"doi": f"10.5555/{n}", "titles": [{"title": TITLE}]}} for n in numbers]},
}  # fmt: skip


def openalex(source=None, raw_type=None, raw_source_name=None, **fields):
    location = {"source": source, "raw_type": raw_type, "raw_source_name": raw_source_name}
    work = {"id": "https://openalex.org/W1", "title": TITLE, "type": "article"}
    return work_in(work | {"primary_location": location} | fields)


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_a_page_says_its_share_of_the_list(page):
    first = page(range(20), 4310)
    assert len(works_in(first)) == 20
    [problem] = problems_in(first)
    assert "20 of 4,310" in problem
    assert problems_in(first, first) == [problem]
    assert "40 of 4,310" in problems_in(first, page(range(20, 40), 4310))[0]


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_a_whole_list_is_no_problem(page):
    assert problems_in(page(range(3), 3)) == []
    assert problems_in(page(range(3), 5), page(range(3, 5), 5)) == []


def test_a_page_without_a_total_is_reported_if_another_follows():
    page = {"offset": 0, "data": [{"paperId": "p1", "title": TITLE}]}
    assert problems_in(page) == []
    assert "one page of a longer list" in problems_in(page | {"next": 1})[0]


@pytest.mark.parametrize(
    "thing",
    [
        {"title": "Findable"},
        {"id": "findable", "title": "Findable", "count": 1},
        {"title": "Settings", "type": "object", "properties": {"port": {"title": "Port"}}},
        {"menu": [{"title": "Home", "url": "https://example.org/"}]},
    ],
)
def test_a_title_alone_makes_no_publication(thing):
    with pytest.raises(UnreadableError, match="holds no publication"):
        items_in(thing)


def test_a_bare_title_among_handmade_records_is_reported():
    papers = [{"title": TITLE, "authors": ["Ilka Varnholt"], "year": 2020}, {"title": "Buoys"}]
    bibliography = {"title": "Our papers", "year": 2024, "publications": papers}
    assert work_in(bibliography).authors == (person("Ilka", "Varnholt"),)
    [problem] = problems_in(bibliography)
    assert "'Buoys' has only a title" in problem


@pytest.mark.parametrize(
    ("label", "raw_type", "kind", "genre"),
    [
        ("conference-paper", "book-chapter", Kind.INPROCEEDINGS, Genre.ORDINARY),
        ("conference-abstract", None, Kind.INPROCEEDINGS, Genre.ORDINARY),
        ("article", "proceedings-article", Kind.INPROCEEDINGS, Genre.ORDINARY),
        ("article", "info:eu-repo/semantics/publishedVersion", Kind.ARTICLE, Genre.ORDINARY),
        ("data-paper", None, Kind.ARTICLE, Genre.ORDINARY),
        ("book-review", None, Kind.ARTICLE, Genre.ORDINARY),
        ("reference-entry", None, Kind.INCOLLECTION, Genre.REFERENCE),
        ("preprint", "posted-content", Kind.MISC, Genre.PREPRINT),
        ("dissertation", "info:eu-repo/semantics/masterThesis", Kind.MASTERS_THESIS, Genre.ORDINARY),
        ("a-type-to-come", "book-chapter", Kind.INCOLLECTION, Genre.ORDINARY),
    ],
)  # fmt: skip
def test_openalex_types(label, raw_type, kind, genre):
    work = openalex(type=label, raw_type=raw_type)
    assert (work.kind, work.genre) == (kind, genre)


def test_the_orcid_on_the_paper_beats_openalexs_match():
    matched = {"display_name": "Ivo Varnholt", "orcid": "https://orcid.org/0000-0001-5109-3700"}
    raw = {"raw_author_name": "Ilka Varnholt", "raw_orcid": f"https://orcid.org/{ORCID}"}
    work = openalex(authorships=[raw | {"author": matched}])
    assert work.authors == (person("Ilka", "Varnholt", ORCID),)


@pytest.mark.parametrize(("count", "truncated"), [(99, False), (100, True), (101, False)])
def test_openalex_cuts_lists_at_100_authors(count, truncated):
    work = openalex(authorships=[{"raw_author_name": "Ilka Varnholt"}] * count)
    assert (len(work.authors), work.truncated) == (count, truncated)


@pytest.mark.parametrize(
    ("source", "raw_name", "venue", "publisher"),
    [
        (None, JOURNAL, JOURNAL, ""),
        (None, "https://example.org/handle/1", "", ""),
        (None, "instacron:ABC", "", ""),
        ({"type": "repository", "display_name": "Harbour Archive"}, JOURNAL, JOURNAL, ""),
        ({"type": "repository", "display_name": "Harbour Archive"}, None, "", ""),
        ({"type": "repository", "display_name": "arXiv"}, None, "arXiv", ""),
        ({"type": "ebook platform", "display_name": "Pier Press eBooks"}, None, "", "Pier Press"),
    ],
)
def test_openalex_venues(source, raw_name, venue, publisher):
    work = openalex(source, raw_source_name=raw_name)
    assert (work.venue, work.publisher) == (venue, publisher)


def test_an_openalex_thesis_has_a_school_and_no_venue():
    source = {"type": "repository", "display_name": "eSpace (Harbour University)"}
    work = openalex(source, type="dissertation")
    assert (work.school, work.venue) == ("Harbour University", "")
    author = {
        "raw_author_name": "Ilka Varnholt",
        "institutions": [{"display_name": "Pier College"}],
    }
    assert openalex(source, type="dissertation", authorships=[author]).school == "Pier College"


@pytest.mark.parametrize(
    ("venue", "doi", "expected"),
    [
        (JOURNAL, DOI, (JOURNAL, "", (DOI,), Genre.ORDINARY)),
        (JOURNAL, "10.48550/arXiv.2001.00001", (JOURNAL, "", (), Genre.ORDINARY)),
        ("arXiv.org", DOI, ("", "", (DOI,), Genre.ORDINARY)),
        ("arXiv.org", None, ("ArXiv", "abs/2001.00001", (), Genre.PREPRINT)),
    ],
)
def test_arxiv_is_not_the_venue_of_a_published_paper(venue, doi, expected):
    work = work_in({
        "paperId": "p1", "title": TITLE, "venue": venue,
        "journal": {"name": "ArXiv", "volume": "abs/2001.00001"},
        "externalIds": {"DOI": doi, "ArXiv": "2001.00001"},
    })  # fmt: skip
    assert (work.venue, work.volume, work.dois, work.genre) == expected
    assert "arxiv:2001.00001" in work.other_ids


@pytest.mark.parametrize(
    ("degree", "kind"),
    [
        ("M.Sc.", Kind.MASTERS_THESIS),
        ("Master of Arts", Kind.MASTERS_THESIS),
        ("Mestrado", Kind.MASTERS_THESIS),
        ("PhD", Kind.PHD_THESIS),
        ("M.D.", Kind.PHD_THESIS),
    ],
)
def test_crossref_theses(degree, kind):
    work = work_in({
        "DOI": DOI, "title": [TITLE], "type": "dissertation", "degree": [degree],
        "institution": [{"name": "Harbour University"}], "publisher": "Harbour Library",
        "approved": {"date-parts": [[2019, 6]]}, "issued": {"date-parts": [[None]]},
    })  # fmt: skip
    assert (work.kind, work.school, work.year) == (kind, "Harbour University", 2019)


@pytest.mark.parametrize(
    ("selected", "field", "value"),
    [
        ({"title": [TITLE]}, "title", TITLE),
        ({"author": [{"given": "Ilka", "family": "Varnholt"}]}, "author_list", "Ilka Varnholt"),
        ({"title": [TITLE], "published-print": {"date-parts": [[2019]]}}, "year", 2019),
        ({"title": [TITLE], "type": "book-chapter"}, "kind", Kind.INCOLLECTION),
    ],
)
def test_a_crossref_reply_trimmed_by_select(selected, field, value):
    work = work_in({"message": {"total-results": 1, "items": [{"DOI": DOI} | selected]}})
    assert (work.dois, getattr(work, field)) == ((DOI,), value)
