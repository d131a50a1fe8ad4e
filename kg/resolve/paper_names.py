"""How a decision names a paper, so that it still does after the paper's title is edited."""

import re
import zlib
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz

from kg.clean.names import Name, name_words
from kg.clean.text import text_key
from kg.model import PersonMention, Record, Signature, Work

# "refs.ris#7bd2f2acb7 (varnholt 2020: Queue Lengths)"
DESCRIBED = re.compile(r"(?s)(.+?)#([0-9a-f]{10}(?:~\d+)?) \((\S*) (\d{0,4}): (.*)\)")
EDITED_TITLE = 80  # How alike, in percent, a title is before and after an edit.
TITLE_END = 14  # An edit rarely changes this many letters at both ends of a title.


def checksum(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace"))


def record_term(record: Record) -> str:
    """Names a record by its id. One without a key is described too: an edit changes its id."""
    if record.key:
        return record.id
    work = record.work
    people = work.authors or work.editors
    family = name_words(people[0].name)[-1] if people else ""
    return f"{record.id} ({''.join(family.split())} {work.year or ''}: {work.title})"


def parse_described(term: str) -> Record | None:
    """Gives the record as it was when the term was written, if the term describes one."""
    if not (match := DESCRIBED.fullmatch(term)):
        return None
    source, key, family, year, title = match.groups()
    authors = (Signature(Name("", family)),) if family else ()
    work = Work(title=title, authors=authors, year=int(year) if year else None)
    return Record(work, source=source, id=f"{source}#{key}")


def records_meant(term: str, records: Sequence[Record]) -> list[int]:
    """Gives the positions of the records that an id, an identifier or a description means."""
    old = parse_described(term)
    id = old.id if old else term
    if exact := [at for at, r in enumerate(records) if id in (r.id, *r.work.identifiers)]:
        return exact
    edited = [at for at, record in enumerate(records) if old and _could_be_edit(old, record)]
    return edited if len(edited) == 1 else []


def _could_be_edit(old: Record, new: Record) -> bool:
    before, after = sorted((text_key(old.work.title), text_key(new.work.title)), key=len)
    is_alike = fuzz.ratio(before, after) >= EDITED_TITLE or after.startswith(before or " ")
    return is_alike and (old.source, old.work.year) == (new.source, new.work.year) and not new.key


def paper_checksums(titles: Sequence[str], ids: Sequence[str] = ()) -> tuple[int, ...]:
    """Gives the checksums of all that a decision may call a paper, and of its titles' ends."""
    names = [checksum(text_key(name)) for name in (*titles, *ids)]
    return *names, *[end for title in titles for end in _ends(title)]


def _ends(title: str) -> tuple[int, int]:
    key = text_key(title)
    return checksum(f"{key[:TITLE_END]}…"), checksum(f"…{key[-TITLE_END:]}")


def signed_on(paper: str, signatures: Mapping[int, PersonMention]) -> list[int]:
    """Gives those of one name's signatures that are on the paper with that id or title.

    If no paper has the title any more, it means the only one that still begins or ends like it.
    """
    wanted = checksum(text_key(paper))
    exact = [at for at, m in signatures.items() if wanted in m.paper_checksums]
    ends = set(_ends(paper))
    edited = [at for at, m in signatures.items() if ends.intersection(m.paper_checksums)]
    return exact or (edited if len(edited) == 1 else [])
