"""The static site, reference lists, forgiving search, and the filters of lists."""

import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from lxml import html
from playwright.sync_api import expect

from kg import Error, create_app
from tests.helpers import entry

PAPERS = (
    entry("a", author="Ilka Varnholt and Jörn Müller", journal="Tides", volume=3, number=2, pages="1--9", keywords="Ferries")
    + entry("b", "inproceedings", title="Gulls <b>& Radar", author="Mira Quellan and Ilka Varnholt", booktitle="WIS", year=2022)
    + entry("c", title="Silt", author="Ren Sadowy", journal="Tides", year=2018)
)  # fmt: skip


def dead_links(folder):
    return [
        (page.name, link)
        for page in folder.rglob("*.html")
        for link in html.parse(str(page)).xpath("//@href | //@src | //@action")
        if "localhost" in link
        or not (re.match("https?:|#", link) or (page.parent / link).is_file())
    ]


@contextmanager
def file_server(folder):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_second_run_changes_only_what_changed(make, tmp_path):
    library, folder = make(PAPERS), tmp_path / "site"
    folder.mkdir()
    (folder / "CNAME").write_text("ours")
    assert library.site(folder) > 20 and library.site(folder) == 0
    old = library.explain("Ren Sadowy").entity.iri.split("/", 3)[3]
    library.merge("Ilka Varnholt", "Ren Sadowy")
    library.site(folder)
    assert (
        "refresh" in (folder / f"{old}.html").read_text() and not (folder / f"{old}.bib").exists()
    )
    assert dead_links(folder) == [] and (folder / "CNAME").read_text() == "ours"
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "index.html").write_text("ours")
    with pytest.raises(Error, match="in the way"):
        library.site(tmp_path / "other")
    assert [path.name for path in (tmp_path / "other").iterdir()] == ["index.html"]


def test_members_and_overrides(make, tmp_path):
    library = make(PAPERS, toml='members = ["Ilka Varnholt"]')
    (library.folder / "static").mkdir()
    (library.folder / "static" / "style.css").write_text("ours")
    library.site(folder := tmp_path / "site")
    text = (folder / "publications.html").read_text()
    assert "Mira Quellan" in text and "Silt" not in text and "<b>" not in text
    assert len(list(folder.glob("pid/*/*.html"))) == 1 and dead_links(folder) == []
    assert (folder / "static" / "style.css").read_text() == "ours"
    assert create_app(library).test_client().get("/static/style.css").text == "ours"


def test_the_site_in_a_browser(make, tmp_path, browser):
    make(PAPERS).site(tmp_path / "public" / "lab")
    with (
        file_server(tmp_path / "public") as url,
        browser.new_page(viewport={"width": 360, "height": 700}) as page,
    ):
        page.goto(f"{url}/lab/publications.html")
        page.click("summary")
        page.fill("[name=since]", "2021")
        expect(page.locator(".citations li:visible")).to_have_count(1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.fill("[name=q]", "mueller")
        page.press("[name=q]", "Enter")
        page.click("#hits a >> nth=0")
        assert page.inner_text("h1") == "Queue Lengths in Ferry Terminals"


def test_the_sites_search_takes_identifiers_as_people_paste_them(make, tmp_path, browser):
    preprint = entry("d", "misc", title="Fog Horns", eprint="2101.01234", archiveprefix="arXiv")
    make(PAPERS + preprint + entry("e", title="Ropes", doi="10.5555/x.1")).site(tmp_path / "site")
    titles = {
        "https://doi.org/10.5555/x.1": "Ropes",
        "doi:10.5555/X.1": "Ropes",
        "arXiv:2101.01234": "Fog Horns",
        "https://arxiv.org/pdf/2101.01234v2.pdf": "Fog Horns",
    }
    with browser.new_page() as page:
        for typed, title in titles.items():
            page.goto(f"{(tmp_path / 'site' / 'search.html').as_uri()}?q={typed}")
            expect(page.locator("#hits .title")).to_have_text([title])


@pytest.mark.parametrize("style", ["apa", "ieee", "acm"])
def test_a_reference_list_has_markup_of_its_own_only(make, style):
    library = make(PAPERS.replace("<b>", "$<$x$>$"))
    assert "*Tides*" in "".join(library.cite(style, "markdown"))
    assert "&lt;x&gt;" in "".join(library.cite(style, "html"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Ilka Varnhlot", "Ilka Varnholt"),
        ("mira qellan", "Mira Quellan"),
        ("Rne Sadowy", "Ren Sadowy"),
        ("Mueller", "Jörn Müller"),
        ("Quellan M", "Mira Quellan"),
        ("M. Quellan", "Mira Quellan"),
        ("Quellan, Mira", "Mira Quellan"),
        ("varnholt ferry 2020", "Queue Lengths in Ferry Terminals"),
        ("Tides 2018", "Silt"),
        ("Varnholt, I., & Müller, J. (2020). Queue lengths in ferry terminals. Tides 3(2), 1-9.", "Queue Lengths in Ferry Terminals"),
    ],
)  # fmt: skip
def test_search_finds_what_people_type(make, typed, meant):
    assert make(PAPERS).search(typed)[0].label == meant


def test_pages_obey_their_filters_and_explain_themselves(make):
    library = make(PAPERS)
    client = create_app(library).test_client()

    def shown(address):
        return html.fromstring(
            client.get(address, headers={"Accept": "text/html"}).text
        ).text_content()

    venue, person = (
        "/" + library.explain(name).entity.iri.split("/", 3)[3]
        for name in ("Tides", "Ilka Varnholt")
    )
    assert "Sadowy" in shown(f"{venue}.html") and "Sadowy" not in shown(f"{venue}.html?since=2019")
    for narrowing in ("kind=article", "venue=Tides", "keyword=ferry", "until=2021"):
        text = shown(f"{person}.html?{narrowing}")
        assert "1 publication in this list" in text and "Quellan" not in text
    assert "Varnholt, I." in shown(f"{person}.html?style=apa")
    assert "ilka-varnholt.bib" in client.get(f"{person}.bib").headers["Content-Disposition"]
    assert "results for “varnholt”" in shown("/search?q=varnhlot")
    assert "did you mean dblp:authoredBy?" in shown(
        "/sparql?query=SELECT * { ?p dblp:authorBy ?a }"
    )
    assert "Gulls" in shown(
        f"/queries/publications-by-author?author=http://x.example{person}.html &utm_source=a"
    )


def test_a_parameter_may_stand_in_limit_and_values(make):
    library = make(PAPERS)
    (library.folder / "queries").mkdir(exist_ok=True)
    text = "#+ endpoint: x\nSELECT * { VALUES ?y { ?_year_integer } ?p kg:year ?y } LIMIT ?_most_integer"
    (library.folder / "queries" / "own.rq").write_text(text)
    (own,) = (each for each in library.queries() if each.name == "own")
    assert not own.error and "ignored" in own.description
    assert len(library.query("own", {"year": 2020, "most": 1})) == 1


def test_a_page_shows_what_was_fixed_and_a_retired_iri_leads_on(make):
    library = make(PAPERS)
    old = library.explain("Ren Sadowy").entity.iri
    library.fix("Silt", year=1999)
    library.merge("Ilka Varnholt", "Ren Sadowy")
    client = create_app(library).test_client()
    page = client.get("/" + library.explain("Silt").entity.iri.split("/", 3)[3] + ".html")
    assert "the sources give 2018" in page.text and "</ontology>" in page.headers["Link"]
    assert client.get("/resource", query_string={"iri": old}).status_code == 307


def test_pages_give_what_tells_things_apart(make):
    paper = {"doi": "10.5555/a", "author": "I. Varnholt"}
    person = '<dblpperson pid="s/1"><person key="homepages/s/1"><author pid="s/1">Ren Sadowy</author></person></dblpperson>'
    keyed = '<dblp><inproceedings key="conf/wis/V20"><title>Locks</title><crossref>conf/wis/2020</crossref></inproceedings></dblp>'
    long = "Proceedings of the Fifth Meeting on Waiting in Systems"
    library = make(
        entry("a", "inproceedings", booktitle="WIS", pages="1--9", **paper) + entry("b", title="Silt", year=2001),
        entry("a", "inproceedings", booktitle=long, **paper),
        person,
        keyed,
    )  # fmt: skip
    client = create_app(library).test_client()
    assert long in client.get("/rec/doi/10_5555/a.bib").text
    assert "<h1>WIS 2020</h1>" in client.get("/rec/conf/wis/2020.html").text
    vague = library.doubts()[0].left.iri.split("/", 3)[3]
    assert all(
        text in client.get(f"/{vague}.html").text
        for text in ("Could also be", "Silt", "Queue Lengths")
    )
    assert "2" not in [
        row["name"] for row in library.query("source-contributions") if row["onlyHere"]
    ]


PORTS = (
    entry("a", author="Jo Böhm and Al Boehmer", journal="Ports Record", keywords="Tide Tables; tide table", year=2001)
    + entry("b", "inproceedings", title="Silt", author="Kai Boehm", booktitle="Ports", year=2001)
    + entry("c", "review", title="", author="Jo Böhm", journal="Ebbs", doi="10.5555/r")
)  # fmt: skip


def test_search_has_both_spellings_each_venue_and_needs_no_words(make):
    library = make(PORTS)
    for typed in ("Boehm", "Böhm"):
        assert {"Jo Böhm", "Kai Boehm"} <= {each.label for each in library.search(typed)}
    assert len(library.search("ports 2001", kind="publication")) == 2
    assert [each.label for each in library.search("", venue="Ports", years="2001")] == ["Silt"]
    assert library.search("10.5555/r")[0].label == "Untitled review in Ebbs"


def test_a_lists_filters_take_a_part_of_a_name_and_the_embedded_list_its_style(make):
    library = make(PORTS)
    client = create_app(library).test_client()
    person = "/" + library.explain("Jo Böhm").entity.iri.split("/", 3)[3] + ".html"
    assert "1 publication</span>" in client.get(f"{person}?venue=recor").text
    assert len(html.fromstring(client.get(f"{person}?venue=por").text).xpath("//main//li")) == 2
    assert client.get("/search?kind=keyword&q=Tabl").json == [{"label": "tide table", "detail": ""}]
    embedded = html.fromstring(client.get(f"{person}?embed&style=apa").text)
    assert "Böhm, J., & Boehmer, A. (2001)" in embedded.text_content()
    assert set(embedded.xpath("//a/@target")) == {"_top"} and embedded.xpath(
        "//link[@rel='stylesheet']"
    )


def test_numbers_run_on_across_pages(make):
    library = make(
        "".join(
            entry(f"k{n}", title=f"Survey {n}", journal="Tides", volume=n, doi=f"10.5555/{n}")
            for n in range(130)
        )
    )
    client = create_app(library).test_client()
    address = "/" + library.explain("Tides").entity.iri.split("/", 3)[3] + ".html"
    assert "<li>[101] " in client.get(f"{address}?style=ieee&page=2").text
