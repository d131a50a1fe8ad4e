"""Conflicts of interest between all reviewers and all submissions.

A false "no conflict" is the worst answer, so every signature that could be a person's counts.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kg.clean.names import name_block
from kg.clean.spellings import could_be_same
from kg.jobs.conflicts.employers import Employers, is_domain_of, mail_domain
from kg.jobs.conflicts.participants import Participant, read_authors, read_reviewers
from kg.model import Publication, Volume
from kg.view.authorship import Authorship, Fit, swapped
from kg.view.state import View

CERTAIN, POSSIBLE, NOT_FOUND = "conflict", "possible conflict", "name not found"
UNCHECKED = "no papers to check"
NAMED_PAPERS = 3


@dataclass(frozen=True)
class Conflict:
    """A reviewer and a submission; or, with the verdict NOT_FOUND, one who was not checked."""

    paper: str
    verdict: str
    reviewer: str
    email: str
    author: str
    evidence: str


class Evidence(NamedTuple):
    is_certain: bool
    words: str


def conflicts(view: View, reviewers_path: Path, authors_path: Path, since: int) -> list[Conflict]:
    """Gives each conflict of a reviewer with an author, and each person who has no papers here."""
    reviewers, authors = read_reviewers(reviewers_path), read_authors(authors_path)
    check = Check(view, reviewers, authors, since)
    for path, people in ((reviewers_path, reviewers), (authors_path, [a for _, a in authors])):
        if not any(person.affiliation for person in people):
            view.progress(f"{path} gives no affiliation, so institutions are not compared", 0, -1)
    by_clue: dict[str, list[Participant]] = defaultdict(list)
    rows = []
    for reviewer in reviewers:
        for clue in check.clues(reviewer):
            by_clue[clue].append(reviewer)
        if not check.is_known(reviewer):
            rows.append(Conflict("", NOT_FOUND, str(reviewer), reviewer.email, "", UNCHECKED))
    for submission, author in authors:
        if not check.is_known(author):
            rows.append(Conflict(submission, NOT_FOUND, "", "", str(author), UNCHECKED))
        near = (reviewer for clue in check.clues(author) for reviewer in by_clue.get(clue, ()))
        for reviewer in dict.fromkeys(near):
            if evidence := list(check.evidence(reviewer, author)):
                rows.append(_conflict(submission, reviewer, author, evidence))
    return rows


def _conflict(
    submission: str, reviewer: Participant, author: Participant, evidence: list[Evidence]
) -> Conflict:
    """Gives the row for a reviewer and an author, which is certain if any of its evidence is."""
    evidence = sorted(evidence, key=lambda reason: not reason.is_certain)
    verdict = CERTAIN if evidence[0].is_certain else POSSIBLE
    words = "; ".join(reason.words for reason in evidence)
    return Conflict(submission, verdict, str(reviewer), reviewer.email, str(author), words)


class Check:
    """What is known of everyone: their papers, submissions and employers."""

    def __init__(
        self,
        view: View,
        reviewers: list[Participant],
        authors: list[tuple[str, Participant]],
        since: int,
    ) -> None:
        everyone = dict.fromkeys([*reviewers, *(author for _, author in authors)])
        papers_of = Authorship(view.index).papers_of
        self._works = {
            who: dict(papers_of(who.name, tuple(view.index.having(who.identifier))))
            if who.name
            else {}
            for who in everyone
        }
        self._known = {
            who for who, fits in self._works.items() if max(fits.values(), default=0) > Fit.ALIKE
        }
        self._titles = _titles_since(
            view, {p for who in reviewers for p in self._works[who]}, since
        )
        self._employers = Employers(view.index, map(_places, everyone))
        self._add_submissions(authors)

    def _add_submissions(self, authors: list[tuple[str, Participant]]) -> None:
        """Counts each submission among the papers of everyone who is, or may be, its author."""
        by_key = defaultdict(list)
        for who in self._works:
            for key in _personal_keys(who):
                by_key[key].append(who)
        for submission, author in authors:
            name = f"submission {submission}"
            self._titles[name] = name
            for who in {person for key in _personal_keys(author) for person in by_key[key]}:
                if (is_sure := _are_one(who, author)) is not None:
                    fit = Fit.SURE if is_sure else Fit.NAMED
                    self._works[who][name] = max(fit, self._works[who].get(name, fit))

    def is_known(self, who: Participant) -> bool:
        """Tells whether the graph has a paper under a name that is more than merely like theirs."""
        return who in self._known

    def clues(self, who: Participant) -> list[str]:
        """Gives the keys of which two people must share one to be worth comparing."""
        employers = self._employers.keys(_places(who)) | {mail_domain(who.email)} - {""}
        works = self._works[who].keys() & self._titles.keys()
        declared = map(name_block, who.collaborators)
        return [*_personal_keys(who), *declared, *sorted(employers), *sorted(works)]

    def evidence(self, reviewer: Participant, author: Participant) -> Iterator[Evidence]:
        """Yields each reason for a conflict."""
        if (is_sure := _are_one(reviewer, author)) is not None:
            yield Evidence(
                is_sure, f"the reviewer {'is' if is_sure else 'has the name of'} an author"
            )
            return
        domain = mail_domain(reviewer.email)
        if employer := self._employers.shared(reviewer.affiliation, author.affiliation):
            yield Evidence(*employer)
        elif domain == mail_domain(author.email) and any(
            is_domain_of(domain, person.affiliation) for person in (reviewer, author)
        ):
            yield Evidence(False, f"both have addresses at {domain}")
        for who, whom in ((reviewer, author), (author, reviewer)):
            if whom.name and any(could_be_same(whom.name, name) for name in who.collaborators):
                yield Evidence(False, f"{who} names a collaborator like {whom}")
            elif self._employers.shared(who.partners, whom.affiliation):
                yield Evidence(False, f"{who} names all at {whom.affiliation} as collaborators")
        one, other = self._works[reviewer], self._works[author]
        shared = sorted(one.keys() & other.keys() & self._titles.keys())
        if sure := [work for work in shared if one[work] == other[work] == Fit.SURE]:
            yield Evidence(True, f"both wrote {self._listed(sure)}")
        elif shared:
            yield Evidence(False, f"names like theirs are on {self._listed(shared)}")

    def _listed(self, works: list[str]) -> str:
        named = ", ".join(self._titles[work] for work in works[:NAMED_PAPERS])
        return f"{named} and {len(works) - NAMED_PAPERS} more" if works[NAMED_PAPERS:] else named


def _places(who: Participant) -> str:
    """Gives a person's affiliation together with the institutions they declared conflicts with."""
    return f"{who.affiliation}; {who.partners}"


def _personal_keys(who: Participant) -> list[str]:
    """Gives the keys by which two rows for one person meet: e-mail, identifier and name."""
    names = [name_block(who.name), name_block(swapped(who.name))] if who.name else []
    return [key for key in (who.email.lower(), who.identifier, *names) if key]


def _are_one(one: Participant, other: Participant) -> bool | None:
    """Gives True if two rows surely name one person, False if they may, and else None."""
    pairs = (one.email.lower(), other.email.lower()), (one.identifier, other.identifier)
    if any(a == b != "" for a, b in pairs):
        return True
    if not (one.name and other.name):
        return None
    names_fit = any(could_be_same(one.name, name) for name in (other.name, swapped(other.name)))
    return False if names_fit else None


def _titles_since(view: View, paths: set[str], since: int) -> dict[str, str]:
    """Gives the titles of the papers and edited volumes that count. Those without a year do."""
    titles = {}
    for entity in view.index.entities(paths):
        if isinstance(entity, Publication | Volume):
            work = entity.work if isinstance(entity, Publication) else entity.container
            if not work.year or work.year >= since:
                titles[entity.path] = f"“{work.label}” ({work.year or 'no year'})"
    return titles
