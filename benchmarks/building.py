"""The three kinds of build, beside Oxigraph's load of the full export."""

import shutil
from statistics import median

from benchmarks.generating import text_of
from benchmarks.measuring import disk_watched, kg, report, temporary_share, weighed
from benchmarks.peers import PEER
from kg import Library
from tests.servers import BIN

SMALLER = {
    "with dblp's terms alone": 'vocabularies = ["dblp"]',
    "without a graph": "store_graph = false",
}


def full_build(sources, workspace, settings=""):
    shutil.rmtree(workspace, ignore_errors=True)
    if settings:
        workspace.mkdir()
        (workspace / "kg.toml").write_text(settings)
    seconds, peak = weighed(BIN / "kg", "add", sources, "-w", workspace)
    return seconds, peak, sum(source.read for source in Library(workspace).status().sources)


def run(bench):
    workspace, dump, scratch = (bench.folder / name for name in ("bibtex", "dump.nq", "scratch"))
    shutil.rmtree(workspace, ignore_errors=True)
    with disk_watched(bench.folder) as growth:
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
    report("temporary files", temporary_share(growth))
    for name, settings in SMALLER.items():
        seconds, peak, _ = full_build(bench.bibtex, scratch, settings)
        size = sum(path.stat().st_size for path in scratch.glob("cache/**/*")) / 1e9
        report(
            name, f"{seconds:.0f} s, {peak:.1f} GB, on disk {size:.2f} GB: {seconds / bulk:.2f}×"
        )
        shutil.rmtree(scratch)


def fixes(workspace, keys):
    """Gives the median time of a fix of the year, and of the title, of these papers."""
    fields = "year=1999", "title=A Corrected Title"
    return [median(kg("fix", key, field, "-w", workspace) for key in keys) for field in fields]
