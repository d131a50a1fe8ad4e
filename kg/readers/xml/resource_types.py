"""The types of resource that repositories name, in DataCite's, OpenAIRE's or their own words."""

import re
from collections.abc import Sequence

from kg.clean.text import text_key
from kg.readers.draft import Draft
from kg.readers.kinds import LOWER_DEGREE, kind_named

LABELS = {
    "conferenceobject": "inproceedings", "conferenceorworkshopitem": "inproceedings",
    "conferenceproceeding": "proceedings", "doctoralthesis": "phdthesis",
    "thesisordissertation": "thesis", "bachelorthesis": "mastersthesis",
    "workingpaper": "report", "technicalreport": "report", "datapaper": "article",
    "contributiontoperiodical": "article", "blogposting": "blog",
    "computationalnotebook": "software",
    "collection": "",  # In BibTeX an edited book, but here any set of things.
}  # fmt: skip


def set_kind(draft: Draft, types: Sequence[str]) -> None:
    """Sets the kind by the first known type, such as "info:eu-repo/semantics/article"."""
    names = (text_key(re.split("[/:]", name)[-1]) for name in types)
    label = next(filter(kind_named, (LABELS.get(name, name) for name in names)), "")
    draft.set_kind(label, next(filter(LOWER_DEGREE.search, types), ""))
