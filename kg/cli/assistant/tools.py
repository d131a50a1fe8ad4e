"""What an assistant can call. The docstrings of the tools are what it reads of them."""

import io
from collections import defaultdict
from collections.abc import Callable
from difflib import get_close_matches
from typing import Literal

from kg.cli.assistant import texts
from kg.errors import Error
from kg.library import Library
from kg.sparql.canned.catalogue import NAME
from kg.sparql.canned.files import Canned
from kg.sparql.formats import SOLUTIONS
from kg.sparql.results import Result
from kg.vocabulary import shorten

MAX_VALUES = 30  # Of one property of an entity.
MAX_IDS = 200
# These say again what dblp's terms say, or only lead to the parts of the entity.
REPEATING = ("swrc:", "dc", "foaf:", "datacite:", "dblp:hasSignature", "kg:reference")
# These start like the repeating ones, but no dblp term says the same.
UNIQUE = ("dcterms:abstract", "dcterms:alternative", "dcterms:language", "swrc:booktitle")
EXAMPLES = ("top-venues", "coauthors", "publications-by-country")
Value = str | int | float | bool


class Tools:
    def __init__(self, library: Library) -> None:
        self._library = library

    def offered(self) -> list[Callable[..., str]]:
        asking = self.schema, self.sparql, self.canned_queries, self.run_canned_query
        return [self.search, self.entity, *asking, self.references, self.verify]

    def search(
        self, words: str, kind: str = "", years: str = "", venue: str = "", limit: int = 20
    ) -> str:
        """Finds publications, people, venues, institutions and countries, and forgives typos.

        `kind` is one of those, in the singular, or a kind of publication such as "article".
        `years` is as in "2019-2021". This ranks; to count, use text:query in sparql.
        """
        limit = min(max(limit, 1), texts.MAX_ROWS)
        hits = self._library.search(words, kind=kind, years=years, venue=venue, limit=limit + 1)
        rows = [texts.line((hit.type, hit.label, hit.detail, hit.iri)) for hit in hits[:limit]]
        more = ["There are more; add words, or raise `limit`."] if hits[limit:] else []
        return "\n".join([*rows, *more]) or "Nothing is found. Try fewer words, or no filter."

    def entity(self, id: str) -> str:
        """Gives all that is known of one publication, person, venue or institution.

        For a publication, that includes what each source says. `id` is an IRI, a DOI, an ORCID,
        a citation key, or a whole name or title.
        """
        explanation = self._library.explain(id)
        entity, values = explanation.entity, defaultdict(list)
        for row in self._library.query("properties", {"resource": entity.iri}):
            value = shorten(str(row["value"]))
            values[shorten(row["property"])].append(
                f"{value} ({row['label']})" if row["label"] else value
            )
        lines = [texts.line((entity.type, entity.label, entity.detail, entity.iri))]
        for name, objects in values.items():
            if name.startswith(REPEATING) and name not in UNIQUE:
                continue
            more = (
                [f"… {len(objects):,} in all; sparql gives the rest"]
                if objects[MAX_VALUES:]
                else []
            )
            lines.append(texts.line((name, " | ".join([*objects[:MAX_VALUES], *more]))))
        lines += [
            f"may be the same as {other.label} {other.iri}: {why}"
            for other, why in explanation.doubts
        ]
        if explanation.records:
            records = self._library.query("publication-records", {"publication": entity.iri})
            lines += ["", "What the sources say:", texts.table(records, 0)]
        return "\n".join(lines)

    def schema(self) -> str:
        """Gives the graph's classes and properties, with examples. Read it before any SPARQL."""
        examples = [query for query in self._library.queries() if query.name in EXAMPLES]
        return texts.schema(
            self._library.schema(), self._library.query("source-contributions"), examples
        )

    def sparql(self, query: str, offset: int = 0) -> str:
        """Runs a SPARQL 1.1 query. The prefixes that schema shows need no declaration.

        A long answer is cut; `offset` skips rows.
        """
        if NAME.fullmatch(query):
            raise Error("that is no SPARQL; to run a query by its name, use run_canned_query")
        result = self._library.query(query)
        hint = self._library.hint(query, result)
        return _answer(result, offset) + (hint and f"\nHint: {hint}")

    def canned_queries(self, name: str = "") -> str:
        """Lists the ready-made queries, with optional parameters in brackets.

        With `name`, gives that one's description and SPARQL.
        """
        if name:
            return self._canned(name).text
        return texts.catalogue(query for query in self._library.queries() if not query.error)

    def _canned(self, name: str) -> Canned:
        """Gives the canned query of that name, or raises an error that suggests similar names."""
        queries = {query.name: query for query in self._library.queries()}
        if name not in queries:
            near = ", ".join(get_close_matches(name[:100], queries))
            advice = f"did you mean {near}?" if near else "canned_queries lists them"
            raise Error(f"there is no canned query '{name[:100]}'; {advice}")
        return queries[name]

    def run_canned_query(
        self, name: str, parameters: dict[str, Value | list[Value]] | None = None, offset: int = 0
    ) -> str:
        """Runs a ready-made query. For an entity, give its IRI, name, title, DOI or ORCID.

        A long answer is cut; `offset` skips rows.
        """
        query = self._canned(name)
        answer = _answer(self._library.query(name, parameters), offset)
        return "\n".join(filter(None, (query.summary, query.description, answer)))

    def references(
        self, ids: list[str], style: Literal["apa", "ieee", "acm", "bibtex"] = "apa"
    ) -> str:
        """Formats publications as references or as BibTeX. An id is an IRI, a DOI or a title."""
        if not 0 < len(ids) <= MAX_IDS:
            raise Error(f"give from 1 to {MAX_IDS} publications at a time")
        entities = [self._library.explain(id).entity for id in ids]
        if others := [entity for entity in entities if entity.type != "publication"]:
            raise Error(f"{others[0].label} is a {others[0].type}; give the IRIs of publications")
        iris = " ".join(f"<{entity.iri}>" for entity in entities)
        query = f"SELECT ?publication {{ VALUES ?publication {{ {iris} }} }}"
        if style == "bibtex":
            return self._library.bibtex(query)
        return "\n".join(self._library.cite(style, query=query))

    def verify(self, references: str, offset: int = 0) -> str:
        """Checks references against the graph: BibTeX, RIS, or a list as printed in a paper.

        A verdict is confirmed, differs, not found or not checked. "Not found" means that this
        graph lacks the work, not that it is invented. A long answer is cut; `offset` skips rows.
        """
        verdicts = self._library.verify(io.BytesIO(references.encode(errors="replace")))
        rows = [
            texts.line(
                (
                    checked.key,
                    checked.verdict,
                    "; ".join(checked.differences),
                    checked.found,
                    checked.iri,
                    "; ".join(checked.notes),
                )
            )
            for checked in verdicts
        ]
        return texts.rows(("key", "verdict", "differences", "found", "iri", "notes"), rows, offset)


def _answer(result: Result, offset: int) -> str:
    """Gives any query's result as text: triples, true or false, or a table from `offset` on."""
    if result.media_type != SOLUTIONS["json"]:
        return texts.rows((), result.body.decode().splitlines(), offset)
    if result.boolean is not None:
        return str(result.boolean).lower()
    return texts.table(result, offset)
