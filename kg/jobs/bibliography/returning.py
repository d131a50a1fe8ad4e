"""Gives BibTeX sources back in their own bytes, with what fixes and other sources have changed."""

from kg.jobs.bibliography.completing import completed
from kg.jobs.bibliography.findings import findings
from kg.jobs.bibliography.keys import parent_keys
from kg.jobs.bibliography.originals import Originals
from kg.jobs.bibliography.patching import Edit
from kg.model import Publication
from kg.view.state import View


def returned(view: View, sources: frozenset[str]) -> tuple[bytes, list[str]] | None:
    """Gives the bytes and the notes on them, or None unless each source is a BibTeX file."""
    originals, stats = Originals(view, sources), view.index.source_stats()
    names = [name for name in sorted(sources) if name in originals.files or stats[name].records]
    files = [file for name in names if (file := originals.own_file(name))]
    if not files or len(files) < len(names):
        return None
    parents = parent_keys(originals.files.values())
    notes: list[str] = []
    edits: list[list[Edit]] = [[] for _ in names]
    for name, own_edits in zip(names, edits, strict=True):
        for original in originals.files[name].originals:
            key, paper = original.entry.key, view.index.entity(original.path)
            if isinstance(paper, Publication):
                new = completed(view, original, paper, sources, key.lower() in parents)
                own_edits += original.edits(new.entry)
                if new.changes:
                    notes.append(f"changed: {key}: {', '.join(new.changes)}")
                notes += findings(view, sources, key, paper)
    if files[1:]:  # A folder's files may differ in their encodings.
        return "\n".join(
            file.text(file_edits) for file, file_edits in zip(files, edits, strict=True)
        ).encode(), notes
    try:
        return files[0].data(edits[0]), notes
    except UnicodeEncodeError as error:
        lack = f"{files[0].codec} has no '{error.object[error.start]}'"
        view.progress(f"wrote {names[0]} in UTF-8, since {lack}", 0, -1)
        # The mark outranks an encoding that the file declares, or that was named for it.
        return files[0].text(edits[0]).encode("utf-8-sig"), notes
