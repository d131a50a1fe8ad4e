"""Each file in tests/cases stands for a kind of fault. The expectations are model-labelled."""

import json
import os

import pytest

from tests.helpers import CASES, MORE_CASES, names, publications

FOLDERS = {name: each for each in (CASES, MORE_CASES) for name in os.listdir(each)}
EXPECTED = {
    name: expected
    for folder in (CASES, MORE_CASES)
    for name, expected in json.loads((folder / "expected.json").read_text()).items()
}
# Unless expected.json or these tables say otherwise, a case has one record for each publication,
# one person for each name, and no problem.
RECORDS = {"json_bibbase_after_bibtex.txt": 2, "dup_re_prefix.bib": 2}
PEOPLE = {"bib_title_by_crossref.bib": 2}  # Its expected publications do not list the editor.
# The line of each problem, and a part of its message.
PROBLEMS = {
    "bib_broken_entry_in_middle.bib": [(7, "entry 'b' skipped: the title's brace")],
    "bib_strings_and_months.bib": [(5, "the macro 'nosuchmacro' is not defined")],
    "bib_crossref.bib": [(12, "the crossref 'absent' was not found")],
    "bib_missing_comma.bib": [(1, "comma that is missing before 'year'"), (6, "'local note 1' has spaces")],
    "bib_cp1252.bib": [(2, "Windows-1252 was assumed, which gives 'Mörlund'")],
    "rdf_d2r_damaged.ttl": [(None, "'Brav√©' as 'Bravé'"), (None, "unwrapped the DOI 10.5555/978-0-00_7")],
    "rdf_one_bad_iri.nt": [(2, "statement skipped: Invalid IRI")],
    "ris_control_character.ris": [(1, "replaced a control character")],
}  # fmt: skip


def fits(work, wanted):
    def options(name):
        return [wanted[name], *wanted.get(f"{name}_alternatives", ())]

    def arranged(people):
        return people if wanted.get("authors_ordered", True) else sorted(people)

    return all(
        (
            work.title.rstrip(".") in [title.rstrip(".") for title in options("title")],
            work.year in options("year"),
            arranged(names(work.authors)) in map(arranged, options("authors")),
            work.ordered == wanted.get("authors_ordered", True),
            work.truncated == wanted.get("authors_truncated", False),
            work.dois == ((wanted["doi"].lower(),) if wanted["doi"] else ()),
            "venue" not in wanted or work.venue in options("venue"),
            "editors" not in wanted or names(work.editors) == wanted["editors"],
            set(wanted.get("other_titles", ())) <= {title for title, _ in work.other_titles},
        )
    )


def count_names(wanted):
    return len({name for work in wanted for name in work["authors"] + work.get("editors", [])})


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_gives_its_expected_result(name, make):
    expected, library = EXPECTED[name], make()
    report = library.add(FOLDERS[name] / name, encoding=expected.get("encoding"))
    left = [each.work for each in publications(library)]
    for wanted in expected["publications"]:
        match = next((work for work in left if fits(work, wanted)), None)
        assert match, f"{wanted} is not among {left}"
        left.remove(match)
    assert left == []
    people = PEOPLE.get(name, count_names(expected["publications"]))
    records = RECORDS.get(name, len(expected["publications"]))
    assert report.people == expected.get("persons", people)
    assert report.records == expected.get("records", records)
    for problem, (line, text) in zip(report.problems, PROBLEMS.get(name, []), strict=True):
        assert problem.line == line and text in problem.message
    for first, last in (each["line_between"] for each in expected.get("diagnostics", ())):
        assert any(first <= (problem.line or 0) <= last for problem in report.problems)
    assert library.check() == []
