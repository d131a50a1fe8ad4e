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
from kg.jobs.conflicts.authorship import Authorship
from kg.jobs.conflicts.employers import employers_in, is_domain_of, mail_domain, shared_employer
from kg.jobs.conflicts.participants import Participant, read_authors, read_reviewers
from kg.model import Publication, Volume
from kg.view.state import View

CERTAIN, POSSIBLE, NOT_FOUND = "conflict", "possible conflict", "name not found"
UNCHECKED = "no papers to check"
NAMED_PAPERS = 3
Papers = dict[Participant, dict[str, bool]]  # Whether each of someone's papers is surely theirs.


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
    reviewers, authors = read_reviewers(reviewers_path), read_authors(authors_path)
    papers_of = Authorship(view.index).papers_of
    everyone = [*reviewers, *(author for _, author in authors)]
    papers = {each: papers_of(each.name, each.identifier) for each in everyone}
    titles = _titles_since(view, {paper for each in reviewers for paper in papers[each]}, since)
    by_clue: dict[str, list[Participant]] = defaultdict(list)
    rows = []
    for reviewer in reviewers:
        for clue in _clues(reviewer, papers, titles):
            by_clue[clue].append(reviewer)
        if not papers[reviewer]:
            rows.append(Conflict("", NOT_FOUND, str(reviewer.name), reviewer.email, "", UNCHECKED))
    for submission, author in authors:
        if not papers[author]:
            rows.append(Conflict(submission, NOT_FOUND, "", "", str(author.name), UNCHECKED))
        clues = _clues(author, papers, titles)
        for reviewer in dict.fromkeys(each for clue in clues for each in by_clue.get(clue, ())):
            if evidence := list(_evidence(reviewer, author, papers, titles)):
                rows.append(_conflict(submission, reviewer, author, evidence))
    return rows


def _conflict(
    submission: str, reviewer: Participant, author: Participant, evidence: list[Evidence]
) -> Conflict:
    evidence = sorted(evidence, key=lambda each: not each.is_certain)
    verdict = CERTAIN if evidence[0].is_certain else POSSIBLE
    words = "; ".join(each.words for each in evidence)
    return Conflict(
        submission, verdict, str(reviewer.name), reviewer.email, str(author.name), words
    )


def _clues(who: Participant, papers: Papers, titles: dict[str, str]) -> list[str]:
    """Gives the keys of which two people must share one to be worth comparing."""
    own = who.email.lower(), who.identifier, name_block(who.name), mail_domain(who.email)
    employers = set[str]().union(*(each.keys() for each in employers_in(who.affiliation)))
    return [*filter(None, own), *sorted(employers), *sorted(papers[who].keys() & titles.keys())]


def _evidence(
    reviewer: Participant, author: Participant, papers: Papers, titles: dict[str, str]
) -> Iterator[Evidence]:
    """Yields each reason for a conflict."""
    pairs = (reviewer.email.lower(), author.email.lower()), (reviewer.identifier, author.identifier)
    if any(one == other != "" for one, other in pairs):
        yield Evidence(True, "the reviewer is an author")
        return
    if could_be_same(reviewer.name, author.name):
        yield Evidence(False, "the reviewer has the name of an author")
        return
    domain = mail_domain(reviewer.email)
    if employer := shared_employer(reviewer.affiliation, author.affiliation):
        yield Evidence(*employer)
    elif domain == mail_domain(author.email) and any(
        is_domain_of(domain, each.affiliation) for each in (reviewer, author)
    ):
        yield Evidence(False, f"both have addresses at {domain}")
    shared = sorted(papers[reviewer].keys() & papers[author].keys() & titles.keys())
    if sure := [paper for paper in shared if papers[reviewer][paper] and papers[author][paper]]:
        yield Evidence(True, f"both wrote {_listed(sure, titles)}")
    elif shared:
        yield Evidence(False, f"names like theirs are on {_listed(shared, titles)}")


def _listed(paths: list[str], titles: dict[str, str]) -> str:
    named = ", ".join(titles[path] for path in paths[:NAMED_PAPERS])
    return f"{named} and {len(paths) - NAMED_PAPERS} more" if len(paths) > NAMED_PAPERS else named


def _titles_since(view: View, paths: set[str], since: int) -> dict[str, str]:
    """Gives the titles of the papers and edited volumes that count. Those without a year do."""
    titles = {}
    for each in view.index.entities(paths):
        if isinstance(each, Publication | Volume):
            work = each.work if isinstance(each, Publication) else each.container
            if not work.year or work.year >= since:
                titles[each.path] = f"“{work.title}” ({work.year or 'no year'})"
    return titles
