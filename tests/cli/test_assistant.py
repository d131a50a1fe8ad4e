"""`kg mcp`, called by the protocol's official client."""

import asyncio
import sys

import pytest
from mcp import Client, StdioServerParameters

from kg.cli import assistant
from kg.errors import Error
from tests.helpers import entry
from tests.servers import BIN

PAPERS = entry(doi="10.5555/a", journal="Tides", note="private remark", file="secret.pdf")
CALLS = [
    ("search", {"words": "varnhlot"}, "Ilka Varnholt"),
    ("entity", {"id": "10.5555/a"}, "What the sources say"),
    ("schema", {}, "dblp:authoredBy 1"),
    ("sparql", {"query": "SELECT ?t { ?p kg:title ?t }"}, "Queue Lengths"),
    ("sparql", {"query": "SELECT ?t { ?p kg:titel ?t }"}, "did you mean kg:title?"),
    ("sparql", {"query": "CONSTRUCT WHERE { ?p kg:year ?y }"}, "2020"),
    ("sparql", {"query": "SELECT * { ?s ?p ?o }"}, "call again with offset=100"),
    ("sparql", {"query": "SELECT * { ?s ?p ?o }", "offset": 100}, "rows 101 to 200"),
    ("canned_queries", {}, "coauthors(author"),
    ("canned_queries", {"name": "totals"}, "SELECT"),
    ("run_canned_query", {"name": "author-per-year", "parameters": {"author": "varnholt, ilka"}}, "2020\t1"),
    ("references", {"ids": ["10.5555/a"]}, "Varnholt, I. (2020)"),
    ("references", {"ids": ["10.5555/a"], "style": "bibtex"}, "@article"),
    ("verify", {"references": entry(year=2011)}, "differs"),
]  # fmt: skip
REFUSED = [
    ("sparql", {"query": "DROP ALL"}, "read-only"),
    ("sparql", {"query": "SELECT * { SERVICE <http://127.0.0.1:9/> { ?s ?p ?o } }"}, "allow"),
    ("sparql", {"query": "SELECT * { ?s ?p }"}, "line 1"),
    ("search", {"words": "tides", "type": "venue"}, "not permitted"),
    ("run_canned_query", {"name": "coauthor"}, "mean coauthors"),
    ("entity", {"id": "0000-0002-1825-0097"}, "search may find it"),
    ("run_canned_query", {"name": "ASK {}"}, "no canned query"),
    ("references", {"ids": ["10.5555/a"], "style": "/etc/style.csl"}, "apa"),
    ("references", {"ids": ["Ilka Varnholt"]}, "is a person"),
]


def test_every_tool_answers_and_follows_a_write(make):
    library = make(PAPERS)

    async def session():
        command = StdioServerParameters(
            command=str(BIN / "kg"), args=["mcp", "-w", str(library.folder)]
        )
        async with Client(command) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == {name for name, _, _ in CALLS}
            assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
            for call in CALLS + REFUSED:
                name, arguments, expected = call
                reply = await client.call_tool(name, arguments)
                text = reply.content[0].text
                assert expected in text and reply.is_error == (call in REFUSED), (call, text)
                assert not any(
                    private in text for private in ("remark", "secret", str(library.inbox))
                )
            library.fix("10.5555/a", year=1999)
            reply = await client.call_tool("sparql", {"query": "ASK { ?p kg:year 1999 }"})
            assert reply.content[0].text == "true"

    asyncio.run(session())


def test_without_the_extra_the_command_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(Error, match=r"pip install '\.\[mcp\]'"):
        assistant.mcp()
