"""Answers as short, plain text, since an assistant pays for every word that it reads."""

import re
from collections.abc import Iterable, Iterator, Sequence

from kg.sparql.canned.files import Canned
from kg.sparql.canned.narrowing import FILTERS, narrows
from kg.sparql.results import Iri, Result
from kg.view.schema import OF_SOURCES, Schema
from kg.vocabulary import KNOWN_PREFIXES, shorten

MAX_ROWS, MAX_CHARACTERS, MAX_CELL = 100, 20_000, 5_000
FILTER_NAMES = list(dict.fromkeys(re.findall(r"\?__([a-zA-Z]+)", FILTERS)))
GUIDE = """The default graph is the merged view: each work, person and venue once, whichever \
sources have it. Each fact is in dblp's terms, and swrc, Dublin Core and FOAF only repeat them.
Use kg:title, kg:year (a number) and kg:venue. Everything has an rdfs:label. Find an entity's IRI \
with search, and write it in full, in angle brackets. A dblp:doi is \
<https://doi.org/10.…> in capitals.
A dblp:Editorship, such as proceedings, is a dblp:Publication too. kg:citationCount is what the \
sources report, while cito:cites leads to a work of this graph, or else to a DOI. A work's whole \
list of references is its kg:reference. A property's count shows how many things have it: some \
sources give no abstracts, addresses or citations.
A source's graph has a kg:Record for each of its entries, with the basic fields and its own \
kg:citationCount. Addresses, references and authors' IRIs are only in the merged view."""


def line(cells: Iterable[object]) -> str:
    return "\t".join(map(_cell, cells))


def _cell(value: object) -> str:
    """Gives a value as one line of text, with an IRI shortened and a very long text cut."""
    text = shorten(value) if isinstance(value, Iri) else " ".join(str(value).split())
    if len(text) > MAX_CELL:
        return f"{text[:MAX_CELL]}… (cut from {len(text):,} characters; SUBSTR gives the rest)"
    return "" if value is None else text


def table(result: Result, offset: int) -> str:
    return rows(result.columns, [line(row.values()) for row in result], offset)


def rows(columns: Sequence[str], lines: Sequence[str], offset: int) -> str:
    """Gives as many lines from `offset` on as fit, and says how to get the rest."""
    if not lines:
        return "No rows."
    start = end = max(offset, 0)
    size = 0
    while end < min(len(lines), start + MAX_ROWS) and size < MAX_CHARACTERS:
        size, end = size + len(lines[end]), end + 1
    note = f"Rows in all: {len(lines):,}."
    if end < len(lines):
        note = f"Cut: these are rows {start + 1} to {end} of {len(lines):,}. "
        note += f"For more, call again with offset={end}."
    return "\n".join([*([line(columns)] if columns else []), *lines[start:end], note])


def catalogue(queries: Iterable[Canned]) -> str:
    """Lists the canned queries, one on each line, with their parameters and summaries."""
    heading = (
        f"[filters] stands for {', '.join(FILTER_NAMES)}. since and until include their years."
    )
    return "\n".join([heading, *(f"{q.name}({_usage(q)}): {q.summary}" for q in queries)])


def _usage(query: Canned) -> str:
    """Lists a query's parameters: optional ones in brackets, the shared filters as `[filters]`."""
    shared = FILTER_NAMES if narrows(query.text) else []
    specific = [parameter for parameter in query.parameters if parameter.name not in shared]
    names = [p.name if p.is_needed else f"[{p.name}]" for p in specific]
    return ", ".join([*names, *(["[filters]"] if shared else [])])


def schema(terms: Schema, sources: Result, examples: Iterable[Canned]) -> str:
    """Describes the graph for an assistant: a guide, its terms, its sources and example queries."""
    used = {term for properties in terms.properties.values() for term in properties}
    stored = sorted((used | terms.classes.keys()) & terms.comments.keys())
    sections = {
        "Prefixes, which need no declaration": [", ".join(KNOWN_PREFIXES)],
        "Classes with their instances, and their properties with their triples": _classes(terms),
        "What the terms mean": _meanings(stored, terms),
        "Terms that are answered but not stored": _meanings(terms.unstored, terms),
        "Only under GRAPH ?source { }, where a record has what its source said": _meanings(
            OF_SOURCES, terms
        ),
        "The sources": [table(sources, 0)],
        "Examples, in which ?_name is a parameter": map(_example, examples),
    }
    return "\n\n".join(
        [GUIDE, *("\n".join([f"# {title}", *lines]) for title, lines in sections.items())]
    )


def _classes(terms: Schema) -> Iterator[str]:
    """Yields a line for each class with its size and properties, the largest class first.

    If a larger class has all of its properties, the line refers to that class instead.
    """
    listed: dict[str, dict[str, int]] = {}
    by_size = sorted(terms.classes, key=lambda iri: (-terms.classes[iri], "dblp" not in iri, iri))
    for iri in by_size:
        properties = terms.properties.get(iri, {})
        heading = f"{shorten(iri)} ({terms.classes[iri]})"
        if larger := [name for name, known in listed.items() if properties.keys() <= known.keys()]:
            yield (
                f"{heading}: some or all of those of {shorten(larger[-1])}"
                if properties
                else heading
            )
        else:
            listed[iri] = properties
            yield f"{heading}: " + ", ".join(
                f"{shorten(term)} {count}" for term, count in properties.items()
            )


def _meanings(iris: Iterable[str], terms: Schema) -> Iterator[str]:
    return (f"{shorten(iri)}: {terms.comments[iri]}" for iri in iris)


def _example(query: Canned) -> str:
    """Gives a canned query as an example, without its header, prefixes and optional filters."""
    lines = (
        text
        for text in query.text.splitlines()
        if text and not re.match(r"#\+|PREFIX|.*!BOUND\(\?__", text)
    )
    return "\n".join([f"## {query.summary}", *lines])
