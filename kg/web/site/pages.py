"""Renders the files of a static site. Its links are relative, so it works from any folder."""

import json
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import Environment, FileSystemLoader, TemplateError

from kg.clean.identifiers import doi_url
from kg.errors import Error
from kg.export.citation import Citation
from kg.export.scholar import citation_tags
from kg.jobs.destination import Destination
from kg.jobs.exporting import bibliography
from kg.kinds import lift
from kg.model import Entity, Publication
from kg.model.works import KIND_NAMES
from kg.store import redirects
from kg.view.lookup import hit
from kg.view.state import View
from kg.web.site.contents import contents_of
from kg.web.site.folder import update

WEB = Path(__file__).parents[1]
ASSETS = ("style.css", "icon.svg", "site.js")
NEWEST = 20
File = tuple[str, bytes]


class Site:
    def __init__(self, view: View) -> None:
        self._view, self._workspace = view, view.folder
        self._contents = contents = contents_of(view)
        self._pages = contents.labels.keys() | {paper.path for paper in contents.papers}
        self._bibtex = {p.path: "".join(bibliography([p], "bibtex")) for p in contents.papers}
        self._root = ""  # The way up from the page that is being rendered.
        loader = FileSystemLoader([self._workspace / "templates", WEB / "templates"])
        self._jinja = Environment(
            loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
        )
        self._jinja.filters["number"] = "{:,}".format
        self._jinja.globals.update(
            page_of=self._page_of,
            doi_url=doi_url,
            site_title=lambda: view.settings.title,
            url_for=lambda _, filename="": f"{self._root}static/{filename}",
            headings=contents.headings,
            kinds=KIND_NAMES,
        )

    def files(self) -> Iterator[File]:
        papers = self._contents.papers
        for paper in papers:
            yield from self._publication(paper)
        for section, heading in self._contents.headings.items():
            yield from self._section(section, heading)
        yield self._page("index", "home", papers=papers[:NEWEST], total=len(papers))
        yield self._page("publications", "list", heading="Publications", papers=papers)
        yield from self._downloads("publications", papers, None)
        yield self._page("search", "search")
        yield from self._redirects()
        for name in ASSETS:
            own = self._workspace / "static" / name
            yield f"static/{name}", (own if own.is_file() else WEB / "static" / name).read_bytes()
        yield self._search_index()
        yield self._sitemap()

    def _page_of(self, path: str, extension: str = "html") -> str:
        return f"{self._root}{path}.{extension}" if path in self._pages else ""

    def _page(self, path: str, template: str, **values: object) -> File:
        self._root = "../" * path.count("/")
        render = self._jinja.get_template(f"site/{template}.html").render
        return f"{path}.html", render(root=self._root, path=path, **values).encode()

    def _publication(self, paper: Publication) -> Iterator[File]:
        urls, tags = Citation.of(paper, with_extras=False).urls, citation_tags(paper.work)
        bibtex = self._bibtex[paper.path]
        yield self._page(
            paper.path, "publication", entity=paper, bibtex=bibtex, urls=urls, tags=tags
        )
        yield from self._downloads(paper.path, [paper], paper)

    def _section(self, section: str, heading: str) -> Iterator[File]:
        rows = []
        for path, papers in self._contents.lists[section].items():
            label, entity = self._contents.labels[path], self._contents.entities.get(path)
            yield self._page(path, "list", heading=label, papers=papers, entity=entity)
            yield from self._downloads(path, papers, entity)
            rank = int(label) if section == "years" else len(papers)
            rows.append((-rank, label, path, len(papers)))
        ranked = [(path, label, count) for _, label, path, count in sorted(rows)]
        yield self._page(section, "directory", heading=heading, rows=ranked)

    def _downloads(
        self, path: str, papers: list[Publication], entity: Entity | None
    ) -> Iterator[File]:
        yield f"{path}.bib", "".join(self._bibtex[paper.path] for paper in papers).encode()
        if entity:
            yield f"{path}.ttl", "".join(sorted(lift([entity], self._view.iris).lines())).encode()

    def _redirects(self) -> Iterator[File]:
        for old in redirects.retired(self._view.index):
            if (new := self._view.successor(old)) in self._pages:
                yield self._page(old, "moved", successor=new)

    def _search_index(self) -> File:
        rows, entities = [], self._contents.entities
        for entity in (*map(entities.__getitem__, sorted(entities)), *self._contents.papers):
            shown = hit(self._view, entity)
            authors = entity.work.author_list if isinstance(entity, Publication) else ""
            rows.append((entity.path, shown.label, shown.detail, authors))
        return "static/entries.js", f"const ENTRIES = {json.dumps(rows)};\n".encode()

    def _sitemap(self) -> File:
        # A sitemap wants whole addresses, which only a base_iri of the site's own can give.
        base = self._view.iris.base
        is_local = urlsplit(base).hostname in ("localhost", "127.0.0.1")
        pages = ["index", "publications", *self._contents.headings, *sorted(self._pages)]
        template = self._jinja.get_template("site/sitemap.xml")
        return "sitemap.xml", template.render(base="" if is_local else base, pages=pages).encode()


def write_site(view: View, folder: Path) -> int:
    """Brings the site in a folder up to date, and gives the number of files that changed."""
    try:
        return update(folder, Site(view).files(), Destination(view, advice="`kg remove` it").check)
    except TemplateError as error:
        raise Error(f"a template in the workspace is wrong: {error}") from None
