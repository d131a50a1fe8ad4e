"""The loop over any service's pages. A harvest ends whole, or in an Error."""

from collections.abc import Callable, Iterator, Mapping

from kg.errors import Error
from kg.harvest.service import Page, Run, Service

MAX_RECORDS = 10_000  # Past that, a new harvest needs --all.
DRIFT = 0.01  # By that share a list may shrink while it is fetched.


class Harvest:
    """`known` has the digests of the stored records, and `current` gets those after the harvest."""

    def __init__(self, service: Service, run: Run, known: Mapping[str, str]) -> None:
        self.current: dict[str, str] = {}
        self._service, self._run, self._known = service, run, known

    def pages(self, is_limited: bool, progress: Callable[[int, int], None]) -> Iterator[Page]:
        gone, total = set[str](), 0
        for page in self._checked():
            total = page.total or total
            if is_limited and max(total, len(self.current)) > MAX_RECORDS:
                size = f"{total:,}" if total else f"over {MAX_RECORDS:,}"
                raise Error(f"it has {size} records; add --all to take more than {MAX_RECORDS:,}")
            if (
                (page.records or page.gone)
                and page.records.keys() <= self.current.keys()
                and gone.issuperset(page.gone)
            ):
                break  # The cursor repeats, or leads in a circle.
            self.current |= page.records
            gone.update(page.gone)
            progress(len(self.current) + len(gone), total)
            if page.records or page.gone:
                yield page
        if (count := len(self.current) + len(gone)) < total * (1 - DRIFT):
            raise Error(f"the service stopped after {count:,} of its {total:,} records")
        whole = {**self._known, **self.current} if self._run.is_update else self.current
        self.current = {key: digest for key, digest in whole.items() if key not in gone}
        if self._known and not self.current:
            advice = "if that is right, `kg remove` it"
            raise Error(f"it had {len(self._known):,} records and now has none; {advice}")

    def _checked(self) -> Iterator[Page]:
        try:
            yield from self._service.pages(self._run)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise Error("the service answered with something other than a list of works") from None
