"""Venues, people, papers and doubts in bibliographies that groups keep by hand.

The labels in `labels/` are model-labelled. One bibliography, and a third of the labels of each
other, are set aside: nobody tunes on them or looks at their errors.
"""

import re
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

from rapidfuzz import fuzz

from benchmarks.measuring import report
from benchmarks.scoring import b_cubed, build, is_set_aside, table
from kg.model import Record, Venue

SETS = ("machine-learning", "software-engineering", "speech-lab.bib")
SET_ASIDE = "speech-lab.bib"
EDITION_OR_ID = re.compile(r"\b(?:19|20)\d\d\b|\b\d+(?:st|nd|rd|th)\b|['’]\d\d\b|\d{4}\.\d{4}")
PROLIFIC = 20


class Labelled:
    """One bibliography as it was built, and its labels. Each `*_of` gives entities' paths."""

    def __init__(self, bench, name):
        self.name, self.built = name, build(bench, bench.corpus / "hand-kept" / name)
        short = {r.id: r.id.removeprefix(f"{name}/") for r in self.built.records}
        self.records = {short[r.id]: r for r in self.built.records if isinstance(r, Record)}
        papers = {short[id]: p for p in self.built.publications for id in p.records}
        self.paper_of = {id: paper.path for id, paper in papers.items()}
        self.venue_of = {id: paper.venue for id, paper in papers.items()}
        self.person_of = {
            (id, position): _signed_by(signature.name, position, paper)
            for id, paper in papers.items()
            for position, signature in enumerate(self.records[id].work.authors, 1)
        }
        self.venues = dict(self._labels("venues"))
        self.people = {(id, int(at)): label for id, at, label in self._labels("people")}
        self.papers = {(a, b): verdict == "same" for a, b, verdict in self._labels("papers")}

    def _labels(self, about):
        path = Path(__file__).parent / "labels" / f"{self.name.removesuffix('.bib')}.{about}.tsv"
        return [row for row in table(path, "\t") if row[0] in self.records]

    def part(self, set_aside):
        """The labels of venues, people and papers that are set aside, or those that are not."""

        def belongs(key):
            return set_aside == (self.name == SET_ASIDE or is_set_aside(key))

        return (
            {id: label for id, label in self.venues.items() if belongs(id)},
            {signature: label for signature, label in self.people.items() if belongs(label)},
            {pair: same for pair, same in self.papers.items() if belongs(min(pair))},
        )

    def misses(self, set_aside):
        """The pairs of entities that the labels say are one."""
        venues, people, papers = self.part(set_aside)
        pairs = [{self.paper_of[id] for id in pair} for pair, same in papers.items() if same]
        for ours, truth in ((self.venue_of, venues), (self.person_of, people)):
            for largest, *others in _entities_by_label(ours, truth).values():
                pairs += [{largest, other} for other in others]
        return {frozenset(pair) for pair in pairs if len(pair) == 2}

    def is_offered(self, miss):
        """Whether confirming doubts would join the two, directly or through a third."""
        near = [{p for d in self.built.doubts if path in d for p in d} for path in miss]
        return bool(near[0] & near[1])


def _signed_by(name, position, paper):
    """The person of a record's signature, whose place in the fused list may be another."""
    options = list(zip(paper.work.authors, paper.authors, strict=True))

    def fit(at):
        signature = options[at][0]
        best = max(
            fuzz.token_sort_ratio(str(name), str(n)) for n in (signature.name, *signature.variants)
        )
        return best + (10 if at + 1 == position else 0)

    return options[max(range(len(options)), key=fit)][1] if options else ""


def _entities_by_label(ours, truth):
    counts = defaultdict(Counter)
    for item, label in truth.items():
        if ours.get(item):
            counts[label][ours[item]] += 1
    return {label: [path for path, _ in its.most_common()] for label, its in counts.items()}


def run(bench):
    for name in SETS:
        labelled = Labelled(bench, name)
        for set_aside in (True,) if name == SET_ASIDE else (False, True):
            _report_part(labelled, set_aside)
        venues = [e.label for e in labelled.built.entities.values() if isinstance(e, Venue)]
        shared = sum(a == b for a, b in combinations(map(str.casefold, venues), 2))
        dated = sum(1 for label in venues if EDITION_OR_ID.search(label))
        measured = f"of {len(venues)}: {shared} shared, {dated} with an edition or an id"
        report(f"{name}: labels of venues", measured)
        top = [label for label, _ in Counter(labelled.people.values()).most_common(PROLIFIC)]
        entities = _entities_by_label(labelled.person_of, labelled.people)
        whole = sum(len(entities[label]) == 1 for label in top)
        report(f"{name}: prolific people in one piece", whole)


def _report_part(labelled, set_aside):
    what = f"{labelled.name}, {'set aside' if set_aside else 'tuned on'}"
    venues, people, papers = labelled.part(set_aside)
    score = b_cubed(labelled.venue_of, venues)
    shown = "B-cubed F1 {:.3f}, precision {:.3f}, recall {:.3f}".format
    report(f"{what}: venues", shown(*score))
    report(f"{what}: people", shown(*b_cubed(labelled.person_of, people)))
    merged = [
        same for (a, b), same in papers.items() if labelled.paper_of[a] == labelled.paper_of[b]
    ]
    false = merged.count(False)
    measured = f"{merged.count(True)} of {sum(papers.values())} pairs found, {false} false"
    report(f"{what}: papers", measured)
    misses = labelled.misses(set_aside)
    offered = sum(map(labelled.is_offered, misses))
    measured = f"{offered} of {len(misses)}"
    report(f"{what}: misses among the doubts", measured)
