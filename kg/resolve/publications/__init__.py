"""Resolves records into publications."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from kg.clean.identifiers import clean_doi
from kg.clean.names import name_words
from kg.clean.text import distinct, text_key
from kg.model import Decision, Fingerprint, Publication, Record, Subject, Work
from kg.model.fields import LABELLED
from kg.resolve import paths
from kg.resolve.clusters import Resolution, Resolved
from kg.resolve.publications.cluster import Matcher
from kg.resolve.publications.decisions import RecordClustering, as_fixed, subject_keys
from kg.resolve.publications.features import MatchFeatures
from kg.resolve.publications.fuse import by_trust, content, corrected, fuse, in_one_venue

PATH_SCHEMES = ("doi", "pmid", "arxiv")


def keys(mention: Record | Decision | Subject) -> list[str]:
    """Gives the blocking keys that group a record, subject or decision with related records."""
    if isinstance(mention, Record):
        return [mention.id, *MatchFeatures(mention).block_keys()]
    if isinstance(mention, Subject):
        return subject_keys(mention)
    doi = clean_doi(dict(mention.fields).get("doi", ""))
    fixed = (as_fixed(subject, [mention]) for subject in mention.all_subjects if mention.fields)
    block_keys = [
        key for subject in (*mention.all_subjects, *fixed) for key in subject_keys(subject)
    ]
    return [*block_keys, *([f"doi:{doi}"] if doi else [])]


def resolve(
    mentions: list[Record | Decision | Subject], _: list[int], identifiers_only: bool
) -> Resolution:
    """Clusters a group of records, applies the user's decisions, and fuses each cluster.

    A subject among the mentions is a paper that a decision about people needs to find.
    """
    records = [mention for mention in mentions if isinstance(mention, Record)]
    if len(mentions) == len(records) == 1:
        work = records[0].work
        path = next(_possible_paths(work, work, records[0]))
        return Resolution([Resolved(path, records, Publication(path, work, (records[0].id,)))])
    records.sort(key=lambda record: (record.key, content(record), record.id))
    matcher = Matcher(records, identifiers_only)
    clustering = RecordClustering(records, matched := matcher.cluster())
    matches = {
        records[at].id: number for number, match in enumerate(matched) for at in match.members
    }
    lapsed = clustering.apply(mentions)
    clusters = clustering.clusters()
    members = [
        by_trust([records[at] for at in c.members], [records[at] for at in c.named_first])
        for c in clusters
    ]
    fused = [in_one_venue(fuse(group), group, matches) for group in members]
    works = [corrected(work, c.fixes) for work, c in zip(fused, clusters, strict=True)]
    options = map(_possible_paths, works, fused, (group[0] for group in members))
    path_of = paths.first_uncontested(list(map(list, options)))
    doubts = clustering.reasons(matcher.doubts, path_of)
    versions: dict[int, set[str]] = defaultdict(set)
    for preprint, published in clustering.open_pairs(matcher.versions).values():
        versions[preprint].add(path_of[published])
    subjects_by_record: dict[int, list[Subject]] = defaultdict(list)
    for subject in (mention for mention in mentions if isinstance(mention, Subject)):
        if costs := clustering.fitting(subject):
            subjects_by_record[min(costs, key=lambda at: (costs[at], at))].append(subject)
    resolved = []
    for at, (path, cluster) in enumerate(zip(path_of, clusters, strict=True)):
        ids = tuple(record.id for record in members[at])
        merges, open_doubts = tuple(cluster.merges), tuple(doubts[at])
        publication = Publication(
            path, works[at], ids, merges, open_doubts, tuple(sorted(versions[at]))
        )
        descriptions = works[at], *(record.work for record in members[at])
        other_fingerprints = distinct(map(Fingerprint.of, descriptions))[1:]
        replaced_values = tuple((label, LABELLED[label].text(fused[at])) for label in cluster.fixes)
        publication = replace(
            publication, other_fingerprints=other_fingerprints, corrections=replaced_values
        )
        subjects = [
            subject for member in cluster.members for subject in subjects_by_record.get(member, ())
        ]
        resolved.append(Resolved(path, [*members[at], *subjects], publication))
    return Resolution(resolved, lapsed)


def _possible_paths(work: Work, uncorrected: Work, record: Record) -> Iterator[str]:
    """Lists the paths that a publication could have, the best first."""
    if work.dblp:
        yield paths.from_dblp("rec", work.dblp)
    for scheme in PATH_SCHEMES:
        prefix = f"{scheme}:"
        values = sorted(i.removeprefix(prefix) for i in work.identifiers if i.startswith(prefix))
        yield from (f"rec/{scheme}/{paths.escaped(value)}" for value in values)
    # A corrected title must not take the path of a publication that is resolved elsewhere.
    work = uncorrected
    if title := text_key(work.title):
        lead = name_words(work.authors[0].name)[-1] if work.authors else ""
        place = (text_key(work.venue), work.volume, work.issue, work.pages)
        for identity in ((work.year, lead), (work.year, lead, *place)):
            yield "rec/title/" + paths.slug(work.title, title, *identity)
    yield "rec/title/" + paths.slug(work.title, record.key, work.year, work.author_list)
    yield "rec/title/" + paths.slug(work.title, record.id)
