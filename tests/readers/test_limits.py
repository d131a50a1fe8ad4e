"""Input at a stated limit is read, and input just past it costs no more than the manual says."""

import gzip

import pytest

from kg import Error
from tests.helpers import entry, names, read, works


def test_a_title_and_venue_of_ten_thousand_characters():
    fits, long, after = read(
        "".join(entry(title="a" * n, journal="b" * 100) for n in (9900, 9901, 9))
    )
    assert len(fits.work.title) == 9900 and after.work.title == "a" * 9
    assert long.skipped and "over 10,000 characters" in long.message


@pytest.mark.parametrize(("length", "kept"), [(500, 2), (501, 1)])
def test_a_name_of_five_hundred_characters(length, kept):
    (record,) = read(entry(author=f"{'Ann B'.ljust(length, 'b')} and Ola Berg"))
    assert len(record.work.authors) == kept and names(record.work.authors)[-1] == "Ola Berg"
    assert any("over 500 long" in each for each in record.repairs) == (kept == 1)


def test_macros_twenty_levels_deep():
    macros = '@string{m1 = "Tides"}' + "".join(f"@string{{m{n + 1} = m{n}}}" for n in range(1, 30))
    (fits,), (deep,) = (read(f"{macros}@book{{k, title = m{n}}}") for n in (20, 30))
    assert fits.work.title == "Tides"
    assert deep.skipped and "through over 20 others" in deep.message


@pytest.mark.parametrize("closed", [True, False])
def test_json_nested_past_the_limit_is_refused(closed):
    with pytest.raises(Error, match="nested more than 100 deep"):
        read('{"a": ' * (5000 if closed else 101) + "?" + "}" * 5000 * closed)


@pytest.mark.parametrize(
    "record",
    [
        "<xml><records><record><titles><title>{}</title></titles></record></records></xml>",
        "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>{}</ArticleTitle></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>",
        '<dblp><article key="a/b/C"><title>{}</title></article></dblp>',
    ],
    ids=["EndNote", "PubMed", "dblp"],
)  # fmt: skip
def test_markup_as_deep_as_the_xml_parser_allows_is_read(record):
    (work,) = works(record.format("<i>" * 2000 + "Tides" + "</i>" * 2000))
    assert work.title == "Tides"


def test_a_record_of_dblps_dump_past_64_mib_is_refused(make):
    head = gzip.compress(b'<dblp><article key="a/b/C"><title>')
    with pytest.raises(Error, match="over 64 MiB long"):
        make(head + gzip.compress(b"a" * (16 << 20), 1) * 5)
