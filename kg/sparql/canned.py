"""Query files in grlc's convention: YAML in `#+` lines, and variables that are parameters."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from kg.errors import QueryError
from kg.sparql.narrowing import expanded
from kg.sparql.parameters import Parameter, parameter_in
from kg.sparql.scanner import FORMS, Node, Scanned, edited, scan_query, walk

ENDPOINT = "Its `endpoint` is ignored: it runs on this graph. SERVICE asks another endpoint."
RESERVED = ("format", "output", "results", "page", "pageSize")


@dataclass(frozen=True)
class Canned:
    name: str
    text: str = ""
    summary: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    form: str = ""
    error: str = ""  # Why the file cannot be used.

    def bound(self, values: Mapping[str, Sequence[str]]) -> str:
        """Gives the query with each value as one checked term, so that none can be syntax."""
        if self.error:
            raise QueryError(f"the query '{self.name}' is broken: {self.error}", 500)
        known = {parameter.name: parameter for parameter in self.parameters}
        if unknown := sorted(values.keys() - known.keys()):
            has = f"it has {', '.join(known)}" if known else "it has none"
            raise QueryError(f"'{self.name}' has no parameter '{unknown[0]}'; {has}")
        terms = {name: each.terms(values.get(name, ())) for name, each in known.items()}
        edits = [
            (start, end, template.format(", ".join(terms[name])))
            for name, start, end, template, _ in _slots(self.text)
            if terms[name]
        ]
        idle = [(start, end, "") for name, start, end in _guards(self.text) if not terms[name]]
        return edited(self.text, edits + idle)

    def with_examples(self) -> str:
        """Gives the text with a value for each typed parameter, for a check of its syntax."""
        slots = (slot for slot in _slots(self.text) if slot.template == " {} ")
        return edited(
            self.text, [(s.start, s.end, _example(self.text[s.start : s.end])) for s in slots]
        )


def _example(variable: str) -> str:
    """It is as long as the variable, so that errors keep their columns."""
    return (
        ("1" if variable.endswith("_integer") else "<a:>").ljust(len(variable))
        if len(variable) > 3
        else variable
    )


class Slot(NamedTuple):
    """A place where a parameter stands."""

    name: str
    start: int
    end: int
    template: str  # What takes its place, around the value.
    takes_many: bool = False


@lru_cache(maxsize=256)
def _slots(text: str) -> list[Slot]:
    return list(_slots_in(scan_query(text).body, None))


@lru_cache(maxsize=256)
def _guards(text: str) -> list[tuple[str, int, int]]:
    """Gives each `FILTER(!BOUND(?__name) || …)`, which is dropped if the parameter is omitted."""
    found = []
    for keyword, test in pairwise(walk(scan_query(text).body)):
        head = test.children[:4] if keyword.is_word("FILTER") else ()
        if [node.text for node in head] == ["!", "BOUND", "", "||"] and head[2].children:
            parameter = parameter_in(head[2].children[0])
            found += [(parameter.name, keyword.start, test.end)] if parameter else []
    return found


def _slots_in(nodes: Sequence[Node], caller: Node | None) -> Iterator[Slot]:
    clause = ""
    for before, node in zip([caller, *nodes], nodes, strict=False):
        if node.is_word("SELECT", "BY"):
            clause = node.text
        elif node.kind == "{" or node.is_word("WHERE", "FROM", "VALUES", "LIMIT", "OFFSET"):
            clause = ""
        tested = node.children[0] if before and before.is_word("BOUND") and node.children else None
        if before and tested and (parameter := parameter_in(tested)):
            yield Slot(parameter.name, before.start, node.end, "(true)", takes_many=True)
        elif node.children:
            yield from _slots_in(node.children, before)
        elif parameter := parameter_in(node):
            if before and before.is_word("AS", "VALUES"):
                raise QueryError(f"{node.text} gets its value from outside, not from {before.text}")
            template = {"SELECT": f"({{}} AS {node.text})", "BY": "({})"}.get(clause, " {} ")
            is_list = len(nodes) == 1 and caller is not None and caller.is_word("IN")
            yield Slot(parameter.name, node.start, node.end, template, is_list)


def parse(name: str, text: str) -> Canned:
    import yaml

    text = expanded(text)
    header = "\n".join(line[2:] if line.startswith("#+") else "" for line in text.splitlines())
    try:
        # The base loader leaves every value the text that was typed: "no" is not false, 010 not 8.
        meta = yaml.load(header, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
        defaults = {name: v for entry in meta.get("defaults", ()) for name, v in entry.items()}
        tags = meta.get("tags", ())
        query = scan_query(text)
        parameters = tuple(_parameters(query, defaults))
    except yaml.YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
        return Canned(name, text, error=f"line {line}: the YAML in the #+ lines is not valid")
    except (AttributeError, TypeError):
        advice = "the #+ lines need `key: value`, and defaults `- name: value`"
        return Canned(name, text, error=advice)
    except (QueryError, RecursionError) as error:
        return Canned(name, text, error=str(error))
    notes = [str(meta.get("description", "")).strip(), ENDPOINT * ("endpoint" in meta)]
    return Canned(
        name,
        text,
        str(meta.get("summary", name)),
        " ".join(filter(None, notes)),
        tuple(map(str, [tags] if isinstance(tags, str) else tags)),
        parameters,
        query.form,
        "" if query.form in FORMS else "it is no SELECT, ASK, CONSTRUCT or DESCRIBE",
    )


def _parameters(query: Scanned, defaults: Mapping[str, object]) -> Iterator[Parameter]:
    by_name: dict[str, Parameter] = {}
    for parameter in filter(None, map(parameter_in, walk(query.body))):
        if by_name.setdefault(parameter.name, parameter) != parameter:
            raise QueryError(f"the parameter '{parameter.name}' is written in two ways")
    for name, parameter in by_name.items():
        if name in RESERVED:
            raise QueryError(f"a parameter cannot be called {', '.join(RESERVED)}")
        is_list = all(slot.takes_many for slot in _slots(query.text) if slot.name == name)
        default = defaults.get(name, ())
        values = tuple(map(str, default if isinstance(default, list | tuple) else [default]))
        parameter = parameter._replace(is_list=is_list, default=values)
        if values:
            parameter.terms(())
        yield parameter
