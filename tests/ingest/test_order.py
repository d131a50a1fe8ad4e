"""The graph is a function of the sources: how they arrived leaves no trace."""

import json
import random

import pytest

from tests.helpers import CASES, EXAMPLES, entry, exported, quads

NAMES = [
    "Jun Chen",
    "Jing Chen",
    "J. Chen",
    "Ilka Varnholt",
    "I. Varnholt",
    "Jun Chen 0001",
    "Ren Sadowy",
]
VENUES = [
    "WIS",
    "Workshop on Invented Systems (WIS)",
    "J. Invent. Syst.",
    "Journal of Invented Systems",
    "",
]
TITLES = [
    "Why Ferries Wait",
    "Why Ferries Wait: A Study",
    "Editorial",
    "Replaying a Storm",
    "Gulls by Radar",
]
DOIS = ["", "", "", "10.5555/lab.2", "10.5555/x", "10.5555/y"]


def tangled(chance):
    """Records from so few values that they merge, clash and cite each other in every way."""
    entries = [
        entry(
            chance.choice([f"k{at}", f"k{at}", f"conf/wis/K{chance.randrange(3)}"]),
            chance.choice(["article", "inproceedings", "proceedings"]),
            title=chance.choice(TITLES),
            author=" and ".join(chance.sample(NAMES, chance.randint(0, 3))),
            editor=chance.choice(["", "", *NAMES]),
            booktitle=chance.choice(VENUES),
            year=chance.choice([2015, 2020, ""]),
            doi=chance.choice(DOIS),
        )
        for at in range(chance.randint(1, 6))
    ]
    citing = {
        "DOI": chance.choice(DOIS[3:]),
        "title": TITLES[:1],
        "type": "journal-article",
        "issued": {},
    }
    return "".join(entries) + json.dumps(citing | {"reference": [{"DOI": chance.choice(DOIS[3:])}]})


@pytest.mark.parametrize("seed", range(12))
def test_any_order_of_adds_and_removes_ends_in_the_graph_of_a_fresh_build(seed, make):
    chance, library, present = random.Random(seed), make(), set()
    real = chance.sample([*sorted(EXAMPLES[1].iterdir()), *sorted(CASES.glob("[dx]*"))], 4)
    paths = [*real, *(library.inbox / f"{n}.bib" for n in range(5))]
    for _ in range(16):
        path = chance.choice(paths)
        if path in present and chance.random() < 0.6:
            library.remove(path)
            present.remove(path)
            continue
        if path not in real:
            path.write_text(tangled(chance))
        library.add(path, replace=True)
        present.add(path)
    fresh = make()
    fresh.add(*sorted(present))
    assert quads(library) == quads(fresh)
    assert exported(library, "bibtex") == exported(fresh, "bibtex")
    assert library.search("ferries") == fresh.search("ferries")
    assert library.check() == []
