"""Finds every paper that could be a named person's, and tells those that surely are."""

from collections import defaultdict
from functools import cache

from kg.clean.names import name_block
from kg.clean.spellings import could_be_same, is_abbreviated, spelling
from kg.model import Entity, Name, Person
from kg.resolve.people.likeness import likeness, name_keys
from kg.resolve.people.rules import SWAPPED
from kg.resolve.people.weighing import DOUBT
from kg.store.index import Index

Signed = dict[Name, set[tuple[str, str]]]  # The paths of the person and the paper, by name.


class Authorship:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._signed_under = cache(self._read_signatures)
        self._papers_by = cache(self._read_papers)
        self.papers_of = cache(self._find_papers)

    def _read_signatures(self, key: str) -> Signed:
        signed: Signed = defaultdict(set)
        for mention, person in self._index.signatures([key]):
            signed[mention.signature.name].add((person, mention.publication_path))
        return signed

    def _find_papers(self, name: Name, identifier: str) -> dict[str, bool]:
        """Gives the path of each paper that could be theirs, and whether it surely is."""
        alike = self._signed_like(name)
        papers = {paper: False for pairs in alike.values() for _, paper in pairs}
        spelled_so = (pairs for other, pairs in alike.items() if spelling(other) == spelling(name))
        namesakes = {person for pairs in spelled_so for person, _ in pairs}
        identified = set(self._index.having(identifier))
        is_unique = len(namesakes) == 1 and not is_abbreviated(name)
        sure = identified or (namesakes if is_unique else set())
        people = [e for e in self._index.entities(identified | namesakes) if isinstance(e, Person)]
        doubted = self._index.entities({doubt.right for each in people for doubt in each.doubts})
        for person in (*doubted, *people):
            is_sure = person.path in sure and isinstance(person, Person) and not person.is_ambiguous
            for paper in self._papers_by(person):
                papers[paper] = papers.get(paper) or is_sure
        return papers

    def _signed_like(self, name: Name) -> Signed:
        swapped = Name(name.family, name.given or name.family)
        return {
            other: pairs
            for key in (name_block(name), *name_keys(name), name_block(swapped))
            for other, pairs in self._signed_under(key).items()
            if _may_be(name, other)
        }

    def _read_papers(self, person: Entity) -> list[str]:
        signed = self._index.signatures_of(person) if isinstance(person, Person) else []
        return [each.publication_path for each in signed]


def _may_be(typed: Name, signed: Name) -> bool:
    if could_be_same(typed, signed):
        return True
    alike = likeness(typed, signed)
    return alike is not None and (alike.weight >= DOUBT or alike.rule is SWAPPED)
