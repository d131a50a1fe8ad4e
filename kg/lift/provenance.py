"""A source's named graph: what each of its records says, and which entity that describes."""

from collections.abc import Callable, Iterable

from kg.clean.identifiers import doi_url
from kg.iris import Iris
from kg.lift.quads import Quads, integer, line_end, link, text
from kg.model import Profile, Record, Work
from kg.model.fields import FIELDS

SERVED = [(field.attribute, field.term) for field in FIELDS if field.term]
NOT_TEXT: dict[str, Callable[[Work], Iterable[str]]] = {
    "authors": lambda work: [text(work.author_list)],
    "year": lambda work: [integer(work.year)],
    "citation_count": lambda work: [integer(work.citation_count)],
    "dois": lambda work: [link(doi_url(doi)) for doi in work.dois],
}


def lift_records(
    source: str, records: Iterable[tuple[Record | Profile, str]], iris: Iris, *, named: bool = True
) -> Quads:
    """Lifts records, each given with the path of its entity; as triples if not `named`."""
    out = Quads(iris, iris.of_source(source) if named else "")
    for record, path in records:
        node = link(iris.of_record(source, record.id))
        out.types(node, "kg:Record")
        out.add(node, "kg:describes", out.node(path))
        out.add(node, "kg:line", integer(record.line))
        if isinstance(record, Profile):
            out.add(node, "kg:key", text(f"homepages/{record.pid}"))
            out.add_all(node, "dblp:creatorName", [text(name.dblp_name) for name in record.names])
        else:
            out.add(node, "kg:key", text(record.key))
            _fields(record.work, node, out)
    return out


def lift_lines(source: str, lines: Iterable[tuple[str, int | None]], iris: Iris) -> Quads:
    """Lifts only the lines of records, each given with the record's id."""
    out = Quads(iris, iris.of_source(source))
    for id, line in lines:
        out.add(link(iris.of_record(source, id)), "kg:line", integer(line))
    return out


def _fields(work: Work, node: str, out: Quads) -> None:
    """Adds each field of a record that has a value and a term in the graph."""
    for attribute, term in SERVED:
        if (value := getattr(work, attribute)) in (None, "", ()):
            continue
        if attribute in NOT_TEXT:
            out.add_all(node, term, NOT_TEXT[attribute](work))
        else:
            out.add_all(node, term, map(text, value if isinstance(value, tuple) else [value]))


def lift_source(
    source: str, statements: Iterable[str], iris: Iris, *, named: bool = True, gap: str = " "
) -> list[str]:
    """Gives what a source's graph holds besides records."""
    graph = iris.of_source(source)
    out = Quads(iris, graph if named else "")
    out.types(link(graph), "kg:Source")
    out.add(link(graph), "rdfs:label", text(source))
    end = line_end(link(graph) if named else "", gap)
    return [*out.lines(gap), *(statement.replace(" ", gap, 2) + end for statement in statements)]
