"""Compiles expressions to SQL. Rare functions, and those DuckDB gets wrong, go to `detours`."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from kg.sparql.columns import detours, operators, regexes
from kg.sparql.columns.names import term_of
from kg.sparql.columns.operators import OPAQUE, has_kind, restricted
from kg.sparql.columns.relations import Relation
from kg.sparql.columns.terms import DATATYPES, XSD, Kind
from kg.sparql.columns.values import (
    GIVE_UP,
    NODES,
    NUMERIC,
    ONE,
    STRINGS,
    UNBOUND,
    Value,
    boolean,
    computed,
)
from kg.sparql.syntax import years
from kg.sparql.syntax.tree import Call, Exists, Expression, UnsupportedError

MAX_SQL = 100_000  # Characters. Nested functions repeat their arguments.
PLACES = 18  # The decimal places that Oxigraph keeps.
LITERALS = frozenset(Kind) - NODES
KIND_TESTS = {"ISIRI": frozenset({Kind.IRI}), "ISURI": frozenset({Kind.IRI}),
              "ISBLANK": frozenset({Kind.BLANK}), "ISLITERAL": LITERALS}  # fmt: skip
STRING_TESTS = {"CONTAINS": "contains", "STRSTARTS": "starts_with", "STRENDS": "ends_with"}
CASTS = {f"<{XSD}{name}>": name for name in ("integer", "decimal", "double")}
# DuckDB changes case letter by letter. For each function: its name there, a letter that becomes
# two, those two, and the texts that it would still get wrong.
CASES = {
    "LCASE": ("lower", "İ", "i\u0307", "[^ (-]Σ"),
    "UCASE": ("upper", "ß", "SS", "[ŉǰΐΰևẖ-ẚὐ-ῼﬀ-ﬗ]"),
}
ExistsCompiler = Callable[[Relation, Exists], str]  # Gives an EXISTS as a test on these rows.


class Expressions:
    """Compiles expressions over one relation. Grouped rows come with their aggregates' values."""

    def __init__(
        self,
        rows: Relation,
        exists: ExistsCompiler,
        aggregates: Mapping[Expression, Value] | None = None,
    ) -> None:
        self._rows, self._exists, self._known = rows, exists, dict(aggregates or {})

    def test(self, expression: Expression) -> str:
        """Gives SQL for an expression's effective boolean value, as FILTER and HAVING need it."""
        return self._truth(self.value(expression))

    def _truth(self, value: Value) -> str:
        if value.kinds & (OPAQUE | {Kind.TAGGED}):
            value = detours.evaluated(self._rows, Call("IF", ("?v", "true", "false")), [value] * 3)
        return operators.truth(self._rows, value)

    def value(self, expression: Expression) -> Value:
        if isinstance(expression, Exists):
            return boolean(self._exists(self._rows, expression))
        if isinstance(expression, str):
            return self._rows[expression] if expression[0] == "?" else self._constant(expression)
        if expression.name == "NOW":
            return self._constant(self._rows.names.now)
        value = self._known[expression] = self._known.get(expression) or self._call(expression)
        if sum(map(len, value.columns.values())) > MAX_SQL:
            raise UnsupportedError("an expression so large")
        return value

    def _constant(self, written: str) -> Value:
        """Gives the value of a constant. A short bare decimal becomes a number to compute with."""
        term = term_of(written)
        if (
            term.tag == DATATYPES[Kind.DECIMAL]
            and written[0] not in "\"'"
            and len(written) <= PLACES
        ):
            number = int(Decimal(written).scaleb(PLACES))
            return computed(
                Kind.DECIMAL, f"({number})::HUGEINT", is_optional=False, is_whole=not number % ONE
            )
        return self._rows.names.constant(written)

    def _call(self, call: Call) -> Value:
        """Compiles a call to SQL if DuckDB gets it right, and else lets Oxigraph compute it."""
        if conversion := years.conversion_in(call):  # Most columns have only years, or none.
            operand, converted = conversion
            if not (value := self.value(operand)).kinds & (OPAQUE | {Kind.YEAR}):
                return value
            is_plain = converted in (years.as_number(operand), years.as_text(operand))
            if value.only is Kind.YEAR and is_plain:
                return self.value(converted)
        values = [self.value(argument) for argument in call.arguments]
        with suppress(UnsupportedError):
            value = self._in_sql(call, values)
            if not (self._rows.names.is_careful and GIVE_UP in "".join(value.columns.values())):
                return self._with_word_boundaries(call, values, value)
        return detours.evaluated(self._rows, call, values)

    def _with_word_boundaries(self, call: Call, arguments: list[Value], value: Value) -> Value:
        """Corrects the value of a REGEX or REPLACE whose pattern has a word boundary.

        DuckDB's word boundaries know only ASCII, so Oxigraph computes the value for other texts.
        """
        if (
            call.name not in ("REGEX", "REPLACE")
            or "\\b" not in _texts(call.arguments[1:2], 1)[0].lower()
        ):
            return value
        text = self._text(arguments[0])
        is_other = f"strlen({text}) != length({text})"
        exact = detours.evaluated(self._rows, call, arguments, is_other)
        return self._rows.chosen([(is_other, exact), ("true", value)], is_optional=True)

    def _in_sql(self, call: Call, values: list[Value]) -> Value:
        """Gives a call's value in SQL alone, or raises `UnsupportedError` if SQL cannot do it."""
        name, rows = call.name, self._rows
        if name == "!":
            return boolean(f"NOT {self._truth(values[0])}")
        if name in ("&&", "||"):
            return boolean((" AND " if name == "&&" else " OR ").join(map(self._truth, values)))
        if name == "IF":
            test, (one, other) = self._truth(values[0]), values[1:]
            return rows.chosen([(test, one), (f"NOT {test}", other)], is_optional=True)
        if name not in ("BOUND", "SAMETERM") and any(
            Kind.BEYOND in value.kinds for value in values
        ):
            raise UnsupportedError("terms of RDF 1.2 in an expression")
        if (sql := self._test_function(name, values, call)) is not None:
            return boolean(sql)
        result = (
            self._numeric_function(name, values)
            or self._term_function(name, values)
            or self._string_function(name, values, call)
        )
        if result is None:
            raise UnsupportedError(f"the function {name}")
        return result

    def _test_function(self, name: str, values: list[Value], call: Call) -> str | None:
        """Gives SQL for a function that is true or false, or None if this is no such function."""
        rows = self._rows
        match name, values:
            case "=" | "!=", [one, other]:
                return ("NOT " if name == "!=" else "") + operators.equal(rows, one, other)
            case "<" | ">" | "<=" | ">=", [one, other]:
                return operators.compared(rows, name, one, other)
            case "IN", [value, *options] if options:
                return " OR ".join(operators.equal(rows, value, option) for option in options)
            case "SAMETERM", [one, other]:
                return rows.same(one, other)
            case "BOUND", [value]:
                return value.is_bound
            case "ISNUMERIC", [value] if Kind.OTHER not in value.kinds:
                return has_kind(rows, value, NUMERIC)
            case _, [value] if name in KIND_TESTS:
                return has_kind(rows, value, KIND_TESTS[name])
            case _, [value, part] if name in STRING_TESTS:
                return f"{STRING_TESTS[name]}({self._text(value)}, {self._untagged_text(part)})"
            case "REGEX", [value, *_]:
                pattern = regexes.translated(*_texts(call.arguments[1:], 2))
                return f"regexp_matches({self._text(value)}, {rows.names.parameter(pattern)})"
        return None

    def _numeric_function(self, name: str, values: list[Value]) -> Value | None:
        """Gives the value of a function that yields a number, or None if SQL cannot compute it."""
        rows = self._rows
        match name, values:
            case "+" | "-" | "*" | "/", [one, other]:
                return operators.arithmetic(rows, name, one, other)
            case "+" | "-" | "ABS", [value]:
                number = operators.numeric(rows, value)
                return replace(number, columns={"number": f"({name}({number.columns['number']}))"})
            case "CEIL" | "FLOOR" | "ROUND", [value] if value.only is Kind.INTEGER:
                return operators.numeric(rows, value)
            case "STRLEN", [value]:
                return computed(Kind.INTEGER, f"length({self._text(value)})")
            case "YEAR" | "MONTH" | "DAY", [value] if Kind.OTHER not in value.kinds:
                year = restricted(rows, value, frozenset({Kind.YEAR}), "number")
                if name != "YEAR":  # The only dates here are years, which have no month or day.
                    return UNBOUND
                is_optional = value.is_optional or value.only is not Kind.YEAR
                return computed(Kind.INTEGER, year, is_optional=is_optional)
            case _, [value] if name in CASTS and not value.kinds & OPAQUE:
                return self._cast(CASTS[name], value)
        return None

    def _cast(self, datatype: str, value: Value) -> Value | None:
        """Gives the value cast to "integer", "decimal" or "double", or None if SQL cannot do it."""
        rows = self._rows
        if datatype != "integer":
            if not value.kinds <= NUMERIC or (value.only is Kind.DOUBLE and datatype == "decimal"):
                return None
            number, kind = operators.numeric(rows, value), Kind[datatype.upper()]
            is_whole = number.only is Kind.INTEGER or number.is_whole
            return computed(kind, operators.as_kind(number, kind), is_whole=is_whole)
        if value.only in operators.FRACTIONS:
            whole = f"({value.columns['number']} // {ONE})::BIGINT"
            return computed(Kind.INTEGER, whole) if value.only is Kind.DECIMAL else None
        number_sql = restricted(rows, value, frozenset({Kind.INTEGER, Kind.BOOLEAN}), "number")
        if Kind.STRING in value.kinds:
            text = restricted(rows, value, frozenset({Kind.STRING}), "text")
            is_integer = f"regexp_full_match({text}, '[+-]?[0-9]+')"
            parsed = f"CASE WHEN {is_integer} THEN try_cast({text} AS BIGINT) END"
            number_sql = f"coalesce({number_sql}, {parsed})"
        return computed(Kind.INTEGER, number_sql)

    def _term_function(self, name: str, values: list[Value]) -> Value | None:
        """Gives the value of COALESCE, STR, LANG or DATATYPE, or None for any other function."""
        rows = self._rows
        match name, values:
            case "COALESCE", [_, *_]:
                is_optional = all(option.is_optional for option in values)
                return rows.chosen([(option.is_bound, option) for option in values], is_optional)
            case "STR", [value]:
                is_optional = value.is_optional or Kind.BLANK in value.kinds
                return computed(Kind.STRING, rows.facet(value, "text"), is_optional=is_optional)
            case "LANG", [value]:
                tag = restricted(rows, value, frozenset({Kind.TAGGED}), "tag")
                return computed(
                    Kind.STRING,
                    f"CASE WHEN {has_kind(rows, value, LITERALS)} THEN coalesce({tag}, '') END",
                )
            case "DATATYPE", [value] if value.kinds <= NODES:
                return UNBOUND
            case "DATATYPE", [value]:
                iris = {
                    k: f"'{DATATYPES[k]}'" if k in DATATYPES else rows.facet(value, "tag")
                    for k in value.kinds - NODES
                }
                cases = " ".join(f"WHEN {kind} THEN {iri}" for kind, iri in iris.items())
                return computed(Kind.IRI, f"CASE {rows.facet(value, 'kind')} {cases} END")
        return None

    def _string_function(self, name: str, values: list[Value], call: Call) -> Value | None:
        """Gives the value of a function that yields a string, or None if SQL cannot compute it."""
        match name, values:
            case "CONCAT", [_, *_] if not all(Kind.TAGGED in part.kinds for part in values):
                return computed(Kind.STRING, f"({' || '.join(map(self._text, values))})")
            case "LCASE" | "UCASE", [value]:
                return self._in_language_of(value, _in_case(self._text(value), *CASES[name]))
            case "SUBSTR", [value, *bounds] if all(bound.only is Kind.INTEGER for bound in bounds):
                start, *length = (self._rows.facet(bound, "number") for bound in bounds)
                fits = " AND ".join([f"{start} > 0", *(f"{count} >= 0" for count in length)])
                cut = f"substring({', '.join([self._text(value), start, *length])})"
                return self._in_language_of(
                    value, f"CASE WHEN NOT ({fits}) THEN {GIVE_UP} ELSE {cut} END"
                )
            case "MD5" | "SHA1" | "SHA256", [value] if Kind.TAGGED not in value.kinds:
                return computed(Kind.STRING, f"{name}({self._text(value)})")
            case "STRBEFORE" | "STRAFTER", [value, part]:
                text, sought = self._text(value), self._untagged_text(part)
                at = f"instr({text}, {sought})"
                span = f":{at} - 1" if name == "STRBEFORE" else f"{at} + length({sought}):"
                cut = f"CASE WHEN {at} = 0 THEN '' WHEN {at} > 0 THEN {text}[{span}] END"
                return self._in_language_of(value, cut, keeps_language=f"{at} > 0")
            case "REPLACE", [value, *_]:
                pattern, new, flags = _texts(call.arguments[1:], 3)
                parts = (
                    regexes.translated(pattern, flags),
                    regexes.replacement(pattern, new),
                )
                listed = ", ".join(map(self._rows.names.parameter, parts))
                return self._in_language_of(
                    value, f"regexp_replace({self._text(value)}, {listed}, 'g')"
                )
        return None

    def _text(self, value: Value) -> str:
        """Gives SQL for a string's text, which is NULL if the value is not a string."""
        return f"({restricted(self._rows, value, STRINGS, 'text')})"

    def _untagged_text(self, value: Value) -> str:
        if Kind.TAGGED in value.kinds:
            raise UnsupportedError("a second argument with a language")
        return self._text(value)

    def _in_language_of(self, value: Value, text: str, keeps_language: str = "true") -> Value:
        """Gives a string with the language of the value, if it has one."""
        if Kind.TAGGED not in value.kinds:
            return computed(Kind.STRING, text)
        tag = f"CASE WHEN {keeps_language} THEN {self._rows.facet(value, 'tag')} ELSE '' END"
        is_bound = f"{text} IS NOT NULL"
        kind = f"CASE WHEN {is_bound} THEN if({tag} = '', {Kind.STRING}, {Kind.TAGGED}) END"
        return Value(
            STRINGS, {"text": text, "kind": kind, "tag": f"CASE WHEN {is_bound} THEN {tag} END"}
        )


def _texts(arguments: tuple[Expression, ...], count: int) -> list[str]:
    """Gives the texts of arguments that must be plain strings, with "" for those left out."""
    terms = [
        term_of(argument)
        for argument in arguments
        if isinstance(argument, str) and argument[0] != "?"
    ]
    if len(terms) < len(arguments) or any(term.kind is not Kind.STRING for term in terms):
        raise UnsupportedError("a pattern that is not a plain string")
    return [term.text or "" for term in terms] + [""] * (count - len(terms))


def _in_case(text: str, function: str, letter: str, letters: str, wrong: str) -> str:
    """Gives SQL for the text in another case. The other arguments are a row of `CASES`."""
    return f"""CASE WHEN strlen({text}) = length({text}) THEN {function}({text})
        WHEN regexp_matches({text}, '{wrong}') THEN {GIVE_UP}
        ELSE {function}(replace({text}, '{letter}', '{letters}')) END"""
