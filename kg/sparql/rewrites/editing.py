"""What the rewrites share: putting other patterns in the place of triples."""

from collections.abc import Callable, Iterable
from itertools import count

from msgspec.structs import replace

from kg.sparql.syntax.tree import (
    Bind,
    Call,
    Element,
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


def subquery(columns: Iterable[str | Bind], *where: Element) -> Element:
    """Gives the distinct values of the columns. A constant among them is only tested."""
    binds = (each if isinstance(each, Bind) else Bind(each, each) for each in columns)
    wanted = tuple(dict.fromkeys(each for each in binds if is_variable(each.variable)))
    return Union(((Select(where, wanted or (Bind("1", f"{HIDDEN}any"),), "DISTINCT"),),))


def same_as(term: str, other: str) -> Bind | Filter:
    return Bind(other, term) if is_variable(term) else Filter(Call("=", (term, other)))


def with_triples_replaced(query: Query, properties: Iterable[str], replacer: Replacer) -> Query:
    """Rewrites the blocks that use one of the properties, in the merged view only."""
    wanted, numbers, used = set(properties), count(), mentioned(query)

    def fresh() -> str:
        return next(name for n in numbers if (name := f"{HIDDEN}{n}") not in used)

    def block(part: object) -> object:
        if not isinstance(part, Triples) or wanted.isdisjoint(walk(part)):
            return part
        named = mapped(part.triples, _named)
        triples = [step for each in named for step in _steps(each, wanted, fresh)]
        new = list(replacer(triples, fresh))
        return Union(((*new, Triples(tuple(triples))) if triples else tuple(new),))

    def select(part: object) -> object:
        if isinstance(part, Select) and not part.columns and query.form == "SELECT":
            shown = sorted(v for v in in_scope((part,)) if not v.startswith(HIDDEN))
            return replace(part, columns=tuple(Bind(each, each) for each in shown))
        return part

    changed = mapped(query.select, block, (Graph,))
    return query if changed == query.select else replace(query, select=mapped(changed, select))


def _named(term: object) -> object:
    """A blank node cannot stand in two blocks, so it becomes a variable."""
    is_blank = isinstance(term, str) and term.startswith("_:")
    return HIDDEN + "".join(filter(str.isalnum, str(term))) if is_blank else term


def _steps(triple: Triple, wanted: set[str], fresh: Fresh) -> list[Triple]:
    """Takes apart a path that has one of the properties, where plain triples can say the same."""
    steps = [] if wanted.isdisjoint(walk(triple.predicate)) else path_steps(triple, fresh)
    return [each for step in steps for each in _steps(step, wanted, fresh)] or [triple]


def take(triples: list[Triple], predicate: str, subject: str = "") -> list[Triple]:
    """Removes the triples with a property, and with a subject if one is given, and gives them."""
    taken = [t for t in triples if t.predicate == predicate and subject in ("", t.subject)]
    triples[:] = (each for each in triples if each not in taken)
    return taken
