"""What the services say of a work that the model has no field for."""

from collections.abc import Iterable

from kg.clean.text import distinct
from kg.readers.draft import Draft


def keep(
    draft: Draft,
    *,
    affiliations: Iterable[str] = (),
    funders: Iterable[str] = (),
    citation_count: str = "",
) -> None:
    """Keeps the values for exports, under the headers that tables have for them."""
    cells = {
        "Affiliations": "; ".join(distinct(map(draft.text, affiliations))),
        "Funding": "; ".join(distinct(map(draft.text, funders))),
        "Cited by": citation_count,
    }
    draft.extra += [(f"table:{header}", cell) for header, cell in cells.items() if cell]
