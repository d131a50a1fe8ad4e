"""Reference lists."""

from kg.export.references import references
from kg.view.state import View


def reference_list(view: View, query: str | None, style: str, format_name: str) -> list[str]:
    if query is None:
        chosen = sorted(view.index.publications(), key=lambda p: (-(p.work.year or 0), p.path))
    else:
        chosen = view.publications_in(query)
    return list(references(map(view.as_cited, chosen), style, format_name))
