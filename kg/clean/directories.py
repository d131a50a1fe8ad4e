"""The services at which dblp lists a person's pages, and the identifiers in their addresses."""

import re

# For each of dblp's identifier schemes: the service's address, and what stands before the id.
SCHEMES = {
    "google-scholar": (r"scholar\.google", r"[?&]user="),
    "acm": (r"dl\.acm\.org", r"(?:/profile/|[?&]id=)"),
    "ieee": (r"ieeexplore", r"/author/"),
    "scopus": (r"scopus\.com", r"authorId="),
    "researcherid": (r"researcherid", r"/rid/"),
    "gnd": (r"d-nb\.info", r"/gnd/"),
    "loc": (r"id\.loc\.gov", r"/authorities/(?:names/)?"),
    "viaf": (r"viaf\.org", r"/viaf/"),
    "isni": (r"isni\.org", r"/(?:isni/)?(?=\d)"),
    "zbmath": (r"zbmath", r"ai(?::|%3A)"),
    "math-genealogy": (r"mathgenealogy", r"[?&]id="),
    "twitter": (r"twitter\.com", r"/"),
    "linkedin": (r"linkedin\.com", r"/in/"),
    "research-gate": (r"researchgate", r"/profile/"),
}
OTHERS = r"orcid\.org|wikidata\.org|wikipedia\.org|openreview|semanticscholar|dblp\.org"
DIRECTORY = re.compile("|".join([OTHERS, *(service for service, _ in SCHEMES.values())]))


def personal_identifier(page: str) -> tuple[str, str] | None:
    """Gives the scheme and the identifier of a person's page at a directory."""
    for scheme, (service, lead) in SCHEMES.items():
        if match := re.search(rf"{service}.*?{lead}([^/&?#]+)", page):
            return scheme, match[1]
    return None
