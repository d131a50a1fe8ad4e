"""Killed writers, a server under load, and the parsers on text that is made to be slow."""

import shutil
from contextlib import suppress
from statistics import median
from timeit import repeat

from benchmarks.measuring import report
from kg import Error
from kg.clean.latex import from_latex
from kg.clean.name_lists import split_names
from kg.clean.names import parse_name
from kg.sparql.syntax.scanner import scan
from tests.faults import interrupt_writes, serve_while_writing
from tests.helpers import read

UNITS = [
    *(
        "{",
        "}",
        "(",
        "[",
        "<",
        '"',
        "'",
        "\\",
        "$",
        " ",
        "\n",
        ",",
        "a",
        "A.",
        "1",
        "-",
        "#",
        "@",
        "%",
    ),
    *(
        "a ",
        "a, ",
        "a and ",
        "\\'",
        "\\frac{",
        "<a ",
        '{"a":',
        "_:b ",
        '"a" . ',
        "@a{",
        "a:b.",
        "&a",
        "dc:a <",
    ),
]
PARSERS = {
    "LaTeX": from_latex,
    "names": lambda text: [parse_name(name[:500]) for name in split_names(text)],
    "the query scanner": scan,
    "BibTeX": lambda text: read("@article{k, title = {A}, author = {" + text),
    "D2R pages": lambda text: read("PropertyValue\ndc:title " + text),
    "stripped N-Triples": lambda text: read(
        '. . . . "A: B. (2020)" . . _:ID_1 . _:ID_1 "conf/a/B" . ' + text
    ),
    "JSON in text": lambda text: read('Words {"title": "A", "authors": "' + text),
}
SIZE = 20_000


def run(bench):
    shutil.rmtree(folder := bench.folder / "faults", ignore_errors=True)
    folder.mkdir(parents=True)
    outcomes = interrupt_writes(folder, 68, 200)
    report(
        "51 kills and 17 Ctrl+C", f"{outcomes['old']} left the old graph, {outcomes['new']} the new"
    )
    statuses, writes, samples = serve_while_writing(folder, 16, 120)
    report(
        "16 clients for two minutes",
        f"{statuses[200]:,} answers and {statuses[503]} times 503, over {writes} writes",
    )
    quarter = len(samples) // 4
    for at, what in enumerate(("MB", "open files")):
        early, late = (
            median(each[at] for each in part)
            for part in (samples[quarter : 2 * quarter], samples[-quarter:])
        )
        report(f"its {what}, second and last quarter", f"{early:.0f} and {late:.0f}")
    for name, parser in PARSERS.items():
        growth, unit = max((growth_of(parser, unit), unit) for unit in UNITS)
        report(f"{name}, on 8× the text", f"at worst {growth:.0f}× the time, for {unit!r}")


def growth_of(parser, unit):
    def seconds(size):
        def work():
            with suppress(Error):
                parser(unit * (size // len(unit)))

        # timeit stops the collector, whose cost depends on what else this process holds.
        return max(0.002, min(repeat(work, number=1, repeat=3)))

    return seconds(8 * SIZE) / seconds(SIZE)
