"""Writes a parsed query as SPARQL again."""

from collections.abc import Iterable

from kg.sparql.tree import (
    Bind,
    Call,
    Element,
    Exists,
    Expression,
    Filter,
    Graph,
    Group,
    Nested,
    Query,
    Select,
    Service,
    Triple,
    Triples,
    Union,
    Values,
)


def written(query: Query) -> str:
    head = {
        "SELECT": _head(query.select),
        "ASK": "ASK",
        "CONSTRUCT": f"CONSTRUCT {{ {_triples(query.template)} }}",
        "DESCRIBE": f"DESCRIBE {' '.join(query.described) or '*'}",
    }[query.form]
    base = [f"BASE <{query.base}>"] if query.base else []
    return " ".join((*base, head, *query.dataset, _body(query.select)))


def _head(select: Select) -> str:
    columns = " ".join(map(_column, select.columns)) or "*"
    return " ".join(filter(None, ("SELECT", select.modifier, columns)))


def _column(column: Bind) -> str:
    if column.value == column.variable:
        return column.variable
    return f"({_expression(column.value)}{column.variable and ' AS '}{column.variable})"


def _body(select: Select) -> str:
    order = (f"{'DESC' if o.is_descending else 'ASC'}({_expression(o.key)})" for o in select.order)
    clauses = {
        "WHERE": group_text(select.where),
        "GROUP BY": " ".join(map(_column, select.keys)),
        "HAVING": " ".join(f"({_expression(test)})" for test in select.having),
        "ORDER BY": " ".join(order),
        "LIMIT": "" if select.limit is None else str(select.limit),
        "OFFSET": str(select.offset or ""),
    }
    texts = [f"{keyword} {text}" for keyword, text in clauses.items() if text]
    return " ".join([*texts, _element(select.values)] if select.values else texts)


def group_text(group: Group) -> str:
    return f"{{ {' '.join(map(_element, group))} }}"


def _element(element: Element) -> str:
    match element:
        case Triples(triples):
            return _triples(triples)
        case Nested(keyword, group):
            return f"{keyword} {group_text(group)}"
        case Union(groups):
            return " UNION ".join(map(group_text, groups))
        case Graph(name, group):
            return f"GRAPH {name} {group_text(group)}"
        case Service(name, group, is_silent):
            return f"SERVICE {'SILENT ' * is_silent}{name} {group_text(group)}"
        case Filter(test):
            return f"FILTER({_expression(test)})"
        case Bind(value, variable):
            return f"BIND({_expression(value)} AS {variable})"
        case Values(variables, rows):
            table = "\n".join(f"({' '.join(row)})" for row in rows)
            return f"VALUES ({' '.join(variables)}) {{\n{table}\n}}"
        case Select():
            return f"{_head(element)} {_body(element)}"


def _triples(triples: Iterable[Triple]) -> str:
    return " ".join(f"{each.subject} {_path(each.predicate)} {each.value} ." for each in triples)


def _path(path: Expression) -> str:
    if not isinstance(path, Call):
        return str(path)
    if path.name == "!":  # Its set of properties may have no brackets within.
        (inner,) = path.arguments
        links = inner.arguments if isinstance(inner, Call) and inner.name == "|" else (inner,)
        return f"!({'|'.join(map(_path, links))})"
    parts = [f"({_path(each)})" if isinstance(each, Call) else str(each) for each in path.arguments]
    if path.name in "/|":
        return path.name.join(parts)
    return f"^{parts[0]}" if path.name == "^" else parts[0] + path.name


def _expression(expression: Expression) -> str:
    if isinstance(expression, str):
        return expression
    if isinstance(expression, Exists):
        return f"EXISTS {group_text(expression.group)}"
    name, parts = expression.name, [_expression(each) for each in expression.arguments]
    if name == "IN":
        return f"({parts[0]} IN ({', '.join(parts[1:])}))"
    if len(name) <= 2 and not name.isalpha():
        return f"({name} {parts[0]})" if len(parts) == 1 else f"({f' {name} '.join(parts)})"
    listed = ", ".join(parts) or ("*" if name == "COUNT" else "")
    separator = expression.separator and f"; SEPARATOR={expression.separator}"
    return f"{name}({'DISTINCT ' * expression.is_distinct}{listed}{separator})"
