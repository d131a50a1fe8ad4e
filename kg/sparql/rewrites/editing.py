"""What the rewrites share: putting other patterns in the place of triples."""

from collections.abc import Callable, Iterable
from itertools import count

from msgspec.structs import replace

from kg.sparql.syntax.tree import (
    Bind,
    Call,
    Element,
    Exists,
    Filter,
    Graph,
    Query,
    Select,
    Triple,
    Triples,
    Union,
    in_scope,
    is_variable,
    mapped,
    mentioned,
    path_steps,
    walk,
)

HIDDEN = "?kg_own_"  # Starts the variables that a rewrite makes.
Fresh = Callable[[], str]  # Gives a new variable, which the query does not use.
# Removes the triples that it can rewrite from the list, and gives the patterns that replace them.
Replacer = Callable[[list[Triple], Fresh], Iterable[Element]]
Holds = Callable[[Triple], bool]  # Whether the query's default graph has a match for a pattern.


def subquery(columns: Iterable[str | Bind], *where: Element) -> Element:
    """Gives a `{ SELECT DISTINCT columns WHERE … }`, leaving out the columns that are constants.

    If no variable is left to select, it gives a FILTER EXISTS for the pattern instead.
    """
    binds = (column if isinstance(column, Bind) else Bind(column, column) for column in columns)
    wanted = tuple(dict.fromkeys(bind for bind in binds if is_variable(bind.variable)))
    return Union(((Select(where, wanted, "DISTINCT") if wanted else Filter(Exists(where)),),))


def with_triples_replaced(
    query: Query, is_wanted: Callable[[Triple], bool], replacer: Replacer
) -> Query:
    """Lets `replacer` rewrite each block of triples that has a wanted one, except under GRAPH."""
    numbers, used = count(), mentioned(query)

    def fresh() -> str:
        return next(name for n in numbers if (name := f"{HIDDEN}{n}") not in used)

    def rewritten_block(part: object) -> object:
        if not isinstance(part, Triples) or not any(map(is_wanted, part.triples)):
            return part
        named = mapped(part.triples, _blank_as_variable)
        triples = [step for triple in named for step in _plain_triples(triple, is_wanted, fresh)]
        replacements = list(replacer(triples, fresh))
        return Union(
            ((*replacements, Triples(tuple(triples))) if triples else tuple(replacements),)
        )

    changed = mapped(query.select, rewritten_block, (Graph,))
    if changed == query.select:
        return query
    return replace(query, select=mapped(changed, _without_hidden))


def _without_hidden(part: object) -> object:
    """Keeps the variables that a rewrite made out of `SELECT *` and `COUNT(DISTINCT *)`."""
    if not isinstance(part, Select):
        return part
    if not part.columns:
        return replace(part, columns=_visible_columns(part))
    if Call("COUNT", (), is_distinct=True) in part.aggregates:
        rows = Select(part.where)
        return replace(part, where=(replace(rows, columns=_visible_columns(rows)),))
    return part


def _visible_columns(select: Select) -> tuple[Bind, ...]:
    """Gives the columns that `SELECT *` stands for, without the variables that a rewrite made."""
    variables = sorted(in_scope((select,)))
    shown = [name for name in variables if not name.startswith(HIDDEN)]
    if variables and not shown:
        # A SELECT needs a column, and one that is never bound changes no row.
        shown = [f"{HIDDEN}none"]
    return tuple(Bind(name, name) for name in shown)


def _blank_as_variable(term: object) -> object:
    """Turns a blank node into a hidden variable, since SPARQL forbids its label in two blocks."""
    is_blank = isinstance(term, str) and term.startswith("_:")
    return f"{HIDDEN}_{str(term).encode().hex()}" if is_blank else term


def _plain_triples(
    triple: Triple, is_wanted: Callable[[Triple], bool], fresh: Fresh
) -> list[Triple]:
    """Splits a wanted triple's sequence (`a/b`) and inverse (`^a`) paths into single triples."""
    steps = path_steps(triple, fresh) if is_wanted(triple) else []
    return [part for step in steps for part in _plain_triples(step, is_wanted, fresh)] or [triple]


def links(triple: Triple) -> set[str]:
    """Gives a pattern's predicate, or all those in its path."""
    return {part for part in walk(triple.predicate) if isinstance(part, str)}


def take(triples: list[Triple], predicate: str, subject: str = "") -> list[Triple]:
    """Removes the triples with a property, and with a subject if one is given, and gives them."""
    taken = [
        triple
        for triple in triples
        if triple.predicate == predicate and subject in ("", triple.subject)
    ]
    triples[:] = (triple for triple in triples if triple not in taken)
    return taken
