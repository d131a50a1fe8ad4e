"""A record means the same wherever it stands in its file, and whatever its abstract quotes."""

import gzip
import random
import re

import pytest
from msgspec.structs import replace

from kg.ingest import reading
from kg.readers import parts
from tests import formats
from tests.helpers import entry, names, seeds, works

QUOTED = [
    "<jats:sec>\n<jats:title>Background</jats:title>\n</jats:sec>",
    "ER - positive tumours were rare",
    '{"title": "Tides", "author": "Ann Berg", "year": 2020}',
    "@prefix dc: <http://purl.org/dc/terms/> .",
    "@article{inner, title = {Tides}, year = 2020}",
    "<urn:a> <urn:b> <urn:c> .",
    '<article key="journals/t/A"><title>Tides</title></article>',
    "title,authors,year",
    "Property Value",
]
COMMENTS = [
    "@comment{hello}", "% xref, and @string", '% {"see": "above"}', "Free text between entries.",
    "@comment{\n@article{hidden,\n title = {Not a Work},\n year = 2020}\n}", "%@misc{off, title = {Off}}",
]  # fmt: skip
DEPENDENT = [
    '@string{jt = "Journal of Tides"}', '@string{jt = "Tide Letters"}', '@string{pia = "Pia Nord"}',
    '@string{both = jt # " B"}', '@preamble{"\\newcommand{\\sea}{North Sea}"}',
    "@article{m1, title = {Macro One}, journal = jt, year = 2001}",
    "@article{m2, title = {Macro Two}, journal = both, author = pia # { and Bo Ek}, year = 2002}",
    "@article{m3, title = {The \\sea}, journal = undefined, year = 2003}",
    "@inproceedings{child, title = {Child}, crossref = {parent}}",
    "@proceedings{parent, title = jt, editor = {Tor Vik, Eva Holm}, year = 2004}",
    entry("two", title="Two People", author="Pia Nord, Ola Berg"),
    entry("one", title="One Person", author="Ola Berg and Eva Holm"),
    entry("braced", title="In Braces", author="{Eva Holm}"),
    "@article{open, title = {Never closed,\n year = 2005",
    '@article{quote, title = "Never closed,\n year = 2006}',
]  # fmt: skip


def meaning(library):
    """Gives what each record says, by its key, and the problems without their places."""
    with library._workspace.reading() as view:
        records = [r for paper in view.index.publications() for r in view.records(paper)]
    problems = sorted(problem.message for problem in library.problems())
    return sorted((r.key, repr(r.work)) for r in records), problems


def cut_often(monkeypatch, records):
    monkeypatch.setattr(parts, "PART_SIZE", 300)
    monkeypatch.setattr(parts, "RECORDS_IN_PART", records)


@pytest.mark.parametrize("seed", seeds(12))
def test_bibtex_means_the_same_wherever_it_is_cut_and_whatever_is_said_between(
    make, monkeypatch, seed
):
    chance = random.Random(seed)
    filler = [formats.bibtex([formats.paper(n)]).replace("{k0", f"{{k{n}") for n in range(60)]
    blocks = chance.sample(DEPENDENT + filler, len(DEPENDENT) + len(filler))
    blocks.append(entry("last"))  # A refresh refuses a file that ends in a broken entry.
    whole = meaning(make("\n\n".join(blocks)))
    assert len(whole[0]) >= 68
    cut_often(monkeypatch, chance.choice([1, 2, 5]))
    for comment in COMMENTS:
        at = chance.choice([n for n, block in enumerate(blocks) if block in filler])
        blocks.insert(at + 1, comment)
    library = make(text := "\n\n".join(blocks))
    with library._workspace.reading() as view:
        assert len(view.index.source_stats()["0"].parts) > 3
    assert meaning(library) == whole
    # An edit elsewhere reaches the entries that depend on it.
    (library.inbox / "0").write_text(text := re.sub("Tide|Ola Berg and", "Sea", text))
    library.refresh()
    monkeypatch.undo()
    assert meaning(library) == meaning(make(text))


@pytest.mark.parametrize("name", ["uwsbel-BibFiles-8", "OpenLogicProject-OpenLogic-2", "HoTT-book-1", "ArtSh-mybib-1"])  # fmt: skip
def test_other_peoples_files_mean_the_same_when_they_are_cut(corpus, make, monkeypatch, name):
    data = gzip.decompress((corpus / "wide" / "bibtex" / f"{name}.bib.gz").read_bytes())
    whole = make(data)
    cut_often(monkeypatch, 3)
    assert meaning(cut := make(data)) == meaning(whole) and cut.problems() == whole.problems()


def with_abstract(writer, paper, abstract):
    text = writer([paper])
    if writer is formats.bibtex:
        return text.replace("  year", f"  abstract = {{{abstract}}},\n  year")
    if writer is formats.table:
        cell = abstract.replace('"', '""')
        return text.replace("volume\n", "volume,abstract\n").rstrip() + f',"{cell}"\n'
    tag, before, indent = {
        formats.ris: ("AB  - ", "PY  - ", ""),
        formats.medline: ("AB  - ", "DP  - ", "      "),
        formats.wos: ("AB ", "PY ", "   "),
        formats.endnote: ("%X ", "%D ", ""),
    }[writer]
    return text.replace(
        f"\n{before}", f"\n{tag}{abstract.replace(chr(10), chr(10) + indent)}\n{before}"
    )


@pytest.mark.parametrize("quoted", QUOTED)
@pytest.mark.parametrize("writer", [formats.bibtex, formats.ris, formats.medline, formats.wos, formats.endnote, formats.table])  # fmt: skip
def test_a_record_means_the_same_whatever_its_abstract_quotes(writer, quoted):
    paper = formats.paper(7)
    (plain,) = works(with_abstract(writer, paper, "We read"))
    (quoting,) = works(with_abstract(writer, paper, f"We read\n{quoted}\nand stop."))
    assert quoting.abstract.endswith("and stop.") and replace(quoting, abstract="We read") == plain


def test_ris_means_the_same_wherever_it_is_cut(make, monkeypatch):
    papers = map(formats.paper, range(30))
    text = "".join(with_abstract(formats.ris, p, f"A\n{QUOTED[p.number % 9]}") for p in papers)
    whole = meaning(make(text))
    cut_often(monkeypatch, 2)
    assert meaning(make(text)) == whole and len(whole[0]) == 30


def test_the_files_of_a_folder_show_how_names_are_written(make):
    library = make(entry(author="Pia Nord, Ola Berg"), entry(title="Tides", author="Ola Berg"))
    assert library.status().people == 2
    assert names(works(entry(author="Pia Nord, Ola Berg"))[0].authors) == ["Ola Berg Pia Nord"]


def test_an_edit_reads_no_sibling_again_unless_that_uses_what_changed(make, monkeypatch):
    def chapter(number):
        return (
            f"@article{{k{number}, title = {{Part {number}}}, journal = j{number}, year = 2000}}\n"
        )

    strings = "".join(f'@string{{j{n} = "Journal {"ABC"[n]}"}}\n' for n in range(3))
    library, read = make(strings, *map(chapter, range(3))), []
    monkeypatch.setattr(reading, "read_part", lambda job, run=reading.read_part: read.append(job.source) or run(job))  # fmt: skip
    (library.inbox / "1").write_text(chapter(0) + entry())
    library.refresh()
    assert set(read) == {"1"}
    (library.inbox / "0").write_text(strings.replace("Journal B", "Review B"))
    library.refresh()
    assert set(read) == {"0", "1", "2"} and library.search("review", kind="venue")
