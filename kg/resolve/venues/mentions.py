"""The mention of a venue that a publication makes, and the keys of the blocks that it is in."""

from kg.clean.text import distinct, text_key
from kg.clean.venues import is_series, venue_acronym, venue_initials, venue_key
from kg.model import Decision, Kind, VenueMention, Work


def mention_in(work: Work) -> VenueMention | None:
    names = distinct((work.venue, *work.venue_aliases))
    if work.kind is Kind.PROCEEDINGS and not names and work.stream:
        names = distinct([work.title])
    if not (names or work.stream):
        return None
    # A conference paper's ISSN is that of a series, which many conferences share.
    issns = work.issns if work.kind is Kind.ARTICLE else ()
    return VenueMention(names, work.stream, issns, work.kind)


def identity_keys(mention: VenueMention) -> list[str]:
    """Gives the dblp stream, ISSNs and names by which a mention knows its venue, in that order."""
    names = [name for name in mention.names if not is_series(name)] or list(mention.names[:1])
    stream = [f"dblp:{mention.stream}"] if mention.stream else []
    return [*stream, *(f"issn:{issn}" for issn in mention.issns), *distinct(map(name_key, names))]


def name_key(name: str) -> str:
    return f"name:{venue_key(name) or name}"


def acronym_keys(mention: VenueMention) -> list[str]:
    """Gives the keys that its acronyms would have as names."""
    short = [venue_acronym(name) for name in mention.names] + [mention.stream.partition("/")[2]]
    return [name_key(name) for name in distinct(short)]


def keys(mention: VenueMention | Decision) -> list[str]:
    if isinstance(mention, Decision):
        return [t if t.startswith(("dblp:", "issn:")) else name_key(t) for t in mention.terms]
    initials = [f"initials:{i}" for name in mention.names if len(i := venue_initials(name)) > 1]
    return [
        *identity_keys(mention),
        *acronym_keys(mention),
        *map(name_key, mention.names),
        *initials,
    ]


def is_named(mention: VenueMention, term: str) -> bool:
    if term.startswith(("dblp:", "issn:")):
        return term in identity_keys(mention)
    return any(text_key(name) == text_key(term) for name in mention.names[:1])
