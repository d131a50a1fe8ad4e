"""Takes a venue's name apart: what names the series stays, and what names one edition goes."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kg.clean import venue_terms as terms
from kg.clean.text import distinct, words

MAX_LENGTH = 400
SEPARATOR = re.compile(r"([:;()\[\]|—–,]| -+ |(?<=\d)\. |\. (?=\d|Proc|[A-Z]{3,}['’ ]*\d))")
IN_LIST = re.compile(r"(?i)(?:^| )(?:and|&|und|et) ")


class VenueName(NamedTuple):
    title: str = ""  # "International Conference on Software Engineering".
    acronym: str = ""  # Its own, as in "ICSE 2019: …" and "… (ICSE)".
    form: str = ""  # "journal", "conference", "symposium" or "workshop", if the name says so.
    topic: tuple[str, ...] = ()  # The title's telling words; without a title, the acronym's key.
    track: str = ""  # "Companion", "Workshops".
    host: str = ""  # The acronym of the conference at which a workshop was held.
    sponsor: str = ""  # An acronym that may be the meeting's too: "SIGMOD", "AAAI".
    is_edition: bool = False  # Whether the acronym has a year or a number, as only meetings do.
    # A journal's society, or the place that a catalogue adds to it.
    qualifier: tuple[str, ...] = ()


@lru_cache(maxsize=1 << 15)
def parse_venue(name: str) -> VenueName:
    """Takes apart the name of a journal, meeting or book, without its year, number and place."""
    text = terms.LEAD_IN.sub("", terms.PAPER_ID.sub("|", name[:MAX_LENGTH]))
    if report := terms.REPORT_SERIES.search(text):
        title = _tidy(f"{text[: report.start()]}{report[1]}")
        return VenueName(f"{title}s", topic=_periodical_topic(list(words(title))))
    if terms.ARXIV.search(name) and set(words(text)) <= terms.ARXIV_WORDS:
        return VenueName("CoRR" if "corr" in words(text) else "arXiv", "", "journal", ("arxiv",))
    form = terms.FORM.search(text)
    is_journal = bool(form and form["journal"])
    is_meeting = not is_journal and (form or terms.EDITION_MARK.search(text))
    parsed = _meeting(text) if is_meeting else _periodical(text, is_journal)
    if parsed.topic:
        return parsed
    title = parsed.title or _without_edition(name) or name  # "IFIP Congress" has no telling word.
    return parsed._replace(title=title, topic=words(title) or (title,))


def acronym_key(acronym: str) -> str:
    """Gives a key that is equal for "NAACL-HLT" and "HLT/NAACL", and for "K-CAP" and "KCAP"."""
    parts = words(acronym)
    return "-".join(sorted(parts)) if min(map(len, parts), default=0) > 2 else "".join(parts)


def spells(acronym: str, title: str) -> bool:
    """Tells whether an acronym is made of the starts of a title's words, in their order."""

    @lru_cache
    def fits(letters: str, rest: tuple[str, ...]) -> bool:
        return not letters or any(
            fits(letters[length:], rest[at + 1 :])
            for at, word in enumerate(rest)
            for length in range(1, min(len(letters), len(word)) + 1)
            if word.startswith(letters[:length])
        )

    # The "International Workshop" is often spelled where it is not written, or at the end.
    return fits("".join(words(acronym)), ("i", "w", *words(title)[:30], "w"))


def _is_anagram(acronym: str, title: str) -> bool:
    """Tells whether a long acronym has the initials of a title's words, in another order."""
    letters = Counter("".join(words(acronym)))
    return letters.total() > 4 and letters <= Counter(word[0] for word in words(title))


def _periodical(text: str, is_journal: bool) -> VenueName:
    """Reads the name of a journal or a book, in which subtitles and ordinals count."""
    in_brackets = re.findall(r"\(([^()]*)\)", text)
    text = re.sub(r"\[([A-Z]\d?)\]", r"\1", re.sub(r" ?\([^()]*\)(?=:)", "", text))
    text = re.sub(r"\(([^()]*Suppl[^()]*)\)", r"\1", text)
    text = terms.JOURNAL_TAIL.sub("", re.sub(r"\([^()]*\)|\[[^\[\]]*\]|\|", " ", text))
    title = _tidy(terms.INVERTED_JOURNAL.sub(r"\2 \1", _tidy(terms.VOLUME.sub(" ", text))))
    acronym = next((a for a in in_brackets if terms.is_acronym(a) and spells(a, title)), "")
    bare = terms.BEFORE_TITLE.sub("", title)
    if terms.is_acronym(bare) and not is_journal:
        return VenueName("", bare, "", (acronym_key(bare),))
    folded = [terms.JOURNAL_WORDS.get(word, word) for word in words(terms.SECTION.sub("", title))]
    added = [
        w
        for bracketed in in_brackets
        if terms.QUALIFIER.fullmatch(bracketed)
        for w in words(bracketed)
    ]
    qualifier = distinct([*(word for word in folded[:2] if word in terms.SOCIETIES), *added])
    form = "journal" if is_journal else ""
    return VenueName(title, acronym, form, _periodical_topic(folded), qualifier=qualifier)


def _periodical_topic(title_words: list[str]) -> tuple[str, ...]:
    """Gives the words of a periodical's title without the fillers and the societies."""
    ignored = terms.FILLERS | terms.SOCIETIES
    if not title_words:
        return ()
    *start, last = title_words
    topic = [word for word in start if word not in ignored]
    # Such a word does count at the end of "Physical Review A" and "Communications of the ACM".
    if (
        last not in ignored
        or last in ("a", "proceedings", "proc")
        or len(start) < 2
        or start[-1] in ("the", "of")
    ):
        topic.append(last)
    return tuple(topic)


def _meeting(text: str) -> VenueName:
    """Reads the name of a conference, a symposium or a workshop."""
    text, *hosted = terms.HOSTED.split(terms.DATE.sub("|", text), maxsplit=1)
    acronyms, track, texts = _sorted_pieces(text)
    title, last_track = terms.without_track(terms.NOT_IN_LABEL.sub("", _title(texts)))
    track, form = track or last_track, terms.form_of(title)
    in_title = [] if title.isupper() else [w for w in title.split() if terms.is_acronym(w)]
    topic = terms.topic_of(title)
    if in_title and topic == words(in_title[0]):  # Only an acronym and a form: "AAAI Conference".
        acronyms, topic = [*acronyms, in_title.pop(0)], ()
    host = next(filter(terms.is_acronym, map(_without_edition, "".join(hosted).split())), "")
    if form == "workshop" and topic:
        acronyms, likely_host = _workshop_acronyms(title, acronyms, in_title)
        host, in_title = host or likely_host, []
        topic = tuple(word for word in topic if word not in words(host)) or topic
    elif form == "workshop":
        track, form = track or "Workshops", ""
    # Two letters are more often a country or a part, unless they are dated or spell the title.
    acronyms = [
        a for a in acronyms if len(a) > 2 or not title or spells(a, title) or _is_dated(a, text)
    ]
    acronym = acronyms[0] if acronyms else ""
    sponsors = distinct([*in_title[:1], *terms.SIG.findall(text)])
    # In "The Open Sea: IOSC 2014" only the acronym names the series. The rest may be another's too.
    is_dated = acronym and _is_dated(acronym, text)
    if is_dated and not form and not (spells(acronym, title) or _is_anagram(acronym, title)):
        topic = ()
    if not topic and (acronym or sponsors):
        acronym = acronym or sponsors[0]
        title, topic = "", (acronym_key(acronym),)
    sponsor = sponsors[0] if len(sponsors) == 1 and not acronym else ""
    is_edition = bool(acronym and re.search(r"\d", text))
    return VenueName(title, acronym, form, topic, track, host, sponsor, is_edition)


def _is_dated(acronym: str, text: str) -> bool:
    """Tells whether a year follows the acronym in the text, as in "ICSE 2019" or "ICSE'19"."""
    return re.search(rf"{re.escape(acronym)}\W{{0,2}}(?:19|20)?\d\d\b", text) is not None


def _workshop_acronyms(
    title: str, acronyms: list[str], in_title: list[str]
) -> tuple[list[str], str]:
    """Gives a workshop's own acronyms, and that of the conference at which it was held."""
    # What stands before "Workshop" is its host, and so is an acronym that it does not spell.
    hosts = [
        acronym
        for acronym in in_title
        if not terms.SIG.match(acronym)
        and (title.startswith(acronym) or f"{acronym} workshop".lower() in title.lower())
    ]
    own_acronyms = [
        a for a in acronyms if a not in hosts and (spells(a, title) or _is_anagram(a, title))
    ]
    return own_acronyms, next(
        (acronym for acronym in (*hosts, *acronyms) if acronym not in own_acronyms), ""
    )


def _sorted_pieces(text: str) -> tuple[list[str], str, list[str]]:
    """Cuts a meeting's name at its punctuation, and gives its acronyms, its track and the rest."""
    acronyms, tracks, texts, listed = [], [], list[str](), list[str]()
    parts = SEPARATOR.split(f"|{text}")
    for at, (separator, raw) in enumerate(zip(parts[1::2], parts[2::2], strict=True)):
        piece, acronym = _split_off_acronym(raw, is_first=at == 0, in_capitals=text.isupper())
        if track := terms.track_named(piece):
            tracks.append(track)
        acronym, suffix = terms.without_track(acronym)
        acronyms.append(acronym)
        tracks.append(suffix)
        if track or not piece or terms.ASIDE.search(piece):
            listed = []
        elif separator == "," and listed and not terms.FORM.search(piece):
            # After a comma comes more of a list, which ends in "and", or else a place.
            listed.append(piece)
            if IN_LIST.search(piece):
                texts[-1] = ", ".join(listed)
        else:
            texts.append(piece)
            listed = [piece]
    return list(distinct(acronyms)), next(filter(None, tracks), ""), texts


def _split_off_acronym(raw: str, is_first: bool, in_capitals: bool) -> tuple[str, str]:
    """Gives a piece of a name without its edition, and the acronym that it is or marks."""
    plain = _without_edition(raw)
    piece = terms.BEFORE_TITLE.sub("", plain)
    is_numbered = plain != _tidy(raw)
    if " " not in piece and not terms.FORM.search(piece) and not terms.track_named(piece):
        # "Interspeech 2019" is an acronym where it begins a name. Elsewhere it would be a place.
        is_acronym = terms.is_acronym(piece) and (
            is_first or is_numbered or piece not in terms.STATES
        )
        if is_acronym or (is_first and is_numbered and terms.topic_of(piece)):
            return "", piece
        return (piece, "") if terms.topic_of(piece) else ("", "")
    if " " in piece and not in_capitals:
        first, *middle, last = piece.split()
        start, rest = " ".join([first, *middle]), " ".join([*middle, last])
        is_dated = re.search(rf"{re.escape(last)}\W{{0,2}}\d", raw)
        if terms.is_acronym(last) and (is_dated or spells(last, start)):
            return terms.PROCEEDINGS.sub("", plain.removesuffix(last).strip()), last
        is_host = middle[:1] in (["Workshop"], ["workshop"])
        if terms.is_acronym(first) and (
            terms.track_named(rest) or (spells(first, rest) and not is_host)
        ):
            return rest, first
    return terms.PROCEEDINGS.sub("", plain), ""


def _title(texts: Sequence[str]) -> str:
    """Picks the piece that names the meeting, and mends "Data Mining, Conference on"."""
    named = [text for text in texts if terms.FORM.search(text)]
    # A workshop's name comes before that of the conference at which it was held.
    title = next((text for text in named if terms.form_of(text) == "workshop"), "")
    title = title if terms.topic_of(title) else next(iter([*named, *texts]), "")
    # A short piece after the meeting's name is its place.
    before = texts[: texts.index(title)] if title else texts
    subjects = (text for text in texts if text != title and (text in before or " " in text))
    subject = next(filter(terms.topic_of, subjects), "")
    is_bare = set(terms.topic_of(title)) <= terms.REGIONS or title.lower().endswith(" on")
    if subject and is_bare:
        return f"{re.sub('(?i) on$', '', title)} on {subject}"
    return title


def _without_edition(text: str) -> str:
    return _tidy(terms.EDITION.sub(" ", text))


def _tidy(text: str) -> str:
    """Gives the text with single spaces, and without punctuation at its ends."""
    return " ".join(text.split()).replace(" :", ":").strip(" ,;:-*#/'’\"“”`")
