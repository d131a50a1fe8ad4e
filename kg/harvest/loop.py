"""The loop over any service's pages. A harvest ends whole, or in an Error."""

from collections.abc import Callable, Iterator, Mapping

from kg.errors import Error
from kg.harvest.service import Page, Run, Service

MAX_RECORDS = 10_000  # A new harvest of more records needs --all.
DRIFT = 0.01  # The share by which a list may shrink while it is fetched.


class Harvest:
    """Fetches a service's pages, and checks that they make up the whole list.

    `known` has the digests of the stored records. Once `pages` has ended, `current` has the digests
    of all the records that the source now holds.
    """

    def __init__(self, service: Service, run: Run, known: Mapping[str, str]) -> None:
        self.current: dict[str, str] = {}
        self._service, self._run, self._known = service, run, known

    def pages(self, is_limited: bool, progress: Callable[[int, int], None]) -> Iterator[Page]:
        """Yields the pages that hold new records or deletions, and updates `current`.

        Raises an Error if the list is over the limit, stops short of its total, or has become
        empty.
        """
        gone, total, is_exact = set[str](), 0, self._service.is_total_exact
        for page in self._checked():
            total = page.total or total
            if is_limited and max(total, len(self.current)) > MAX_RECORDS:
                size = f"{total:,}" if total else f"over {MAX_RECORDS:,}"
                raise Error(f"it has {size} records; add --all to take more than {MAX_RECORDS:,}")
            is_empty = not (page.records or page.gone)
            has_no_news = page.records.keys() <= self.current.keys() and gone.issuperset(page.gone)
            if has_no_news and not is_empty:
                is_exact = True  # The cursor repeats, or leads in a circle, so the list may be cut.
                break
            self.current |= page.records
            gone.update(page.gone)
            progress(len(self.current) + len(gone), total)
            if not is_empty:
                yield page
        if (count := len(self.current) + len(gone)) < total * (1 - DRIFT) and is_exact:
            raise Error(f"the service stopped after {count:,} of its {total:,} records")
        whole = {**self._known, **self.current} if self._run.is_update else self.current
        self.current = {key: digest for key, digest in whole.items() if key not in gone}
        if self._known and not self.current:
            advice = "if that is right, `kg remove` it"
            raise Error(f"it had {len(self._known):,} records and now has none; {advice}")

    def _checked(self) -> Iterator[Page]:
        """Gives the service's pages, and raises an Error for a reply of an unexpected shape."""
        try:
            yield from self._service.pages(self._run)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise Error("the service answered with something other than a list of works") from None
