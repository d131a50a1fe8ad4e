"""Judges each reference by itself: by the graph, and then by the services if it may."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz import fuzz

from kg.clean.text import text_key
from kg.ingest.lookups import ARXIV_DOI, Hit, Lookup
from kg.ingest.pool import Progress
from kg.jobs.verify import comparing
from kg.jobs.verify.comparing import Claim, Difference, Known
from kg.jobs.verify.holdings import Holdings
from kg.jobs.verify.typed import claim_in, likely_titles
from kg.model import Genre, Work
from kg.readers.references import Reference

CONFIRMED, DIFFERS, NOT_FOUND, NOT_CHECKED = "confirmed", "differs", "not found", "not checked"
SHOWN, LIKE = 2, 45  # How many of the nearest works are named, and how like their titles must be.


@dataclass(frozen=True)
class Verdict:
    key: str
    line: int | None
    verdict: str
    differences: tuple[str, ...] = ()
    found: str = ""  # The work, or else the nearest ones.
    notes: tuple[str, ...] = ()
    cited: str = ""  # The reference, in one line.
    iri: str = ""  # Of the work, if the graph has it.


class Match(NamedTuple):
    known: Known
    claim: Claim
    differences: list[Difference]


def verdicts(
    references: Sequence[Reference],
    holdings: Holdings | None,
    lookup: Lookup | None,
    progress: Progress,
) -> list[Verdict]:
    """Judges each reference, and asks the services only about those the graph cannot settle."""
    cases = [Case(reference, holdings) for reference in references]
    if lookup:
        unsettled = [case for case in cases if not case.is_settled and not case.reference.problem]
        lookup.fetch([id for case in unsettled for id in case.reference.identifiers])
        for done, case in enumerate(unsettled):
            progress("looking up references", done, len(unsettled))
            case.look_up(lookup)
    return [case.verdict(lookup) for case in cases]


class Case:
    """One reference, with the works that it may mean."""

    def __init__(self, reference: Reference, holdings: Holdings | None) -> None:
        self.reference, self._holdings = reference, holdings
        self._matches: list[Match] = []
        self._near: list[Known] = []
        self._owners: dict[str, Known] = {}  # The works that have its identifiers.
        if holdings and not reference.problem:
            for identifier in reference.identifiers:
                self._consider(holdings.identified(identifier), identifier)
            record = reference.record
            titles = [record.work.title] if record else likely_titles(reference.text)
            self._consider(holdings.titled(titles))
            if not self._best or any(d.field == "title" for d in self._best.differences):
                self._consider(holdings.nearest(reference))

    @property
    def _best(self) -> Match | None:
        """The match with the right title, then the fewest differences, then the same version."""

        def rank(match: Match) -> tuple[object, ...]:
            is_other_title = any(d.field == "title" for d in match.differences)
            is_other_version = match.claim.is_preprint != (match.known.work.genre is Genre.PREPRINT)
            return is_other_title, len(match.differences), is_other_version

        return min(self._matches, key=rank, default=None)

    @property
    def _is_found(self) -> bool:
        return bool(self._best and not self._best.differences)

    @property
    def is_settled(self) -> bool:
        """Whether no service could change the verdict."""
        return self._is_found and all(id in self._owners for id in self._checkable())

    def _checkable(self) -> list[str]:
        """Gives the reference's DOIs and arXiv ids, except the DOIs that arXiv itself assigns."""
        identifiers = (id for id in self.reference.identifiers if id.startswith(("doi:", "arxiv:")))
        return [id for id in identifiers if not id.startswith(ARXIV_DOI)]

    def _claim(self, work: Work) -> Claim:
        """Gives what the reference says. Plain text is read around the title of `work`."""
        if not (record := self.reference.record):
            return claim_in(self.reference, work)
        cited = record.work
        # A macro that another file defines says nothing of the venue.
        is_macro = any(f"macro '{cited.venue}' is not defined" in r for r in record.repairs)
        return Claim(
            cited.title,
            tuple(signature.name for signature in cited.authors or cited.editors),
            cited.truncated,
            (cited.year,) if cited.year else (),
            (cited.venue, *cited.venue_aliases) if cited.venue and not is_macro else (),
            tuple(cited.identifiers),
            cited.genre is Genre.PREPRINT,
        )

    def _consider(self, works: Iterable[Known], identifier: str = "") -> None:
        """Notes each work as a match or as merely near. One found by `identifier` is a match."""
        for known in works:
            claim = self._claim(known.work)
            if identifier and (
                identifier not in self._owners or comparing.is_meant(claim, known.work)
            ):
                self._owners[identifier] = known
            if identifier or comparing.is_meant(claim, known.work):
                self._matches.append(Match(known, claim, list(comparing.differences(claim, known))))
            else:
                self._near.append(known)

    def look_up(self, lookup: Lookup) -> None:
        """Considers the services' records of its identifiers, and searches if those do not help."""
        for identifier in self.reference.identifiers:
            self._consider(map(_as_known, lookup.hits.get(identifier, ())), identifier)
        # If its own identifier leads to its title, no search would find a better witness.
        owners = self._owners.values()
        is_identified = any(
            comparing.is_meant(self._claim(known.work), known.work)
            and known.work.genre is not Genre.PREPRINT
            for known in owners
        )
        for hits in () if self._is_found or is_identified else lookup.searches(self.reference):
            self._consider(map(_as_known, hits))
            if self._is_found:
                break

    def verdict(self, lookup: Lookup | None) -> Verdict:
        """Gives the verdict on the reference, from the best match that has been found."""
        reference, best = self.reference, self._best
        cited = _in_words(reference.record.work) if reference.record else reference.text
        head = reference.key, reference.line
        if reference.problem:
            return Verdict(*head, NOT_CHECKED, notes=(reference.problem,))
        failures = tuple(lookup.failures.values()) if lookup else ()
        if not best:
            notes = (*failures, *self._absence(lookup))
            return Verdict(
                *head, NOT_CHECKED if failures else NOT_FOUND, (), self._nearest(), notes, cited
            )
        known = best.known
        differences = [*best.differences, *self._of_identifiers(best, lookup)]
        unchecked = [id for id in self._checkable() if id not in self._owners and not differences]
        if lookup:
            unchecked = [id for id in unchecked if not lookup.is_registered.get(id)]
        verdict = DIFFERS if differences else NOT_CHECKED if unchecked and failures else CONFIRMED
        notes = (*(f"{id} could not be checked" for id in unchecked), *self._remarks(best))
        return Verdict(
            *head,
            verdict,
            tuple(difference.in_words(known.source) for difference in differences),
            _in_words(known.work),
            notes + (failures if verdict == NOT_CHECKED else ()),
            cited,
            self._holdings.iri(known) if self._holdings else "",
        )

    def _of_identifiers(self, best: Match, lookup: Lookup | None) -> Iterator[Difference]:
        """Yields the cited ids that are another work's, unregistered, or odd for the venue."""
        compared = {difference.field for difference in best.differences}
        for identifier in self._checkable():
            scheme, _, value = identifier.partition(":")
            if scheme in compared or identifier in best.known.work.identifiers:
                continue
            if owner := self._owners.get(identifier):
                if not comparing.is_meant(self._claim(owner.work), owner.work):
                    yield Difference(scheme, value, f"it as that of {owner.work.label}")
            elif lookup and identifier in lookup.is_registered:
                if not lookup.is_registered[identifier]:
                    yield Difference(scheme, value, "none, and doi.org does not know that one")
            elif scheme == "doi" and self._is_foreign(best, value):
                yield Difference(
                    scheme,
                    value,
                    f"no DOI with the prefix {value.partition('/')[0]} in that venue",
                )

    def _is_foreign(self, best: Match, doi: str) -> bool:
        """Tells whether the matched work's venue is known to have no DOIs with this prefix."""
        holdings = None if best.claim.is_preprint else self._holdings
        return bool(holdings and holdings.is_foreign_prefix(best.known, doi))

    def _remarks(self, best: Match) -> Iterator[str]:
        """Yields notes that change no verdict: a retraction, a later version, other pages."""
        work = best.known.work
        if any(
            match.known.work.genre is Genre.WITHDRAWN
            for match in self._matches
            if match.known.work.dois == work.dois
        ):
            yield "it has been retracted"
        later = self._holdings.later_versions(best.known) if self._holdings else []
        if best.claim.is_preprint and work.genre is not Genre.PREPRINT:
            later = [best.known]
            yield "the preprint itself was not checked"
        yield from (f"published since: {_in_words(known.work)}" for known in later)
        if cited := self.reference.record and self.reference.record.work:
            for name in ("volume", "pages") if not best.claim.is_preprint else ():
                as_cited, as_known = getattr(cited, name), getattr(work, name)
                if (
                    as_cited
                    and as_known
                    and as_cited.partition("-")[0] != as_known.partition("-")[0]
                ):
                    yield f"{name}: cited as '{as_cited}', but {best.known.source} has '{as_known}'"

    def _nearest(self) -> str:
        """Names the works whose titles are most like that of a reference that was not found."""

        def likeness(known: Known) -> float:
            return fuzz.ratio(text_key(self._claim(known.work).title), text_key(known.work.title))

        alike = sorted((k for k in self._near if likeness(k) >= LIKE), key=likeness, reverse=True)
        named = list(dict.fromkeys(_in_words(known.work) for known in alike))[:SHOWN]
        return f"nearest: {' | '.join(named)}" if named else ""

    def _absence(self, lookup: Lookup | None) -> Iterator[str]:
        """Yields notes for a "not found": how well the venue is covered, and which ids exist."""
        if self._holdings:
            # Its venue follows its title, which is the longest piece after the authors.
            title = max(likely_titles(self.reference.text)[1:], key=len, default="")
            readings = [*(known.work for known in self._near[:1]), Work(title=title)]
            yield from self._holdings.coverage([*map(self._claim, readings)])
        for identifier in self._checkable():
            exists = lookup.is_registered.get(identifier) if lookup else None
            said = {None: "could not be checked", True: "is registered", False: "is not registered"}
            yield f"{identifier} {said[exists]}"


def _as_known(hit: Hit) -> Known:
    return Known(hit.record.work, hit.record.source)


def _in_words(work: Work) -> str:
    """Describes a work in one line: its first authors, title, venue, year and DOI."""
    names = [str(signature.name) for signature in work.authors or work.editors]
    has_more = len(names) > 3 or work.truncated
    lead = ", ".join(names[:3]) + (" et al." if has_more else "")
    year = None if work.venue.endswith(str(work.year)) else work.year
    parts = work.label, work.venue, year, *work.dois[:1]
    return ": ".join(filter(None, (lead, ", ".join(map(str, filter(None, parts))))))
