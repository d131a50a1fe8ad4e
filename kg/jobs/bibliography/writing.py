"""Writes publications under their sources' keys, and says what has changed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from kg.clean.text import distinct
from kg.export import FORMATS, bibtex
from kg.export.citation import Citation
from kg.jobs.bibliography.completing import Completion, completed
from kg.jobs.bibliography.findings import findings
from kg.jobs.bibliography.keys import Item, Keys, item_for, keys_in, parent_keys
from kg.jobs.bibliography.originals import Original, Originals
from kg.jobs.bibliography.repairs import repaired
from kg.model import Publication, Record
from kg.view.state import View

CITE = re.compile(r"(\\[a-zA-Z]*[cC]ite[a-zA-Z]*\*?\s*(?:\[[^\[\]]*\]\s*){0,2}\{)([^{}]+)(?=\})")


class Written(NamedTuple):
    entry: bibtex.Entry
    strings: dict[str, str]  # The macros that it uses, with their values.
    comments: list[str]


class Bibliography:
    """The chosen publications, or all. With `sources`, each record of those is an entry."""

    def __init__(
        self,
        view: View,
        chosen: Sequence[Publication] | None = None,
        sources: frozenset[str] = frozenset(),
        *,
        own_keys: bool = True,
    ) -> None:
        self._view, self._chosen, self._sources = view, chosen, sources
        self._originals = Originals(view, sources)
        self._files = list(self._originals.files.values())
        self._parents = parent_keys(self._files)
        self._items = list(self._all_items())
        self._keys = Keys(self._items, are_own=own_keys)
        self.notes = self._keys.notes if chosen is None else []

    def _all_items(self) -> Iterator[Item]:
        """Yields the items that have a key, in their files' order. A choice changes no key."""
        originals = [original for file in self._files for original in file.originals]
        by_path = defaultdict(list)
        for original in originals:
            by_path[original.path].append(original)
        items = [item_for(None, [original], ()) for original in by_path[""]]
        for publication in self._view.index.publications():
            entries = by_path.get(publication.path, [])
            known = {original.record.id for original in entries if original.record}
            is_known = known.issuperset(publication.records)
            records = () if is_known else self._view.records(publication)
            others = [record for record in records if record.id not in known]
            if self._sources:
                items += (item_for(publication, [original], ()) for original in entries)
                items += (
                    item_for(publication, (), [r]) for r in others if r.source in self._sources
                )
            else:
                items += (
                    i for i in self._merged(publication, entries, others) if i.claims or entries
                )
        place = {original: at for at, original in enumerate(originals)}
        yield from sorted(items, key=lambda i: place[i.original] if i.original else len(place))

    def _merged(
        self, publication: Publication, entries: list[Original], others: list[Record]
    ) -> list[Item]:
        """Gives one item for a publication, or one for each of its keys that a `crossref` names.

        Such parents stay apart because their children print their words.
        """
        parents = defaultdict(list)
        for original in filter(self._is_parent, entries):
            parents[original.entry.key.lower()].append(original)
        first, *rest = parents.values() or [[]]
        first += (original for original in entries if not self._is_parent(original))
        return [item_for(publication, first, others), *(item_for(publication, p, ()) for p in rest)]

    def _is_parent(self, original: Original) -> bool:
        return original.entry.key.lower() in self._parents

    def _selected(self) -> Iterator[Item]:
        """Yields the items to export, with a generated key for each publication that has none."""
        by_path = defaultdict(list)
        for item in self._items:
            by_path[item.publication.path if item.publication else ""].append(item)
        if self._chosen is None:
            yield from self._items
            rest = () if self._sources else self._view.index.publications()
            chosen: Iterable[Publication] = (paper for paper in rest if paper.path not in by_path)
        else:
            chosen = self._chosen
        for paper in chosen:
            yield from by_path.get(paper.path) or [Item(paper, [], [], self._keys.generated(paper))]

    def text(self, format_name: str) -> Iterator[str]:
        if format_name == "bibtex":
            return self._bibtex()
        citations = (self._citation(i, i.publication) for i in self._selected() if i.publication)
        return FORMATS[format_name].write(citations)

    def _citation(self, item: Item, publication: Publication) -> Citation:
        self._note_findings(item, publication)
        citation = Citation.of(self._view.as_cited(publication), with_extras=True)
        return citation._replace(key=item.key)

    def _bibtex(self) -> Iterator[str]:
        """Yields the BibTeX file in pieces: heads, preambles, macros, entries and trailing text."""
        selected, is_whole = self._selected(), self._chosen is None
        # The items that no source has as BibTeX come last, and need not be held in memory.
        written = self._entries(list(islice(selected, len(self._items)) if is_whole else selected))
        files = self._files if is_whole else []
        yield from _blocks(file.head for file in files)
        yield from _blocks(distinct(text for file in self._files for text in file.preambles))
        used = [*(new.strings for new in written.values()), *(file.strings for file in files)]
        strings = {name: value for macros in reversed(used) for name, value in macros.items()}
        yield from _blocks([_definitions(strings)])
        for item in self._children_first(written):
            new = written[item]
            yield from _blocks(original.comment for original in item.originals if is_whole)
            # Two files may give a macro different values, and an entry's text is not to change.
            redefined = {
                name: value for name, value in new.strings.items() if strings[name] != value
            }
            strings |= redefined
            yield from _blocks([_definitions(redefined)])
            if item.bibtex_key:  # biber skips a comment, and BibTeX reads the entries in it.
                stub = bibtex.Entry(
                    new.entry.type, item.bibtex_key, {"crossref": f"{{{item.key}}}"}
                )
                yield f"@comment{{{' '.join(stub.text.split())}}}\n\n"
            yield from _blocks([*new.comments, self._text(item, new.entry)])
        yield from (bibtex.standalone(self._written(item).entry) for item in selected)
        yield from _blocks(file.tail for file in files)
        for name, file in self._originals.files.items() if is_whole else ():
            self.notes += (
                f"repaired: {name}: '{key}' is a comment, since it cannot be read"
                for key in file.unread
            )

    def _text(self, item: Item, entry: bibtex.Entry) -> str:
        """Gives an entry's text: its original's, patched and repaired, or else printed anew."""
        if not item.original:
            return bibtex.standalone(entry).rstrip()
        text, repairs = repaired(item.original, entry)
        self.notes += (f"repaired: {item.key}: {repair}" for repair in repairs)
        return text

    def _entries(self, items: list[Item]) -> dict[Item, Written]:
        """Gives the items' entries, and those of the items to which they refer."""
        present, written = set(items), {}
        for item in items:  # The list grows as entries refer to further items.
            written[item] = self._written(item)
            if item.original:
                named, fields = list[Item](), written[item].entry.fields
                for name, value in fields.items():
                    fields[name] = self._relinked(item.original, name, value, named)
                items += (other for other in dict.fromkeys(named) if other not in present)
                present.update(named)
        return written

    def _written(self, item: Item) -> Written:
        """Gives an item's completed entry, under its new key and with its aliases in `ids`."""
        paper, original = item.publication, item.original
        if not original:
            assert paper
            written = Written(bibtex.entry_of(self._citation(item, paper)), {}, [])
        else:
            new = Completion(original)
            if paper:
                is_parent = self._is_parent(original)
                new = completed(self._view, original, paper, self._sources, is_parent)
                for other in item.originals[1:]:
                    new.absorb(other, paper)
                if self._sources and new.changes:
                    self.notes.append(f"changed: {item.key}: {', '.join(new.changes)}")
                self._note_findings(item, paper)
            written = Written(new.entry._replace(key=item.key), new.strings, new.comments)
        fields = written.entry.fields
        if item.aliases and keys_in(fields.get("ids", "")) != item.aliases:
            fields["ids"] = bibtex.braced(", ".join(item.aliases))
        elif not item.aliases and keys_in(fields.get("ids", "")) not in ([], [item.key]):
            del fields["ids"]
        return written

    def _relinked(self, original: Original, name: str, value: str, named: list[Item]) -> str:
        """Gives a field with the keys that its items now have, and adds those items to `named`."""

        def renamed(text: str) -> str:
            """Gives a list of keys as they are now, or the text itself if none has changed."""
            old = keys_in(text)
            items = [self._keys.item(original.source, key) for key in old]
            named.extend(filter(None, items))
            new = [item.key if item else key for key, item in zip(old, items, strict=True)]
            is_same = [key.lower() for key in new] == [key.lower() for key in old]
            return text if is_same else ",".join(distinct(new))

        if name in bibtex.KEY_FIELDS and name != "ids" and value.startswith("{"):
            return f"{{{renamed(value[1:-1])}}}"
        return CITE.sub(lambda cite: cite[1] + renamed(cite[2]), value) if "\\" in value else value

    def _children_first(self, written: dict[Item, Written]) -> list[Item]:
        """Puts each `crossref` parent after the entries that name it, as BibTeX needs."""
        by_key = {item.key.lower(): item for item in written}
        named = {item: new.entry.fields.get("crossref", "")[1:-1] for item, new in written.items()}
        place = {item: at for at, item in enumerate(written)}
        for item in written:
            child, seen = item, {item}
            while (parent := by_key.get(named[child].lower())) and parent not in seen:
                if place[parent] <= place[child]:
                    place[parent] = place[child] + len(place)
                seen.add(child := parent)
        return sorted(written, key=place.__getitem__)

    def _note_findings(self, item: Item, paper: Publication) -> None:
        if self._sources:
            self.notes += findings(self._view, self._sources, item.key, paper)


def _definitions(strings: dict[str, str]) -> str:
    return "\n".join(f"@string{{{name} = {value}}}" for name, value in sorted(strings.items()))


def _blocks(texts: Iterable[str]) -> Iterator[str]:
    """Yields each text that is not empty, followed by a blank line."""
    return (f"{text}\n\n" for text in texts if text)
