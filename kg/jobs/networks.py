"""Networks for Gephi and VOSviewer."""

from pathlib import Path

from kg.clean.numbers import counted
from kg.errors import Error
from kg.export import networks
from kg.jobs.destination import Destination
from kg.kinds import kind_of
from kg.view.state import View


def export_network(
    view: View,
    kind: str,
    path: Path,
    format_name: str | None,
    query: str | None,
    min_weight: int,
    may_replace: bool,
) -> None:
    """Writes a network of all publications, or of those that a query selects, to a file."""
    format_name = format_name or networks.FORMATS.get(path.suffix.lower(), "")
    if kind not in networks.NODES:
        raise Error(f"'{kind}' is no network; use one of {', '.join(networks.NODES)}")
    if format_name not in networks.FORMATS.values():
        endings, formats = ", ".join(networks.FORMATS), ", ".join(networks.FORMATS.values())
        raise Error(f"end the file's name in {endings}, or give one of the formats {formats}")
    chosen = list(view.index.publications()) if query is None else view.publications_in(query)
    network = networks.network(kind, chosen, min_weight)
    if not network.links:
        links = f"{kind} link of weight {min_weight} or more"
        raise Error(f"there is no {links} in {counted(len(chosen), 'publication')}")
    cited = {
        key: text
        for paper in chosen
        for key, text in paper.cited_works.items()
        if text and kind == "cocitation"
    }
    names = {node: (node, cited.get(node, node)) for node in network.nodes}
    for entity in view.index.entities(network.nodes) if "keywords" not in kind else ():
        names[entity.path] = view.iris.of(entity.path), kind_of(entity).label(entity)
    with Destination(view, may_replace).opened(path) as file:
        networks.write(network, names, format_name, file)
