"""Cleans the raw values of a filled draft, and makes a record of them."""

import re
from collections import Counter
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from kg.clean import identifiers as ids
from kg.clean.latex import to_latex, without_latex
from kg.clean.numbers import clean_pages, clean_year, month_in
from kg.clean.privacy import without_secrets
from kg.clean.rich_text import Run, rich_text
from kg.clean.text import (
    clean_text,
    distinct,
    excerpt,
    first_text,
    is_placeholder,
    script_language,
    text_key,
    without_final_stop,
    words,
)
from kg.model import OPEN_ACCESS, Container, Genre, Kind, Problem, Record, Signature, Trust, Work
from kg.readers import bibliometrics
from kg.readers.draft import Draft
from kg.readers.kinds import is_preprint_server, kind_by_venue
from kg.readers.withholding import withheld

KINDS_BY_KEY = {"conf": Kind.INPROCEEDINGS, "journals": Kind.ARTICLE, "phd": Kind.PHD_THESIS}
MAX_PEOPLE = 20_000
MAX_TITLE_LENGTH = 10_000
PREPRINT_DOI = re.compile(r"10\.48550/|10\.1101/[\d.]+$|10\.21203/|10\.2139/ssrn|10\.20944/")
# Publishers put such a word before the title of a retracted paper.
RETRACTED_TITLE = re.compile(r"\{*(?:RETRACTED|WITHDRAWN|REMOVED)\}?(?: \{?[A-Z]{5,7}\}?)?:")
# A name that Google Scholar has cut short, a link or a host, a text without letters, a date of
# access, or an old arXiv id.
NO_VENUE = re.compile(
    r"^…|…$|^\.\.\.|\.\.\.$|^(?:URL:? |Available \w+:? )?(?:https?:|www\.)|^[\W\d_]+$"
    r"|^(?:[a-z][a-z\d-]+\.)+[a-z]{2,3}$(?<!arxiv\.org)|^[A-Z](?:[a-z-]+\.)+(?:com|org|net)$"
    r"|^(?:Accessed|Retrieved)\b|^\(No Title\)$|^[a-z-]+(?:\.[A-Z]{2})?/\d{4}"
)
OLD_ARXIV_ID = re.compile(r"[a-z-]+(?:\.[A-Z]{2})?/\d{4}[\d.v]+")
PUBMED_LINK = re.compile(r"(?://pubmed\.ncbi\.nlm\.nih\.gov|\.nih\.gov/pubmed)/(\d{3,9})/?$")


def finish(draft: Draft) -> Record | Problem:
    """Gives the cleaned record, or the problem for which it is skipped."""
    if len(draft.authors) + len(draft.editors) > MAX_PEOPLE:
        return draft.skip(f"it names more than {MAX_PEOPLE:,} people")
    if len(draft.title) + len(draft.subtitle) + len(draft.venue) > MAX_TITLE_LENGTH:
        return draft.skip(f"its title or venue is over {MAX_TITLE_LENGTH:,} characters long")
    work = withheld(_work(draft))
    is_identified = work.identifiers or (work.authors and (work.venue or work.year))
    if not (work.title or is_identified or draft.may_lack_title):
        return draft.skip("it has no title and no identifier; give it one")
    if not work.title:
        draft.repairs.append("the record has no title; give it one")
    key = without_secrets(clean_text(draft.key))
    return Record(
        work, key, draft.line, draft.trust, distinct(draft.repairs), draft.is_cited_by_key
    )


def _work(draft: Draft) -> Work:
    """Gives the work that a draft describes, with each raw value cleaned."""
    # Even a text that names no venue may tell the kind of work, or hold an arXiv id.
    place, volume = draft.value(draft.venue), draft.value(draft.free_text.get("volume", ""))
    venue, year = _venue(draft, place), _year(draft, draft.date)
    full_title, dois = _title(draft), _dois(draft)
    dblp = draft.dblp or first_text(map(ids.dblp_key, [draft.key, *draft.links]))
    kind = draft.kind or KINDS_BY_KEY.get(dblp.partition("/")[0]) or kind_by_venue(place, volume)
    other_ids = _other_ids(draft, place, volume, dois)
    isbns = distinct(ids.find_isbns(draft.serial_numbers)) if draft.serial_numbers else ()
    editors, container = tuple(draft.editors), None
    if kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION):
        title = without_final_stop(draft.value(draft.container_title) or venue)
        if title or draft.container_key:
            date = clean_year(draft.value(draft.container_date)) or year
            container = Container(kind, title, date, volume, draft.container_key, editors, isbns)
            editors, isbns = (), ()
    is_edited = kind in (Kind.BOOK, Kind.PROCEEDINGS) or draft.genre is Genre.DATA
    if draft.authors and editors and not is_edited:
        # A journal's handling editors and a thesis's supervisors did not create the work.
        draft.extra.append(("bibtex:editor", " and ".join(str(editor.name) for editor in editors)))
        editors = ()
    texts: dict[str, Any] = {name: draft.value(raw) for name, raw in draft.free_text.items()}
    if _may_have_bibliometrics(draft):
        texts |= _bibliometrics(draft)
    return Work(
        kind=kind,
        genre=_genre(draft, place, dois, other_ids),
        title=without_final_stop(full_title),
        dblp_title=full_title if dblp and draft.trust != Trust.DBLP_BIBTEX else "",
        other_titles=_other_titles(draft, full_title),
        rich_title=_rich_title(draft, full_title),
        authors=_authors(draft, kind, venue),
        editors=editors,
        ordered=draft.ordered or len(draft.authors) + len(editors) < 2,
        truncated=draft.truncated,
        year=year,
        month=month_in(draft.text(draft.month)) or month_in(draft.date),
        form=draft.form if kind is Kind.MISC else "",
        event_year=_year(draft, draft.event_date),
        venue=venue,
        venue_aliases=distinct(
            alias
            for alias in map(draft.value, draft.venue_aliases)
            if alias != venue and _names_a_venue(alias)
        ),
        stream=(stream := _stream(draft, kind, dblp)),
        other_streams=tuple(sorted({*draft.other_streams} - {stream, ""})),
        toc_page=ids.clean_url(draft.toc_page),
        same_as=distinct(ids.clean_url(without_secrets(iri)) for iri in draft.same_as),
        issns=distinct(ids.find_issns(draft.serial_numbers)) if draft.serial_numbers else (),
        container=container,
        pages=clean_pages(draft.value(draft.pages)),
        isbns=isbns,
        dblp=dblp,
        dois=dois,
        other_ids=other_ids,
        urls=distinct(
            ids.clean_url(link) for link in draft.links if not ids.DBLP_RECORD.match(link)
        ),
        keywords=_terms(draft.keywords),
        references=distinct(draft.references),
        extra=tuple(draft.extra),
        **texts,
    )


@lru_cache(maxsize=1024)
def _names_a_venue(text: str) -> bool:
    return not NO_VENUE.search(text)


def _venue(draft: Draft, venue: str) -> str:
    """Gives the venue's name. Any other text in its place is kept as how the work was published."""
    if _names_a_venue(venue):
        return venue
    draft.links += re.findall(r"^https?://\S+$", venue)
    if "bibtex:howpublished" not in dict(draft.extra):
        draft.extra.append(("bibtex:howpublished", to_latex(venue)))
    return ""


def _authors(draft: Draft, kind: Kind, venue: str) -> tuple[Signature, ...]:
    """Gives the authors, with a doubled list halved and a lone brand name marked as a group."""
    authors, half = draft.authors, len(draft.authors) // 2
    if half > 1 and authors[:half] == authors[half:] and len(set(authors)) > half * 0.9:
        return tuple(authors[:half])  # A database has given the list twice.
    if len(authors) == 1 and not (name := authors[0].name).given and " " not in name.family:
        # One word is a brand if it names the web site or the product too, as "Mozilla" does.
        around = draft.title, draft.venue, draft.free_text.get("publisher", ""), *draft.links
        is_brand = len(key := text_key(name.family)) > 2 and key in words(" ".join(around))
        fits_venue = not venue or key in words(venue)
        if is_brand and fits_venue and kind is not Kind.BOOK and draft.trust <= Trust.EXPORT:
            return (Signature(replace(name, is_group=True)),)
    return tuple(authors)


def _rich_title(draft: Draft, title: str) -> tuple[Run, ...]:
    """Gives the title as runs of formatted text, or none if their words differ from `title`."""
    raw = draft.title
    if draft.subtitle and title != draft.text(raw):
        raw += _separator(draft.text(raw)) + draft.subtitle
    runs = rich_text(raw, is_latex=draft.latex)
    if not runs or text_key("".join(run.text for run in runs)) != text_key(title):
        return ()
    if title != without_final_stop(title) and not runs[-1].latex:
        runs = (*runs[:-1], replace(runs[-1], text=runs[-1].text.removesuffix(".").rstrip()))
    return tuple(run for run in runs if run.text or run.latex)


def _separator(title: str) -> str:
    """Gives what stands between this title and its subtitle."""
    return " " if title.endswith((":", "?", "!", ".")) else ": "


def _may_have_bibliometrics(draft: Draft) -> bool:
    """Tells whether `_bibliometrics` is worth its time. For most of dblp's records it is not."""
    return bool(
        draft.extra
        or draft.index_terms
        or draft.topics
        or draft.affiliations
        or draft.reference_list
        or draft.open_access
    )


def _bibliometrics(draft: Draft) -> dict[str, object]:
    """Gives the work's bibliometric fields by name, such as affiliations and citation count."""
    bibliometrics.read(draft)
    given, added = Counter(map(_term, draft.keywords)), Counter(map(_term, draft.index_terms))
    added |= Counter(map(_term, draft.topics))
    return {
        "added_keywords": distinct(term for term in given if given[term] <= added[term]),
        "affiliations": distinct(
            affiliation for affiliation in draft.affiliations if words(affiliation.text)
        ),
        "citation_count": draft.citation_count,
        "reference_list": tuple(draft.reference_list),
        "index_terms": _terms(draft.index_terms),
        "topics": _terms(draft.topics),
        "open_access": draft.open_access if draft.open_access in OPEN_ACCESS else "",
        "funders": _terms(draft.funders),
    }


def _title(draft: Draft) -> str:
    """Gives the cleaned title, with the subtitle appended unless the title already holds it."""
    title = without_latex(draft.text(draft.title), draft.repairs.append)
    subtitle = draft.value(draft.subtitle)
    if subtitle and subtitle.lower() not in title.lower():
        return title + _separator(title) + subtitle
    return title


def _other_titles(draft: Draft, title: str) -> tuple[tuple[str, str], ...]:
    """Gives each title that differs from the main one, with its language tag."""
    cleaned = [(without_final_stop(draft.value(raw)), tag) for raw, tag in draft.other_titles]
    others = [(text, tag) for text, tag in cleaned if text and words(text) != words(title)]
    return distinct((text, tag or script_language(text)) for text, tag in others)


def _year(draft: Draft, raw: str) -> int | None:
    return clean_year(date, draft.repairs.append) if (date := draft.value(raw)) else None


def _dois(draft: Draft) -> tuple[str, ...]:
    """Gives the work's DOIs, from its DOI field or its links, and notes a field that is no DOI."""
    doi = ids.clean_doi(draft.doi, draft.repairs.append) if draft.doi else ""
    if ids.TEMPLATE_DOI.fullmatch(doi):
        draft.repairs.append(f"left out the DOI {doi}, which is a template's placeholder")
        return ()
    if not doi and "arxiv" in draft.doi.lower() and (arxiv := ids.arxiv_id(draft.doi)):
        draft.add_id("arxiv", arxiv)
    elif not doi and (short := ids.short_doi(draft.doi)):  # Another name of an unknown DOI.
        draft.add_id("shortdoi", short)
        draft.links.append(f"https://doi.org/{short}")
    elif not doi and not is_placeholder(draft.doi):
        draft.repairs.append(f"{excerpt(draft.doi)} is not a DOI; correct or remove it")
    # A link may lead to the data or the preprint, so it counts only where no field gives a DOI.
    if doi and draft.trust < Trust.DBLP:
        return (doi,)
    return distinct([doi, *(ids.doi_in_link(url, draft.repairs.append) for url in draft.links)])


def _other_ids(draft: Draft, venue: str, volume: str, dois: tuple[str, ...]) -> tuple[str, ...]:
    """Gives the identifiers other than DOIs, with those found in links and misused fields."""
    # A preprint that is cited as a report has its arXiv id as the publisher or the number.
    report_fields = (draft.free_text.get(name, "") for name in ("publisher", "issue"))
    for text in (*draft.links, *dois, venue, volume, *report_fields):
        if "rxiv" in text.lower() or text.startswith("abs/"):
            draft.add_id("arxiv", ids.arxiv_id(text))
        elif text is venue and OLD_ARXIV_ID.fullmatch(text):
            draft.add_arxiv_id(re.sub(r"\.[A-Z]{2}(?=/)|^.*/(?=\d{4}\.)", "", text))
        elif "ncbi.nlm" in text and (pmid := PUBMED_LINK.search(text)):
            draft.add_id("pmid", pmid[1])
        elif "wikidata" in text:
            draft.add_id("wikidata", ids.wikidata_id(text))
    return tuple(sorted(set(draft.other_ids)))


def _stream(draft: Draft, kind: Kind, dblp: str) -> str:
    """Gives dblp's key of the venue, such as "conf/kdd", or "" if it is not known."""
    streams = (draft.stream, ids.dblp_stream(draft.container_key or dblp))
    # dblp files some conferences under the journal that printed them: AISTATS under JMLR.
    is_meeting = kind is Kind.INPROCEEDINGS and draft.venue
    return first_text(
        stream for stream in streams if not (is_meeting and stream.startswith("journals/"))
    )


def _genre(draft: Draft, venue: str, dois: tuple[str, ...], other_ids: tuple[str, ...]) -> Genre:
    """Gives the genre: withdrawn if the title says so, or a preprint if its venue or ids do."""
    if RETRACTED_TITLE.match(draft.title):
        return Genre.WITHDRAWN
    if draft.genre not in (Genre.ORDINARY, Genre.INFORMAL):
        return draft.genre
    if venue:
        is_preprint = is_preprint_server(venue)
    elif dois:
        is_preprint = all(map(PREPRINT_DOI.match, dois))
    else:
        on_arxiv = any(other.startswith("arxiv:") for other in other_ids)
        is_preprint = on_arxiv and draft.kind in (None, Kind.MISC, Kind.ARTICLE, Kind.REPORT)
    return Genre.PREPRINT if is_preprint else draft.genre


def _terms(texts: list[str]) -> tuple[str, ...]:
    return distinct(map(_term, texts))


def _term(text: str) -> str:
    """Gives a cleaned keyword, without the asterisk by which MEDLINE marks a major topic."""
    return clean_text(text).lstrip("*")
