"""Orders triple patterns by how much they match.

Oxigraph has no statistics: it starts with the first pattern of the most promising shape, and that
can be a thousand times slower than another order. Whatever is not plainly triples is left as it is.
"""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from kg.sparql.syntax.tree import (
    Bind,
    Call,
    Element,
    Filter,
    Group,
    Nested,
    Query,
    Select,
    Triple,
    Triples,
    Union,
    Values,
    conjuncts,
    in_scope,
    is_variable,
    mentioned,
)

# Counting stops at these, so that planning never costs much more than the best order would.
CAPS = (100, 3000, 100_000)
MAX_PATTERNS = 50
# The costs of a pattern whose subject is unknown, with and without another variable that is bound.
JOINED_COST, UNJOINED_COST = 3, 4
Counter = Callable[[Triple, int], int]  # The matches of a pattern, up to a cap.


class Planner:
    def __init__(self, count: Counter) -> None:
        self._count = count

    def planned(self, query: Query) -> Query:
        return replace(query, select=self._select(query.select))

    def _select(self, select: Select) -> Select:
        return replace(select, where=self._group(select.where, set()))

    def _group(self, group: Group, outer: set[str]) -> Group:
        """Gives the group with its triples reordered. `outer` has the variables bound around it.

        A variable that a filter limits to a few IRIs also gets them as VALUES before its triples,
        so that Oxigraph looks them up.
        """
        rest, bound, planned = list(group), set(outer), list[Element]()
        fixed = dict(fixed_variables(group))
        while rest:
            match element := rest.pop(0):
                case Select():
                    planned.append(self._select(element))
                case Nested("OPTIONAL" | "MINUS" as keyword, inner):
                    known = set() if keyword == "MINUS" else bound
                    planned.append(Nested(keyword, self._group(inner, known)))
                case Union(groups):
                    planned.append(Union(tuple(self._group(branch, bound) for branch in groups)))
                case Triples(triples) if _is_plain(element):
                    patterns = [*triples, *_take_movable(element, rest)]
                    used = {name for pattern in patterns for name in _variables(pattern)}
                    limited = sorted(used & fixed.keys())
                    planned += (Values((name,), fixed.pop(name)) for name in limited)
                    ordered = self._ordered(patterns, bound.union(limited))
                    # After a BIND, Oxigraph would scan for the patterns instead of looking up.
                    is_one_row = planned and all(isinstance(step, Bind) for step in planned)
                    planned.append(Nested("LATERAL", (ordered,)) if is_one_row else ordered)
                    bound |= used
                case _:
                    planned.append(element)
            if rest and not isinstance(element, Nested):
                bound |= in_scope((element,))
        return tuple(planned)

    def _ordered(self, patterns: list[Triple], bound: set[str]) -> Element:
        """Gives the patterns in the order that is cheapest once the variables are bound."""
        is_unbound = not any(_variables(pattern) & bound for pattern in patterns)
        sizes = self._sizes(patterns, CAPS if is_unbound else CAPS[:1])
        remaining, order = list(patterns), list[Triple]()
        while remaining:
            best = min(remaining, key=lambda pattern: (_cost(pattern, bound), sizes[pattern]))
            remaining.remove(best)
            order.append(best)
            bound |= _variables(best)
        if is_unbound and any(_shape(pattern) < _shape(order[0]) for pattern in order):
            # Oxigraph would start with the better shape. LATERAL leaves it no choice.
            first, others = Triples(tuple(order[:1])), Triples(tuple(order[1:]))
            return Union(((first, Nested("LATERAL", (others,))),))
        return Triples(tuple(order))

    def _sizes(self, patterns: list[Triple], caps: Sequence[int]) -> dict[Triple, int]:
        """Gives each pattern's matches, counted up to the first cap that one stays below."""
        sizes = dict.fromkeys(patterns, 0)
        if len(sizes) < 2:
            return sizes
        for cap in caps:
            for pattern in (pattern for pattern in sizes if is_variable(pattern.subject)):
                sizes[pattern] = self._count(pattern, cap)
            if min(sizes.values()) < cap:
                break
        return sizes


def fixed_variables(group: Group) -> Iterator[tuple[str, tuple[tuple[str], ...]]]:
    """Yields each variable that a filter limits to some IRIs, with a row for each IRI."""
    filters = (element.test for element in group if isinstance(element, Filter))
    for test in (test for condition in filters for test in conjuncts(condition)):
        if isinstance(test, Call) and test.name in ("=", "IN"):
            is_reversed = test.name == "=" and is_variable(test.arguments[1])
            name, *options = test.arguments[::-1] if is_reversed else test.arguments
            # Only IRIs qualify, since different literals can be equal, as 1 and 1.0 are.
            iris = [option for option in options if isinstance(option, str) and option[0] == "<"]
            if is_variable(name) and iris and iris == options:
                yield str(name), tuple((iri,) for iri in dict.fromkeys(iris))


def _terms(pattern: Triple) -> tuple[str, str, str]:
    return pattern.subject, str(pattern.predicate), pattern.value


def _variables(pattern: Triple) -> set[str]:
    return {term for term in _terms(pattern) if term[0] == "?"}


def _is_plain(element: Element) -> bool:
    """Tells whether the element is a short block of triples with no property path or blank node."""
    if not isinstance(element, Triples) or len(element.triples) > MAX_PATTERNS:
        return False
    return all(
        isinstance(triple.predicate, str) and "_" not in (triple.subject[0], triple.value[0])
        for triple in element.triples
    )


def _cost(pattern: Triple, bound: set[str]) -> int:
    """Ranks a pattern by how costly it is to match next, given the bound variables; low is cheap.

    With a known subject, the cost is the number of unknown terms (0 to 2). Otherwise it depends on
    whether the pattern shares a variable with those before it.
    """
    is_open = [term[0] == "?" and term not in bound for term in _terms(pattern)]
    if not is_open[0]:
        return is_open.count(True)
    return JOINED_COST if _variables(pattern) & bound else UNJOINED_COST


def _shape(pattern: Triple) -> tuple[bool, ...]:
    """Ranks a pattern as Oxigraph does: a given subject first, then a value, then a predicate."""
    return tuple(map(is_variable, (pattern.subject, pattern.value, pattern.predicate)))


def _take_movable(first: Triples, rest: list[Element]) -> list[Triple]:
    """Removes from `rest`, and gives, the triples that can be ordered together with `first`.

    They may move up past FILTERs, and past OPTIONALs that bind none of their variables.
    """
    if not rest:
        return []
    known, optional, moved = mentioned(first), set[str](), list[Triple]()
    for element in rest.copy():
        match element:
            # A nested OPTIONAL could depend on what is bound before it.
            case Nested("OPTIONAL", inner) if all(isinstance(part, Triples) for part in inner):
                optional |= mentioned(inner) - known
            case Triples(triples) if _is_plain(element) and optional.isdisjoint(mentioned(element)):
                moved += triples
                known |= mentioned(element)
                rest.remove(element)
            case Filter():
                pass
            case _:
                break
    return moved
