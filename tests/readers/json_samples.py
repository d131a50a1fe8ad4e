"""What the tests of the JSON readers share."""

import json

from kg.clean.names import Name
from kg.model import Problem, Record, Signature
from kg.readers.json import records
from kg.readers.source import Source
from tests.helpers import read

TITLE = "Queue Lengths in Ferry Terminals"
DOI = "10.5555/ferry.1"
ORCID = "0000-0002-1825-0097"


def person(given, family, orcid=""):
    return Signature(Name(given, family), orcid=orcid)


def group(name):
    return Signature(Name("", name, is_group=True))


def items_in(*values):
    return read("\n".join(map(json.dumps, values)))


def works_in(*values):
    return [item.work for item in items_in(*values) if isinstance(item, Record)]


def work_in(value):
    [work] = works_in(value)
    return work


def problems_in(*values):
    return [item.message for item in items_in(*values) if isinstance(item, Problem)]


def json_works(text):
    """Gives the works that the JSON reader finds, whatever format the text would be taken for."""
    return [item.work for item in records.read(Source(text)) if isinstance(item, Record)]
