"""Input past each stated limit, under a cap on memory and time; and papers by thousands."""

import gzip
import io
import json
import random
import resource
import shutil
import zipfile

from benchmarks.building import full_build
from benchmarks.measuring import report, watched
from tests.helpers import entry
from tests.servers import BIN

CAP_GB, CAP_SECONDS = 1, 60
MB = 1 << 20
ABSTRACT = "word " * (17 * MB // 5)
SHEET = '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>{}</sheetData></worksheet>'
CELL = '<row r="{row}"><c r="{column}{row}" t="inlineStr"><is><t>title</t></is></c></row>'
ENTITIES = '<!ENTITY e0 "tide">' + "".join(
    f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10)
)


def padded(head, megabytes):
    """A small gzip file in which so many megabytes of one letter follow the head."""
    return gzip.compress(head.encode()) + gzip.compress(b"a" * 16 * MB) * (megabytes // 16)


def workbook(rows, megabytes=0):
    relation = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns:r="{relation}"><sheets><sheet name="A" sheetId="1" r:id="a"/></sheets></workbook>',
        )
        file.writestr(
            "xl/_rels/workbook.xml.rels",
            f'<Relationships><Relationship Id="a" Type="{relation}/worksheet" Target="worksheets/a.xml"/></Relationships>',
        )
        file.writestr(
            "_rels/.rels",
            f'<Relationships><Relationship Id="a" Type="{relation}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
        )
        with file.open("xl/worksheets/a.xml", "w") as sheet:
            sheet.write(SHEET.format(rows).encode())
            sheet.writelines(b" " * MB for _ in range(megabytes))
    return data.getvalue()  # fmt: skip


def endnote(title, doctype=""):
    record = f"<record><titles><title>{title}</title></titles></record>"
    return f'<?xml version="1.0"?>{doctype}<xml><records>{record}</records></xml>'


INPUTS = {
    "BibTeX that unpacks to 8 GiB": lambda: padded(entry(), 8192),
    "XML that unpacks to 8 GiB": lambda: padded(endnote("Tides"), 8192),
    "a dblp record of 8 GiB": lambda: padded('<dblp><article key="a/b/C"><title>', 8192),
    "a workbook that unpacks to 1.5 GiB": lambda: workbook(CELL.format(row=1, column="A"), 1536),
    "a sheet that spans 17 billion cells": lambda: workbook(CELL.format(row=1, column="A") + CELL.format(row=MB, column="XFD")),
    "an abstract of 17 MB in BibTeX": lambda: entry(abstract=ABSTRACT),
    "the same in RIS": lambda: f"TY  - JOUR\nTI  - Tides\nAB  - {ABSTRACT}\nER  - \n",
    "the same in CSV": lambda: f"title,year,abstract\nTides,2020,{ABSTRACT}\n",
    "the same in JSON": lambda: json.dumps({"type": "book", "title": "Tides", "issued": {"raw": "2020"}, "abstract": ABSTRACT}),
    "a title of 17 MB in XML": lambda: endnote(ABSTRACT),
    "a name of 17 MB": lambda: entry(author=ABSTRACT),
    "a million authors": lambda: entry(author=" and ".join(["Ann Berg"] * 1_000_000)),
    "BibTeX macros that double 40 times": lambda: '@string{m0 = "tide"}' + "".join(f"@string{{m{n + 1} = m{n} # m{n}}}\n" for n in range(40)) + "@book{k, title = m40}",
    "XML entities that grow to 40 GB": lambda: endnote("&e10;", f"<!DOCTYPE xml [{ENTITIES}]>"),
    "the same in RDF/XML": lambda: f'<?xml version="1.0"?><!DOCTYPE rdf:RDF [{ENTITIES}]><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about="a:b"><rdf:value>&e10;</rdf:value></rdf:Description></rdf:RDF>',
    "XML nested a million deep": lambda: endnote("<i>" * MB + "</i>" * MB),
    "JSON nested a million deep": lambda: '{"title": "Tides", "author": ' + "[" * MB + "]" * MB + "}",
}  # fmt: skip


def run(bench):
    bench.folder.mkdir(parents=True, exist_ok=True)
    path, workspace = bench.folder / "input", bench.folder / "limits"
    for what, make in INPUTS.items():
        data = make()
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        report(what, capped_add(path, workspace))
    path.write_bytes(INPUTS["a dblp record of 8 GiB"]())
    report("a dblp record of 8 GiB, with `--only`", capped_add(path, workspace, "--only", "a/b"))
    for papers in (30, 90):
        path.write_text(collaboration(papers, 3000))
        seconds, peak, _ = full_build(path, workspace)
        report(f"{papers} papers of 3,000 authors", f"{seconds:.0f} s, {peak:.1f} GB")


def capped_add(path, workspace, *flags):
    """Says how long `kg add` took, in how much memory, and what it said first."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (CAP_GB << 30, CAP_GB << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))

    shutil.rmtree(workspace, ignore_errors=True)
    with (log := path.with_name("log")).open("w") as said:
        command = BIN / "kg", "add", path, *flags, "-w", workspace
        seconds, peak, status = watched(command, stderr=said, preexec_fn=cap)
    lines = [line for line in log.read_text().splitlines() if not line.endswith("%")] or [""]
    outcome = lines[0] if status in (0, 1) and "Traceback" not in lines[0] else f"CRASH {lines[-1]}"
    return f"{seconds:.1f} s, {peak:.2f} GB: {outcome[:150]}"


def collaboration(papers, authors):
    """Web of Science's plain text for invented papers, whose authors are at 200 institutions."""
    chance = random.Random(1)

    def word():
        return "".join(chance.choices("aeioubdgklmnprst", k=8)).title()

    institutions = [f"Univ {word()}, Dept Phys, {word()}, Germany" for _ in range(200)]
    members = {
        f"{word()}, {word()[0]}.": chance.choice(institutions) for _ in range(authors * 11 // 10)
    }
    text = "FN Clarivate Analytics Web of Science\nVR 1.0\n"
    for number in range(papers):
        signed, by_address = sorted(chance.sample(sorted(members), authors)), {}
        for name in signed:
            by_address.setdefault(members[name], []).append(name)
        addresses = (f"[{'; '.join(names)}] {address}." for address, names in by_address.items())
        fields = {"PT": ["J"], "AF": signed, "TI": [f"Search {number} for bosons"], "C1": addresses}
        fields |= {"SO": ["PHYSICS"], "PY": ["2020"], "DI": [f"10.5555/{number}"], "ER": ["\n"]}
        text += "".join(f"{tag} " + "\n   ".join(lines) + "\n" for tag, lines in fields.items())
    return text
