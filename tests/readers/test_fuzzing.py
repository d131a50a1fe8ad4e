"""No text crashes a parser of ours. $KG_EXAMPLES sets how many are tried."""

from contextlib import suppress

from hypothesis import example, given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from kg import Error
from kg.clean.latex import from_latex
from kg.clean.name_lists import split_names
from kg.clean.names import name_block, parse_name
from kg.iris import Iris
from kg.kinds import lift
from kg.model import Publication, Record
from kg.readers.decoding import decode
from kg.sparql.canned import files
from kg.sparql.syntax.scanner import scan, walk
from tests.helpers import BASE, CASES, EXAMPLES, ROOT, read
from tests.readers.test_formats import SAME

FILES = [
    path
    for folder in (CASES, *EXAMPLES)
    for path in sorted(folder.iterdir())
    if path.stem != "expected"
]
SEEDS = [*(path.read_text(errors="replace") for path in FILES), *SAME.values()]
QUERIES = [path.read_text() for path in sorted((ROOT / "queries").iterdir())]
SYNTAX = [
    *"{}[]()<>\"'\\@#%&$,;:.-_^=\n\t ",
    "null",
    "1e999",
    "[]",
    "{}",
    " and ",
    "\\u0000",
    "&#0;",
    "\u0301",
    "²",
]
pieces = st.lists(st.sampled_from(SYNTAX) | st.text(max_size=4), max_size=4).map("".join)


@st.composite
def damaged(draw, seeds):
    text = draw(st.sampled_from(seeds))
    for _ in range(draw(st.integers(1, 5))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(pieces) + text[at + draw(st.sampled_from([0, 1, 3, 10, 40, 300])) :]
    return text


@given(damaged(SEEDS))
def test_a_damaged_file_gives_valid_rdf_or_a_message(text):
    with suppress(Error):
        for work in (item.work for item in read(text) if isinstance(item, Record)):
            people = {
                role: ("pid/a",) * len(getattr(work, role)) for role in ("authors", "editors")
            }
            lines = lift(
                [
                    Publication(
                        "rec/a", work, (), **people, referenced=("",) * len(work.reference_list)
                    )
                ],
                Iris(BASE),
            ).lines()
            assert len(list(parse("".join(lines), RdfFormat.N_TRIPLES))) == len(lines)


@given(
    st.lists(pieces | st.sampled_from(["\\frac", "\\url", "\\unicode{", "\\c", "9"])).map("".join)
)
def test_latex_never_grows_much(text):
    assert len(from_latex(text)) <= 4 * len(text)


@given(
    st.lists(pieces | st.sampled_from(["Jr.", "van", "IM", "Li", "et al.", "Group", ", "])).map(
        "".join
    )
)
def test_every_name_has_a_family_and_a_block(text):
    for name in filter(None, map(parse_name, split_names(text))):
        assert name.family and name_block(name)


@given(damaged(QUERIES))
def test_the_scanner_keeps_its_places(text):
    starts = [node.start for node in walk(scan(text))]
    assert starts == sorted(set(starts))
    query = files.parse("any", text)
    assert query.error or query.form


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
@example("charset=windows-1252 Å")
def test_unicode_is_never_taken_for_windows_1252(text):
    for codec in ("utf-8", "utf-8-sig", "utf-16"):
        assert decode(text.encode(codec))[0] == text
