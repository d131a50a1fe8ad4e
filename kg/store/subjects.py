"""A subject in words: "Lund, Ada @ Lund 2020: Rope under load | Tides | 3(2) | 1-9 | doi:10.…"."""

import re

from msgspec.structs import replace

from kg.clean.text import excerpt
from kg.errors import Error
from kg.model import Fingerprint, Subject

PAPER = re.compile(r"(?s)(.*?) ?(?<!\S)(\d{1,4}|n\.d\.):(?: |$)(.*)")
SIGNED = re.compile(r"(?s)(.+?)(?: #(\d+))? @ (.*)")
BAR = re.compile(r"(?<!\S)\|(?!\S)")
NO_PAPER = Fingerprint("", "", None, ())


def subject_text(subject: Subject) -> str:
    """Writes a decision's subject as one line that people can read and `parse_subject` parses."""
    fingerprint = subject.fingerprint
    heading = f"{fingerprint.family} {fingerprint.year or 'n.d.'}: {fingerprint.title}".strip()
    parts = [
        BAR.sub("/", part) for part in (heading, *subject.place, " ".join(fingerprint.identifiers))
    ]
    while not parts[-1]:
        parts.pop()
    paper = subject.path if fingerprint == NO_PAPER and subject.path else " | ".join(parts)
    occurrence = f" #{subject.occurrence}" if subject.occurrence > 1 else ""
    return f"{subject.name}{occurrence} @ {paper}" if subject.name else paper


def parse_subject(text: str, *, is_signed: bool) -> Subject:
    if is_signed:
        if not (signed := SIGNED.fullmatch(text)):
            raise Error(f"{excerpt(text)} should read like 'Lund, Ada @ Lund 2020: Its title'")
        name, occurrence, paper = signed.groups()
        is_volume = paper.startswith("rec/")
        subject = (
            Subject(NO_PAPER, path=paper) if is_volume else parse_subject(paper, is_signed=False)
        )
        return replace(subject, name=name, occurrence=int(occurrence or 1))
    heading, venue, volume, pages, ids = [*map(str.strip, BAR.split(text)), "", "", "", ""][:5]
    if not (match := PAPER.fullmatch(heading)):
        raise Error(f"{excerpt(text)} should read like 'Lund 2020: Its title'")
    year = int(match[2]) if match[2].isdigit() else None
    return Subject(
        Fingerprint(match[3], match[1], year, tuple(ids.split())), (venue, volume, pages)
    )
