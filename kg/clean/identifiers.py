"""Identifiers in their canonical form. Each function returns "" for text that holds none."""

import html
import re
from functools import lru_cache
from urllib.parse import quote, unquote, urlsplit

from kg.clean.text import CONTROL, Report, excerpt, ignore

DOI = re.compile(r"(?<![\d.])10\.\d{4,9}(?:\.\d{1,9}){0,3}/[^\s\"]+")
RESOLVER = re.compile(r"https?://(?:[\w.-]{0,30}\.)?doi\.[\w.]+/|doi:|10\.\d", re.IGNORECASE)
DBLP_KEY = re.compile(
    r"(?:conf|journals|books|phd|ms|series|reference|tr|data|www|persons)(?:/[\w+=.-]+){1,3}",
    re.ASCII,
)
DBLP_HOST = r"https?://(?:www\.)?dblp\.(?:org|uni-trier\.de|dagstuhl\.de|l3s\.de)/"
OLD_RESOLVER = "http://dx.doi.org/"
DBLP_STREAM = re.compile(r"(?:https://dblp\.org/)?streams/(\w+/[\w-]+)", re.ASCII)
DBLP_RECORD = re.compile(
    DBLP_HOST + r"(?:rec/(?:bib(?:tex)?\d?/|html/|xml/)?|d2r/(?:resource|page)/publications/)"
    r"(.+?)(?:\.(?:bib|html|xml|nt|ttl|rdf|ris))?(?:[?#].*)?"
)
DBLP_PERSON = re.compile(DBLP_HOST + r"pid/(\w+/[\w-]+)(?:\.\w+)?", re.ASCII)
ORCID = re.compile(r"(\d{4})-?(\d{4})-?(\d{4})-?(\d{3}[\dX])", re.ASCII)
ARXIV = re.compile(
    r"(?:arxiv\.org/(?:abs|pdf)/|arxiv[:.] ?|^abs/)"
    r"(\d\d(?:0[1-9]|1[0-2])\.(?!0{4,5}\b)\d{4,5}|[a-z-]{2,10}/\d{7})",
    re.IGNORECASE,
)
# What the templates of ACM and IEEE print until a DOI is filled in.
TEMPLATE_DOI = re.compile(
    r"10\.0+/.*|[^/]+/(?:[nx0.]{4,}|.*\.(?:doi|x{4,}|0{6,}))|10\.1145/1122445\.1122456|10\.475/123_4"
)
ISSN = re.compile(r"(?<![\d-])(\d{4})-?(\d{3}[\dX])(?![\d-])", re.ASCII)
ISBN = re.compile(r"(?<![\d-])(?:97[89]-?)?(?:\d-?){9}[\dX](?![\d-])", re.ASCII)
WIKIDATA = re.compile(r"https?://(?:www\.)?wikidata\.org/(?:entity|wiki)/(Q\d+)")
PLAIN_URL = re.compile(r"https?://[a-zA-Z0-9.-]+(?:/[\w.~:/?&=+,;@!*'()$-]*)?", re.ASCII)
HOST = re.compile(r"[\w.-]+(?::\d{0,5})?")
MAX_DOI_LENGTH = 300


def clean_doi(text: str, report: Report = ignore) -> str:
    """Gives the first DOI in a text, bare and in lower case, after undoing any escaping."""
    bare = re.sub(r"[\\{}]", "", text.replace("\\textunderscore", "_"))
    bare = re.sub(r"&(?:lt|gt|amp);", lambda entity: html.unescape(entity[0]), bare)
    encoded = "%2f" in bare.lower() or "%252f" in bare.lower()
    for _ in range(3):
        bare = unquote(bare)
    match = DOI.search(CONTROL.sub(" ", bare))
    if not match or len(match[0]) > MAX_DOI_LENGTH:
        return ""
    doi = re.sub(r"\?\w+=.*", "", match[0].lower())  # A link's parameters may hold a token.
    while doi[-1] in ".,;" or _ends_in_stray_bracket(doi):
        doi = doi[:-1]
    if doi.endswith("/") and doi.count("/") == 1:
        return ""
    if encoded or bare.lower().count("doi.org") > 1:
        report(f"unwrapped the DOI {doi} from {excerpt(text)}")
    return doi


def short_doi(text: str) -> str:
    """Gives the "abc123" of "10/abc123", an alias from shortdoi.org, which Zotero can fill in."""
    match = re.fullmatch(
        r"(?:doi: ?|https?://(?:dx\.)?doi\.org/)?10/([a-z0-9]{3,12})", text.strip().lower()
    )
    return match[1] if match else ""


def _ends_in_stray_bracket(doi: str) -> bool:
    opening = {")": "(", "]": "[", ">": "<"}.get(doi[-1])
    return opening is not None and doi.count(doi[-1]) > doi.count(opening)


def doi_in_link(url: str, report: Report = ignore) -> str:
    """Gives the DOI in a resolver's link, but not in a publisher's, which adds text after it."""
    return clean_doi(url.partition("?")[0], report) if RESOLVER.match(url.strip()) else ""


@lru_cache(maxsize=64)
def doi_url(doi: str) -> str:
    """Gives the DOI's IRI, in upper case as dblp has it."""
    return "https://doi.org/" + quote(doi.upper(), safe="/:;()@!$&'*+,=")


def dblp_key(text: str) -> str:
    """Gives dblp's key of a record, from its URL or a citation key like "DBLP:conf/kdd/X20"."""
    text = text.strip()
    if match := DBLP_RECORD.fullmatch(text):
        text = match[1]
    elif text[:5].upper() in ("DBLP:", "DBLP "):
        text = text[5:]
    elif not (text.startswith(("conf/", "journals/")) and text.count("/") == 2):
        return ""
    return text if DBLP_KEY.fullmatch(text) else ""


def dblp_stream(key: str) -> str:
    """Gives dblp's key of the venue that a record's key implies, such as "conf/kdd"."""
    parts = key.split("/")
    in_stream = len(parts) > 2 and parts[0] in ("conf", "journals", "series")
    return "/".join(parts[:2]) if in_stream else ""


def dblp_pid(text: str) -> str:
    """Gives dblp's id of a person, such as "12/345", from the id itself or from its URL."""
    if match := DBLP_PERSON.fullmatch(text):
        return match[1]
    return text if re.fullmatch(r"(?:\d+|[a-z])/[\w-]+", text, re.ASCII) else ""


def clean_orcid(text: str) -> str:
    return "-".join(match.groups()) if (match := ORCID.search(text.upper())) else ""


def arxiv_id(text: str) -> str:
    return match[1].lower() if (match := ARXIV.search(text)) else ""


def wikidata_id(text: str) -> str:
    return match[1] if (match := WIKIDATA.fullmatch(text)) else ""


def find_issns(text: str) -> list[str]:
    return ["-".join(halves) for halves in ISSN.findall(text.upper())]


def find_isbns(text: str) -> list[str]:
    return ISBN.findall(text.upper())


def clean_url(text: str) -> str:
    """Gives an http(s) address as a valid IRI. Other schemes are local, or unsafe as links."""
    text = text.strip()
    if PLAIN_URL.fullmatch(text):
        return text
    try:
        parts = urlsplit(CONTROL.sub("", text))
        host = parts.netloc.rpartition("@")[2].encode("idna").decode()
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or not HOST.fullmatch(host):
        return ""
    rest = parts.path + (f"?{parts.query}" if parts.query else "")
    fragment = f"#{escape_url_part(parts.fragment)}" if parts.fragment else ""
    return f"{parts.scheme}://{host}{escape_url_part(rest)}{fragment}"


def escape_url_part(part: str) -> str:
    """Gives a path, a query or a fragment with all that an IRI forbids percent-encoded."""
    return quote(re.sub(r"%(?![0-9a-fA-F]{2})", "%25", part), safe="%/?:@!$&'()*+,;=")


def institution_ids(*links: str) -> tuple[str, ...]:
    """Gives the ROR and OpenAlex ids in some links, with their schemes."""
    pattern = r"(ror)\.org/(0[a-z0-9]{8})\b|(openalex)\.org/(I\d{1,12})\b"
    return tuple(":".join(filter(None, groups)) for groups in re.findall(pattern, " ".join(links)))
