"""The mentions of people that a publication makes, and the keys of the blocks that they are in."""

import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from kg.clean.identifiers import clean_orcid
from kg.clean.institution_names import institution_key
from kg.clean.names import dblp_number, name_block, name_words, parse_name, without_dblp_number
from kg.clean.spellings import blocks, given_words
from kg.clean.text import distinct
from kg.clean.venues import venue_key
from kg.model import Decision, Name, PersonMention, Profile, Signature, Subject, Work
from kg.resolve.people.likeness import coauthor_keys, name_keys

AnyMention = PersonMention | Profile
NEIGHBOURS = 12  # On either side in the list; a paper by thousands says little about each pair.
COLLABORATION = 200  # Authors. In a longer list, only the nearest two on either side count.


def mentions(path: str, work: Work) -> Iterator[PersonMention]:
    """Gives a mention for each author, then for each editor."""
    everyone = [*work.authors, *work.editors]
    names = [as_coauthor(signature.name) for signature in everyone]
    venue = zlib.crc32(venue_key(work.venue).encode(errors="replace"))
    reach = NEIGHBOURS if len(everyone) <= COLLABORATION else 2
    institutions = {
        block: distinct(institution_key(work.affiliations[at].name) for at in positions)
        for block, positions in work.affiliations_by_signer().items()
    }
    for at, signature in enumerate(everyone):
        coauthors = (*names[max(0, at - reach) : at], *names[at + 1 : at + 1 + reach])
        affiliated = institutions.get(name_block(signature.name), ()) if institutions else ()
        is_author = at < len(work.authors)
        yield PersonMention(signature, path, at, is_author, venue, coauthors, affiliated)


@lru_cache(maxsize=1 << 17)
def as_coauthor(name: Name) -> str:
    """Gives a name as lists of co-authors hold it: folded family name, then first given name."""
    return f"{name_words(name)[-1]} {''.join(given_words(name)[:1])}"


def signatures(mention: AnyMention) -> Sequence[Signature]:
    """Gives a mention's one signature, or a signature for each name in dblp's person record."""
    if isinstance(mention, PersonMention):
        return (mention.signature,)
    return [replace(name, orcid=mention.orcid) for name in mention.names]


def sort_key(mention: AnyMention) -> tuple[str, int]:
    if isinstance(mention, Profile):
        return mention.id, -1
    return mention.publication_path, mention.position


def keys(mention: AnyMention | Decision) -> list[str]:
    """Gives the blocking keys of the names and identifiers in a mention or a decision."""
    if isinstance(mention, Decision):
        names = [name_in(subject) for subject in mention.all_subjects]
        names += filter(
            None, (parse_name(value) for field, value in mention.fields if field == "name")
        )
        orcids = [
            f"orcid:{clean_orcid(value)}" for field, value in mention.fields if field == "orcid"
        ]
        ids = filter(None, map(identifier_in, mention.terms))
        return [*ids, *map(name_block, names), *orcids]
    signed = signatures(mention)
    block_keys = [
        key for s in signed for key in (*blocks(s.name), *name_keys(s.name), *identifiers(s))
    ]
    block_keys += (name_block(variant) for s in signed for variant in s.variants)
    # A group would get the same path as a person of its name, so the two are resolved together.
    block_keys += (name_block(replace(s.name, is_group=False)) for s in signed if s.name.is_group)
    if isinstance(mention, PersonMention) and not signed[0].dblp_name:
        block_keys += coauthor_keys(mention.signature.name, mention.coauthors)
    return block_keys


def identifiers(signature: Signature) -> list[str]:
    pairs = (("pid", signature.pid), ("orcid", signature.orcid))
    return [f"{scheme}:{value}" for scheme, value in pairs if value]


def identifier_in(term: str) -> str:
    """Gives the identifier that a decision's term starts with, or "" if the term is a name."""
    return term.partition(" ")[0] if term.startswith(("pid:", "orcid:")) else ""


def signed_as(signature: Signature) -> str:
    """Writes a name for a decision so that `name_in` can divide it again: "Chen 0001, Jun"."""
    name = signature.name
    if name.is_group:
        return f"{{{name}}}"  # As in BibTeX.
    family = name.family + dblp_number(signature.dblp_name)
    parts = (part.replace(",", "") for part in (family, name.given, name.suffix))
    return ", ".join(parts).rstrip(", ")


def name_in(subject: Subject) -> Name:
    """Reads the name that `signed_as` wrote into a decision's subject."""
    if subject.name.startswith("{"):
        return Name("", subject.name[1:-1], is_group=True)
    family, given, suffix = [*subject.name.split(", "), "", ""][:3]
    return Name(given, without_dblp_number(family), suffix)
