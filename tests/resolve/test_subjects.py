"""A decision stays with what it was made about, or is reported as lapsed."""

import pytest

from kg.store.decisions import DecisionsFile
from kg.web.workbench.pairs import open_merges
from tests import formats
from tests.helpers import entry, exported, kg, publications
from tests.resolve.test_decisions import ALIKE, edit, ris

ASPIRIN = "Effects of aspirin on stroke outcomes"


def rewrite(library, text, name="0"):
    (library.inbox / name).write_text(text)
    return library.refresh()


def typed(library, text):
    (library.folder / "decisions.toml").write_text(text)


def by_title(library, value=lambda each: each.work.volume):
    return {each.work.title: value(each) for each in publications(library)}


def authors(library):
    return by_title(library, lambda each: each.authors[0])


def signed(title, names, key=None, **more):
    return entry(key or title.replace(" ", ""), title=title, author=names, **more)


@pytest.mark.parametrize("writer", [formats.table, formats.ris, formats.bibtex])
def test_decisions_follow_their_papers_into_another_order(make, writer):
    papers = [formats.paper(number) for number in (1, 2, 4, 5, 7, 8)]
    library = make(writer(papers))
    library.merge(papers[1].title, papers[2].title)
    library.fix(papers[0].title, title="Mended")
    assert not rewrite(library, writer(papers[::-1])).problems
    assert by_title(library)["Mended"] == "1"
    assert len({library.explain(p.title).entity for p in papers[3:]}) == 3
    (merged,) = (each for each in publications(library) if len(each.records) == 2)
    assert {each.title for each in merged.fingerprints} == {papers[1].title, papers[2].title}


def test_a_fix_follows_its_entry_among_others_of_one_key(make):
    first, second = (entry("k", title=title) for title in ("Silt in Harbours", "Gulls by Radar"))
    library = make(first + second)
    library.fix("Gulls by Radar", volume="7")
    rewrite(library, second + first)
    assert by_title(library) == {"Silt in Harbours": "", "Gulls by Radar": "7"}


@pytest.mark.parametrize(
    ("own", "other", "is_later"),
    [
        ({}, {"title": ASPIRIN.replace("aspirin", "heparin")}, False),
        ({}, {"title": ASPIRIN.replace("aspirin", "heparin")}, True),
        ({"doi": "10.5555/a"}, {"title": "Gulls by Radar", "doi": "10.5555/a"}, True),
        ({"journal": "Tides"}, {"journal": "Stroke Letters", "year": 2022}, True),
        ({"journal": "Tides", "pages": "1--9"}, {"journal": "Tides", "pages": "20--29"}, False),
    ],
)
def test_a_fix_of_a_deleted_paper_lands_on_no_other(make, own, other, is_later):
    rest = entry("a", **{"title": ASPIRIN} | other)
    library = make(entry("a", title=ASPIRIN, **own) + ("" if is_later else rest))
    library.fix("0#a", volume="7")
    (problem,) = rewrite(library, rest).problems
    assert f"this fix no longer applies: '{ASPIRIN}' is gone" in problem.message
    assert [each.work.volume for each in publications(library)] == [""]


@pytest.mark.parametrize(
    "change",
    [
        {"title": ASPIRIN[:-1]},
        {"year": 2021},
        {"doi": "10.5555/a"},
        {"pages": "1--8"},
        {"author": "Varnhold, I."},
    ],
)
def test_a_fix_outlives_an_ordinary_edit_under_another_key(make, change):
    fields = {"title": ASPIRIN, "journal": "Tides", "pages": "1--9"}
    library = make(entry("a", **fields))
    library.fix("0#a", volume="7")
    assert not rewrite(library, entry("z", **fields | change)).problems
    assert [each.work.volume for each in publications(library)] == ["7"]


def test_the_same_file_under_another_name_keeps_its_decisions(make):
    library = make("".join(ALIKE))
    library.merge("0#a", "0#b")
    library.remove("0")
    (again := library.inbox / "scopus (1).bib").write_text("".join(ALIKE))
    report = library.add(again)
    assert (report.publications, report.problems) == (1, [])


def test_a_merge_of_initials_takes_no_later_namesake_along(make):
    library = make(
        signed("Silt", "Ilka Varnholt and Ada Lind")
        + signed("Gulls", "Ingo Varnholt and Ren Sadowy")
        + signed("Ropes", "I. Varnholt and Mira Quellan")
    )
    library.merge("I. Varnholt", "Ilka Varnholt")
    later = signed("Radar", "I. Varnholt and Ren Sadowy") + signed("Buoys", "I. Varnholt")
    edit(
        library,
        "0",
        "@article{Silt",
        later + signed("Knots", "I. Varnholt and Mira Quellan") + "@article{Silt",
    )
    who = authors(library)
    assert who["Silt"] == who["Ropes"] == who["Knots"] != who["Gulls"] == who["Radar"]
    assert who["Buoys"] not in (who["Silt"], who["Gulls"])


def test_a_merge_of_two_names_takes_later_papers_of_both_along(make):
    library = make(signed("Silt", "Ilka Varnholt") + signed("Gulls", "Ilka Okonde"))
    library.merge("Ilka Varnholt", "Ilka Okonde")
    later = signed("Radar", "Ilka Okonde") + signed("Buoys", "Ilka Varnholt")
    assert edit(library, "0", "@article{Silt", later + "@article{Silt").people == 1


@pytest.mark.parametrize("titles", [["Radar", "Buoys", "Knots"], ["Silt", "Gulls", "Knots"]])
def test_a_merged_name_swallows_none_of_dblps_namesakes(make, titles):
    library = make(
        signed("Silt", "Jun Chen", doi="10.5555/Silt")
        + signed("Gulls", "Junwei Chan", doi="10.5555/Gulls")
    )
    library.merge("Jun Chen", "Junwei Chan")
    records = (
        f'<article key="journals/t/C{n}"><author>Jun Chen 000{n}</author><title>{title}.</title>'
        f"<year>2020</year><ee>https://doi.org/10.5555/{title}</ee></article>"
        for n, title in enumerate(titles, 1)
    )
    (library.inbox / "dblp").write_text(f"<dblp>{''.join(records)}</dblp>")
    library.add(library.inbox / "dblp")
    assert len({authors(library)[title] for title in titles}) == 3


def test_merging_two_papers_leaves_their_venues_apart(make):
    library = make(
        signed("Silt", "A Lind", journal="Tides", issn="1532-4435")
        + signed("Gulls", "A Lind", journal="Ebb Letters", issn="0885-6125")
        + signed("Ropes", "A Lind", journal="Tides")
        + signed("Knots", "A Lind", journal="Ebb Letters")
    )
    report = library.merge("Silt", "Gulls")
    assert (report.publications, report.venues) == (3, 2)


def test_a_fix_follows_a_fix_of_the_doi(make):
    library = make(entry())
    library.fix("Queue Lengths in Ferry Terminals", doi="10.5555/new")
    assert not library.fix("10.5555/new", volume="7").problems
    with (library.folder / "decisions.toml").open("a") as file:
        file.write('[[fix]]\npublications = "doi:10.5555/new"\nissue = "2"\n')
    assert not library.refresh().problems
    assert [(each.work.volume, each.work.issue) for each in publications(library)] == [("7", "2")]


def test_papers_that_are_split_off_together_go_to_one_namesake(make):
    library = make("".join(signed(t, "Ilka Varnholt") for t in ("Silt", "Gulls", "Ropes", "Knots")))
    assert library.split("Ilka Varnholt", "Gulls", "Ropes", "Knots").people == 2
    assert len({authors(library)[title] for title in ("Gulls", "Ropes", "Knots")}) == 1


def test_two_authors_of_one_name_are_told_apart_and_both_kept(make):
    library = make(entry(author="Wei Wang and Ada Lind and Wei Wang"))
    (paper,) = publications(library)
    library.fix(paper.authors[2], affiliation="Quay Lab")
    assert [library.explain(at).entity.detail.endswith("Lab") for at in paper.authors] == [0, 0, 1]
    library.fix(paper.path, authors="Wei Wang; Ada Lund; Wei Wang")
    assert publications(library)[0].work.author_list == "Wei Wang, Ada Lund, Wei Wang"


def test_a_sheet_may_change_its_answer(make):
    library = make(*ALIKE)
    listed = kg("review", "-w", library.folder).stdout.rstrip().removesuffix('""')
    for answer, count in (("same", 1), ("different", 2), ("different", 2), ("same", 1)):
        (sheet := library.inbox / "sheet.csv").write_text(listed + answer)
        assert library.review(sheet).publications == count
        assert len(DecisionsFile(library.folder).decisions) == 1


def test_a_third_record_goes_with_the_side_that_it_fits(make):
    library = make(entry("a"), entry("b", doi="10.5555/b"), entry("c", doi="10.5555/b"))
    assert library.split("0#a", "1#b").publications == 2
    assert sorted(sorted(each.records) for each in publications(library)) == [
        ["0#a"],
        ["1#b", "2#c"],
    ]


def test_a_typed_decision_gets_its_subject_before_the_sources_change(make):
    first, second = ris("Silt in Harbours"), ris("Gulls by Radar")
    library = make(entry("a", title="Silt in Harbours") + entry("b", title="Gulls by Radar"))
    typed(
        library, '[[fix]]  # Checked.\npublications = "0#a"\nvolume = "7"  # In print.\n\n# More.\n'
    )
    rewrite(library, entry("b", title="Silt in Harbours") + entry("a", title="Gulls by Radar"))
    assert by_title(library) == {"Silt in Harbours": "7", "Gulls by Radar": ""}
    assert (library.folder / "decisions.toml").read_text() == (
        '[[fix]]  # Checked.\npublications = "0#a"\nvolume = "7"  # In print.\n'
        'about."0#a" = ["Varnholt 2020: Silt in Harbours"]\n\n# More.\n'
    )
    assert not rewrite(library, second + first).problems


@pytest.mark.parametrize(
    "decision",
    [
        'publications = "doi:10.5555/a"\nvolume = "7"',
        'people = "Wei Wang"\nname = "Wei Wong"',
        'publications = "0#z"\nvolume = "7"',
    ],
)
def test_a_typed_decision_that_fits_several_or_a_key_that_is_gone_is_not_guessed(make, decision):
    text = signed("Silt", "Wei Wang and Wei Wang", doi="10.5555/a")
    library = make(text + signed("Gulls by Radar", "Ada Lind", doi="10.5555/a"))
    before = exported(library)
    typed(library, f"[[fix]]\n{decision}\n")
    (problem,) = library.refresh().problems
    assert "did not name exactly one" in problem.message and exported(library) == before
    assert rewrite(library, text.replace("{Silt,", "{z,")).problems == [problem]


def test_inline_decisions_are_pinned_too(make):
    library = make(*ALIKE)
    typed(library, '# Mine.\nmerge = [{publications = ["0#a", "1#b"]}]\n')
    assert library.refresh().publications == 1
    assert (library.folder / "decisions.toml").read_text().startswith("# Mine.\n\n[[merge]]")


@pytest.mark.parametrize("title", ["A | B @ C: 1999: D", 'Say "hi" \\\\ #2', "2001: An Odyssey"])
@pytest.mark.parametrize("author", ["{Barnes, Noble and Co}", "Meira, Jr., Wagner", "Plato"])
def test_any_title_and_name_can_be_a_subject(make, title, author):
    library = make(signed(title, author, "a", year="") + signed("Gulls", "Ada Lind"))
    paper = library.explain("0#a").entity.iri
    person = next(each.authors[0] for each in publications(library) if each.records == ("0#a",))
    assert not library.fix(paper, volume="7").problems
    report = library.merge(person, "Ada Lind")
    assert (report.people, report.problems) == (1, [])


def test_the_commands_say_what_they_changed(make):
    folder = make(*ALIKE).folder
    said = [
        kg(*command, "-w", folder).stderr
        for command in (["merge", "0#a", "1#b"], ["fix", "0#a", "year=2014"], ["split", "0#a"])
    ]
    assert "merged 'Queue Lengths in Ferry Terminals' and 'Queue" in said[0]
    assert "year: '2020' is now '2014'" in said[1] and said[2].count("now apart: Queue") == 2


def test_a_sheet_that_is_applied_again_leaves_a_later_namesake_alone(make):
    library = make(signed("Silt", "X. Zhang") + signed("Gulls", "Xiaolu Zhang"))
    listed = kg("review", "-w", library.folder).stdout.rstrip().removesuffix('""')
    (sheet := library.inbox / "sheet.csv").write_text(listed + "same")
    library.review(sheet)
    edit(library, "0", "@article{Silt", signed("Lasers", "X. Zhang") + "@article{Silt")
    library.review(sheet)
    who = authors(library)
    assert who["Silt"] == who["Gulls"] != who["Lasers"]


def test_new_keys_change_neither_a_fixed_papers_iri_nor_which_merged_paper_leads(make):
    library = make(entry("a", title="Silt", year=2015) + entry("b", title="Gulls", year=2019))
    before = library.explain("Silt").entity.iri
    library.fix("Silt", volume="7")
    library.merge("Silt", "Gulls")
    edit(library, "0", "{a,", "{z,")
    assert library.explain(before).entity.iri == before
    assert library.explain(before).fields["year"] == "2015"


def test_a_record_without_a_title_can_be_a_subject(make):
    library = make(entry("a", "misc", title="", note="Personal communication"))
    assert not library.fix("0#a", volume="7").problems


def test_a_sheet_with_a_title_above_its_header_is_not_taken_for_an_empty_one(make):
    library = make(*ALIKE)
    (sheet := library.inbox / "sheet.csv").write_text("Doubts,,\nleft,right,decision\n0#a,1#b,same")
    library.review(sheet)
    assert library.status().publications == 1


def test_confirming_a_merge_of_meetings_leaves_the_journal_of_that_name_alone(make):
    names = "Tidal Computing Theory", "3rd Conference on Tidal Computing Theory"
    talks = (
        entry(f"k{n}", "inproceedings", title=f"Talk {n}", booktitle=b) for n, b in enumerate(names)
    )
    library = make("".join(talks) + entry(journal=names[0]))
    with library._workspace.reading() as view:
        (pair,) = (each() for each in open_merges(view, "venue"))
    assert library._workspace.decide(lambda view: [pair.same]).venues == 2
