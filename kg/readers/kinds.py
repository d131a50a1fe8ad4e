"""The words by which formats and databases name kinds of publication."""

import re
from functools import lru_cache

from kg.clean.text import text_key
from kg.model import Genre, Kind

LABELS = {
    (Kind.ARTICLE, Genre.ORDINARY): "article jour jfull ejour mgzn news inpr journalarticle "
    "articlejournal articlemagazine articlenewspaper journalarticles magazinearticle magazine "
    "newspaper newspaperarticle review letter editorial erratum note articleinpress periodical "
    "ieeejournals ieeemagazines ieeeearlyaccessarticles shortsurvey bookreview datapaper "
    "softwarepaper retraction retracted",
    (Kind.INPROCEEDINGS, Genre.ORDINARY): "inproceedings conference conf cpaper conferencepaper "
    "paperconference proceedingsarticle conferenceproceedingsarticle conferenceandworkshoppapers "
    "conferenceabstract ieeeconferences proceedingspaper",
    (Kind.INCOLLECTION, Genre.ORDINARY): "incollection inbook chap echap chapter bookchapter "
    "booksection bookpart bookinbook suppbook suppcollection partsinbooksorcollections",
    (Kind.INCOLLECTION, Genre.REFERENCE): "inreference encyc dict entry entryencyclopedia "
    "entrydictionary referenceentry referenceworks referenceworkentry encyclopediaarticle "
    "encyclopediaentry dictionaryentry",
    (Kind.BOOK, Genre.ORDINARY): "book ebook edbook mvbook collection mvcollection monograph "
    "editedbook referencebook reference booksandtheses",
    (Kind.PROCEEDINGS, Genre.ORDINARY): "proceedings mvproceedings conferenceproceedings "
    "editorship conferenceproceeding",
    (Kind.PHD_THESIS, Genre.ORDINARY): "phdthesis thesis thes dissertation doctoralthesis "
    "dissertationthesis",
    (Kind.MASTERS_THESIS, Genre.ORDINARY): "mastersthesis masterthesis",
    (Kind.REPORT, Genre.ORDINARY): "techreport report rprt workingpaper",
    (Kind.MISC, Genre.PREPRINT): "preprint",
    (Kind.ARTICLE, Genre.INFORMAL): "informalpublications informalandotherpublications",
    (Kind.MISC, Genre.DATA): "data dataset dataandartifacts",
    (Kind.MISC, Genre.ORDINARY): "misc gen generic document online electronic www web webpage "
    "software comp manual unpublished unpb booklet patent post postweblog blog elec postedcontent "
    "pat stand standard computerprogram blogpost manuscript blogposting onlineresource website "
    "peerreview supplementarymaterials libguides conferenceposter lecturespeech",
}
# Works of no other kind, which RIS, CSL and biblatex have types for all the same.
FORM_LABELS = {
    "software": "software comp computerprogram",
    "webpage": "online electronic www web webpage elec onlineresource website",
    "blog": "blog postweblog blogpost blogposting",
    "patent": "patent pat",
    "standard": "standard stand",
    "unpublished": "unpublished unpb manuscript",
}
FORMS = {label: form for form, labels in FORM_LABELS.items() for label in labels.split()}
KINDS = {label: kind for kind, labels in LABELS.items() for label in labels.split()}
MEETING = re.compile(
    r"(?i)\b(?:conf(?:erence)?|workshops?|symp(?:osium)?|congress|colloquium|meeting)\b"
)
PERIODICAL = re.compile(r"\b(?:journal|transactions|trans|letters|magazine|review)\b|\bJ\.", re.I)
PREPRINT_SERVER = re.compile(r"(?i)^corr\b|rxiv|^ssrn\b|\bpreprints?\b|^research square|\beprint")
# Scopus's type, and PubMed's and Web of Science's. A "Retraction" is the notice, not the paper.
RETRACTED_TYPE = re.compile(
    r"(?i)(?:^|;)\s*(?:retracted|withdrawn)(?: publication| or withdrawn)?\s*(?:;|$)"
)
# A degree below the doctorate, for which BibTeX has only the master's thesis.
LOWER_DEGREE = re.compile(
    r"(?i)m[aá]ster|mathesis|magist|mestr|maestr[ií]a|ma[iî]trise|bachelor"
    r"|diplom(?:arbeit|a thesis)"
    r"|^[mb]\.? ?(?:a|s|sc|a\.?sc|eng|phil|ed|res|f\.?a|b\.?a|p\.?h|arch|tech)\b"
)


def kind_named(label: str) -> tuple[Kind, Genre] | None:
    return KINDS.get(text_key(label))


def form_named(label: str) -> str:
    return FORMS.get(text_key(label), "")


def thesis_kind(degree: str) -> Kind:
    """Gives the kind of a thesis for a degree such as "M.Sc." or "Doctor of Philosophy"."""
    return Kind.MASTERS_THESIS if LOWER_DEGREE.search(degree) else Kind.PHD_THESIS


def is_meeting(venue: str) -> bool:
    return bool(MEETING.search(venue)) and not re.match(r"(?i)(?:\w+ )?journal\b", venue)


def kind_by_venue(venue: str, volume: str) -> Kind:
    """Gives the kind that the venue suggests, for a record that names none."""
    if is_meeting(venue):
        return Kind.INPROCEEDINGS
    return Kind.ARTICLE if venue and (volume or PERIODICAL.search(venue)) else Kind.MISC


@lru_cache(maxsize=1024)
def is_preprint_server(venue: str) -> bool:
    return PREPRINT_SERVER.search(venue) is not None
