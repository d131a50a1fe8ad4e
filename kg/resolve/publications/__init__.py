"""Resolves records into publications."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from kg.clean.identifiers import clean_doi
from kg.clean.names import name_words
from kg.clean.text import distinct, text_key
from kg.model import Decision, Fingerprint, Publication, Record, Work
from kg.model.fields import LABELLED
from kg.resolve import paths
from kg.resolve.clusters import Resolution, Resolved
from kg.resolve.decisions import Clustering
from kg.resolve.paper_names import parse_described, records_meant
from kg.resolve.publications.cluster import Matcher
from kg.resolve.publications.features import MatchFeatures
from kg.resolve.publications.fuse import by_trust, corrected, fuse

PATH_SCHEMES = ("doi", "pmid", "arxiv")


def keys(mention: Record | Decision) -> list[str]:
    if isinstance(mention, Record):
        return [mention.id, *MatchFeatures(mention).block_keys()]
    doi = clean_doi(dict(mention.fields).get("doi", ""))
    described = [
        key for old in filter(None, map(parse_described, mention.terms)) for key in keys(old)
    ]
    return [*mention.terms, *described, *([f"doi:{doi}"] if doi else [])]


def resolve(mentions: list[Record | Decision], _: list[int], identifiers_only: bool) -> Resolution:
    records = sorted((m for m in mentions if isinstance(m, Record)), key=lambda record: record.id)
    if len(mentions) == len(records) == 1:
        work = records[0].work
        path = next(_possible_paths(work, records[0].id, is_corrected=False))
        return Resolution([Resolved(path, records, Publication(path, work, (records[0].id,)))])
    matcher = Matcher(records, identifiers_only)
    clustering = Clustering(matcher.cluster())
    stale = clustering.apply(mentions, lambda term: records_meant(term, records))
    clusters = clustering.clusters()
    members = [by_trust([records[at] for at in cluster.members]) for cluster in clusters]
    fused = [fuse(its) for its in members]
    works = [corrected(work, c.fixes) for work, c in zip(fused, clusters, strict=True)]
    options = zip(works, members, clusters, strict=True)
    path_of = paths.first_uncontested(
        [list(_possible_paths(work, its[0].id, bool(c.fixes))) for work, its, c in options]
    )
    doubts = clustering.reasons(matcher.doubts, path_of)
    versions: dict[int, set[str]] = defaultdict(set)
    for preprint, published in clustering.open_pairs(matcher.versions).values():
        versions[preprint].add(path_of[published])
    resolved, all_ids = [], {record.id for record in records}
    for at, (path, cluster) in enumerate(zip(path_of, clusters, strict=True)):
        ids = tuple(record.id for record in members[at])
        split_off = all_ids.intersection(end for m in cluster.merges for end in (m.left, m.right))
        split_off.difference_update(ids)
        merges = tuple(m for m in cluster.merges if split_off.isdisjoint((m.left, m.right)))
        near = tuple(doubts[at])
        publication = Publication(path, works[at], ids, merges, near, tuple(sorted(versions[at])))
        others = distinct(
            Fingerprint.of(each) for each in (works[at], *(r.work for r in members[at]))
        )[1:]
        was = tuple((label, LABELLED[label].text(fused[at])) for label in cluster.fixes)
        publication = replace(publication, other_fingerprints=others, corrections=was)
        resolved.append(Resolved(path, members[at], publication))
    return Resolution(resolved, stale)


def _possible_paths(work: Work, record_id: str, is_corrected: bool) -> Iterator[str]:
    """Lists the paths that a publication could have, the best first."""
    if work.dblp:
        yield paths.from_dblp("rec", work.dblp)
    for scheme in PATH_SCHEMES:
        prefix = f"{scheme}:"
        values = sorted(i.removeprefix(prefix) for i in work.identifiers if i.startswith(prefix))
        yield from (f"rec/{scheme}/{paths.escaped(value)}" for value in values)
    # A corrected title must not take the path of a publication that is resolved elsewhere.
    if (title := text_key(work.title)) and not is_corrected:
        lead = name_words(work.authors[0].name)[-1] if work.authors else ""
        place = (text_key(work.venue), work.volume, work.issue, work.pages)
        for identity in ((work.year, lead), (work.year, lead, *place)):
            yield "rec/title/" + paths.slug(work.title, title, *identity)
    yield "rec/title/" + paths.slug(work.title, record_id)
