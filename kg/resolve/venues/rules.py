"""The rules by which two names are one venue's, in the order in which they are applied."""

from kg.resolve.rules import Rule, Strength

SAME_STREAM = Rule("stream", Strength.CERTAIN, "same dblp stream")
SAME_ISSN = Rule("issn", Strength.STRONG, "same ISSN")
NAMED_TOGETHER = Rule("together", Strength.GOOD, "names in the records of one publication")
SAME_TITLE = Rule("title", Strength.WEAK, "the same title under another ISSN")
SAME_TOPIC = Rule("topic", Strength.WEAK, "the same name, with or without its kind or host")
ABBREVIATION = Rule("abbreviation", Strength.WEAK, "an abbreviation")
SPELLING = Rule("spelling", Strength.WEAK, "another spelling")
ACRONYM = Rule("acronym", Strength.WEAK, "same acronym")
INITIALS = Rule("initials", Strength.WEAK, "an acronym made of the name's initials")
SIMILAR_NAME = Rule("similar", Strength.WEAK, "a similar name")  # Only ever a doubt.
