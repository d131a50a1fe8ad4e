"""A window on the rows of any SELECT."""

import re
from itertools import pairwise

from kg.sparql.syntax.scanner import Edit, edited, scan_query

COUNT = re.compile("[0-9]{1,18}")


def is_select(text: str) -> bool:
    return scan_query(text).form == "SELECT"


def paged(text: str, offset: int, limit: int) -> str:
    """Rewrites a SELECT to give `limit` rows from `offset`, within its own LIMIT and OFFSET."""
    body, edits = scan_query(text).body, list[Edit]()
    written_numbers: dict[str, int] = {}
    for node, number in pairwise(body):
        is_first = node.is_word("LIMIT", "OFFSET") and node.text not in written_numbers
        if is_first and COUNT.fullmatch(number.text):
            written_numbers[node.text] = int(number.text)
            edits.append((node.start, number.end, ""))
    limit = max(0, min(limit, written_numbers.get("LIMIT", offset + limit) - offset))
    # LIMIT and OFFSET must stand before a final VALUES.
    end = next((node.start for node in body if node.is_word("VALUES")), len(text))
    offset += written_numbers.get("OFFSET", 0)
    return edited(text, [*edits, (end, end, f"\nLIMIT {limit} OFFSET {offset}\n")])
