"""Tells the names of organisations from those of people."""

import re

from kg.clean.text import words

PARTICLES = frozenset(
    words("van von der den de del della di da dos das do du la le ten ter zu bin ibn al el")
)
# The nouns that name a kind of organisation.
ORGANISATION = re.compile(
    r"\b(?:group|consortium|collaborat(?:ion|ive|ors)|committee|team|society|association|council"
    r"|institute|university|organi[sz]ation|foundation|cent(?:er|re)|laborator(?:y|ies)|agency"
    r"|department|ministry|commission|investigators|network|project|initiative|corporation|inc"
    r"|ltd|gmbh|llc|contributors|developers|task force|office|bureau|academy"
    # The same in Web of Science's abbreviations, and in other languages.
    r"|grp|univ|universi(?:dade?|t[aàäé]t?|teit)|(?:institut|istitut)[oe]?|minist[eè]re|minist[eé]rio"
    r"|ministerium|gesellschaft|bundesamt|associa[cç][aã]o|asociaci[oó]n|funda[cç][aã]o|fundaci[oó]n"
    r"|organi[sz]a[cç](?:[aã]o|i[oó]n)|soci[eé]t[eé]|sociedade?|mus[eé]e|biblioth[eè]que|facultad"
    r"|associates|collecti(?:f|ve)|editorial|academies|cent(?:er|re)s|convention|grupo)\b"
    r"|^The (?!.*\b(?:Nguyen|Tran|Le|Pham|Hoang|Vu|Bui|Do|Ngo|Dang)$)\w+ \w"  # Thế is a given name.
    r"|(?-i:[A-Z]\w+ (?:of|for|für)(?: the)? [A-Z]\w+ \w)"
    r"|[\u4e00-\u9fff]{3}(?:[局会會厅室院所部社组]|中心|公司|大学|大學)$",
    re.IGNORECASE,
)
# Those of them that are family names too. A rare one needs a comma or an initial to count as one.
FAMILY_NAMES = ("bureau", "council")
RARE_FAMILY_NAMES = ("center", "centre", "office")
# Words that organisations have in their names, and people do not.
IMPERSONAL = re.compile(
    r"(?i:\b(?:census|research|science|sciences|health|arts|safety|security|weather|met|patent"
    r"|federal|central|general|royal|world|global|state|states|city|county|town|public|energy"
    r"|water|food|trade|travel|tourist|farm|labou?r|design|data|policy|advisory|audit|standards"
    r"|refugee|population|reference|climate|nuclear|nursing|engineering|planning|building|sports"
    r"|economic|scientific|social|cancer|heart|credit|business|industry|media|news|internet"
    r"|european|american|african|australian|canadian|chinese|japanese|nordic|arctic|atlantic|dutch"
    r"|school|college|survey|service|services|board|bank|library|museum|hospital|clinic|forum"
    r"|labs?|software|company|co|corp|plc|associates|partners|dept|army|navy|government|staff"
    r"|british|irish|scottish|danish|swedish|finnish|polish|spanish"
    r"|\w*(?:tions?|tics|mics|nics|ional|ical|mental|tural|olog(?:y|ies)|systems))\b)"
    r"|\bU\. ?[SKN]\.|\b(?:US|USA|UK|UN|EU|AG)\b|[\d&/@:]"
)
# One word that is an acronym, or has a capital within, unlike "McKee".
BRAND = re.compile(
    r"[A-Z][A-Z\d]{2,}|(?!Ma?c|D[aeiu]|L[ae]|Van|O')[A-Za-z]+[a-z][A-Z]\w*|\S*[A-Z]{2}\S*"
)
WOS_GROUP = re.compile(
    r"(?i)\b(?:assoc|soc|int|natl|amer|comm|coll|inst|ctr|res|hlth|stud(?:y|ies)|trials?|working"
    r"|collabor\w*|consorti\w*|investigat\w*|initia\w*|registry|program\w*|cohort)\b"
)
INITIALS = re.compile(r"(?:[A-Z]\.-?)+|[A-Z]")
MAX_WORDS_IN_NAME = 6


def is_organisation(text: str) -> bool:
    """Tells whether a name says that it is an organisation's, unlike "Alexandre Bureau"."""
    return ORGANISATION.search(text) is not None and not _has_noun_as_family_name(text)


def is_brand(word: str) -> bool:
    """Tells whether a one-word name is written as only a group's is, like "IEEE" or "OpenAI"."""
    return BRAND.fullmatch(word) is not None


def is_group_in_wos(text: str) -> bool:
    """Tells whether a name that Web of Science writes without a comma is a group's, as most are."""
    first, *others = text.split()
    has_acronym = is_brand(first) and not all(map(str.isupper, others))
    return has_acronym or bool(IMPERSONAL.search(text) or WOS_GROUP.search(text))


def sounds_personal(text: str) -> bool:
    """Tells whether every word of a text could be part of one person's name."""
    tokens = text.replace(",", " ").split()
    return (
        1 < len(tokens) <= MAX_WORDS_IN_NAME
        and all(not token.islower() or token in PARTICLES for token in tokens)
        and not (IMPERSONAL.search(text) or is_organisation(text))
    )


def _has_noun_as_family_name(text: str) -> bool:
    """Tells whether a text is the name of a person whose family name is a noun like "Bureau"."""
    family, comma, given = text.partition(",")
    if not comma:
        given, _, family = text.rpartition(" ")
        if len(family) < 4 and family.isupper():  # "Bureau JF", as MEDLINE writes it.
            given, family = " ".join(family.replace(".", "")), given
    noun, tokens = re.split("[ -]", family.strip().lower())[-1], given.split()
    if noun not in FAMILY_NAMES + RARE_FAMILY_NAMES or not 0 < len(tokens) <= 3:
        return False
    rest = re.sub(f"(?i){noun}", "", text, count=1)
    if IMPERSONAL.search(rest) or ORGANISATION.search(rest):
        return False
    spelled_out = [token for token in tokens if not INITIALS.fullmatch(token)]
    if not text.isupper() and any(token.islower() or token.isupper() for token in spelled_out):
        return False
    if noun in FAMILY_NAMES:
        return len(spelled_out) <= 2
    return len(spelled_out) <= 1 and bool(comma or INITIALS.fullmatch(tokens[-1]))
