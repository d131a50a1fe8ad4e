"""One description from several records. Each field comes from the most trusted that has it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from kg.clean.identifiers import clean_doi
from kg.clean.names import name_words, parse_name, split_names
from kg.clean.numbers import clean_pages
from kg.clean.spellings import could_be_same, fullness
from kg.clean.text import distinct, text_key
from kg.model import Container, Genre, Kind, Record, Signature, Trust, Work

SINGLE = (
    "dblp_title", "year", "event_year", "stream", "volume", "issue", "pages", "edition",
    "publisher", "school", "dblp", "abstract",
)  # fmt: skip
COLLECTED = ("issns", "isbns", "dois", "other_ids", "urls", "keywords", "references")


def by_trust(records: Sequence[Record]) -> list[Record]:
    """Then the fuller record, then the source's name: never the order of arrival."""
    return sorted(records, key=lambda r: (-r.trust, -_completeness(r.work), r.id))


def _completeness(work: Work) -> int:
    return sum(map(bool, (work.title, work.authors, work.year, work.venue, work.pages, work.dois)))


def fuse(records: Sequence[Record]) -> Work:
    """`records` are in the order of `by_trust`."""
    works = [record.work for record in records]
    if len(works) == 1:
        return works[0]
    fields: dict[str, Any] = {
        name: next(filter(None, (getattr(w, name) for w in works)), getattr(works[0], name))
        for name in SINGLE
    }
    for name in COLLECTED:
        fields[name] = distinct(value for work in works for value in getattr(work, name))
    titles = distinct(work.title for work in works)
    title = next((t for t in titles if not t.isupper()), titles[0] if titles else "")
    venues = distinct(name for work in works for name in (work.venue, *work.venue_aliases))
    lead = _lead(records)
    editors = next((work.editors for work in works if work.editors), ())
    return Work(
        kind=next((work.kind for work in works if work.kind is not Kind.MISC), Kind.MISC),
        genre=next((work.genre for work in works if work.genre), Genre.ORDINARY),
        title=title,
        other_titles=distinct(
            other
            for w in works
            for other in w.other_titles
            if text_key(other[0]) != text_key(title)
        ),
        authors=_aligned(lead.authors, [work.authors for work in works if work is not lead]),
        editors=_aligned(editors, [w.editors for w in works if w.editors is not editors]),
        ordered=lead.ordered,
        truncated=lead.truncated,
        venue=venues[0] if venues else "",
        venue_aliases=venues[1:],
        container=fuse_containers([work.container for work in works if work.container]),
        extra=_extra(works),
        **fields,
    )


def _lead(records: Sequence[Record]) -> Work:
    """Whose author list counts: a whole one, in a known order, a registry's, else the longest."""

    # Lists that end alike are not cut, so the odd one among them has split or joined a name.
    shapes = Counter(_shape(record.work) for record in records)
    last = _shape(max((record.work for record in records), key=lambda w: len(w.authors)))[0]

    def merit(record: Record) -> tuple[object, ...]:
        work, shape = record.work, _shape(record.work)
        trust = record.trust if record.trust >= Trust.REGISTRY else 0
        votes = shapes[shape] if shape[0] == last else 0
        return bool(work.authors), not work.truncated, work.ordered, trust, votes, len(work.authors)

    return max(records, key=merit).work


def _shape(work: Work) -> tuple[str, int]:
    return name_words(work.authors[-1].name)[-1] if work.authors else "", len(work.authors)


def _aligned(
    lead: tuple[Signature, ...], others: list[tuple[Signature, ...]]
) -> tuple[Signature, ...]:
    """The leading list, with the fullest names and the identifiers that the others give."""
    found = list(lead)
    places: dict[str, list[int]] = {}
    for at, signature in enumerate(lead):
        places.setdefault(name_words(signature.name)[-1], []).append(at)
    for other in others:
        for position, signature in enumerate(other):
            namesakes = places.get(name_words(signature.name)[-1], [])
            fits = [at for at in namesakes if could_be_same(found[at].name, signature.name)]
            if len(other) == len(lead) and position in (fits or namesakes):
                fits = [position]
            if len(fits) == 1:
                found[fits[0]] = _joined(found[fits[0]], signature)
    return tuple(found)


def _joined(kept: Signature, other: Signature) -> Signature:
    if kept.pid and other.pid and kept.pid != other.pid:
        return kept
    is_fuller = could_be_same(kept.name, other.name) and fullness(other.name) > fullness(kept.name)
    name = other.name if is_fuller and not kept.dblp_name else kept.name
    return Signature(
        name,
        kept.pid or other.pid,
        kept.orcid or other.orcid,
        kept.dblp_name or other.dblp_name,
        distinct(n for n in (*kept.variants, kept.name, other.name) if str(n) != str(name)),
    )


def fuse_containers(containers: Sequence[Container]) -> Container | None:
    if not containers:
        return None
    return Container(
        kind=containers[0].kind,
        title=max((each.title for each in containers), key=len),  # "KDD" is the series.
        year=next((each.year for each in containers if each.year), None),
        number=next((each.number for each in containers if each.number), ""),
        dblp=next((each.dblp for each in containers if each.dblp), ""),
        editors=max((each.editors for each in containers), key=len),
        isbns=distinct(isbn for each in containers for isbn in each.isbns),
    )


def _extra(works: list[Work]) -> tuple[tuple[str, str], ...]:
    kept: list[tuple[str, str]] = []
    for work in works:
        taken = {name for name, _ in kept}
        kept += [(name, value) for name, value in work.extra if name not in taken]
    return tuple(kept)


def corrected(work: Work, fixes: Mapping[str, str]) -> Work:
    """With the user's values, which were checked when the decisions were read."""
    changes: dict[str, Any] = dict(fixes)
    if "title" in fixes:
        changes["dblp_title"] = ""
    if "year" in fixes:
        changes["year"] = int(fixes["year"]) if fixes["year"] else None
    if "kind" in fixes:
        changes["kind"] = Kind(fixes["kind"])
    if "pages" in fixes:
        changes["pages"] = clean_pages(fixes["pages"])
    if "doi" in fixes:
        changes["dois"] = distinct([clean_doi(changes.pop("doi"))])
        changes["urls"] = tuple(url for url in work.urls if clean_doi(url) not in work.dois)
    if "venue" in fixes:
        changes |= {"venue_aliases": (), "stream": "", "issns": (), "container": None}
    if "authors" in fixes:
        names = filter(None, map(parse_name, split_names(fixes["authors"])))
        known = {str(signature.name): signature for signature in work.authors}
        authors = tuple(known.get(str(name)) or Signature(name) for name in names)
        changes |= {"authors": authors, "ordered": True, "truncated": False}
    return replace(work, **changes)
