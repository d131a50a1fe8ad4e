"""Forgiving search and a committee's conflicts, on the graph of dblp's BibTeX."""

import csv
import gzip
import random
import re
from collections import Counter, defaultdict
from itertools import combinations
from statistics import median, quantiles

from pylatexenc.latex2text import LatexNodes2Text

from benchmarks.measuring import report, timed
from kg import Library
from kg.clean.text import fold

SAMPLE, REVIEWERS, SUBMISSIONS, SINCE = 40, 300, 3000, 2020


def run(bench):
    with Library(bench.workspace()) as library:
        search(library)
        conflicts(library, bench)


def slip(chance, text):
    at = chance.choice([m.start() for m in re.finditer(r"(?<=\w)(?=\w\w)", text)] or [0])
    return (
        text[:at]
        + chance.choice((text[at + 1] + text[at], text[at + 1], "x" + text[at + 1]))
        + text[at + 2 :]
    )


def search(library):
    chance, times = random.Random(1), []
    people = library.query(
        "SELECT ?x ?name { ?x a dblp:Person ; rdfs:label ?name ; kg:publicationCount ?n FILTER(?n > 4) } ORDER BY ?x"
    )
    papers = library.query(
        "SELECT ?x ?name ?authors ?year { ?x a dblp:Article ; rdfs:label ?name ; kg:authorList ?authors ; kg:year ?year } ORDER BY ?x"
    )

    def family(paper):
        return paper["authors"].partition(",")[0].split()[-1]

    ways = {
        "a name with a typo": (people, lambda r: slip(chance, r["name"])),
        "family name first": (people, lambda r: ", ".join(r["name"].rsplit(" ", 1)[::-1])),
        "an initial": (people, lambda r: f"{r['name'].split()[-1]} {r['name'][0]}"),
        "a title with a typo": (papers, lambda r: slip(chance, r["name"])),
        "author, word and year": (papers, lambda r: f"{family(r)} {max(r['name'].split(), key=len)} {r['year']}"),
        "a pasted citation": (papers, lambda r: f"{r['authors']} ({r['year']}). {r['name']}. Journal 3(2), 1-9."),
    }  # fmt: skip
    for way, (rows, damage) in ways.items():
        found = 0
        for row in chance.sample(list(rows), SAMPLE):
            seconds, hits = timed(
                lambda row=row, damage=damage: library.search(damage(row), limit=3)
            )
            found += row["x"] in [hit.iri for hit in hits]
            times.append(seconds * 1000)
        report(f"search: {way}", f"{found} of {SAMPLE} in the first three")
    report(
        "search: time",
        f"median {median(times):.0f} ms, 95% within {quantiles(times, n=20)[-1]:.0f}",
    )


def coauthors(folder):
    """Read from the BibTeX by other means than our reader, with names that have no accents."""
    plain, pairs = LatexNodes2Text().latex_to_text, defaultdict(set)
    for path in folder.glob("*.gz"):
        for entry in gzip.decompress(path.read_bytes()).decode().split("\n@"):
            authors, year = (
                re.search(r"(?s)author += \{(.*?)\},\n", entry),
                re.search(r"year += \{(\d+)", entry),
            )
            if authors and year and int(year[1]) >= SINCE:
                names = [
                    plain(n) if "\\" in n else re.sub("[{}]", "", n)
                    for n in re.split(r"\s+and\s+", authors[1])
                ]
                for one, other in combinations((fold(name).title() for name in names), 2):
                    pairs[one].add(other)
                    pairs[other].add(one)
    return pairs


def conflicts(library, bench):
    chance, pairs = random.Random(1), coauthors(bench.bibtex)
    active = sorted(name for name, others in pairs.items() if len(others) > 10)
    reviewers = chance.sample(active, REVIEWERS)
    authors = [
        (str(paper), name) for paper in range(SUBMISSIONS) for name in chance.sample(active, 3)
    ]
    tables = {
        "r.csv": [("name", "email"), *((name, name) for name in reviewers)],
        "a.csv": [("paper", "name"), *authors],
    }
    for name, rows in tables.items():
        with (bench.folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    seconds, found = timed(
        lambda: library.conflicts(*(bench.folder / name for name in tables), since=SINCE)
    )
    right = {
        (paper, reviewer)
        for paper, name in authors
        for reviewer in pairs[name].intersection(reviewers)
    }
    ours = {(row.paper, row.email): row for row in reversed(found) if row.paper and row.email}
    measured = f"{seconds:.0f} s; {len(right - ours.keys())} of {len(right)} missed"
    report(f"{REVIEWERS} reviewers against {SUBMISSIONS} submissions", measured)
    further = Counter(reason(row) for pair, row in ours.items() if pair not in right)
    for why, count in further.most_common():
        report(f"further pairs: {why}", count)


def reason(row):
    if row.evidence.startswith("names like theirs"):
        return f"like names on a {'submission' if 'on submission' in row.evidence else 'paper'}"
    return row.evidence.partition(" “")[0]
