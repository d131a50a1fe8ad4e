"""Each file in tests/cases stands for a kind of fault. The expectations are model-labelled."""

import json

import pytest

from tests.helpers import CASES, names, publications

EXPECTED = json.loads((CASES / "expected.json").read_text())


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


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_gives_its_expected_result(name, make):
    expected, library = EXPECTED[name], make()
    report = library.add(CASES / name, encoding=expected.get("encoding"))
    left = [each.work for each in publications(library)]
    for wanted in expected["publications"]:
        match = next((work for work in left if fits(work, wanted)), None)
        assert match, f"{wanted} is not among {left}"
        left.remove(match)
    assert left == []
    assert report.people == expected.get("persons", report.people)
    assert report.records == expected.get("records", report.records)
    for first, last in (each["line_between"] for each in expected.get("diagnostics", ())):
        assert any(first <= (problem.line or 0) <= last for problem in report.problems)
    assert library.check() == []
