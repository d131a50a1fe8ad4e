"""`kg verify`, and the look-ups that it shares with `kg add lookup:`."""

import csv
import io
import json
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from kg import Error, Library, create_app, http
from kg.harvest import client
from kg.web import workbench
from tests import servers
from tests.helpers import entry, exported, kg, lasting_files
from tests.readers.test_strangers import works

TEAM = 'Varnholt, Ilka and M{\\"u}ller, J{\\"o}rg and Sadowy, Ren'
TRUE = {"author": TEAM, "journal": "Journal of Harbour Research", "doi": "10.5555/q"}
HELD = (
    entry("q", **TRUE)
    + entry("pre", title="Backpressure at High Water", journal="arXiv", eprint="2001.00001")
    + entry("r", title="Salt in the Bilges of Old Ships", doi="10.5555/r", entrysubtype="withdrawn", journal="Ebbs")
    + "".join(entry(f"k{n}", title=f"Tide {n}", journal="Kelp Letters", doi=f"10.5555/k{n}") for n in range(20))
    + entry("bare", title="Gulls without any Identifier", journal="Kelp Letters")
    + entry("sub", title="Mudlark: Dredging by Night", author=TEAM, journal="Ebbs")
)  # fmt: skip


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    (path := tmp_path_factory.mktemp("verify") / "held.bib").write_text(HELD)
    with Library(path.parent / "w") as opened:
        opened.add(path)
        opened.folder = path.parent / "w"
        yield opened


def verified(library, text, **options):
    return library.verify(io.BytesIO(text.encode()), **options)


@pytest.mark.parametrize(
    ("changes", "verdict", "said"),
    [
        ({}, "confirmed", ""),
        ({"author": "I. Varnholt and J. Mueller and others", "journal": "J. Harb. Res.", "doi": ""}, "confirmed", ""),
        ({"title": "Queue lengths in {F}erry terminals."}, "confirmed", ""),
        ({"title": "Queue Lengths at Ferry Terminals", "doi": ""}, "differs", "title: the reference has 'Queue Lengths at"),
        ({"author": "Varnholt, Ilka and Sadowy, Ren"}, "differs", "missing: Jörg Müller"),
        ({"author": f"{TEAM} and Ek, Bo"}, "differs", "not theirs: Bo Ek"),
        ({"author": TEAM.replace("Ilka", "Ingrid")}, "differs", "not theirs: Ingrid Varnholt"),
        ({"author": " and ".join(TEAM.split(" and ")[::-1])}, "differs", "order of authors"),
        ({"year": 2021}, "differs", "the reference has 2021, but held.bib has 2020"),
        ({"journal": "Harbour Research Letters"}, "differs", "venue"),
        ({"doi": "10.5555/r"}, "differs", "but held.bib has 10.5555/q"),
        ({"title": "Backpressure at High Water", "author": "Ilka Varnholt", "doi": ""}, "differs", "only a preprint"),
        ({"title": "Gulls without any Identifier", "author": "", "journal": "", "doi": "10.9999/x"}, "differs", "prefix"),
        ({"title": "Gulls without any Identifier", "author": "", "journal": "", "doi": "10.5555/x"}, "confirmed", "could not be checked"),
        ({"title": "Salt in the Bilges of Old Ships", "author": "", "journal": "", "doi": ""}, "confirmed", "retracted"),
        ({"title": "Mudlark", "journal": "Ebbs", "doi": ""}, "differs", "has 'Mudlark: Dredging by Night'"),
        ({"title": "How Ferry Crews Plan for Winter Storms and the Queue after Them", "doi": ""}, "not found", ""),
        ({"title": "A Theory of Mooring", "journal": "Kelp Lett.", "doi": ""}, "not found", "21 publications of Kelp Letters, 21 from 2020"),
    ],
)  # fmt: skip
def test_an_entry_is_judged_with_its_reason(library, changes, verdict, said):
    (judged,) = verified(library, entry(**TRUE | changes))
    assert judged.verdict == verdict and said in " ".join((*judged.differences, *judged.notes))


APA = "Varnholt, I., Müller, J., & Sadowy, R. ({}). Queue lengths in ferry terminals. Journal of Harbour Research, 3(2), 1–9."
IEEE = "I. Varnholt et al., “Queue lengths in ferry\nterminals,” J. Harb. Res., vol. 3, pp. 1–9, Mar.\n{}."
VANCOUVER = (
    "Varnholt I, Müller J, Sadowy R. Queue lengths in ferry terminals. J Harb Res. {};3(2):1-9."
)
BIBITEM = r"""\bibitem[Varnholt et~al.(2020)]{{k}}
Ilka Varnholt, J{{\"o}}rg M{{\"u}}ller, and Ren Sadowy.
\newblock Queue lengths in ferry terminals.
\newblock \emph{{Journal of Harbour Research}}, 3\penalty0 (2):\penalty0 1--9, {}."""
BIBER = r"""\entry{{k}}{{article}}{{}} \name{{author}}{{1}}{{}}{{ {{{{hash=a}}{{ family={{Varnholt}}, familyi={{V}}, given={{Ilka}} }}}} }}
\true{{moreauthor}} \field{{title}}{{Queue Lengths in Ferry Terminals}} \field{{year}}{{{}}} \endentry"""


@pytest.mark.parametrize(
    ("form", "joint"),
    [(APA, "\n"), (APA, "\r\n\r\n"), (f"[1] {IEEE}", "\n"), (VANCOUVER, "\n"), (BIBITEM, "\n\n"), (BIBER, "\n"),
     (APA.replace("terminals. ", "terminals.\n    "), "\n"), (f"- {APA}", "\n")],
)  # fmt: skip
def test_a_pasted_list_is_judged_like_its_entries(library, form, joint):
    texts = (
        form.format(2020),
        form.format(2018),
        form.format(2020).replace("ferry", "cargo").replace("Ferry", "Cargo"),
    )
    judged = verified(library, "References\n" + joint.join(texts))
    assert [[d.partition(":")[0] for d in v.differences] for v in judged] == [
        [],
        ["year"],
        ["title"],
    ]
    assert judged[0].verdict == "confirmed"


def test_the_command_changes_nothing_and_can_fail(library, tmp_path):
    (file := tmp_path / "a.txt").write_text(
        f"1. {APA.format(2020)}\n2. =Ek, B. (1999). Unknown knots of the north. Ebbs."
    )
    before = lasting_files(library.folder)
    done = kg("verify", file, "--strict", "--format", "csv", "-w", library.folder)
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [(r["key"], r["line"], r["verdict"]) for r in rows] == [
        ("1", "1", "confirmed"),
        ("2", "2", "not found"),
    ]
    assert (done.returncode, kg("verify", file, "-w", library.folder).returncode) == (1, 0)
    assert lasting_files(library.folder) == before
    assert (
        "--online" in kg("verify", file, "-w", tmp_path / "none").stderr
        and not (tmp_path / "none").exists()
    )


def test_the_workbench_has_a_box(library):
    workbench.install(app := create_app(library), "secret")
    (browser := app.test_client()).get("/edit/?token=secret")
    text = f"{APA.format(2018)}\n<b>Ek</b>, B. (1999). Unknown knots."
    page = browser.post(
        "/edit/verify", data={"text": text}, headers={"Origin": "http://localhost"}
    ).text
    assert "held.bib has 2020" in page and "not found" in page and "<b>Ek" not in page


def item(n):
    author = [{"given": "Ilka", "family": "Varnholt"}]
    return {"DOI": f"10.5555/{n}", "type": "journal-article", "title": [f"Tide Tables of Harbour {n}"], "author": author,
            "issued": {"date-parts": [[2020]]}, "container-title": ["Tides"], "page": f"{n}-{n + 9}"}  # fmt: skip


def services(request):
    """Crossref knows the numbers below 1,000, and its search always finds two."""
    url = urlsplit(request.path)
    query = dict(parse_qsl(url.query))
    if url.path.startswith("/api/handles"):
        return 404, {}, b'{"responseCode": 100}'
    wanted = [doi.rpartition("/")[2] for doi in query.get("filter", "/1000").split(",")]
    numbers = (
        [7, 8] if "query.bibliographic" in query else [int(n) for n in wanted if int(n) < 1000]
    )
    results = {"bindings": []} if url.path == "/sparql" else []
    return (
        200,
        {},
        json.dumps({"message": {"items": [*map(item, numbers)]}, "results": results}).encode(),
    )


@pytest.fixture
def online(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=lambda _: None, monotonic=lambda: 0))
    monkeypatch.setattr(http, "FIRST_PAUSE", 0)

    def opened(answer):
        mock = stack.enter_context(servers.mock(answer))
        lines = (f'{name} = "{mock.url}"' for name in ("crossref", "openalex", "arxiv", "dblp"))
        (tmp_path / "kg.toml").write_text(
            "\n".join([f'doi_resolver = "{mock.url}"', "[services]", *lines])
        )
        return stack.enter_context(Library(tmp_path)), mock

    with ExitStack() as stack:
        yield opened


def cited(n, **fields):
    return entry(
        f"k{n}", **{"title": f"Tide Tables of Harbour {n}", "doi": f"10.5555/{n}"} | fields
    )


def test_dois_are_looked_up_in_batches_without_a_workspace(online):
    library, mock = online(services)
    judged = verified(library, "".join(map(cited, range(200))), online=True)
    assert {v.verdict for v in judged} == {"confirmed"} and len(mock.seen) <= 10
    text = cited(7, doi="") + cited(8, doi="10.5555/5000") + cited(9, title="Unknown Knots", doi="")
    assert [v.verdict for v in verified(library, text, online=True)] == [
        "confirmed",
        "differs",
        "not found",
    ]


@pytest.mark.parametrize(
    "reply",
    [(503, {}, b""), (429, {"Retry-After": 9000}, b"{}"), (200, {}, b"<!doctype html><p>Sorry"), (200, {}, b"{}")],
)  # fmt: skip
def test_a_service_that_fails_leaves_a_reference_not_checked(online, reply):
    library, mock = online(lambda request: reply)
    judged = verified(library, "".join(map(cited, range(30))) + cited(99, doi=""), online=True)
    assert {v.verdict for v in judged} == {"not checked"} and len(mock.seen) <= 16


def test_nothing_leaves_the_machine_without_the_flag(online, tmp_path):
    library, mock = online(services)
    (tmp_path / "a.bib").write_text(entry())
    library.add(tmp_path / "a.bib")
    assert (verified(library, cited(1))[0].verdict, mock.seen) == ("not found", [])


def test_a_lookup_completes_a_manuscript(online, tmp_path):
    library, _ = online(services)
    (file := tmp_path / "refs.bib").write_text(
        cited(1) + cited(7, doi="") + cited(9, title="Unknown Knots", doi="")
    )
    (tmp_path / "dois.txt").write_text("10.5555/2\nhttps://doi.org/10.5555/3\n")
    library.add(file, f"lookup:{file}", f"lookup:{tmp_path / 'dois.txt'}")
    assert library.status().publications == 5
    assert {source.name for source in library.status().sources} >= {"lookup/refs.bib"}
    assert "pages = {7--16}" in exported(library, "bibtex", source="refs.bib")
    with pytest.raises(Error, match="No such file"):
        library.add("lookup:nothing.bib")


def test_arxivs_406_is_tried_again_and_gets_advice(online):
    library, mock = online(lambda request: (406, {}, b""))
    with pytest.raises(Error, match="S4306400194"):
        library.add("arxiv:au:varnholt")
    assert len(mock.seen) == http.TRIES and mock.seen[0].headers["Accept"] == "application/atom+xml"


def test_crossrefs_latest_notice_counts():
    def genre(*types):
        notices = [
            {"type": name, "updated": {"date-parts": [[2024 - n]]}} for n, name in enumerate(types)
        ]
        return works(json.dumps(item(1) | {"updated-by": notices}))[0].genre

    assert (genre("removal"), genre("reinstatement", "retraction")) == ("withdrawn", "")


TYPED = "Varnholt I, Müller J, Sadowy R. Queue lengths in ferry terminals. "


@pytest.mark.parametrize(
    "invented",
    ["———. 2021b. “Unknown Knots.” In Ebbs.", "de Vries A. Unknown knots. In: Ebbs; 2021.", "OpenSea. Unknown knots. 2023."],
)  # fmt: skip
def test_an_invented_reference_does_not_hide_in_a_wrapped_true_one(library, invented):
    true = TYPED.replace("ferry ", "ferry\n") + "J Harb\nRes. 2020."
    assert [v.verdict for v in verified(library, f"{true}\n{invented}")] == [
        "confirmed",
        "not found",
    ]


@pytest.mark.parametrize(
    ("text", "verdict", "said"),
    [
        (f"{TYPED}J Harb Res. 2018 [cited 2020 Mar 3].", "differs", "has 2018"),
        (f"{TYPED}J Harb Res 2020 (2023)", "differs", "has 2023"),
        (f"{TYPED}arXiv:2399.99999, 2019.", "differs", "no month"),
        (f"{TYPED}arXiv:1901.00001, 2014.", "differs", "an id of 2019"),
        (f"{TYPED}arXiv:1901.00001, 2019.", "confirmed", "published since"),
        (f"1. {TYPED}J Harb Res. 2020. doi:10.5555/x.\n00123", "differs", "10.5555/x.00123"),
        (f"%\\bibitem{{old}} Ek, 1999.\n\\bibitem{{k}} {TYPED}2020. \\href{{https://doi.org/10.5555/x}}{{link}}", "differs", "10.5555/x"),
        ("Ek B. Unknown knots of the north. In: Kelp Letters; 2020.", "not found", "21 from 2020"),
        ("Ilka Varnholt, Bin Li, Jörg Müller, and Ren Sadowy. 2020. Queue lengths in ferry terminals.", "differs", "(not theirs: Bin Li)"),
    ],
)  # fmt: skip
def test_a_typed_reference_is_read_to_its_end(library, text, verdict, said):
    (judged,) = verified(library, text)
    assert judged.verdict == verdict and said in " ".join((*judged.differences, *judged.notes))


@pytest.mark.parametrize(("cited", "verdict"), [("Dan", "confirmed"), ("Daniel", "differs")])
def test_a_given_name_may_be_cut_but_not_be_another(make, cited, verdict):
    library = make(entry(author="Daniela Varnholt"))
    (row,) = verified(library, entry(author=f"{cited} Varnholt"))
    assert row.verdict == verdict
