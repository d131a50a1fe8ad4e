"""Writes that change little: records on top of a graph, and one entry of a large file."""

import random
import re
import shutil
import time
from statistics import median

from benchmarks.building import full_build
from benchmarks.generating import shifted, text_of
from benchmarks.measuring import kg, report, timed
from tests.formats import listing
from tests.servers import bibkg


def run(bench):
    workspace = bench.folder / "bibtex"
    full, _, _ = bench.full_build or full_build(bench.bibtex, workspace)
    changes(bench, workspace, full)
    edits(bench)
    siblings(bench)


def changes(bench, workspace, full):
    entries = [
        e
        for path in sorted(bench.bibtex.iterdir())
        for e in re.split(r"(?m)^(?=@)", text_of(path))[1:]
    ]
    extra, found = bench.folder / "extra.bib", []
    for who, fields in (("new people", "title|author"), ("people in the graph", "title")):
        times = {"add": [], "remove": []}
        for seed in range(3):
            extra.write_text(
                shifted("".join(random.Random(seed).sample(entries, 100)), 1, fields, False)
            )
            for command, seconds in times.items():
                seconds.append(kg(command, extra, "-w", workspace))
        found += [
            (f"`{command}` of 100 records by {who}", median(s)) for command, s in times.items()
        ]
    found.append(("`add` of unchanged sources", kg("add", bench.bibtex, "-w", workspace)))
    found.append(("`serve` of them, to the first answer", timed(serve, workspace, bench.bibtex)[0]))
    for what, seconds in found:
        report(what, f"{seconds:.1f} s: {seconds / full:.1%} of the build")


def edits(bench):
    """One entry is put on top of a file of 30,000, changed in it, and deleted from it."""
    texts = (text_of(path) for path in sorted(bench.bibtex.iterdir()))
    entries = [e for text in texts for e in re.split(r"(?m)^(?=@)", text)[1:]][:30_001]
    file, workspace = bench.folder / "large.bib", bench.folder / "large"
    macros = "@comment{xref}\n@string{acm = {ACM}}\n"
    for kind, head in (("", ""), (", with macros and comments", macros)):
        if head:
            entries = [
                e.replace("publisher = {{ACM}}", "publisher = acm") + "% read\n" for e in entries
            ]
        file.write_text(head + "".join(entries[1:]))
        full, found = full_build(file, workspace)[0], []
        changed = [
            *entries[:9000],
            entries[9000].replace("title     = {", "title     = {On ", 1),
            *entries[9001:],
        ]
        for what, now in (
            ("added", entries),
            ("changed", changed),
            ("deleted", changed[:1] + changed[2:]),
        ):
            file.write_text(head + "".join(now))
            seconds = kg("refresh", "-w", workspace)
            found.append(f"{what} {seconds:.1f} s ({seconds / full:.1%})")
        report(f"one entry of 30,000{kind}", f"build {full:.0f} s; {', '.join(found)}")
    shutil.rmtree(workspace)


def siblings(bench):
    """Times one new entry in a folder whose files all use one file of macros."""
    found = []
    for count in (40, 80, 160):
        (folder := bench.folder / f"siblings-{count}").mkdir()
        (folder / "strings.bib").write_text('@string{jt = "Journal of Tides"}\n')
        texts = [listing(range(20 * n, 20 * n + 20)) for n in range(count + 1)]
        texts = [re.sub(r"journal = \{.*\}", "journal = jt", text) for text in texts]
        for number, text in enumerate(texts[:-1]):
            (folder / f"{number}.bib").write_text(text)
        time.sleep(2)  # Or the files' times are too fresh to be trusted.
        full_build(folder, workspace := folder / "kg-data")
        (folder / "0.bib").write_text(texts[0] + texts[-1].partition("\n}\n")[0] + "\n}\n")
        found.append(f"{kg('refresh', '-w', workspace):.2f} s")
        shutil.rmtree(folder)
    report("one new entry among 40, 80 and 160 files that share macros", ", ".join(found))


def serve(*arguments):
    with bibkg(*arguments):
        pass
