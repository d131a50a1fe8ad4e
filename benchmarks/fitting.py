"""Estimates the weights of `kg/resolve/publications/findings.py` by logistic regression.

It learns from the pairs that share a block in each labelled set, without the part that is set
aside. Every set counts the same. The weights are drawn towards zero, so that a finding which
the labels seldom show says little.
"""

from collections import Counter

from benchmarks import hand_kept
from benchmarks.damaging import write_citations
from benchmarks.matching import labelled_sets
from benchmarks.measuring import report
from benchmarks.scoring import is_set_aside, pairs
from kg import readers
from kg.model import Record
from kg.resolve.publications import rules
from kg.resolve.publications.candidates import candidates, mark_recurring
from kg.resolve.publications.compare import Pair
from kg.resolve.publications.features import MatchFeatures
from kg.resolve.publications.findings import PRIOR, Finding

PAIRS_PER_SET, PULL = 1000, 0.05


def records_of(paths):
    items = (item for path in paths for item in readers.read(readers.Part(path.read_bytes())).items)
    return {item.key: item for item in items if isinstance(item, Record)}


def examples(records, verdict):
    """Counts the findings of the pairs that no rule decides. `verdict` gives None if unknown."""
    keys, features = list(records), [MatchFeatures(record) for record in records.values()]
    mark_recurring(features)
    counts = Counter()
    for one, other in set(candidates(features)):
        same, pair = verdict(keys[one], keys[other]), Pair(features[one], features[other])
        is_ruled = pair.shared or rules.first(rules.CONFLICTS, pair, rules.GOOD)
        if same is not None and not is_ruled:
            counts[pair.findings, same] += 1
    return counts


def by_groups(truth, sets_aside):
    right = pairs(truth)

    def verdict(one, other):
        ends = tuple(sorted((one, other)))
        return None if sets_aside and is_set_aside(ends[0]) else ends in right

    return verdict


def all_examples(bench):
    for paths, truth in labelled_sets(bench.corpus).values():
        yield examples(records_of(paths), by_groups(truth, True))
    truth = write_citations(bench.corpus, path := bench.folder / "citations.csv", False)
    yield examples(records_of([path]), by_groups(truth, False))
    typed = Counter()
    for name in hand_kept.SETS[:2]:
        labelled = hand_kept.Labelled(bench, name)
        labels = {frozenset(pair): same for pair, same in labelled.part(False)[2].items()}
        typed += examples(labelled.records, lambda *ends, its=labels: its.get(frozenset(ends)))
    yield typed


def fit(sets):
    """Gives the prior and the findings' weights, by Newton's method."""
    import numpy

    rows = [(key, n * PAIRS_PER_SET / its.total()) for its in sets for key, n in its.items()]
    x = numpy.array([[1, *(each in found for each in Finding)] for (found, _), _ in rows], float)
    y, share = numpy.array([(same, n) for (_, same), n in rows], float).T
    weights = numpy.zeros(x.shape[1])
    for _ in range(60):
        p = 1 / (1 + numpy.exp(-x @ weights))
        slope = x.T @ (share * (y - p)) - PULL * weights
        curve = (x.T * (share * p * (1 - p))) @ x + PULL * numpy.eye(len(weights))
        weights = weights + numpy.linalg.solve(curve, slope) / 3
    return weights


def run(bench):
    prior, *weights = fit(list(all_examples(bench)))
    report("prior", f"{prior:.1f}; in use: {PRIOR}")
    for finding, weight in zip(Finding, weights, strict=True):
        report(finding.words, f"{weight:.1f}; in use: {finding.weight}")
