"""EndNote's conventions, which hold in its tagged text and its XML, and partly in RIS and CSV."""

import re

from kg.readers.draft import Draft

# The names of its types that `kinds.py` does not know, or knows in another sense.
TYPE_LABELS = {
    "conferenceproceedings": "inproceedings", "electronicarticle": "article",
    "electronicbook": "book", "electronicbooksection": "chapter", "encyclopedia": "inreference",
    "dictionary": "inreference", "unpublishedwork": "unpublished", "governmentdocument": "report",
}  # fmt: skip


def is_marked_group(name: str) -> bool:
    """Tells whether a final comma marks the name as an organisation's, unlike in "Okonde, T.,"."""
    is_inverted_person = name.count(",") > 1 and len(name.split()) < 4
    return name.endswith(",") and not is_inverted_person


def has_pmid_as_accession(draft: Draft, databases: str) -> bool:
    """Tells whether the accession number is a PubMed id, given the databases that are named."""
    databases = databases.lower()
    is_pubmed = bool(re.search("pubmed|medline|nlm", databases)) and "embase" not in databases
    return is_pubmed and draft.free_text["accession"].isdecimal()
