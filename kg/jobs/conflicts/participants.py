"""Reads the tables of a programme committee and of the submissions' authors."""

from dataclasses import dataclass
from pathlib import Path

from kg.clean import identifiers as ids
from kg.clean.names import from_parts, parse_name
from kg.clean.text import first_text
from kg.errors import Error
from kg.jobs.sheets import rows_of
from kg.model import Name


@dataclass(frozen=True)
class Participant:
    name: Name
    email: str
    identifier: str  # "pid:…", "orcid:…" or "".
    affiliation: str


def read_reviewers(path: Path) -> list[Participant]:
    return [_participant(row, path) for row in rows_of(path)]


def read_authors(path: Path) -> list[tuple[str, Participant]]:
    """Gives each row's submission and author."""
    return [(_submission(row, path), _participant(row, path)) for row in rows_of(path)]


def _cell(row: dict[str, str], *headers: str) -> str:
    return first_text(row.get(header, "") for header in headers)


def _submission(row: dict[str, str], path: Path) -> str:
    if not (submission := _cell(row, "paper", "submission", "id", "pid", "title")):
        raise Error(f"{path}: each row needs a paper, under that header")
    return submission


def _participant(row: dict[str, str], path: Path) -> Participant:
    given = _cell(row, "givenname", "firstname", "first")
    family = _cell(row, "familyname", "lastname", "last")
    whole = _cell(row, "name", "author", "reviewer")
    if not (name := from_parts(given, family) if given or family else parse_name(whole)):
        raise Error(f"{path}: {list(row.values())} has no name, given_name or family_name")
    affiliation = _cell(row, "affiliation", "institution")
    return Participant(name, _cell(row, "email"), _identifier(row), affiliation)


def _identifier(row: dict[str, str]) -> str:
    if (dblp := _cell(row, "dblp", "dblppid", "dblpid")) and (pid := ids.dblp_pid(dblp)):
        return f"pid:{pid}"
    orcid = ids.clean_orcid(_cell(row, "orcid"))
    return orcid and f"orcid:{orcid}"
