import os
import pty
import shutil
import subprocess

import pytest

from kg import Error, create_app
from tests.helpers import BASE, column, entry, kg, publications, quads
from tests.resolve.test_rules import PEOPLE, paper
from tests.servers import BIN

ALIKE = entry("a", pages="1--9", journal="Tides"), entry("b", pages="20--29", journal="Tides")


def test_a_merge_outlives_a_rebuild_redirects_and_is_undone_by_deleting_it(make):
    library = make(entry(doi="10.5555/a"), entry(doi="10.5555/b"))
    before = quads(library)
    assert library.merge("10.5555/a", "10.5555/b").publications == 1
    assert [merge.rule for merge in library.explain("10.5555/b").merges] == ["your decision"]
    shutil.rmtree(library.folder / "cache")
    assert library.status().publications == 1
    moved = create_app(library).test_client().get("/rec/doi/10_5555/b.ttl")
    assert (moved.status_code, moved.location) == (301, "/rec/doi/10_5555/a.ttl")
    (library.folder / "decisions.toml").write_text("")
    library.refresh()
    assert quads(library) == before


def test_a_split_and_a_fix_of_publications(make):
    library = make(entry("a"), entry("b"))
    assert library.split("0#a", "1#b").publications == 2
    library.fix("1#b", year=1999, title="Other", authors="Ren Sadowy; Mira Quellan")
    found = {(each.work.year, each.work.author_list) for each in publications(library)}
    assert found == {(2020, "Ilka Varnholt"), (1999, "Ren Sadowy, Mira Quellan")}
    assert library.check() == []


def test_people_are_merged_split_and_fixed(make):
    library = make(
        paper(1, "Ilka Varnholt") + paper(2, "Ilka Okonde") + entry(author="Ilka Varnholt")
    )
    assert library.merge("Ilka Varnholt", "Ilka Okonde").people == 1
    assert library.split("Ilka Varnholt", "Queue Lengths in Ferry Terminals").people == 2
    library.fix("Ilka Okonde", name="Ilka Varnholt-Okonde")
    assert column(library, PEOPLE) == ["Ilka Varnholt", "Ilka Varnholt-Okonde"]


def test_venues_are_merged_split_and_fixed(make):
    venues = ["Tides", "Ebbs", "J. Invent. Syst.", "Journal of Invented Systems"]
    library = make("".join(paper(at, "A", journal=name) for at, name in enumerate(venues)))
    assert library.merge("Tides", "Ebbs").venues == 2
    assert library.split(*venues[2:]).venues == 3
    library.fix("Ebbs", name="Tides and Ebbs")
    assert column(library, "top-venues", "name") == ["Tides and Ebbs", *venues[2:]]


def test_a_decision_that_no_longer_applies_is_reported(make):
    library = make(entry(doi="10.5555/a"), entry(doi="10.5555/b"))
    library.merge("10.5555/a", "10.5555/b")
    (problem,) = library.remove("1").problems
    assert str(problem).startswith("decisions.toml:3: this merge no longer applies")


def test_an_iri_that_a_better_source_retires_redirects(make):
    library = make(entry())
    (old,) = publications(library)
    (library.inbox / "dblp").write_text(entry("DBLP:journals/t/V20"))
    library.add(library.inbox / "dblp")
    assert library.explain(BASE + old.path).entity.iri == f"{BASE}rec/journals/t/V20"


def test_review_lists_doubts_as_csv(make):
    lines = kg("review", "-w", make(*ALIKE).folder).stdout.splitlines()
    assert len(lines) == 2 and lines[1].startswith('"publication","same title')
    assert "but different pages" in lines[1]


@pytest.mark.parametrize(("answer", "count"), [(b"m\n", 1), (b"a\n", 2)])
def test_review_asks_on_a_terminal(make, answer, count):
    library, (ours, theirs) = make(*ALIKE), pty.openpty()
    os.write(ours, answer)
    subprocess.run(
        [BIN / "kg", "review", "-w", library.folder],
        stdin=theirs,
        stdout=theirs,
        check=True,
        timeout=60,
    )
    shown = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    assert "1-9" in shown and "20-29" in shown
    assert (library.status().publications, library.doubts()) == (count, [])


def ris(title, author="Varnholt, Ilka", year=2020):
    return f"TY  - JOUR\nTI  - {title}\nAU  - {author}\nPY  - {year}\nER  - \n"


def edit(library, name, old, new):
    path = library.inbox / name
    path.write_text(path.read_text().replace(old, new))
    return library.refresh()


@pytest.mark.parametrize("text", [entry(), ris("Queue Lengths in Ferry Terminals")])
def test_a_split_of_a_person_outlives_a_fix_and_an_edit_of_the_title(make, text):
    library = make(text, entry("b", title="Counting Gulls by Radar"))
    assert library.split("Ilka Varnholt", "Queue Lengths in Ferry Terminals").people == 2
    assert library.fix("Queue Lengths in Ferry Terminals", title="Waiting for Boats").people == 2
    report = edit(library, "0", "Terminals", "Terminals: A Survey")
    assert (report.people, report.problems) == (2, [])
    assert library.explain("Waiting for Boats").fields["year"] == "2020"


def test_an_old_decision_by_title_outlives_a_fix_and_an_edit(make):
    library = make(entry(), entry("b", title="Counting Gulls by Radar"))
    terms = [
        "Ilka Varnholt @ Counting Gulls by Radar",
        "Ilka Varnholt @ Queue Lengths in Ferry Terminals",
    ]
    (library.folder / "decisions.toml").write_text(f"[[split]]\npeople = {terms}\n")
    assert library.refresh().people == 2
    assert library.fix("1#b", title="Birds").people == 2
    assert edit(library, "0", "Queue", "On Queue").people == 2


def test_a_fix_does_not_pass_to_another_record_when_its_own_is_deleted(make):
    first, second = ris("Queues of Ferries", year=2018), ris("Queues of Ferries Revisited")
    library = make(first + second)
    library.fix("Queues of Ferries", volume="7")
    (problem,) = edit(library, "0", first, "").problems
    assert "no longer applies" in problem.message
    assert [each.work.volume for each in publications(library)] == [""]


def test_a_journal_and_a_conference_of_one_name_can_be_told_apart(make):
    library = make(
        entry("a", title="Silt", journal="Tides")
        + entry("b", "inproceedings", title="Gulls", booktitle="Tides")
    )
    journal, conference = sorted(
        column(library, "top-venues"), key=lambda v: "(" in library.explain(v).entity.label
    )
    library.fix(journal, name="Ebb")
    assert column(library, "top-venues", "name").count("Ebb") == 1
    assert library.merge(journal, conference).venues == 1


def test_a_venue_in_capitals_takes_its_label_from_any_other_spelling(make):
    shouted = (entry(f"k{n}", title=f"Tide {n}", journal="VALUE IN TIDES") for n in range(9))
    library = make("".join(shouted) + entry(journal="Value in Tides"))
    assert column(library, "top-venues", "name") == ["Value in Tides"]


@pytest.mark.parametrize(
    ("decide", "cause"),
    [
        (lambda it: it.merge("10.5555/1", "10.5555/1"), "nothing to merge"),
        (lambda it: it.split("10.5555/1"), "nothing to split"),
        (lambda it: it.split("Ren Sadowy"), "two of the names"),
        (lambda it: it.split("Ren Sadowy", "10.5555/2"), "has not signed"),
        (lambda it: it.split("Ren Sadowy", "10.5555/1"), "with no publication"),
        (lambda it: it.fix("10.5555/1", doi="10.5555/2"), "has that DOI"),
        (lambda it: it.fix("10.5555/1", colour="red"), "no field 'colour'"),
        (lambda it: it.fix("10.5555/1"), "needs a field"),
        (lambda it: it.fix("10.5555/1", year="soon"), "four digits"),
        (lambda it: it.merge("10.5555/1", "Ren Sadowy"), "only one kind"),
    ],
)
def test_a_wrong_decision_is_refused_and_not_written(make, decide, cause):
    library = make(paper(1, "Ren Sadowy") + paper(2, "Ada Lind"))
    with pytest.raises(Error, match=cause):
        decide(library)
    assert not (library.folder / "decisions.toml").exists()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"key": "journals/td/V20"}, {"key": "journals/ebb/V20"}),
        ({"issn": "1532-4435"}, {"issn": "0885-6125"}),
    ],
)
def test_a_decision_on_identified_venues_outlives_their_renaming(make, one, other):
    library = make(entry(journal="Tides", **one), entry(title="Gulls", journal="Ebb", **other))
    library.merge("Tides", "Ebb")
    edit(library, "0", "Tides", "Tidal Letters")
    assert (library.status().venues, library.problems()) == (1, [])
