"""What one wrong key stroke makes of a word."""

from string import ascii_lowercase

from rapidfuzz.distance import DamerauLevenshtein

MIN_LETTERS = 5  # Shorter words that differ in a letter are different words.


def is_typo(one: str, other: str, *, min_letters: int = MIN_LETTERS, slips: int = 1) -> bool:
    """Tells whether two words differ by at most a letter added, dropped, replaced or swapped."""
    return (
        min(len(one), len(other)) >= min_letters
        and DamerauLevenshtein.distance(one, other, score_cutoff=slips) <= slips
    )


def typos_of(word: str) -> list[str]:
    """Gives all that one wrong key stroke may make of a word."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    dropped = [start + rest[1:] for start, rest in cuts]
    swapped = [start + rest[1::-1] + rest[2:] for start, rest in cuts]
    typed = [
        start + letter + rest[skip:]
        for start, rest in cuts
        for letter in ascii_lowercase
        for skip in (0, 1)
    ]
    return sorted({*dropped, *swapped, *typed} - {word})
