"""The geometry of the drawings; templates turn it into SVG."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from kg.sparql.results import Row
from kg.web.pages.tables import Table

MAX_SPAN = 150
MAX_LABELS = 8
MAX_RANKS = 20
RADIUS = 130
YEARS = range(1500, 2100)


class Bar(NamedTuple):
    """One bar. Its sizes are in percent, so that the chart stretches and its text does not."""

    year: int
    amount: int | float
    x: float
    width: float
    height: float
    is_labelled: bool


class Rank(NamedTuple):
    label: str
    amount: str
    width: float  # In percent.


class Node(NamedTuple):
    iri: str
    name: str
    shared: int
    x: float
    y: float
    size: float


class Network(NamedTuple):
    nodes: list[Node]
    edges: list[tuple[Node, Node, int]]


def bars(columns: Sequence[str], rows: Sequence[Row]) -> list[Bar]:
    """Gives a bar for each row of a whole number (a year) and an amount; none for other rows."""
    counts = _series(columns, rows)
    if not _are_amounts(list(counts.values())):
        return []
    first, last = min(counts), max(counts)
    years = range(first, last + 1) if last - first < MAX_SPAN else sorted(counts)[-MAX_SPAN:]
    step, largest = 100 / max(len(years), MAX_LABELS), max(counts.values())
    label_interval = math.ceil(len(years) / MAX_LABELS)
    return [
        Bar(
            year,
            amount=counts.get(year, 0),
            x=round(step * (at + 0.1), 2),
            width=round(step * 0.8, 2),
            height=round(max(1, 100 * counts[year] / largest), 2) if counts.get(year) else 0,
            is_labelled=(len(years) - 1 - at) % label_interval == 0,
        )
        for at, year in enumerate(years)
    ]


def _series(columns: Sequence[str], rows: Sequence[Row]) -> dict[int, int | float]:
    """Gives the amount for each year, or nothing unless each row is another year and an amount."""
    if len(columns) != 2:
        return {}
    amounts: dict[int, int | float] = {}
    for year, amount in (row.values() for row in rows):
        if year is None:
            continue
        if type(year) is not int or year in amounts or type(amount) not in (int, float):
            return {}
        amounts[year] = amount
    return amounts


def _are_amounts(numbers: Sequence[float]) -> bool:
    """Tells whether numbers suit a bar chart: they are finite, not negative, and not all years."""
    are_years = all(number in YEARS for number in numbers if number)
    return not are_years and all(0 <= number < math.inf for number in numbers)


def ranks(table: Table) -> list[Rank]:
    """Gives a bar for each row of a table that has just a label and an amount."""
    if len(table.columns) != 2 or len(table.numeric) != 1 or len(table.rows) < 2:
        return []
    amount_column = int(table.columns[1] in table.numeric)
    amounts = [float(row[amount_column].text or 0) for row in table.rows]
    if not _are_amounts(amounts):
        return []
    return [
        Rank(
            row[1 - amount_column].text,
            row[amount_column].text,
            round(100 * amount / max(amounts), 2),
        )
        for row, amount in zip(table.rows, amounts, strict=True)
    ]


def network(coauthors: Sequence[Row], shared: Sequence[Row]) -> Network:
    """Places co-authors on a circle, each beside the one that they share the most papers with."""
    papers = defaultdict(list)
    for row in shared:
        papers[row["publication"]].append(row["coauthor"])
    weights = Counter(frozenset(two) for team in papers.values() for two in combinations(team, 2))
    unplaced, order = list(coauthors[1:]), list(coauthors[:1])
    while unplaced:
        last = order[-1]["coauthor"]
        closeness = [weights[frozenset((last, row["coauthor"]))] for row in unplaced]
        order.append(unplaced.pop(closeness.index(max(closeness))))
    nodes, per_side = [], math.ceil(len(order) / 2)
    for at, row in enumerate(order):
        # Evenly spaced down one side and up the other, so that no two names overlap.
        y = ((at % per_side) + 0.5) / per_side * 2 - 1
        x = math.sqrt(1 - y * y)
        if at >= per_side:
            x, y = -x, -y
        size = 3 + 5 * math.sqrt(row["publications"] / coauthors[0]["publications"])
        place = round(x * RADIUS * 0.8, 1), round(y * RADIUS, 1), round(size, 1)
        nodes.append(Node(row["coauthor"], row["name"], row["publications"], *place))
    edges = [(a, b, weights[frozenset((a.iri, b.iri))]) for a, b in combinations(nodes, 2)]
    return Network(nodes, [(a, b, weight) for a, b, weight in edges if weight])
