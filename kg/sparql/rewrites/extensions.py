"""Turns a query that uses our extensions of SPARQL into one that any engine answers."""

from kg.errors import QueryError
from kg.sparql.messages import Matches
from kg.sparql.rewrites import derived, leniency, text_search, years
from kg.sparql.rewrites.aliases import with_aliases_resolved
from kg.sparql.rewrites.describing import with_signatures
from kg.sparql.rewrites.overflows import guarded
from kg.sparql.syntax import checking
from kg.sparql.syntax.parser import parse
from kg.sparql.syntax.scanner import Scanned, scan_query, walk
from kg.sparql.syntax.tree import UnsupportedError
from kg.sparql.syntax.writer import written

TERMS = derived.TERMS | text_search.TERMS | years.TERMS


def standard(query: Scanned, matches: Matches, as_dblp: bool = False) -> Scanned:
    """`as_dblp` is for a graph that has dblp's IRIs, and so stands in for dblp's endpoint."""
    nodes = list(walk(query.body))
    aliases = sum(node.is_word("AS", "HAVING") for node in nodes)
    texts = {node.text for node in nodes}
    may_overflow = ("*" in texts and texts & {"/", "AVG"}) or texts & {"REGEX", "REPLACE"}
    is_plain = aliases < 2 and query.form != "DESCRIBE" and not may_overflow
    terms = TERMS | leniency.TERMS if as_dblp and "!=" in query.text else TERMS
    if (
        is_plain
        and "GROUP_CONCAT" not in texts
        and terms.isdisjoint(f"<{query.iri(node)}>" for node in nodes)
    ):
        return query
    try:
        original = parse(query)
    except UnsupportedError:
        return query
    resolved = with_aliases_resolved(original)
    changed = years.with_years_as_numbers(resolved)
    changed = text_search.with_matches(derived.with_derived(changed), matches)
    changed = with_signatures(guarded(leniency.with_texts_joined(changed)))
    changed = leniency.with_dblps_types(changed) if as_dblp else changed
    if changed == original:
        return query
    try:
        checking.check_federated(query)  # Writing the tree out would mend some mistakes.
    except QueryError:
        if resolved == original:
            raise
    return scan_query(written(changed), query.base)
