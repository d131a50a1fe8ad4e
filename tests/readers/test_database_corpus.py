"""Real exports of databases. The expected values were copied from the files."""

import pytest

from kg.model import Record
from tests.helpers import read
from tests.readers.samples import fields

# The EndNote file has six records, of which only two name their type.
COUNTS = {"wos-plain": 8, "wos-tab": 50, "enw": 6, "xlsx": 500, "dimensions-csv": 126, "lens-csv": 8}  # fmt: skip
# By folder and position. Of an abstract, these are the first and the last words.
RECORDS = {
    ("wos-plain", 4): {
        "kind": "article",
        "title": 'Comment on "Knowledge mapping of B cell and atherosclerosis over the past 20 years: A bibliometric analysis"',
        "authors": ["Zhao, Ziqi 0009-0004-9789-2785", "Xu, Kun", "Jiang, Yizhuo", "Xu, Xisheng", "Liu, Yuliang"],
        "year": 2024, "month": 12, "venue": "HUMAN VACCINES & IMMUNOTHERAPEUTICS",
        "venue_aliases": ("HUM VACC IMMUNOTHER", "Human Vaccines Immunother."),
        "issns": ("2164-5515", "2164-554X"), "volume": "20", "issue": "1", "pages": "2372912",
        "publisher": "TAYLOR & FRANCIS INC", "address": "PHILADELPHIA", "language": "English",
        "dois": ("10.1080/21645515.2024.2372912",), "other_ids": ("pmid:39436706",),
        "keywords": ("B cell", "atherosclerosis", "bibliometric", "CiteSpace", "VOSviewer", "bibliometrix"),
        "references": ("doi:10.1080/21645515.2023.2277567",), "accession": "WOS:001338261400001",
    },
    ("wos-tab", 20): {
        "kind": "article", "title": "Some analyses of Erdos collaboration graph",
        "authors": ["Batagelj, V. 0000-0002-0240-9446", "Mrvar, A."], "year": 2000, "month": 5,
        "venue": "SOCIAL NETWORKS", "venue_aliases": ("SOC NETWORKS", "Soc. Networks"),
        "issns": ("0378-8733",), "volume": "22", "issue": "2", "pages": "173-186",
        "publisher": "ELSEVIER SCIENCE BV", "address": "AMSTERDAM", "language": "English",
        "dois": ("10.1016/s0378-8733(00)00023-x",), "accession": "WOS:000087268000005",
        "abstract": "Patrick Ion (Mathematical … All rights reserved.",
        "references": ("doi:10.1016/s0378-8733(96)00297-3", "doi:10.1007/bf01202268", "doi:10.1016/0378-8733(83)90028-x"),
    },
    ("wos-tab", 37): {
        "kind": "inproceedings",
        "title": "How social network analysis can help to measure cohesion in collaborative distance-learning",
        "authors": ["Reffay, C.", "Chanier, T."], "year": 2003, "event_year": 2003,
        "venue": "DESIGNING FOR CHANGE IN NETWORKED LEARNING ENVIRONMENTS",
        "container": ("DESIGNING FOR CHANGE IN NETWORKED LEARNING ENVIRONMENTS", 2003, ["Wasson, B.", "Ludvigsen, S.", "Hoppe, U."], ("1-4020-1383-3",)),
        "series": "Computer-Supported Collaborative Learning", "volume": "2", "pages": "343-352",
        "publisher": "SPRINGER", "address": "DORDRECHT", "language": "English",
        "abstract": "It has been … participants' contributions.",
        "references": ("doi:10.1007/bf02289588",), "accession": "WOS:000185383500042",
    },
    ("enw", 0): {
        "kind": "article",
        "title": "How Trust Leads to Commitment on Microsourcing Platforms: Unraveling the Effects of Governance and Third-Party Mechanisms on Triadic Microsourcing Relationships",
        "authors": ["Guo, Wenbo", "Straub, Detmar W.", "Zhang, Pengzhu", "Cai, Zhao"],
        "year": 2021, "month": 9, "venue": "Management Information Systems Quarterly",
        "volume": "45", "issue": "3", "pages": "1309-1348",
        "urls": ("https://aisel.aisnet.org/misq/vol45/iss3/13",),
        "abstract": "IS research has … transacting parties.",
    },
    ("enw", 2): {
        "kind": "article", "title": "Subject Index for Volume 45", "year": 2021, "month": 12,
        "venue": "Management Information Systems Quarterly", "volume": "45", "issue": "4",
        "pages": "2281-2284", "urls": ("https://aisel.aisnet.org/misq/vol45/iss4/25",),
    },
    ("xlsx", 260): {
        "kind": "article",
        "title": "Oncologic anthropology: Global variations in breast cancer risk, biology, and outcome",
        "authors": ["Newman, Lisa"], "year": 2023, "month": 10,
        "venue": "Journal of Surgical Oncology", "volume": "128", "issue": "6", "pages": "959-966",
        "dois": ("10.1002/jso.27459",), "other_ids": ("pmid:37814598",), "accession": "pub.1164846125",
        "urls": ("https://app.dimensions.ai/details/publication/pub.1164846125",),
        "abstract": "The global breast … genetic ancestry.",
        "keywords": ("Female", "Humans", "Breast Neoplasms", "Incidence", "Socioeconomic Factors", "Forecasting", "Biology", "Global Health", "Risk Factors"),
    },
    ("xlsx", 460): {
        "kind": "incollection",
        "title": "Chapter One The clinical role of glycobiology on ovarian cancer progression",
        "authors": ["Armbrister, Rhyisa", "Ochoa, Laura", "Abbott, Karen L."], "year": 2022, "month": 8,
        "venue": "Novel Methods and Pathways in Cancer Glycobiology Research",
        "container": ("Novel Methods and Pathways in Cancer Glycobiology Research", 2022, [], ()),
        "series": "Advances in Cancer Research", "volume": "157", "pages": "1-22",
        "dois": ("10.1016/bs.acr.2022.07.004",), "other_ids": ("pmid:36725106",), "accession": "pub.1150303725",
        "urls": ("https://app.dimensions.ai/details/publication/pub.1150303725",),
        "abstract": "Diverse carbohydrate … glycan-mediated interactions.",
        "keywords": ("Humans", "Female", "Glycosylation", "Glycomics", "Ovarian Neoplasms", "Glycoproteins", "Polysaccharides"),
    },
    ("dimensions-csv", 19): {
        "kind": "article",
        "title": "Editorial: Neurobiological Substrates of Subclinical Obsessive-Compulsive Disorder in Children",
        "authors": ["MacMaster, Frank P.", "Rosenberg, David R."], "year": 2020, "month": 12,
        "venue": "Journal of the American Academy of Child & Adolescent Psychiatry",
        "volume": "60", "issue": "6", "pages": "688-689", "accession": "pub.1133717740",
        "dois": ("10.1016/j.jaac.2020.12.014",), "other_ids": ("pmid:33359031",),
        "urls": ("https://www.ncbi.nlm.nih.gov/pmc/articles/9286780", "https://app.dimensions.ai/details/publication/pub.1133717740"),
        "abstract": "\"I'm a little … well elucidated.",
        "keywords": ("Adolescent", "Adult", "Anxiety", "Anxiety Disorders", "Child", "Family", "Humans", "Neurobiology", "Obsessive-Compulsive Disorder"),
    },
    ("lens-csv", 1): {
        "kind": "article",
        "title": "Gaming for Healthcare: A Bibliometric Analysis in Business and Management",
        "authors": ["Izzo, Filomena", "Camminatiello, Ida"], "year": 2020, "month": 11,
        "venue": "International Business Research", "issns": ("1913-9012", "1913-9004"),
        "volume": "13", "issue": "12", "pages": "27", "publisher": "Canadian Center of Science and Education",
        "dois": ("10.5539/ibr.v13n12p27",), "accession": "000-367-630-842-001",
        "urls": ("http://dx.doi.org/10.5539/ibr.v13n12p27", "https://www.ccsenet.org/journal/index.php/ibr/article/download/0/0/44234/46595", "http://www.ccsenet.org/journal/index.php/ibr/article/download/0/0/44234/46595"),
        "abstract": "The purpose of … management fields.",
        "keywords": ("bibliometric analysis", "gaming", "game", "healthcare", "digital therapies", "business and management Copyrights"),
    },
}  # fmt: skip


OPEN_ACCESS = {
    ("wos-plain", 4): "gold", ("xlsx", 260): "closed", ("xlsx", 460): "closed",
    ("dimensions-csv", 19): "green", ("lens-csv", 1): "gold",
}  # fmt: skip


@pytest.fixture(scope="module")
def items(corpus):
    files = {name: min((corpus / "more-formats" / name).iterdir()) for name in COUNTS}
    return {name: read(path.read_bytes()) for name, path in files.items()}


@pytest.mark.parametrize("folder", COUNTS)
def test_every_record_is_read_without_a_problem(items, folder):
    assert len(items[folder]) == COUNTS[folder]
    assert all(isinstance(item, Record) and not item.repairs for item in items[folder])


@pytest.mark.parametrize(("folder", "position"), RECORDS)
def test_all_fields_of_a_record(items, folder, position):
    actual, expected = fields(items[folder][position].work), dict(RECORDS[folder, position])
    opening, _, ending = expected.pop("abstract", "").partition(" … ")
    abstract = actual.pop("abstract", "")
    assert all("@" in written for _, written in actual.pop("withheld", ()))
    assert actual.pop("open_access", "") == OPEN_ACCESS.get((folder, position), "")
    assert actual == expected
    assert (abstract.startswith(opening) and abstract.endswith(ending)) if opening else not abstract
