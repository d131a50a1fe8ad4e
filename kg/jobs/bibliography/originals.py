"""The entries of the BibTeX sources as their authors wrote them, from the stored copies."""

import re
from dataclasses import dataclass, field
from functools import cache

from kg.clean.privacy import without_secrets
from kg.clean.text import clean_text, ignore
from kg.export.bibtex import Entry, braced
from kg.ingest.fetching import stored_content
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

MARK = "\uffff"  # No text has it.
ENCODING_NOTE = re.compile(r"(?im)^% *(?:!.*)?encoding\b.*$")  # An export is in UTF-8.


@dataclass(eq=False)
class Original:
    source: str
    entry: Entry
    parsed: syntax.Entry
    scope: Scope
    comment: str  # Whatever stands before it.
    record: Record | None = None  # An `@xdata` or a `@set` has none.
    path: str = ""  # Of its publication.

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
    macros: list[str] = field(default_factory=list)  # The names that it defines.


class Originals:
    """`files` has the sources by name, and `strings` the `@string`s that their entries may use."""

    def __init__(self, view: View) -> None:
        self._view, self._text = view, cache(self._decoded)
        self._parsed = cache(lambda source: list(syntax.entries(self._text(source))))
        self._folder = cache(self._surveyed)
        self.strings: dict[str, str] = {}
        stats = view.index.source_stats()
        bibtex = [s for s in view.manifest.stored if "BibTeX" in stats[s.name].formats]
        self._contents = {source: stored_content(source, Copies(view.folder)) for source in bibtex}
        self._sources = [source for source in bibtex if self._contents[source] is not None]
        for source in (source for source in bibtex if source not in self._sources):
            lack = "its stored copy is missing or damaged, so its entries are written anew"
            view.progress(f"{source.name}: {lack}", 0, -1)
        self.files = {s.name: self._file(s, stats[s.name].formats) for s in self._sources}

    def _decoded(self, source: manifest.Source) -> str:
        return split_by_format(decode(self._contents[source] or b"", source.encoding)[0])["BibTeX"]

    def _surveyed(self, folder: str) -> Folder:
        inside = (source for source in self._sources if (source.folder or source.name) == folder)
        return Folder({source.name: [survey_of(self._parsed(source))] for source in inside})

    def _file(self, stored: manifest.Source, formats: list[str]) -> File:
        is_whole = len(formats) == 1 and not stored.slice  # Else the rest is not ours to keep.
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
                    for name, _ in entry.fields:
                        self._macro(name, marking, entry.position + 1)
                        file.macros.append(name)
                else:
                    key = without_secrets(clean_text(entry.key))
                    record, path = records.get((source.line_at(entry.position), key), (None, ""))
                    if record or not stored.slice:
                        written = Entry(entry.type, entry.key, self._fields(entry, marking))
                        comment = _joined(comments) if is_whole else ""
                        file.originals.append(
                            Original(stored.name, written, entry, scope, comment, record, path)
                        )
                        comments.clear()
            except syntax.ExpansionError:
                comments.append(_commented_out(text[entry.position : read_to]))
        file.tail = _joined([*comments, text[read_to:]]) if is_whole else ""
        return file

    def _fields(self, entry: syntax.Entry, marking: Scope) -> dict[str, str]:
        fields: dict[str, str] = {}
        has_two_titles = sum(name == "title" for name, _ in entry.fields) > 1
        for name, pieces in entry.fields:
            value = " # ".join(
                self._macro(each.name, marking, entry.position)
                if isinstance(each, syntax.Macro)
                else braced(each)
                for each in pieces or [""]
            )
            if fields.get(name, "{}") in ("{}", value):
                fields[name] = value
            elif name in REPEATABLE and name != "url" and not has_two_titles:
                fields[name] += f" # {{{REPEATABLE[name]}}} # {value}"
            else:
                keep_beside(fields, name, value)
        return fields

    def _macro(self, name: str, marking: Scope, position: int) -> str:
        """Gives the macro, or else its value if the export defines it as another file does."""
        text = marking.macro(name, position)
        if text == MARK + name + MARK:  # The style may define it.
            return name
        parts = (
            part if at % 2 else part and braced(part) for at, part in enumerate(text.split(MARK))
        )
        value = " # ".join(filter(None, parts)) or "{}"
        return name if self.strings.setdefault(name.lower(), value) == value else value


def keep_beside(fields: dict[str, str], name: str, value: str) -> None:
    """Adds a field's value. A second one is named "note2", since an entry can have only one."""
    number, free = 1, name
    while fields.get(free, value) != value and value != "{}":
        number += 1
        free = f"{name}{number}"
    fields.setdefault(free, value)


def _joined(comments: list[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, comments)))


def _commented_out(text: str) -> str:
    """BibTeX knows no comments, and takes every "@" for the start of an entry."""
    return "\n".join(f"% {line}".rstrip() for line in text.strip().replace("@", "(at)").split("\n"))
