"""Keys for the many ways to write an institution's name."""

import re
from functools import lru_cache

from kg.clean.text import words
from kg.clean.word_lists import FUNCTION_WORDS

FILLERS = FUNCTION_WORDS.union(words("d y e studi")) - {"a"}  # As in "Texas A&M".
# Web of Science puts a federal university before its member: "Univ London London Business Sch".
FEDERATION = re.compile(r"^Univ (\w+) (?=\1 \w+ \w)")
# A school that is named for its place goes by the first of its subjects.
FURTHER_SUBJECTS = re.compile(r"(?<=\w )(Sch(?:ool)? (?:of )?\w+) (?:and|&) .*")
# Web of Science's abbreviation of a word, then how that word begins, in any language.
ABBREVIATED = """univ uniw; inst istitu; tech technol tecn; ctr center centre centro cent central;
natl national nacional nacl nazl nazional; sci scien cien; acad; coll college; sch school; hosp;
med medic; fed federal; polytech politec polytec; econ; int internation; res research; agr agric;
engn engineer; informat; commun; telecommun; elect electr; aeronaut; astronaut; syst; lab laborator;
polit; adm admin; hlth health; def defen; environm environ; appl; adv advanc; assoc; fdn foundat;
minist; transportat transport; nat natur; ind industr; educ; chem; phys; math; pharmaceut;
pharmacol; petr petroleum; min mining; financ; st saint; autonom; catol; management manag; vocat;
dev develop; corp; intellig; agcy agency; grp group; bur bureau; commiss; disabil; aquat; soc socia;
s south; n north; e east; w west; cathol; biol; comp comput; evaluat; innovat; reg region;
org organi; lisbon lisboa; milan; rome roma; turin torino; naples napoli; munich munchen"""
STEMS = {stem: forms[0] for forms in map(str.split, ABBREVIATED.split(";")) for stem in forms}
# These stems count only as whole words, since unrelated words begin with them too.
WHOLE_WORDS = frozenset(words(
    "int st nat min ind cent sch ctr res med fed def dev lab coll elect bur reg org comp soc roma "
    "rome east west"
))  # fmt: skip
SPELLED_OUT = {
    "Univ": "University of", "Inst": "Institute of", "Technol": "Technology", "Natl": "National",
    "Sci": "Science Sciences", "Acad": "Academy of", "Coll": "College", "Sch": "School of",
    "Hosp": "Hospital", "Ctr": "Center Centre",
}  # fmt: skip


@lru_cache(maxsize=1 << 15)
def institution_words(name: str) -> tuple[str, ...]:
    """Gives words that are equal for "Poznan Univ Tech" and "Poznań University of Technology"."""
    main_name = FURTHER_SUBJECTS.sub(r"\1", FEDERATION.sub("", name))
    kept = [
        word for word in words(re.sub(r"\([^()]*\)|['’.]", "", main_name)) if word not in FILLERS
    ]
    if kept and kept[0] == "tu":  # "TU Delft" is a technical university.
        kept = ["tech", "univ", *kept[1:]]
    return tuple(map(_stem, kept)) or words(name)


def _stem(word: str) -> str:
    """Gives Web of Science's abbreviation of a word, or the word itself if it has none."""
    starts = (word[:length] for length in range(len(word), 2, -1))
    longest = next((start for start in starts if start in STEMS and start not in WHOLE_WORDS), "")
    return STEMS.get(word) or STEMS.get(longest, word)


def institution_key(name: str) -> str:
    """Gives a key with "univ" last, so that it is equal for "Univ Tehran" and "Tehran Univ"."""
    return "".join(sorted(institution_words(name), key=lambda word: word == "univ"))


def is_abbreviated(name: str) -> bool:
    """Tells whether a name has one of Web of Science's abbreviations, such as "Univ"."""
    return not SPELLED_OUT.keys().isdisjoint(name.replace(".", "").split())


def words_left_out(name: str) -> str:
    """Gives the words by which people search for a name that Web of Science has abbreviated."""
    return " ".join(SPELLED_OUT[word] for word in name.split() if word in SPELLED_OUT)
