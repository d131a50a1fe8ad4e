"""What a matching rule is. Each kind of entity keeps its own rules in its package."""

from enum import IntEnum
from math import exp
from typing import NamedTuple


class Strength(IntEnum):
    """How much a rule proves. A conflict yields only to a match that is stronger."""

    WEAK = 1  # Names and titles.
    GOOD = 2  # Pages, co-authors and other circumstances.
    STRONG = 3  # Identifiers.
    CERTAIN = 4  # dblp's keys, and the user's decisions.


class Rule(NamedTuple):
    id: str
    strength: Strength
    sentence: str  # For people only, so that rewording it changes no merge.


def likelihood(weight: float) -> float:
    """Turns a weight of evidence, which is the logarithm of odds, into a probability."""
    return 1 / (1 + exp(-weight))
