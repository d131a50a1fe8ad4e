"""Each check in tests/more-cases adds a file, runs a command, and matches what it prints."""

import json
import re

import pytest

from kg import Library
from tests.helpers import MORE_CASES, kg

CHECKS = json.loads((MORE_CASES / "checks.json").read_text())


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check["right"])
def test_a_command_prints_what_is_right(check, tmp_path):
    with Library(tmp_path) as library:
        library.add(MORE_CASES / check["file"])
    done = kg("-w", tmp_path, *check["args"], cwd=MORE_CASES)
    assert (done.returncode == 0) == bool(check["must"]), done.stderr
    assert [each for each in check["must"] if not re.search(each, done.stdout)] == []
    assert [each for each in check["must_not"] if re.search(each, done.stdout)] == []
