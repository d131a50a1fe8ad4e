"""Builds a workspace from labelled data, and scores clusters against the labels."""

import csv
import shutil
import zlib
from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from kg import Library
from kg.store.index import decode_entity, decode_record


@dataclass
class Build:
    """What a real build made of some files."""

    records: list
    publications: list
    entities: dict  # By path.
    doubts: list  # Pairs of paths, in the order of `kg review`.

    def groups(self):
        """The keys of each publication's records."""
        return [[record.partition("#")[2] for record in p.records] for p in self.publications]


def build(bench, *paths):
    shutil.rmtree(folder := bench.folder / "matching", ignore_errors=True)
    library = Library(folder)
    library.add(*paths)
    with library._workspace.reading() as view:
        placed = (each for s in view.manifest.stored for each in view.index.records_in(s.name))
        records = [decode_record(payload) for payload, _, _ in placed]
        entities = {each.path: each for each in map(decode_entity, view.index.all_payloads())}
        doubts = [tuple(view.iris.path(s.iri) for s in (d.left, d.right)) for d in library.doubts()]
        return Build(records, list(view.index.publications()), entities, doubts)


def table(path, delimiter=","):
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def is_set_aside(key):
    """Picks the third of a labelled set that no rule or weight may be tuned on."""
    return zlib.crc32(key.encode()) % 3 == 0


def pairs(groups):
    return {pair for group in groups for pair in combinations(sorted(group), 2)}


def f1(precision, recall):
    return 2 * precision * recall / (precision + recall) if precision + recall else 0


def pair_score(groups, truth):
    """F1, precision and the number of false pairs."""
    found, right = pairs(groups), pairs(truth)
    precision = len(found & right) / max(len(found), 1)
    return f1(precision, len(found & right) / len(right)), precision, len(found - right)


def b_cubed(ours, truth):
    """F1, precision and recall over the items of `truth`. One that we lack stands alone."""
    both = Counter((ours.get(item) or item, label) for item, label in truth.items())
    sizes = [Counter(), Counter()]
    for pair, count in both.items():
        for side in (0, 1):
            sizes[side][pair[side]] += count
    precision, recall = (
        sum(n * n / sizes[side][pair[side]] for pair, n in both.items()) / len(truth)
        for side in (0, 1)
    )
    return f1(precision, recall), precision, recall
