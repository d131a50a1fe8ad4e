"""PubMed: the records that a search finds, through the E-utilities' history."""

from collections.abc import Iterator
from typing import Any

from kg.errors import Error
from kg.harvest.service import Page, Run, Service, digest

BATCH, MAX_RECORDS = 200, 9999
UNKNOWN = ("PhraseNotFound", "FieldNotFound", "QuotedPhraseNotFound")


def pages(run: Run) -> Iterator[Page]:
    """Runs the search on PubMed's server, and yields its records in batches."""
    _, search = _ask(run, "esearch", {"term": run.what, "usehistory": "y", "retmax": 0})
    # PubMed leaves out what it does not know, and gives the hits of the rest.
    if words := ", ".join(f"'{term.text}'" for term in search.iter(*UNKNOWN)):
        raise Error(
            f"PubMed does not know {words}, and would search without it; correct or remove it"
        )
    if (total := int(search.findtext("Count"))) > MAX_RECORDS:
        advice = "split the search, as with AND 2020:2022[dp]"
        raise Error(f"it has {total:,} records, and PubMed gives at most {MAX_RECORDS:,}; {advice}")
    history = {"WebEnv": search.findtext("WebEnv"), "query_key": search.findtext("QueryKey")}
    start = 0
    while start < total:
        data, articles = _ask(run, "efetch", history | {"retstart": start, "retmax": BATCH})
        records = {
            article.findtext(".//PMID"): digest("".join(article.itertext())) for article in articles
        }
        yield Page(data, records, total)
        if not records:
            return
        start += len(records)


def _ask(run: Run, tool: str, query: dict[str, Any]) -> tuple[bytes, Any]:
    """Calls one of the E-utilities, and gives its reply both as bytes and as parsed XML."""
    caller = {"tool": "bibkg", "email": run.client.contact, "api_key": run.client.key}
    data, _, root = run.client.xml(
        f"/{tool}.fcgi", {"db": "pubmed", "retmode": "xml", **query, **caller}
    )
    if error := root.findtext("ERROR"):
        raise Error(f"PubMed says: {error}")
    return data, root


SERVICE = Service(
    "pubmed",
    'pubmed:"varnholt i[au]"',
    pages,
    interval=0.35,
    takes_post=True,
    key_variable="NCBI_API_KEY",
    key_header=("", ""),  # It takes the key as a parameter.
)
