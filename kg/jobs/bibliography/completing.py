"""Changes an entry only where its publication says more than the entry does, or something else."""

import re
from enum import Enum, auto

from msgspec.structs import replace

from kg.clean.latex import from_latex, to_latex
from kg.clean.text import excerpt, text_key, words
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
BIBLATEX = {"date", "journaltitle"}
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
UNKEPT = {"authors", "editor", "keywords", "month"}  # Another entry's wording of them is no loss.
BRACED = re.compile(r"\{[^{}]*\}")


class Reach(Enum):
    """What may change in an entry."""

    ALL = auto()
    CITED = auto()  # What a citation shows.
    FIXED = auto()  # What the user has corrected.


class Completion:
    """An original with what its publication adds. `changes` says in words what is new."""

    def __init__(self, original: Original) -> None:
        self.type, self.fields = original.entry.type, dict(original.entry.fields)
        self.changes: list[str] = []
        self._original = original
        self._is_biblatex = not BIBLATEX.isdisjoint(self.fields)

    def complete(
        self, publication: Publication, cited: Publication, reach: Reach, is_outranked: bool
    ) -> None:
        """Fills the gaps, and if a better source has outranked the entry, corrects it.

        `cited` is the publication with the user's corrected names of people and journals.
        """
        if not (record := self._original.record):
            return
        own = Citation.of(replace(publication, work=record.work), with_extras=True)
        self._mend_names(own)
        if cited.work == record.work:
            return
        merged = Citation.of(cited, with_extras=True)
        forced = _fixed(publication, cited)
        if own.work.kind is not merged.work.kind:
            may_change = is_outranked or own.work.kind is Kind.MISC
            if "kind" in forced or (may_change and reach is not Reach.FIXED):
                self.changes.append(f"type ({self.type} → {merged.work.kind})")
                self.type = merged.work.kind
                forced.add("venue")
            else:  # The volume and pages of a journal's version are not those of this one.
                reach = Reach.FIXED
        if "authors" not in forced:
            merged = merged._replace(work=_with_own_spellings(merged.work, own.work))
        self._update(own, merged, forced, reach, is_outranked)
        if merged.is_retracted and not own.is_retracted:
            note = self.fields.get("note", "{}")
            self.fields["entrysubtype"] = bibtex.braced(merged.work.genre)
            self.fields["note"] = bibtex.braced(bibtex.with_retraction(_text(note)))
            self.changes.append("marked as retracted")
        for name, text in (
            bibtex.other_fields(merged, with_bibtex=False) if reach is Reach.ALL else ()
        ):
            self.fields.setdefault(name, bibtex.braced(text))

    def _update(
        self, own: Citation, merged: Citation, forced: set[str], reach: Reach, is_outranked: bool
    ) -> None:
        old, new = bibtex.modelled_fields(own), bibtex.modelled_fields(merged)
        if "booktitle" in new and new["booktitle"] != old.get("booktitle"):
            new["booktitle"] = to_latex(merged.work.full_venue)
        for name in (name for name in old if name not in new):
            if LABELS.get(name, name) in forced:
                self.changes += [f"{n} removed" for n in _names(name) if self.fields.pop(n, None)]
        for name, text in new.items():
            label = LABELS.get(name, name)
            if text == old.get(name) or name in NEVER_ADDED:
                continue
            is_wanted = reach is Reach.ALL or (reach is Reach.CITED and label in CITED)
            is_better = name not in old or _overrules(label, own.work, merged.work, is_outranked)
            if label in forced or (is_wanted and is_better):
                self._put(name, text, own.work)

    def absorb(self, other: Original, publication: Publication) -> None:
        """Takes the fields that would be lost with an entry for the same work."""
        corrected = {label for label, _ in publication.corrections}
        held = self._original.inherited() | self.fields
        for name, value in other.entry.fields.items():
            main = next((main for main, names in NAMES.items() if name in names), name)
            if (
                name in ("crossref", "xdata", "ids")
                or (label := LABELS.get(main, main)) in corrected
            ):
                continue
            ours = next((held[each] for each in _names(main) if each in held), "")
            is_modelled = label in LABELLED or label in CITED or name == "subtitle"
            if not is_modelled or (
                not ours and other.entry.type == self.type and name != "subtitle"
            ):
                keep_beside(self.fields, name, value)
            elif label not in UNKEPT and _key(value) not in _key(ours + held.get("title", "")):
                keep_beside(self.fields, f"{name}2", value)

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
        was, self.fields[target] = self.fields.get(target), bibtex.value_of(name, text)
        shown = (excerpt(from_latex(each)) for each in (was or "", text))
        self.changes.append(f"{target} ({' → '.join(shown)})" if was else f"{target} added")


def _names(name: str) -> tuple[str, ...]:
    return NAMES.get(name, (name, name))


def _text(value: str) -> str:
    return value[1:-1] if value.startswith("{") and " # " not in value else ""


def _key(value: str) -> str:
    return text_key(from_latex(value))


def _fixed(publication: Publication, cited: Publication) -> set[str]:
    """Gives the labels of the fields that the user has corrected."""
    renamed = (
        n for n in ("authors", "venue") if getattr(publication.work, n) != getattr(cited.work, n)
    )
    return {*renamed, *(label for label, _ in publication.corrections)}


def _with_own_spellings(merged: Work, own: Work) -> Work:
    """Keeps each name that the other sources only write without its accents or capitals."""
    spelled = {words(str(each.name)): each for each in own.authors if not str(each.name).isascii()}
    return replace(
        merged, authors=tuple(spelled.get(words(str(a.name)), a) for a in merged.authors)
    )


def _overrules(label: str, own: Work, merged: Work, is_outranked: bool) -> bool:
    """Tells whether the merged value is fuller, or is a better source's and says something else."""
    if label not in CORRECTED:
        return False
    differs = LABELLED[label].conflicts(own, merged)
    return (differs and is_outranked) or (not differs and label not in ("title", "venue"))
