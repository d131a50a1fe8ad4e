"""A query's triple patterns in their order, with their sizes, for those who ask for the plan."""

import re

from kg.sparql.messages import Step
from kg.sparql.rewrites.planner import CAPS, MAX_PATTERNS, Counter
from kg.sparql.syntax.tree import Graph, Query, Triple, walk
from kg.sparql.syntax.writer import written_triples
from kg.vocabulary import shorten

IRI = re.compile(r"<([^<>\s]+)>")


def steps_of(query: Query, count: Counter) -> tuple[Step, ...]:
    """Gives a query's triple patterns as text, each with its number of matches if countable."""
    parts = list(walk(query.select))
    named = {part for graph in parts if isinstance(graph, Graph) for part in walk(graph)}

    def step(pattern: Triple) -> Step:
        text = IRI.sub(_short, written_triples([pattern])).rstrip(" .")
        if pattern in named or not isinstance(pattern.predicate, str):
            return Step(text, "not counted")
        size = count(pattern, CAPS[-1])
        return Step(text, f"{size:,} or more" if size == CAPS[-1] else f"{size:,}")

    return tuple(map(step, [part for part in parts if isinstance(part, Triple)][:MAX_PATTERNS]))


def _short(iri: re.Match[str]) -> str:
    return iri[0] if (name := shorten(iri[1])) == iri[1] else name
