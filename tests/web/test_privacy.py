"""A private server answers only this machine's pages, and no server gives out private data."""

import gzip
import re

import httpx
import pytest

from kg import create_app
from kg.clean.privacy import without_secrets
from tests import servers
from tests.helpers import entry, exported, works

ASK = "/sparql?query=ASK%7B%7D"
STRANGER = "https://stranger.example"
PUBLIC_BASE = 'base_iri = "https://example.org/kg/"\n'


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "[::1]:8000", "Origin": "http://127.0.0.1:3000"}, 200),
        ({"Origin": "https://friend.example"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}, 403),
        ({"Origin": STRANGER}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://friend.example"}, 403),
        ({"Origin": "http://localhost.stranger.example"}, 403),
        ({"Host": "stranger.example"}, 403),
        ({"Host": "127.0.0.1.stranger.example:8000", "X-Forwarded-Host": "localhost"}, 403),
    ],
)
def test_a_private_server(make, headers, status):
    client = create_app(make(entry(), toml='origins = ["https://friend.example/"]')).test_client()
    for path in (ASK, "/", "/dump.nq.gz"):
        with client.get(path, headers=headers) as reply:
            allowed = headers.get("Origin") if status == 200 else None
            assert (reply.status_code, reply.headers.get("Access-Control-Allow-Origin")) == (
                status,
                allowed,
            )
            assert "Origin" in reply.vary


@pytest.mark.parametrize("toml", [PUBLIC_BASE, "behind_proxy = true", 'origins = ["*"]'])
def test_any_site_may_ask_an_app_that_is_published_or_open_to_all(make, toml):
    reply = (
        create_app(make(entry(), toml=toml)).test_client().get(ASK, headers={"Origin": STRANGER})
    )
    assert reply.status_code == 200
    assert reply.headers["Access-Control-Allow-Origin"] in ("*", STRANGER)


@pytest.mark.parametrize(
    ("toml", "flags", "status"),
    [
        (PUBLIC_BASE, [], 403),
        ("behind_proxy = true", [], 200),
        ("behind_proxy = true", ["--edit"], 403),
        ("", ["--host", "0.0.0.0"], 200),
    ],
)
def test_when_kg_serve_is_published(make, toml, flags, status):
    with servers.bibkg(make(entry(), toml=toml).folder, *flags) as server:
        for headers in ({"Origin": STRANGER}, {"Host": "stranger.example"}):
            assert httpx.get(server.url + ASK, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("Quay Lab, Norway. Electronic address: ann@quay.example.", "Quay Lab, Norway."),
        ("Quay Lab (ann.b@quay.example), Norway", "Quay Lab, Norway"),
        ("QUAY LAB; email: ANN@QUAY.EDU", "QUAY LAB"),
        ("Quay Lab, ann.berg@quay.swiss, bo@ehu.eus", "Quay Lab"),
        ("Quay Lab, {ann,bo}@quay.example", "Quay Lab"),
        ("https://ann:pw@a.example/p?id=1&access_token=abc&v=2", "https://a.example/p?id=1&v=2"),
        ("https://a.example/p.pdf?casa_token=a:b#page=2", "https://a.example/p.pdf#page=2"),
        ("https://a.example/p;jsessionid=9F?X-Amz-Signature=1", "https://a.example/p"),
        ("https://a.example/in?url=https%3A%2F%2Fb.example%3Ftoken%3Dabc", "https://a.example/in?url=https%3A%2F%2Fb.example"),
        *((text, text) for text in (
            "GPGPU@ASPLOS 2013", "models@run.time", "https://a.example/list@w3.org/1", "Fe3O4@SiO2.The shell", "Recall@10. We", "https://a.example/?key=conf/x",
            "https://medium.com/@ann.berg/post",
        )),
    ],
)  # fmt: skip
def test_what_counts_as_a_secret(text, public):
    assert without_secrets(text) == public


def everything_served(library, folder):
    client = create_app(library).test_client()
    with client.get("/dump.nq.gz") as reply:
        texts = [dump := gzip.decompress(reply.data).decode()]
    for path in set(re.findall(r"<http://localhost:8000(/(?:rec|pid)/[^#>]+)>", dump)):
        texts += [client.get(f"{path}.{ending}").text for ending in ("html", "bib", "ris", "csv")]
    library.site(folder)
    texts += [gzip.decompress(path.read_bytes()).decode() for path in folder.glob("*.gz")]
    texts += [p.read_text() for p in folder.rglob("*") if p.is_file() and p.suffix != ".gz"]
    return "\n".join([*texts, client.get("/sources").text])


def test_addresses_and_tokens_leave_only_through_the_users_own_export(make, tmp_path):
    fields = {
        "affiliation": "Quay Lab, Oslo, Norway. private1@quay.example",
        "abstract": "We count. Contact: private2@quay.example",
        "url": "https://quay.example/p?id=7&token=private3",
        "howpublished": r"\url{https://ann:private4@quay.example/q}",
    }
    library = make(entry(kind="misc", author="Ann Berg <private5@quay.example>", **fields))
    served = everything_served(library, tmp_path / "site")
    assert not re.findall(r"private\d", served)
    assert "Quay Lab, Oslo, Norway" in served and "https://quay.example/p?id=7" in served
    assert all(text in exported(library, "bibtex") for text in fields.values())


def test_a_title_may_look_like_an_address_and_a_doi_keeps_no_token(make):
    (work,) = works(entry(title="Folding@home.org", doi="https://doi.org/10.5555/a?casa_token=x"))
    assert (work.title, work.dois) == ("Folding@home.org", ("10.5555/a",))


def test_no_address_in_real_exports_is_served(make, corpus):
    library = make()
    library.add(corpus / "exports" / "ris", corpus / "exports" / "csv", corpus / "more-formats")
    assert re.search(address := r"\w@[\w.-]+\.(?:edu|com|org|uk|de|cn)\b", exported(library, "ris"))
    assert not re.findall(f".{{20}}{address}", exported(library))


TURTLE = """@prefix foaf: <http://xmlns.com/foaf/0.1/> . @prefix : <https://lab.example/> .
@prefix bibo: <http://purl.org/ontology/bibo/> . @prefix dc: <http://purl.org/dc/terms/> .
:p a bibo:AcademicArticle ; dc:title "Ebb" ; dc:creator :ann ; dc:isPartOf :j ; :award "Best paper" ;
  :internalNote "private1" .
:j a bibo:Journal ; dc:title "Tides" ; :founded "1901" .
:ann foaf:name "Ann Berg" ; foaf:made :p ; foaf:phone "private2" ; :home [ :street "private3" ] .
:grant dc:title "A grant" ; dc:creator :ann ; :amount "private6" .
:bo a foaf:Person ; foaf:name "Bo Private4" ; :salary "private5" .
"""


def test_of_other_rdf_only_what_concerns_publications_is_served(make):
    library = make(TURTLE)
    dump = exported(library)
    assert not re.findall(r"(?i)private\d", dump)
    assert all(each in dump for each in ("Best paper", "1901", "0.1/made>"))
    assert not library.query("ASK { GRAPH ?g { ?s foaf:phone ?o } }").boolean
    assert "own_sources" in library.problems()[0].message
    (library.folder / "kg.toml").write_text('own_sources = ["0"]')
    assert not library.refresh().problems and "private3" in exported(library)


def test_the_names_of_a_folders_files_that_gave_nothing_are_not_served(make):
    library = make()
    private = {"REJECT.pdf": "%PDF", "REJECT.txt": "Dear editor", "REJECT.bib": "@string{a = {b}}"}
    for name, text in {**private, "refs.bib": entry()}.items():
        (library.inbox / name).write_text(text)
    library.add(library.inbox)
    client = create_app(library).test_client()
    for address in ("/", "/sources", "/report", "/report.svg", "/sparql", "/.well-known/void"):
        assert "REJECT" not in client.get(address).text, address
    assert {client.get(f"/sources/in/{name}").status_code for name in private} == {404}
    assert "REJECT" not in exported(library, "nq") and "in/refs.bib" in client.get("/sources").text
    assert len(library.status().sources) == 4
