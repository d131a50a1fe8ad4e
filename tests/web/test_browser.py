import pytest
from playwright.sync_api import expect

from kg.web.pages.editor import CDN
from tests import servers
from tests.helpers import EXAMPLES, npm_file


@pytest.fixture
def page(browser):
    """With the CDN played by the npm package, and no way out of this machine."""
    build, errors = npm_file("@zazuko/yasgui/build"), []

    def outside(route):
        if route.request.url.startswith(CDN):
            path = build / route.request.url.removeprefix(CDN)
            route.fulfill(path=path, headers={"Access-Control-Allow-Origin": "*"})
        else:
            errors.append(route.request.url)
            route.abort()

    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    context.route(lambda url: not url.startswith("http://127.0.0.1:"), outside)
    opened = context.new_page()
    opened.errors = errors
    opened.on("console", lambda message: message.type == "error" and errors.append(message.text))
    opened.on("pageerror", errors.append)
    yield opened
    context.close()
    assert errors == []


def test_from_a_search_to_the_bibtex(page, site):
    page.goto(site)
    page.get_by_role("combobox").press_sequentially("ren sad")
    expect(page.get_by_role("option").first).to_contain_text("Ren Sadowy")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.locator(".network").get_by_text("Tomas Okonde", exact=True).click()
    expect(page.locator("h1")).to_have_text("Tomas Okonde")
    page.get_by_role("link", name="Saving 40% on Idle Cranes").click()
    page.get_by_role("button", name="Copy BibTeX").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert r"Saving 40\% on" in page.evaluate("navigator.clipboard.readText()")


def test_a_form_picks_a_person_by_name(page, site):
    page.goto(f"{site}/queries/author-per-year")
    page.locator("[name=author]").press_sequentially("essen")
    page.get_by_role("option", name="Noor Essendal").click()
    page.get_by_role("button", name="Run").click()
    expect(page.locator("tbody tr")).to_have_count(2)
    expect(page.locator(".bars rect")).to_have_count(2)
    expect(page.locator("[name=author]")).to_have_value("Noor Essendal")
    assert "pid%2Fname" in page.url


def test_the_plain_editor(page, site):
    page.goto(f"{site}/sparql?plain")
    page.locator("textarea").fill("SELECT ?p { ?p kg:year 2015 }")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("link", name="Why Ferries Wait")).to_be_visible()
    page.locator("textarea").fill("SELECT *\n{ ?s ?p }")
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("line 2, column 9")
    assert page.locator("textarea").evaluate("field => field.selectionStart") == 17
    assert "status of 400" in page.errors.pop()


def test_yasgui_completes_from_our_terms_and_asks_our_endpoint(page, site):
    page.goto(f"{site}/sparql")
    page.locator(".CodeMirror").first.click()
    page.keyboard.press("Control+a")
    page.keyboard.type("SELECT ?n { ?p kg:authorL", delay=30)
    expect(page.locator(".CodeMirror-hint-active")).to_have_text("kg:authorList")
    page.keyboard.press("Enter")  # A click would take the focus away for a moment.
    page.keyboard.type(" ?n }")
    expect(page.locator(".CodeMirror").first).to_contain_text("kg:authorList ?n }")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".yasr")).to_contain_text("Ilka Varnholt")


def test_yasgui_from_a_folder_runs_a_shared_link(page, tmp_path):
    (tmp_path / "kg.toml").write_text(f'yasgui = "{npm_file("@zazuko/yasgui")}"')
    with servers.bibkg(tmp_path, EXAMPLES[1]) as server:
        asked = []
        page.on("request", lambda request: asked.append(request.method))
        page.goto(f"{server.url}/sparql?query=SELECT * {{ ?p kg:year 2015 ; dblp:title ?t }}")
        expect(page.locator(".yasr")).to_contain_text("Why Ferries Wait")
        assert "POST" not in asked
        page.click(".yasqe_share")
        assert page.input_value(".yasqe_sharePopup input").startswith(f"{server.url}/sparql#")
        link = page.locator(".yasr a.iri").first
        link.evaluate("link => link.addEventListener('click', event => event.preventDefault())")
        link.click()
        assert link.get_attribute("href").startswith(f"{server.url}/rec/")


def test_on_a_phone_without_javascript(browser, site):
    page = browser.new_context(
        java_script_enabled=False, viewport={"width": 360, "height": 700}
    ).new_page()
    page.goto(f"{site}/queries/coauthors")
    page.locator("[name=author]").fill("sadowy, ren")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Ilka Varnholt").click()
    expect(page.locator("h1")).to_have_text("Ilka Varnholt")
    for path in (
        "/",
        "/pid/i/InventedVarnholt",
        "/rec/doi/10_5555/lab_10",
        "/sources",
        "/sparql",
        "/ontology",
    ):
        page.goto(site + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    page.close()


def type_query(page, text):
    page.locator(".tabPanel.active .CodeMirror").first.click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)


def test_yasgui_inserts_a_person_and_shows_the_hint_the_plan_and_a_chart(page, site):
    page.goto(f"{site}/sparql")
    type_query(
        page, "SELECT ?venue (COUNT(*) AS ?n) { ?p dblp:publishedInStream ?venue ; dblp:authoredBy "
    )
    page.get_by_label("Insert a person").press_sequentially("ren sad")
    page.get_by_role("option", name="Ren Sadowy").first.click()
    page.keyboard.insert_text(" } GROUP BY ?venue")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".ranks rect").nth(1)).to_be_visible()
    page.get_by_text("Answered by Oxigraph").click()
    expect(page.locator(".plan li").first).to_contain_text("?p dblp:authoredBy <")
    type_query(page, "SELECT * { ?p dblp:titel ?t }")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("did you mean dblp:title?")).to_be_visible()


@pytest.mark.parametrize("plain", ["", "&plain=1"])
def test_edits_of_a_linked_query_outlast_a_reload_and_back(page, site, plain):
    page.goto(f"{site}/sparql?query=ASK {{ ?p kg:year 2015 }}{plain}")
    if plain:
        page.locator("textarea").fill("ASK { ?edited ?p ?o }")
    else:
        type_query(page, "ASK { ?edited ?p ?o }")
    for leave in (page.reload, lambda: (page.goto(site), page.go_back())):
        leave()
        if plain:
            expect(page.locator("textarea")).to_have_value("ASK { ?edited ?p ?o }")
        else:
            expect(page.locator(".tabPanel.active .CodeMirror").first).to_contain_text("?edited")


def test_a_linked_query_with_many_rows_runs_once_and_keeps_the_earlier_tab(page, site):
    page.goto(f"{site}/sparql")
    type_query(page, "ASK { ?earlier ?p ?o }")
    asked = []
    page.on("request", lambda request: asked.append(request.method))
    page.goto(f"{site}/sparql?query=SELECT * {{ ?s ?p ?o }}")
    expect(page.locator(".yasgui .tab")).to_have_count(2)
    expect(page.get_by_role("link", name="Next")).to_be_visible()
    assert "POST" not in asked


def test_yasgui_knows_our_prefixes_and_keeps_the_lines_of_a_query(page, site):
    page.goto(f"{site}/sparql?query=SELECT * {{ ?p kg:year 2015 .%0A ?p dblp:title }}")
    expect(page.get_by_role("alert")).to_contain_text("line 2")
    expect(page.locator(".tabPanel.active .CodeMirror-line").nth(1)).to_contain_text("dblp:title }")
    assert "status of 400" in page.errors.pop()
    expect(page.locator(".parseErrorIcon")).to_have_count(1)
    type_query(page, 'SELECT * { ?p kg:year 2015 ; text:query "ferries" }')
    expect(page.locator(".parseErrorIcon")).to_have_count(0)


@pytest.mark.parametrize(
    ("typed", "term"), [("dblp:coAuthorW", "dblp:coAuthorWith"), ("kg:descri", "kg:describes")]
)
def test_yasgui_completes_terms_that_the_merged_view_does_not_store(page, site, typed, term):
    page.goto(f"{site}/sparql")
    type_query(page, "SELECT * { ?p ")
    page.keyboard.type(typed, delay=30)
    expect(page.locator(".CodeMirror-hint-active")).to_have_text(term)


def test_yasgui_explains_an_empty_construct_and_opens_a_pasted_link(page, site):
    page.goto(f"{site}/sparql")
    type_query(page, "CONSTRUCT WHERE { ?p dblp:titel ?t }")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("did you mean dblp:title?")).to_be_visible()
    expect(page.locator(".yasr")).not_to_contain_text("statusText")
    page.goto(f"{site}/sparql#query=ASK%20%7B%20%3Fpasted%20%3Fp%20%3Fo%20%7D")
    expect(page.locator(".tabPanel.active .CodeMirror").first).to_contain_text("?pasted")
