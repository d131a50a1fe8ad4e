"""Writes publications under their sources' keys, and says what has changed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import cast

from kg.clean.identifiers import dblp_key
from kg.clean.text import distinct, excerpt
from kg.export import FORMATS, bibtex
from kg.export.citation import Citation
from kg.jobs.bibliography.completing import Completion, Reach
from kg.jobs.bibliography.keys import Item, Keys, item_for, keys_in
from kg.jobs.bibliography.originals import Original, Originals
from kg.model import Entity, Publication
from kg.view.state import View

CITE = re.compile(r"(\\[a-zA-Z]*[cC]ite[a-zA-Z]*\*?\s*(?:\[[^\[\]]*\]\s*){0,2}\{)([^{}]+)(?=\})")
PARENTS = ("crossref", "xdata")
STOPS_BIBER = "\x1e"  # Text that is pasted from a PDF has it in place of the ligature "ffi".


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
        self._originals = Originals(view)
        files = self._originals.files
        self._files = [file for name, file in files.items() if not sources or name in sources]
        fields = (each.entry.fields for file in files.values() for each in file.originals)
        self._parents = {key.lower() for its in fields for key in keys_in(its.get("crossref", ""))}
        self._items = list(self._all_items())
        self._keys = Keys(self._items, are_own=own_keys)
        self.notes = self._keys.notes if chosen is None else []

    def _all_items(self) -> Iterator[Item]:
        """Yields the items that have a key, in their files' order. A choice changes no key."""
        originals = [each for file in self._files for each in file.originals]
        by_path = defaultdict(list)
        for original in originals:
            by_path[original.path].append(original)
        items = [item_for(None, [each], ()) for each in by_path[""]]
        for publication in self._view.index.publications():
            own = by_path.get(publication.path, [])
            known = {each.record.id for each in own if each.record}
            others = [id for id in publication.records if id not in known]
            if self._sources:
                items += (item_for(publication, [each], ()) for each in own)
                others = [id for id in others if id.partition("#")[0] in self._sources]
                items += (item_for(publication, (), [id]) for id in others)
            else:
                items += (i for i in self._merged(publication, own, others) if i.claims or own)
        place = {original: at for at, original in enumerate(originals)}
        yield from sorted(items, key=lambda i: place[i.original] if i.original else len(place))

    def _merged(
        self, publication: Publication, own: list[Original], others: list[str]
    ) -> list[Item]:
        """Gives one item, or one for each `crossref` target, since its children print its words."""
        parents = defaultdict(list)
        for each in filter(self._is_parent, own):
            parents[each.entry.key.lower()].append(each)
        first, *rest = parents.values() or [[]]
        first += (each for each in own if not self._is_parent(each))
        return [item_for(publication, first, others), *(item_for(publication, p, ()) for p in rest)]

    def _is_parent(self, original: Original) -> bool:
        return original.entry.key.lower() in self._parents

    def _selected(self) -> Iterator[Item]:
        by_path = defaultdict(list)
        for item in self._items:
            by_path[item.publication.path if item.publication else ""].append(item)
        if self._chosen is None:
            yield from self._items
            rest = () if self._sources else self._view.index.publications()
            chosen: Iterable[Publication] = (each for each in rest if each.path not in by_path)
        else:
            chosen = self._chosen
        for each in chosen:
            yield from by_path.get(each.path) or [Item(each, [], [], self._keys.generated(each))]

    def text(self, format_name: str) -> Iterator[str]:
        if format_name == "bibtex":
            return (text.replace(STOPS_BIBER, "") for text in self._bibtex())
        citations = (self._citation(i, i.publication) for i in self._selected() if i.publication)
        return FORMATS[format_name].write(citations)

    def _citation(self, item: Item, publication: Publication) -> Citation:
        self._note_findings(item, publication)
        citation = Citation.of(self._view.as_cited(publication), with_extras=True)
        return citation._replace(key=item.key)

    def _bibtex(self) -> Iterator[str]:
        is_whole, selected = self._chosen is None, self._selected()
        # The rest of a whole export may be millions, and names no other entry.
        items = [next(selected) for _ in self._items] if is_whole else list(selected)
        entries = self._entries(items)
        files = self._files if is_whole else []
        yield from _blocks(file.head for file in files)
        yield from _blocks(distinct(p for f in self._originals.files.values() for p in f.preambles))
        used = {name.lower() for file in files for name in file.macros}
        used.update(*(_macros(entry) for entry in entries.values()))
        strings = sorted(self._originals.strings.items())
        lines = [f"@string{{{name} = {value}}}" for name, value in strings if name in used]
        yield from _blocks(["\n".join(lines)])
        for item in self._children_first(entries):
            yield from _blocks(each.comment for each in item.originals if is_whole)
            if item.bibtex_key:  # biber skips a comment, and BibTeX reads the entries in it.
                stub = bibtex.Entry(
                    entries[item].type, item.bibtex_key, {"crossref": f"{{{item.key}}}"}
                )
                yield f"@comment{{{' '.join(stub.text.split())}}}\n\n"
            yield entries[item].text
        yield from (self._entry(item, set()).text for item in selected)
        yield from _blocks(file.tail for file in files)

    def _entries(self, items: list[Item]) -> dict[Item, bibtex.Entry]:
        """Gives the items' entries, and those of the items to which they refer."""
        present, entries = set(items), {}
        for item in items:  # It grows.
            entries[item] = entry = self._entry(item, present)
            if item.original:
                named = list[Item]()
                for name, value in entry.fields.items():
                    entry.fields[name] = self._relinked(item.original, name, value, named)
                items += (each for each in dict.fromkeys(named) if each not in present)
                present.update(named)
        return entries

    def _entry(self, item: Item, present: set[Item]) -> bibtex.Entry:
        publication, original = item.publication, item.original
        if not original:
            assert publication
            entry = bibtex.entry_of(self._citation(item, publication))
        else:
            new = Completion(original)
            if self._lacks_parent(item, original, present):
                new.fields = {name: v for name, v in new.fields.items() if name not in PARENTS}
                new.fields |= {
                    n: bibtex.value_of(n, t) for n, t in original.inherited().items() if t
                }
            if publication:
                cited = self._view.as_cited(publication)
                reach = Reach.CITED if self._sources else Reach.ALL
                reach = Reach.FIXED if self._is_parent(original) else reach
                new.complete(publication, cited, reach, self._is_outranked(original, publication))
                for other in item.originals[1:]:
                    new.absorb(other, publication)
                if self._sources and new.changes:
                    self.notes.append(f"changed: {item.key}: {', '.join(new.changes)}")
                self._note_findings(item, publication)
            entry = bibtex.Entry(new.type, item.key, new.fields)
        if item.aliases and keys_in(entry.fields.get("ids", "")) != item.aliases:
            entry.fields["ids"] = bibtex.braced(", ".join(item.aliases))
        elif not item.aliases:
            entry.fields.pop("ids", None)
        return entry

    def _is_outranked(self, original: Original, publication: Publication) -> bool:
        """Tells whether a record is more trusted. To complete one source, any other will do."""
        if not original.record or publication.records[0] == original.record.id:
            return False
        if self._sources and publication.sources[0] not in self._sources:
            return True
        return self._view.records(publication)[0].trust > original.record.trust

    def _lacks_parent(self, item: Item, original: Original, present: set[Item]) -> bool:
        """Tells whether an entry must stand alone. A parent that no source has is left as named."""
        keys = [key for name in PARENTS for key in keys_in(original.entry.fields.get(name, ""))]
        parents = {key: self._keys.item(original.source, key) for key in keys}
        if any(each and (each is item or each not in present) for each in parents.values()):
            return True
        unknown = [key for key, each in parents.items() if not each]
        return bool(unknown and (original.inherited() or any(map(dblp_key, unknown))))

    def _relinked(self, original: Original, name: str, value: str, named: list[Item]) -> str:
        """Gives a field with the keys that its items now have, and adds those items to `named`."""

        def renamed(text: str) -> str:
            old = keys_in(text)
            items = [self._keys.item(original.source, key) for key in old]
            named.extend(filter(None, items))
            new = [item.key if item else key for key, item in zip(old, items, strict=True)]
            return text if new == old else ",".join(distinct(new))

        if name in bibtex.KEY_FIELDS and name != "ids" and value.startswith("{"):
            return f"{{{renamed(value[1:-1])}}}"
        return CITE.sub(lambda cite: cite[1] + renamed(cite[2]), value) if "\\" in value else value

    def _children_first(self, entries: dict[Item, bibtex.Entry]) -> list[Item]:
        """BibTeX finds a crossref's entry only after the entries that name it."""
        by_key = {item.key: item for item in entries}
        place = {item: at for at, item in enumerate(entries)}
        for item in entries:
            child, seen = item, {item}
            parent_of = partial(_parent, entries, by_key)
            while (parent := parent_of(child)) and parent not in seen:
                if place[parent] <= place[child]:
                    place[parent] = place[child] + len(place)
                seen.add(child := parent)
        return sorted(entries, key=place.__getitem__)

    def _note_findings(self, item: Item, publication: Publication) -> None:
        if not self._sources:
            return
        self.notes += (f"{what}: {item.key}{more}" for what, more in self._findings(publication))

    def _findings(self, publication: Publication) -> Iterator[tuple[str, str]]:
        own = [
            id.partition("#")[2]
            for id in publication.records
            if id.partition("#")[0] in self._sources
        ]
        if own[1:]:
            yield "entered twice", f": {', '.join(sorted(own))} are one work"
        for each in self._view.index.entities(publication.version_of):
            yield "published since", f": {_place(each)}"
        if len(own) == len(publication.records) and not publication.version_of:
            near = self._view.index.entities(doubt.right for doubt in publication.doubts[:1])
            yield "matched nothing", "".join(f"; `kg review` asks about {_place(e)}" for e in near)


def _place(entity: Entity) -> str:
    work = cast(Publication, entity).work
    return ", ".join(
        map(str, filter(None, (excerpt(work.label), work.venue, work.year, *work.dois[:1])))
    )


def _parent(entries: dict[Item, bibtex.Entry], by_key: dict[str, Item], child: Item) -> Item | None:
    return by_key.get(entries[child].fields.get("crossref", "")[1:-1])


def _macros(entry: bibtex.Entry) -> Iterator[str]:
    """Yields the macros in an entry, and rarely a word that stands between two "#" in its text."""
    return (part.lower() for value in entry.fields.values() for part in value.split(" # "))


def _blocks(texts: Iterable[str]) -> Iterator[str]:
    return (f"{text}\n\n" for text in texts if text)
