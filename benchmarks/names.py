"""Journals, addresses and the venues of another field, against the truth of their keepers.

A whole list is resolved at once. A third of it is set aside: nobody tunes on it or looks at its errors.
"""

import csv
import zlib
from collections import defaultdict

from benchmarks.measuring import report
from benchmarks.scoring import b_cubed, build, is_set_aside, table

PARTS = {False: "tuned on", True: "set aside"}


def resolved(bench, column, names):
    """Puts each name on a record of its own, and gives the publication that each became."""
    with (path := bench.folder / "names.csv").open("w", newline="") as file:
        rows = (
            (at, "article", f"{zlib.crc32(b'%d' % at):x} {at}", name)
            for at, name in enumerate(names)
        )
        csv.writer(file).writerows([("id", "type", "title", column), *rows])
    built = build(bench, path)
    papers = zip(built.groups(), built.publications, strict=True)
    return {names[int(key)]: paper for keys, paper in papers for key in keys}


def journals(bench, name):
    """Gives the rows, the venue of each name, and the titles that share theirs with an earlier one."""
    rows = table(bench.corpus / "matching" / "names" / f"journals-{name}.csv")[1:]
    names = sorted({each for row in rows for each in row})
    venue = {name: paper.venue for name, paper in resolved(bench, "journal", names).items()}
    titles = defaultdict(list)
    for title in dict.fromkeys(title for title, _ in rows):
        titles[venue[title] or title].append(title)
    return rows, venue, {title: its[0] for its in titles.values() for title in its[1:]}


def addresses(bench):
    truth = dict(table(bench.corpus / "matching" / "names" / "affiliations.csv")[1:])
    papers = resolved(bench, "affiliations", list(truth))
    return {text: next(filter(None, p.institutions), "") for text, p in papers.items()}, truth


def astronomy(bench):
    folder = bench.corpus / "other-fields"
    built = build(bench, folder / "astronomy")
    papers = zip(built.groups(), built.publications, strict=True)
    ours = {key: paper.venue for keys, paper in papers for key in keys}
    return ours, {
        key: series for key, _, series in table(folder / "astronomy-venues.tsv", "\t")[1:]
    }


def run(bench):
    for name in ("entrez", "ubc"):
        rows, venue, fallen = journals(bench, name)
        for set_aside, part in PARTS.items():
            own = [row for row in rows if is_set_aside(row[0]) == set_aside]
            met = sum(venue[title] == venue[short] for title, short in own) / len(own)
            fell = sum(title in fallen for title, _ in own) / len(own)
            report(f"{name}, {part}", f"{met:.1%} meet their title, {fell:.2%} fall to another")
    for name, (ours, truth) in (("addresses", addresses(bench)), ("astronomy", astronomy(bench))):
        for set_aside, part in PARTS.items():
            own = {item: label for item, label in truth.items() if is_set_aside(label) == set_aside}
            score = b_cubed(ours, own)
            report(
                f"{name}, {part}",
                "B-cubed F1 {:.3f}, precision {:.3f}, recall {:.3f}".format(*score),
            )
