"""One invented paper in each format of Web of Science, EndNote, Dimensions and Lens."""

import csv
import io
import zipfile
from xml.sax.saxutils import escape

from msgspec.structs import asdict

from kg.model import Work

TESTED_APART = (
    "extra",
    "affiliations",
    "citation_count",
    "reference_list",
    "index_terms",
    "added_keywords",
    "topics",
    "funders",
)
WOS_PLAIN = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Varnholt, IM
   Sol, ALR
AF Varnholt, Ilka M.
   Ruiz Sol, Ana Luz
CA Quay Metrics
TI "Slack" Water and Queue Lengths
   in Ferry Terminals
SO JOURNAL OF TIDAL COMPUTING
LA English
DT Article
DE tides; sea level
   rise
AB Queues grow at low tide.
OI Ruiz Sol, Ana/0000-0002-1825-0097
CR Okonde T, 2011, J TIDAL COMP, V3, P1, DOI 10.5555/old.1
   Quell J., 2009, HARBOURS
SN 0317-8471
JI J. Tidal Comp.
PD MAR 15
PY 2020
VL 12
IS 3
BP 101
EP 119
DI 10.5555/tide.7
UT WOS:000123
PM 30922926
ER

EF
"""
WOS_ROW = {
    "PT": "J", "AU": "Varnholt, IM; Sol, ALR", "AF": "Varnholt, Ilka M.; Ruiz Sol, Ana Luz",
    "CA": "Quay Metrics", "TI": '"Slack" Water and Queue Lengths in Ferry Terminals',
    "SO": "JOURNAL OF TIDAL COMPUTING", "LA": "English", "DT": "Article",
    "DE": "tides; sea level rise", "AB": "Queues grow at low tide.",
    "OI": "Ruiz Sol, Ana/0000-0002-1825-0097",
    "CR": "Okonde T, 2011, J TIDAL COMP, V3, P1, DOI 10.5555/old.1; Quell J., 2009, HARBOURS",
    "SN": "0317-8471", "JI": "J. Tidal Comp.", "PD": "MAR 15", "PY": 2020, "VL": 12, "IS": 3,
    "BP": 101, "EP": 119, "DI": "10.5555/tide.7", "UT": "WOS:000123", "PM": 30922926,
}  # fmt: skip
WOS_TAB = "\t".join(WOS_ROW) + "\n" + "\t".join(map(str, WOS_ROW.values())) + "\t\n"
WOS_LONG_HEADERS = [
    "Publication Type", "Authors", "Author Full Names", "Group Authors", "Article Title",
    "Source Title", "Language", "Document Type", "Author Keywords", "Abstract", "ORCIDs",
    "Cited References", "ISSN", "Journal ISO Abbreviation", "Publication Date", "Publication Year",
    "Volume", "Issue", "Start Page", "End Page", "DOI", "UT (Unique WOS ID)", "Pubmed Id",
]  # fmt: skip
ENDNOTE = """%0 Journal Article
%A Varnholt, Ilka M.
%A Ruiz Sol, Ana Luz
%A Quay Metrics,
%T Queue Lengths in Ferry Terminals
%J Journal of Tidal Computing
%D 2020
%8 Mar 15
%V 12
%N 3
%P 101-119
%@ 0317-8471
%R 10.5555/tide.7
%K tides
sea level rise
%X Queues grow at low tide.
%M 30922926
%W PubMed
"""
DIMENSIONS_ROW = {
    "Publication ID": "pub.1000000007", "DOI": "10.5555/tide.7", "PMID": 30922926,
    "Title": "Queue Lengths in Ferry Terminals", "Abstract": "Queues grow at low tide.",
    "Source title": "Journal of Tidal Computing", "MeSH terms": "tides; sea level rise",
    "Publication date": "2020-03-15", "PubYear": 2020, "Volume": 12, "Issue": 3,
    "Pagination": "101-119", "Publication Type": "Article",
    "Authors": "Varnholt, Ilka M; Ruiz Sol, Ana Luz; Group, Harbour Study",
}  # fmt: skip
LENS_ROW = {
    "Lens ID": "000-000-000-000-007", "Title": "Queue Lengths in Ferry Terminals",
    "Date Published": "2020-03-15", "Publication Year": 2020, "Publication Type": "journal article",
    "Source Title": "Journal of Tidal Computing", "ISSNs": "03178471",
    "Author/s": "Ilka M. Varnholt; Tomas Okonde", "Abstract": "Queues grow at low tide.",
    "Volume": 12, "Issue Number": 3, "Start Page": 101, "End Page": 119,
    "Keywords": "tides; sea level rise", "PMID": 30922926, "DOI": "10.5555/tide.7",
}  # fmt: skip


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


DIMENSIONS = as_csv(["About the data: Exported on May 11, 2024."], DIMENSIONS_ROW, DIMENSIONS_ROW.values())  # fmt: skip
LENS = as_csv(LENS_ROW, LENS_ROW.values())


def workbook(*, hidden=(), **sheets):
    """Gives an xlsx file. A sheet is a list of rows, or the XML of its rows."""
    schemas = "http://schemas.openxmlformats.org"
    listed = relations = ""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for n, (name, rows) in enumerate(sheets.items(), 1):
            state = "hidden" if name in hidden else "visible"
            listed += f'<sheet name="{name}" sheetId="{n}" state="{state}" r:id="r{n}"/>'
            relations += f'<Relationship Id="r{n}" Target="worksheets/sheet{n}.xml" Type="{schemas}/officeDocument/2006/relationships/worksheet"/>'
            xml = rows if isinstance(rows, str) else "".join(map(_row, enumerate(rows, 1)))
            archive.writestr(f"xl/worksheets/sheet{n}.xml", f"<worksheet><sheetData>{xml}</sheetData></worksheet>")  # fmt: skip
        archive.writestr("xl/workbook.xml", f'<workbook xmlns:r="{schemas}/officeDocument/2006/relationships"><sheets>{listed}</sheets></workbook>')  # fmt: skip
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{relations}</Relationships>")  # fmt: skip
        archive.writestr("_rels/.rels", f'<Relationships><Relationship Id="r1" Target="xl/workbook.xml" Type="{schemas}/officeDocument/2006/relationships/officeDocument"/></Relationships>')  # fmt: skip
    return data.getvalue()


def _row(numbered):
    number, values = numbered
    cells = (
        f'<c r="{chr(letter)}{number}"><v>{value}</v></c>'
        if isinstance(value, int)
        else f'<c r="{chr(letter)}{number}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        for letter, value in enumerate(values, ord("A"))
    )
    return f'<row r="{number}">{"".join(cells)}</row>'


def fields(work):
    """Gives every field that is set, apart from `extra`, with people as "Family, Given ORCID"."""
    values = {
        k: v for k, v in asdict(work).items() if v != getattr(Work(), k) and k not in TESTED_APART
    }
    for role in {"authors", "editors"} & values.keys():
        values[role] = people(values[role])
    if volume := work.container:
        values["container"] = (volume.title, volume.year, people(volume.editors), volume.isbns)
    return values


def people(signatures):
    return [
        f"[{each.name.family}]"
        if each.name.is_group
        else f"{each.name.family}, {each.name.given} {each.orcid}".strip()
        for each in signatures
    ]
