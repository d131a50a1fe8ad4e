"""The workbench's questions and forms, in a real browser."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from kg.store.decisions import DecisionsFile
from kg.store.lock import write_lock
from tests import formats, servers
from tests.helpers import entry, publications
from tests.ingest.services import StandIn
from tests.web.test_workbench import editing, settle

expect.set_options(timeout=30_000)
TWINS = "".join(
    entry(f"k{n}{pages}", title=formats.paper(n).title, journal="Tides", pages=pages, year=2000 + 3 * n)
    for n in range(5)
    for pages in ("11--19", "30--39")
)  # fmt: skip


@pytest.fixture
def bench(browser, make):
    """Gives a library, and a page on one of its workbench's addresses."""

    def opened(path, *texts, **options):
        library = make(*texts, **options)
        address = stack.enter_context(editing(library.folder))
        page = stack.enter_context(browser.new_page(base_url=address.partition("edit/")[0]))
        page.goto(address)
        page.goto(path)
        return library, page

    with ExitStack() as stack:
        yield opened


def made(library):
    return [each.action for each in DecisionsFile(library.folder).decisions]


def saved(page):
    expect(page.locator("#unsent")).to_be_empty()


def test_a_download_waits_for_the_answers(bench):
    _, page = bench("edit/review", TWINS)
    for _ in range(4):
        page.keyboard.press("y")
    with page.expect_download() as download:
        page.click("text=Download BibTeX")
    assert download.value.path().read_text().count("@article") == 6


def test_every_page_says_that_a_build_is_under_way(bench):
    library, page = bench("/", TWINS)
    expect(page.locator("#busy")).to_have_count(0)
    with write_lock(library.folder, print):
        for path in ("/", "search?q=tides", "edit/review", "edit/history", "report"):
            page.goto(path)
            expect(page.locator("#busy")).to_be_visible()


def test_a_double_click_answers_one_pair_and_back_takes_it_back(bench):
    library, page = bench("edit/review", TWINS)
    page.dblclick(".pair:visible [data-key=y]")
    expect(page.locator(".pair:visible h2")).to_contain_text("2 of 5")
    saved(page)
    assert made(library) == ["merge"]
    page.keyboard.press("b")
    expect(page.locator(".pair:visible h2")).to_contain_text("1 of 5")
    page.keyboard.press("n")
    saved(page)
    assert made(library) == ["split"]


def test_a_failed_answer_stays_on_the_screen_with_its_pair(bench):
    library, page = bench("edit/review", TWINS)
    (library.folder / "decisions.toml").write_text("[[merge")
    page.keyboard.press("y")
    failed = page.locator(".pair").first
    expect(failed.locator("[role=alert]")).to_contain_text("not saved")
    (library.folder / "decisions.toml").unlink()
    for key in "ynnnn":
        page.keyboard.press(key)
    expect(page.locator("main")).to_contain_text("No pair is left")
    assert made(library) == ["merge", *["split"] * 4]


def test_an_answered_merge_does_not_return(bench):
    people = entry(title="Silt", author="I. Varnholt and Ada Lind") + entry("b", title="Gulls", author="Ilka Varnholt and Ada Lind")  # fmt: skip
    two = formats.listing([1, 2])
    library, page = bench("edit/merges", two + people, two)
    expect(page.locator(".pair:visible h2")).to_contain_text("1 of 3")
    page.click("text=Papers")
    expect(page.locator(".pair:visible h2")).to_contain_text("1 of 2")
    expect(page.locator(".pair:visible tr", has_text="authors").locator("td")).to_have_count(2)
    page.keyboard.press("y")
    page.keyboard.press("n")
    expect(page.locator("main")).to_contain_text("No pair is left")
    page.goto("edit/merges")
    expect(page.locator(".pair:visible")).to_contain_text("I. Varnholt")
    expect(page.locator(".pair")).to_have_count(1)
    assert (library.status().publications, library.doubts()) == (5, [])


def test_both_sides_fit_a_phone(bench):
    _, page = bench("edit/review", TWINS)
    page.set_viewport_size({"width": 360, "height": 700})
    box = page.locator(".pair:visible th[scope=col]").last.bounding_box()
    assert box["width"] > 100 and box["x"] + box["width"] <= 360


def test_a_form_saves_only_its_changes_and_keeps_wrong_input(bench):
    library, page = bench("edit/entity?iri=0%23a", entry("a", author="Wei Wang and Wei Wang"))
    expect(page.locator("[name=authors]")).to_have_value("Wei Wang; Wei Wang")
    library.fix("0#a", volume="7")
    page.fill("[name=year]", "soon")
    page.fill("[name=pages]", "1-9")
    page.click("button >> text=Save")
    expect(page.locator("[role=alert]")).to_contain_text("four digits")
    expect(page.locator("[name=pages]")).to_have_value("1-9")
    page.fill("[name=year]", "2014")
    page.click("button >> text=Save")
    expect(page.locator("h1")).to_have_text("Your decisions")
    work = publications(library)[0].work
    assert (work.volume, work.year, work.pages, len(work.authors)) == ("7", 2014, "1-9", 2)


def test_corrected_names_show_but_a_paper_keeps_its_booktitle(bench):
    booktitle = "Proceedings of the 3rd Workshop on Tides"
    library, page = bench("/", entry("a", "inproceedings", booktitle=booktitle))
    (paper,) = publications(library)
    library.fix(paper.authors[0], name="Ilka Okonde")
    library.fix(paper.venue, name="The International Workshop on Tidal Computing and More")
    for path in (f"{paper.path}.html", "search?q=queue", "search?q=queue&format=json"):
        page.goto(path)
        shown = page.locator(".byline, .byline + p, .citations, body > pre").all_inner_texts()
        assert "Ilka Okonde" in str(shown) and "Tidal Computing" in str(shown), path
    assert f"booktitle = {{{booktitle}}}" in page.request.get("edit/publications.bib").text()


def test_the_history_has_titles_links_and_lapses(bench):
    library, page = bench("/", entry("a", title="Silt"), entry("b", title="Gulls"))
    library.fix("0#a", volume="7")
    library.fix("1#b", volume="8")
    library.remove("1")
    page.goto("edit/history")
    expect(page.locator("tr").first).to_contain_text("Lapsed: 'Gulls' is gone")
    page.click("tr >> text=Silt")
    expect(page.locator("h1")).to_have_text("Silt")


def test_the_report_lists_what_was_removed(bench):
    _, page = bench("edit/", entry("a"), entry("b"))
    page.click("nav >> text=Report")
    expect(page.locator("#removed td")).to_contain_text(["1#b", "0#a", "identical records"])
    with page.expect_download() as download:
        page.click("text=Download them")
    assert '"1#b","0#a"' in download.value.path().read_text()


def test_all_problems_can_be_reached(bench):
    _, page = bench(
        "edit/", entry() + "".join(f"@article{{k{n}, year = 2000}}\n" for n in range(250))
    )
    page.click("[rel=next]")
    page.click("[rel=next]")
    expect(page.locator("#problems li").last).to_contain_text("line 25")
    expect(page.locator("#problems li")).to_have_count(50)


def test_a_doi_a_url_and_a_harvest_are_pasted_and_refreshed(bench):
    texts = {"/10.5555/x": entry(title="Silt", doi="10.5555/x"), "/a.bib": formats.listing([1, 2])}
    with (
        servers.mock(lambda request: (200, {}, texts[request.path].encode())) as files,
        servers.mock(stand_in := StandIn("openalex")) as service,
    ):
        toml = f'doi_resolver = "{files.url}"\n[services]\nopenalex = "{service.url}"'
        _, page = bench("edit/", toml=toml)
        page.fill("[name=text]", f"https://doi.org/10.5555/x\n{files.url}/a.bib\nopenalex:A1")
        page.click("#upload button")
        expect(page.locator("#totals")).to_contain_text("8 publications")
        settle(page)
        texts["/a.bib"] = formats.listing([1, 2, 4, 5])
        stand_in.change(added=7, deleted=1)
        page.click("text=Refresh all")
        expect(page.locator("#totals")).to_contain_text("10 publications")
        expect(page.locator("#changes")).to_contain_text("1 record gained, 0 changed, 1 lost")
