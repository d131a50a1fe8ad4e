"""Asks services for lists of works, page by page. It gives bytes, and knows no records.

A new service is a module here with a `SERVICE`, and its place in `SERVICES`.
"""

from kg.errors import Error
from kg.harvest import arxiv, crossref, dblp, lookup, oai, openalex, orcid, pubmed, zotero
from kg.harvest.service import Service

SERVICES = {
    module.SERVICE.name: module.SERVICE
    for module in (openalex, orcid, dblp, crossref, zotero, arxiv, pubmed, oai, lookup)
}


def service_of(location: str) -> Service | None:
    """Gives the service that a location such as "orcid:0000-…" names, or None for any other."""
    return SERVICES.get(location.partition(":")[0]) if ":" in location else None


def short_form(given: str) -> str:
    """Gives "service:what" for that form or for a page's address, and "" for anything else."""
    if service := service_of(given):
        if not (what := service.normalise(given.partition(":")[2].strip())):
            raise Error(f"{given} names nothing to harvest; write it like {service.example}")
        return f"{service.name}:{what}"
    for service in SERVICES.values():
        if service.address and (match := service.address.fullmatch(given)):
            return short_form(f"{service.name}:{match[1]}")
    return ""
