"""The entries of the BibTeX sources as their authors wrote them, from the stored copies."""

import re
from dataclasses import dataclass, field
from functools import cache

from kg.clean.privacy import without_secrets
from kg.clean.text import clean_text, ignore
from kg.export.bibtex import Entry, braced
from kg.ingest.fetching import stored_content
from kg.jobs.bibliography.own_file import OwnFile
from kg.jobs.bibliography.patching import Edit, Layout
from kg.model import Record
from kg.readers.bibtex import syntax
from kg.readers.bibtex.context import Folder, survey_of
from kg.readers.bibtex.inheritance import inherit
from kg.readers.bibtex.scope import REPEATABLE, Scope
from kg.readers.decoding import decode
from kg.readers.detection import split_by_format
from kg.readers.draft import Draft
from kg.readers.source import Source
from kg.store import manifest
from kg.store.copies import Copies
from kg.store.index import with_line
from kg.view.state import View

MARK = "\uffff"  # Surrounds the names of undefined macros. No real text has this character.
ENCODING_NOTE = re.compile(r"(?im)^% *(?:!.*)?encoding\b.*$")  # A merged export is in UTF-8.


@dataclass(eq=False)
class Original:
    """One BibTeX entry as it stands in its source, with the macros and comment that it needs."""

    source: str
    text: str = field(repr=False)  # Of its whole file.
    entry: Entry
    parsed: syntax.Entry
    scope: Scope
    strings: dict[str, str]  # The `@string`s that it uses, each with its value here.
    comment: str  # Whatever stands before it.
    record: Record | None = None  # An `@xdata` or a `@set` has none.
    path: str = ""  # Of its publication.

    def edits(self, new: Entry) -> list[Edit]:
        return list(Layout(self.text, self.parsed).edits(self.entry, new))

    def inherited(self) -> dict[str, str]:
        """Gives the LaTeX of the fields that it takes from its `crossref` and `xdata`."""
        fields = self.scope.fields(self.parsed, ignore)
        inherit(self.parsed.type, fields, self.scope, Draft(None))
        return {name: text for name, text in fields.items() if name not in self.entry.fields}


@dataclass
class File:
    head: str = ""  # The text before its first entry or definition.
    tail: str = ""
    preambles: list[str] = field(default_factory=list)
    originals: list[Original] = field(default_factory=list)
    strings: dict[str, str] = field(default_factory=dict)  # Those that it defines.
    unread: list[str] = field(default_factory=list)  # The keys of its broken entries.


class Originals:
    """`files` has the BibTeX sources by name."""

    def __init__(self, view: View, names: frozenset[str]) -> None:
        """If there are `names`, the other sources only lend their macros and parents."""
        self._view, self._text = view, cache(self._decoded)
        self._parsed = cache(lambda source: list(syntax.entries(self._text(source))))
        self._folder, self._content = cache(self._surveyed), cache(self._stored)
        self._stats = view.index.source_stats()
        self._sources = {
            source.name: source
            for source in view.manifest.stored
            if "BibTeX" in self._stats[source.name].formats
        }
        wanted = (s for s in self._sources.values() if not names or s.name in names)
        self.files = {s.name: self._file(s) for s in wanted if self._content(s) is not None}

    def own_file(self, name: str) -> OwnFile | None:
        """Gives a source's file, if it holds BibTeX alone and its copy is there."""
        if name not in self.files or len(self._stats[name].formats) > 1:
            return None
        source = self._sources[name]
        return OwnFile(self._content(source) or b"", source.encoding, self._text(source))

    def _stored(self, source: manifest.Source) -> bytes | None:
        if (content := stored_content(source, Copies(self._view.folder))) is None:
            lack = "its stored copy is missing or damaged, so its entries are written anew"
            self._view.progress(f"{source.name}: {lack}", 0, -1)
        return content

    def _decoded(self, source: manifest.Source) -> str:
        """Gives a source's text, or only its BibTeX if it mixes several formats."""
        text = decode(self._content(source) or b"", source.encoding)[0]
        sections = split_by_format(text)
        return text if len(sections) == 1 else sections.get("BibTeX", "")

    def _surveyed(self, folder: str) -> Folder:
        """Collects the macros and parents that the BibTeX files of one folder share."""
        inside = (s for s in self._sources.values() if (s.folder or s.name) == folder)
        surveys = {source.name: survey_of(self._parsed(source)) for source in inside}
        for survey in surveys.values():  # An export keeps the macros that nothing uses too.
            survey.uses.macros.update(name for name, _, _ in survey.macros)
        return Folder({name: [survey] for name, survey in surveys.items()})

    def _file(self, stored: manifest.Source) -> File:
        """Divides a source into entries, macros, preambles and comments, with each entry's record.

        An entry that cannot be parsed becomes a comment.
        """
        # In a slice or a scraped page, what stands between the entries is not ours to keep.
        is_whole = len(self._stats[stored.name].formats) == 1 and not stored.slice
        text = self._text(stored)
        source, parsed = Source(text), self._parsed(stored)
        context = self._folder(stored.folder or stored.name).context(stored.name, 0)
        scope, marking = Scope(context), Scope(context, MARK)
        placed = map(with_line, self._view.index.records_in(stored.name))
        records = {(r.line, r.key): (r, path) for r, path in placed if isinstance(r, Record)}
        file, comments, read_to = File(), list[str](), 0
        for entry, after in zip(parsed, [*parsed[1:], None], strict=False):
            comments.append(ENCODING_NOTE.sub("", text[read_to : entry.position]))
            if not read_to:
                file.head = comments.pop().strip() if is_whole else ""
            read_to = entry.end or (after.position if after else len(text))
            try:
                if entry.error:
                    raise syntax.ExpansionError
                if entry.type == "preamble":
                    file.preambles.append(text[entry.position : read_to].strip())
                elif entry.type == "string":
                    names = [name for name, _ in entry.fields]
                    file.strings = _strings(names, marking, entry.position + 1) | file.strings
                else:
                    key = without_secrets(clean_text(entry.key))
                    record, path = records.get((source.line_at(entry.position), key), (None, ""))
                    if record or not stored.slice:
                        written = Entry(entry.type, entry.key, _fields(entry))
                        strings = _strings(_macros(entry), marking, entry.position)
                        comment = _as_paragraphs(comments) if is_whole else ""
                        parts = written, entry, scope, strings, comment, record, path
                        file.originals.append(Original(stored.name, text, *parts))
                        comments.clear()
            except syntax.ExpansionError:
                comments.append(commented_out(text[entry.position : read_to]))
                if is_whole:
                    file.unread.append(entry.key or entry.type)
        file.tail = _as_paragraphs([*comments, text[read_to:]]) if is_whole else ""
        return file


def _fields(entry: syntax.Entry) -> dict[str, str]:
    """Gives each field's value as BibTeX text. A repeated field is treated as the reader does."""
    fields: dict[str, str] = {}
    has_two_titles = sum(name == "title" for name, _ in entry.fields) > 1
    for name, pieces in entry.fields:
        value = " # ".join(
            piece.name if isinstance(piece, syntax.Macro) else braced(piece)
            for piece in pieces or [""]
        )
        if fields.get(name, "{}") in ("{}", value):
            fields[name] = value
        elif name in REPEATABLE and name != "url" and not has_two_titles:
            fields[name] += f" # {{{REPEATABLE[name]}}} # {value}"
    return fields


def _macros(entry: syntax.Entry) -> list[str]:
    return [p.name for _, pieces in entry.fields for p in pieces if isinstance(p, syntax.Macro)]


def _strings(names: list[str], marking: Scope, position: int) -> dict[str, str]:
    """Gives the values of those macros that a file defines. A style may define the others."""
    values = {}
    for name in names:
        if (text := marking.macro(name, position)) != MARK + name + MARK:
            parts = enumerate(text.split(MARK))
            pieces = (part if at % 2 else part and braced(part) for at, part in parts)
            values[name.lower()] = " # ".join(filter(None, pieces)) or "{}"
    return values


def _as_paragraphs(comments: list[str]) -> str:
    """Joins the texts that stand between two entries, which an export puts back there."""
    return "\n\n".join(filter(None, map(str.strip, comments)))


def commented_out(text: str) -> str:
    """BibTeX knows no comments, and takes every "@" for the start of an entry."""
    return "\n".join(f"% {line}".rstrip() for line in text.strip().replace("@", "(at)").split("\n"))
