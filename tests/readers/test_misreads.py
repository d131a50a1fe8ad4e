"""What is there and is not understood is reported, and what others write in their own way is read."""

import json

import pytest

from kg.clean.references import reference_keys
from kg.model import Problem, Record
from tests.helpers import entry, kg, names, read, works


def messages(text):
    items = read(text)
    repairs = [repair for item in items if isinstance(item, Record) for repair in item.repairs]
    return [item.message for item in items if isinstance(item, Problem)] + repairs


@pytest.mark.parametrize(
    "cell",
    [
        "['Ruiz Sol, Ana Luz', \"O'Dell, Pat\"]",
        '["Ana Luz Ruiz Sol", "Pat O\'Dell"]',
        '[{"name": "Ruiz Sol, Ana Luz"}, {"family": "O\'Dell", "given": "Pat", "orcid": null}]',
        'c("Ruiz Sol, Ana Luz", "O\'Dell, Pat")',
    ],
)
def test_a_cell_with_a_list(cell):
    quoted = cell.replace('"', '""')
    (work,) = works(f"title,authors,keywords\n[Salt],\"{quoted}\",\"['a, b', 'c']\"")
    assert names(work.authors) == ["Ana Luz Ruiz Sol", "Pat O'Dell"]
    assert (work.title, work.keywords) == ("[Salt]", ("a, b", "c"))


@pytest.mark.parametrize("row", ["Total,,2", ",Grand total:,2", "TOTAL (2),,", "Sum,4041,2"])
def test_a_row_of_totals_is_no_publication(row):
    text = f"title,year,cited by\nTotal recall,2020,1\n{row}"
    assert [each.title for each in works(text)] == ["Total recall"]
    assert messages(text) == ["left out a row of totals"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Title,Year,Paper authors\nSalt,2020,Pia Nord\nFog,2021,Ola Berg", "the column 'Paper authors'"),
        ("Title,Authors,Year of issue\nSalt,Pia Nord,2020", "call it 'year'"),
        (json.dumps({"title": "Salt", "issued": {"when": "2020"}}), "found no date in"),
        (entry(pagse="1--9"), "if it is meant as 'pages'"),
    ],
)  # fmt: skip
def test_what_seems_to_be_a_field_is_reported_once(text, said):
    (message,) = messages(text)
    assert said in message


@pytest.mark.parametrize(
    "text",
    [
        "Title,Authors,Author count,Date added\nSalt,Pia Nord,1,2024-01-01",
        json.dumps({"title": "Salt", "issued": {"date-parts": [[None]]}}),
        entry(xpages="1--9", years="2019"),
    ],
)
def test_what_is_plainly_something_else_is_not(text):
    assert messages(text) == []


def test_add_names_the_columns_that_it_did_not_use(tmp_path):
    (tmp_path / "a.csv").write_text("Title,Year,Cited by,Shelf,Verdict\nSalt,2020,3,B4,in")
    done = kg("-w", tmp_path / "w", "add", tmp_path / "a.csv")
    assert "a.csv: columns that are kept only for exports: Shelf, Verdict\n" in done.stderr


def test_dimensions_lists_of_organisations_and_references():
    header = "Publication ID,Title,Authors Affiliations - Name of Research organization,Authors Affiliations - Country of Research organization,Cited references"
    cited = "[Dal, C.; Ek, B.]|[ur.1; ur.2]|[Tides]|[1990]|[3]|[1]|[12-19]|[10.5555/x]|[pub.2]|[7];[Ek, B.]|[ur.2]|[Ebbs]|[1991]|[4]|[]|[5-9]|[]|[pub.3]|[0]"
    (work,) = works(
        f'{header}\npub.1,Salt,Quay Lab; Elm Institute; Mast College,Norway; Spain,"{cited}"'
    )
    assert work.countries == ["ES", "NO"] and [
        (a.name, a.country) for a in work.affiliations[:1]
    ] == [("Quay Lab", "")]
    assert [each.key for each in work.reference_list] == ["doi:10.5555/x", "place:ek 1991 4 5"]
    assert work.references == ("doi:10.5555/x",)


def test_a_reference_with_only_a_pubmed_id_links(make):
    def article(pmid, more=""):
        citation = f"<MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>Tide {pmid}</ArticleTitle></Article></MedlineCitation>"
        return f"<PubmedArticle>{citation}<PubmedData>{more}</PubmedData></PubmedArticle>"

    cited = "".join(
        f'<Reference><Citation>Tides {n}</Citation><ArticleIdList><ArticleId IdType="pubmed">{n}</ArticleId></ArticleIdList></Reference>'
        for n in (11, 99)
    )
    library = make(
        f"<PubmedArticleSet>{article(11)}{article(12, f'<ReferenceList>{cited}</ReferenceList>')}</PubmedArticleSet>"
    )
    assert [row["title"] for row in library.query("most-cited")] == ["Tide 11"]
    assert [row["work"] for row in library.query("most-cited-outside")] == ["pmid:99"]


def test_orcids_contributors_are_authors_whatever_their_post():
    roles = (
        "author",
        "graduate-student",
        "POSTDOCTORAL_RESEARCHER",
        "principal-investigator",
        "assignee",
    )
    people = [
        {
            "credit-name": {"value": f"Pia {n}ord"},
            "contributor-attributes": {"contributor-role": role},
        }
        for n, role in zip("BFGHN", roles, strict=True)
    ]
    (work,) = works(
        json.dumps(
            {
                "put-code": 1,
                "title": {"title": {"value": "Salt"}},
                "contributors": {"contributor": people},
            }
        )
    )
    assert names(work.authors) == ["Pia Bord", "Pia Ford", "Pia Gord", "Pia Hord"]


def test_only_a_heading_ends_a_page_that_has_one():
    page = "Property\tValue\ndc:identifier\tDBLP a (xsd:string)\nrdfs:label\t{} (xsd:string)\ndc:identifier\tDOI 10.5555/{} (xsd:string)\n"
    found = works(page.format("Salt", "s") + page.format("Fog", "f"))
    assert [(each.title, each.dois) for each in found] == [
        ("Salt", ("10.5555/s",)),
        ("Fog", ("10.5555/f",)),
    ]


def test_a_macro_may_have_a_long_name():
    name = "proceedings-of-" * 8
    (work,) = works(
        f'@string{{{name} = "Tides"}} @article{{a, title = {{Salt}}, journal = {name}}}'
    )
    assert work.venue == "Tides"


@pytest.mark.parametrize(
    "cells",
    ["['Pia Nord' 'Ola Berg'],", "\"('Pia Nord', 'Ola Berg')\",", "\"[['Pia Nord'], None, nan, ['Ola Berg']]\",",
     '"{""Pia Nord"",""Ola Berg""}",', "Pia Nord,Ola Berg"],
)  # fmt: skip
def test_authors_as_a_data_frame_writes_them(cells):
    (work,) = works(
        f"Title,Author,Author,Date,Cited by\n['Salt Drift'],{cells},20210315,\"1,234\"\nTotal (1 paper),,,,9"
    )
    assert [str(each.name) for each in work.authors] == ["Pia Nord", "Ola Berg"]
    assert (work.title, work.month, work.citation_count) == ("Salt Drift", 3, 1234)


def test_an_entry_after_a_colour_code():
    assert len(works("@misc{a, title={Silt}}\n\x1b[32m@misc{b, title={Salt}}")) == 2
    assert len(works("\x1b[32m@misc{a, title={Silt}}\x1b[0m\n@misc{b, title={Salt}}")) == 2


def test_a_reference_with_spaced_initials_has_the_family_name():
    text = "Becker H. A., Tides of the north, Quay Res., 128, 2, pp. 311-321, (2001)"
    assert reference_keys(text)[0] == "place:becker 2001 128 311"
