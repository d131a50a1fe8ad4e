"""A record reduced to what matching compares, and the keys of the blocks that it is in."""

import re
from functools import cached_property

from kg.clean.names import name_block, name_words
from kg.clean.numbers import edition_number
from kg.clean.text import text_key, words
from kg.model import Genre, Record

# Databases append these to titles: "[Chinese]", "[Review] [45 refs]", "(Extended Abstract)".
NOTE = re.compile(
    r"(?<=.{8})(?:(?:(?:\[[^\[\]]*+\]?|\([^()]{1,40}\))[\s.]*+){1,4}$|\([^()]{1,40}\)(?=:)"
    r"|\[(?i:erratum|retraction|published erratum|corrected|republished).*)"
)
# Web of Science and Embase mark an erratum only by citing the paper after its title.
CITES_ITS_PAPER = re.compile(r"\(vol \d+, pg \w+, \d{4}\)|\(\d{4}\) \d+[^()]{0,9} \([\w-]+\)\)")
NUMBER = re.compile(r"\d+|[ivx]{1,4}")
NUMBER_WORDS = {
    word: str(value)
    for spelling in ("i ii iii iv v vi vii viii ix x", "one two three four five")
    for value, word in enumerate(spelling.split(), 1)
}
PART = re.compile(r"\b(?:part|pt|vol|volume|chapter|teil|study) (\d+|[ivx]+|[a-d]|one|two|three)\b")
FOLLOW_UP = re.compile(
    r"\b(?:errat(?:um|a)|corrigend(?:um|a)|addendum|retraction|rejoinder|reply)\b"
    r"|^(?:author |publisher )?correction\b|^(?:a )?(?:comments?|commentary|response) (?:on|to)\b"
    r"|^re\b(?= \w{3,} \w+ \w+)(?! (?:rank|think|visit|exam|eval|ident|engin|us|learn|assess))"
)
GENERIC = re.compile(
    r"(?:guest |invited )?(?:editor(?:ial|s| s)?(?: (?:notes?|comments?|introduction|board))?"
    r"|preface|foreword|introduction|conclusions?|index|(?:author|subject) index|front ?matter"
    r"|(?:table of )?contents|book reviews?|errat(?:um|a)|corrections?|corrigendum|reply|news"
    r"|reports|articles|letters?(?: (?:to|from) the editors?)?|abstracts?|obituary"
    r"|in this issue|discussion"
    r"|keynote(?: address| talk)?|acknowledge?ments?|announcements?|untitled|comment(?:ary)?"
    r"|(?:chair s|chairs?) message|message from the .{0,30})"
)
PAGE_COUNT = re.compile(r"\d+ ?(?:pp?\.?|pages)")
AFFIX = 20


class MatchFeatures:
    def __init__(self, record: Record) -> None:
        work = self.work = record.work
        self.record = record
        has_note = "[" in work.title or "(" in work.title
        self.title_words = words(NOTE.sub("", work.title[:1000]) if has_note else work.title)
        self.title = "".join(self.title_words)
        self.people = work.authors or work.editors
        self.is_preprint = work.genre is Genre.PREPRINT
        self.volume, self.issue = _first_number(work.volume), _first_number(work.issue)
        if self.volume == str(work.year):  # What databases fill in when they know none.
            self.volume = ""
        first, _, last = ("" if PAGE_COUNT.fullmatch(work.pages) else work.pages).partition("-")
        self.first_page, self.last_page = _page(first), _page(last)

    @cached_property
    def families(self) -> list[str]:
        people = [name_words(each.name)[-1] for each in self.people if not each.name.is_group]
        return people or [word for each in self.people for word in name_words(each.name)]

    @cached_property
    def name_parts(self) -> set[str]:
        """Gives every word of every name, since exports swap and split names in every way."""
        parts = {word for person in self.people for word in name_words(person.name)}
        return parts | {text_key(person.name.family) for person in self.people}

    @cached_property
    def whole_title(self) -> str:
        return " ".join(words(self.work.title))

    @cached_property
    def numbers(self) -> set[str]:
        return {NUMBER_WORDS.get(w, w) for w in self.title_words if NUMBER.fullmatch(w)}

    @cached_property
    def part(self) -> str:
        match = PART.search(self.whole_title)
        return NUMBER_WORDS.get(match[1], match[1]) if match else ""

    @cached_property
    def edition(self) -> str:
        in_title = re.search(r"(\w+) (?:edition|ed|edn)$", self.whole_title)
        return edition_number(self.work.edition or (in_title[1] if in_title else ""))

    @cached_property
    def is_follow_up(self) -> bool:
        marked = FOLLOW_UP.search(" ".join(self.title_words))
        return bool(marked or CITES_ITS_PAPER.search(self.work.title))

    @cached_property
    def is_generic(self) -> bool:
        return GENERIC.fullmatch(" ".join(self.title_words)) is not None

    def block_keys(self) -> list[str]:
        """Gives several tight keys: blocks stay small, and one damaged field hides no match."""
        keys = self.work.identifiers
        families = [name_words(person.name)[-1] for person in self.people]
        lead, year = families[:2], self.work.year
        if self.title:
            keys.append(f"title {self.title}")
        keys += [f"title {text_key(title)}" for title, _ in self.work.other_titles]
        if len(self.title) > AFFIX:
            keys.append(f"start {self.title[: AFFIX * 2]}")
        if self.title and lead:
            keys.append(f"begin {self.title[: AFFIX // 2]} {min(families)}")
            keys.append(f"end {self.title[-AFFIX:]} {lead[0]}")
        if self.volume and self.first_page:
            keys.append(f"place {self.volume} {self.first_page} {self.last_page} {year}")
        if self.first_page and lead:
            keys.append(f"page {self.first_page} {lead[0]} {self.volume or year}")
        if len(lead) > 1:  # In alphabetical order, since some sources know no other.
            keys.append(f"team {sorted(families)[:3]} {year}")
        elif lead:
            keys.append(f"alone {name_block(self.people[0].name)} {year}")
        return keys


def _first_number(text: str) -> str:
    digits = re.search(r"\d+", text)
    return digits[0].lstrip("0") if digits else ""


def _page(text: str) -> str:
    """Gives a page without its letter, which only some databases give a supplement's pages."""
    digits = re.search(r"\d+(?::\d+)?", text)
    return digits[0].lstrip("0") if digits else ""
