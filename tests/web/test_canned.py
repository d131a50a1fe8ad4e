import httpx
import pytest
from openapi_spec_validator import OpenAPIV31SpecValidator

from kg import create_app
from tests.helpers import HTML, entry


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ("publications-by-year", "year"),
        ("publications-by-year?year=soon", "year"),
        ("publications-by-year?year=1&year=2", "year"),
        ("publications-by-year?year=1&jahr=2", "jahr"),
        ("coauthors?author=Nobody", "author"),
        ("totals?page=0", "page"),
    ],
)
def test_a_wrong_parameter_is_named(client, target, name):
    reply = client.get(f"/queries/{target}")
    assert reply.status_code == 400 and f"'{name}'" in reply.text


@pytest.mark.parametrize("extension", ["csv", "tsv"])
def test_following_the_next_links_gives_all_rows(site, extension):
    url, rows = f"{site}/queries/top-authors.{extension}?pageSize=23", []
    while url:
        reply = httpx.get(url)
        page = reply.text.splitlines()[1:]
        assert 0 < len(page) <= 23
        rows, url = rows + page, reply.links.get("next", {}).get("url")
    assert rows == httpx.get(f"{site}/queries/top-authors.{extension}").text.splitlines()[1:]


def test_openapi(client, examples):
    specification = client.get("/openapi.json").json
    OpenAPIV31SpecValidator(specification).validate()
    assert set(specification["paths"]) == {f"/queries/{query.name}" for query in examples.queries()}


def test_own_files_appear_at_once_and_a_broken_one_with_its_error(make):
    library = make(entry())
    client, folder = create_app(library).test_client(), library.folder / "queries"
    assert client.get("/queries/mine").status_code == 404
    folder.mkdir()
    (folder / "mine.rq").write_text("#+ summary: Mine\nASK { ?p kg:year ?_year_integer }")
    (folder / "yaml.rq").write_text("#+ tags: [a\nASK {}")
    (folder / "syntax.rq").write_text("#+ summary: Broken\nASK { ?s ?p }")
    (folder / "deep.rq").write_text("ASK { FILTER(" + "!(" * 900 + "1" + ")" * 901 + "}")
    (folder / "论文.rq").write_text(
        "SELECT (true AS ?a) (12345678901234567.89 AS ?b) {} ORDER BY ?a LIMIT ?_n_integer"
    )
    (folder / "totals.rq").write_text("ASK {}")
    assert client.get("/queries/mine?year=2020&output=json").json["boolean"]
    assert client.get("/queries/mine.rq").text.startswith("#+ summary: Mine")
    errors = {
        query["name"]: query["error"] for query in client.get("/queries").json if query["error"]
    }
    assert errors.keys() - {"deep"} == {"yaml", "syntax"} and "line 2" in errors["syntax"]
    paged = client.get("/queries/论文.csv?n=2&page=1")
    assert (
        paged.text.split()[1] == '"true",12345678901234567.89' and paged.headers["Link"].isascii()
    )
    assert "1 publication" in client.get("/", headers=HTML).text


def test_no_cell_starts_a_formula_but_the_protocols_csv_is_as_specified(make):
    client = create_app(make(entry(title="=1+1"))).test_client()
    assert '"\'=1+1"' in client.get("/queries/publications-by-year.csv?year=2020").text
    assert "\n=1+1" in client.get("/sparql?format=csv&query=SELECT ?t { ?p dblp:title ?t }").text


def test_the_links_to_next_pages_lead_through_the_whole_result(client):
    whole = client.get("/queries/coauthors.csv?author=Mira Quellan").text.splitlines()[1:]
    target, rows = "/queries/coauthors.csv?author=Mira Quellan&pageSize=2", []
    while target:
        reply = client.get(target)
        rows += reply.text.splitlines()[1:]
        links = httpx.Response(200, headers=dict(reply.headers)).links
        assert ("prev" in links) == (len(rows) > 2)
        target = links.get("next", {}).get("url")
    assert len(whole) > 4 and rows == whole
