"""Looks up macros, commands and parent entries: in the entry's own file, then beside it."""

import calendar

from kg.clean.latex import is_known_command
from kg.clean.text import Report, ignore
from kg.readers.bibtex import commands
from kg.readers.bibtex.context import Context, Definitions, NeedsContextError
from kg.readers.bibtex.standard_macros import JOURNAL_COMMANDS, STYLE_STRINGS
from kg.readers.bibtex.syntax import (
    MAX_EXPANSION,
    MAX_MACRO_DEPTH,
    Entry,
    ExpansionError,
    Fields,
    Macro,
    Value,
)

MONTHS = {name.lower() for name in (*calendar.month_name, *calendar.month_abbr, "Sept")}
REPEATABLE = {"keywords": "; ", "keyword": "; ", "url": " ", "ee": " ", "author": " and "}
# A fault in any other field cannot reach the graph, so it is no problem; a repeated one is joined.
MODELLED = frozenset((
    "abstract", "address", "author", "authors", "booktitle", "chapter", "crossref", "date", "doi",
    "edition", "editor", "editors", "eprint", "eventtitle", "howpublished", "institution", "isbn",
    "issn", "issue", "journal", "journaltitle", "keyword", "keywords", "langid", "language",
    "location", "month", "number", "organization", "pages", "pmid", "publisher", "school", "series",
    "subtitle", "title", "type", "url", "volume", "xdata", "xref", "year", "archiveprefix",
    "eprinttype", "entrysubtype", "accession", "unique-id", "shortjournal", "fjournal",
))  # fmt: skip
VERBATIM = ("url", "doi", "eprint")
NO_YEAR = ("-1", "0", "0000")  # What Aigaion and other managers write for an unknown year.


def _conflict_message(what: str, used: Definitions, other: Definitions) -> str:
    return f"{what} differs in '{used.name}' and '{other.name}'; used the first, so make them agree"


def _has_two_titles(fields: Fields) -> bool:
    """Tells whether two works ran together in an entry, so that their authors must stay apart."""
    return len({tuple(value) for name, value in fields if name == "title"}) > 1


class Scope:
    """The definitions that some entries can use."""

    def __init__(self, context: Context | None, mark: str = "") -> None:
        """Makes a scope. If `context` is None, a look-up that needs it raises NeedsContextError.

        `mark` is put around each macro that no file defines, which is then left unexpanded.
        """
        self._context, self._mark = context, mark
        self.own = context.own if context else Definitions("")
        self._name_facts = frozenset(context.name_facts if context else ())
        self._expanded: dict[tuple[str, str, int], tuple[str, list[str]]] = {}

    @property
    def _neighbours(self) -> list[Definitions]:
        return self._required_context().neighbours

    def _required_context(self) -> Context:
        if self._context is None:
            raise NeedsContextError
        return self._context

    def __contains__(self, name_fact: object) -> bool:
        """Tells whether the folder's names yield a fact, such as "given ola"."""
        return bool(self._required_context()) and name_fact in self._name_facts

    def has_own_entry(self, key: str) -> bool:
        return key.lower() in self._required_context().own.entries

    def fields(self, entry: Entry, report: Report) -> dict[str, str]:
        """Gives an entry's fields, with macros expanded and repeats joined."""
        return self._fields(entry.fields, self.own, entry.position, report)

    def _fields(
        self, written: Fields, file: Definitions, at: int, report: Report
    ) -> dict[str, str]:
        """Gives the text of each field, as expanded at position `at` of a file.

        A repeated field is joined if it may hold a list. Otherwise the first value is kept.
        """
        fields: dict[str, str] = {}
        repeatable = {} if _has_two_titles(written) else REPEATABLE
        for name, value in written:
            text = self._expand(value, file, at, report if name in MODELLED else ignore, 0)
            if "\\" in text and name in MODELLED and name not in VERBATIM:
                text = self._with_commands_expanded(name, text)
            if not fields.get(name):
                fields[name] = text
            elif not text or text == fields[name]:
                continue
            elif name in repeatable or name not in MODELLED:
                fields[name] += REPEATABLE.get(name, "; ") + text
            else:
                report(f"the field '{name}' is repeated; kept the first, so remove the wrong one")
        if fields.get("year") in NO_YEAR:
            del fields["year"]
        return fields

    def macro(self, name: str, position: int) -> str:
        """Gives the text for which a macro stands at a position in the file."""
        return self._macro(name, self.own, position, ignore, 0)

    def parent(self, key: str, report: Report) -> tuple[str, dict[str, str]] | None:
        """Gives the type and the fields of the entry with that key, or None if no file has it."""
        key = key.strip().lower()
        files = [self.own] if key in self.own.entries else self._neighbours
        candidates = [(file, file.entries[key]) for file in files if key in file.entries]
        if not candidates:
            return None
        file, (position, parent) = candidates[0]
        if others := [where for where, (_, other) in candidates if other.fields != parent.fields]:
            report(_conflict_message(f"crossref '{key}'", file, others[0]))
        # Its faults are reported at its own line.
        return parent.type, self._fields(parent.fields, file, position, ignore)

    def _with_commands_expanded(self, field: str, text: str) -> str:
        """Gives a field's text with the preambles' commands, or a journal's command, expanded."""
        if field in ("journal", "journaltitle", "booktitle", "series"):
            name = text.strip("{} \n").removeprefix("\\")
            if name in JOURNAL_COMMANDS and name not in self.own.commands:
                return JOURNAL_COMMANDS[name]
        return commands.expand(text, self._command)

    def _command(self, name: str) -> commands.Command | None:
        """Gives a LaTeX command's definition from this file or else a neighbour, or None."""
        local = self.own.commands.get(name)
        if is_known_command(name):  # A preamble's \url is a stand-in for the real one.
            return local if local and not local.argument_count else None
        if local:
            return local
        return next(
            (file.commands[name] for file in self._neighbours if name in file.commands), None
        )

    def _expand(self, value: Value, file: Definitions, at: int, report: Report, depth: int) -> str:
        """Gives a value as one text, with its macros expanded and its pieces joined."""
        if len(value) == 1 and isinstance(value[0], str):
            return value[0]
        pieces, size = [], 0
        for piece in value:
            if isinstance(piece, Macro):
                piece = self._macro(piece.name, file, at, report, depth)
            pieces.append(piece)
            size += len(piece)
            if size > MAX_EXPANSION:
                raise ExpansionError(f"a macro expands to over {MAX_EXPANSION:,} characters")
        return "".join(pieces)

    def _macro(self, word: str, file: Definitions, at: int, report: Report, depth: int) -> str:
        """Gives the text of a macro that is used at position `at` of a file.

        That file's definition wins, then another file's, then a standard style's. An undefined
        macro is reported, and stands for its own name.
        """
        name = word.lower()
        if name in MONTHS and name not in file.macros:
            return self._mark + word + self._mark
        if depth > MAX_MACRO_DEPTH:
            cause = f"is defined in terms of itself, or through over {MAX_MACRO_DEPTH} others"
            raise ExpansionError(f"the macro '{word}' {cause}")
        files = [file] if name in file.macros else [self.own, *self._neighbours]
        where = at if name in file.macros else float("inf")
        candidates = [
            (defining_file, definition)
            for defining_file in files
            if (definition := defining_file.macro(name, where))
        ]
        if not candidates and self._mark:
            return self._mark + word + self._mark
        if not candidates and name in STYLE_STRINGS:
            return STYLE_STRINGS[name]
        if not candidates:
            advice = "correct it, or add the file with its @string"
            report(f"the macro '{word}' is not defined; kept its name, so {advice}")
            return " and " if name == "and" else word
        file, (position, value) = candidates[0]
        if (cache_key := (file.name, name, position)) not in self._expanded:
            repairs: list[str] = []
            if others := [
                defining_file for defining_file, (_, other) in candidates if other != value
            ]:
                repairs.append(_conflict_message(f"the macro '{name}'", file, others[0]))
            text = self._expand(value, file, position, repairs.append, depth + 1)
            self._expanded[cache_key] = text, list(dict.fromkeys(repairs))
        text, repairs = self._expanded[cache_key]
        for repair in repairs:
            report(repair)
        return text
