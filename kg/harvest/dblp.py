"""dblp: one person's records, which come in one file."""

import re
from collections.abc import Iterator

from kg.harvest.service import Page, Run, Service, digest, matching


def pages(run: Run) -> Iterator[Page]:
    data, _, root = run.client.xml(f"/pid/{run.what}.xml")
    records = {each[0].attrib["key"]: digest(each[0].get("mdate")) for each in root.findall("r")}
    yield Page(data, records, int(root.attrib["n"]))


SERVICE = Service(
    "dblp",
    "dblp:01/4316-1",
    pages,
    interval=2,
    normalise=matching(r"\w+/[\w-]+"),
    # An address that ends in .xml or .bib is a file's, and is added as one.
    address=re.compile(
        r"https?://dblp\.(?:org|uni-trier\.de|dagstuhl\.de)/pid/(\w+/[\w-]+)(?:\.html)?/?(?:[?#].*)?"
    ),
)
