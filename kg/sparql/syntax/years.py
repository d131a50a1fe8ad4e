"""Builds the expressions that read a year as a number or a text, and recognises them again."""

from kg.sparql.syntax.tree import Call, Expression
from kg.vocabulary import in_full

YEAR = in_full("xsd:gYear")


def as_number(year: Expression) -> Expression:
    return Call("YEAR", (year,))


def as_text(year: Expression) -> Expression:
    return Call("STR", (year,))


def if_year(value: Expression, converted: Expression) -> Call:
    """Gives the converted value for a year, and any other value as it is."""
    return Call("COALESCE", (Call("IF", (has_type(value, YEAR), converted, value)), value))


def conversion_in(call: Call) -> tuple[Expression, Expression] | None:
    """Gives the value and its conversion if `if_year` made this call, and else None."""
    match call:
        case Call("COALESCE", (Call("IF", (_, converted, _)), value)):
            return (value, converted) if call == if_year(value, converted) else None
    return None


def has_type(value: Expression, datatype: str) -> Call:
    return Call("=", (Call("DATATYPE", (value,)), datatype))
