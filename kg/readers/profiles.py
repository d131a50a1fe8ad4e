"""dblp's person records, which its XML and its RDF both hold."""

from kg.clean import identifiers as ids
from kg.clean.directories import DIRECTORY
from kg.clean.privacy import without_secrets
from kg.clean.text import distinct, first_text
from kg.model import Problem, Profile
from kg.readers.draft import Draft


def make_profile(
    draft: Draft, names: list[str], links: list[str], affiliations: list[str], is_ambiguous: bool
) -> Profile | Problem:
    """Gives the profile of the person whose dblp id is the draft's key, or else a problem."""
    pid = draft.key.removeprefix("homepages/")
    signatures = distinct(signature for name in names for signature in draft.dblp_person(name, pid))
    if not signatures or not ids.dblp_pid(pid):
        return draft.skip("the person has no name or no valid id")
    pages = distinct(ids.clean_url(without_secrets(link)) for link in links)
    return Profile(
        pid=pid,
        names=signatures,
        orcid=ids.clean_orcid(first_text(link for link in links if "orcid.org/" in link)),
        affiliations=distinct(
            without_secrets(draft.text(affiliation)) for affiliation in affiliations
        ),
        homepages=tuple(page for page in pages if not DIRECTORY.search(page)),
        webpages=tuple(filter(DIRECTORY.search, pages)),
        wikidata=first_text(map(ids.wikidata_id, links)),
        is_ambiguous=is_ambiguous,
        line=draft.line,
    )
