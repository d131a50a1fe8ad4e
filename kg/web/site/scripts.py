"""The data that the site's pages load when they need it.

It is written as scripts, because a page opened from a plain folder may not fetch JSON.
"""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from kg.export.references import STYLES, references
from kg.kinds import kind_of
from kg.model.showcase import Showcase
from kg.store.search import with_spellings
from kg.view.lookup import hit
from kg.view.state import View
from kg.web.site.contents import Contents


def data_files(
    view: View, contents: Contents, bibtex: dict[str, str]
) -> Iterator[tuple[str, bytes]]:
    """Yields the scripts with the search entries, the BibTeX and the references in each style."""
    with ThreadPoolExecutor() as pool:
        styled = pool.map(lambda style: references(contents.papers, style), STYLES)
        yield _script("entries", list(_entries(view, contents)))
        yield _script("bibtex", bibtex)
        for style, in_style in zip(STYLES, styled, strict=True):
            texts = (
                (r.publication.path, r.label, r._replace(label="").text("html")) for r in in_style
            )
            yield _script(style, list(texts))


def _entries(view: View, contents: Contents) -> Iterator[tuple[str, str, str, str]]:
    """Yields each page's path, label and detail, and the folded words that find it."""
    for path, entity in sorted(contents.entities.items()):
        shown = hit(view, entity)
        yield path, shown.label, shown.detail, with_spellings(kind_of(entity).names(entity))
    for paper in contents.papers:
        work, shown = paper.work, hit(view, paper)
        people = (str(signature.name) for signature in (*work.authors, *work.editors))
        showcase = Showcase.of(work)
        venues = work.venue, contents.labels.get(paper.venue, ""), showcase.abbreviation
        texts = (
            work.label,
            *people,
            *venues,
            str(work.year or ""),
            *work.keywords,
            *showcase.awards,
            *(id.partition(":")[2] for id in work.identifiers if id.startswith(("doi:", "arxiv:"))),
        )
        yield paper.path, shown.label, shown.detail, with_spellings(texts)


def _script(name: str, data: object) -> tuple[str, bytes]:
    return f"static/data/{name}.js", f"DATA.{name} = {json.dumps(data)};\n".encode()
