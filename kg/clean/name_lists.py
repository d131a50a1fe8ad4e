"""Lists of names, with whichever separators they use. No split makes a person of half a name."""

import re
from collections.abc import Sequence

from kg.clean.names import (
    ANONYMOUS,
    ET_AL,
    SHORT_FAMILIES,
    SUFFIX,
    is_initials,
    is_word,
)
from kg.clean.organisations import PARTICLES, is_organisation, sounds_personal
from kg.clean.text import CJK, is_placeholder

CAPITAL_FAMILY = re.compile(r"[^,{]*[a-z][^,{]* ([^\W\d_a-z]{2,})")
SMALL_INITIAL = re.compile(r"\b[^\W\d_]\.")
LEGAL_FORM = re.compile(r"(?:Inc|Ltd|LLC|GmbH)\.?")
GLUED = re.compile(r"(?<=[^\W\d_]{2})(?<!Mc)(?<!Mac)(?<!\bD[eiau])(?<!\bL[ea])(?<!\bVan)(?=\w)")
ENDS_IN_INITIAL = re.compile(r"\b[^\W\d_]\.$")
AFTER_INITIALS = re.compile(r"(?<=\.)(?=[^\W\d_]['’]?[^\W\d_])")
AND = re.compile(r",? (?:and|AND|&) ")
# "And" in other languages. Each may also stand within a name, so both sides must be whole names.
FOREIGN_AND = re.compile(r",? (?:und|et|en|och|og|ja|ve|и|with|[yei](?= [A-Z]\.| [^\s,]+, )) ")


def split_names(text: str) -> list[str]:
    """Gives the names in a cell that holds a whole list, with whichever separator it uses."""
    text, et_al_count = ET_AL.subn("", text.strip())
    if text.startswith("…"):  # Google Scholar may leave out the first names too.
        text, et_al_count = text.lstrip("…, "), 1
    if text.islower():
        text = SMALL_INITIAL.sub(lambda initial: initial[0].upper(), text)
    if re.search("[;|；、]", text):
        pieces = [re.sub(r"^\s*(?:and|&) ", "", piece) for piece in re.split("[;|；、]", text)]
        names = [name for piece in pieces for name in _abbreviated_names(piece)]
    elif is_marked_as_organisation(text) or ("," not in text and _is_one_organisation(text)):
        names = [text]
    else:
        pieces = [name for piece in AND.split(text) for name in _split_at_foreign_and(piece)]
        inverted = len(pieces) > 1 and all(piece.count(",") == 1 for piece in pieces)
        if inverted and not any(_abbreviated_names(piece)[1:] for piece in pieces):
            names = pieces
        else:
            names = [name for piece in pieces for name in _split_commas(piece)]
    names = [name.strip() for name in names if name.strip()]
    return _with_short_families_as_initials(names) + ["others"] * et_al_count


def _abbreviated_names(text: str) -> list[str]:
    """Splits PubMed's "Nord P, Berg O", which has a semicolon only around a group's name."""
    names = _split_commas(text) if "," in text else []
    return names if sum(map(has_initials_last, names)) > max(1, len(names) / 2) else [text]


def has_initials_last(name: str) -> bool:
    """Tells whether a name is written as PubMed writes it: "Nord P"."""
    *others, last = name.split() or [""]
    return bool(others) and "," not in name and is_initials(last) and not is_initials(others[0])


def _with_short_families_as_initials(names: list[str]) -> list[str]:
    """Rewrites "Petr MA" as "Petr, MA" if the list's other names end in initials too.

    By itself, "MA" would be read as the family name Ma.
    """
    short = [name for name in names if name.rpartition(" ")[2] in SHORT_FAMILIES]
    if not short or sum(map(has_initials_last, names)) - len(short) < max(1, len(names) / 2):
        return names
    return [", ".join(n.rsplit(" ", 1)) if n in short and "," not in n else n for n in names]


def joined_names(text: str) -> list[str]:
    """Gives the two or more whole names that an "and" of any language joins, or else none."""
    if not (AND.search(text) or FOREIGN_AND.search(text)) or is_organisation(text):
        return []
    names = split_names(text)
    return names if len(names) > 1 and all(map(sounds_personal, names)) else []


def _split_at_foreign_and(text: str) -> list[str]:
    """Splits at another language's "and", but only if there are whole names on every side."""
    sides = FOREIGN_AND.split(text)
    are_names = sides[1:] and all(all(map(sounds_personal, _split_commas(s))) for s in sides)
    return sides if are_names else [text]


def is_marked_as_organisation(text: str) -> bool:
    """Tells whether a final comma marks one organisation, as in EndNote, and is not a stray one."""
    if not text.endswith(",") or ANONYMOUS.fullmatch(name := text[:-1].strip()):
        return False
    first, *others = re.split(r",|\s(?:and|&)\s", name)
    if not others:
        has_initial = "." in name and sounds_personal(name)
        return not (has_initial or is_placeholder(name) or ET_AL.search(name))
    if is_organisation(first) or LEGAL_FORM.fullmatch(",".join(others).strip()):
        return True
    # An inverted name and a list of people both begin with something that could be a name.
    if "," in name:
        return is_organisation(name) and not _starts_with_person(name)
    return not sounds_personal(first)


def _starts_with_person(text: str) -> bool:
    """Tells whether a text with commas begins with a person's name, inverted or not."""
    first, second, *_ = text.split(",")
    return sounds_personal(first) or sounds_personal(f"{first},{second}")


def _is_one_organisation(text: str) -> bool:
    """Tells whether a text names one organisation, whose name may have an "and" in it."""
    pieces = text.split(" and ")
    return len(pieces) <= 2 and any(map(is_organisation, pieces))


def _split_commas(text: str) -> list[str]:
    """Splits a list of names at commas, except those within an inverted name or before a suffix."""
    parts: list[str] = []
    for part in filter(None, map(str.strip, text.split(","))):
        if parts and (SUFFIX.fullmatch(part) or is_initials(part)):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    if CJK.search(text):
        return parts
    if len(parts) == 2 and " " not in parts[1] and "," not in "".join(parts):
        return [", ".join(parts)]
    is_vancouver = sum(map(has_initials_last, parts)) > len(parts) / 2
    names: list[str] = []
    is_open = False  # Whether the last name is a family name that waits for its given names.
    for at, part in enumerate(parts):
        is_last_word = at == len(parts) - 1 and " " not in part and "," not in part
        suffix = part.partition(", ")[2]
        is_inverted = bool(suffix) and not SUFFIX.fullmatch(suffix)
        if is_open and not (is_vancouver or is_inverted):
            names[-1], is_open = f"{names[-1]}, {part}", False
        elif is_last_word and names and "," in names[-1] and not is_vancouver:
            names[-1] += f", {part}"  # "Clarke, T., Janet" has one comma too many.
        else:
            # After a name in reading order, "Bin Li" is another, and no family with its particle.
            is_whole = " " in part and bool(names) and " " in names[-1] and "," not in names[-1]
            names.append(part)
            is_open = not (is_inverted or is_whole) and _could_be_family(part.partition(", ")[0])
    return names


def _could_be_family(text: str) -> bool:
    """Tells whether a text could be a family name alone: one word, after any particles."""
    *others, last = text.split()
    is_particle = (
        word.lower() in PARTICLES and (last.isupper() or not word.isupper()) for word in others
    )
    return all(is_particle)  # "DE Boyce" has initials.


def could_be_two(text: str) -> bool:
    """Tells whether what looks like one inverted name may be two people: "Pia Nord, Ola Berg"."""
    parts = split_names(text) if text.count(",") == 1 else []
    return len(parts) == 2 and all(len(p) > 1 and not is_initials(p.split()[-1]) for p in parts)


def split_glued_names(text: str) -> list[str]:
    """Gives the names that Springer's CSV joins with nothing: "Josef SpillnerCristian Mateos"."""
    if ENDS_IN_INITIAL.search(text):  # "Kuklev E.A.Shapkin V.S."
        return AFTER_INITIALS.split(text)
    if len(pieces := re.split(r"(?<=[JS]r\.)(?=[A-Z])", text)) > 1:
        return [name for piece in pieces for name in split_glued_names(piece)]
    names, start = [], 0
    for match in GLUED.finditer(text):
        at = match.start()
        if text[at - 1].islower() and text[at].isupper() and " " in text[start:at]:
            names.append(text[start:at])
            start = at
    return [*names, text[start:]]


def with_capital_family(names: Sequence[str]) -> set[str]:
    """Gives the names whose last word is a family name in capitals, as in "Wei CAI".

    Such a word could be initials, so the list must have longer ones that show its style.
    """
    capitals = {
        name: match[1]
        for name in names
        if name[-2:].isupper() and (match := CAPITAL_FAMILY.fullmatch(name[:200]))
        if match[1].isupper() and not SUFFIX.fullmatch(match[1])
    }
    telling = sum(len(family) > 3 and is_word(family) for family in capitals.values())
    if telling > sum(name[-2:-1] == " " for name in names):  # Those end in one initial.
        return {name for name, family in capitals.items() if set(family) & set("AEIOUY")}
    return set()
