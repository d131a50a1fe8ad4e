"""The mentions of people that a publication makes, and the keys of the blocks that they are in."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from kg.clean.addresses import institution_key
from kg.clean.identifiers import clean_orcid
from kg.clean.names import name_block, name_words, parse_name, without_dblp_number
from kg.clean.spellings import blocks, given_words, spelling
from kg.clean.text import distinct
from kg.clean.venues import venue_key
from kg.model import Decision, Name, PersonMention, Profile, Signature, Work
from kg.resolve.paper_names import checksum, signed_on
from kg.resolve.people.likeness import coauthor_keys, name_keys

AnyMention = PersonMention | Profile
NEIGHBOURS = 12  # On either side in the list; a paper by thousands says little about each pair.
COLLABORATION = 200  # Authors. In a longer list, only the nearest two on either side count.


def mentions(path: str, work: Work, paper: tuple[int, ...]) -> Iterator[PersonMention]:
    """Gives a mention for each author, then for each editor. `paper` has the work's checksums."""
    everyone = [*work.authors, *work.editors]
    names = [as_coauthor(signature.name) for signature in everyone]
    venue = checksum(venue_key(work.venue))
    reach = NEIGHBOURS if len(everyone) <= COLLABORATION else 2
    institutions = {
        block: distinct(institution_key(work.affiliations[at].name) for at in positions)
        for block, positions in work.affiliations_by_signer().items()
    }
    for at, signature in enumerate(everyone):
        around = (*names[max(0, at - reach) : at], *names[at + 1 : at + 1 + reach])
        own = institutions.get(name_block(signature.name), ()) if institutions else ()
        is_author = at < len(work.authors)
        yield PersonMention(signature, path, at, is_author, venue, around, paper, own)


@lru_cache(maxsize=1 << 17)
def as_coauthor(name: Name) -> str:
    return f"{name_words(name)[-1]} {''.join(given_words(name)[:1])}"


def signatures(mention: AnyMention) -> Sequence[Signature]:
    if isinstance(mention, PersonMention):
        return (mention.signature,)
    return [replace(name, orcid=mention.orcid) for name in mention.names]


def sort_key(mention: AnyMention) -> tuple[str, int]:
    if isinstance(mention, Profile):
        return mention.id, -1
    return mention.publication_path, mention.position


def keys(mention: AnyMention | Decision) -> list[str]:
    if isinstance(mention, Decision):
        names = [_parse_term(term)[0] for term in mention.terms]
        orcids = [f"orcid:{clean_orcid(v)}" for field, v in mention.fields if field == "orcid"]
        return [*mention.terms, *[name_block(name) for name in names if name], *orcids]
    signed = signatures(mention)
    own = [key for s in signed for key in (*blocks(s.name), *name_keys(s.name), *_identifiers(s))]
    if isinstance(mention, PersonMention) and not signed[0].dblp_name:
        own += coauthor_keys(mention.signature.name, mention.coauthors)
    return own


def _identifiers(signature: Signature) -> list[str]:
    pairs = (("pid", signature.pid), ("orcid", signature.orcid))
    return [f"{scheme}:{value}" for scheme, value in pairs if value]


def _parse_term(term: str) -> tuple[Name | None, str, str]:
    """Splits a decision's term into the name, its numbered form in dblp, and a paper."""
    if term.startswith(("pid:", "orcid:")):
        return None, "", ""
    text, _, paper = term.partition(" @ ")
    name = parse_name(without_dblp_number(text), given_first=True)
    return name, text if text != without_dblp_number(text) else "", paper


def named_by(term: str, mentions: Sequence[AnyMention]) -> list[int]:
    """Gives the positions of the mentions that a term means. "Jun Chen @ A paper" means one."""
    name, numbered, paper = _parse_term(term)
    if name is None:
        identified = (any(term in _identifiers(s) for s in signatures(each)) for each in mentions)
        return [at for at, is_meant in enumerate(identified) if is_meant]

    def is_spelled_so(signature: Signature) -> bool:
        spellings = map(spelling, (signature.name, *signature.variants))
        return signature.dblp_name == numbered if numbered else spelling(name) in spellings

    on_papers = {at: each for at, each in enumerate(mentions) if isinstance(each, PersonMention)}
    named = {at: each for at, each in on_papers.items() if is_spelled_so(each.signature)}
    return signed_on(paper, named) if paper else list(named)
