"""The site shows what al-folio would, and its scripts work from a plain file server."""

import gzip
import re

import pytest
from lxml import html
from playwright.sync_api import expect

from kg import Library, create_app
from tests.export.test_own_file import parsed
from tests.helpers import entry
from tests.web.test_site import dead_links, file_server

CROWD = " and ".join(f"Ann {letter}ksel" for letter in "ABCDEFGHIJKLM")
LAB = (
    entry("a", author="Wei Zhang* and Łukasz Søren*", journal="Tides", volume=3, number=2, abbr="TID", selected="true",
          award="Best <i>Paper</i>", code="https://code.example/a?token=0123456789abcdef", pdf="papers/a.pdf",
          preview="a.png", slides="../secret.pdf", poster="link.pdf", video="javascript:alert(1)", website="page.html",
          annote="Private remark")
    + entry("b", title="Gulls by Radar", author=f"{CROWD} and Łukasz Søren", year=2022)
    + entry("c", title="Silt", author="Jia Shi and Łukasz Søren", year=2018)
    + entry("d", title="Fog", author="Shinji Weiß and Łukasz Søren", year=2018)
)  # fmt: skip


@pytest.fixture
def lab(make, tmp_path):
    library = make(LAB, toml='members = ["Łukasz Søren"]\nassets = "assets"')
    (pictures := library.folder / "assets" / "img" / "publication_preview").mkdir(parents=True)
    (library.inbox / "papers").mkdir()
    for path in (
        pictures / "a.png",
        *(library.inbox / n for n in ("papers/a.pdf", "../secret.pdf", "page.html")),
    ):
        path.write_text("content")
    (library.inbox / "link.pdf").symlink_to(library.inbox.parent / "secret.pdf")
    library.site(tmp_path / "public" / "lab")
    return library


def test_an_entry_shows_its_public_fields_and_only_its_own_files_are_copied(lab, tmp_path):
    folder = tmp_path / "public" / "lab"
    copied = sorted(str(each.relative_to(folder)) for each in folder.glob("files/**/*.*"))
    assert copied == ["files/a.png", "files/papers/a.pdf"] and dead_links(folder) == []
    (item,) = html.parse(str(folder / "index.html")).xpath(
        "//section[.//h2='Selected publications']//li"
    )
    text = " ".join(item.text_content().split())
    assert text.startswith(
        "TID Queue Lengths in Ferry Terminals Wei Zhang*, Łukasz Søren* Tides 3(2), 2020 Best Paper"
    )
    assert item.xpath(".//*[@class='links']/a/@href") == [
        "files/papers/a.pdf",
        "https://code.example/a",
    ]
    assert item.xpath(".//a[@class='member']/text()") == ["Łukasz Søren"]
    everything = b"".join(each.read_bytes() for each in folder.rglob("*") if each.is_file())
    assert not re.search(b"Private remark|0123456789abcdef|javascript:|secret", everything)
    home = create_app(lab).test_client().get("/", headers={"Accept": "text/html"}).text
    assert all(
        each in home for each in ("Members", "Selected publications", "Best Paper", "code.example")
    )


def test_filters_styles_and_search_in_a_browser(lab, tmp_path, browser):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    with file_server(tmp_path / "public") as url, context, context.new_page() as page:

        def downloaded():
            expect(page.locator("#download")).to_have_attribute("href", re.compile("^blob:"))
            with page.expect_download() as download:
                page.click("#download")
            return [each["title"] for each in parsed(download.value.path().read_text()).values()]

        page.goto(f"{url}/lab/publications.html")
        for words, count in (("soren", 4), ("weiss", 1), ("gul", 1), ("inji", 0), ("Shi", 1)):
            page.fill("[name=words]", words)
            expect(page.locator(".citations li:visible")).to_have_count(count)
        assert downloaded() == ["Silt"]
        page.get_by_role("link", name="Silt").click()
        page.go_back()
        expect(page.locator("#count")).to_have_text("1 publication")
        assert downloaded() == ["Silt"]
        page.select_option("[name=style]", "ieee")
        page.reload()
        expect(page.locator(".styled")).to_have_text(
            re.compile(r"^\[1\] J. Shi and Ł. Søren, “Silt,”")
        )
        page.locator("[data-bibtex]:visible").click()
        expect(page.get_by_role("button", name="Copied")).to_be_visible()
        assert "title = {Silt}" in page.evaluate("navigator.clipboard.readText()")
        page.fill("[name=q]", "lukazs soren")
        page.press("[name=q]", "Enter")
        expect(page.locator("#hits a").first).to_have_text("Łukasz Søren")


def test_a_site_grows_in_line_with_its_signatures(make, tmp_path):
    def size(people):
        names = (
            f"Ann {''.join(chr(97 + int(d)) for d in f'{n:03}').title()}son" for n in range(people)
        )
        authors = " and ".join(names)
        library = make(
            entry("a", author=authors) + entry("b", title="Silt in Bilges", author=authors)
        )
        library.site(folder := tmp_path / str(people))
        return sum(each.stat().st_size for each in folder.rglob("*"))

    assert size(600) < 4.2 * size(150)


@pytest.mark.parametrize("name", ["other-fields/al-folio.bib.gz", "hand-kept/speech-lab.bib"])
def test_real_entries_show_every_link_and_award(corpus, tmp_path, name):
    data = (corpus / name).read_bytes()
    text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
    entries = parsed(re.sub(r"(?ms)^@Comment\{.*?^\}", "", text)).values()
    with Library(tmp_path / "w") as library:
        library.add(corpus / name)
        library.site(tmp_path / "site")
    page = html.parse(str(tmp_path / "site" / "publications.html"))
    shown = {*page.xpath("//@href"), *page.xpath("//*[contains(@class, 'award')]/text()")}
    fields = ("url", "pdf", "html", "code", "slides", "poster", "talk", "blog", "prize")
    given = {
        its[field].replace(" ", "%20") if field != "prize" else its[field]
        for its in entries
        for field in fields
        if its.get(field)
    }
    files = [each for each in given if each.endswith(".pdf") and "://" not in each]
    assert len(given) > 30 and given - shown == set(files)
    assert len(page.xpath("//*[contains(@class, 'absent')]")) == len(files)
