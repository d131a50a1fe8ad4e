"""The workbench in a browser, where a user goes back, repeats a key, or sends a file twice."""

import json
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.helpers import entry
from tests.web.test_workbench import editing, settle

DOUBTFUL = "".join(
    entry(f"{n}{pages}", title=f"Tide Tables {n} {n[::-1]} {n}", journal="Tides", pages=pages, year=2000 + len(n) * 2)
    for n in ("Norvik", "Eskmouth")
    for pages in ("11--19", "30--39")
)  # fmt: skip


@pytest.fixture
def opened(browser, make):
    """Opens a page of the workbench on a new library of the texts."""
    with ExitStack() as stack:

        def open_on(*texts, then=""):
            library = make(*texts)
            address, page = (
                stack.enter_context(editing(library.folder)),
                stack.enter_context(browser.new_page()),
            )
            page.goto(address)
            page.goto(address.partition("?")[0] + then)
            return library, page

        yield open_on


def test_the_keys_stay_on_a_pair_whose_answer_was_not_saved(opened):
    library, page = opened(DOUBTFUL, then="review")
    page.route(
        "**/edit/answers", lambda route: route.fulfill(status=400, body="the disk is full"), times=1
    )
    page.keyboard.press("y")
    expect(page.locator(".pair[aria-current]")).to_contain_text("the disk is full")
    page.keyboard.press("y")
    expect(page.locator(".pair:visible h2")).to_contain_text(["2 of 2"])
    expect(page.locator("#unsent")).to_be_empty()
    assert len(library.doubts()) == 1 and library.doubts()[0].left.label in page.inner_text(
        ".pair[aria-current]"
    )


def test_the_last_answer_is_taken_back_and_back_shows_no_answered_pair(opened):
    _, page = opened(DOUBTFUL, then="review")
    page.keyboard.press("y")
    page.locator(".pair:visible th a").first.click()
    page.wait_for_url("**/rec/**")
    page.go_back()
    expect(page.locator(".pair:visible h2")).to_contain_text("1 of 1")
    expect(page.locator("#last")).to_be_visible()
    page.wait_for_selector(".pair[aria-current]")
    page.keyboard.press("N")
    expect(page.locator("main")).to_contain_text("No pair is left")
    page.wait_for_load_state()
    page.keyboard.press("b")
    expect(page.locator(".pair:visible h2")).to_contain_text("1 of 1")


def test_a_year_is_put_back_after_back_and_the_form_shows_todays_values(opened):
    library, page = opened(entry(doi="10.5555/a"))
    library.fix("Ilka Varnholt", name="Ilka Varnholt-Ek")
    page.goto(page.url + "entity?iri=10.5555/a")
    expect(page.locator("[name=authors]")).to_have_value("Ilka Varnholt-Ek")
    assert page.locator("[name=title]").bounding_box()["width"] > 600
    page.select_option("[name=kind]", label="Conference paper")
    for year in ("1999", "2020"):
        page.fill("[name=year]", year)
        page.click("text=Save")
        page.wait_for_url("**/history")
        assert library.explain("10.5555/a").fields["year"] == year
        page.go_back()
    assert library.explain("10.5555/a").fields["kind"] == "inproceedings"
    assert "authors" not in (library.folder / "decisions.toml").read_text()


def test_a_download_during_a_build_does_not_stop_the_page(opened, tmp_path):
    _, page = opened(entry())
    (file := tmp_path / "many.bib").write_text(
        "".join(entry(n, title=f"Tide {n} of {n * 7}", year=1000 + n) for n in range(900))
    )
    page.set_input_files("[name=files]", file)
    page.click("#upload button")
    expect(page.locator("#busy")).to_be_visible()
    with page.expect_download():
        page.click("text=Download BibTeX")
    settle(page)
    expect(page.locator("#totals")).to_contain_text("901 publications")


def test_the_same_file_under_another_name_is_asked_about(opened, tmp_path):
    library, page = opened(entry())
    (file := tmp_path / "copy.bib").write_text(entry())
    page.set_input_files("[name=files]", file)
    page.click("#upload button")
    expect(page.get_by_role("alert")).to_contain_text("copy.bib was not added", timeout=30_000)
    assert library.report().identified == 1
    page.click("text=Add it all the same")
    expect(page.locator("#changes")).to_contain_text("copy.bib: 1 record gained", timeout=30_000)
    page.click("text=Report")
    expect(page.locator("#removed").get_by_role("link", name="Queue Lengths")).to_have_count(2)


def test_the_history_has_names_for_identifiers(opened):
    library, page = opened(
        entry(journal="Tides", issn="1234-5679")
        + entry("b", title="Silt", journal="Ebbs", issn="2049-3630")
    )
    library.merge("Tides", "Ebbs")
    author = {"given": "Bo", "family": "Ek", "ORCID": "https://orcid.org/0000-0002-1825-0097"}
    (library.inbox / "c").write_text(
        json.dumps([{"id": "c", "type": "book", "title": "Gulls", "author": [author]}])
    )
    library.add(library.inbox / "c")
    library.fix("0000-0002-1825-0097", affiliation="Harbour University")
    page.click("text=History")
    expect(page.locator("table")).to_contain_text("Ebbs")
    expect(page.locator("table")).not_to_contain_text(re.compile(r"(issn|orcid):\d"))


def test_a_dropped_file_is_checked(opened):
    _, page = opened(entry(), then="verify")
    files = page.evaluate_handle(
        "text => { const t = new DataTransfer(); t.items.add(new File([text], 'a.bib')); return t }",
        entry(year=2011),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": files})
    expect(page.get_by_role("status")).to_contain_text("Differs: 1")
