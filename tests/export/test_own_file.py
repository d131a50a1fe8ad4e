"""The BibTeX export can take the place of the user's own files."""

import gzip
import io
import json
import re
import subprocess

import pytest
from pybtex import errors
from pybtex.database.input.bibtex import Parser

from kg import Error, Library
from tests.helpers import entry, exported, kg, program, tex_package

OWN = r"""% Encoding: Cp1252
% The group's papers

@preamble{"\newcommand{\tide}{Tide}"}
@string{quay = "Quay" # " Press"}
@string{unused = jun # "~3"}

@mvbook{Works, author = {Lund, Ana}, title = {Collected {K}nots}, date = {1896/1954},
  translator = {Ek, Bo}, publisher = quay, location = {Bergen}, volumes = 9}

@collection{Sea, editor = {Dal, Cy}, title = {The \tide{} and the Sea}, booktitle = {The Sea}, year = 2001}

% Read this one again.
@incollection{part, author = {Zhang*, Wei and Ek*, Bo}, title = {Ropes under Load}, crossref = {Sea},
  note = {See \cite[3]{twin,Works}}, month = mar}

@article{first, author = {Moen, I.}, title = {Why Ferries Wait}, journaltitle = {Tides},
  date = {2015-03-02}, annote = {Mine}}

@article{twin, author = {Moen, Ida}, title = {Why Ferries Wait}, journal = {Tides}, year = 2015,
  pages = {1--9}, doi = {10.5555/wait}, annote = {Yours}}

@book{O'Dell(87), author = {O'Dell, Pat}, title = {Masts}, year = 1987}

@review{view, author = {Ana Lund, Bo Ek, Cy Dal, Ida Moen}, title = {On a Paper of Moen's}, date = 2016,
  journaltitle = {Ebbs}, related = {twin}, relatedtype = {reviewof}}

@set{both, entryset = {twin,view}}

@comment{jabref-meta: databaseType:biblatex;}
"""
KEYS = ["Works", "Sea", "part", "first", "twin", "view", "both", "O'Dell(87)"]


def parsed(text):
    """By an independent parser, with the macros expanded."""
    with errors.capture():
        entries = Parser(person_fields=()).parse_string(text).entries
    return {key: {"@": each.type, **each.fields} for key, each in entries.items()}


def notes_of(library, **options):
    return library.export(io.BytesIO(), "bibtex", **options)


def undefined(folder, text, keys):
    """Gives the keys that biber does not find, and those that BibTeX does not."""
    tex_package("biblatex")
    (folder / "refs.bib").write_text(text)
    cites = "".join(f"\\nocite{{{key}}}\n" for key in keys)
    head = r"\documentclass{article}\usepackage{biblatex}\addbibresource{refs.bib}"
    (folder / "a.tex").write_text(f"{head}\\begin{{document}}x\n{cites}\\end{{document}}")
    aux = cites.replace("nocite", "citation") + "\\bibstyle{plain}\n\\bibdata{refs}\n"
    (folder / "b.aux").write_text(aux)
    logs = []
    for name, *arguments in (
        ("pdflatex", "-interaction=batchmode", "a"),
        ("biber", "a"),
        ("bibtex", "b"),
    ):
        done = subprocess.run([program(name), *arguments], cwd=folder, capture_output=True)
        logs.append(done.stdout.decode(errors="replace"))
        assert done.returncode == 0, logs[-1]
    return [set(re.findall(r"find a database entry for .(\S+)['\"]", log)) for log in logs[1:]]


def test_an_entry_that_merged_with_nothing_is_as_it_was(make):
    text = exported(make(OWN), "bibtex")
    old, new = parsed(OWN), parsed(text)
    assert [new[key] for key in ("Works", "Sea")] == [old[key] for key in ("Works", "Sea")]
    assert new["part"] == old["part"] | {"note": r"See \cite[3]{first,Works}"}
    for kept in ("% The group's papers", "% Read this one again.\n\n@incollection", "publisher = quay",
                 "@string{unused = jun # {~3}}", r"\newcommand{\tide}", "jabref-meta"):  # fmt: skip
        assert kept in text
    assert "Cp1252" not in text and list(new).index("part") < list(new).index("Sea")


def test_merged_entries_keep_the_first_key_and_lose_nothing(make):
    library = make(OWN)
    new = parsed(exported(library, "bibtex"))
    assert new["first"] == {
        "@": "article", "author": "Moen, Ida", "title": "Why Ferries Wait", "journaltitle": "Tides",
        "date": "2015-03-02", "annote": "Mine", "pages": "1--9",
        "doi": "10.5555/wait", "ids": "twin",
    }  # fmt: skip
    assert (new["view"]["related"], new["both"]["entryset"]) == ("first", "first,view")
    assert notes_of(library)[1:] == [
        "0: 'twin' is now 'first'; biber finds it in the ids, but BibTeX does not",
        "repaired: view: wrote the authors with 'and' between them",
    ]
    assert "% twin in 0 is the same work, and said:\n%   annote = {Yours}\n" in exported(
        library, "bibtex"
    )


@pytest.mark.parametrize("keys", ["own", "generated"])
def test_exporting_the_export_changes_nothing(make, keys):
    text = exported(make(OWN, "title,authors,year\nSalt,Palm Eva,2001"), "bibtex", keys=keys)
    assert exported(make(text), "bibtex") == text


def test_latex_finds_every_key(make, tmp_path):
    assert undefined(tmp_path, exported(make(OWN), "bibtex"), KEYS) == [set(), {"twin"}]


def test_a_groups_file_compiles_and_keeps_its_fields(corpus, tmp_path):
    source = corpus / "hand-kept" / "speech-lab.bib"
    with Library(tmp_path / "w") as library:
        library.add(source)
        text, notes = exported(library, "bibtex"), notes_of(library)
    merged = {re.search("'(.*?)'", note)[1] for note in notes if "ids" in note}
    by_biber, by_bibtex = undefined(tmp_path, text, parsed(source.read_text()))
    assert by_biber == set() and by_bibtex <= merged


def test_a_biblatex_file_comes_back_with_its_types_and_ranges(corpus, tmp_path):
    source = corpus / "other-fields" / "indology.bib.gz"
    (tmp_path / "kg.toml").write_text("store_graph = false")
    with Library(tmp_path) as library:
        library.add(source)
        new = parsed(exported(library, "bibtex"))
    old = parsed(gzip.decompress(source.read_bytes()).decode())
    alone = [key for key in old if key in new and "ids" not in new[key]]
    assert len(alone) > 5000 and sum(old[key] != new[key] for key in alone) < 25
    assert all(old[key].get(name) == new[key].get(name) for key in alone for name in ("@", "date"))


def test_generated_keys_reach_the_fields_that_name_keys(make):
    new = parsed(exported(make(OWN), "bibtex", keys="generated"))
    named = [its[name] for its in new.values() for name in ("crossref", "related") if name in its]
    assert len(named) == 2 and set(named) < new.keys() and set(KEYS) & new.keys() == {"both"}


def test_a_clash_of_keys_or_macros_is_settled_by_the_sources_names(make):
    files = {
        name: f'@string{{j = "{journal}"}} @article{{{key}, title = {{{title}}}, journal = j, year = 2020}}'
        for name, key, title, journal in (("a", "k", "Ropes", "Tides"), ("b", "k", "Salt", "Ebbs"), ("c", "K", "Fog", "Tides"))
    }  # fmt: skip
    library = make(files=files)
    text = exported(library, "bibtex")
    assert text == exported(make(files=dict(reversed(files.items()))), "bibtex")
    new = parsed(text)
    assert new["k"]["title"] == "Ropes" and [e["journal"] for e in new.values()] == [
        "Tides",
        "Ebbs",
        "Tides",
    ]
    assert [e.get("ids") for e in new.values()] == [None, None, "K"]
    assert "since another work has that key" in notes_of(library)[0]


def test_a_part_brings_what_it_names(make):
    library = make(OWN)
    text = exported(
        library, "bibtex", query="publications-by-author", parameters={"author": "Wei Zhang"}
    )
    new = parsed(text)
    assert list(new) == ["part", "Sea", "first", "Works"] and "unused" not in text
    assert re.search(r"(?s)@collection.*?2001\}", OWN)[0] in text


def test_a_broken_entry_is_kept_as_a_comment(make):
    text = exported(
        make("@article{bad,\n title = {Open,\n year = 2001\n\n" + entry("good")), "bibtex"
    )
    assert "% (at)article{bad,\n%  title = {Open," in text and list(parsed(text)) == ["good"]


def test_a_fix_changes_only_its_field(make):
    library = make(OWN)
    library.fix("Works", title="Collected Hitches")
    library.fix("twin", doi="", year="2014")
    new = parsed(exported(library, "bibtex"))
    assert new["Works"] == parsed(OWN)["Works"] | {"title": "Collected Hitches"}
    assert new["first"]["date"] == "2014-03-02" and "doi" not in new["first"]


def test_a_manuscripts_file_is_completed_under_its_own_keys(make):
    manuscript = (
        entry("q", author="Varnholt, I.", journal="Tides")
        + entry("q2", author="Varnholt, I.", journal="Tides")
        + entry("lone", title="Salt in Bilges")
        + entry("pre", title="Backpressure at High Water", journal="arXiv", year=2019)
    )
    better = entry("a", journal="Tides", pages="1--9", doi="10.5555/q", annote="Private", abstract="Long") + entry(
        "b", title="Backpressure at High Water", journal="Ebbs", doi="10.5555/b", pages="4--5"
    )  # fmt: skip
    library = make(files={"paper.bib": manuscript, "field.bib": better})
    done = kg("-w", library.folder, "export", "--source", "paper.bib", "-f", "bibtex")
    new = parsed(done.stdout)
    gained = {"author": "Varnholt, Ilka", "pages": "1--9", "doi": "10.5555/q"}
    assert new == {
        key: its | (gained if key[0] == "q" else {}) for key, its in parsed(manuscript).items()
    }
    assert done.stderr.splitlines() == [
        *(
            f"changed: {key}: author ('Varnholt, I.' → 'Varnholt, Ilka'), pages added, doi added"
            for key in ("q2", "q")
        ),
        *(f"entered twice: {key}: q, q2 are one work" for key in ("q2", "q")),
        "matched nothing: lone",
        "published since: pre: 'Backpressure at High Water', Ebbs, 2020, 10.5555/b",
    ]
    assert [each["id"] for each in json.loads(exported(library, "csl", source="paper.bib"))] == [
        *new
    ]
    with pytest.raises(Error, match="no source 'papre'"):
        exported(library, "bibtex", source="papre")


def test_other_formats_keep_keys_translators_and_ranges(make):
    (item,) = (e for e in json.loads(exported(make(OWN), "csl")) if e["id"] == "Works")
    assert item["issued"] == {"date-parts": [[1896], [1954]]}
    new = parsed(exported(make(json.dumps([item])), "bibtex"))["Works"]
    assert (new["date"], new["translator"]) == ("1896/1954", "Ek, Bo")


def test_an_equal_does_not_overrule_an_entry_but_its_words_are_kept(make):
    kept = entry(
        "a",
        "inproceedings",
        title="Events in Nerve Sets and Automata",
        booktitle="AAAI",
        doi="10.5555/n",
    )
    other = entry(
        "b",
        title="Events in Nerve Nets and Automata",
        journal="AAAI",
        volume=3,
        pages="1--9",
        doi="10.5555/n",
    )
    new = parsed(text := exported(make(kept + other), "bibtex"))["a"]
    assert (
        parsed(kept)["a"].items() < new.items() and not {"journal", "volume", "pages"} & new.keys()
    )
    assert (
        "%   title = {Events in Nerve Nets and Automata}" in text and "%   pages = {1--9}" in text
    )


def test_a_name_keeps_the_accents_that_a_better_source_lacks(make):
    dblp = '<dblp><article key="journals/t/V20"><author>Ugur Sel</author><author>Ilka Varnholt</author><title>Queue Lengths in Ferry Terminals.</title><year>2020</year></article></dblp>'
    text = exported(make(entry(author="Sel, Uğur and Varnholt, I."), dblp), "bibtex", source="0")
    assert parsed(text)["k"]["author"] == "Sel, Uğur and Varnholt, Ilka"


def test_mendeleys_types_are_entries(make):
    library = make(entry(kind="book_section", booktitle="Quays", year="in press"))
    assert library.cite()[0].startswith(
        "Varnholt, I. (in press). Queue Lengths in Ferry Terminals. In Quays"
    )


def test_a_control_character_does_not_reach_biber(make):
    assert "ne susent pas" in exported(make(entry(abstract="ne su\x1esent pas")), "bibtex")


def test_garbled_text_stays_as_it_can_be_repaired(make):
    assert "Ã\x89cole" in exported(make(entry(annote="Ã\x89cole")), "bibtex")
