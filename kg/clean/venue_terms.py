"""The words and patterns of which the names of venues are made."""

import re

from kg.clean.text import words
from kg.clean.word_lists import FUNCTION_WORDS

FILLERS = FUNCTION_WORDS.union(words("l d y proceedings proceeding proc procs annual"))
SOCIETIES = frozenset(words("acm ieee ifip cvf rsj"))
REGIONS = frozenset(words("european asian national joint working pacific asia midwest german"))
# What the name of a meeting has in one citation and lacks in the next.
OPTIONAL = frozenset(words(
    "international int intl internat inter conference conf symposium symp sympos workshop "
    "workshops wksp meeting colloquium congress advances adv informal record biennial ann annu"
))  # fmt: skip
JOURNAL_WORDS = {"j": "journal", "jour": "journal", "intl": "int"} | dict.fromkeys(
    ("tr", "trans", "transaction"), "transactions"
)
FORM = re.compile(
    r"(?i)\b(?:(?P<journal>journal|(?-i:J\b)|^j\b|transactions?|trans\b|letters|magazine|bulletin"
    r"|annals|review\b|zeitschrift|revue|revista)|(?P<workshop>workshops?|wksp)"
    r"|(?P<symposium>symposium|symp(?:os)?\b|colloquium|simp[oó]sio)"
    r"|conf[eé]rences?|conf\b|congr[eè]s|meeting|konferenz|tagung|conferencia|convention)"
)
ARXIV = re.compile(r"(?i)arxiv|^corr\b|^computing research repository")
ARXIV_WORDS = frozenset(words(
    "arxiv org corr preprint preprints pre print prints e eprint eprints abs computing research "
    "repository technical tech report cs stat math cl cv lg ml ai ne v"
))  # fmt: skip
PAPER_ID = re.compile(
    r"(?i)https?://\S+|(?:doi:? ?)?\b10\.\d{4,}/\S+|\[[a-z-]+(?:\.\w+)?(?:, ?[a-z-]+)*\]"
    r"|(?:arxiv(?: preprint)?[:. ]*)?(?:abs/)?(?:\d{4}\. ?\d{4,5}|[a-z.-]{2,12}/\d{7})(?:v\d+)?"
)
LEAD_IN = re.compile(
    r"(?i)^\W*(?:(?:forthcoming|in press)(?: (?:in|at))?[,:;.]? (?=\w)"
    r"|(?:to appear|accepted|submitted|(?:paper |talk |poster )?presented|published"
    r"|invited talk|appeared|available)(?: (?:in|at|to|for|by))? |(?:selected )?papers from "
    r"|in:? (?!vi(?:tro|vo)|silico|and ))"
)
# A series of working papers or reports, with the number of one of them.
REPORT_SERIES = re.compile(
    r"(?i)\b((?:working|discussion|occasional|staff|technical) (?:paper|report))s?(?: series)?"
    r"[,:]? ?\(?(?:(?:n[or]\.?|number|#) ?)?((?:[a-z]{1,5}[-/ ]?){0,3}\d[\w./–-]*)?\)?\.?$"
)
PROCEEDINGS = re.compile(
    r"(?i)^(?:(?:the|informal|conference record|actes|proc\w*\.?|of|on|du|des|from|for|at) ?\b\s*)+"
    r"|(?:^|\s)proceedings$"
)
BEFORE_TITLE = re.compile(
    rf"(?i)^(?:(?:proc(?:eed\w*|s)?|of|the|annual|{'|'.join(SOCIETIES)})(?:\.[ ]?|[ /-]))+"
    r"|\sproceedings$"
)
NOT_IN_LABEL = re.compile(
    r"(?i)\bannual (?=\w+ (?:\w+ )?(?:conf|symp|workshop)|conf|symp|int|work)"
)
_ONES = "first|second|third|(?:four|fif|six|seven|eigh?|nin)th"
_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_TENS = "twent|thirt|fou?rt|fift|sixt|sevent"
EDITION = re.compile(
    rf"(?i:(?:\b|(?<=the))(?:{_TENS})(?:ieth|y[- ]?(?:{_ONES}|{_UNITS})?)\b"
    rf"|\b(?:{_ONES}|(?:ten|eleven|twelf|\w+teen)th)\b"
    r"|\b\d+[ -]?(?:st|nd|rd|th|d|[eè]me|e)\b(?<!3D)(?<!2D)"
    r"|\b(?:vol(?:ume)?|part|pt|no)\b\.? ?(?:\d+|[IVX]+\b))"
    r"|(?:[-*'’`‘]+|(?<=[A-Z]{2})|(?<![\w.]))\w?(?<![A-Za-z])\d+(?![\w.]\w|[A-Za-z])\.?"
    r"|(?<=[a-z])(?:19|20)\d\d\b|(?<=[A-Z]{3})\d+\b|"
    r"[- ](?=[IVX]{2})X{0,3}(?:IX|IV|V?I{0,3})$|^[IVX]{2,6}\b"
)
# A year, an ordinal or a number after an acronym, none of which a journal's title has.
EDITION_MARK = re.compile(
    r"\b\d+ ?(?:st|nd|rd|th)\b(?! [Cc]entury)|[A-Za-z] ?['’`‘*] ?\d\d|[A-Z][a-z]?[A-Z]\w*[ -]?\d+\b"
    r"|^(?:Proc\w*\.? (?:of )?)?[\w!]+ (?:19|20)\d\d\b|@|\b[A-Z]{3,}\W+(?i:companion|findings|demo)"
    r"|(?i:^findings of|^companion|^extended abstracts|^adjunct)|^[A-Z]\w*[A-Z]: "
)
NUMERAL = re.compile(
    r"(?<=[\w)]) (?=[IVXL])(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?= ?[,():]|$)(?:, [\w ]+$)?"
)
UNPUBLISHED = re.compile(
    r"(?i)\W*(?:(?:currently )?(?:under|in) (?:submission|review|revision|preparation|press)"
    r"(?:[,.;] .*)?|submitted(?: for (?:publication|review))?"
    r"|to appear|forthcoming|accepted|draft|paper(?: presented)?"
    r"|(?:unpublished|mimeo(?:graph)?|personal communication)\b.*"
    r"|(?:manuscript|ms\.)(?:[,.].*)?)\W*"
)
MEETING_START = re.compile(r"(?i)(?:in:? )?(?:proc(?:\b|eedings)|\w+[ '-]+(?:\d\d){1,2}\W*$)")
_MONTH = (
    r"(?:jan|feb|apr|aug|sept?|oct|nov|dec|mar|may|jun|jul)"
    r"(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?\b\.?"
)
_DAYS = r"\d\d?(?:st|nd|rd|th)?(?: ?[-–]+ ?\d\d?(?:st|nd|rd|th)?)?\b"
DATE = re.compile(rf"(?i)\b(?:{_DAYS} {_MONTH}|{_MONTH} (?:{_DAYS}|\d{{4}}))")
VOLUME = re.compile(
    r"(?i)\b(?:19|20)\d\d\b|\b(?:vol(?:ume)?|no|pp)\b\.? ?\d.*|[ ,]+\d[\d.:, -]*$|, USA$"
)
JOURNAL_TAIL = re.compile(
    r"(?i)(?: [—–:=] (?!.*suppl)|; (?!.*suppl)"
    r"|\. ?Conference: |[,:.] special (?:issue|section)|: (?:the |an? )?official"
    r"|,? (?:to appear|in press|submitted|accepted|forthcoming)\b).*"
)
QUALIFIER = re.compile(r"(?!Online|Print|Internet|Special|Suppl)[A-Z][a-z]+\b.*|(?:19|20)\d\d")
SECTION = re.compile(r"(?i)\b(?:series|ser|part|section)\.? (?=[A-Z]\b)")
INVERTED_JOURNAL = re.compile(r"(?i)^(.+), ([^,]*\b(?:on|of)|IEEE|ACM|The)$")
HOSTED = re.compile(
    r"(?i:\b(?:co-?located|(?:held )?in conjunction|held (?:jointly|together)|affiliated) with"
    r"|\b(?:held )?as part of)|@|\bat (?:the )?(?=[A-Z]\w*[A-Z]|\d|\w+ \d{4})"
)
SERIES = re.compile(
    r"(?i)lecture notes|proceedings? series|ceur|communications in computer and information"
    r"|advances in intelligent systems|procedia|sigplan not|machine learning research\W*\d"
)
# Pieces of a meeting's name that say where it was printed, or which part of it this is.
ASIDE = re.compile(
    rf"{SERIES.pattern}|jmlr.{{0,3}}w(?:&|orkshop and )c|^(?:revised|selected|invited)\b.* papers$"
    r"|^(?:long|short|full)\b.* papers$|^(?:conference|main|research|technical) (?:track|papers)"
    r"|^(?:poster|oral|spotlight)$|^(?:conference )?proceedings$|^cat\. "
    r"|^(?!.*(?:conf|sympos|workshop|meeting|colloq|congr))(?:.* )?(?:universi[td]|college\b)"
)
SIG = re.compile(r"\bSIG[A-Z]{2,6}\b")
ACRONYM = re.compile(r"(?=.{2,24}$)(?:[A-Za-z][a-z]{0,7}|\d)[-&/]?[A-Z][\w+&/-]*")
NO_ACRONYM = re.compile(
    rf"(?:(?:{'|'.join(SOCIETIES).upper()}|SIAM|USENIX|USA?|UK|LNCS|LNAI|PMLR|ENTCS|[IVX]+|[23]D)[-/]?)+"
    r"|(?:[A-Z][a-z]{2,}[-/])+(?:[A-Z]?[a-z]+-?)+"
)
# The states and provinces that follow a meeting's city, and look like acronyms.
STATES = frozenset(re.split(" ",
    "AL AZ BC CA CO DC FL GA HI IL LA MA MD MI MN MO NC NJ NM NV NY OH ON OR PA QC RI SC TN TX UT "
    "VA WA WI NSW VIC QLD"
))  # fmt: skip
TRACKS = {
    "Workshops": r"workshops?(?: track| proceedings| papers)?",
    "Companion": r"companion(?: (?:volume|proceedings|publication))?|adjunct(?: \w+)?"
    r"|supplementary(?: proceedings?)?|addendum",
    "Extended Abstracts": r"extended abstracts|(?-i:EA)",
    "Findings": r"findings",
    "Demonstrations": r"(?:system |tool )?demo(?:nstration)?s?(?: (?:track|session|papers))?",
    "Posters": r"posters|poster (?:session|track)",
    "Tutorials": r"tutorials?(?: abstracts)?",
    "Student Research": r"student (?:research|session)(?: \w+)?|(?-i:SRW)|doctoral \w+",
    "New Ideas": r"new ideas(?: and emerging results)?(?: track)?|(?-i:NIER)",
    "Industry": r"industr(?:y|ial)(?: track| papers)|software engineering in practice(?: track)?"
    r"|(?-i:SEIP)",
}
_TRACK = "|".join(f"({pattern})" for pattern in TRACKS.values())
WHOLE_TRACK = re.compile(rf"(?i){_TRACK}")
LAST_TRACK = re.compile(rf"(?i)[ -](?:{_TRACK})$")
FIRST_TRACK = re.compile(rf"(?i)(?:{_TRACK}) (?:of|to)(?: the)? ")


def is_acronym(text: str) -> bool:
    return ACRONYM.fullmatch(text) is not None and not NO_ACRONYM.fullmatch(text)


def form_of(title: str) -> str:
    """Gives "conference", "symposium" or "workshop", whichever a title says first, or else ""."""
    forms = [match.lastgroup or "conference" for match in FORM.finditer(title)]
    return next((form for form in forms if form != "journal"), "")


def topic_of(title: str) -> tuple[str, ...]:
    """Gives the words by which a meeting's title differs from others."""
    telling = (word for word in words(SIG.sub("", title)) if word not in OPTIONAL)
    return tuple(word for word in telling if word not in FILLERS and word not in SOCIETIES)


def track_named(text: str) -> str:
    """Gives the usual name of the track that the whole text names, or else ""."""
    return _track(WHOLE_TRACK.fullmatch(text))


def without_track(title: str) -> tuple[str, str]:
    """Gives a title without its track, and the track's usual name.

    "Conference on Vision Workshops" has a track, but "Vision Workshop" has none.
    """
    if (match := FIRST_TRACK.match(title)) and _track(match) != "Workshops":
        return title[match.end() :], _track(match)
    if match := LAST_TRACK.search(title):
        rest = title[: match.start()]
        if _track(match) != "Workshops" or FORM.search(rest) or is_acronym(rest):
            return rest, _track(match)
    return title, ""


def _track(match: re.Match[str] | None) -> str:
    """Gives the name of the track whose pattern matched, or "" if there was no match."""
    return list(TRACKS)[match.lastindex - 1] if match and match.lastindex else ""
