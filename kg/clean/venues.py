"""Keys and comparisons for the many ways to write a venue's name."""

from collections.abc import Sequence
from functools import lru_cache

from kg.clean import venue_terms as terms
from kg.clean.text import distinct, text_key, words
from kg.clean.typos import is_typo
from kg.clean.venue_names import acronym_key, parse_venue, spells


@lru_cache(maxsize=1 << 15)
def venue_words(name: str) -> tuple[str, ...]:
    """Gives the words that say what a venue is about, be it a journal, a meeting or a book."""
    topic = parse_venue(name).topic
    return tuple(w for w in topic if w not in terms.OPTIONAL and w != "journal") or topic


def venue_key(name: str) -> str:
    return " ".join(venue_words(name))


@lru_cache(maxsize=1 << 15)
def is_series(name: str) -> bool:
    """Tells whether a name is that of a publisher's series, in which many venues appear."""
    return terms.SERIES.search(name) is not None and not parse_venue(name).acronym


def is_venue_like(text: str) -> bool:
    """Tells whether a text begins as a venue's name does, and not as a subtitle."""
    form = terms.FORM.search(" ".join(text.split()[:4]))
    is_named = form and form[0].lower() != "review"  # "A systematic review" is a subtitle.
    return bool(is_named or terms.MEETING_START.match(text))


def initials(topic: Sequence[str]) -> str:
    return "".join(word[0] for word in topic)


@lru_cache(maxsize=1 << 15)
def possible_acronyms(name: str) -> tuple[str, ...]:
    """Gives the keys of the acronyms that are usually made of such a name, the likeliest first."""
    parsed = parse_venue(name)
    if not parsed.title:
        return ()
    title = [w for w in words(parsed.title) if w not in terms.FILLERS or w == "proceedings"]
    plain = [w for w in title if w not in terms.SOCIETIES and w != "proceedings"]
    topic, form = initials(venue_words(name)), parsed.form[:1]
    usual = [f"i{form}{topic}", f"{form}{topic}", f"{topic}{form}"] if form != "j" else []
    options = initials(plain), initials(title), initials(parsed.topic), topic, *usual
    return distinct(option for option in options if len(option) > 2)


def abbreviates(short: Sequence[str], full: Sequence[str]) -> bool:
    """Tells whether `short` abbreviates each of several words, like "Natl Acad Sci"."""
    return len(short) == len(full) > 1 and all(map(is_short_for, short, full))


def is_short_for(short: str, full: str) -> bool:
    """Tells whether a word is the start of another, or a contraction of it, such as "natl"."""
    if full.startswith(short):
        return True
    letters = iter(full)  # Each `in` uses it up that far, so the letters must come in order.
    is_contraction = len(short) <= 5 and short[0] == full[0] and short[-1] == full[-1]
    return is_contraction and all(letter in letters for letter in short)


def is_variant(one: str, other: str) -> bool:
    """Tells whether two words differ by a typo, a plural or an abbreviation."""
    return is_typo(one, other) or is_short_for(*sorted((one, other), key=len))


@lru_cache(maxsize=1 << 16)
def venues_agree(one: str, other: str) -> bool:
    """Tells whether two names could mean one venue. This is too loose a test to merge venues by."""
    is_respaced = text_key(one) == text_key(other)
    return is_respaced or _could_stand_for(one, other) or _could_stand_for(other, one)


def _could_stand_for(short: str, full: str) -> bool:
    """Tells whether `short` could be an acronym, an abbreviation or a part of the name `full`."""
    short_name, full_name = parse_venue(short), parse_venue(full)
    short_words, full_words = venue_words(short), venue_words(full)
    acronyms = [
        acronym_key(acronym) for acronym in (short_name.acronym, short_name.sponsor) if acronym
    ]
    if len(short_words) == 1:
        acronyms.append(short_words[0])
    fitting = (
        acronym_key(full_name.acronym),
        acronym_key(full_name.sponsor),
        *possible_acronyms(full),
    )
    if short_words == full_words or any(acronym in fitting for acronym in acronyms):
        return True
    if len(short_words) == 1:
        word = short_words[0]
        # Two acronyms that differ in one letter are two venues more often than a typo.
        is_respelled = len(full_words) == 1 and bool(short_name.title or full_name.title)
        is_in_full = (is_respelled and is_variant(word, full_words[0])) or word in words(full)
        if short_name.title:
            return is_in_full and len(full_words) < 3
        return is_in_full or (2 < len(word) < 9 and spells(word, full_name.title))
    # The short name may leave out up to two words at the start, and any at the end.
    starts = range(len(full_words) - len(short_words) + 1)[:3]
    return any(all(map(is_variant, short_words, full_words[at:])) for at in starts)
