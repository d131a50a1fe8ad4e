"""The workbench, from an empty workspace to clean BibTeX; and who may use it."""

import gzip
import io
import re
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from kg import Library, create_app
from kg.web import workbench
from tests.faults import papers
from tests.helpers import entry
from tests.servers import BIN

WRITES = ["/edit/sources", "/edit/decisions", "/edit/answers", "/edit/undo"]
OWN = {"Origin": "http://localhost"}


@contextmanager
def editing(workspace):
    command = [BIN / "kg", "serve", "--edit", "--port", "0", "-w", workspace]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(
                re.search(r"http\S+", line)[0] for line in process.stderr if "token=" in line
            )
        finally:
            process.terminate()


def settle(page):
    expect(page.locator("#busy")).to_have_count(0, timeout=120_000)


def test_from_nothing_to_clean_bibtex(browser, tmp_path):
    pairs = (
        entry(
            f"{n}{pages}",
            title=f"Tide Tables {n} {n[::-1]} {n}",
            journal="Tides",
            pages=pages,
            year=2000 + len(n) * 2,
        )
        for n in ("Norvik", "Eskmouth")
        for pages in ("11--19", "30--39")
    )
    (tmp_path / "a.bib").write_text("".join(pairs))
    with editing(tmp_path / "w") as address, browser.new_page() as page:
        page.goto(address)
        page.set_input_files("[name=files]", tmp_path / "a.bib")
        page.click("#upload button")
        expect(page.locator("#totals")).to_contain_text("4 publications", timeout=60_000)
        page.click("text=Doubts")
        page.wait_for_function("document.querySelector('.pair[hidden]')")
        page.keyboard.press("y")
        expect(page.locator(".pair:visible h2")).to_contain_text("2 of 2")
        page.keyboard.press("y")
        expect(page.locator("main")).to_contain_text("No pair is left", timeout=60_000)
        page.click("text=History")
        settle(page)
        page.click("text=Undo >> nth=0")
        settle(page)
        page.goto(address.partition("edit/")[0] + "search?q=tide")
        page.click("a.title >> nth=0")
        page.click("text=Correct, merge or split")
        page.fill("[name=title]", "Mended")
        page.click("text=Save")
        settle(page)
        with page.expect_download() as download:
            page.click("text=Download BibTeX")
        text = download.value.path().read_text()
    assert text.count("@article") == 3 and "Mended" in text
    with Library(tmp_path / "w") as library:
        assert library.refresh().publications == 3


@pytest.fixture
def app(make):
    library = make(entry())
    workbench.install(app := create_app(library), "s3cret")
    app.folder = library.folder
    return app


@pytest.mark.parametrize("path", WRITES)
def test_a_write_needs_the_secret_the_origin_the_host_and_the_flag(app, examples, path):
    client = app.test_client()
    assert client.get("/edit/?token=wrong").status_code == 403
    assert client.post(path, headers=OWN).status_code == 403
    assert client.get("/edit/?token=s3cret").status_code == 303
    assert client.post(path, headers=OWN).status_code == 400  # Allowed, but empty.
    for headers in (
        {},
        {"Origin": "http://localhost:9"},
        {"Host": "a.example", "Origin": "http://a.example"},
    ):
        assert client.post(path, headers=headers).status_code == 403
    assert "Access-Control-Allow-Origin" not in client.get("/edit/").headers
    assert create_app(examples).test_client().post(path, headers=OWN).status_code == 404


def test_the_browser_cannot_name_a_file_on_the_server(app, tmp_path):
    client = app.test_client()
    client.get("/edit/?token=s3cret")
    (tmp_path / "private.bib").write_text(entry(title="Private"))
    upload = io.BytesIO(entry(title="Sent").encode()), "../../kg.toml"
    for data in ({"text": str(tmp_path / "private.bib")}, {"files": upload}):
        assert client.post("/edit/sources", data=data, headers=OWN).status_code == 303
    app.extensions["kg.editor"]._last.result()
    text = client.get("/edit/publications.bib").text
    assert "Sent" in text and "Private" not in text and (app.folder / "kg.toml").read_text() == ""
    assert client.get("/edit/merges").status_code == client.get("/report.svg").status_code == 200


def test_an_upload_past_the_limit_is_refused_and_adds_nothing(app):
    client = app.test_client()
    client.get("/edit/?token=s3cret")
    upload = io.BytesIO(entry(title="Sent").encode().ljust(60_000_001)), "large.bib"
    reply = client.post("/edit/sources", data={"files": upload}, headers=OWN)
    assert reply.status_code == 413 and "60 MB" in reply.text
    assert not (app.folder / "uploads").exists()


def sent(app, **data):
    """Posts the form of sources, and gives the page that follows."""
    client = app.test_client()
    client.get("/edit/?token=s3cret")
    assert client.post("/edit/sources", data=data, headers=OWN).status_code == 303
    app.extensions["kg.editor"]._last.result()
    return client.get("/edit/").text


def upload(text, name="savedrecs.bib"):
    return io.BytesIO(text.encode()), name


def uploaded(app):
    return {path.name: path.read_text() for path in (app.folder / "uploads").iterdir()}


def test_uploads_of_one_name_are_all_kept(app):
    first, second = papers(0, 3), papers(10, 2)
    for text in (first, second, first):
        page = sent(app, files=upload(text))
    assert "6 publications" in page
    assert uploaded(app) == {"savedrecs.bib": first, "savedrecs-2.bib": second}
    page = sent(app, files=upload("%PDF-1.7"))
    assert "savedrecs-3.bib was not added: it is a PDF" in page and "6 publications" in page
    assert uploaded(app)["savedrecs.bib"] == first


def test_an_unreadable_upload_costs_only_itself(app):
    files = [upload(papers(0, 2)), upload("Dear all", "letter.txt"), upload(papers(5, 1))]
    page = sent(app, files=files)
    assert "4 publications" in page and "letter.txt was not added" in page
    assert "savedrecs.bib: 2 records gained, 0 changed, 0 lost" in page


@pytest.mark.parametrize("is_gone", [True, False])
def test_removing_a_source_deletes_no_file_and_saves_our_copy_if_it_is_the_only_one(app, is_gone):
    own = app.folder.parent / "in" / "0"
    sent(app, files=upload(papers(0, 2)))
    own.unlink() if is_gone else own.write_text("Another file")
    sent(app, remove="savedrecs.bib")
    assert "0 publications" in sent(app, remove="0")
    assert uploaded(app) == {"savedrecs.bib": papers(0, 2), "0": entry()}


def test_removing_takes_a_second_click(browser, make):
    with editing(make(entry()).folder) as address, browser.new_page() as page:
        page.goto(address)
        page.click("text=Remove…")
        page.click("text=Keep it")
        expect(page.locator("#totals")).to_contain_text("1 publication")
        page.click("text=Remove…")
        page.click("text=Remove it")
        expect(page.locator("#changes")).to_contain_text("1 lost", timeout=60_000)


def test_a_gzipped_upload_under_another_name_is_held_back(app):
    packed = gzip.compress(papers(0, 3).encode())
    pages = [sent(app, files=(io.BytesIO(packed), name)) for name in ("a.bib.gz", "b.bib.gz")]
    assert "3 records gained" in pages[0] and "the same file as a.bib.gz" in pages[1]


def test_a_form_that_is_sent_again_can_put_its_first_value_back(app):
    client, form = app.test_client(), {"action": "fix", "id": "k", "form": "f", "was-year": "2020"}
    client.get("/edit/?token=s3cret")
    for year in ("1999", "2020"):
        assert (
            client.post("/edit/decisions", data=form | {"year": year}, headers=OWN).status_code
            == 303
        )
        assert f'name="year" value="{year}"' in client.get("/edit/entity?iri=k").text
