import json
from urllib.parse import urldefrag, urljoin

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from pyoxigraph import NamedNode, RdfFormat, parse

from kg import create_app
from tests.helpers import BASE, HTML, entry, exported, names, works

PAPER = "/rec/doi/10_5555/lab_10"


def document(client, target):
    reply = client.get(target, headers=HTML)
    assert reply.status_code == 200, target
    return html.fromstring(reply.text)


def minted(quads):
    return {
        term.value
        for quad in quads
        for term in quad
        if isinstance(term, NamedNode) and term.value.startswith(BASE)
    }


def crawl(client, accept, links_in):
    """Follows each local link, and gives the answers by address."""
    ahead, seen = [BASE], {}
    while ahead:
        if (url := urldefrag(ahead.pop()).url).startswith(BASE) and url not in seen:
            with client.get(url, headers={"Accept": accept}, follow_redirects=True) as reply:
                assert reply.status_code == 200, url
                seen[url] = reply.data
                ahead += [urljoin(url, link) for link in links_in(reply)]
    return seen


def test_a_crawl_of_the_pages_reaches_every_iri(client, examples):
    shown = set()

    def links_in(reply):
        if reply.mimetype != "text/html":
            return []
        page = html.fromstring(reply.text)
        shown.update(page.xpath("//p/code/text()"))
        # Each query has a dozen links of its own, to other forms of the same rows.
        is_result = reply.request.path.startswith(("/queries/", "/sparql")) and reply.request.args
        # A filtered list leads to no entity that the whole one lacks.
        is_filtered = not reply.request.args.keys().isdisjoint(("year", "withAuthor", "venue"))
        return [] if is_result or is_filtered else page.xpath("//@href | //@src")

    crawl(client, "text/html,*/*;q=0.8", links_in)
    assert minted(parse(exported(examples), RdfFormat.N_QUADS)) - shown == set()


def test_a_crawl_in_rdf_reaches_every_iri(client, examples):
    described = set()

    def links_in(reply):
        quads = list(parse(reply.data, RdfFormat.TURTLE)) if reply.mimetype == "text/turtle" else []
        described.update(quad.subject.value for quad in quads)
        return [iri for iri in minted(quads) if "/queries/" not in iri]

    crawl(client, "text/turtle", links_in)
    assert minted(parse(exported(examples), RdfFormat.N_QUADS)) - described == set()


@pytest.mark.parametrize(
    ("accept", "extension"),
    [
        ("text/html", "html"), ("text/turtle; charset=utf-8", "ttl"), ("application/n-triples", "nt"),
        ("application/rdf+xml", "rdf"), ("application/ld+json", "jsonld"), ("application/x-bibtex", "bib"),
        ("application/x-research-info-systems", "ris"),
    ],
)  # fmt: skip
def test_an_iri_leads_to_the_document_that_was_asked_for(client, accept, extension):
    reply = client.get(PAPER, headers={"Accept": accept})
    assert (reply.status_code, reply.location) == (303, f"{PAPER}.{extension}")
    assert "Accept" in reply.vary
    reply = client.get(reply.location)
    assert accept.startswith(reply.mimetype)
    assert "Coastal Data" in reply.text and "Okonde" in reply.text


def test_missing_and_unacceptable(client):
    assert client.get("/rec/nothing").status_code == client.get(f"{PAPER}.pdf").status_code == 404
    assert client.get(PAPER, headers={"Accept": "image/png"}).status_code == 406
    assert client.get("/doi/10.5555/LAB.10").location == PAPER
    assert client.get("/doi/10.5555/none").status_code == 404


def test_a_publication_tells_machines_what_it_is(client):
    page = document(client, f"{PAPER}.html")
    assert page.xpath("//meta[@name='citation_author']/@content")[:2] == [
        "Varnholt, Ilka M.",
        "Okonde, Tomas",
    ]
    assert page.xpath("//meta[@name='citation_journal_title']/@content") == [
        "Journal of Invented Systems"
    ]
    assert (
        json.loads(page.findtext(".//script[@type='application/ld+json']"))["datePublished"]
        == "2020"
    )
    assert (
        '<https://doi.org/10.5555/LAB.10>; rel="cite-as"'
        in client.head(f"{PAPER}.html").headers["Link"]
    )
    assert "Journal of Invented Systems" in map(
        str,
        rdflib.Graph().parse(data=client.get(f"{PAPER}.ttl").data).objects(None, rdflib.RDFS.label),
    )


def test_conflicts_repairs_and_an_unknown_order_show(client):
    page = document(client, "/rec/doi/10_5555/lab_5.html")
    assert page.xpath("//mark/text()") == ["2016"] and "Merged" in page.text_content()
    text = document(client, "/rec/conf/iwomp/GayatriOTDCL23.html").text_content()
    assert "order of the authors is unknown" in text and "garbled text" in text


def test_a_list_as_download_and_as_fragment(client):
    person = "/pid/i/InventedSadowy"
    for extension in ("bib", "ris", "csv"):
        listed = works(client.get(f"{person}.{extension}?hidePreprints=true").data)
        assert len(listed) == 9 and all("Ren Sadowy" in names(work.authors) for work in listed)
    fragment = document(client, f"{person}.html?embed&year=2024")
    assert fragment.tag == "div" and len(fragment.xpath("//li")) == 2
    assert all(link.startswith("http") for link in fragment.xpath("//@href"))


@pytest.mark.parametrize(
    ("asked", "labels"),
    [
        ("q=ORNV&kind=person", ["Åsne Ørnvik"]),
        ("q=bursts batch", ["Queue Lengths in Ferry Terminals"]),
        ("q=tidewatch&years=2021-", ["Tidewatch at Five: Lessons from the Quay"]),
        ("q=ferr&venue=TIDE", ["Model Checking the Night Ferry"]),
        ("q=quellan&kind=phdthesis", ["Languages for Locks and Gates"]),
        ("q=doi:10.5555/lab.2", ["Why Ferries Wait"]),
    ],
)
def test_search(client, asked, labels):
    assert [hit["label"] for hit in client.get(f"/search?format=json&{asked}").json] == labels


def test_a_name_ranks_the_person_first_and_a_doi_goes_to_its_paper(client, examples):
    assert examples.search("varnholt")[0].type == "person"
    assert client.get("/search?q=https://doi.org/10.5555/lab.10").location == f"{PAPER}.html"


@given(
    st.lists(st.sampled_from([*'"*():^-\0', " NEAR ", " OR ", "tide"]) | st.text(max_size=3)).map(
        "".join
    )
)
def test_any_text_is_a_valid_search(client, text):
    assert client.get("/search", query_string={"q": text}).status_code == 200


def test_users_text_stays_text_and_private_things_stay_private(make):
    text = '</script><img src=x onerror="alert(1)">'
    row = json.dumps(
        [{"id": text, "type": "article-journal", "title": text, "container-title": text, "abstract": text,
          "author": [{"literal": text}, {"family": "Okonde"}], "URL": "javascript:alert(1)", "keyword": text,
          "note": "PRIVATE", "issued": {"date-parts": [[2020]]}}]
    )  # fmt: skip
    library = make(
        files={
            "<img src=x>.json": row,
            "gone.bib": entry(annote="a} PRIVATE b") + "@misc{b, title = {B}, owner = PRIVATE}",
        }
    )
    (library.inbox / "gone.bib").unlink()
    library.refresh()

    def links_in(reply):
        assert b"PRIVATE" not in reply.data and str(library.inbox).encode() not in reply.data
        if reply.mimetype != "text/html":
            return []
        page = html.fromstring(reply.text)
        assert not page.xpath(
            "//img[@src != '/report.svg'] | //a[starts-with(@href, 'javascript')] | //script[not(@src or @type)]"
        )
        assert "default-src 'self'" in reply.headers["Content-Security-Policy"]
        return [] if reply.request.path == "/sparql" else page.xpath("//@href")

    pages = crawl(create_app(library).test_client(), "text/html,*/*;q=0.8", links_in)
    assert sum(b"&lt;img src=x" in body for body in pages.values()) > 10


def test_an_empty_graph_has_pages(make):
    library = make(entry())
    library.remove("0")
    client = create_app(library).test_client()
    assert "The graph is empty." in document(client, "/").text_content()
    for target, text in {
        "/sources": "No two sources share a publication.",
        "/ontology": "Our own terms",
        "/queries/output-per-year": "No rows.",
        "/search?q=a": "Nothing found.",
        "/sparql": "The endpoint is http://localhost/sparql.",
    }.items():
        assert text in document(client, target).text_content()


def test_the_pages_of_a_long_list_hold_each_paper_once(make):
    papers = (
        entry(
            f"k{n}",
            title=f"Paper {n}",
            doi=f"10.5555/{n}",
            journal="Tides",
            year=[2019, 2020, 2021, ""][n % 4],
        )
        for n in range(400)
    )
    client = create_app(library := make("".join(papers))).test_client()
    for name in ("Ilka Varnholt", "Tides"):
        targets, titles = [library.explain(name).entity.iri + ".html"], []
        while targets:
            page = document(client, targets[0])
            titles, targets = (
                titles + page.xpath("//a[@class='title']/text()"),
                page.xpath("//a[@rel='next']/@href"),
            )
        assert len(titles) == len(set(titles)) == 400


def test_the_editor_shows_the_line_of_a_syntax_error_as_it_was_typed(client):
    query = {"query": "SELECT *\nWHERE { ?a ?b }", "plain": ""}
    reply = client.get("/sparql", query_string=query, headers=HTML)
    (line,) = html.fromstring(reply.text).xpath("//pre[mark]")
    assert reply.status_code == 400 and [line.text, line.findtext("mark")] == [
        "WHERE { ?a ?b ",
        "}",
    ]


def test_any_iri_is_described_in_rdf(client):
    def described(iri):
        return client.get("/resource", query_string={"iri": iri}, headers={"Accept": "text/turtle"})

    paper = BASE + PAPER[1:]
    assert rdflib.URIRef(paper) in rdflib.Graph().parse(data=described(paper).text).subjects()
    assert [described(iri).status_code for iri in ("urn:nothing", "no IRI")] == [404, 400]
