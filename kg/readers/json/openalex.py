"""OpenAlex's works."""

from kg.model import Genre, Kind, Trust
from kg.readers.draft import Draft
from kg.readers.json.value import Json


def recognises(item: Json) -> bool:
    return item.has("authorships") or "openalex.org/w" in item.first("id").lower()


def fill(item: Json, draft: Draft) -> None:
    location, biblio = item["primary_location"], item["biblio"]
    draft.trust, draft.key = Trust.REGISTRY, item.first("id").rpartition("/")[2]
    for label in (item.first("type"), item.first("type_crossref") or location.first("raw_type")):
        if draft.genre is Genre.ORDINARY:
            draft.set_kind(label)
    draft.title = item.first("title", "display_name")
    for authorship in item["authorships"]:
        author = authorship["author"]
        name = author.first("display_name") or authorship.first("raw_author_name")
        draft.authors += draft.person(name, orcid=author.first("orcid"))
    draft.truncated |= item["is_authors_truncated"].value is True
    draft.date = item.first("publication_year", "publication_date")
    source = location["source"] if location["source"].members else item["host_venue"]
    draft.venue = source.first("display_name") or location.first("raw_source_name")
    if draft.kind is not Kind.ARTICLE:  # Its source is the series or the platform.
        draft.venue = location.first("raw_source_name") or draft.venue
    draft["publisher"] = source.first("host_organization_name")
    draft.serial_numbers = " ".join(source["issn"].texts)
    draft["volume"], draft["issue"] = biblio.first("volume"), biblio.first("issue")
    draft.set_pages(biblio.first("first_page"), biblio.first("last_page"))
    draft.doi, draft.links = item.first("doi"), [location.first("landing_page_url")]
    draft.add_id("openalex", draft.key.upper())
    draft.add_id("pmid", item["ids"].first("pmid").rstrip("/").rpartition("/")[2])
    draft.keywords = [keyword.first("display_name", "keyword") for keyword in item["keywords"]]
    cited = item["referenced_works"].texts
    draft.references = [f"openalex:{url.rpartition('/')[2].upper()}" for url in cited]
    if isinstance(index := item["abstract_inverted_index"].value, dict):
        words = {at.value: w for w in index for at in Json(index[w]) if type(at.value) is int}
        draft["abstract"] = " ".join(words[at] for at in sorted(words))
