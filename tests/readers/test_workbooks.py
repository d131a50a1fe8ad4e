"""Workbooks: their sheets, their limits, and what only looks like one."""

import io
import struct
import zipfile

import pytest

from kg.errors import UnreadableError
from tests.helpers import publications, read
from tests.readers.samples import workbook

ROWS = [["Title", "Year"], ["Ebb", 2020]]


def declaring(size, data):
    """Gives the archive with another unpacked size in the entry of its first member."""
    at = data.index(b"PK\x01\x02") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


def test_a_workbook_is_added_whatever_its_name(make):
    (publication,) = publications(make(workbook(Papers=ROWS)))
    assert (publication.work.title, publication.work.year) == ("Ebb", 2020)


def test_sheets_that_are_left_out_are_named():
    record, notes, old = read(workbook(Papers=ROWS, Notes=[["To do"]], Old=ROWS, hidden=["Old"]))
    assert (record.work.title, record.line) == ("Ebb", 2)
    assert "sheet 'Notes'" in notes.message and "hidden sheet 'Old'" in old.message


REFUSED = {
    "no sheet has a header": workbook(Budget=[["Item", "Cost"], ["Rope", 3]]),
    "damaged or cut short": workbook(Papers=ROWS)[:-40],
    "unpacks to over 256 MiB": declaring(3 << 30, workbook(Papers=ROWS)),
    "it is a workbook that is damaged": declaring(10, workbook(Papers=ROWS)),
    "spans over 20,000,000 cells": workbook(
        Papers='<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    ),
    "an old Word file": b"\xd0\xcf\x11\xe0" + bytes(600),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(UnreadableError, match=cause):
        read(REFUSED[cause])


@pytest.mark.parametrize("member", ["word/document.xml", "content.xml", "xl/workbook.bin"])
def test_other_office_files_are_refused(member):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr(member, "<document/>")
    with pytest.raises(UnreadableError, match="an Office file"):
        read(data.getvalue())
