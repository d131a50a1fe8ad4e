"""Semantic Scholar's papers."""

import re

from kg.clean import identifiers as ids
from kg.clean.text import first_text
from kg.model import Kind
from kg.readers.draft import Draft
from kg.readers.json import extras
from kg.readers.json.value import Json
from kg.readers.kinds import is_meeting

ARXIV = re.compile(r"(?i)arxiv|corr$")
ARXIV_DOI = "10.48550/"


def recognises(item: Json) -> bool:
    return item.has("paperid")


def fill(item: Json, draft: Draft) -> None:
    external = item["externalids"]
    draft.key = item.first("paperid")
    draft.title, draft["abstract"] = item.first("title"), item.first("abstract")
    for author in item["authors"]:
        orcid = author["externalids"].first("orcid")
        draft.authors += draft.person(author.first("name"), orcid=orcid)
    date = item.first("publicationdate")  # It may be the preprint's, in an earlier year.
    draft.date = date if date.startswith(year := item.first("year")) else year
    draft.serial_numbers = item["publicationvenue"].first("issn")
    draft.doi = external.first("doi") or item.first("doi")
    draft.dblp = ids.dblp_key(f"DBLP:{external.first('dblp')}")
    _read_venue(item, draft)
    # It lists "JournalArticle" on conference papers too, so the more specific label must win.
    for label in sorted(item["publicationtypes"].texts, key=lambda text: text != "JournalArticle"):
        if label not in ("Review", "Book") or draft.kind is None:
            draft.set_kind(label)
    venue = item["publicationvenue"]
    at_conference = venue.first("type") == "conference" and venue.name == draft.venue
    if at_conference or draft.dblp.startswith("conf/") or is_meeting(draft.venue):
        draft.kind = Kind.INPROCEEDINGS
    draft.links = [item["openaccesspdf"].first("url"), item.first("url")]
    draft.add_id("s2", draft.key)
    draft.add_id("pmid", external.first("pubmed"))
    draft.add_id("arxiv", external.first("arxiv").lower())
    for reference in item["references"]:
        if doi := reference["externalids"].first("doi") or reference.first("doi"):
            draft.cite_doi(doi)
        elif paper := reference.first("paperid"):
            draft.references.append(f"s2:{paper}")
    extras.keep(
        draft,
        affiliations=(name for author in item["authors"] for name in author["affiliations"].texts),
        citation_count=item.first("citationcount"),
    )


def _read_venue(item: Json, draft: Draft) -> None:
    """Reads the venue. A published paper's record may have its preprint's journal and ids."""
    journal = item["journal"]
    names = [journal.name, item.first("venue"), item["publicationvenue"].name]
    venue = first_text(name for name in names if not ARXIV.match(name))
    has_arxiv_doi = draft.doi.lower().startswith(ARXIV_DOI)
    is_published = bool(venue or (draft.doi and not has_arxiv_doi))
    draft.venue = venue if is_published else first_text(names)
    if is_published and has_arxiv_doi:
        draft.add_id("arxiv", ids.arxiv_id(draft.doi))
        draft.doi = ""
    if is_published and draft.dblp.startswith("journals/corr/"):
        draft.dblp = ""
    volume = journal.first("volume").strip()
    if not (is_published and volume.startswith("abs/")):
        draft["volume"], _, draft["issue"] = volume.partition(" ")
    draft.pages = journal.first("pages")
