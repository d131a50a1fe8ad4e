"""The BibTeX that we write compiles, with the real programs."""

import json
import subprocess

import pytest

from kg import Library, create_app
from kg.clean.latex import from_latex
from kg.export.latex import typeset
from kg.jobs.exporting import bibliography
from tests.export.test_own_file import parsed
from tests.helpers import IS_THOROUGH, entry, exported, program, tex_package

NAMES = (
    "Per-Åke Larson",
    "Élodie Öberg",
    "Łukasz Şahin",
    "Nguyễn Văn Đào",
    "Ştefan Țuțu",
    "Çağrı Ærø",
    "Þór Dąb",
)
TITLE = "On α ≤ 10³ µm of CO₂ & “R&D” – 5°C × 2 <in> Łódź™ at 50%"


def compile_all(folder, text, styles):
    tex_package("biblatex")
    (folder / "refs.bib").write_text(text)
    for style in styles:
        is_biber = style == "biber"
        head = r"\usepackage{biblatex}\addbibresource{refs.bib}" if is_biber else ""
        tail = (
            r"\printbibliography"
            if is_biber
            else rf"\bibliographystyle{{{style}}}\bibliography{{refs}}"
        )
        body = rf"\begin{{document}}x\nocite{{*}}{tail}\end{{document}}"
        (folder / f"{style}.tex").write_text(rf"\documentclass{{article}}{head}{body}")
        latex = program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "-draftmode"
        for command in (latex, [program("biber" if is_biber else "bibtex")], latex):
            done = subprocess.run([*command, style], cwd=folder, capture_output=True)
            assert done.returncode == 0, (style, done.stdout.decode(errors="replace")[-700:])


def generated(library):
    with library._workspace.reading() as view:
        return "".join(bibliography(view.index.publications(), "bibtex"))


def test_names_and_symbols_compile(make, tmp_path):
    items = [
        {"id": str(n), "type": "article-journal", "title": f"{TITLE} {'IVX'[n % 3] * n}", "container-title": "Ébauches",
         "author": [dict(zip(("given", "family"), name.rsplit(" ", 1), strict=True))], "issued": {"date-parts": [[2000 + 3 * n]]}}
        for n, name in enumerate(NAMES)
    ]  # fmt: skip
    text = generated(make(json.dumps(items)))
    assert text.isascii()
    compile_all(tmp_path, text, ("plain", "abbrv", "alpha", "biber"))


@pytest.mark.parametrize(
    "text", [*NAMES, TITLE, "Lê Thị", "Dąbrowski in Þórshöfn", "Ελληνικά, Мир and 海"]
)
def test_latex_is_read_back(text):
    assert from_latex(typeset(text)).replace("₂", "2") == text.replace("₂", "2")


@pytest.mark.parametrize("name", ["dblp/bibtex/sigmod.bib.gz", "bibliometrics/scopus.bib.gz"])
def test_the_entries_for_real_files_compile(corpus, tmp_path, name):
    """biber is slow, so by default it gets only a sample. KG_EXAMPLES=400 gives it all."""
    (tmp_path / "kg.toml").write_text("store_graph = false")
    with Library(tmp_path) as library:
        library.add(corpus / name)
        text = generated(library)
    compile_all(tmp_path, text, ("plain", "abbrv", "alpha"))
    sample = "\n\n@".join(text.split("\n\n@")[:: 1 if IS_THOROUGH else 8])
    compile_all(tmp_path, sample, ("biber",))


def test_a_copied_entry_keeps_its_arxiv_id_and_its_others(make):
    library = make(entry(kind="misc", author="Smed, Johan and others", arxiv="2101.00001"))
    library.fix("k", authors="Jon Smed and others")
    (row,) = library.query("SELECT ?p { ?p a dblp:Publication }")
    copied = create_app(library).test_client().get(f"{row['p']}.bib").text
    (fields,) = parsed(copied).values()
    assert (fields["author"], fields["eprint"]) == ("Smed, Jon and others", "2101.00001")


@pytest.mark.parametrize("style", ["apa", "ieee", "acm", "nature", "chicago-author-date"])
def test_a_list_that_is_cut_short_is_cited_with_et_al(make, style):
    for authors in ("Smed, Johan", "Smed, Johan and Ek, Bo and Dal, Cy and Moen, Ida and Vik, Tor"):
        (reference,) = make(entry(author=f"{authors} and others")).cite(style=style)
        assert (
            reference.count("et al.") == 1 and "al.." not in reference and reference.isprintable()
        )


def test_a_books_count_of_pages_is_no_page(make):
    book = entry(kind="book", pages="320", series="Quay Studies", publisher="Quay Press")
    (reference,) = make(book).cite(style="ieee")
    assert "Quay Studies" in reference and "p. 320" not in reference


def test_a_key_of_csl_json_is_kept_or_listed(make, tmp_path):
    keys = "ABC2020", "müller_99", "two words"
    items = [{"id": key, "type": "book", "title": f"Book of {key}"} for key in keys]
    library = make(json.dumps(items))
    assert list(
        parsed(exported(library, "bibtex")).keys() & keys
    ) and "@book{müller_99," in exported(library, "bibtex")
    assert [
        "'two words' is now 'twowords'" in note
        for note in library.export(tmp_path / "a.bib", "bibtex")
    ] == [True]
