"""Which citation key each exported entry has, and where every former key leads."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from kg.clean.text import distinct
from kg.export.citation import generated_key
from kg.jobs.bibliography.originals import File, Original
from kg.model import Publication, Record, Trust

# Outside BibTeX, an id is a citation key only if it looks like one: no row number, hash or "WOS:…".
CITATION_KEY = re.compile(r"(?![0-9a-f]{10,}$)(?=.*[a-z])[A-Za-z]{2}[\w:.+-]{1,60}")
NOT_IN_KEYS = re.compile(r"[\s,{}%]+")
FATAL_TO_BIBER = re.compile(r"""["#'()=]""")  # In an entry's key, though not among its ids.


@dataclass(eq=False)
class Item:
    """One entry of an export. The first of its originals is the one that is written."""

    publication: Publication | None
    originals: list[Original]
    claims: list[tuple[str, str]]  # Its records' sources and keys, the one to keep first.
    key: str = ""
    bibtex_key: str = ""  # Its own key, if only BibTeX can read that.
    aliases: list[str] = field(default_factory=list)

    @property
    def original(self) -> Original | None:
        return self.originals[0] if self.originals else None


def item_for(
    publication: Publication | None, originals: Sequence[Original], others: Iterable[Record]
) -> Item:
    """Makes an export's item from a work's BibTeX entries and its records in other formats."""
    ranked = sorted(originals, key=lambda original: (_is_hidden(original), _is_dblps(original)))
    claims = [(original.source, original.entry.key) for original in ranked]
    for record in sorted(others, key=lambda record: record.id):
        if record.is_cited_by_key or CITATION_KEY.fullmatch(record.key):
            claims.append((record.source, record.key))
    return Item(publication, ranked, [claim for claim in claims if claim[1]])


def _is_hidden(original: Original) -> bool:
    """Tells whether biblatex's options keep the entry out of the bibliography."""
    return bool(re.search("skipbib|dataonly", original.entry.fields.get("options", "")))


def parent_keys(files: Iterable[File]) -> set[str]:
    """Gives the keys that some `crossref` names, in lower case."""
    named = (original.entry.fields.get("crossref", "") for f in files for original in f.originals)
    return {key.lower() for value in named for key in keys_in(value)}


def _is_dblps(original: Original) -> bool:
    return bool(original.record and original.record.trust >= Trust.DBLP_BIBTEX)


def keys_in(value: str) -> list[str]:
    """Gives the keys in a field such as `related`."""
    return [key for key in map(str.strip, value.strip("{}").split(",")) if key]


class Keys:
    """Gives each item its key. As in BibTeX, the first entry to have a key keeps it."""

    def __init__(self, items: Sequence[Item], *, are_own: bool) -> None:
        """Assigns the keys. With `are_own`, items keep their sources' keys where they can."""
        self.notes: list[str] = []
        self._taken: set[str] = set()  # In lower case, since BibTeX ignores case.
        self._by_claim: dict[tuple[str, str], Item] = {}
        self._by_key: dict[str, Item] = {}
        claims = [(*claim, item) for item in items for claim in item.claims]
        claims.sort(key=lambda claim: (not claim[2].originals, claim[0]))
        claims += [(source, key, item) for item in items for source, key in _aliases(item)]
        owned = defaultdict(list)
        for source, key, item in claims:
            self._by_claim.setdefault((source, key), item)
            if self._by_key.setdefault(key, item) is item:
                owned[item].append(key)
        first = {key.lower(): item for key, item in reversed(self._by_key.items())}
        for item in items:
            if are_own or not item.publication:
                free = (k for _, k in item.claims if k in owned[item] and first[k.lower()] is item)
                item.key = next(free, "")
                self._taken.add(item.key.lower())
        self._taken |= first.keys() if are_own else set()
        for item in items:
            if NOT_IN_KEYS.search(item.key):
                item.key = self._free(FATAL_TO_BIBER.sub("", NOT_IN_KEYS.sub("", item.key)))
            elif FATAL_TO_BIBER.search(item.key):
                item.bibtex_key, item.key = item.key, self._free(FATAL_TO_BIBER.sub("", item.key))
            item.key = item.key or self.generated(item.publication)
            if are_own:
                citable = (key for key in distinct(owned[item]) if not NOT_IN_KEYS.search(key))
                item.aliases = [key for key in citable if key != item.key]
                self.notes += _notes(item)
        self._by_key = first | self._by_key

    def generated(self, publication: Publication | None) -> str:
        return self._free(generated_key(publication) if publication else "entry")

    def _free(self, stem: str) -> str:
        """Reserves and gives an unused key: the stem, or else the stem with a number."""
        options = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        key = next(option for option in options if option.lower() not in self._taken)
        self._taken.add(key.lower())
        return key

    def item(self, source: str, key: str) -> Item | None:
        """Gives the item that a key meant in a source."""
        near = self._by_claim.get((source, key))
        return near or self._by_key.get(key) or self._by_key.get(key.lower())


def _aliases(item: Item) -> Iterator[tuple[str, str]]:
    """Yields the source and key of each alias in the `ids` fields of an item's entries."""
    for original in item.originals:
        yield from ((original.source, key) for key in keys_in(original.entry.fields.get("ids", "")))


def _notes(item: Item) -> Iterator[str]:
    """Yields a note for each of an item's former keys that has changed, with the reason."""
    for source, key in item.claims:
        change = f"{source}: '{key}' is now '{item.key}'"
        if key == item.bibtex_key:
            yield f"{change}, which biber can read; both can be cited"
        elif key in item.aliases:
            yield f"{change}; biber finds it in the ids, but BibTeX does not"
        elif NOT_IN_KEYS.search(key):
            yield f"{change}, since a key can have no space, comma, brace or %"
        elif key != item.key:
            yield f"{change}, since another work has that key"
