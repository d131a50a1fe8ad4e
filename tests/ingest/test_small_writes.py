"""A small write does little, and gives what a full build gives."""

import pytest

from kg.ingest import reading
from kg.readers import parts
from kg.resolve import publications
from kg.sparql.columns import patching
from tests import formats
from tests.formats import listing
from tests.helpers import bag, entry, exported, quads

EVERYTHING = ["?s ?p ?o", "GRAPH ?g { ?s ?p ?o }", "?s dblp:title ?o FILTER(STRLEN(?o) > 3)"]


@pytest.mark.parametrize("writer", [formats.bibtex, formats.ris])
def test_an_edit_reads_only_its_part_and_moves_the_lines_of_the_rest(make, monkeypatch, writer):
    monkeypatch.setattr(parts, "PART_SIZE", 5000)
    monkeypatch.setattr(parts, "RECORDS_IN_PART", 8)
    broken = "@article{broken,\n title = {Open\n" if writer is formats.bibtex else ""
    text = listing(range(1, 101), writer) + broken + listing(range(101, 201), writer)
    library, read = make(text), []
    monkeypatch.setattr(
        reading, "read_part", lambda job, run=reading.read_part: read.append(job.data) or run(job)
    )
    for edited in (
        listing([300], writer) + text,
        text.replace(formats.paper(90).title, "Tides"),
        text,
    ):
        read.clear()
        (library.inbox / "0").write_text(edited)
        library.refresh()
        assert 0 < sum(map(len, read)) < len(text) / 3
        fresh = make(edited)
        assert quads(library) == quads(fresh) and library.problems() == fresh.problems()
        assert exported(library) == exported(fresh) and library.status().sources[0].read >= 200


def test_statements_with_blank_nodes_are_replaced(make):
    text = '<urn:p> a <https://dblp.org/rdf/schema#Article> ; <https://dblp.org/rdf/schema#title> "Ebb" ; <urn:prize> [ <urn:rank> {} ] .'
    library = make(text.format(1), toml='own_sources = ["0"]')
    (library.inbox / "0").write_text(text.format(2))
    library.refresh()
    assert list(
        library.query("SELECT ?n { GRAPH ?g { ?p <urn:prize> ?b OPTIONAL { ?b <urn:rank> ?n } } }")
    ) == [{"n": 2}]


@pytest.mark.parametrize("is_folded", [False, True])
def test_a_write_shares_the_columns_until_its_delta_is_folded_in(make, monkeypatch, is_folded):
    def inodes():
        return [
            path.stat().st_ino for path in sorted(library.folder.glob("cache/**/*.[sd][qu]*[eb]"))
        ]

    library = make(listing(range(1, 1600)))
    before = inodes()
    if is_folded:
        monkeypatch.setattr(patching, "MIN_DELTA", 0)
        monkeypatch.setattr(patching, "MAX_DELTA", 0)
    for first in (2, 1):
        (library.inbox / "0").write_text(
            entry(title=f"Σ {first}") + listing(range(1, 1600))[: -1000 * first].rpartition("@")[0]
        )
        library.refresh()
        for pattern in EVERYTHING:
            query = (
                f"SELECT ?s (COUNT(?o) AS ?n) (MAX(STR(?o)) AS ?last) {{ {pattern} }} GROUP BY ?s"
            )
            (library.folder / "kg.toml").write_text("column_engine = false")
            expected = library.query(query)
            (library.folder / "kg.toml").write_text("")
            result = library.query(query)
            assert result.engine.startswith("columns") and bag(result) == bag(expected)
    assert len(before) == 2 and (inodes() != before) == is_folded


def test_a_write_leaves_alone_the_records_that_only_share_a_name_and_a_few_words(make, monkeypatch):
    def chain(numbers):
        """Each paper begins like one neighbour and ends like the other."""
        words = (
            f"{formats.paper(n // 2).title[:12]} {formats.paper(500 + n).title} {formats.paper(99 + (n + 1) // 2).title[-16:]}"
            for n in numbers
        )
        return "".join(
            entry(f"k{n}", title=title, year=1900 + 3 * n)
            for n, title in zip(numbers, words, strict=True)
        )

    library, resolved = make(chain(range(30))), []
    monkeypatch.setattr(
        publications,
        "Matcher",
        lambda its, *more, run=publications.Matcher: resolved.extend(its) or run(its, *more),
    )
    (library.inbox / "0").write_text(chain(range(31)))
    library.refresh()
    assert len(resolved) < 5
    assert quads(library) == quads(make(chain(range(31))))
