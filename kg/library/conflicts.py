"""Conflicts of interest between all reviewers and all submissions.

A false "no conflict" is the worst answer, so every signature that could be a person's counts.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from kg.clean import identifiers as ids
from kg.clean.addresses import institution_key, parse_address
from kg.clean.names import from_parts, name_block, parse_name, without_dblp_number
from kg.clean.spellings import could_be_same, is_abbreviated, spelling
from kg.clean.text import first_text, is_placeholder
from kg.errors import Error
from kg.kinds import PEOPLE, kind_mentioned, kind_of
from kg.library.sheets import rows_of
from kg.library.view import View
from kg.model import Name, Person, PersonMention, Publication, Volume
from kg.resolve.people.likeness import likeness, name_keys
from kg.resolve.people.rules import SWAPPED
from kg.resolve.people.weighing import DOUBT

CERTAIN, POSSIBLE, NOT_FOUND = "conflict", "possible conflict", "name not found"
NAMED_PAPERS = 3
Signed = dict[Name, set[tuple[str, str]]]  # The paths of the person and the paper, by name.


@dataclass(frozen=True)
class Conflict:
    """A reviewer and a submission; or, with the verdict NOT_FOUND, one who was not checked."""

    paper: str
    verdict: str
    reviewer: str
    email: str
    author: str
    evidence: str


@dataclass(eq=False)
class Participant:
    name: Name
    email: str
    identifier: str
    institution: str
    papers: dict[str, bool] = field(default_factory=dict)  # Whether each is surely theirs.


class Signatures:
    def __init__(self, view: View) -> None:
        self._index = view.index
        self._under = cache(self._read)

    def _read(self, key: str) -> Signed:
        signed: Signed = defaultdict(set)
        for mention, person in self._index.mentions(PEOPLE, [key]):
            if isinstance(mention, PersonMention):
                signed[mention.signature.name].add((person, mention.publication_path))
        return signed

    def papers_of(self, name: Name, identifier: str) -> dict[str, bool]:
        keys = (
            name_block(name),
            *name_keys(name),
            name_block(Name(name.family, name.given or name.family)),
        )
        alike = {n: its for key in keys for n, its in self._under(key).items() if _may_be(name, n)}
        exact = {
            person for n, its in alike.items() if spelling(n) == spelling(name) for person, _ in its
        }
        bearers = self._index.mentions(PEOPLE, [identifier] if identifier else [])
        known = {path for each, path in bearers if identifier in kind_mentioned(each).keys(each)}
        sure = known or (exact if len(exact) == 1 and not is_abbreviated(name) else set())
        papers = {paper: False for its in alike.values() for _, paper in its}
        people = [each for each in self._index.entities(known | exact) if isinstance(each, Person)]
        twins = self._index.entities({doubt.right for each in people for doubt in each.doubts})
        for person in (*twins, *people):
            is_sure = person.path in sure and isinstance(person, Person) and not person.is_ambiguous
            for paper in self._papers(person.path, kind_of(person).names(person)):
                papers[paper] = papers.get(paper) or is_sure
        return papers

    def _papers(self, person: str, names: Sequence[str]) -> Iterator[str]:
        parsed = (parse_name(without_dblp_number(text), given_first=True) for text in names)
        for block in {name_block(name) for name in parsed if name}:
            yield from (
                paper for its in self._under(block).values() for who, paper in its if who == person
            )


def _may_be(typed: Name, signed: Name) -> bool:
    if could_be_same(typed, signed):
        return True
    alike = likeness(typed, signed)
    return alike is not None and (alike.weight >= DOUBT or alike.rule is SWAPPED)


def conflicts(view: View, reviewers_path: Path, authors_path: Path, since: int) -> list[Conflict]:
    signatures = Signatures(view)
    papers_of = cache(signatures.papers_of)
    reviewers = [_participant(row, reviewers_path) for row in rows_of(reviewers_path)]
    authors = [
        (_submission(row, authors_path), _participant(row, authors_path))
        for row in rows_of(authors_path)
    ]
    for each in (*reviewers, *(author for _, author in authors)):
        each.papers = papers_of(each.name, each.identifier)
    titles = _titles_since(view, {paper for each in reviewers for paper in each.papers}, since)
    by_clue: dict[str, list[Participant]] = defaultdict(list)
    for reviewer in reviewers:
        for clue in _clues(reviewer, titles):
            by_clue[clue].append(reviewer)
    found = [
        Conflict("", NOT_FOUND, str(r.name), r.email, "", "no papers to check")
        for r in reviewers
        if not r.papers
    ]
    for submission, author in authors:
        if not author.papers:
            found.append(
                Conflict(submission, NOT_FOUND, "", "", str(author.name), "no papers to check")
            )
        for reviewer in dict.fromkeys(
            r for clue in _clues(author, titles) for r in by_clue.get(clue, ())
        ):
            if evidence := sorted(
                _evidence(reviewer, author, titles), key=lambda each: not each[0]
            ):
                verdict, words = (
                    CERTAIN if evidence[0][0] else POSSIBLE,
                    "; ".join(text for _, text in evidence),
                )
                found.append(
                    Conflict(
                        submission,
                        verdict,
                        str(reviewer.name),
                        reviewer.email,
                        str(author.name),
                        words,
                    )
                )
    return found


def _clues(who: Participant, titles: dict[str, str]) -> list[str]:
    own = (
        who.email.lower(),
        who.identifier,
        name_block(who.name),
        who.institution and institution_key(who.institution),
    )
    return [*filter(None, own), *sorted(who.papers.keys() & titles.keys())]


def _evidence(
    reviewer: Participant, author: Participant, titles: dict[str, str]
) -> Iterator[tuple[bool, str]]:
    """Yields each reason in words, with whether it is certain."""
    pairs = (reviewer.email.lower(), author.email.lower()), (reviewer.identifier, author.identifier)
    if any(one == other != "" for one, other in pairs):
        yield True, "the reviewer is an author"
        return
    if could_be_same(reviewer.name, author.name):
        yield False, "the reviewer has the name of an author"
        return
    if reviewer.institution and institution_key(reviewer.institution) == institution_key(
        author.institution
    ):
        yield True, f"both are at {reviewer.institution}"
    shared = sorted(reviewer.papers.keys() & author.papers.keys() & titles.keys())
    sure = [paper for paper in shared if reviewer.papers[paper] and author.papers[paper]]
    if papers := sure or shared:
        more = f" and {len(papers) - NAMED_PAPERS} more" if len(papers) > NAMED_PAPERS else ""
        lead = "both wrote" if sure else "names like theirs are on"
        yield (
            bool(sure),
            f"{lead} {', '.join(titles[paper] for paper in papers[:NAMED_PAPERS])}{more}",
        )


def _titles_since(view: View, paths: set[str], since: int) -> dict[str, str]:
    """A paper without a year counts, and so does a volume that they edited."""
    titles = {}
    for each in view.index.entities(paths):
        if isinstance(each, Publication | Volume):
            work = each.work if isinstance(each, Publication) else each.container
            if not work.year or work.year >= since:
                titles[each.path] = f"“{work.title}” ({work.year or 'no year'})"
    return titles


def _cell(row: dict[str, str], *headers: str) -> str:
    return first_text(row.get(header, "") for header in headers)


def _submission(row: dict[str, str], path: Path) -> str:
    if not (submission := _cell(row, "paper", "submission", "id", "pid", "title")):
        raise Error(f"{path}: each row needs a paper, under that header")
    return submission


def _with_suffix(name: str) -> str:
    """Writes a suffix in the case in which it is recognised: "Daume iii" as "Daume III"."""
    name = re.sub(r"(?i)(?<= )(?:iii?|iv)$", lambda match: match[0].upper(), name)
    return re.sub(r"(?<= )[js]r(?=\.?$)", lambda match: match[0].title(), name)


def _participant(row: dict[str, str], path: Path) -> Participant:
    given, family = (
        _cell(row, "givenname", "firstname", "first"),
        _cell(row, "familyname", "lastname", "last"),
    )
    name = (
        from_parts(given, _with_suffix(family))
        if given or family
        else parse_name(_with_suffix(_cell(row, "name", "author", "reviewer")))
    )
    if not name:
        raise Error(f"{path}: {list(row.values())} has no name, given_name or family_name")
    orcid, pid = ids.clean_orcid(_cell(row, "orcid")), _cell(row, "dblp", "dblppid", "dblpid")
    pid = ids.dblp_pid(pid) if pid else ""
    address = _cell(row, "affiliation", "institution")
    is_known = address.lower() not in ("", "none", "unaffiliated") and not is_placeholder(address)
    identifier = f"pid:{pid}" if pid else f"orcid:{orcid}" if orcid else ""
    return Participant(
        name, _cell(row, "email"), identifier, parse_address(address)[0] if is_known else ""
    )
