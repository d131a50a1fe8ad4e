"""Publications scored by pairs, and people by B-cubed, on sets that others have labelled."""

import csv
import io
import random
from contextlib import redirect_stdout
from string import ascii_lowercase

from msgspec.structs import replace

from benchmarks.damaging import write_citations
from benchmarks.measuring import report, timed
from benchmarks.scoring import b_cubed, build, pair_score, table
from kg import readers
from kg.model import Record
from kg.resolve import publications
from kg.resolve.clusters import connected

REVIEWS = ("stroke", "haematology", "digital_work")


def labelled_sets(corpus):
    """The files of each set of publications, and its groups of keys that are one."""
    folder = corpus / "matching" / "dblp-acm"
    mapping = table(folder / "DBLP-ACM_perfectMapping.csv")[1:]
    sets = {"DBLP-ACM": ([folder / "DBLP2.csv", folder / "ACM.csv"], mapping)}
    for name in REVIEWS:
        folder = corpus / "matching" / name
        truth = [row[0].split(";") for row in table(folder / "merged_record_ids.csv")[1:]]
        sets[name] = [folder / "records_pre_merged.csv"], truth
    return sets


def match(data):
    """What a build does from a file to fused publications, on one core."""
    items = readers.read(readers.Part(data)).items
    records = [replace(each, id=each.key) for each in items if isinstance(each, Record)]
    groups = connected([publications.keys(record) for record in records])
    return [publications.resolve([records[at] for at in its], [], False) for its in groups]


def bib_dedupe(path):
    import pandas
    from bib_dedupe.bib_dedupe import block, cluster, match, prep

    with redirect_stdout(io.StringIO()):
        return timed(lambda: cluster(match(block(prep(pandas.read_csv(path))))))


def with_column(path, column, value):
    """Gives a table's bytes, with each cell of a column replaced by `value(row number)`."""
    header, *rows = table(path)
    at, text = header.index(column), io.StringIO()
    changed = ([*row[:at], value(number), *row[at + 1 :]] for number, row in enumerate(rows))
    csv.writer(text).writerows([header, *changed])
    return text.getvalue().encode()


def garbage_costs(path, truth):
    """Gives F1 with each column empty, and with garbage in it."""
    chance = random.Random(0)
    garbage = {
        "year": lambda _: chance.randrange(1950, 2025),
        "volume": lambda _: chance.randrange(1, 500),
        "number": lambda number: number + 1,
        "pages": lambda _: f"{(first := chance.randrange(1, 2000))}-{first + 9}",
        "journal": lambda _: " ".join("".join(chance.choices(ascii_lowercase, k=7)) for _ in "ab"),
    }
    for column, value in garbage.items():
        tables = with_column(path, column, lambda _: ""), with_column(path, column, value)
        yield column, *(pair_score(groups_in(data), truth)[0] for data in tables)


def groups_in(data):
    resolved = (each for resolution in match(data) for each in resolution.entities)
    return [each.entity.records for each in resolved]


def run(bench):
    sets = labelled_sets(bench.corpus)
    paths, truth = sets.pop("DBLP-ACM")
    ours, precision, _ = pair_score(build(bench, *paths).groups(), truth)
    report("DBLP-ACM", f"F1 {ours:.4f}, precision {precision:.4f}")
    for name, ((path,), truth) in sets.items():
        built = build(bench, path)
        (seconds, _), (their_seconds, groups) = timed(match, path.read_bytes()), bib_dedupe(path)
        ours, _, false = pair_score(built.groups(), truth)
        theirs, _, their_false = pair_score(groups, truth)
        report(f"{name}, F1", f"{ours:.4f}, bib-dedupe {theirs:.4f}")
        report(f"{name}, false pairs", f"{false}, bib-dedupe {their_false}")
        speed = f"{seconds:.2f} s, bib-dedupe {their_seconds:.1f} s: {their_seconds / seconds:.0f}×"
        report(f"{name}, time", speed)
        for column, empty, spoiled in garbage_costs(path, truth):
            report(f"{name}, {column} spoiled", f"F1 {spoiled:.3f}; {empty:.3f} if it is empty")
    for set_aside in (False, True):
        truth = write_citations(bench.corpus, path := bench.folder / "citations.csv", set_aside)
        ours, precision, _ = pair_score(build(bench, path).groups(), truth)
        what = f"damaged citations, {'set aside' if set_aside else 'tuned on'}"
        report(what, f"F1 {ours:.3f}, precision {precision:.3f}")
    for name in ("full", "mixed"):
        ours = score_people(bench, name)
        report(f"people, {name} names", f"B-cubed F1 {ours:.4f}")


def score_people(bench, name):
    """An ambiguous name counts as one person."""
    folder = bench.corpus / "matching" / "people"
    truth = {(key, int(position)): pid for key, position, pid in table(folder / "truth.csv")[1:]}
    built = build(bench, folder / f"{name}-names.csv")
    ours = {
        (key, position): person
        for publication, keys in zip(built.publications, built.groups(), strict=True)
        for key in keys
        for position, person in enumerate(publication.authors, 1)
    }
    return b_cubed(ours, truth)[0]
