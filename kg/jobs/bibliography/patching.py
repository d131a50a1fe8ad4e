"""Changes an entry in its own text, so that all else stays as its author wrote it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kg.export.bibtex import Entry
from kg.readers.bibtex import syntax

COMMA = re.compile(r"\s*,")
LINE_END = re.compile(r"[ \t]*(?:%.*)?(?=\n)")


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """Gives the text from `start` to `end` with the edits, which lie in there."""
    pieces: list[str] = []
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        pieces += text[start : edit.start], edit.text
        start = max(start, edit.end)
    return "".join([*pieces, text[start:end]])


class Layout:
    """How one entry is written in a text."""

    def __init__(self, text: str, parsed: syntax.Entry) -> None:
        self._text, self._parsed = text, parsed
        self._spans = [
            (name, span) for (name, _), span in zip(parsed.fields, parsed.spans, strict=True)
        ]

    def edits(self, old: Entry, new: Entry) -> Iterator[Edit]:
        """Yields what turns the entry that the text has into another."""
        head = syntax.START.match(self._text, self._parsed.position)
        assert head
        if new.type != old.type:
            yield Edit(*head.span(1), _in_case_of(head[1], new.type))
        if new.key != old.key:
            yield self._with_key(head.end(), old.key, new.key)
        kept: dict[str, syntax.Span] = {}
        for name, span in self._spans:
            if new.fields.get(name) == old.fields[name]:
                kept.setdefault(f"{name} {span}", span)
            elif name in new.fields and name not in kept:
                kept[name] = span
                yield Edit(span.value, span.end, self._delimited(new.fields[name], span))
            else:  # A repeated field is part of the first one's value.
                yield self._without(span)
        added = {name: value for name, value in new.fields.items() if name not in old.fields}
        if added:
            yield from self._with_fields(added, list(kept.values()), head.end())

    def _with_key(self, start: int, old: str, new: str) -> Edit:
        """Gives the edit that replaces the entry's key, and adds the comma if that is missing."""
        if old:
            start = self._text.index(old, start)
        has_comma = COMMA.match(self._text, start + len(old))
        return Edit(start, start + len(old), new if has_comma else f"{new},")

    def _without(self, span: syntax.Span) -> Edit:
        """Gives the edit that removes a field with its comma, and its line if it has one alone."""
        text, comma = self._text, COMMA.match(self._text, span.end)
        before = re.search(r"\n?[ \t]*\Z", text[max(0, span.name - 200) : span.name])
        assert before
        end = comma.end() if comma and "\n" not in comma[0] else span.end
        start = span.name - len(before[0])
        if comma and "\n" in comma[0] and text[start - 1] == ",":  # Commas lead the lines.
            return Edit(len(text[: start - 1].rstrip(" \t").removesuffix("\n")), span.end)
        if before[0].startswith("\n") and text[end : end + 1] not in ("\n", ""):
            # Something follows on its line, and must not end up behind a comment.
            return Edit(span.name, end + (text[end] == " "))
        return Edit(start, end)

    def _with_fields(
        self, added: dict[str, str], kept: list[syntax.Span], start: int
    ) -> Iterator[Edit]:
        """Yields the edits that add fields after the last one that stays, in the entry's layout."""
        text = self._text
        if not kept:
            at = self._spans[0][1].name if self._spans else self._parsed.end - 1
            lead = "" if self._spans or "," in text[start:at] else ","
            yield Edit(at, at, lead + "".join(f" {n} = {v}," for n, v in added.items()))
            return
        last = kept[-1]
        lead = text[text.rfind("\n", 0, last.name) + 1 : last.name]
        is_own_line = not lead.strip(" \t,")
        fields = [self._field(name, value, kept) for name, value in added.items()]
        comma = COMMA.match(text, last.end)
        end = LINE_END.match(text, comma.end() if comma and "\n" not in comma[0] else last.end)
        if is_own_line and "," in lead:
            yield Edit(last.end, last.end, "".join(f"\n{lead}{field}" for field in fields))
        elif is_own_line and end and not (comma and "\n" in comma[0]):
            yield Edit(last.end, last.end, "" if comma else ",")
            lines = ",".join(f"\n{lead}{field}" for field in fields)
            yield Edit(end.end(), end.end(), lines + ("," if comma else ""))
        else:
            gap = f"\n{lead}" if is_own_line else " "
            yield Edit(last.end, last.end, "".join(f",{gap}{field}" for field in fields))

    def _field(self, name: str, value: str, models: list[syntax.Span]) -> str:
        """Writes a field in the case, alignment and delimiters of the others."""
        labels = [self._text[span.name : span.value] for span in models]
        cased_name = _in_case_of(re.split(r"[\s=]", labels[0])[0], name)
        _, before, after = re.split(r"(\s*)=", labels[-1], maxsplit=1)
        after = after if after.isspace() and "\n" not in after else " " * bool(after)
        values_line_up = len(set(map(len, labels))) == 1
        if values_line_up and len({len(label.rstrip(" \t=")) for label in labels}) > 1:
            width = len(labels[-1])
            if len({label.index("=") for label in labels}) == 1:
                before = " " * max(width - len(after) - 1 - len(cased_name), 1)
            else:
                after = " " * max(width - len(before) - 1 - len(cased_name), 1)
        texts = [span for span in models if self._text[span.value] in '{"']
        usual = Counter(self._text[span.value] for span in texts).most_common(1)
        model = next((span for span in texts if self._text[span.value] == usual[0][0]), models[0])
        return f"{cased_name}{before}={after}{self._delimited(value, model)}"

    def _delimited(self, value: str, model: syntax.Span) -> str:
        """Gives a braced value in the model's quotes, or bare if both are numbers."""
        written, inner = self._text[model.value : model.end], value[1:-1]
        if not value.startswith("{") or " # " in value:
            return value
        if written.isdecimal() and inner.isdecimal():
            return inner
        return f'"{inner}"' if written.startswith('"') and _may_be_quoted(inner) else value


def _may_be_quoted(latex: str) -> bool:
    """Tells whether a value can stand in quotes: it has no quote outside braces."""
    return '"' not in re.sub(syntax.NESTED, "", latex)


def _in_case_of(model: str, name: str) -> str:
    """Gives the name in capitals, or capitalised, if the model is written so."""
    return name.upper() if model.isupper() else name.capitalize() if model[:1].isupper() else name
