"""Semantic Scholar's papers."""

from kg.clean import identifiers as ids
from kg.model import Kind
from kg.readers.draft import Draft
from kg.readers.json.value import Json
from kg.readers.kinds import is_meeting


def recognises(item: Json) -> bool:
    return item.has("paperid")


def fill(item: Json, draft: Draft) -> None:
    external, journal = item["externalids"], item["journal"]
    draft.key = item.first("paperid")
    draft.title, draft["abstract"] = item.first("title"), item.first("abstract")
    for author in item["authors"]:
        orcid = author["externalids"].first("orcid")
        draft.authors += draft.person(author.first("name"), orcid=orcid)
    draft.date = item.first("year", "publicationdate")
    draft.venue = journal.first("name") or item.first("venue")
    draft["volume"], _, draft["issue"] = journal.first("volume").strip().partition(" ")
    draft.pages = journal.first("pages")
    draft.serial_numbers = item["publicationvenue"].first("issn")
    draft.doi = external.first("doi") or item.first("doi")
    draft.dblp = ids.dblp_key(f"DBLP:{external.first('dblp')}")
    # It lists "JournalArticle" on conference papers too, so the more specific label must win.
    for label in sorted(item["publicationtypes"].texts, key=lambda text: text != "JournalArticle"):
        if label not in ("Review", "Book") or draft.kind is None:
            draft.set_kind(label)
    if draft.dblp.startswith("conf/") or is_meeting(draft.venue):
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
