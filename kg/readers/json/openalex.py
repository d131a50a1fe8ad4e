"""OpenAlex's works."""

import re

from msgspec.structs import replace

from kg.clean.identifiers import institution_ids
from kg.clean.text import first_text
from kg.model import Affiliation, Genre, Kind, Signature, Trust
from kg.readers.bibliometrics import affiliation
from kg.readers.draft import Draft
from kg.readers.json import extras
from kg.readers.json.value import Json
from kg.readers.kinds import is_preprint_server, thesis_kind

MAX_LISTED_AUTHORS = 100  # In a list of works, OpenAlex cuts the authors there.
# Types that say less than the depositor's own type may. "article" once took in conference papers.
VAGUE_TYPES = ("article", "review", "other", "paratext", "")
PAPERS = (Kind.ARTICLE, Kind.INPROCEEDINGS, Kind.INCOLLECTION)
ORCID_LENGTH = 19  # Without the address that may stand before it.
# Repositories give addresses and codes, such as "instacron:ABC", for the name of the source.
ADDRESS = re.compile(r"[a-z]+:\S|www\.")
SCHOOL = re.compile(r"(?i)univ|college|school|schule|[eé]cole|pol[iy]te[ck]|institute of tech")


def recognises(item: Json) -> bool:
    return item.has("authorships") or "openalex.org/w" in item.first("id").lower()


def fill(item: Json, draft: Draft) -> None:
    location, biblio, authorships = item["primary_location"], item["biblio"], item["authorships"]
    source = location["source"] if location["source"].members else item["host_venue"]
    draft.trust, draft.key = Trust.REGISTRY, item.first("id").rpartition("/")[2]
    _read_kind(item, source, draft)
    if item["is_retracted"].value is True:
        draft.genre = Genre.WITHDRAWN
    draft.title, draft["language"] = item.first("title", "display_name"), item.first("language")
    draft.authors = [
        signature for authorship in authorships for signature in _person(authorship, draft)
    ]
    if item["is_authors_truncated"].value is True or len(list(authorships)) == MAX_LISTED_AUTHORS:
        draft.truncated = True
    # Where OpenAlex knows only the year, it gives the first of January.
    date = item.first("publication_date").removesuffix("-01-01")
    draft.date = date if date.startswith(year := item.first("publication_year")) else year
    if draft.is_thesis:
        draft["school"] = _school(authorships, source)
    else:
        _read_venue(location, source, draft)
    draft["volume"], draft["issue"] = biblio.first("volume"), biblio.first("issue")
    draft.set_pages(biblio.first("first_page"), biblio.first("last_page"))
    draft.doi, draft.links = item.first("doi"), [location.first("landing_page_url")]
    draft.add_id("openalex", draft.key.upper())
    draft.add_id("pmid", item["ids"].first("pmid").rstrip("/").rpartition("/")[2])
    draft.keywords = [keyword.first("display_name", "keyword") for keyword in item["keywords"]]
    draft.topics = draft.keywords + [topic.first("display_name") for topic in item["topics"]]
    draft.index_terms = [heading.first("descriptor_name") for heading in item["mesh"]]
    cited = item["referenced_works"].texts
    draft.references = [f"openalex:{url.rpartition('/')[2].upper()}" for url in cited]
    if isinstance(index := item["abstract_inverted_index"].value, dict):
        draft["abstract"] = _abstract(index)
    access = item["open_access"]
    draft.open_access = access.first("oa_status") or ("open" if access["is_oa"].value else "")
    funders = [*item["funders"], *item["grants"]]
    extras.keep(
        draft,
        affiliations=(
            name
            for authorship in authorships
            for name in authorship["raw_affiliation_strings"].texts
        ),
        funders=(funder.first("display_name", "funder_display_name") for funder in funders),
        citation_count=item.first("cited_by_count"),
    )


def _abstract(inverted_index: dict[str, object]) -> str:
    """Gives the text of an abstract, which OpenAlex has only as the positions of each word."""
    word_at = {
        position.value: word
        for word, positions in inverted_index.items()
        for position in Json(positions)
        if type(position.value) is int
    }
    return " ".join(word_at[position] for position in sorted(word_at))


def _read_kind(item: Json, source: Json, draft: Draft) -> None:
    label = item.first("type")
    deposited = item.first("type_crossref") or item["primary_location"].first("raw_type")
    deposited = deposited.rpartition("/")[2]  # As in "info:eu-repo/semantics/masterThesis".
    draft.set_kind(label, deposited)
    if label in VAGUE_TYPES or draft.kind is None:
        draft.set_kind(deposited)
    if draft.is_thesis:
        draft.kind = thesis_kind(deposited)
    elif draft.kind is Kind.ARTICLE and source.first("type") == "conference":
        draft.kind = Kind.INPROCEEDINGS


def _person(authorship: Json, draft: Draft) -> list[Signature]:
    """Gives an author's signature, and adds their affiliations to the draft.

    The name is that of the profile that OpenAlex matched, unless its ORCID iD contradicts the
    paper's.
    """
    author, raw_name = authorship["author"], authorship.first("raw_author_name")
    orcid = authorship.first("raw_orcid") or author.first("orcid")
    is_mismatched = author.first("orcid")[-ORCID_LENGTH:] not in ("", orcid[-ORCID_LENGTH:])
    name = raw_name if is_mismatched and raw_name else author.first("display_name") or raw_name
    signed = draft.person(name, orcid=orcid)
    draft.affiliations += _affiliations(authorship, signed, draft)
    return signed


def _affiliations(authorship: Json, signed: list[Signature], draft: Draft) -> list[Affiliation]:
    """Gives an author's affiliations: the institutions that OpenAlex matched, or the raw texts."""
    texts = [draft.text(text) for text in authorship["raw_affiliation_strings"].texts]
    address_by_id = {
        id: draft.text(address.first("raw_affiliation_string"))
        for address in authorship["affiliations"]
        for id in address["institution_ids"].texts
    }
    known = [
        replace(
            affiliation(address_by_id.get(institution.first("id")) or name, signed),
            name=name,
            country=code
            if re.fullmatch("[A-Z]{2}", code := institution.first("country_code"))
            else "",
            ids=institution_ids(institution.first("ror"), institution.first("id")),
        )
        for institution in authorship["institutions"]
        if (name := draft.text(institution.first("display_name")))
    ]
    return known or [affiliation(text, signed) for text in texts]


def _read_venue(location: Json, source: Json, draft: Draft) -> None:
    name, publisher = source.first("display_name"), source.first("host_organization_name")
    holds_copy = source.first("type") == "repository" and draft.kind in PAPERS
    if source.first("type") == "ebook platform":  # "IGI Global eBooks" is only the publisher.
        name, publisher = "", publisher or name.removesuffix(" eBooks")
    elif holds_copy and not is_preprint_server(name):  # The paper appeared elsewhere.
        name = publisher = ""
    names = [name, location.first("raw_source_name")]
    if draft.kind is not Kind.ARTICLE:  # Its source is the series or the repository.
        names.reverse()
    draft.venue = first_text(candidate for candidate in names if not ADDRESS.match(candidate))
    if source.first("type") == "book series" and names[0].lower() != names[1].lower():
        draft["series"] = name
    draft["publisher"] = publisher
    draft.serial_numbers = " ".join(source["issn"].texts)


def _school(authorships: Json, source: Json) -> str:
    """Gives a thesis's school: its author's institution, or else a school that holds it."""
    names = [
        institution.first("display_name")
        for author in authorships
        for institution in author["institutions"]
    ]
    # A repository is named like "Its Name (Its Owner)".
    owner = source.first("display_name").removesuffix(")").rpartition("(")[2]
    schools = filter(SCHOOL.search, [*names, source.first("host_organization_name"), owner])
    return first_text([*schools, *names])
