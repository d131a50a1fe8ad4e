"""The filters that every list of publications takes. A query asks for them with `MARK`."""

import re

MARK = "#narrow"
FILTERS = """FILTER(!BOUND(?__year_integer) || EXISTS { ?publication kg:year ?__year_integer })
FILTER(!BOUND(?__since_integer) || EXISTS { ?publication kg:year ?narrow_late FILTER(?narrow_late >= ?__since_integer) })
FILTER(!BOUND(?__until_integer) || EXISTS { ?publication kg:year ?narrow_early FILTER(?narrow_early <= ?__until_integer) })
FILTER(!BOUND(?__kind) || EXISTS { ?publication dblp:bibtexType ?narrow_type FILTER(LCASE(STRAFTER(STR(?narrow_type), "#")) = ?__kind) })
FILTER(!BOUND(?__inVenue_iri) || EXISTS { ?publication dblp:publishedInStream ?__inVenue_iri })
FILTER(!BOUND(?__withAuthor_iri) || EXISTS { ?publication dblp:authoredBy ?__withAuthor_iri })
FILTER(!BOUND(?__withCountry_iri) || EXISTS { ?__withCountry_iri kg:code ?narrow_code . ?publication kg:authorCountry ?narrow_code })
FILTER(!BOUND(?__keyword) || EXISTS { ?publication kg:keyword ?__keyword })
FILTER(!BOUND(?__hidePreprints_boolean) || !?__hidePreprints_boolean || NOT EXISTS { ?publication kg:preprintOf ?narrow_published })"""  # noqa: E501

# For a ranking. The mark may name another variable than ?publication, as in "#years ?citer".
YEARS = re.compile(r"(?m)^([ \t]*)#years(?: (\?\w+))?\n")


def _year_filters(mark: re.Match[str]) -> str:
    """Gives the `since` and `until` filters that replace a `#years` line, indented as it is."""
    lines = (line for line in FILTERS.splitlines() if "__since" in line or "__until" in line)
    filters = "".join(f"{mark[1]}{line}\n" for line in lines)
    return filters.replace("?publication", mark[2] or "?publication")


def expanded(text: str) -> str:
    """Gives the text with each `#narrow` or `#years` line replaced by the filters it stands for."""
    lines = []
    for line in YEARS.sub(_year_filters, text).splitlines(keepends=True):
        indent, _, rest = line.partition(MARK)
        is_mark = not indent.strip() and rest == "\n"
        lines += [f"{indent}{test}\n" for test in FILTERS.splitlines()] if is_mark else [line]
    return "".join(lines)


def narrows(text: str) -> bool:
    """Tells whether an expanded query has the filters."""
    return FILTERS.partition("\n")[0] in text
