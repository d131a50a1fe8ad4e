"""Decisions on real files: whatever is offered can be answered, and outlives a new export."""

import gzip
import os
import random
import re

import pytest

from kg.web.workbench.pairs import open_doubts, open_merges
from tests.helpers import publications

NOUNS = ("publication", "person", "venue", "institution")
SAMPLED = int(os.environ.get("KG_EXAMPLES", 200)) // 200  # Pairs of each kind.


def offered(library, listing, noun, count):
    with library._workspace.reading() as view:
        pairs = listing(view, noun)
        return [pair() for pair in random.Random(0).sample(pairs, min(count, len(pairs)))]


def total(library, noun):
    with library._workspace.reading() as view:
        totals = view.index.totals()
    return totals.get(noun, 0) + (totals.get("ambiguous", 0) if noun == "person" else 0)


@pytest.mark.parametrize("folder", ["bibliometrics", "hand-kept/software-engineering"])
def test_each_answer_changes_the_count_by_one_or_none(make, corpus, folder):
    library, wrong = make(), []
    library.add(corpus / folder)
    for noun in NOUNS:
        before = total(library, noun)
        for listing, changes in ((open_doubts, (-1, 0)), (open_merges, (0, 1))):
            for pair in offered(library, listing, noun, SAMPLED):
                for answer, change in zip((pair.same, pair.different), changes, strict=True):
                    report = library._workspace.write(lambda w, it=answer: w.decisions.add(it))
                    if total(library, noun) - before != change or report.problems:
                        wrong.append((answer, total(library, noun) - before, report.problems))
                    (library.folder / "decisions.toml").unlink()
    assert wrong == []


def described(library):
    """Gives the publications, with what decisions can change about them and their entities."""
    with library._workspace.reading() as view:
        papers = [view.as_shown(each) for each in publications(library)]
        sizes = {
            e.path: e.publication_count
            for p in papers
            for e in view.index.entities([*p.authors, p.venue, *p.institutions])
        }
    return sorted(
        (p.work.title, p.work.year, p.work.venue, p.work.author_list, p.work.pages, len(p.records), [sizes.get(at, 0) for at in (*p.authors, p.venue, *p.institutions)])
        for p in papers
    )  # fmt: skip


def test_thirty_decisions_outlive_new_keys_a_new_order_and_new_file_names(make, corpus):
    chance = random.Random(0)
    texts = {
        n: gzip.decompress((corpus / f"bibliometrics/{n}.bib.gz").read_bytes()).decode()
        for n in ("scopus", "wos")
    }
    library = make(files=texts)
    for noun in NOUNS:
        doubts, merges = (offered(library, each, noun, 4) for each in (open_doubts, open_merges))
        answers = [*(each.same for each in doubts), *(each.different for each in merges)]
        library._workspace.decide(lambda view, its=answers: its)
    with library._workspace.reading() as view:
        missing = 30 - len(view.index.decisions())
    for number, paper in enumerate(chance.sample(publications(library), max(missing, 4))):
        library.fix(paper.path, title=f"Mended {number}")
    before = described(library)
    for name, text in texts.items():
        entries = re.split(r"(?m)^(?=@\w+\{)", text)[1:]
        chance.shuffle(entries)
        numbered = (
            re.sub(r"\{[^\n]*", f"{{k{n},", each, count=1) for n, each in enumerate(entries)
        )
        (library.inbox / f"{name} (1).bib").write_text("\n".join(numbered))
        library.remove(name)
        report = library.add(library.inbox / f"{name} (1).bib")
    assert [each for each in report.problems if each.source == "decisions.toml"] == []
    assert described(library) == before
