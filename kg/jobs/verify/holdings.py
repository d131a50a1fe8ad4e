"""What the graph holds that bears on a reference: the works that it may mean, and their venues."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate

from kg.clean.numbers import counted
from kg.clean.text import text_key, words
from kg.jobs.verify.comparing import Claim, Known, is_same_venue
from kg.model import Publication, Venue
from kg.readers.references import Reference
from kg.store.search import Search, search, term_counts
from kg.view.state import View

NEAREST, MAX_RANKED = 5, 1500
ENOUGH_DOIS = 20  # To tell which prefixes a venue has.


class Holdings:
    def __init__(self, view: View) -> None:
        self._view, self._index = view, view.index
        self._venue_names = cache(self._read_venue_names)
        self._prefixes, self._venues_named = cache(self._read_prefixes), cache(self._find_venues)

    def identified(self, identifier: str) -> list[Known]:
        return self._known(self._index.having(identifier))

    def titled(self, titles: Iterable[str]) -> list[Known]:
        records = self._index.records_with(f"title {text_key(title)}" for title in titles if title)
        return self._known(sorted({path for _, path in records}))

    def nearest(self, reference: Reference) -> list[Known]:
        """Gives the works whose titles and authors have most of the reference's rarest words."""
        work = reference.record.work if reference.record else None
        names = (signature.name.family for signature in work.authors[:3]) if work else ()
        text = " ".join([work.title, *names]) if work else reference.text
        counts = term_counts(self._index, [word for word in words(text)[:150] if len(word) > 2])
        rarest = sorted((word for word in counts if not word.isdigit()), key=counts.__getitem__)
        # Ranking takes a step for each work that has one of the words.
        costs = accumulate(map(counts.__getitem__, rarest))
        chosen = [word for word, cost in zip(rarest, costs, strict=True) if cost <= MAX_RANKED]
        wanted = Search(" ".join(chosen if len(chosen) > 2 else rarest[:3]), "publication")
        results = search(self._index, wanted, NEAREST, needs_all=False) if rarest else []
        return [self._as_known(paper) for paper in results if isinstance(paper, Publication)]

    def _known(self, paths: list[str]) -> list[Known]:
        return [
            self._as_known(p) for p in self._index.entities(paths) if isinstance(p, Publication)
        ]

    def _as_known(self, paper: Publication) -> Known:
        """Gives a paper with its venue's other names. Its source is named only if it is public."""
        source = paper.sources[0] if paper.sources[0] in self._view.public_sources else "the graph"
        names = self._venue_names(paper.venue) if paper.venue else ()
        return Known(self._view.as_cited(paper).work, source, names, paper.path)

    def _read_venue_names(self, path: str) -> tuple[str, ...]:
        venue = self._index.entity(path)
        return (venue.label, *venue.titles[:30]) if isinstance(venue, Venue) else ()

    def iri(self, known: Known) -> str:
        return self._view.iris.of(known.path) if known.path else ""

    def later_versions(self, known: Known) -> list[Known]:
        paper = self._index.entity(known.path) if known.path else None
        return self._known(list(paper.version_of)) if isinstance(paper, Publication) else []

    def is_foreign_prefix(self, known: Known, doi: str) -> bool:
        """Tells whether the work's venue is known well enough to say that it has no such DOIs."""
        paper = self._index.entity(known.path) if known.path else None
        if not (isinstance(paper, Publication) and paper.venue):
            return False
        prefixes, from_dblp = self._prefixes(paper.venue)
        is_known = prefixes.total() >= ENOUGH_DOIS or (not prefixes and from_dblp >= ENOUGH_DOIS)
        return is_known and doi.partition("/")[0] not in prefixes

    def _read_prefixes(self, venue: str) -> tuple[Counter[str], int]:
        """Counts a venue's DOIs by prefix, and its papers from dblp, which omits no DOI."""
        prefixes, from_dblp = Counter[str](), 0
        for paper in self._index.publications_in(venue):
            prefixes.update(doi.partition("/")[0] for doi in paper.work.dois)
            from_dblp += bool(paper.work.dblp)
        return prefixes, from_dblp

    def coverage(self, readings: list[Claim]) -> Iterator[str]:
        """Says how much the graph holds of the venue and the year, to weigh a "not found" by."""
        named = ((c, v) for c in readings for name in c.venues for v in self._venues_named(name))
        claim, venue = next(named, (readings[0], None))
        if venue:
            year = claim.years[0] if claim.years else None
            held = f"the graph holds {counted(venue.publication_count, 'publication')}"
            of_year = f", {self._index.count_in(venue.path, year):,} from {year}" if year else ""
            yield f"{held} of {venue.label}{of_year}"
        elif any(claim.venues for claim in readings):
            yield "the graph holds nothing of that venue"

    def _find_venues(self, name: str) -> list[Venue]:
        """Gives the graph's venues that a cited name could mean."""
        near = search(self._index, Search(name, "venue"), NEAREST, needs_all=False)
        venues = (venue for venue in near if isinstance(venue, Venue))
        return [v for v in venues if any(is_same_venue(name, n) for n in self._venue_names(v.path))]
