"""The rules by which signatures are one person's. `cluster.py` applies them, in this order."""

from kg.resolve.rules import Rule, Strength

# By the attribute of a signature that must be equal, the strongest first.
BY_IDENTIFIER = {
    "pid": Rule("pid", Strength.CERTAIN, "same pid"),
    "orcid": Rule("orcid", Strength.STRONG, "same ORCID"),
    "dblp_name": Rule("dblp-name", Strength.STRONG, "same dblp name"),
}
NAME_AND_COAUTHORS = Rule("name-coauthors", Strength.GOOD, "same name and co-authors")
FITTING_NAME = Rule("fitting", Strength.GOOD, "a fitting name with shared co-authors or venues")
SAME_NAME = Rule("name", Strength.WEAK, "same name")
SIMILAR_NAME = Rule("similar", Strength.WEAK, "a similar name")  # Only ever a doubt.
