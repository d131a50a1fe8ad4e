"""The rules by which signatures are one person's. `cluster.py` applies them, in this order."""

from kg.resolve.rules import Rule, Strength

# By the attribute of a signature that must be equal, the strongest first.
BY_IDENTIFIER = {
    "pid": Rule("pid", Strength.CERTAIN, "same pid"),
    "orcid": Rule("orcid", Strength.STRONG, "same ORCID"),
    "dblp_name": Rule("dblp-name", Strength.STRONG, "same dblp name"),
}
NAME_AND_COAUTHORS = Rule("name-coauthors", Strength.GOOD, "same name and co-authors")
FITTING_WITH_CLUES = Rule("clues", Strength.GOOD, "a fitting name with shared co-authors or venues")
SAME_NAME = Rule("name", Strength.WEAK, "same name")

# How two names are alike. `weighing.py` joins their bearers, or doubts, by the weight of it all.
FITTING = Rule("fitting", Strength.WEAK, "a fitting name")
OTHER_MIDDLE = Rule("middle", Strength.WEAK, "the same name but for a middle name")
NICKNAME = Rule("nickname", Strength.WEAK, "a nickname")
SLIP = Rule("slip", Strength.WEAK, "a typo or another transliteration")
SWAPPED = Rule("swapped", Strength.WEAK, "given and family name swapped")
DIVIDED = Rule("divided", Strength.WEAK, "a family name in one word and in two")
PART_LEFT_OUT = Rule("part", Strength.WEAK, "a part of the name left out")
