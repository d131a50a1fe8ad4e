"""What a title says of its publication, and how two titles differ."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from rapidfuzz import fuzz

from kg.clean.text import fold, words
from kg.clean.typos import is_typo
from kg.clean.word_lists import SMALL_WORDS

# Databases append these to titles: "[Chinese]", "[Review] [45 refs]", "(Extended Abstract)".
NOTE = re.compile(
    r"(?<=.{8})(?:(?:(?:\[[^\[\]]*+\]?|\([^()]{1,40}\))[\s.]*+){1,4}$|\([^()]{1,40}\)(?=:)"
    r"|\[(?i:erratum|retraction|published erratum|corrected|republished).*)"
)
# Web of Science and Embase mark an erratum only by citing the paper after its title.
CITES_ITS_PAPER = re.compile(r"\(vol \d+, pg \w+, \d{4}\)|\(\d{4}\) \d+[^()]{0,9} \([\w-]+\)\)")
NUMBER = re.compile(r"\b\d+(?:\.\d+)*(?=(?:st|nd|rd|th)?\b)|(?<=[a-z])\d+\b")
VERSION = re.compile(r"\bversion (\d+(?:\.\d+)*)")
SYMBOL = re.compile(r"\b[a-z](?:\+\+|#|\*|--)(?!\w)")
ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
NUMBER_WORDS = {
    word: str(value)
    for spelling in ("i ii iii iv v vi vii viii ix x", "one two three four five", ORDINALS)
    for value, word in enumerate(spelling.split(), 1)
}
PART = re.compile(r"\b(?:part|pt|vol|volume|chapter|teil|study) (\d+|[ivx]+|[a-d]|one|two|three)\b")
WHOLE_SET = re.compile(r"\b\d+ (?:vols|volumes)\b")
LETTERED_PART = re.compile(r"\b([IVX]+)/([A-H\d])\b")
CHINESE_PART = re.compile(
    r"第\s*([\d一二三四五六七八九十]+)\s*[卷册冊部辑輯巻]|([上中下])(?:[卷册冊部巻]|(?=[)）]))"
)
CHINESE_DIGITS = str.maketrans("一二三四五六七八九", "123456789")
EXTRA = r"replication|supplement\w*|code|data(?:set)?|software|package|files?|materials?|appendix"
FOLLOW_UP = re.compile(
    rf"^(?:(?:{EXTRA}|online|and) ){{1,5}}(?:for|to|from) (?:the )?(?:paper|article)\b"
    rf"|^(?:replication|supplement\w*|(?:{EXTRA}|online)(?: and)? (?:{EXTRA})) (?:for|to)\b|"
    rf"\b(?:supplement(?:al|ary) (?:{EXTRA}|information)|online appendix)$|"
    r"\b(?:errat(?:um|a)|corrigend(?:um|a)|addendum|retraction|rejoinder|reply)\b"
    r"|^(?:author |publisher )?correction\b|^(?:a )?(?:comments?|commentary|response) (?:on|to)\b"
)
REPLY = re.compile(r"\W*re ?[:.] ?\W*\w", re.IGNORECASE)
GENERIC = re.compile(
    r"(?:guest |invited )?(?:editor(?:ial|s| s)?(?: (?:notes?|comments?|introduction|board))?"
    r"|preface|foreword|introduction|conclusions?|index|(?:author|subject) index|front ?matter"
    r"|(?:table of )?contents|book reviews?|errat(?:um|a)|corrections?|corrigendum|reply|news"
    r"|reports|articles|letters?(?: (?:to|from) the editors?)?|abstracts?|obituary"
    r"|in this issue|discussion"
    r"|keynote(?: address| talk)?|acknowledge?ments?|announcements?|untitled|comment(?:ary)?"
    r"|(?:chair s|chairs?) message|message from the .{0,30})"
)
# A note of these words says what form a contribution took, and not what it is about.
NOTE_WORDS = frozenset(words(
    "abstract extended only panel session tutorial demo demonstration poster invited keynote talk "
    "paper short summary review title discussion"
))  # fmt: skip
MIN_CUT_LETTERS = 12  # A shorter title may begin or end another by chance.
MIN_CUT_SIMILARITY = 90  # Out of 100, between a cut title and that end of the whole one.


class Title:
    """A title with its folded words, which leave out a note such as "(Extended Abstract)"."""

    def __init__(self, text: str) -> None:
        self.text = text[:1000]
        has_note = "[" in text or "(" in text
        self.bare = NOTE.sub("", self.text) if has_note else self.text
        self.words = words(self.bare)
        self.key = "".join(self.words)

    @cached_property
    def whole(self) -> str:
        """All the title's folded words, including those of its note."""
        return " ".join(words(self.text))

    @cached_property
    def has_telling_note(self) -> bool:
        """Whether the title's note says something of the subject, and not only of the form."""
        return not NOTE_WORDS.issuperset(set(self.whole.split()).difference(self.words))

    @cached_property
    def numbers(self) -> set[str]:
        """The numbers in the title as digits, including Roman numerals and number words."""
        spelled = {NUMBER_WORDS[word] for word in self.words if word in NUMBER_WORDS}
        version = VERSION.findall(fold(self.text))
        return spelled.union(NUMBER.findall(fold(self.bare)), version)

    @cached_property
    def symbols(self) -> set[str]:
        """The names with symbols in the title, such as "c++", which `words` would lose."""
        return set(SYMBOL.findall(fold(self.text)))

    @cached_property
    def part(self) -> str:
        """Which part of a larger work it is, such as "2", "26 3" or "all"."""
        if not self.text.isascii() and (marks := CHINESE_PART.findall(self.text)):
            return " ".join("".join(mark).translate(CHINESE_DIGITS) for mark in marks)
        if lettered := LETTERED_PART.search(self.text):
            return f"{NUMBER_WORDS.get(lettered[1].lower(), lettered[1])} {lettered[2]}"
        if WHOLE_SET.search(self.whole):
            return "all"
        match = PART.search(self.whole)
        return NUMBER_WORDS.get(match[1], match[1]) if match else ""

    @cached_property
    def is_follow_up(self) -> bool:
        """Whether the title is that of an erratum, a reply or a supplement to another work."""
        marked = FOLLOW_UP.search(" ".join(self.words)) or REPLY.match(self.text)
        return bool(marked or CITES_ITS_PAPER.search(self.text))

    @cached_property
    def is_generic(self) -> bool:
        """Whether many unrelated works have this title, such as "Editorial" or "Preface"."""
        return GENERIC.fullmatch(" ".join(self.words)) is not None


def likeness(one: Title, other: Title) -> float:
    """Gives the similarity of two titles' letters, from 0 to 1."""
    return fuzz.ratio(one.key, other.key) / 100 if one.key and other.key else 0


def is_cut_from(one: Title, other: Title) -> bool:
    """Tells whether one title is the other without its subtitle, or without its first part."""
    short, long = sorted((one.key, other.key), key=len)
    if len(short) < MIN_CUT_LETTERS:
        return False
    ends = long[: len(short)], long[-len(short) :]
    return any(fuzz.ratio(short, end) >= MIN_CUT_SIMILARITY for end in ends)


def extra_words(one: Title, other: Title) -> tuple[int, int]:
    """Counts the words of each title that the other lacks even as a typo, the fewer first.

    Notes count if both titles have one: "(adults)" tells a title from one with "(children)".
    """
    with_notes = one.has_telling_note and other.has_telling_note
    a, b = (tuple(t.whole.split()) if with_notes else t.words for t in (one, other))
    few, many = sorted((_count_lacking(a, b), _count_lacking(b, a)))
    return few, many


@lru_cache(maxsize=1 << 12)
def _count_lacking(title_words: tuple[str, ...], others: tuple[str, ...]) -> int:
    """Counts the words of a title that the other title lacks even as a typo, except small words."""
    joined, spare = "".join(others), [word for word in others if word not in title_words]
    unmatched = [word for word in title_words if word not in others and word not in SMALL_WORDS]
    return sum(not _is_among(word, joined, spare) for word in unmatched)


def _is_among(word: str, joined: str, spare: Sequence[str]) -> bool:
    """Tells whether a word occurs in another title, perhaps misspelled or spaced differently.

    `joined` is that title without spaces, and `spare` holds its words that are still unmatched. A
    very short word, such as "C", would be found within any title, so it has a stricter test.
    """
    if len(word) > 2:
        return word in joined or _has_typo_of(word, spare)
    is_split_off = any(other.startswith(word) or other.endswith(word) for other in spare)
    return is_split_off or (len(word) == 2 and _has_typo_of(word, [w for w in spare if w[1:]]))


def _has_typo_of(word: str, others: Sequence[str]) -> bool:
    """Tells whether any of the other words is this word, misspelled or inflected.

    Two words may have run together, so each two neighbours are tried as one word too.
    """
    slips = 1 if len(word) < 9 else 2
    options = [*others, *map(str.__add__, others, others[1:])]
    if any(is_typo(word, option, min_letters=0, slips=slips) for option in options):
        return True
    stems = {other[:-1] for other in others if len(other) > 5}
    if len(word) > 5 and any(word.startswith(stem) or stem.startswith(word[:-1]) for stem in stems):
        return True  # "Models" and "modeling".
    return len(word) > 3 and any(
        len(other) > len(word) + 2 and fuzz.partial_ratio(word, other) > 85 for other in others
    )
