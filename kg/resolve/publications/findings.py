"""What comparing two records can find, and how much each finding says for their being one.

A weight is a natural logarithm of odds, in the manner of Fellegi and Sunter.
`python -m benchmarks fitting` estimates them from labelled pairs. These are its estimates,
evened out by judgement, so that closer agreement never counts for less.
"""

from collections.abc import Iterable
from enum import Enum

PRIOR = -3.5  # For two records that share a block, before anything is compared.


class Finding(Enum):
    SAME_TITLE = "same title", 5.0
    SAME_SHORT_TITLE = "same short title", 4.5
    RECURRING_TITLE = "a recurring title", 0.5
    GENERIC_TITLE = "a generic title", -0.2
    NOTE_MORE = "same title but for a note", 4.5
    OTHER_NOTE = "different notes in the titles", 1.0
    TYPO_IN_TITLE = "same title but for a typo", 4.5
    CUT_TITLE = "one title cut from the other", 2.4
    WORD_MORE = "one more word in a title", 2.2
    WORDS_MORE = "more words in a title", 0.8
    TELLING_WORD = "a telling word in the titles", 0.0
    RELATED_TITLE = "only related titles", -1.5
    OTHER_TITLE = "different titles", -5.0
    SAME_AUTHORS = "same authors", 3.5
    SAME_AUTHOR = "same author", 2.4
    CUT_AUTHORS = "same first authors", 3.5
    AUTHOR_MORE = "more authors in one", 1.6
    MOST_AUTHORS = "mostly the same authors", 1.6
    FEW_AUTHORS = "few authors in common", -1.0
    OTHER_AUTHORS = "different authors", -3.0
    SAME_YEAR = "same year", 1.0
    NEXT_YEAR = "a year between them", -2.0
    NEXT_YEAR_ELSEWHERE = "a year between them and no place in common", -4.2
    OTHER_YEAR = "different years", -5.5
    SAME_VENUE = "same venue", 0.9
    UNMATCHED_VENUE = "an acronym that does not spell the venue", -0.3
    OTHER_VENUE = "different venues", -2.5
    JOURNAL_AND_CONFERENCE = "a journal and a conference", -3.8
    OTHER_KIND = "different kinds", -9.0
    SAME_VOLUME = "same volume", 0.7
    OTHER_VOLUME = "different volumes", -3.5
    SAME_ISSUE = "same issue", 0.3
    OTHER_ISSUE = "different issues", -3.3
    SAME_PAGES = "same pages", 4.0
    ONE_PAGE_AGREES = "same first or last page", 1.3
    COUNTED_OTHERWISE = "pages counted in another way", -1.5
    OTHER_PAGES = "different pages", -2.9

    def __init__(self, words: str, weight: float) -> None:
        self.words, self.weight = words, weight


def in_words(findings: Iterable[Finding | None]) -> str:
    """Gives a sentence such as "same title, authors and year, but different pages"."""
    made = [finding for finding in findings if finding]
    agreeing = [f.words for f in made if f.words.startswith("same ") and " but " not in f.words]
    others = [f for f in made if f.words not in agreeing]
    same = [words.removeprefix("same ") for words in agreeing]
    pro = [f.words for f in others if f.weight > 1]
    if same:
        pro.append(f"same {_listed(same)}")
    contra = _listed([f.words for f in others if f.weight <= 1])
    return ", but ".join(filter(None, (", ".join(pro), contra)))


def _listed(items: list[str]) -> str:
    """Joins items as a sentence lists them: "a, b and c"."""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
