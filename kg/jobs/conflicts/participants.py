"""Reads the tables of a programme committee and of the submissions' authors."""

import re
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from kg.clean import identifiers as ids
from kg.clean.names import from_parts, parse_name, without_dblp_number
from kg.clean.text import first_text
from kg.errors import Error
from kg.jobs.sheets import Row, rows_of
from kg.model import Name
from kg.readers.tables.cells import number

GIVEN = ("givenname", "givennames", "firstname", "first", "forename")
FAMILY = ("familyname", "lastname", "last", "surname")
WHOLE = ("name", "fullname", "author", "authorname", "reviewer", "reviewername")
EMAIL = ("email", "emailaddress", "mail")
AFFILIATION = re.compile("affil|institut|organi[sz]ation|university|employer|company")
PAPER = ("paper", "submission", "paperid", "submissionid", "id", "pid", "title")
SECOND_PERSON = re.compile(rf"(?:{'|'.join((*WHOLE, *FAMILY))})\d+")
# A line of HotCRP's collaborators: "Luis Tarrago (Saltmere)", or "All (Saltmere)".
COLLABORATOR = re.compile(r"([^;()]++)(?:\(([^;]*)\))?[^;]*+")
NAMES = "a column name, or given_name and family_name"


@dataclass(frozen=True)
class Participant:
    name: Name | None  # HotCRP lists some people by their e-mail address alone.
    email: str
    identifier: str  # "pid:…", "orcid:…" or "".
    affiliation: str
    collaborators: tuple[Name, ...] = ()  # Those whom they have declared.
    partners: str = ""  # The institutions with all of whose members they have declared a conflict.

    def __str__(self) -> str:
        return str(self.name or self.email)


def read_reviewers(path: Path) -> list[Participant]:
    rows = _require_rows(path, rows_of(path, _has_names, NAMES))
    return list(dict.fromkeys(_participant(row, f"{path}: row {at}") for at, row in rows))


def read_authors(path: Path) -> list[tuple[str, Participant]]:
    """Gives each row's submission and author."""
    rows = rows_of(path, lambda h: _has_names(h) and not h.isdisjoint(PAPER), f"paper and {NAMES}")
    placed = ((row, f"{path}: row {at}") for at, row in _require_rows(path, rows))
    return list(
        dict.fromkeys(
            (_submission(*row_and_place), _participant(*row_and_place)) for row_and_place in placed
        )
    )


def _has_names(headers: Set[str]) -> bool:
    return not headers.isdisjoint((*WHOLE, *FAMILY))


def _require_rows(path: Path, rows: list[tuple[int, Row]]) -> list[tuple[int, Row]]:
    if not rows:
        raise Error(f"{path} lists nobody under its header")
    return rows


def _cell(row: Row, *headers: str) -> str:
    """Gives the first cell that is not empty under any of these headers."""
    return first_text(row.get(header, "") for header in headers)


def _submission(row: Row, place: str) -> str:
    """Gives the id or title of the paper that a row is about. `place` is for the error."""
    if not (submission := next((row[header] for header in PAPER if header in row), "")):
        raise Error(f"{place} names no paper; fill that in on every row")
    return number(submission)


def _participant(row: Row, place: str) -> Participant:
    """Reads one person from a row. `place` names the row in errors."""
    if any(cell and SECOND_PERSON.fullmatch(header) for header, cell in row.items()):
        raise Error(f"{place} has names in several columns; give each person a row")
    given, family, whole = (
        re.sub(r" ?\([^()]*\)", "", _cell(row, *headers)) for headers in (GIVEN, FAMILY, WHOLE)
    )
    if family and (given or not whole):
        name: Name | None = from_parts(given, family)
    else:  # Beside a surname, "name" is the given one.
        text = f"{family}, {whole}" if family not in whole else whole or given
        name = parse_name(without_dblp_number(text))
    email = _cell(row, *EMAIL).removeprefix("mailto:")
    if not (name or email):
        raise Error(f"{place} has neither a name nor an email")
    places = (cell for header, cell in row.items() if cell and AFFILIATION.search(header))
    return Participant(name, email, _identifier(row), "; ".join(places), *_declared(row))


def _declared(row: Row) -> tuple[tuple[Name, ...], str]:
    """Gives the people, and the whole institutions, in a HotCRP list of collaborators."""
    lines = [(who.strip(), at) for who, at in COLLABORATOR.findall(_cell(row, "collaborators"))]
    names = (parse_name(who) for who, _ in lines if who.lower() not in ("all", "none"))
    return tuple(filter(None, names)), "; ".join(at for who, at in lines if who.lower() == "all")


def _identifier(row: Row) -> str:
    """Gives a row's dblp pid, or else its ORCID, with the scheme; or "" if it has neither."""
    if (dblp := _cell(row, "dblp", "dblppid", "dblpid")) and (pid := ids.dblp_pid(dblp)):
        return f"pid:{pid}"
    orcid = ids.clean_orcid(_cell(row, "orcid", "orcidid"))
    return orcid and f"orcid:{orcid}"
