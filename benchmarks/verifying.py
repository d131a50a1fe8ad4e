"""`kg verify` on HALLMARK's development split, offline: as BibTeX, and as printed in three styles."""

import shutil

from benchmarks.measuring import kg, report
from benchmarks.scoring import is_set_aside, table
from kg import Library
from kg.clean.text import text_key
from kg.export.references import references
from kg.model import Publication
from kg.readers.references import references_in

PARTS = {False: "tuned on", True: "set aside"}


def printed(cited, style):
    """Gives the references as pandoc prints them, and the key of each."""
    papers = [Publication(reference.key, reference.record.work, ()) for reference in cited]
    listed = references(papers, style)
    return "\n".join(r.text("text") for r in listed), [r.publication.path for r in listed]


def rates(verdicts, is_false, is_held):
    """Gives the false ones that are confirmed, the held true ones too, and the others that differ."""

    def share(verdict, keys):
        return sum(verdicts[key] == verdict for key in keys) / len(keys)

    true = [key for key in verdicts if not is_false[key]]
    return (
        share("confirmed", [key for key in verdicts if is_false[key]]),
        share("confirmed", [key for key in true if is_held[key]]),
        share("differs", [key for key in true if not is_held[key]]),
    )


def run(bench):
    folder, workspace = bench.corpus / "references", bench.folder / "references"
    shutil.rmtree(workspace, ignore_errors=True)
    build = kg("add", folder / "venues", "-w", workspace)
    cited = references_in((folder / "cited.bib.gz").read_bytes())
    seconds = kg("verify", folder / "cited.bib.gz", "-w", workspace) * 1000 / len(cited)
    report("1,000 references", f"{seconds:.1f} s; the build {build:.0f} s: {seconds / build:.0%}")
    is_false = {key: label != "VALID" for key, label, _ in table(folder / "labels.tsv", "\t")[1:]}
    with Library(workspace) as library:
        with library._workspace.reading() as view:
            titles = {text_key(paper.work.title) for paper in view.index.publications()}
        is_held = {r.key: text_key(r.record.work.title) in titles for r in cited}
        forms = {"BibTeX": {v.key: v.verdict for v in library.verify(folder / "cited.bib.gz")}}
        for style in ("apa", "ieee", "acm"):
            text, keys = printed(cited, style)
            (path := bench.folder / f"{style}.txt").write_text(text)
            forms[style] = dict(zip(keys, (v.verdict for v in library.verify(path)), strict=True))
    for form, verdicts in forms.items():
        for set_aside, part in PARTS.items():
            own = {
                key: verdict for key, verdict in verdicts.items() if is_set_aside(key) == set_aside
            }
            said = "false ones confirmed {:.1%}; true ones held, confirmed {:.1%}; lacking, differ {:.1%}"
            report(f"{form}, {part}", said.format(*rates(own, is_false, is_held)))
    flagged = [is_false[key] for key, verdict in forms["BibTeX"].items() if verdict != "confirmed"]
    false, true = sum(is_false.values()), len(is_false) - sum(is_false.values())
    f1 = 2 * sum(flagged) / (len(flagged) + false)
    shares = f"false ones flagged {sum(flagged) / false:.1%}, true ones {flagged.count(False) / true:.1%}"
    report("the whole split", f"{shares}, F1 {f1:.3f}")
