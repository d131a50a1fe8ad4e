import pytest

from tests.helpers import column, entry, names, publications

PLACE = {"journal": "Tides", "volume": 3, "pages": "10--20"}
OTHER = {"title": "Counting Gulls by Radar", "author": "Noor Essendal"}
PEOPLE = "SELECT ?name { ?p a dblp:Person ; dblp:primaryCreatorName ?name } ORDER BY ?name"


def paper(number, author, **fields):
    return entry(f"k{number}", title="Paper", doi=f"10.5555/{number}", author=author, **fields)


@pytest.mark.parametrize(
    ("one", "other", "rule"),
    [
        ({"doi": "10.5555/A"}, {"doi": "https://doi.org/10.5555/a", "year": 2021}, "same DOI"),
        (
            {},
            {"title": "QUEUE LENGTHS IN FERRY TERMINALS.", "author": "Varnholt, I."},
            "same title, author and year",
        ),
        (
            {},
            {"title": "Queue Lenghts in Ferry Terminals"},
            "same title but for a typo, same author and year",
        ),
        (
            PLACE | {"title": "Editorial"},
            PLACE | {"title": "Editorial"},
            "same author, year, venue, volume and pages, but a generic title",
        ),
    ],
)
def test_records_are_merged_by_a_named_rule(make, one, other, rule):
    (found,) = publications(make(entry(**one), entry(**other)))
    assert [merge.rule for merge in found.merges] == [rule]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"doi": "10.5555/a"}, {"doi": "10.5555/b"}),
        ({"key": "conf/a/V20"}, {"key": "conf/a/V20a"}),
        ({"kind": "book", "edition": "2nd"}, {"kind": "book", "edition": "Third"}),
        ({"title": "Queues of Ferries, Part I"}, {"title": "Queues of Ferries, Part II"}),
        (
            PLACE | {"title": "Queues of Ferries, Part I"},
            PLACE | {"title": "Queues of Ferries, Part II"},
        ),
        ({"pmid": "31000001"}, {"pmid": "31000002"}),
        ({}, {"title": "Erratum: Queue Lengths in Ferry Terminals"}),
        (PLACE, PLACE | {"volume": 4, "pages": "30--40"}),
        (PLACE, PLACE | {"volume": "", "pages": "30--40"}),
        ({"journal": "Journal of Tides"}, {"journal": "Harbour Engineering Letters"}),
        ({"doi": "10.5555/a"}, OTHER | {"doi": "10.5555/a"}),
        (
            {"title": "Editorial", "journal": "Tides"},
            {"title": "Editorial", "journal": "Tides", "number": 2},
        ),
    ],
)
def test_records_are_kept_apart(make, one, other):
    assert make(entry(**one), entry(**other)).status().publications == 2


def test_a_sparse_record_chains_nothing(make):
    found = publications(make(entry(doi="10.5555/a"), entry(), entry(doi="10.5555/b")))
    assert sorted(each.work.dois for each in found) == [(), ("10.5555/a",), ("10.5555/b",)]


def test_a_preprint_is_a_version_that_lists_can_hide(make):
    library = make(entry(journal="arXiv preprint arXiv:1901.00001", year=2019), entry(**PLACE))
    assert column(library, "SELECT ?year { ?a kg:preprintOf/kg:year ?year }") == [2020]
    for hide, years in ((False, [2020, 2019]), (True, [2020])):
        assert (
            column(
                library,
                "publications-by-author",
                "year",
                author="Ilka Varnholt",
                hidePreprints=hide,
            )
            == years
        )


def test_fusion_prefers_dblp_and_fuller_names_and_keeps_the_rest_visible(make):
    library = make(
        entry(doi="10.5555/a", author="Ilka M. Varnholt", year=2019),
        entry(
            "DBLP:journals/t/V20",
            doi="10.5555/a",
            author="I. Varnholt",
            bibsource="dblp computer science bibliography, https://dblp.org",
        ),
    )
    (found,) = publications(library)
    assert (found.work.year, names(found.work.authors)) == (2020, ["Ilka M. Varnholt"])
    assert column(library, "SELECT ?y { GRAPH <sources/0> { ?r kg:year ?y } }") == [2019]
    assert [record.conflicts for record in library.explain("10.5555/a").records] == [[], ["year"]]


def test_an_author_list_that_is_broken_or_cut_loses(make):
    whole, broken = "H. Dos Santos and Ren Sadowy", "Dos Santos and H. B. and Ren Sadowy"
    lists = [broken, whole, whole, *["H. Dos Santos"] * 3]
    (found,) = publications(make(*(entry(doi="10.5555/a", author=each) for each in lists)))
    assert names(found.work.authors) == ["H. Dos Santos", "Ren Sadowy"]


def test_identifiers_only(make):
    assert make(entry(), entry(), toml="identifiers_only = true").status().publications == 2


@pytest.mark.parametrize("family", ["Chen", "Halloran-Ube", "van der Quell"])
def test_initials_never_bridge_two_people(make, family):
    library = make(
        "".join(paper(at, f"{given} {family}") for at, given in enumerate(["Jun", "Jing", "J."]))
    )
    assert column(library, PEOPLE) == [f"Jing {family}", f"Jun {family}"]
    assert column(library, "ambiguous-names", "name") == [f"J. {family}"]


@pytest.mark.parametrize("long", ["Y. X. Rachel Wang", "Y. A. B. C. D. Wang"])
def test_a_long_name_with_an_initial_gathers_no_others(make, long):
    authors = [long, "Yan Wang", "Yi Wang", "Yu Wang"]
    library = make(
        "".join(paper(at, f"{name} and Ilka Varnholt") for at, name in enumerate(authors))
    )
    assert len({library.explain(name).entity.iri for name in authors[1:]}) == 3


def test_co_authors_tell_whom_initials_mean(make):
    authors = ["Jun Chen and Ilka Varnholt", "Jing Chen and Ren Sadowy", "J. Chen and I. Varnholt"]
    library = make("".join(paper(at, each) for at, each in enumerate(authors)))
    assert len(column(library, "publications-by-author", author="Jun Chen")) == 2
    assert column(library, "ambiguous-names") == []


@pytest.mark.parametrize("other", ["I. Varnholt", "Ilka M. Varnholt", "Ilka Varnhlot"])
def test_two_names_on_one_paper_are_two_people(make, other):
    def people(*lists):
        papers = (paper(at, f"{each} and Ren Sadowy and Ola Berg") for at, each in enumerate(lists))
        return make("".join(papers)).status().people

    assert people("Ilka Varnholt", "Ilka Varnholt", other) == 3
    assert people("Ilka Varnholt", "Ilka Varnholt", f"Ilka Varnholt and {other}") == 4


@pytest.mark.parametrize("shared", [{}, {"issn": "1532-4435"}])
def test_two_dblp_streams_of_one_name_stay_apart(make, shared):
    entries = (entry(f"journals/{key}/V20", journal="Tides", **shared) for key in ("td", "tides"))
    assert make("".join(entries)).status().venues == 2


def test_dblps_namesakes_stay_apart(make):
    library = make(
        paper(1, "Jun Chen 0001 and Ren Sadowy") + paper(2, "Jun Chen 0002 and Ren Sadowy")
    )
    assert column(library, PEOPLE) == ["Jun Chen 0001", "Jun Chen 0002", "Ren Sadowy"]


def test_the_names_of_a_venue_meet(make):
    long = "Proceedings of the 28th ACM SIGPLAN Annual Symposium on Principles and Practice of Parallel Programming, PPoPP 2023"
    library = make(
        paper(1, "A", kind="inproceedings", booktitle="PPoPP")
        + paper(2, "A", kind="inproceedings", booktitle=long)
        + entry("conf/ppopp/V21", "inproceedings", booktitle="PPOPP")
        + paper(3, "A", journal="J. Mach. Learn. Res.")
        + paper(4, "A", journal="Journal of Machine Learning Research", issn="1532-4435")
        + paper(5, "A", journal="JMLR", issn="1532-4435")
    )
    found = {
        row["venue"].split("streams/")[1]: row["publications"]
        for row in library.query("top-venues")
    }
    assert found == {"conf/ppopp": 3, "issn/1532-4435": 3}


def test_a_conference_that_dblp_files_under_a_journal_is_not_that_journal(make):
    library = make(
        """<dblp><article key="journals/tides/A"><title>Ferries</title><journal>Tides</journal></article>
        <inproceedings key="journals/tides/B"><title>Gulls</title><booktitle>WIS</booktitle>
        <crossref>conf/wis/2010</crossref><url>db/journals/tides/p9.html#B</url></inproceedings></dblp>""",
        entry("DBLP:journals/tides/C", "inproceedings", booktitle="WIS"),
    )
    found = [(row["name"], row["publications"]) for row in library.query("top-venues")]
    assert found == [("WIS", 2), ("Tides", 1)]


def test_one_workshop_does_not_name_its_stream(make):
    names = [*["Waiting in Systems Symposium"] * 9, "QueueSec"]
    entries = (entry(f"conf/wis/V{n}", "inproceedings", booktitle=b) for n, b in enumerate(names))
    assert column(make("".join(entries)), "top-venues", "name") == [names[0]]


def test_two_names_of_one_dblp_stream_are_no_conflict(make):
    names = ("WIS Conference", "Proceedings of the Meeting on Waiting")
    library = make(*(entry("conf/wis/V20", "inproceedings", booktitle=name) for name in names))
    assert [record.conflicts for record in library.explain("conf/wis/V20").records] == [[], []]


def test_a_giant_block_is_resolved(make):
    entries = (
        entry(f"k{n}", title="Editorial", journal="Tides", volume=n // 2 + 1, pages="2--3")
        for n in range(3000)
    )
    assert make("".join(entries)).status().publications == 1500
