"""Changes an entry only where its publication says more than the entry does, or something else."""

import re
from enum import Enum, auto

from msgspec.structs import replace

from kg.clean.latex import from_latex
from kg.clean.spellings import could_be_same
from kg.clean.text import excerpt, text_key, words
from kg.export import bibtex
from kg.export.citation import Citation
from kg.export.latex import typeset
from kg.jobs.bibliography.names import rewritten
from kg.jobs.bibliography.originals import Original, commented_out
from kg.kinds import PUBLICATIONS
from kg.model import Kind, Name, Publication, Record, Work
from kg.model.fields import LABELLED
from kg.readers.bibtex.syntax import NESTED
from kg.resolve.publications.fuse import corrected, fuse
from kg.view.state import View

# The names under which an entry may have each field. biblatex's own comes second.
NAMES = {
    "journal": ("journal", "journaltitle"), "year": ("year", "date"),
    "address": ("address", "location"), "school": ("school", "institution"),
    "archiveprefix": ("archiveprefix", "eprinttype"), "author": ("author", "author", "authors"),
    "editor": ("editor", "editor", "editors"), "number": ("number", "number", "issue"),
    "keywords": ("keywords", "keywords", "keyword"), "language": ("language", "language", "langid"),
}  # fmt: skip
VENUES = ("journal", "journaltitle", "booktitle", "eventtitle", "howpublished")
BIBLATEX = {"date", "journaltitle"}
# BibTeX's names for the model's fields, where they differ.
LABELS = {
    "author": "authors", "journal": "venue", "booktitle": "venue", "howpublished": "venue",
    "journaltitle": "venue", "eventtitle": "venue", "editor": "editors",
    "number": "issue", "institution": "publisher",
}  # fmt: skip
# Another record may overrule these. Each source words the others its own way.
CORRECTED = {
    "title", "authors", "year", "venue", "volume", "issue", "pages", "doi", "abstract", "keywords",
}  # fmt: skip
# What a manuscript's entry takes from other sources.
CITED = CORRECTED - {"abstract", "keywords"} | {"editors", "publisher", "school", "edition"}
NEVER_ADDED = {"entrysubtype", "authororder", "accession"}
UNKEPT = {"authors", "editors", "keywords", "month"}  # Another entry's wording of them is no loss.
WORD = re.compile(rf"((?:{NESTED}|\$[^$]*\$|[^\s{{}}])+)(\s*)")
# These say how one entry is filed, sorted or printed, and nothing of the work.
ABOUT_THE_ENTRY = re.compile(
    r"options|execute|presort|sort\w*|index\w*|label\w*|shorthand\w*|key|related\w*|entry\w+|xref"
    r"|crossref|xdata|owner|timestamp|(?:creation|modification)date|date-\w+|groups|bib(?:url|source)"
)


class Reach(Enum):
    """What may change in an entry."""

    ALL = auto()
    CITED = auto()  # What a citation shows.
    FIXED = auto()  # What the user has corrected.


def completed(
    view: View, original: Original, paper: Publication, sources: frozenset[str], is_parent: bool
) -> "Completion":
    """Gives an entry with the gaps filled and the errors corrected that its publication shows.

    With `sources`, their other entries are ignored and only what a citation shows may change. A
    `crossref` parent takes only the user's corrections.
    """
    new, record = Completion(original), original.record
    if not record:
        return new
    is_outranked = False
    if paper.records[1:]:
        records = view.records(paper)
        kept = [other for other in records if other.id == record.id or other.source not in sources]
        is_outranked = kept[0].trust > record.trust or (bool(sources) and kept[0].id != record.id)
        if len(kept) < len(records):
            paper = _as_told_by(paper, kept)
    reach = Reach.FIXED if is_parent else Reach.CITED if sources else Reach.ALL
    new.complete(paper, view.as_cited(paper), reach, is_outranked)
    return new


def _as_told_by(paper: Publication, records: list[Record]) -> Publication:
    """Gives a publication from some of its records, with the user's corrections."""
    fixable = PUBLICATIONS.fixable(paper)
    work = corrected(fuse(records), {label: fixable[label] for label, _ in paper.corrections})
    people = dict(zip((s.name for s in paper.work.authors), paper.authors, strict=False))

    def person(name: Name) -> str:
        alike = [path for known, path in people.items() if could_be_same(known, name)]
        return people.get(name) or (alike[0] if len(alike) == 1 else "")

    authors = tuple(person(signature.name) for signature in work.authors)
    editors = paper.editors if work.editors == paper.work.editors else ("",) * len(work.editors)
    return replace(paper, work=work, authors=authors, editors=editors)


class Completion:
    """An original with what its publication adds. `changes` says in words what is new."""

    def __init__(self, original: Original) -> None:
        self.type, self.fields = original.entry.type, dict(original.entry.fields)
        self.strings = dict(original.strings)
        self.changes: list[str] = []
        self.comments: list[str] = []  # What merged entries said otherwise.
        self._original = original
        self._is_biblatex = not BIBLATEX.isdisjoint(self.fields)

    @property
    def entry(self) -> bibtex.Entry:
        return bibtex.Entry(self.type, self._original.entry.key, self.fields)

    def complete(
        self, publication: Publication, cited: Publication, reach: Reach, is_outranked: bool
    ) -> None:
        """Fills the gaps, and if a better source has outranked the entry, corrects it.

        `cited` is the publication with the user's corrected names of people and venues.
        """
        record = self._original.record
        if not record or cited.work == record.work:
            return
        written = Citation.of(replace(publication, work=record.work), with_extras=True)
        merged = Citation.of(cited, with_extras=True)
        forced = _fixed(publication, cited)
        if written.work.kind is not merged.work.kind:
            may_change = is_outranked or written.work.kind is Kind.MISC
            if "kind" in forced or (may_change and reach is not Reach.FIXED):
                self.changes.append(f"type ({self.type} → {merged.work.kind})")
                self.type = merged.work.kind
                forced.add("venue")
            else:  # The volume and pages of a journal's version are not those of this one.
                reach = Reach.FIXED
        if "authors" not in forced:
            merged = merged._replace(work=_with_own_spellings(merged.work, written.work))
        self._update(written, merged, forced, reach, is_outranked)
        if merged.is_retracted and not written.is_retracted:
            note = self.fields.get("note", "{}")
            self.fields["entrysubtype"] = bibtex.braced(merged.work.genre)
            self.fields["note"] = bibtex.braced(bibtex.with_retraction(_text(note)))
            self.changes.append("marked as retracted")
        if reach is Reach.ALL:
            for name, text in bibtex.other_fields(merged, with_bibtex=False):
                self.fields.setdefault(name, bibtex.braced(text))

    def _update(
        self, own: Citation, merged: Citation, forced: set[str], reach: Reach, is_outranked: bool
    ) -> None:
        """Sets the fields the user fixed (`forced`) and, within `reach`, missing or worse ones."""
        old, new = bibtex.modelled_fields(own), bibtex.modelled_fields(merged)
        if new.get("booktitle") not in (None, old.get("booktitle")) and "venue" not in forced:
            new["booktitle"] = typeset(merged.work.full_venue)
        if "venue" in forced and self.type == self._original.entry.type:
            # The venue stays in the field that the entry has it in.
            held = next((name for name in VENUES if name in self.fields), "")
            if held and _key(self.fields[held]) == text_key(own.work.venue):
                for fields, work in ((old, own.work), (new, merged.work)):
                    for name in VENUES:
                        fields.pop(name, None)
                    fields |= {held: typeset(work.venue)} if work.venue else {}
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
                self._put(name, text, own.work, merged.work)

    def absorb(self, other: Original, publication: Publication) -> None:
        """Takes from an entry for the same work the fields that this one lacks.

        What the other entry says differently is kept in a comment.
        """
        fixed = {label for label, _ in publication.corrections}
        held, unused = self._original.inherited() | self.fields, []
        for name, value in other.entry.fields.items():
            main = next((main for main, names in NAMES.items() if name in names), name)
            if name == "ids" or value == "{}" or (label := LABELS.get(main, main)) in fixed:
                continue
            ours = next((held[known] for known in _names(main) if known in held), "")
            is_modelled = label in LABELLED or label in CITED
            is_about_the_work = name != "subtitle" and not ABOUT_THE_ENTRY.fullmatch(name)
            strings = {
                macro: text for macro, text in other.strings.items() if macro in value.lower()
            }
            macros_agree = all(
                self.strings.get(macro, text) == text for macro, text in strings.items()
            )
            if (
                is_about_the_work
                and macros_agree
                and not ours
                and (other.entry.type == self.type or not is_modelled)
            ):
                self.fields[name] = value
                self.strings |= strings
            elif label not in UNKEPT and _key(value) not in _key(ours + held.get("title", "")):
                unused.append(f"  {name} = {' '.join(value.split())}")
        if unused:
            heading = f"{other.entry.key} in {other.source} is the same work, and said:"
            self.comments.append(commented_out("\n".join([heading, *unused])))

    def _put(self, name: str, text: str, own: Work, merged: Work) -> None:
        """Sets a field under the name and in the style the entry uses, and notes the change."""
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
        was = self.fields.get(target, "")
        if name in ("author", "editor"):
            text = rewritten(was, getattr(own, f"{name}s"), getattr(merged, f"{name}s"), text)
        elif name == "title":
            text = _in_old_words(text, _text(was))
        elif target == "date" and (within_year := re.fullmatch(r"\{\d{4}((?:-\d\d)+)\}", was)):
            text += within_year[1]
        self.fields[target] = bibtex.value_of(name, text)
        shown = (excerpt(from_latex(latex)) for latex in (was, text))
        self.changes.append(f"{target} ({' → '.join(shown)})" if was else f"{target} added")


def _in_old_words(latex: str, old: str) -> str:
    """Gives new LaTeX in which the unchanged words keep their old braces, accents and spacing."""
    spelled = {from_latex(word): (word, gap) for word, gap in WORD.findall(old)}
    words_now = (spelled.get(from_latex(word), (word, gap)) for word, gap in WORD.findall(latex))
    kept = "".join(word + (gap or " ") for word, gap in words_now).rstrip()
    return kept if from_latex(" ".join(kept.split())) == from_latex(latex) else latex


def _names(name: str) -> tuple[str, ...]:
    """Gives the names that a field may have in an entry: BibTeX's first, biblatex's second."""
    return NAMES.get(name, (name, name))


def _text(value: str) -> str:
    """Gives a braced value without its braces, or "" if it is bare or joined from pieces."""
    return value[1:-1] if value.startswith("{") and " # " not in value else ""


def _key(value: str) -> str:
    """Folds a LaTeX value, so that values can be compared whatever their markup."""
    return text_key(from_latex(value))


def _fixed(publication: Publication, cited: Publication) -> set[str]:
    """Gives the labels of the fields that the user has corrected."""
    renamed = (
        label
        for label in ("authors", "editors", "venue")
        if getattr(publication.work, label) != getattr(cited.work, label)
    )
    return {*renamed, *(label for label, _ in publication.corrections)}


def _with_own_spellings(merged: Work, own: Work) -> Work:
    """Keeps each name that the other sources only write without its accents or capitals."""
    spelled = {
        words(str(author.name)): author for author in own.authors if not str(author.name).isascii()
    }
    return replace(
        merged, authors=tuple(spelled.get(words(str(a.name)), a) for a in merged.authors)
    )


def _overrules(label: str, own: Work, merged: Work, is_outranked: bool) -> bool:
    """Tells whether the merged value is fuller, or is a better source's and says something else."""
    if label not in CORRECTED:
        return False
    differs = LABELLED[label].conflicts(own, merged)
    return (differs and is_outranked) or (not differs and label not in ("title", "venue"))
