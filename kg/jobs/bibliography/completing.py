"""Changes an entry only where its publication says more than the entry does, or something else."""

import re
from enum import Enum, auto

from msgspec.structs import replace

from kg.clean.latex import from_latex, to_latex
from kg.clean.text import text_key
from kg.export import bibtex
from kg.export.citation import Citation
from kg.jobs.bibliography.originals import Original, keep_beside
from kg.model import Kind, Publication, Work
from kg.model.fields import LABELLED

# The names under which an entry may have each field. biblatex's own comes second.
NAMES = {
    "journal": ("journal", "journaltitle"), "year": ("year", "date"),
    "address": ("address", "location"), "school": ("school", "institution"),
    "archiveprefix": ("archiveprefix", "eprinttype"), "author": ("author", "author", "authors"),
    "editor": ("editor", "editor", "editors"), "number": ("number", "number", "issue"),
    "keywords": ("keywords", "keywords", "keyword"), "language": ("language", "language", "langid"),
}  # fmt: skip
BIBLATEX = {"date", "journaltitle", "location"}
# BibTeX's names for the model's fields, where they differ.
LABELS = {
    "author": "authors", "journal": "venue", "booktitle": "venue", "howpublished": "venue",
    "number": "issue", "institution": "publisher",
}  # fmt: skip
# Another record may overrule these. Each source words the others its own way.
CORRECTED = {
    "title", "authors", "year", "venue", "volume", "issue", "pages", "doi", "abstract", "keywords",
}  # fmt: skip
# What a manuscript's entry takes from other sources.
CITED = CORRECTED - {"abstract", "keywords"} | {"editor", "publisher", "school", "edition"}
NEVER_ADDED = {"entrysubtype", "authororder", "accession"}
BRACED = re.compile(r"\{[^{}]*\}")


class Reach(Enum):
    """What may change in an entry."""

    ALL = auto()
    CITED = auto()  # What a citation shows.
    FIXED = auto()  # What the user has corrected.


class Completion:
    """An original with what its publication adds. `changed` has the names of the new values."""

    def __init__(self, original: Original) -> None:
        self.type, self.fields = original.entry.type, dict(original.entry.fields)
        self.changed: list[str] = []
        self._original = original
        self._is_biblatex = not BIBLATEX.isdisjoint(self.fields)

    def complete(self, publication: Publication, cited: Publication, reach: Reach) -> None:
        """`cited` is the publication with the user's corrected names of people and journals."""
        if not (record := self._original.record):
            return
        own = Citation.of(replace(publication, work=record.work), with_extras=True)
        self._mend_names(own)
        if cited.work == record.work:
            return
        merged = Citation.of(cited, with_extras=True)
        old, new = bibtex.modelled_fields(own), bibtex.modelled_fields(merged)
        forced = {label for label, _ in publication.corrections}
        if publication.work.authors != cited.work.authors:
            forced.add("authors")
        may_change_kind = reach is not Reach.FIXED or "kind" in forced
        if is_other_kind := may_change_kind and own.work.kind is not merged.work.kind:
            self.type = merged.work.kind
            self.changed.append("type")
        if is_other_kind or cited.work.venue != publication.work.venue:
            forced.add("venue")
        if merged.work.container and "venue" not in forced and "booktitle" in new:
            new["booktitle"] = to_latex(merged.work.full_venue)
        for name in (name for name in old if name not in new):
            if LABELS.get(name, name) in forced:
                self._remove(name)
        for name, text in new.items():
            label = LABELS.get(name, name)
            if text == old.get(name) or name in NEVER_ADDED:
                continue
            is_wanted = reach is Reach.ALL or (reach is Reach.CITED and label in CITED)
            is_better = name not in old or _overrules(label, own.work, merged.work)
            if label in forced or (is_wanted and is_better):
                self._put(name, text, own.work)
        if merged.is_retracted and not own.is_retracted:
            note = self.fields.get("note", "{}")
            self.fields["entrysubtype"] = bibtex.braced(merged.work.genre)
            self.fields["note"] = bibtex.braced(bibtex.with_retraction(_text(note)))
            self.changed.append("retraction")
        for name, text in (
            bibtex.other_fields(merged, with_bibtex=False) if reach is Reach.ALL else ()
        ):
            self.fields.setdefault(name, bibtex.braced(text))

    def absorb(self, other: Original, publication: Publication) -> None:
        """Takes the fields that would be lost with an entry for the same work."""
        corrected = {label for label, _ in publication.corrections}
        is_same_kind = not other.record or other.record.work.kind is publication.work.kind
        inherited = self._original.inherited()
        for name, value in other.entry.fields.items():
            main = next((main for main, names in NAMES.items() if name in names), name)
            label = LABELS.get(main, main)
            if name in ("crossref", "xdata", "ids", "subtitle") or label in corrected:
                continue
            if label not in LABELLED and label not in CITED:
                keep_beside(self.fields, name, value)
            elif is_same_kind and not any(n in self.fields or n in inherited for n in _names(main)):
                self.fields[name] = value

    def _mend_names(self, own: Citation) -> None:
        """Writes out the lists that BibTeX would misread, such as "Ana Lund, Bo Ek, Cy Dal"."""
        for name, signed in (("author", own.work.authors), ("editor", own.editors)):
            text = _text(self.fields.get(name, ""))
            while "{" in text and (flat := BRACED.sub("x", text)) != text:
                text = flat
            names = [each.strip() for each in re.split(r"(?i)(?:^|\s)and(?=\s|$)", text)]
            is_broken = any(n.count(",") > 2 or n[-1:] in ",;" for n in names if "=" not in n)
            is_literal = (
                self.fields.get(name, "").startswith("{") and " # " not in self.fields[name]
            )
            if (
                signed
                and text
                and is_literal
                and (is_broken or (len(signed) > len(names) and "(" not in text))
            ):
                self._put(name, bibtex.modelled_fields(own)[name], own.work)

    def _remove(self, name: str) -> None:
        self.changed += [each for each in _names(name) if self.fields.pop(each, None)]

    def _put(self, name: str, text: str, own: Work) -> None:
        names = _names(name)
        target = next((n for n in names if n in self.fields), names[self._is_biblatex])
        if name == "month" and ("date" in self.fields or "month" in self.fields):
            return
        if name == "title":
            self.fields.pop("subtitle", None)
            chapter = from_latex(self.fields.get("chapter", ""))
            if own.kind is Kind.INCOLLECTION and text_key(chapter) == text_key(own.title) != "":
                target = "chapter"
        if name == "keywords" and ";" not in self.fields.get(target, "") and "," not in text:
            text = text.replace(";", ",")
        self.fields[target] = bibtex.value_of(name, text)
        self.changed.append(target)


def _names(name: str) -> tuple[str, ...]:
    return NAMES.get(name, (name, name))


def _text(value: str) -> str:
    return value[1:-1] if value.startswith("{") and " # " not in value else ""


def _overrules(label: str, own: Work, merged: Work) -> bool:
    """Tells whether the merged value says more or else, and is not just worded differently."""
    if label in ("title", "venue"):
        return LABELLED[label].conflicts(own, merged)
    return label in CORRECTED or (label == "editor")
