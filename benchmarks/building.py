"""`kg add`: from nothing, on top, and again."""

import random
import re
import shutil
from statistics import median

from benchmarks.generating import shifted, text_of
from benchmarks.measuring import kg, report, timed, weighed
from benchmarks.peers import PEER
from kg import Library
from tests.servers import BIN, bibkg


def full_build(sources, workspace):
    shutil.rmtree(workspace, ignore_errors=True)
    seconds, peak = weighed(BIN / "kg", "add", sources, "-w", workspace)
    return seconds, peak, sum(source.read for source in Library(workspace).status().sources)


def run(bench):
    workspace, dump, scratch = (bench.folder / name for name in ("bibtex", "dump.nq", "scratch"))
    full, peak, entries = bench.full_build = full_build(bench.bibtex, workspace)
    sample = bench.bibtex / "kdd.bib.gz"
    script = text_of(sample).count("@inproceedings") / weighed(*PEER, "script", sample, scratch)[0]
    shutil.rmtree(scratch)
    kg("export", "-w", workspace, "-o", dump)
    bulk, bulk_peak = weighed(*PEER, "bulk_load", dump, scratch)
    shutil.rmtree(scratch)
    with dump.open("rb") as lines:
        quads = sum(1 for _ in lines)
    dump.unlink()
    disk = [
        sum(p.stat().st_size for p in workspace.glob(g)) / 1e9
        for g in ("cache/*/graph/*", "cache/index*", "cache/*/columns/*")
    ]
    rate = entries / full
    report(
        "full build",
        f"{entries:,} entries, {quads:,} quads, {full:.0f} s; store {disk[0]:.2f} GB, index {disk[1]:.2f} GB, columns {disk[2]:.2f} GB",
    )
    report("against the script", f"{rate:.0f} and {script:.0f} entries/s: {rate / script:.1f}×")
    report(
        "against `bulk_load` + `optimize`", f"{bulk:.0f} s, {bulk_peak:.1f} GB: {full / bulk:.2f}×"
    )
    report("peak memory", f"{peak:.1f} GB")
    changes(bench, workspace, full)
    edits(bench)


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
    for kind, head in (("", ""), (", with a `@string`", "@string{acm = {ACM}}\n")):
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


def fixes(workspace, keys):
    """Gives the median time of a fix of the year, and of the title, of these papers."""
    fields = "year=1999", "title=A Corrected Title"
    return [median(kg("fix", key, field, "-w", workspace) for key in keys) for field in fields]


def serve(*arguments):
    with bibkg(*arguments):
        pass
