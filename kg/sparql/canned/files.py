"""Query files in grlc's convention: YAML in `#+` lines, and variables that are parameters."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from kg.errors import QueryError
from kg.sparql.canned.narrowing import expanded
from kg.sparql.canned.parameters import Parameter, parameter_in
from kg.sparql.canned.slots import PLAIN, guards, slots
from kg.sparql.syntax.scanner import FORMS, Scanned, edited, scan_query, walk

ENDPOINT_NOTE = "Its `endpoint` is ignored: it runs on this graph. SERVICE asks another endpoint."
# The server's own parameters.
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
        """Gives the query's text with the parameters' values in place, and unused filters dropped.

        Each value is checked and written as one RDF term, so it cannot inject SPARQL.
        """
        if self.error:
            raise QueryError(f"the query '{self.name}' is broken: {self.error}", 500)
        known = {parameter.name: parameter for parameter in self.parameters}
        if unknown := sorted(values.keys() - known.keys()):
            has = f"it has {', '.join(known)}" if known else "it has none"
            raise QueryError(f"'{self.name}' has no parameter '{unknown[0]}'; {has}")
        terms = {name: wanted.terms(values.get(name, ())) for name, wanted in known.items()}
        filled = [
            (slot.start, slot.end, slot.template.format(", ".join(terms[slot.name])))
            for slot in slots(self.text)
            if terms[slot.name]
        ]
        dropped = [(start, end, "") for name, start, end in guards(self.text) if not terms[name]]
        return edited(self.text, filled + dropped)

    def with_examples(self) -> str:
        """Gives the text with a value for each typed parameter, for a check of its syntax."""
        spans = ((slot.start, slot.end) for slot in slots(self.text) if slot.template == PLAIN)
        edits = [(start, end, _example(self.text[start:end])) for start, end in spans]
        return edited(self.text, edits)


def _example(variable: str) -> str:
    """Gives a value that is as long as the variable, so that errors keep their columns."""
    suffix = variable[1:].lstrip("_").partition("_")[2]
    value = {"integer": "1", "iri": "<a:>"}.get(suffix, '""')
    return value.ljust(len(variable)) if len(value) <= len(variable) else variable


def parse(name: str, text: str) -> Canned:
    """Gives the query in a file's text. If it cannot be used, its `error` says why."""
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
    notes = [str(meta.get("description", "")).strip(), ENDPOINT_NOTE if "endpoint" in meta else ""]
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
    """Yields each of the query's parameters once, with its default and whether it takes a list."""
    by_name: dict[str, Parameter] = {}
    for parameter in filter(None, map(parameter_in, walk(query.body))):
        if by_name.setdefault(parameter.name, parameter) != parameter:
            raise QueryError(f"the parameter '{parameter.name}' is written in two ways")
    for name, parameter in by_name.items():
        if name in RESERVED:
            raise QueryError(f"a parameter cannot be called {', '.join(RESERVED)}")
        is_list = all(slot.takes_many for slot in slots(query.text) if slot.name == name)
        default = defaults.get(name, ())
        values = tuple(map(str, default if isinstance(default, list | tuple) else [default]))
        parameter = parameter._replace(is_list=is_list, default=values)
        if values and parameter.type != "iri":  # An entity may be given by its name.
            parameter.terms(())  # Fails if the default is no value of its type.
        yield parameter
