"""The mention of a venue that a publication makes, and the keys of the blocks that it is in."""

from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from kg.clean.journal_titles import title_keys
from kg.clean.text import distinct, text_key
from kg.clean.venue_names import acronym_key, parse_venue
from kg.clean.venue_terms import NUMERAL, REPORT_SERIES, UNPUBLISHED
from kg.clean.venues import initials, is_series, possible_acronyms, venue_key, venue_words
from kg.model import Decision, Kind, VenueMention, Work

SCHEMES = ("dblp:", "issn:")
STEM = 4  # So many letters of a word outlast most abbreviations, plurals and typos.


class Form(StrEnum):
    """What a name says that its venue is. If it says nothing, the paper's kind suggests it."""

    JOURNAL = "journal"
    CONFERENCE = "conference"
    WORKSHOP = "workshop"
    ACRONYM = "acronym"
    PERIODICAL = "periodical"  # "Machine Learning", on an article.
    PROCEEDINGS = "proceedings"  # "Machine Learning", on a conference paper.
    BOOK = "book"


PERIODICALS = {Form.JOURNAL, Form.PERIODICAL}
FORMS_BY_KIND = {
    Kind.ARTICLE: Form.PERIODICAL,
    Kind.INPROCEEDINGS: Form.PROCEEDINGS,
    Kind.PROCEEDINGS: Form.PROCEEDINGS,
}


class Series(NamedTuple):
    """The parts of a name that stay from one edition to the next."""

    topic: tuple[str, ...]
    form: Form
    track: str = ""
    host: str = ""
    qualifier: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        parts = filter(
            None, (self.form, self.track.lower(), self.host and f"at {self.host}", *self.qualifier)
        )
        return f"name:{' '.join(self.topic)} ({', '.join(parts)})"


def mentions_in(work: Work) -> list[VenueMention]:
    """Gives the work's own venue, and then the further streams that dblp lists it in."""
    others = (VenueMention((), key, (), work.kind) for key in work.other_streams)
    return (
        [main, *(m for m in others if m.stream != main.stream)]
        if (main := mention_in(work))
        else []
    )


def mention_in(work: Work) -> VenueMention | None:
    """Gives the mention of a work's own venue, or None if it is unpublished or names none."""
    names = distinct(n for n in (work.venue, *work.venue_aliases) if not UNPUBLISHED.fullmatch(n))
    if work.kind is Kind.PROCEEDINGS and not names and work.stream:
        names = distinct([work.title])
    if not (names or work.stream):
        return None
    # A conference paper's ISSN is that of a series, which many conferences share.
    if work.kind is not Kind.ARTICLE:
        return VenueMention(names, work.stream, (), work.kind)
    is_numbered = work.year and work.volume.isdecimal() and len(work.volume) < 4 and not work.stream
    first_year = work.year - int(work.volume) if work.year and is_numbered else None
    return VenueMention(names, work.stream, work.issns, work.kind, first_year)


@lru_cache(maxsize=1 << 15)
def series_of(name: str, kind: Kind) -> Series:
    """Gives the series that a venue's name stands for, on a publication of this kind."""
    parsed = parse_venue(name)
    if not parsed.title:
        form = Form.ACRONYM
    elif REPORT_SERIES.search(name):  # People cite a working paper as any kind.
        form = Form.PERIODICAL
    elif parsed.form:
        form = Form("conference" if parsed.form == "symposium" else parsed.form)
    else:
        is_meeting = parsed.is_edition or parsed.track
        form = Form.PROCEEDINGS if is_meeting else FORMS_BY_KIND.get(kind, Form.BOOK)
    # "Advances in" and "International" tell journals apart, but not meetings.
    topic = parsed.topic if form in PERIODICALS else venue_words(name)
    qualifier = parsed.qualifier if form in PERIODICALS else ()
    return Series(topic, form, parsed.track, acronym_key(parsed.host), qualifier)


def unnumbered_names(mention: VenueMention) -> tuple[str, ...]:
    """Gives a mention's names, without Roman numerals unless it is a journal's.

    Such a numeral counts a meeting's editions, but tells a journal from its sister journals.
    """
    if mention.kind is Kind.ARTICLE:
        return mention.names
    return distinct(NUMERAL.sub("", name) for name in mention.names)


def own_names(mention: VenueMention) -> list[str]:
    """Gives the names without those of publishers' series, unless there is no other."""
    names = unnumbered_names(mention)
    return [name for name in names if not is_series(name)] or list(names[:1])


def identity_keys(mention: VenueMention) -> list[str]:
    """Gives the dblp stream, ISSNs and names by which a mention knows its venue, in that order."""
    stream = [f"dblp:{mention.stream}"] if mention.stream else []
    names = distinct(series_of(name, mention.kind).key for name in own_names(mention))
    return [*stream, *(f"issn:{issn}" for issn in mention.issns), *names]


def near_keys(topic: tuple[str, ...], host: str) -> list[str]:
    """Gives keys that two names share if one has a word more, or another word, or another order."""
    stems = sorted({word[:STEM] for word in topic})
    shorter = [stems[:at] + stems[at + 1 :] for at in range(len(stems))] if len(stems) > 2 else []
    hosted = [[host, topic[0][:3]]] if host else []
    return [" ".join(key_words) for key_words in (stems, *shorter, *hosted)]


def keys(mention: VenueMention | Decision) -> list[str]:
    """Gives a mention's or decision's blocking keys, which names that could be joined share."""
    if isinstance(mention, Decision):
        terms = *mention.terms, *(new_name for _, new_name in mention.fields)
        return [t if t.startswith(SCHEMES) else venue_key(_parse_term(t)[0]) for t in terms]
    stream = distinct([mention.stream.partition("/")[2]])
    names = [
        key
        for name in distinct((*mention.names, *unnumbered_names(mention)))
        for key in _name_keys(name, bool(stream))
    ]
    titles = mention.names if mention.kind is Kind.ARTICLE else ()
    short = [f"initials:{key}" for name in titles for key in title_keys(name)]
    return [*identity_keys(mention), *stream, *names, *short]


def _name_keys(name: str, has_stream: bool) -> tuple[str, ...]:
    """Gives the blocking keys of one name: its topic, its label, its acronyms and its initials."""
    parsed, topic = parse_venue(name), venue_words(name)
    blocks = [
        f"initials:{initials(topic_words)}"
        for topic_words in (topic, parsed.topic)
        if len(topic_words) > 1
    ]
    if not has_stream:
        blocks += [f"near:{key}" for key in near_keys(topic, acronym_key(parsed.host))]
    marked = parsed.acronym, parsed.sponsor, parsed.host, capitals(parsed.acronym)
    acronyms = map(acronym_key, marked)
    label = text_key(parsed.title)  # Venues that could get one label must know of each other.
    return distinct([venue_key(name), label, *acronyms, *possible_acronyms(name), *blocks])


def capitals(acronym: str) -> str:
    """Gives "NIPS" for "NeurIPS", and nothing if too little would be left."""
    letters = "".join(filter(str.isupper, acronym))
    return letters if len(letters) > 3 and acronym.isalpha() else ""


def named_by(term: str, mentions: Sequence[VenueMention]) -> list[int]:
    """Gives the positions of the mentions that a decision's term means."""
    if term.startswith(SCHEMES):
        return [at for at, mention in enumerate(mentions) if term in identity_keys(mention)]
    name, kind = _parse_term(term)
    named = {
        at: mention
        for at, mention in enumerate(mentions)
        if text_key(name) in map(text_key, mention.names[:1]) and kind in ("", mention.kind)
    }
    if not named:  # Another record of its papers now gives their main name.
        return [at for at, m in enumerate(mentions) if text_key(name) in map(text_key, m.names)]
    # A venue with an identifier is named by that, so the name is left to its namesake without one.
    unidentified = [
        at for at, mention in named.items() if kind and not (mention.stream or mention.issns)
    ]
    return unidentified or list(named)


def _parse_term(term: str) -> tuple[str, str]:
    """Splits "Tides @ article", which tells a journal from a conference of the same name."""
    name, _, kind = term.rpartition(" @ ")
    return (name, kind) if name and kind in list(Kind) else (term, "")
