"""A static site of the graph. Its links are relative, so it works from any folder."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import Environment, FileSystemLoader

from kg.clean.identifiers import doi_url
from kg.clean.keywords import folded_keyword
from kg.clean.text import fold
from kg.export.citation import Citation, citation_tags
from kg.kinds import kind_of, lift
from kg.library.exporting import bibliography
from kg.library.lookup import hit, identify
from kg.library.view import View
from kg.model import Entity, OwnStatements, Person, Publication
from kg.model.works import KIND_NAMES
from kg.resolve.paths import slug
from kg.store.index import OWN_STATEMENTS

WEB = Path(__file__).parents[1] / "web"
ASSETS = ("style.css", "icon.svg", "site.js")
NEWEST = 20
File = tuple[str, bytes]
Lists = dict[str, list[Publication]]


class Site:
    def __init__(self, view: View) -> None:
        self._view, self._workspace = view, view.published.folder
        members = _members(view)
        every = (view.as_cited(each) for each in view.index.publications())
        own = (p for p in every if not members or not members.isdisjoint((*p.authors, *p.editors)))
        self._papers = sorted(own, key=lambda p: (-(p.work.year or 0), fold(p.work.title), p.path))
        self._lists: dict[str, Lists] = {
            name: defaultdict(list) for name in ("people", "venues", "years", "keywords")
        }
        self._labels: dict[str, str] = {}
        for paper in self._papers:
            self._file_under(paper, members)
        self._entities = {
            e.path: e for e in view.index.entities([*self._lists["people"], *self._lists["venues"]])
        }
        self._labels |= {path: kind_of(each).label(each) for path, each in self._entities.items()}
        self._pages = self._labels.keys() | {paper.path for paper in self._papers}
        self._headings = {name: name.capitalize() for name, its in self._lists.items() if its}
        self._headings |= {"people": "Members"} if members else {}
        self._root = ""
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
            headings=self._headings,
            kinds=KIND_NAMES,
        )

    def _file_under(self, paper: Publication, members: set[str]) -> None:
        people = {
            path for path in (*paper.authors, *paper.editors) if not members or path in members
        }
        year = paper.work.year
        years = {f"years/{year}": str(year)} if year else {}
        keywords = {f"keywords/{slug(k, k)}": k for k in map(folded_keyword, paper.work.keywords)}
        self._labels |= years | keywords
        for name, paths in zip(
            self._lists, (people, {paper.venue} - {""}, years, keywords), strict=True
        ):
            for path in paths:
                self._lists[name][path].append(paper)

    def _page_of(self, path: str, extension: str = "html") -> str:
        return f"{self._root}{path}.{extension}" if path in self._pages else ""

    def _page(self, path: str, template: str, **values: object) -> File:
        self._root = "../" * path.count("/")
        text = self._jinja.get_template(f"site/{template}.html").render(
            root=self._root, path=path, **values
        )
        return f"{path}.html", text.encode()

    def files(self) -> Iterator[File]:
        entries = {paper.path: "".join(bibliography([paper], "bibtex")) for paper in self._papers}
        for paper in self._papers:
            urls, tags = Citation.of(paper, with_extras=False).urls, citation_tags(paper.work)
            yield self._page(
                paper.path,
                "publication",
                entity=paper,
                bibtex=entries[paper.path],
                urls=urls,
                tags=tags,
            )
            yield from self._beside(paper.path, [paper], entries, paper)
        for name, heading in self._headings.items():
            for path, papers in self._lists[name].items():
                entity = self._entities.get(path)
                yield self._page(
                    path, "list", heading=self._labels[path], papers=papers, entity=entity
                )
                yield from self._beside(path, papers, entries, entity)
            rows = [(path, self._labels[path], len(its)) for path, its in self._lists[name].items()]
            rows.sort(
                key=lambda row: (-int(row[1]) if name == "years" else -row[2], row[1], row[0])
            )
            yield self._page(name, "directory", heading=heading, rows=rows)
        yield self._page("index", "home", papers=self._papers[:NEWEST], total=len(self._papers))
        yield self._page("publications", "list", heading="Publications", papers=self._papers)
        yield from self._beside("publications", self._papers, entries, None)
        yield self._page("search", "search")
        for old in self._view.published.moves.keys() - self._pages:
            if (
                (new := self._view.successor(old))
                and new in self._pages
                and not self._view.entity(old)
            ):
                yield self._page(old, "moved", successor=new)
        yield from self._assets()

    def _beside(
        self, path: str, papers: list[Publication], entries: dict[str, str], entity: Entity | None
    ) -> Iterator[File]:
        yield f"{path}.bib", "".join(entries[paper.path] for paper in papers).encode()
        if entity:
            yield f"{path}.ttl", "".join(sorted(lift([entity], self._view.iris).lines())).encode()

    def _assets(self) -> Iterator[File]:
        for name in ASSETS:
            own = self._workspace / "static" / name
            yield f"static/{name}", (own if own.is_file() else WEB / "static" / name).read_bytes()
        entities = [*sorted(self._entities.values(), key=lambda each: each.path), *self._papers]
        hits = ((each, hit(self._view, each)) for each in entities)
        rows = [
            (e.path, h.label, h.detail, e.work.author_list if isinstance(e, Publication) else "")
            for e, h in hits
        ]
        yield "static/entries.js", f"const ENTRIES = {json.dumps(rows)};\n".encode()
        # A sitemap wants whole addresses, which only a base_iri of the site's own can give.
        base = (
            ""
            if urlsplit(self._view.iris.base).hostname in ("localhost", "127.0.0.1")
            else self._view.iris.base
        )
        pages = ["index", "publications", *self._headings, *sorted(self._pages)]
        yield (
            "sitemap.xml",
            self._jinja.get_template("site/sitemap.xml").render(base=base, pages=pages).encode(),
        )


def _members(view: View) -> set[str]:
    """Gives the people in the setting `members`, or else those in the user's own RDF."""
    if view.settings.members:
        return {identify(view, text, "people").path for text in view.settings.members}
    own = view.entity(OWN_STATEMENTS)
    subjects = (
        (subject[1:-1] for subject, _, _ in own.triples) if isinstance(own, OwnStatements) else ()
    )
    return {each.path for each in view.entities(subjects) if isinstance(each, Person)}
