"""Networks of co-authors, institutions, keywords and citations, for Gephi and VOSviewer."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import BinaryIO, NamedTuple

from kg.clean.keywords import folded_keyword
from kg.model import Publication

MAX_CLIQUE = 100  # A paper with more authors, institutions or keywords links none of them.
NODES: dict[str, Callable[[Publication], Iterable[str]]] = {
    "coauthors": lambda paper: paper.authors,
    "institutions": lambda paper: paper.institutions,
    "keywords": lambda paper: map(folded_keyword, paper.work.terms),
    "author-keywords": lambda paper: map(folded_keyword, paper.work.author_keywords),
    "citations": lambda paper: [paper.path],
    "cocitation": lambda paper: paper.cited_works,
    "coupling": lambda paper: [paper.path],
}
FORMATS = {".gexf": "gexf", ".graphml": "graphml", ".json": "vosviewer"}
Names = dict[str, tuple[str, str]]  # Each node's id and label in a file.


class Network(NamedTuple):
    """A graph of paths, keywords or cited works. A weight counts publications or references."""

    nodes: Counter[str]
    links: dict[tuple[str, str], int]
    is_directed: bool


def network(kind: str, publications: Sequence[Publication], min_weight: int) -> Network:
    """Builds the network of one kind, without links below `min_weight` and unlinked nodes."""
    references = (
        reference
        for p in publications
        for reference in p.work.reference_list
        if reference.other_key
    )
    dois = {reference.other_key: reference.key for reference in references}
    cliques = [
        sorted({dois.get(n, n) for n in NODES[kind](paper)} - {""}) for paper in publications
    ]
    nodes = Counter(node for clique in cliques for node in clique)
    if kind == "cocitation":  # Most works are cited once, and their links would drown the others.
        least = max(min_weight, 2)
        cliques = [[work for work in clique if nodes[work] >= least] for clique in cliques]
    elif kind == "coupling":
        citers = defaultdict(list)
        for publication in publications:
            for work in {dois.get(key, key) for key in publication.cited_works}:
                citers[work].append(publication.path)
        cliques = [*map(sorted, citers.values())]
    else:
        cliques = [clique for clique in cliques if len(clique) <= MAX_CLIQUE]
    links = Counter(pair for clique in cliques for pair in combinations(clique, 2))
    if kind == "citations":
        links.update(
            (paper.path, to) for paper in publications for to in paper.cites if to in nodes
        )
    kept = {ends: weight for ends, weight in sorted(links.items()) if weight >= min_weight}
    linked = sorted({end for ends in kept for end in ends})
    return Network(Counter({node: nodes[node] for node in linked}), kept, kind == "citations")


def write(network: Network, names: Names, format_name: str, out: BinaryIO) -> None:
    if format_name == "vosviewer":
        out.write(json.dumps(_for_vosviewer(network, names)).encode())
        return
    import networkx

    graph = networkx.DiGraph() if network.is_directed else networkx.Graph()
    ids = {}
    for node, count in network.nodes.items():
        ids[node], label = names[node]
        graph.add_node(ids[node], label=label, publications=count)
    graph.add_weighted_edges_from((ids[a], ids[b], n) for (a, b), n in network.links.items())
    write_graph = networkx.write_gexf if format_name == "gexf" else networkx.write_graphml
    write_graph(graph, out)


def _for_vosviewer(network: Network, names: Names) -> dict[str, object]:
    ids = {node: number for number, node in enumerate(network.nodes, 1)}
    items = [
        {"id": ids[node], "label": names[node][1], "weights": {"Documents": count}}
        for node, count in network.nodes.items()
    ]
    links = [
        {"source_id": ids[a], "target_id": ids[b], "strength": weight}
        for (a, b), weight in network.links.items()
    ]
    return {"network": {"items": items, "links": links}}
