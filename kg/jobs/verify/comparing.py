"""Says how a reference differs from a work. Unlike matching, it forgives spellings but no facts."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from kg.clean.latex import from_latex
from kg.clean.name_forms import is_nickname
from kg.clean.names import name_words
from kg.clean.spellings import differ_only_in_form, is_start_of_name
from kg.clean.text import text_key, words
from kg.clean.venue_names import VenueName, acronym_key, parse_venue
from kg.clean.venue_terms import FILLERS, OPTIONAL
from kg.clean.venues import is_short_for, possible_acronyms, venue_words
from kg.ingest.lookups import ARXIV_DOI
from kg.model import Genre, Name, Work
from kg.resolve.publications.titles import Title
from kg.resolve.venues.mentions import capitals

NEAR = 70  # The likeness, in percent, of a title with a word or two changed.
TELLING_WORDS = 4  # Two works may well share a shorter title.
TELLING_LETTERS = 15  # A shorter title may be part of another by chance.
NAMED = 3  # So many names of a list are shown.
APA_LEADING_AUTHORS = 19  # APA prints so many authors of a long list, and then the last one.
MAX_QUOTED = 300  # Characters of a value in a message.
DATED_ID = re.compile(r"arxiv:(?P<id>(?P<year>\d\d)(?P<month>\d\d)\.\d+)")


class Claim(NamedTuple):
    """What a reference says. What it leaves out is empty, and is no fault."""

    title: str = ""
    authors: tuple[Name, ...] = ()
    is_cut: bool = False  # Whether its authors end in "et al.".
    years: tuple[int, ...] = ()  # Plain text may have several, of which one is the work's.
    venues: tuple[str, ...] = ()  # Likewise, the longest first.
    identifiers: tuple[str, ...] = ()
    is_preprint: bool = False


class Known(NamedTuple):
    """A work that the graph or a service has."""

    work: Work
    source: str
    venue_names: tuple[str, ...] = ()  # Besides its own.
    path: str = ""  # In the graph.


class Difference(NamedTuple):
    field: str
    cited: str
    known: str

    def in_words(self, source: str) -> str:
        cited, known = (
            text if len(text) <= MAX_QUOTED else f"{text[:MAX_QUOTED]}…" for text in self[1:]
        )
        return f"{self.field}: the reference has {cited}, but {source} has {known}"


def is_same_title(cited: str, work: Work) -> bool:
    titles = work.title, *(other for other, _ in work.other_titles)
    return not _title_keys(cited).isdisjoint(key for title in titles for key in _title_keys(title))


@lru_cache(maxsize=4096)
def _title_keys(text: str) -> set[str]:
    """Gives the folded forms in which a title may be cited.

    A note on its form, such as "(Extended Abstract)", or on its retraction may be left out.
    """
    plain = from_latex(text) if "$" in text or "\\" in text else text  # dblp leaves some formulas.
    title = Title(plain.replace("&", " and ").replace("×", "x"))
    bare = text_key(title.text.partition(":")[2]) if title.text.split(":")[0].isupper() else ""
    is_flagged = title.words[:1] in (("retracted",), ("withdrawn",), ("removed",))
    without_note = "" if title.has_telling_note else title.key
    keys = text_key(title.text), without_note, bare if is_flagged else ""
    return set(keys) - {""}


def is_meant(claim: Claim, work: Work) -> bool:
    """Tells whether a reference is to this work, though it may get something of it wrong."""
    families = {name_words(signature.name)[-1] for signature in work.authors or work.editors}
    shared = sum(not families.isdisjoint(name_words(name)) for name in claim.authors)
    if is_same_title(claim.title, work):
        title = Title(work.title)
        is_telling = len(title.words) >= TELLING_WORDS and not title.is_generic
        return is_telling or bool(shared) or (not claim.authors and work.year in claim.years)
    is_team = shared > len(claim.authors) / 2 and (claim.is_cut or shared >= len(families) / 2)
    cited, main_title = text_key(claim.title), text_key(work.title.partition(":")[0])
    short, long = sorted((cited, text_key(work.title)), key=len)
    is_part = (len(short) > TELLING_LETTERS and short in long) or cited == main_title
    is_near = is_part or fuzz.ratio(short, long) >= NEAR
    return is_team and is_near


def differences(claim: Claim, known: Known) -> Iterator[Difference]:
    """Yields each way in which a reference's title, authors, year, venue or ids are wrong."""
    work = known.work
    if claim.title and work.title and not is_same_title(claim.title, work):
        yield Difference("title", f"'{claim.title}'", f"'{work.title}'")
    yield from _of_authors(claim, work)
    # A preprint has a date and a place of its own, which its published version does not tell.
    is_earlier = claim.is_preprint and work.genre is not Genre.PREPRINT
    years = {work.year, work.event_year} - {None}
    is_year_open = is_earlier and min(claim.years, default=0) <= (work.year or 0) + 1
    if claim.years and years and years.isdisjoint(claim.years) and not is_year_open:
        yield Difference("year", str(claim.years[0]), str(work.year))
    if claim.venues and not claim.is_preprint:
        names = [n for n in (work.venue, *work.venue_aliases, *known.venue_names, work.series) if n]
        if work.genre is Genre.PREPRINT:
            yield Difference(
                "venue", claim.venues[0], f"only a preprint in {work.venue or 'arXiv'}"
            )
        elif work.venue and not any(is_same_venue(c, name) for c in claim.venues for name in names):
            yield Difference("venue", claim.venues[0], work.venue)
    yield from _of_arxiv_id(claim, work) if is_earlier else ()
    for cited in claim.identifiers if not is_earlier else ():
        scheme, _, value = cited.partition(":")
        known_ids = [id.partition(":")[2] for id in work.identifiers if id.startswith(f"{scheme}:")]
        if known_ids and value not in known_ids and not cited.startswith(ARXIV_DOI):
            yield Difference(scheme, value, known_ids[0])


def _of_arxiv_id(claim: Claim, work: Work) -> Iterator[Difference]:
    """Yields a difference if the date in an arXiv id is impossible, or after the cited year."""
    for dated in filter(None, map(DATED_ID.fullmatch, claim.identifiers)):
        year, month = 2000 + int(dated["year"]), int(dated["month"])
        if not 1 <= month <= 12:
            yield Difference("arxiv", f"{dated['id']}, which no month has", "the published work")
        elif claim.years and max(claim.years) < year:
            yield Difference("year", f"{claim.years[0]} with an id of {year}", str(work.year))


def _of_authors(claim: Claim, work: Work) -> Iterator[Difference]:
    """Yields a difference if cited authors are not the work's, are missing, or are out of order."""
    known = [signature.name for signature in work.authors or work.editors]
    if not (claim.authors and known):
        return
    unmatched, places, foreign = dict(enumerate(known)), [], []
    for name in claim.authors:
        place = next((at for at, other in unmatched.items() if _is_same_name(name, other)), None)
        if place is None:
            foreign.append(name)
        else:
            places.append(place)
            del unmatched[place]
    if work.truncated:
        foreign = foreign if unmatched else []
    # APA cuts a long list in its middle, so there only the start must be whole.
    is_cut_in_middle = claim.is_cut and len(claim.authors) > APA_LEADING_AUTHORS
    expected = len(claim.authors) - 1 if is_cut_in_middle else len(claim.authors)
    missing = [name for at, name in unmatched.items() if at < expected or not claim.is_cut]
    if foreign or missing:
        faults = ("not theirs", foreign), ("missing", missing)
        said = "; ".join(f"{fault}: {_listed(names)}" for fault, names in faults if names)
        yield Difference("authors", f"{_listed(claim.authors, 6)} ({said})", _listed(known, 12))
    elif work.ordered and places != sorted(places):
        yield Difference("order of authors", _listed(claim.authors, 12), _listed(known, 12))


def _listed(names: Sequence[Name], most: int = NAMED) -> str:
    more = f" and {len(names) - most} more" if names[most:] else ""
    return ", ".join(map(str, names[:most])) + more


def _is_same_name(cited: Name, known: Name) -> bool:
    """Tells whether a cited name is the known one, allowing for order, initials and nicknames."""
    one, other = name_words(cited), name_words(known)
    if differ_only_in_form(cited, known) or sorted(one) == sorted(other):
        return True
    if "".join(one) == "".join(other) or (len(one) == 1 and one[0] in other):
        return True
    if len(one) < 2 or len(other) < 2 or not (one[-1] in other[1:] or other[-1] in one[1:]):
        return False
    # With a double family name cut short, or a given name that is.
    short, long = sorted((one[0], other[0]), key=len)
    return is_start_of_name(short, long) or is_nickname(short, long)


@lru_cache(maxsize=4096)
def is_same_venue(cited: str, known: str) -> bool:
    """Tells whether two names are one venue's, allowing for abbreviations and acronyms.

    A word more, or another track, makes them different.
    """
    one, other = parse_venue(cited), parse_venue(known)
    if one.track != other.track and "Workshops" in (one.track, other.track):
        return False
    if (one.form == "workshop") != (other.form == "workshop") and one.form and other.form:
        return False
    if _acronyms(one, cited) & _acronyms(other, known, is_spelled=not one.title):
        return not one.host or one.host == other.host
    if not other.title and one.title:
        return acronym_key(other.acronym) in possible_acronyms(cited)
    forms = {one.form, other.form} - {""}
    short, full = (
        _topic(name) for name in sorted((cited, known), key=lambda n: len("".join(_topic(n))))
    )
    is_abbreviated = len(short) == len(full) and all(map(is_short_for, short, full))
    return is_abbreviated and not ("journal" in forms and len(forms) > 1)


def _acronyms(parsed: VenueName, name: str, is_spelled: bool = False) -> set[str]:
    """Gives the acronyms that a venue's name has and, if `is_spelled`, those its initials make."""
    marked = parsed.acronym, capitals(parsed.acronym), parsed.sponsor
    lone = parsed.topic if len(parsed.topic) == 1 and not parsed.form else ()
    spelled = possible_acronyms(name) if is_spelled else ()
    return {*map(acronym_key, marked), *lone, *spelled} - {""}


def _topic(name: str) -> list[str]:
    """Gives the words of a venue's name that people cite: no subtitle and no small words."""
    telling = venue_words(name)
    return [word for word in telling if word not in FILLERS | OPTIONAL] or list(words(name))
