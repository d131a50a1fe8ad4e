"""Renders the files of a static site. Its links are relative, so it works from any folder."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, urlsplit

from jinja2 import Environment, FileSystemLoader, TemplateError
from jinja2.ext import Extension

from kg.clean.numbers import counted
from kg.clean.text import excerpt
from kg.errors import Error
from kg.export.references import STYLES
from kg.export.scholar import citation_tags
from kg.ingest.batches import batched
from kg.jobs.destination import Destination
from kg.jobs.exporting import bibliography
from kg.kinds import lift
from kg.model import Publication
from kg.model.showcase import Showcase
from kg.model.works import KIND_NAMES
from kg.store import redirects
from kg.store.outputs import site_listing
from kg.view.state import View
from kg.web.api.crawlers import PER_SITEMAP, sitemap_xml
from kg.web.showing import GLOBALS, keywords_of
from kg.web.site.assets import Assets
from kg.web.site.contents import contents_of, keyword_path
from kg.web.site.folder import update
from kg.web.site.scripts import data_files

WEB = Path(__file__).parents[1]
ASSETS = ("style.css", "icon.svg", "site.js", "matching.js")
NEWEST, MAX_SIGNERS, MAX_NAMED = 10, 100, 5
File = tuple[str, bytes]


class Unindented(Extension):
    """Leaves out the templates' indentation, which thousands of pages would repeat."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return source if "<pre>" in source else re.sub(r"(?m)^ +", "", source)


class Site:
    def __init__(self, view: View, published: dict[str, Path]) -> None:
        self._view, self._workspace = view, view.folder
        self._contents = contents = contents_of(view)
        self._pages = contents.labels.keys() | {paper.path for paper in contents.papers}
        self._bibtex = {p.path: "".join(bibliography([p], "bibtex")) for p in contents.papers}
        self.assets = Assets(view, contents.papers, published)
        self._root = ""  # The way up from the page that is being rendered.
        loader = FileSystemLoader([self._workspace / "templates", WEB / "templates"])
        self._jinja = Environment(
            loader=loader,
            extensions=[Unindented],
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._jinja.filters["number"] = "{:,}".format
        members = {member.path for member in contents.members}
        self._jinja.globals.update(
            GLOBALS,
            page_of=self._page_of,
            file_of=self._file_of,
            picture_of=lambda paper, picture: picture.url or self._file_of(paper, picture.file),
            member_paths=lambda: members,
            venue_label=lambda path: contents.labels.get(path, ""),
            styles=STYLES,
            site_title=lambda: view.settings.title,
            url_for=lambda _, filename="": f"{self._root}static/{filename}",
            headings=contents.headings,
            kinds=KIND_NAMES,
        )

    def files(self) -> Iterator[File]:
        """Yields the name and content of every file of the site."""
        papers = self._contents.papers
        for paper in papers:
            yield self._publication(paper)
        for section, heading in self._contents.headings.items():
            yield from self._section(section, heading)
        selected = [paper for paper in papers if Showcase.of(paper.work).is_selected]
        newest = [paper for paper in papers[:NEWEST] if paper not in selected]
        shown = {"selected": selected, "papers": newest, "members": self._contents.members}
        yield self._page("index", "home", total=len(papers), **shown)
        yield self._page(
            "publications", "list", heading="Publications", papers=papers, has_file=True
        )
        yield self._download("publications", papers)
        yield self._rdf()
        yield self._page("search", "search")
        yield from self._redirects()
        for name in ASSETS:
            override = self._workspace / "static" / name
            yield (
                f"static/{name}",
                (override if override.is_file() else WEB / "static" / name).read_bytes(),
            )
        yield from data_files(self._view, self._contents, self._bibtex)
        yield from ((name, path.read_bytes()) for name, path in self.assets.copies.items())
        yield ".nojekyll", b""  # Or GitHub Pages would leave out the names that start with "_".
        yield from self._sitemaps()

    def notes(self) -> Iterator[str]:
        """Says what the site lacks."""
        if titles := [excerpt(paper.work.label) for paper in self._contents.left_out]:
            publications = counted(len(titles), "publication")
            yield f"left out {publications} by no member: {_first_few(titles)}"
        if missing := self.assets.missing:
            advice = "put PDFs, slides and pictures beside their source, or set `assets` in kg.toml"
            yield f"could not copy {counted(len(missing), 'file')}: {_first_few(missing)}; {advice}"
        if kept := self.assets.kept:
            advice = "to take one down, delete it from the site, or its field from the entry"
            files = f"{counted(len(kept), 'missing file')}: {_first_few(kept)}"
            yield f"kept the published copy of {files}; {advice}"

    def _page_of(self, path: str, extension: str = "html") -> str:
        """Gives the relative link to a page, or "" if the site has no such page."""
        return f"{self._root}{path}.{extension}" if path in self._pages else ""

    def _file_of(self, paper: Publication, file: str) -> str:
        """Gives the link to a file that a paper names, or "" if it could not be copied."""
        if file.startswith("/"):  # A page of the lab's own site.
            return quote(file)
        return self._root + quote(name) if (name := self.assets.name(paper, file)) else ""

    def _page(self, path: str, template: str, **values: object) -> File:
        self._root = "../" * path.count("/")
        render = self._jinja.get_template(f"site/{template}.html").render
        return f"{path}.html", render(root=self._root, path=path, **values).encode()

    def _publication(self, paper: Publication) -> File:
        bibtex, tags = self._bibtex[paper.path], citation_tags(paper.work)
        keywords = {text: keyword_path(folded) for folded, text in keywords_of(paper.work).items()}
        values = {"entity": paper, "bibtex": bibtex, "tags": tags, "keywords": keywords}
        return self._page(paper.path, "publication", **values)

    def _section(self, section: str, heading: str) -> Iterator[File]:
        """Yields the lists of a section such as people, their BibTeX files, and its directory."""
        rows = []
        for path, papers in self._contents.lists[section].items():
            label, entity = self._contents.labels[path], self._contents.entities.get(path)
            # A file for every list would repeat each paper many times. A page can make its own.
            is_small = all(len(paper.authors) <= MAX_SIGNERS for paper in papers)
            has_file = bool(self._contents.members) and (section != "people" or is_small)
            values = {"heading": label, "papers": papers, "entity": entity, "has_file": has_file}
            yield self._page(path, "list", **values)
            if has_file:
                yield self._download(path, papers)
            rank = int(label) if section == "years" else len(papers)
            rows.append((-rank, label, path, len(papers)))
        ranked = [(path, label, count) for _, label, path, count in sorted(rows)]
        yield self._page(section, "directory", heading=heading, rows=ranked)

    def _download(self, path: str, papers: list[Publication]) -> File:
        return f"{path}.bib", "".join(self._bibtex[paper.path] for paper in papers).encode()

    def _rdf(self) -> File:
        entities = [*self._contents.papers, *self._contents.entities.values()]
        lines = "".join(sorted(lift(entities, self._view.iris).lines()))
        return "publications.nt.gz", gzip.compress(lines.encode(), 6, mtime=0)

    def _redirects(self) -> Iterator[File]:
        """Yields a page for each retired path, which leads to the page that has replaced it."""
        for old in redirects.retired(self._view.index):
            if (new := self._view.successor(old)) in self._pages:
                yield self._page(old, "moved", successor=new)

    def _sitemaps(self) -> Iterator[File]:
        """Yields the sitemap, in parts with an index if long, unless the base IRI is local."""
        # A sitemap wants whole addresses, which only a base_iri of the site's own can give.
        base = self._view.iris.base
        if urlsplit(base).hostname in ("localhost", "127.0.0.1"):
            return
        pages = ["index", "publications", *self._contents.headings, *sorted(self._pages)]
        parts = list(batched((f"{base}{page}.html" for page in pages), PER_SITEMAP))
        names = (
            [f"sitemap-{n + 1}.xml" for n in range(len(parts))] if parts[1:] else ["sitemap.xml"]
        )
        for name, addresses in zip(names, parts, strict=True):
            yield name, sitemap_xml("urlset", "url", addresses).encode()
        if parts[1:]:
            index = sitemap_xml("sitemapindex", "sitemap", [base + name for name in names])
            yield "sitemap.xml", index.encode()


def _first_few(names: list[str]) -> str:
    return ", ".join(names[:MAX_NAMED]) + (", …" if names[MAX_NAMED:] else "")


def write_site(view: View, folder: Path) -> int:
    """Brings the site in a folder up to date, and gives the number of files that changed."""
    destination = Destination(view, advice="`kg remove` it")
    destination.check_site(folder)
    paths = {name: folder / name for name in site_listing(folder) if name.startswith("files/")}
    site = Site(view, {name: path for name, path in paths.items() if path.is_file()})
    for note in site.notes():
        view.progress(note, 0, -1)
    try:
        return update(folder, site.files(), destination)
    except TemplateError as error:
        raise Error(f"a template in the workspace is wrong: {error}") from None
