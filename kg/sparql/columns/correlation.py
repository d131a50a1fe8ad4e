"""Tells when a pattern under EXISTS can be joined, instead of being run for each outer row."""

from collections.abc import Set

from kg.sparql.syntax.tree import (
    Bind,
    Element,
    Filter,
    Graph,
    Group,
    Nested,
    Select,
    Triples,
    Union,
    Values,
    certain,
    in_scope,
    mentioned,
)


def is_join(group: Group, outer: Set[str], given: Set[str] = frozenset()) -> bool:
    """Whether joining the group gives what EXISTS gives by substituting the `outer` variables.

    The `given` variables are bound at the start of the group in any case.
    """
    return all(
        _is_join(
            element, outer, given | certain(group if isinstance(element, Filter) else group[:at])
        )
        for at, element in enumerate(group)
    )


def without_filters(group: Group) -> Group:
    return tuple(element for element in group if not isinstance(element, Filter))


def _is_join(element: Element, outer: Set[str], bound: Set[str]) -> bool:
    """Whether one element gives the same answer when joined as with `outer` substituted in it.

    `bound` has the variables that the group is sure to have bound by then.
    """
    is_settled = mentioned(element) & outer <= bound
    match element:
        case Triples() | Values():
            return True
        case Union(groups):
            return all(is_join(group, outer) for group in groups)
        case Graph(_, inner):
            return is_join(inner, outer)
        case Filter():
            return is_settled
        case Bind(_, variable):
            return is_settled and variable not in outer
        case Nested("OPTIONAL", inner):
            return is_settled and is_join(without_filters(inner), outer)
        case Nested("MINUS", inner):
            return is_settled and bool(certain(inner) & bound - outer) and is_join(inner, outer)
        case Select():
            return _is_joined_subquery(element, in_scope((element,)) & outer)
    return False


def _is_joined_subquery(select: Select, shared: Set[str]) -> bool:
    """Whether a subquery can be joined on the `shared` variables without changing its answer."""
    computed = {
        bind.variable for bind in (*select.columns, *select.keys) if bind.value != bind.variable
    }
    is_whole = select.limit is None and not select.offset
    is_plain = shared <= certain(select.where) - computed
    return not shared or (is_whole and is_plain and is_join(select.where, shared))
