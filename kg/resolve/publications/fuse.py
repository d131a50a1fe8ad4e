"""Fuses the records of a publication into one description, as the table of fields says."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any
from unicodedata import normalize

from msgspec import msgpack
from msgspec.structs import replace

from kg.clean.institution_names import institution_key, is_abbreviated
from kg.clean.names import name_words
from kg.clean.rich_text import Run
from kg.clean.spellings import could_be_same, fullness
from kg.clean.text import TRUNCATION_MARK, WORD, distinct, first_text, is_start_of, text_key
from kg.model import (
    OPEN_ACCESS,
    Affiliation,
    Container,
    Genre,
    Kind,
    Record,
    Reference,
    Signature,
    Trust,
    Work,
)
from kg.model.fields import FIELDS, LABELLED, Fusion

MOST_TRUSTED = [field.attribute for field in FIELDS if field.fusion is Fusion.MOST_TRUSTED]
COLLECTED = [field.attribute for field in FIELDS if field.fusion is Fusion.COLLECTED]
OF_VENUE = "venue", "venue_aliases", "stream", "issns", "container"


def by_trust(records: Sequence[Record], preferred: Sequence[Record] = ()) -> list[Record]:
    """Sorts records by trust, then by what they say: never by their sources' names or arrival."""

    def rank(record: Record) -> tuple[object, ...]:
        work, said = record.work, content(record)
        merits = -record.trust, -_completeness(work), record not in preferred, work.venue.isupper()
        return *merits, -len(said), said, record.key, record.id

    return sorted(records, key=rank) if records[1:] else list(records)


def content(record: Record) -> bytes:
    """Gives what a record says as bytes, to sort records regardless of where they came from."""
    return msgpack.encode(record.work)


def _completeness(work: Work) -> int:
    """Counts how many of the main fields a work has."""
    values = work.title, work.authors, work.year, work.venue, work.pages, work.dois
    return sum(1 for value in values if value)


def fuse(records: Sequence[Record]) -> Work:
    """Gives one description from records that are in the order of `by_trust`."""
    works = [record.work for record in records]
    if len(works) == 1:
        return works[0]
    fields: dict[str, Any] = {
        name: next(filter(None, (getattr(w, name) for w in works)), getattr(works[0], name))
        for name in MOST_TRUSTED
    }
    for name in COLLECTED:
        fields[name] = distinct(value for work in works for value in getattr(work, name))
    if any(work.genre is Genre.WITHDRAWN for work in works):  # The others may be older.
        fields["genre"] = Genre.WITHDRAWN
    titles = distinct(work.title for work in works)
    title = next((t for t in titles if not t.isupper()), titles[0] if titles else "")
    venues = distinct(name for work in works for name in (work.venue, *work.venue_aliases))
    others = [other_title for work in works for other_title in work.other_titles]
    lead = _with_best_authors(records)
    editors = next((work.editors for work in works if work.editors), ())
    author_keywords = {keyword for work in works for keyword in work.author_keywords}
    counts = [work.citation_count for work in works if work.citation_count is not None]
    return Work(
        kind=next((work.kind for work in works if work.kind is not Kind.MISC), Kind.MISC),
        title=title,
        rich_title=_rich_title(works, title),
        open_access=next((s for s in OPEN_ACCESS if any(w.open_access == s for w in works)), ""),
        other_titles=distinct(
            other_title for other_title in others if text_key(other_title[0]) != text_key(title)
        ),
        authors=_aligned(lead.authors, [work.authors for work in works if work is not lead]),
        editors=_aligned(editors, [w.editors for w in works if w.editors is not editors]),
        ordered=lead.ordered,
        truncated=lead.truncated,
        venue=venues[0] if venues else "",
        venue_aliases=venues[1:],
        container=fuse_containers([work.container for work in works if work.container]),
        extra=_extra(works),
        added_keywords=tuple(
            keyword for keyword in fields["keywords"] if keyword not in author_keywords
        ),
        abstract=_whole_abstract(distinct(work.abstract for work in works)),
        month=next((w.month for w in works if w.month and w.year == fields["year"]), None),
        # Two databases' lists are the same list, so only the better one is taken.
        affiliations=_best_addresses([work.affiliations for work in works]),
        reference_list=_best_references([work.reference_list for work in works]),
        citation_count=max(counts, default=None),
        **fields,
    )


def _rich_title(works: Sequence[Work], title: str) -> tuple[Run, ...]:
    """Takes the markup of a record whose title has the same words in the same case."""
    letters = "".join(WORD.findall(normalize("NFKC", title)))
    alike = (
        w
        for w in works
        if w.rich_title and "".join(WORD.findall(normalize("NFKC", w.title))) == letters
    )
    return next((work.rich_title for work in alike), ())


def in_one_venue(work: Work, records: Sequence[Record], matches: Mapping[str, int]) -> Work:
    """Gives the work with the venue of only one of the papers that a user has merged into it.

    Otherwise, merging two papers would merge their venues too. `matches` maps each record's id to
    the number of the cluster in which the rules put it.
    """
    lead = next((record for record in records if record.work.venue), records[0])
    if len(matched := [r for r in records if matches[r.id] == matches[lead.id]]) == len(records):
        return work
    lead_work = fuse(matched)
    return replace(work, **{name: getattr(lead_work, name) for name in OF_VENUE})


def _best_addresses(lists: Sequence[tuple[Affiliation, ...]]) -> tuple[Affiliation, ...]:
    """Gives the fullest list of affiliations, with abbreviations spelled out from the others."""
    names = (
        affiliation.name
        for affiliations in lists
        for affiliation in affiliations
        if not is_abbreviated(affiliation.name)
    )
    spelled = {institution_key(name): name for name in reversed(list(names))}
    return tuple(
        replace(affiliation, spelled_out=spelled.get(institution_key(affiliation.name), ""))
        if is_abbreviated(affiliation.name)
        else affiliation
        for affiliation in max(lists, key=_merit_of_addresses)
    )


def _best_references(lists: Sequence[tuple[Reference, ...]]) -> tuple[Reference, ...]:
    """Gives the longest list of references, adding the DOIs that the other lists have for them."""
    dois = {
        reference.other_key: reference.key
        for references in lists
        for reference in references
        if reference.other_key
    }
    return tuple(
        replace(reference, keys=(dois[reference.key], *reference.keys))
        if reference.key in dois
        else reference
        for reference in max(lists, key=len)
    )


def _merit_of_addresses(addresses: Sequence[Affiliation]) -> tuple[bool, ...]:
    """Ranks a list of affiliations by whether it has countries, then ids, signers and names."""
    facts = ("country", "ids", "signers", "name")
    return tuple(any(getattr(address, fact) for address in addresses) for fact in facts)


def _whole_abstract(abstracts: Sequence[str]) -> str:
    """Picks the first abstract that is not a cut version of a longer one."""
    for abstract in abstracts:
        longer = (other for other in abstracts if len(text_key(other)) > len(text_key(abstract)))
        # Snippets are cut anywhere, and mark that. Other cuts show only beside the whole text.
        is_marked = TRUNCATION_MARK.search(abstract) or abstract.startswith(("…", "..."))
        if not any(is_marked or is_start_of(abstract, other) for other in longer):
            return abstract
    return ""


def _with_best_authors(records: Sequence[Record]) -> Work:
    """Gives the work with the best author list: whole, ordered, a registry's, else the longest."""
    # Lists that end alike are not cut, so the odd one among them has split or joined a name.
    shapes = Counter(_author_list_shape(record.work) for record in records)
    spellings = Counter(author.name for record in records for author in record.work.authors)
    last = _author_list_shape(
        max((record.work for record in records), key=lambda w: len(w.authors))
    )[0]

    def merit(record: Record) -> tuple[object, ...]:
        work, shape = record.work, _author_list_shape(record.work)
        trust = record.trust if record.trust >= Trust.REGISTRY else 0
        votes = shapes[shape] if shape[0] == last else 0
        size, backing = len(work.authors), sum(spellings[author.name] for author in work.authors)
        return bool(work.authors), not work.truncated, work.ordered, trust, votes, size, backing

    return max(records, key=merit).work


def _author_list_shape(work: Work) -> tuple[str, int]:
    """Gives the last author's first letters, which a typo rarely changes, and the list's length."""
    return name_words(work.authors[-1].name)[-1][:3] if work.authors else "", len(work.authors)


def _aligned(
    lead: tuple[Signature, ...], others: list[tuple[Signature, ...]]
) -> tuple[Signature, ...]:
    """Gives the leading list, with the fullest names and the identifiers that the others give."""
    aligned = list(lead)
    places: dict[str, list[int]] = {}
    for at, signature in enumerate(lead):
        places.setdefault(name_words(signature.name)[-1], []).append(at)
    for other in others:
        for position, signature in enumerate(other):
            namesakes = places.get(name_words(signature.name)[-1], [])
            fits = [at for at in namesakes if could_be_same(aligned[at].name, signature.name)]
            if len(other) == len(lead) and position in (fits or namesakes):
                fits = [position]
            if len(fits) == 1:
                aligned[fits[0]] = _joined(aligned[fits[0]], signature)
    return tuple(aligned)


def _joined(kept: Signature, other: Signature) -> Signature:
    """Gives the kept signature with the other's identifiers, and its name if that is fuller."""
    if kept.pid and other.pid and kept.pid != other.pid:
        return kept
    is_fuller = could_be_same(kept.name, other.name) and fullness(other.name) > fullness(kept.name)
    # One more letter in a name that is spelled out is a typo.
    is_fuller &= not (len(kept.name.given) > 3 and kept.name.given == other.name.given[:-1])
    name = other.name if is_fuller and not kept.dblp_name else kept.name
    return Signature(
        name,
        kept.pid or other.pid,
        kept.orcid or other.orcid,
        kept.dblp_name or other.dblp_name,
        distinct(n for n in (*kept.variants, kept.name, other.name) if str(n) != str(name)),
        kept.mark or other.mark,
    )


def fuse_containers(containers: Sequence[Container]) -> Container | None:
    """Gives one description of a volume from several, of which the earlier ones take precedence."""
    if not containers:
        return None
    return Container(
        kind=containers[0].kind,
        title=max((container.title for container in containers), key=len),  # "KDD" is the series.
        year=next((container.year for container in containers if container.year), None),
        number=next((container.number for container in containers if container.number), ""),
        dblp=next((container.dblp for container in containers if container.dblp), ""),
        editors=max((container.editors for container in containers), key=len),
        isbns=distinct(isbn for container in containers for isbn in container.isbns),
        publisher=first_text(container.publisher for container in containers),
        stream=first_text(container.stream for container in containers),
    )


def _extra(works: list[Work]) -> tuple[tuple[str, str], ...]:
    """Gives the unmodelled fields of the works, each from the first work that has it."""
    kept: list[tuple[str, str]] = []
    for work in works:
        taken = {name for name, _ in kept}
        kept += [(name, value) for name, value in work.extra if name not in taken]
    return tuple(kept)


def corrected(work: Work, fixes: Mapping[str, str]) -> Work:
    """Gives the work with the user's values, which were checked when the decisions were read."""
    for label, value in fixes.items():
        field = LABELLED[label]
        changes = field.fix and field.fix.changes
        work = replace(work, **(changes(work, value) if changes else {field.attribute: value}))
    return work
