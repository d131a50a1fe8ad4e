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
Fresh = Callable[[], str]
# Takes what it knows out of a block of triples, and gives the patterns that stand for that.
Replacer = Callable[[list[Triple], Fresh], Iterable[Element]]
Holds = Callable[[Triple], bool]  # Whether the query's default graph has a match for a pattern.


def subquery(columns: Iterable[str | Bind], *where: Element) -> Element:
    """Gives the distinct values of the columns. A constant among them is only tested."""
    binds = (column if isinstance(column, Bind) else Bind(column, column) for column in columns)
    wanted = tuple(dict.fromkeys(bind for bind in binds if is_variable(bind.variable)))
    return Union(((Select(where, wanted, "DISTINCT") if wanted else Filter(Exists(where)),),))


def with_triples_replaced(
    query: Query, is_wanted: Callable[[Triple], bool], replacer: Replacer
) -> Query:
    """Rewrites the blocks that have a wanted triple, in the default graph only."""
    numbers, used = count(), mentioned(query)

    def fresh() -> str:
        return next(name for n in numbers if (name := f"{HIDDEN}{n}") not in used)

    def block(part: object) -> object:
        if not isinstance(part, Triples) or not any(map(is_wanted, part.triples)):
            return part
        named = mapped(part.triples, _named)
        triples = [step for triple in named for step in _steps(triple, is_wanted, fresh)]
        new = list(replacer(triples, fresh))
        return Union(((*new, Triples(tuple(triples))) if triples else tuple(new),))

    changed = mapped(query.select, block, (Graph,))
    if changed == query.select:
        return query
    return replace(query, select=mapped(changed, _without_hidden))


def _without_hidden(part: object) -> object:
    """Keeps our variables out of a `*`."""
    if not isinstance(part, Select):
        return part
    if not part.columns:
        return replace(part, columns=_shown(part))
    if Call("COUNT", (), is_distinct=True) in part.aggregates:
        rows = Select(part.where)
        return replace(part, where=(replace(rows, columns=_shown(rows)),))
    return part


def _shown(select: Select) -> tuple[Bind, ...]:
    variables = sorted(in_scope((select,)))
    shown = [name for name in variables if not name.startswith(HIDDEN)]
    # A SELECT needs a column, and one that is never bound changes no row.
    return tuple(Bind(name, name) for name in shown or (variables and [f"{HIDDEN}none"]))


def _named(term: object) -> object:
    """A blank node cannot stand in two blocks, so it becomes a variable."""
    is_blank = isinstance(term, str) and term.startswith("_:")
    return f"{HIDDEN}_{str(term).encode().hex()}" if is_blank else term


def _steps(triple: Triple, is_wanted: Callable[[Triple], bool], fresh: Fresh) -> list[Triple]:
    """Takes a wanted path apart, where plain triples can say the same."""
    steps = path_steps(triple, fresh) if is_wanted(triple) else []
    return [part for step in steps for part in _steps(step, is_wanted, fresh)] or [triple]


def links(triple: Triple) -> set[str]:
    """Gives a pattern's predicate, or all those in its path."""
    return {part for part in walk(triple.predicate) if isinstance(part, str)}


def take(triples: list[Triple], predicate: str, subject: str = "") -> list[Triple]:
    """Removes the triples with a property, and with a subject if one is given, and gives them."""
    taken = [t for t in triples if t.predicate == predicate and subject in ("", t.subject)]
    triples[:] = (triple for triple in triples if triple not in taken)
    return taken
