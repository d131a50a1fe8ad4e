"""What nothing changed comes back as it came, byte for byte."""

import difflib
import gzip
import io
import random
import re

import pytest

from kg import Library
from tests.export.test_own_file import parsed
from tests.helpers import IS_THOROUGH, entry, exported, seeds

TITLES = "Ropes under Load", "Salt in Old Bilges", "Why Ferries Wait", "Gulls of Malmö", "Fog Horns"


def own_bytes(library, source):
    library.export(out := io.BytesIO(), "bibtex", source=source)
    return out.getvalue()


def changed_lines(old, new):
    lines = difflib.diff_bytes(difflib.unified_diff, old.splitlines(), new.splitlines(), n=0)
    return [line for line in list(lines)[2:] if not line.startswith(b"@@")]


def laid_out(chance):
    """Gives a file in one of the ways that people and their programs write BibTeX."""
    pick, entries = chance.choice, []
    for number, title in enumerate(TITLES):
        case, quoted = pick((str.lower, str.upper, str.capitalize)), pick(('"{}"', "{{{}}}")).format
        fields = {"author": quoted(f"Lund, Ana and\n      Ek{'x' * number}, Bo"), "title": quoted(title),
                  "journal": pick(("tides", quoted("Ebbs"))), "year": pick(("2001", quoted("2001"))),
                  "volume": quoted(str(number + 1))}  # fmt: skip
        width, gap = pick((0, 9)), pick(("=", " = "))
        lines = [f"{case(n):{width}}{gap}{v}" for n, v in chance.sample(list(fields.items()), 5)]
        joint = pick((",\n  ", ",\n\t", "\n  , ", ", ", ", % checked\n  "))
        opening, closing = pick(("{}", "()"))
        end = pick(("", ",", "\n", ",\n", ", % last\n"))
        entries.append(
            f"@{case('article')}{opening}k{number}{joint}{joint.join(lines)}{end}{closing}"
        )
    between = (
        "\n",
        "\n\n\n",
        "\n% Read again.\n",
        "\n@comment{x}\n",
        "\n@book{bad, title = {Open,\n\n",
    )
    text = '@String{tides = "Tides"}\n' + "".join(text + pick(between) for text in entries)
    encoding = pick(("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    return text.replace("\n", pick(("\n", "\r\n"))).encode(encoding), encoding


def entries_in(data, encoding):
    text = re.sub(r"% \w+|@book\{bad.*", "", data.decode(encoding))
    return {key: {n.lower(): v for n, v in fields.items()} for key, fields in parsed(text).items()}


@pytest.mark.parametrize("seed", seeds(12))
def test_a_fix_changes_its_own_field_in_any_layout(tmp_path, seed):
    chance = random.Random(seed)
    data, encoding = laid_out(chance)
    (tmp_path / "a.bib").write_bytes(data)
    expected = entries_in(data, encoding)
    with Library(tmp_path / "w") as library:
        library.add(tmp_path / "a.bib")
        assert own_bytes(library, "a.bib") == data
        library.fix("k0", title="Hitches under Load")
        assert own_bytes(library, "a.bib").decode(encoding) == data.decode(encoding).replace(
            "Ropes", "Hitches"
        )
        library.fix("k1", pages="1-9", issue="2")
        library.fix("k2", volume="")
        library.fix("k3", volume="", pages="4")
        library.fix("k4", authors="Ana Lund; Bo Åker")
        new = own_bytes(library, "a.bib")
    expected["k0"]["title"] = "Hitches under Load"
    expected["k1"] |= {"pages": "1--9", "number": "2"}
    expected["k3"]["pages"] = "4"
    expected["k4"]["author"] = r"Lund, Ana and {\AA}ker, Bo"
    del expected["k2"]["volume"], expected["k3"]["volume"]
    assert entries_in(new, encoding) == expected
    assert new[:3] == data[:3] and (b"\r" in data) == (b"\r" in new)
    assert not re.search(r"(?<!\r)\n", new.decode(encoding)) or b"\r" not in data


def test_a_new_field_follows_its_entrys_style(make):
    library = make('@ARTICLE{k,\n\tTITLE   = "Ropes",\n\tJOURNAL = "Tides" % sic\n}\n')
    library.fix("k", pages="1-9")
    assert exported(library, "bibtex", source="0") == (
        '@ARTICLE{k,\n\tTITLE   = "Ropes",\n\tJOURNAL = "Tides", % sic\n\tPAGES   = "1--9"\n}\n'
    )


def test_twins_and_odd_names_in_the_same_file_are_left_alone(make):
    text = entry("a", author="Lund, Ada, Tor Vik and Holm, Eva", doi="10.5555/a") + entry(
        "b", author="Lund, Ada", pages="1--9", doi="10.5555/a", options="skipbib=1", related="a"
    )
    library = make(text)
    assert exported(library, "bibtex", source="0") == text
    assert not {"options", "related"} & parsed(exported(library, "bibtex"))["a"].keys()


@pytest.mark.parametrize("folder", ["wide/bibtex", "hand-kept", "other-fields"])
def test_other_peoples_files_come_back(corpus, tmp_path, folder):
    """Each file has a workspace to itself, or the others would complete it."""
    (tmp_path / "kg.toml").write_text("store_graph = false")
    paths = sorted((corpus / folder).rglob("*.bib*"))
    with Library(tmp_path) as library:
        # A third of the smaller ones, unless KG_EXAMPLES asks for more.
        for path in paths if IS_THOROUGH else [p for p in paths if p.stat().st_size < 60_000][::3]:
            data = path.read_bytes()
            data = gzip.decompress(data) if path.suffix == ".gz" else data
            if not re.search(rb"(?i)@(article|inproceedings|book|misc)", data):
                continue
            library.add(path, name="own")
            assert own_bytes(library, "own") == data, path
            with library._workspace.reading() as view:
                papers = view.index.publications()
                paper = next(p for p in papers if p.work.year and not p.records[1:])
            library.fix(paper.path, year=1777)
            lines = changed_lines(data, own_bytes(library, "own"))
            assert 0 < len(lines) <= 2 and b"1777" in lines[-1], path
            library.undo()
            library.remove("own")


def test_decisions_hold_after_a_source_is_replaced_by_its_export(tmp_path):
    text = entry("a", title="Ropes", author="Lund, A. and Ek, Bo", journal="J. Tid.") + entry(
        "b", title="Salt in Bilges", author="Zed Quill", journal="J. Tid.", year=1999
    ) + entry("c", title="Brine below Deck", author="Zed Quill", year=1999)  # fmt: skip
    (file := tmp_path / "a.bib").write_text(text)
    with Library(tmp_path / "w") as library:
        library.add(file)
        library.fix("a", title="Hitches that Hold", year=2011)
        library.fix("Bo Ek", name="Bosse Strand", orcid="0000-0002-1825-0097")
        library.fix("a", pages="1-9")
        library.fix("J. Tid.", name="Ebb and Flow")
        library.merge("b", "c")
        said = "SELECT ?t ?v ?n ?o { ?p kg:title ?t ; kg:venue/rdfs:label ?v ; dblp:authoredBy ?a . ?a rdfs:label ?n OPTIONAL { ?a dblp:orcid ?o } } ORDER BY ?n"
        before = list(library.query(said))
        for options in ({"source": "a.bib"}, {}):
            library.export(file, "bibtex", replace=True, **options)
            library.refresh()
            assert not [problem for problem in library.problems() if "decisions" in str(problem)]
            assert list(library.query(said)) == before
        assert "Strand, Bosse" in file.read_text() and "J. Tid." not in file.read_text()


def test_a_renamed_venue_reaches_the_entries_that_only_name_it(make):
    titles = "Tide Talks", "Tide Talks", "Proceedings of Tide Talks 2020"
    library = make("".join(entry(f"k{n}", "inproceedings", title=TITLES[n], booktitle=b) for n, b in enumerate(titles)))  # fmt: skip
    report = library.fix("Tide Talks", name="Ebb Days")
    assert "changes in 2 entries, and not in 1 entry" in report.decided[-1]
    for options in ({"source": "0"}, {"keys": "generated"}):
        new = parsed(exported(library, "bibtex", **options))
        assert [fields["booktitle"] for fields in new.values()] == [
            "Ebb Days",
            "Ebb Days",
            titles[2],
        ]
