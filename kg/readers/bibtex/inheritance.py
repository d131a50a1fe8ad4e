"""Completes an entry with the fields of those that its `crossref` and `xdata` name."""

from kg.clean import identifiers as ids
from kg.clean.text import Report, excerpt
from kg.readers.bibtex.scope import Scope
from kg.readers.draft import Draft

# What a part takes from the volume or journal that it is in.
SHARED_WITH_PARTS = (
    "year", "date", "editor", "publisher", "isbn", "volume", "series", "address", "month",
    "journal", "journaltitle", "organization", "institution", "school", "number", "edition",
    "location", "issn",
)  # fmt: skip
PARTS = ("inproceedings", "conference", "incollection", "inbook", "inreference", "article")
BOOKS = ("book", "mvbook")
DATES = ("year", "date")
MAX_ANCESTORS = 50


def inherit(entry_type: str, fields: dict[str, str], scope: Scope, draft: Draft) -> None:
    """Adds to `fields` what the entry inherits, and tells the draft which volume it is in."""
    report = draft.repairs.append
    _add_xdata(fields, scope, report)
    if not (key := fields.get("crossref") or fields.get("xref")):
        return
    # dblp's crossrefs name a volume even where the file does not hold it.
    self_contained = ids.dblp_key(key) and "booktitle" in fields and "year" in fields
    if self_contained and not scope.has_own_entry(key):
        return
    if not (parent := scope.parent(key, report)):
        report(f"the crossref {excerpt(key)} was not found; add the file that has it too")
        return
    parent_type, inherited = parent
    _add_xdata(inherited, scope, report)
    is_part = entry_type in PARTS and parent_type not in PARTS
    if not is_part and not fields.get("title") and inherited.get("title"):  # The same work.
        _add_missing(fields, inherited, tuple(inherited))
        return
    _add_missing(fields, inherited, SHARED_WITH_PARTS)
    if parent_type in BOOKS:
        _add_missing(fields, inherited, ("author",))
    if entry_type == "inbook" and not fields.get("title"):
        _add_missing(fields, inherited, ("title",))
    elif not fields.get("booktitle"):
        fields["booktitle"] = inherited.get("booktitle") or inherited.get("title", "")
    draft.container_title = inherited.get("title", "")
    draft.container_date = inherited.get("year") or inherited.get("date", "")


def _add_xdata(fields: dict[str, str], scope: Scope, report: Report) -> None:
    """Adds to `fields` the missing ones from the entries that `xdata` names, and from theirs."""
    if "xdata" not in fields:
        return
    # In biblatex, a later entry of the list overrides an earlier one.
    waiting, seen = fields.pop("xdata").split(","), {""}
    while waiting:
        if (key := waiting.pop().strip()) in seen:
            continue
        if len(seen) > MAX_ANCESTORS:
            report(f"read only {MAX_ANCESTORS} of the xdata entries; name fewer")
            return
        seen.add(key)
        if parent := scope.parent(key, report):
            _, inherited = parent
            waiting += inherited.pop("xdata", "").split(",")
            _add_missing(fields, inherited, tuple(inherited))
        else:
            report(f"the xdata {excerpt(key)} was not found; add the file that has it too")


def _add_missing(fields: dict[str, str], inherited: dict[str, str], names: tuple[str, ...]) -> None:
    """Copies the named fields that the entry lacks. An entry with a year or date gets neither."""
    is_dated = any(map(fields.get, DATES))
    for name in names:
        if name in inherited and not fields.get(name) and not (is_dated and name in DATES):
            fields[name] = inherited[name]
