"""`redirects.tsv`: retired paths and their successors. A line counts while its path is gone."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

NAME = "redirects.tsv"


def successors(
    before: Iterable[tuple[int, str]], after: Iterable[tuple[int, str]], gone: Collection[str]
) -> dict[str, str]:
    """Leads each retired path to where most of its mentions went. A pair is a trace and a path."""
    orphans = {trace: path for trace, path in before if path in gone}
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for trace, path in after if orphans else ():
        if trace in orphans and path:
            votes[orphans[trace]][path] += 1
    return {old: max(sorted(new), key=new.__getitem__) for old, new in votes.items()}


def append(workspace: Path, moves: Mapping[str, str]) -> None:
    if moves:
        with (workspace / NAME).open("a+b") as file:
            is_torn = file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
            lines = "".join(f"{old}\t{new}\n" for old, new in sorted(moves.items()))
            file.write((b"\n" if is_torn else b"") + lines.encode())
            file.flush()
            os.fsync(file.fileno())


def read(workspace: Path) -> dict[str, list[str]]:
    """Gives each path's successors, the oldest first."""
    moves = defaultdict(list)
    if (workspace / NAME).exists():
        for line in (workspace / NAME).read_text("ascii", "replace").splitlines():
            old, _, new = line.partition("\t")
            moves[old].append(new)
    return dict(moves)


def follow(moves: Mapping[str, list[str]], path: str, exists: Callable[[str], bool]) -> str | None:
    """Gives the existing path that the newest chain of moves from `path` leads to."""
    seen, ahead = {path}, list(moves.get(path, ()))
    while ahead:
        if exists(path := ahead.pop()):
            return path
        if path not in seen:
            seen.add(path)
            ahead += moves.get(path, ())
    return None
