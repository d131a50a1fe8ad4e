"""Random sequences of what users do, against a plain model of what the graph should hold."""

import gzip
import io
import os
import random
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from kg import Error, Library, create_app
from kg.web import workbench
from tests import formats
from tests.helpers import column, exported, lasting_files, publications

WRITERS = {".bib": formats.bibtex, ".ris": formats.ris, ".csv": formats.table, ".json": formats.csl}
OWN = {"Origin": "http://localhost"}


class User:
    """Keeps files in one added folder, and knows which papers each source should hold."""

    def __init__(self, library, seed):
        self.library, self.chance, self.numbers = library, random.Random(seed), count(1)
        self.files = {}  # The papers in each whole file, by its path.
        self.broken = set()  # The files that are cut short, or hold another export.
        self.held = {}  # The numbers of the papers that each source should hold, by its path.
        self.bytes = {}  # Of each file, as the user last left it.
        self.served = {}  # The numbers of the papers that each path has ever stood for.
        self.overwritten = set()  # The user's texts over which bibkg has written.
        self.originals = {}  # The files of each project that has been copied, by its folder.
        self.write(self.new_path(), self.new_papers())
        self.told(library.add(library.inbox))
        self.open_workbench()

    def open_workbench(self):
        workbench.install(app := create_app(self.library), "secret")
        self.editor, self.browser = app.extensions["kg.editor"], app.test_client()
        self.browser.get("/edit/?token=secret")

    def new_path(self, suffix=None):
        return (
            self.library.inbox / f"f{next(self.numbers)}{suffix or self.chance.choice([*WRITERS])}"
        )

    def new_papers(self):
        return [formats.paper(next(self.numbers)) for _ in range(self.chance.randint(8, 12))]

    def any_file(self):
        """Gives a file that is whole and that the library has seen as it is, after a refresh."""
        self.refresh()
        if not (whole := sorted(self.files.keys() - self.broken)):
            self.add()
            return self.any_file()
        return self.chance.choice(whole)

    def write(self, path, papers):
        self.files[path] = papers
        self.broken.discard(path)
        self.save(path, WRITERS[path.suffix](papers))

    def save(self, path, text):
        path.write_text(text)
        self.bytes[path] = path.read_bytes()

    def told(self, report, removed=None):
        """Brings the model up to date after a write, and checks what the write said."""
        before = self.held
        self.held = before | {path: {p.number for p in its} for path, its in self.files.items()}
        self.held.pop(removed, None)
        lost = sum(len(its - self.held.get(path, set())) for path, its in before.items())
        assert sum(change.lost for change in report.changes) == lost
        assert {Path(name).name for name in report.failed} <= {path.name for path in self.broken}
        self.note_served()

    def note_served(self):
        for path, numbers in (now := self.papers_by_path()).items():
            self.served.setdefault(path, set()).update(numbers)
        return now

    def check_that_nothing_is_destroyed(self):
        """Reading changes no lasting file, and each text that the user wrote can still be found."""
        before = lasting_files(self.library.folder)
        self.check()
        self.library.status(), self.library.search("journal"), exported(self.library, "bibtex")
        assert lasting_files(self.library.folder) == before
        assert {path: path.read_bytes() for path in self.bytes} == self.bytes
        kept = {
            gzip.decompress(data) if name.endswith(".gz") else data for name, data in before.items()
        }
        assert self.overwritten <= kept
        assert {folder: lasting_files(folder) for folder in self.originals} == self.originals

    def check(self):
        volumes = column(self.library, "SELECT ?v { ?p a dblp:Publication ; swrc:volume ?v }")
        assert set(map(int, volumes)) == set().union(*self.held.values())
        now = self.note_served()
        for path in self.served.keys() - now.keys():
            reply = self.browser.get(f"/{path}")
            if reply.status_code == 301:
                assert now[reply.location[1:]] & self.served[path], path
            else:
                assert reply.status_code == 410, path
                assert self.served[path].isdisjoint(map(int, volumes)), path

    def papers_by_path(self):
        papers = {}
        for each in publications(self.library):
            for path in (each.path, each.venue, *each.authors):
                papers.setdefault(path, set()).add(int(each.work.volume))
        return papers

    def delete_the_cache_and_edit(self):
        self.edit()
        shutil.rmtree(self.library.folder / "cache")
        self.refresh()

    def remove_edit_and_add_again(self):
        papers = self.files[path := self.any_file()]
        self.remove(path)
        self.check()
        self.write(path, [self.mended(paper) for paper in papers])
        self.told(self.library.add(path))

    def refresh(self):
        self.told(report := self.library.refresh())
        assert len(report.failed) == len(self.broken)

    def add(self):
        known = [paper for papers in self.files.values() for paper in papers]
        self.write(
            self.new_path(), self.new_papers() + self.chance.sample(known, min(2, len(known)))
        )

    def edit(self):
        papers = self.files[path := self.any_file()].copy()
        papers.pop(self.chance.randrange(len(papers)))
        mended = papers.pop(self.chance.randrange(len(papers)))
        self.write(path, [formats.paper(next(self.numbers)), *papers, self.mended(mended)])

    def mended(self, paper):
        first = formats.paper(paper.number)
        changes = [
            {"title": first.title + "s"},
            {"doi": f"10.5555/{paper.number}"},
            {"year": first.year + 1},
            {"authors": (first.authors[0], first.authors[1] + "e")},
            {},
        ]
        return first._replace(**self.chance.choice(changes))

    def cut_short(self):
        text = (path := self.any_file()).read_text()
        title = self.chance.choice(self.files[path][:-2]).title
        self.save(path, text[: text.index(title) + self.chance.randrange(1, len(title))])
        self.broken.add(path)

    def download_another_over_it(self):
        self.save(path := self.any_file(), WRITERS[path.suffix](self.new_papers()))
        self.broken.add(path)

    def restore(self):
        for path in sorted(self.broken):
            self.write(path, self.files[path])

    def rename(self):
        new = self.new_path((old := self.any_file()).suffix)
        old.rename(new)
        for known in (self.files, self.held, self.bytes):
            known[new] = known.pop(old)
        if self.chance.random() < 0.5:
            self.write(new, self.files[new][1:] + self.new_papers()[:1])
        self.refresh()

    def export_again_in_another_order(self):
        papers = self.files[path := self.any_file()]
        self.write(path, self.chance.sample(papers, len(papers)))

    def export(self):
        with pytest.raises(Error, match="is the source"):
            self.library.export(self.any_file(), "bibtex")
        self.library.export(self.library.inbox / "everything.bib", "bibtex")

    def export_over_a_source(self):
        path, library = self.any_file(), self.library
        typed = path.read_text() + "\n"
        self.save(path, typed)
        with pytest.raises(Error, match="has changed since it was read"):
            library.export(path, "ris", source=str(path), replace=True)
        self.refresh()
        library.export(path, "ris", source=str(path), replace=True)
        self.overwritten.add(typed.encode())
        self.write(path, self.files[path])  # The user does not like it, and goes back.

    def restore_older_lasting_files(self):
        """An upload whose file is deleted has only our copy, which the older manifest lacks."""
        self.any_file()  # So that the edit below need not add one.
        folder = self.library.folder
        older = {n: data for n, data in lasting_files(folder).items() if "/" not in n}
        self.edit()
        self.refresh()
        held = self.held.copy()
        self.upload()
        (upload,) = self.held.keys() - held.keys()
        self.overwritten.add(self.bytes.pop(upload))
        upload.unlink()
        del self.held[upload]
        for name in ("manifest.json", *self.chance.sample(sorted(older), 2)):
            (folder / name).write_bytes(older[name])

    def copy_the_project(self):
        old = self.library.inbox.parent
        new = shutil.copytree(old, old.with_name(f"copy-{next(self.numbers)}"))
        self.library.close()
        self.originals[old] = lasting_files(old)
        self.library = Library(new / "kg-data")
        self.library.folder, self.library.inbox = new / "kg-data", new / "in"
        self.files, self.held, self.bytes = (
            {new / path.relative_to(old): value for path, value in known.items()}
            for known in (self.files, self.held, self.bytes)
        )
        self.broken = {new / path.relative_to(old) for path in self.broken}
        self.open_workbench()

    def upload(self):
        text = formats.ris(papers := self.new_papers())
        files = [(io.BytesIO(data.encode()), "savedrecs.txt") for data in (text, "Dear all")]
        self.browser.post("/edit/sources", data={"files": files}, headers=OWN)
        self.editor._last.result()
        (change,) = self.editor.state.report.changes
        path = self.library.folder / "uploads" / change.source
        self.held[path], self.bytes[path] = {paper.number for paper in papers}, text.encode()

    def remove(self, path=None):
        del self.files[path := path or self.any_file()]
        self.told(self.library.remove(path), removed=path)

    STEPS = (
        refresh, add, edit, edit, cut_short, download_another_over_it, restore, rename,
        export_again_in_another_order, export, upload, remove, delete_the_cache_and_edit,
        remove_edit_and_add_again, export_over_a_source, restore_older_lasting_files,
        copy_the_project,
    )  # fmt: skip


class Curator(User):
    """Makes decisions too, and knows which papers, names and venues they may touch."""

    def __init__(self, library, seed):
        self.fixed, self.merged = set(), []
        super().__init__(library, seed)

    def seen(self):
        """Gives each publication, with the numbers of its records' papers."""
        with self.library._workspace.reading() as view:
            papers = view.index.publications()
            return {p: {int(r.work.volume) for r in view.records(p)} for p in papers}

    def any_papers(self, count):
        self.refresh()
        fresh = [(p, *its) for p, its in self.seen().items() if len(its) == 1]
        decided = {number for pair in self.merged for number in pair}
        fresh = [each for each in fresh if each[1] not in decided]
        return (
            self.chance.sample(fresh, count)
            if len(fresh) >= count
            else self.add() or self.any_papers(count)
        )

    def fix_a_paper(self):
        ((paper, number),) = self.any_papers(1)
        self.library.fix(paper.path, address=f"Pier {number}")
        self.fixed.add(number)

    def merge_papers(self):
        (one, first), (other, second) = self.any_papers(2)
        self.library.merge(one.path, other.path)
        self.merged.append({first, second})

    def split_papers(self):
        (one, _), (other, _) = self.any_papers(2)
        self.library.split(one.path, other.path)

    def merge_people(self):
        ((paper, _),) = self.any_papers(1)
        if len(set(paper.authors)) == 2:
            self.library.merge(*paper.authors)
            self.merged.append({each.name.family for each in paper.work.authors})

    def split_off_a_paper(self):
        ((paper, _),) = self.any_papers(1)
        with suppress(Error):  # It may be the author's only one.
            self.library.split(paper.authors[0], paper.path)

    def fix_a_person(self):
        ((paper, _),) = self.any_papers(1)
        self.library.fix(paper.authors[0], affiliation=f"Lab {paper.work.authors[0].name.family}")

    def merge_venues(self):
        (one, _), (other, _) = self.any_papers(2)
        if one.venue != other.venue:
            self.library.merge(one.venue, other.venue)
            self.merged.append({one.work.venue, other.work.venue})

    def joined(self, thing):
        """Gives all that the merges have joined to a paper's number, a family name or a venue."""
        known = {thing}
        while more := {each for pair in self.merged if pair & known for each in pair} - known:
            known |= more
        return known

    def check(self):
        seen, held = self.seen(), set().union(*self.held.values())
        assert set().union(*seen.values()) == held
        names = {}
        for paper, numbers in seen.items():
            assert numbers == self.joined(min(numbers)) & held
            assert paper.work.address in ({f"Pier {n}" for n in numbers & self.fixed} or {""})
            names.setdefault(paper.venue, set()).add(paper.work.venue)
            for path, signature in zip(paper.authors, paper.work.authors, strict=True):
                names.setdefault(path, set()).add(signature.name.family)
        for path, its in names.items():
            assert its <= self.joined(min(its))
            lab = self.library.explain(path).entity.detail.partition("Lab ")[2]
            assert not lab or lab in self.joined(min(its))
        lapsed = " ".join(each.message for each in self.library.problems())
        for number in self.fixed - held:
            assert formats.paper(number).title in lapsed

    def rename_all_sources(self):
        """Names leave no trace, so this reverses their order."""
        self.restore()
        self.refresh()
        before = self.merged_view(), self.lapses()
        for old in sorted(self.files, reverse=True):
            old.rename(new := old.with_name(f"{next(self.numbers):05}{old.suffix}"))
            for known in (self.files, self.held, self.bytes):
                known[new] = known.pop(old)
        self.refresh()
        assert (self.merged_view(), self.lapses()) == before

    def merged_view(self):
        return sorted(exported(self.library, "nt").splitlines())

    def lapses(self):
        return sum(problem.source == "decisions.toml" for problem in self.library.problems())

    STEPS = (
        *User.STEPS, rename_all_sources, fix_a_paper, fix_a_paper, merge_papers, split_papers, merge_people,
        split_off_a_paper, fix_a_person, merge_venues,
    )  # fmt: skip


@pytest.mark.parametrize("seed", range(int(os.environ.get("KG_EXAMPLES", 200)) // 60))
@pytest.mark.parametrize("kind", [User, Curator])
def test_nothing_is_lost_or_changed_unasked(make, kind, seed):
    user = kind(make(), seed)
    for step in (*user.chance.sample(kind.STEPS * 2, 2 * len(kind.STEPS)), User.refresh):
        step(user)
        user.check_that_nothing_is_destroyed()
    user.library.close()
