"""Every service here is a stand-in that the test starts on 127.0.0.1."""

import gzip
import json
import re
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from kg import Error, Library, http
from kg.harvest import SERVICES, client, loop, short_form
from kg.settings import Settings
from tests import servers
from tests.helpers import column, entry, kg, publications
from tests.ingest.services import ORCID, WHAT, StandIn, title

PAGED = ["openalex", "crossref", "zotero", "arxiv", "pubmed", "oai"]
each_service = pytest.mark.parametrize("service", WHAT)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=waited.append, monotonic=lambda: 0))
    monkeypatch.setattr(client, "_next_turn", {})
    return waited


@pytest.fixture
def serve(tmp_path):
    """Gives a library whose every service is a local one, and what to add for each."""

    def serving(**answers):
        mocks = {name: stack.enter_context(servers.mock(each)) for name, each in answers.items()}
        first = next(iter(mocks.values()))
        lines = [f'{name} = "{mocks.get(name, first).url}"' for name in WHAT if name != "oai"]
        head = (
            f'doi_resolver = "{mocks.get("orcid", first).url}"\n[services]\ncontact = "a@b.example"'
        )
        (tmp_path / "kg.toml").write_text("\n".join([head, *lines]))
        library = stack.enter_context(Library(tmp_path))
        library.seen = first.seen
        return library, *(f"{name}:{WHAT[name].format(url=mocks[name].url)}" for name in mocks)

    with ExitStack() as stack:
        yield serving


def titles(library):
    return sorted(each.work.title for each in publications(library))


@each_service
def test_pages_updates_and_deletions(serve, service, tmp_path):
    library, source = serve(**{service: (stand_in := StandIn(service))})
    assert library.add(source).problems == []
    assert titles(library) == [title(n) for n in range(5)]
    library.refresh()
    assert library.status().generation == 1
    stand_in.change(added=7, deleted=1)
    assert library.refresh().problems == []
    kept = (0, 1, 2, 3, 4, 7) if service == "crossref" else (0, 2, 3, 4, 7)
    assert titles(library) == [title(n) for n in kept]


@each_service
def test_an_empty_result_and_an_unknown_id(serve, service):
    library, source = serve(**{service: (stand_in := StandIn(service, 0))})
    stand_in.faults = {"all": (404, {}, b"")}
    with pytest.raises(Error, match="404"):
        library.add(source)
    stand_in.faults = {}
    assert "no records" in library.add(source).problems[0].message


@each_service
def test_passing_faults_are_retried(serve, service):
    library, source = serve(**{service: (stand_in := StandIn(service))})
    cut = 200, {"Content-Length": 500}, b"<cut"
    stand_in.faults = {1: (429, {"Retry-After": 0}, b""), 2: cut, 4: (500, {}, b"")}
    library.add(source)
    assert len(titles(library)) == 5


@pytest.mark.parametrize("service", PAGED)
def test_a_repeated_cursor_ends_the_harvest(serve, service):
    library, source = serve(**{service: (stand_in := StandIn(service))})
    stand_in.is_stuck = True
    with pytest.raises(Error, match="stopped after 2 of its 5"):
        library.add(source)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({3 + n: (500, {}, b"") for n in range(2, 9)}, "500"),
        ({"all": (200, {}, b'<!doctype html><script src="/.within.website/x">')}, "bot check"),
        ({"all": (200, {}, b'{"meta": {"count": 0}, "results": []}')}, "now has none"),
        ({"all": (200, {}, b'{"error": "no"}')}, "other than a list"),
    ],
)
def test_a_failure_keeps_the_data_and_holds_nothing_back(serve, fault, cause):
    failing, other = StandIn("openalex"), StandIn("dblp", 2)
    library, *sources = serve(openalex=failing, dblp=other)
    library.add(*sources)
    failing.faults = fault
    other.change(added=9, deleted=0)
    (problem,) = library.refresh().problems
    assert cause in problem.message and titles(library) == [title(n) for n in (0, 1, 2, 3, 4, 9)]


def test_a_failure_fails_the_exit_code(serve, tmp_path):
    library, source = serve(dblp=(stand_in := StandIn("dblp")))
    library.add(source)
    stand_in.faults = {"all": (404, {}, b"")}
    assert kg("refresh", "-w", tmp_path).returncode == 1


def test_an_interruption_leaves_the_old_graph(serve, tmp_path):
    library, source = serve(openalex=(stand_in := StandIn("openalex")))
    library.add(source)
    stand_in.change(added=7, deleted=1)

    def interrupt(doing, done, total):
        if done > 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Library(tmp_path, progress=interrupt).refresh()
    assert titles(library) == [title(n) for n in range(5)]


def test_a_large_harvest_needs_a_flag(serve, monkeypatch):
    monkeypatch.setattr(loop, "MAX_RECORDS", 4)
    library, source = serve(openalex=StandIn("openalex"))
    with pytest.raises(Error, match="has 5 records; add --all"):
        library.add(source)
    assert len(library.seen) == 1 and library.add(source, all=True).publications == 5


def test_requests_are_paced_and_name_a_contact(serve, waits):
    library, source = serve(arxiv=StandIn("arxiv"))
    library.add(source)
    assert waits == [0, 3, 3] and "a@b.example" in library.seen[0].headers["User-Agent"]


def test_a_key_goes_only_to_its_service(serve, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENALEX_API_KEY", "s3cret")
    monkeypatch.setenv("NCBI_API_KEY", "s3cret")
    with servers.mock(StandIn("openalex")) as elsewhere:
        library, source, refusing = serve(
            openalex=lambda request: (302, {"Location": elsewhere.url + request.path}, b""),
            pubmed=lambda request: (400, {}, b"bad key s3cret"),
        )
        library.add(source)
        assert library.seen[0].headers["Authorization"] == "Bearer s3cret"
        assert not any("Authorization" in each.headers for each in elsewhere.seen)
        for given in (refusing, f"{elsewhere.url}/works?api_key=s3cret"):
            with pytest.raises(Error) as failure:
                library.add(given)
            assert "s3cret" not in str(failure.value)
    stored = [gzip.decompress(path.read_bytes()) for path in tmp_path.glob("sources/*")]
    assert b"s3cret" not in b"".join([*stored, (tmp_path / "manifest.json").read_bytes()])


def test_three_sources_give_one_list_under_one_person(serve, tmp_path):
    library, *sources = serve(openalex=StandIn("openalex", 3), orcid=StandIn("orcid", 4))
    own = entry("a", title=title(3), author="Varnholt, I. and Sadowy, R.") + entry("b")
    (tmp_path / "own.bib").write_text(own)
    library.add(*sources, tmp_path / "own.bib")
    assert len(column(library, "publications-by-author", author=f"orcid:{ORCID}")) == 5
    assert (library.status().publications, library.status().people) == (5, 2)


@pytest.mark.parametrize(
    ("address", "short"),
    [
        (f"https://orcid.org/{ORCID}", f"orcid:{ORCID}"),
        ("https://dblp.org/pid/01/4316-1.html", "dblp:01/4316-1"),
        ("https://dblp.org/pid/01/4316-1.xml", ""),
        ("https://openalex.org/institutions/i27837315", "openalex:I27837315"),
        ("https://www.zotero.org/groups/12/tides/collections/ABCD1234/items", "zotero:groups/12/collections/ABCD1234"),
    ],
)  # fmt: skip
def test_an_address_from_the_browser(address, short):
    assert short_form(address) == short


@pytest.mark.parametrize(
    ("service", "reply", "ending"),
    [
        ("openalex", "openalex/works-list-trimmed.json", (rb'"count": ?\d+', b'"count":5')),
        ("crossref", "crossref/works-cursor.json", (rb'"total-results": ?\d+', b'"total-results":1')),
        ("zotero", "zotero/items.json", (b"^", b"")),
        ("arxiv", "arxiv/query-10.xml", (rb"(totalResults[^<>]*>)\d+", rb"\g<1>10")),
        ("pubmed", "pubmed/efetch.xml", (b"^", b"")),
        ("oai", "oai-pmh/list-with-token-and-deleted.xml", (rb"(?s)<resumptionToken.*</resumptionToken>", b"")),
    ],
)  # fmt: skip
def test_a_recorded_reply_gives_what_its_file_gives(serve, corpus, make, service, reply, ending):
    data = re.sub(*ending, (corpus / "replies" / reply).read_bytes(), count=1)
    search = b"<eSearchResult><Count>1</Count></eSearchResult>"
    library, source = serve(
        **{service: lambda r: (200, {"Total-Results": 1}, search if "esearch" in r.path else data)}
    )
    library.add(source)
    assert titles(library) == titles(make(data.decode())) != []


def test_a_kill_in_the_middle_leaves_the_old_graph(serve, tmp_path):
    def answer(request):
        if running and "cursor=2" in request.path:
            running[0].kill()
        return stand_in(request)

    running, stand_in = [], StandIn("openalex")
    library, source = serve(openalex=answer)
    library.add(source)
    stand_in.change(added=7, deleted=1)
    running.append(subprocess.Popen([servers.BIN / "kg", "refresh", "-w", tmp_path]))
    assert running[0].wait() == -9
    assert titles(library) == [title(n) for n in range(5)] and library.check() == []


def tampered(stand_in, change):
    """Gives a service whose replies pass through `change(request, body)`; a tuple is a whole reply."""

    def answer(request):
        status, headers, body = stand_in(request)
        changed = change(request, body)
        return changed if isinstance(changed, tuple) else (status, headers, changed)

    return answer


def test_a_doi_that_is_refused_costs_only_itself(serve):
    refusing = tampered(
        StandIn("orcid"), lambda r, body: (403, {}, b"") if r.path == "/10.5555/2" else body
    )
    library, source = serve(orcid=refusing)
    library.add(source)
    assert sorted(len(each.work.authors) for each in publications(library)) == [1, 2, 2, 2, 2]


def test_a_repositorys_stray_characters_and_estimate_do_no_harm(serve):
    def careless(request, body):
        return body.replace(b"Harbour 1", b"Harbour\x0b1 &#x1;").replace(b'Size="5"', b'Size="50"')

    library, source = serve(oai=tampered(StandIn("oai"), careless))
    library.add(source)
    assert titles(library) == [title(n) for n in range(5)]


@pytest.mark.parametrize(
    ("policy", "query"), [(b"transient", ""), (b"persistent", "?until=2025-01-01")]
)
def test_a_repository_is_fetched_whole_unless_its_changes_tell_all(serve, policy, query):
    stand_in = StandIn("oai")
    library, source = serve(
        oai=tampered(stand_in, lambda _, body: body.replace(b"persistent", policy))
    )
    library.add(source + query)
    del stand_in.live[0]
    library.refresh()
    assert len(titles(library)) == 4 and not any("from=" in each.path for each in library.seen)


def test_arxivs_pace_holds_for_its_repository(monkeypatch, waits):
    def offline(*_, **__):
        raise Error("no request leaves this test")

    monkeypatch.setattr(http, "request", offline)
    oai = client.Client(SERVICES["oai"], Settings())
    for _ in range(2):
        with pytest.raises(Error, match="no request"):
            oai.xml("https://oaipmh.arxiv.org/oai")
    assert waits == [0, 3]


def test_pubmed_says_what_it_does_not_know_and_takes_a_long_search(serve):
    def searching(request):
        if request.method == "POST":
            request = SimpleNamespace(
                **vars(request) | {"path": f"{request.path}?{request.body.decode()}"}
            )
        status, headers, body = StandIn("pubmed")(request)
        lists = b"<ErrorList><PhraseNotFound>tdies</PhraseNotFound></ErrorList>" * (
            "tdies" in request.path
        )
        return status, headers, body.replace(b"</eSearchResult>", lists + b"</eSearchResult>")

    library, _ = serve(pubmed=searching)
    with pytest.raises(Error, match="does not know 'tdies'"):
        library.add("pubmed:tdies AND ferries")
    assert (
        library.add("pubmed:" + " OR ".join(["ferry terminals"] * 60), name="long").publications
        == 5
    )
    assert [each.method for each in library.seen[1:3]] == ["POST", "GET"]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((503, {"Retry-After": 120}, b""), "wait 120 s"),
        ((429, {"Retry-After": 9000}, b'{"error": "Rate limit", "message": "The budget is spent"}'), "budget is spent"),
        ((400, {}, b'{"status": "failed", "message": [{"message": "No such filter"}]}'), "No such filter"),
        ((500, {"Content-Type": "text/html"}, b"<html>" + b" " * 9000 + b"/.within.website/x"), "a bot check"),
    ],
)  # fmt: skip
def test_a_refusal_gives_its_reason_and_is_not_repeated(serve, reply, said):
    library, source = serve(dblp=lambda request: reply)
    with pytest.raises(Error, match=said):
        library.add(source)
    assert len(library.seen) == 1


@pytest.mark.parametrize("id", ["hep-th/9901001v2", "math.GT/0309136"])
def test_an_old_arxiv_id_is_no_search(serve, id):
    library, _ = serve(arxiv=StandIn("arxiv"))
    library.add(f"arxiv:{id}")
    assert "id_list=" in library.seen[0].path


def test_a_work_outside_openalexs_default_corpus(serve):
    outside, empty = StandIn("openalex", 1), StandIn("openalex", 0)
    library, _ = serve(openalex=lambda r: (outside if "corpus=all" in r.path else empty)(r))
    assert library.add("openalex:W1").publications == 1
    assert library.add("openalex:doi:none").problems[0].message.endswith("the service lists none")


def test_a_key_in_a_url_is_kept_where_only_its_owner_reads_it(tmp_path):
    def guarded(request):
        return (200, {}, entry().encode()) if "key=hush" in request.path else (403, {}, b"")

    with servers.mock(guarded) as server, Library(tmp_path) as library:
        for _ in range(2):
            library.add(url := f"{server.url}/a.bib?key=hush")
        assert library.refresh().failed == [] and len(library.status().sources) == 1
        (holder,) = (
            each for each in tmp_path.rglob("*") if each.is_file() and b"hush" in each.read_bytes()
        )
        assert (holder.name, holder.stat().st_mode & 0o777) == ("addresses.json", 0o600)
        library.remove(url)
        assert b"hush" not in holder.read_bytes()


def test_a_key_in_an_earlier_manifest_moves_at_the_next_write(tmp_path):
    with (
        servers.mock(lambda request: (200, {}, entry().encode())) as server,
        Library(tmp_path) as library,
    ):
        library.add(f"{server.url}/a.bib")
        listed = tmp_path / "manifest.json"
        (stored,) = tmp_path.glob("sources/*")
        source = {"name": "a", "location": f"{server.url}/a.bib?key=hush", "hash": stored.stem}
        listed.write_text(json.dumps({"format": 1, "sources": [source]}))
        assert "hush" in listed.read_text() and library.refresh().publications == 1
        assert "hush" not in listed.read_text() and server.seen[-1].path == "/a.bib?key=hush"
