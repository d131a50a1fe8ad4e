"""Writes a parsed query as SPARQL again."""

from collections.abc import Iterable

from kg.sparql.messages import Dataset
from kg.sparql.syntax.tree import (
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

OPERATORS = frozenset({"||", "&&", "!", "=", "!=", "<", ">", "<=", ">=", "+", "-", "*", "/"})


def written(query: Query) -> str:
    head = {
        "SELECT": _head(query.select),
        "ASK": "ASK",
        "CONSTRUCT": f"CONSTRUCT {{ {written_triples(query.template)} }}",
        "DESCRIBE": f"DESCRIBE {' '.join(query.described) or '*'}",
    }[query.form]
    base = [f"BASE <{query.base}>"] if query.base else []
    dataset = query.dataset or Dataset()
    default = (f"FROM <{graph}>" for graph in dataset.default)
    named = (f"FROM NAMED <{graph}>" for graph in dataset.named)
    return " ".join((*base, head, *default, *named, _body(query.select)))


def _head(select: Select) -> str:
    columns = " ".join(map(_column, select.columns)) or "*"
    return " ".join(filter(None, ("SELECT", select.modifier, columns)))


def _column(column: Bind) -> str:
    if column.value == column.variable:
        return column.variable
    value = written_expression(column.value)
    return f"({value} AS {column.variable})" if column.variable else f"({value})"


def _body(select: Select) -> str:
    order = (
        f"{'DESC' if o.is_descending else 'ASC'}({written_expression(o.key)})" for o in select.order
    )
    clauses = {
        "WHERE": _group(select.where),
        "GROUP BY": " ".join(map(_column, select.keys)),
        "HAVING": " ".join(f"({written_expression(test)})" for test in select.having),
        "ORDER BY": " ".join(order),
        "LIMIT": "" if select.limit is None else str(select.limit),
        "OFFSET": str(select.offset or ""),
    }
    texts = [f"{keyword} {text}" for keyword, text in clauses.items() if text]
    return " ".join([*texts, _element(select.values)] if select.values else texts)


def _group(group: Group) -> str:
    return f"{{ {' '.join(map(_element, group))} }}"


def _element(element: Element) -> str:
    match element:
        case Triples(triples):
            return written_triples(triples)
        case Nested(keyword, group):
            return f"{keyword} {_group(group)}"
        case Union(groups):
            return " UNION ".join(map(_group, groups))
        case Graph(name, group):
            return f"GRAPH {name} {_group(group)}"
        case Service(name, group, is_silent):
            return f"SERVICE {'SILENT ' if is_silent else ''}{name} {_group(group)}"
        case Filter(test):
            return f"FILTER({written_expression(test)})"
        case Bind(value, variable):
            return f"BIND({written_expression(value)} AS {variable})"
        case Values(variables, rows):
            table = "\n".join(f"({' '.join(row)})" for row in rows)
            return f"VALUES ({' '.join(variables)}) {{\n{table}\n}}"
        case Select():
            return f"{_head(element)} {_body(element)}"


def written_triples(triples: Iterable[Triple]) -> str:
    return " ".join(
        f"{triple.subject} {_path(triple.predicate)} {triple.value} ." for triple in triples
    )


def _path(path: Expression) -> str:
    if not isinstance(path, Call):
        return str(path)
    if path.name == "!":  # Its set of properties may have no brackets within.
        (inner,) = path.arguments
        links = inner.arguments if isinstance(inner, Call) and inner.name == "|" else (inner,)
        return f"!({'|'.join(map(_path, links))})"
    parts = [f"({_path(step)})" if isinstance(step, Call) else str(step) for step in path.arguments]
    if path.name in ("/", "|"):
        return path.name.join(parts)
    return f"^{parts[0]}" if path.name == "^" else parts[0] + path.name


def written_expression(expression: Expression) -> str:
    if isinstance(expression, str):
        return expression
    if isinstance(expression, Exists):
        return f"EXISTS {_group(expression.group)}"
    name, parts = (
        expression.name,
        [written_expression(argument) for argument in expression.arguments],
    )
    if name == "IN":
        return f"({parts[0]} IN ({', '.join(parts[1:])}))"
    if name in OPERATORS:
        return f"({name} {parts[0]})" if len(parts) == 1 else f"({f' {name} '.join(parts)})"
    listed = ", ".join(parts) or ("*" if name == "COUNT" else "")
    distinct = "DISTINCT " if expression.is_distinct else ""
    separator = f"; SEPARATOR={expression.separator}" if expression.separator else ""
    return f"{name}({distinct}{listed}{separator})"
