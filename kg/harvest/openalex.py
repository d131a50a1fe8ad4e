"""OpenAlex: the works of an author, an institution or a source, or those that a filter finds."""

import re
from collections.abc import Iterator

from kg.clean.identifiers import clean_orcid
from kg.harvest.service import Page, Run, Service, digest

FILTERS = {
    "A": "authorships.author.id",
    "I": "authorships.institutions.lineage",
    "S": "primary_location.source.id",
    "W": "ids.openalex",
}
ID = re.compile(r"[AISW]\d{1,12}", re.IGNORECASE)
LISTED_AUTHORS = 100  # In a list of works, OpenAlex gives at most this many authors of each.
# What a reader takes from a work. Much of the rest changes every day.
READ = ("doi", "title", "publication_date", "type", "authorships", "primary_location", "biblio",
        "cited_by_count", "referenced_works", "keywords", "abstract_inverted_index",
        "is_retracted")  # fmt: skip


def normalise(what: str) -> str:
    """Gives an OpenAlex id in capitals, a filter for an ORCID iD, a filter unchanged, or ""."""
    if ID.fullmatch(what):
        return what.upper()
    if ":" not in what:
        orcid = clean_orcid(what)
        return f"authorships.author.orcid:{orcid}" if orcid else ""
    return what


def pages(run: Run) -> Iterator[Page]:
    """Yields all matching works, even in a refresh: OpenAlex charges for listing only changes.

    A work whose list of authors may be cut short is fetched again by itself, as a further page.
    """
    wanted = f"{FILTERS[run.what[0]]}:{run.what}" if ID.fullmatch(run.what) else run.what
    query = {"filter": wanted, "per_page": 100, "cursor": "*"}
    while query["cursor"]:
        data, _, reply = run.client.json("/works", query)
        works = {work["id"].rpartition("/")[2]: work for work in reply["results"]}
        is_empty_list = not works and query["cursor"] == "*"
        if is_empty_list and ID.fullmatch(run.what) and "corpus" not in query:
            run.client.json(f"/{run.what}")  # Fails if the id is unknown.
            query["corpus"] = "all"  # The default leaves out many datasets and repositories' works.
            continue
        records = {key: digest([work.get(name) for name in READ]) for key, work in works.items()}
        yield Page(data, records, reply["meta"]["count"])
        for key, listed in works.items():
            if len(listed.get("authorships") or ()) == LISTED_AUTHORS:
                data, _, whole = run.client.json(f"/works/{key}")
                yield Page(data, {f"{key} whole": digest(whole["authorships"])})
        query["cursor"] = reply["meta"]["next_cursor"] if works else ""


SERVICE = Service(
    "openalex",
    "openalex:A5023888391",
    pages,
    interval=0.15,  # It allows ten a second, and counts a burst.
    normalise=normalise,
    address=re.compile(r"(?i)https?://(?:www\.)?openalex\.org/(?:[a-z]+/)?([AISW]\d+)/?(?:\?.*)?"),
    key_variable="OPENALEX_API_KEY",
)
