"""Networks of co-authors, institutions, keywords and citations, for Gephi and VOSviewer."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import BinaryIO, NamedTuple

from kg.clean.keywords import folded_keyword
from kg.model import Publication

MAX_CLIQUE = 100  # A paper with more authors, institutions or keywords links none of them.
NODES: dict[str, Callable[[Publication], Iterable[str]]] = {
    "coauthors": lambda each: each.authors,
    "institutions": lambda each: each.institutions,
    "keywords": lambda each: map(
        folded_keyword, (*each.work.keywords, *each.work.index_terms, *each.work.topics)
    ),
    "citations": lambda each: [each.path],
}
FORMATS = {".gexf": "gexf", ".graphml": "graphml", ".json": "vosviewer"}


class Network(NamedTuple):
    """Nodes are paths or keywords. A node's weight and a link's count publications."""

    nodes: Counter[str]
    links: dict[tuple[str, str], int]
    is_directed: bool


def network(kind: str, publications: Sequence[Publication], min_weight: int) -> Network:
    nodes, links = Counter[str](), Counter[tuple[str, str]]()
    for publication in publications:
        nodes.update(own := sorted(set(NODES[kind](publication)) - {""}))
        links.update(combinations(own, 2) if len(own) <= MAX_CLIQUE else ())
    if kind == "citations":
        links.update((each.path, to) for each in publications for to in each.cites if to in nodes)
    kept = {ends: weight for ends, weight in sorted(links.items()) if weight >= min_weight}
    linked = sorted({end for ends in kept for end in ends})
    return Network(Counter({node: nodes[node] for node in linked}), kept, kind == "citations")


def write(
    found: Network, names: dict[str, tuple[str, str]], format_name: str, out: BinaryIO
) -> None:
    """`names` has each node's id and label."""
    if format_name == "vosviewer":
        ids = {node: number for number, node in enumerate(found.nodes, 1)}
        items = [
            {"id": ids[node], "label": names[node][1], "weights": {"Documents": count}}
            for node, count in found.nodes.items()
        ]
        links = [
            {"source_id": ids[a], "target_id": ids[b], "strength": n}
            for (a, b), n in found.links.items()
        ]
        out.write(json.dumps({"network": {"items": items, "links": links}}).encode())
        return
    import networkx

    graph = networkx.DiGraph() if found.is_directed else networkx.Graph()
    for node, count in found.nodes.items():
        graph.add_node(names[node][0], label=names[node][1], publications=count)
    graph.add_weighted_edges_from(
        (names[a][0], names[b][0], n) for (a, b), n in found.links.items()
    )
    (networkx.write_gexf if format_name == "gexf" else networkx.write_graphml)(graph, out)
