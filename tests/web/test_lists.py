"""What lists and searches show."""

import pytest
from lxml import etree, html

from kg import create_app
from kg.web.site import pages as site_pages
from tests.helpers import entry

LONG = "Proceedings of the 2020 International Conference on Tides, {TIDES} 2020, Oslo, Norway, June 14-19, 2020"


def papers(count, **fields):
    return "".join(
        entry(
            f"DBLP:conf/tides/P{n}",
            "inproceedings",
            title=f"Paper {n} on {n * 7}",
            booktitle=LONG,
            **fields,
        )
        for n in range(count)
    )


def shown(library, id, query=""):
    path = library.explain(id).entity.iri.split("/", 3)[3]
    return html.fromstring(create_app(library).test_client().get(f"/{path}.html{query}").text)


def texts(page, class_name):
    return [" ".join(element.text_content().split()) for element in page.find_class(class_name)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("Aloso", "Gus Alonso"), ("Sucu", "Dan Suciu"), ("GarciaLund", "Hel Garcia-Lund"), ("De Wist", "Dag DeWist"), ("also", "Also Such Tides")],
)  # fmt: skip
def test_a_family_name_with_a_slip_finds_its_person(make, typed, meant):
    authors = "Gus Alonso and Dan Suciu and Hel Garcia-Lund and Dag DeWist"
    assert make(entry(title="Also Such Tides", author=authors)).search(typed)[0].label == meant


def test_an_arxiv_id_is_found(make):
    library = make(entry(eprint="2001.00001", journal="arXiv"))
    for typed in ("2001.00001", "arXiv:2001.00001v2", "https://arxiv.org/abs/2001.00001"):
        assert len(library.search(typed)) == 1


def test_a_list_has_a_conferences_short_name_and_the_page_its_long_one(make):
    library = make(papers(1))
    assert texts(shown(library, "Ilka Varnholt"), "where") == ["Tides 2020"]
    assert "Oslo, Norway" in shown(library, "Paper 0 on 0").text_content()


@pytest.mark.parametrize("has_record", [True, False])
def test_a_volume_has_its_total_its_next_page_and_its_venue(make, has_record):
    record = entry("DBLP:conf/tides/2020", "proceedings", title=LONG, author="", editor="Bo Ek")
    library = make(papers(101, crossref="DBLP:conf/tides/2020") + record * has_record)
    page = shown(library, "rec/conf/tides/2020", "?page=2")
    assert (
        page.get_element_by_id("total").text == "101 publications"
        and len(texts(page, "title")) == 1
    )
    assert page.xpath("//main/p/a[contains(@href, '/streams/')]/text()") == ["Tides"]


def test_what_a_person_edited_shows_once_and_obeys_the_filters(make):
    library = make(
        papers(1, editor="Bo Ek")
        + entry("v", "proceedings", title="Ebbs 2011", author="", editor="Bo Ek", year=2011)
    )
    for query, counts in (("", [1, 1]), ("?since=2015", [0, 1]), ("?until=2015", [1, 0])):
        listed = " ".join(texts(shown(library, "Bo Ek", query), "citations"))
        assert [listed.count("Ebbs 2011"), listed.count("Oslo")] == counts
    assert "0 publications" not in library.search("Bo Ek")[0].detail


def test_links_have_labels_of_their_own(make):
    library = make(entry(url="https://a.example/a.pdf", pdf="https://a.example/b.pdf"))
    assert texts(shown(library, "Ilka Varnholt"), "links") == ["PDF PDF 2"]


def test_the_site_is_newest_first_and_its_sitemap_absolute_and_split(make, tmp_path, monkeypatch):
    months = "".join(
        entry(month, title=f"{month} tides", month=month) for month in ("apr", "dec", "feb")
    )
    make(months).site(tmp_path / "local")
    assert not (tmp_path / "local" / "sitemap.xml").exists()
    listed = html.parse(tmp_path / "local" / "publications.html").getroot()
    assert texts(listed, "title") == ["dec tides", "apr tides", "feb tides"]
    monkeypatch.setattr(site_pages, "PER_SITEMAP", 4)
    make(months, toml='base_iri = "https://lab.example/"').site(site := tmp_path / "public")

    def files_in(path):
        return [
            site / loc.text.removeprefix("https://lab.example/")
            for loc in etree.parse(path).iter("{*}loc")
        ]

    parts = [files_in(part) for part in files_in(site / "sitemap.xml")]
    assert len(parts) > 1 and all(
        len(part) <= 4 and all(page.is_file() for page in part) for part in parts
    )
