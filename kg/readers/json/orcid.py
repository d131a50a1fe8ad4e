"""ORCID's works, in versions 2 and 3 of its API: a person's list of summaries, or full works."""

from kg.clean.text import first_text
from kg.model import Kind, Record
from kg.readers.bibtex import records as bibtex
from kg.readers.draft import Draft
from kg.readers.json.value import Json
from kg.readers.source import Source

# Whoever else ORCID lists, such as a graduate student, is among the authors.
OTHER_ROLES = ("assignee", "chairortranslator")


def recognises(item: Json) -> bool:
    # A grant has a put-code and a title too, and names its organisation.
    is_work = item.has("put-code") and item["title"].has("title") and not item.has("organization")
    return is_work or item.has("work-summary")


def is_empty_list(item: Json) -> bool:
    return item["group"].value == [] and item.first("path").endswith("/works")


def fill(item: Json, draft: Draft) -> None:
    """Fills a draft from a work, or from a group, in which each source has its summary of one."""
    versions = sorted(item["work-summary"], key=_preference, reverse=True) or [item]
    preferred = versions[0]

    def first(key: str) -> str:
        return first_text(_unwrapped(version[key]) for version in versions)

    draft.key, title = preferred.first("put-code"), preferred["title"]
    draft.title, draft.subtitle = _unwrapped(title["title"]), _unwrapped(title["subtitle"])
    translated = title["translated-title"]
    draft.other_titles = [(_unwrapped(translated), translated.language("language-code"))]
    for version in reversed(versions):
        draft.set_kind(version.first("type"))
    draft.date = first_text(_date(version["publication-date"]) for version in versions)
    draft["school" if draft.is_thesis else "venue"] = first("journal-title")
    draft["abstract"], draft["language"] = first("short-description"), first("language-code")
    draft.links = [first("url")]
    for version in versions:
        _read_identifiers(version["external-ids"]["external-id"], draft)
    _read_contributors(preferred["contributors"]["contributor"], draft)
    if preferred["citation"].first("citation-type").lower() == "bibtex":
        _fill_gaps(preferred["citation"].first("citation-value"), draft)


def _preference(summary: Json) -> float:
    """Gives a summary's rank. The one that the person prefers has the highest."""
    index = summary.first("display-index")
    return float(index) if index.isdecimal() else 0


def _unwrapped(wrapper: Json) -> str:
    """Gives the text in one of ORCID's {"value": …} objects, or a plain value's own text."""
    return wrapper.first("value") or wrapper.text


def _date(date: Json) -> str:
    year, month = _unwrapped(date["year"]), _unwrapped(date["month"])
    return f"{year}-{month}" if year and month else year


def _read_identifiers(identifiers: Json, draft: Draft) -> None:
    for identifier in identifiers:
        scheme, value = identifier.label("external-id-type"), identifier.first("external-id-value")
        match scheme, identifier.label("external-id-relationship") or "self":
            case "issn" | "isbn", "self" | "partof":
                draft.serial_numbers += f" {value}"
            case "doi", "self":
                draft.doi = draft.doi or value
            case "pmid", "self":
                draft.add_id("pmid", value)
            case "arxiv", "self":
                draft.add_arxiv_id(value)
            case "handle" | "uri", "self":
                draft.links.append(_unwrapped(identifier["external-id-url"]) or value)


def _read_contributors(contributors: Json, draft: Draft) -> None:
    for contributor in contributors:
        name = _unwrapped(contributor["credit-name"])
        orcid = contributor["contributor-orcid"].first("path", "uri")
        role = contributor["contributor-attributes"].label("contributor-role")
        if role == "editor":
            draft.editors += draft.person(name, orcid=orcid)
        elif role in OTHER_ROLES:
            draft.extra.append((f"table:{role}", name))
        else:
            # A person is listed once for each of their roles.
            signatures = draft.person(name, orcid=orcid)
            if role in ("", "author") or not {*signatures} <= {*draft.authors}:
                draft.authors += signatures


def _fill_gaps(citation: str, draft: Draft) -> None:
    """Takes from a work's BibTeX what ORCID has no field for, or what the work leaves out."""
    for work in (item.work for item in bibtex.read(Source(citation)) if isinstance(item, Record)):
        if not draft.authors:
            draft.authors, draft.truncated = list(work.authors), work.truncated
        draft.editors = draft.editors or list(work.editors)
        draft.venue, draft.date = draft.venue or work.venue, draft.date or str(work.year or "")
        draft.doi = draft.doi or first_text(work.dois)
        for name in ("volume", "issue", "pages", "publisher", "series", "edition"):
            draft[name] = getattr(work, name)
        if draft.kind is None or (draft.is_thesis and work.kind is Kind.MASTERS_THESIS):
            draft.kind = work.kind
