"""What the server's pages and the static site both show of a publication."""

from collections import Counter
from collections.abc import Iterable, Iterator

from markupsafe import Markup, escape
from msgspec.structs import replace

from kg.clean.identifiers import doi_url
from kg.clean.keywords import folded_keyword
from kg.clean.rich_text import as_tagged
from kg.export.citation import Citation
from kg.model import RETRACTED, Kind, Work
from kg.model.short_venues import VOLUME_TITLE, short_venue
from kg.model.showcase import Link, Showcase
from kg.model.works import KIND_NAMES

MAX_URLS = 8


def showcase(work: Work) -> Showcase:
    """Gives the work's showcase, with its DOIs and other addresses among the links."""
    declared = Showcase.of(work) if work.extra else Showcase()
    named = {link.url for link in declared.links}
    urls = [url for url in Citation("", work).urls if url not in named][:MAX_URLS]
    dois = (Link("DOI", doi_url(doi)) for doi in work.dois)
    links = (*dois, *(Link(_label(url), url) for url in urls), *declared.links)
    return declared._replace(links=tuple(_told_apart(links)))


def _told_apart(links: Iterable[Link]) -> Iterator[Link]:
    """Numbers the links whose label an earlier one has."""
    seen = Counter[str]()
    for link in dict.fromkeys(links):
        seen[link.label] += 1
        number = seen[link.label]
        yield link._replace(label=f"{link.label} {number}") if number > 1 else link


def listed_venue(work: Work, venue_label: str) -> str:
    """Gives the venue for a list: "SIGMOD 2020" for a title that has a town and dates."""
    if work.kind is not Kind.INPROCEEDINGS or not VOLUME_TITLE.search(work.venue):
        return work.venue or venue_label
    name = short_venue(work) if work.dblp.startswith("conf/") else venue_label
    year = work.event_year or work.year
    return f"{name} {year}" if name and year else name or work.venue


def _label(url: str) -> str:
    """Gives the text of a link to a URL: "PDF", "arXiv", or else its host."""
    host = url.split("/")[2].removeprefix("www.")
    return "PDF" if url.lower().endswith(".pdf") else "arXiv" if host == "arxiv.org" else host


def keywords_of(work: Work) -> dict[str, str]:
    """Gives each keyword once, by its folded form."""
    keywords: dict[str, str] = {}
    for keyword in sorted(work.keywords, key=str.isupper):
        keywords.setdefault(folded_keyword(keyword), keyword)
    return keywords


def shared_marks(work: Work) -> list[str]:
    """Gives the marks, such as * for equal contribution, that more than one author has.

    A mark that only one author has could mean anything.
    """
    return [
        mark
        for mark, count in Counter(author.mark for author in work.authors).items()
        if mark and count > 1
    ]


def title_of(work: Work) -> Markup:
    """Gives a work's title with its italics and scripts."""
    runs = [replace(run, text=str(escape(run.text))) for run in work.rich_title]
    return Markup(as_tagged(runs)) or escape(work.label)


GLOBALS = {
    "title_of": title_of,
    "doi_url": doi_url,
    "keywords_of": keywords_of,
    "listed_venue": listed_venue,
    "kind_names": KIND_NAMES,
    "retracted": RETRACTED,
    "shared_marks": shared_marks,
    "showcase": showcase,
}
