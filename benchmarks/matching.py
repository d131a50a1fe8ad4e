"""Publications scored by pairs, and people by B-cubed, all with the default settings."""

import csv
import io
import shutil
from collections import Counter
from contextlib import redirect_stdout
from itertools import combinations

from benchmarks.measuring import report, timed
from kg import Library
from kg.library import workspace_of
from kg.resolve import publications
from kg.resolve.clusters import connected
from kg.store.index import decode_record, source_holder

REVIEWS = ("stroke", "haematology", "digital_work")


def table(path):
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return list(csv.reader(file))


def pairs(groups):
    return {pair for group in groups for pair in combinations(sorted(group), 2)}


def f1(precision, recall):
    return 2 * precision * recall / (precision + recall)


def score(groups, truth):
    """F1, precision and the number of false pairs."""
    found, right = pairs(groups), pairs(truth)
    precision = len(found & right) / len(found)
    return f1(precision, len(found & right) / len(right)), precision, len(found - right)


def resolved(bench, *paths):
    """The records and the publications of a real build."""
    shutil.rmtree(folder := bench.folder / "matching", ignore_errors=True)
    library = Library(folder)
    library.add(*paths)
    with workspace_of(library).reading() as view:
        held = (row for path in paths for row in view.index.held_by(source_holder(path.name)))
        return [decode_record(payload) for payload, _ in held], list(view.index.publications())


def keys(found):
    return [[record.partition("#")[2] for record in each.records] for each in found]


def match(records):
    """What a build does from records to fused publications, on one core."""
    signs = [publications.keys(record) for record in records]
    return [publications.resolve([records[at] for at in group]) for group in connected(signs)]


def bib_dedupe(path):
    import pandas
    from bib_dedupe.bib_dedupe import block, cluster, match, prep

    frame = pandas.read_csv(path)
    with redirect_stdout(io.StringIO()):
        return timed(lambda: cluster(match(block(prep(frame)))))


def run(bench):
    folder = bench.corpus / "matching"
    _, found = resolved(bench, folder / "dblp-acm" / "DBLP2.csv", folder / "dblp-acm" / "ACM.csv")
    ours, precision, _ = score(
        keys(found), table(folder / "dblp-acm" / "DBLP-ACM_perfectMapping.csv")
    )
    report(
        "DBLP-ACM",
        f"F1 {ours:.4f}, precision {precision:.4f}",
        "≥ 0.98, ≥ 0.985",
        ours >= 0.98 and precision >= 0.985,
    )
    for name in REVIEWS:
        path = folder / name / "records_pre_merged.csv"
        truth = [row[0].split(";") for row in table(folder / name / "merged_record_ids.csv")[1:]]
        records, found = resolved(bench, path)
        (seconds, _), (their_seconds, groups) = timed(match, records), bib_dedupe(path)
        (ours, _, false), (theirs, _, their_false) = score(keys(found), truth), score(groups, truth)
        report(f"{name}, F1", f"{ours:.4f}, bib-dedupe {theirs:.4f}", "no lower", ours >= theirs)
        report(
            f"{name}, false pairs",
            f"{false}, bib-dedupe {their_false}",
            "no more",
            false <= their_false,
        )
        speed = f"{seconds:.2f} s, bib-dedupe {their_seconds:.1f} s: {their_seconds / seconds:.0f}×"
        report(f"{name}, time", speed, "≥ 5×", their_seconds >= 5 * seconds)
    truth = {
        (key, int(position)): pid
        for key, position, pid in table(folder / "people" / "truth.csv")[1:]
    }
    for name, target in (("full", 0.985), ("mixed", 0.97)):
        _, found = resolved(bench, folder / "people" / f"{name}-names.csv")
        ours = b_cubed(found, truth)
        report(f"people, {name} names", f"B-cubed F1 {ours:.4f}", f"≥ {target}", ours >= target)


def b_cubed(found, truth):
    """An ambiguous name counts as one person, and a signature that we lack as one of its own."""
    ours = {
        (key, position): person
        for publication, its_keys in zip(found, keys(found), strict=True)
        for key in its_keys
        for position, person in enumerate(publication.authors, 1)
    }
    both = Counter((ours.get(signature, signature), pid) for signature, pid in truth.items())
    sizes = [Counter(), Counter()]
    for pair, count in both.items():
        for side in (0, 1):
            sizes[side][pair[side]] += count
    return f1(
        *(
            sum(n * n / sizes[side][pair[side]] for pair, n in both.items()) / len(truth)
            for side in (0, 1)
        )
    )
