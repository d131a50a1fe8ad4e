"""Finds the PDFs and pictures that entries name, in the only folders that may give them."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from kg.errors import Error
from kg.model import Publication
from kg.model.showcase import Showcase
from kg.view.state import View

# What a browser only shows or saves. A page or a drawing could run scripts as part of the site.
ENDINGS = {
    ".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".mp4", ".webm", ".ppt", ".pptx",
    ".odp", ".zip",
}  # fmt: skip
AL_FOLIO = ("", "pdf", "img/publication_preview", "video")  # Its folders within `assets`.


class Assets:
    """The files that the papers' entries name, to be copied into the site.

    `copies` maps each file's name in the site to the path that it is copied from. `missing` lists
    the files that were not found, and `kept` those not found whose published copy stays in the
    site.
    """

    def __init__(self, view: View, papers: list[Publication], published: dict[str, Path]) -> None:
        self._published = published
        self.kept: list[str] = []
        self.copies: dict[str, Path] = {}
        self.missing: list[str] = []
        self._names: dict[tuple[str, str], str] = {}
        self._source_folders = {
            s.name: Path(s.location).parent for s in view.manifest.stored if not s.is_remote
        }
        self._asset_folders: list[Path] = []
        if view.settings.assets:
            folder = view.folder / Path(view.settings.assets).expanduser()
            if not folder.is_dir():
                raise Error(f"`assets` in kg.toml: there is no folder {folder}")
            self._asset_folders = [folder]
        for paper in (paper for paper in papers if paper.work.extra):
            showcase = Showcase.of(paper.work)
            for file in (
                link.file for link in (*showcase.links, showcase.preview) if link and link.file
            ):
                if not file.startswith("/"):
                    self._add(paper, file)

    def name(self, paper: Publication, file: str) -> str:
        """Gives the name in the site of a file that a paper names, or "" if it was not found."""
        return self._names.get((paper.path, file), "")

    def _add(self, paper: Publication, file: str) -> None:
        """Finds a paper's file and gives it a name in the site, or notes that it is missing."""
        name = f"files/{file}"
        unique_name = f"files/{hashlib.sha256(paper.path.encode()).hexdigest()[:6]}/{file}"
        if (path := next(self._existing_paths(paper, file), None)) is None:
            # Its drive may only be unmounted, or the site may hold its last copy.
            name = unique_name if unique_name in self._published else name
            path = self._published.get(name)
            (self.kept if path else self.missing).append(file)
            if path is None:
                return
        if self.copies.setdefault(name, path) != path:  # Two folders have a "paper.pdf".
            self.copies[name := unique_name] = path
        self._names[paper.path, file] = name

    def _existing_paths(self, paper: Publication, file: str) -> Iterator[Path]:
        """Yields each such file of a safe type beside the paper's sources or in `assets`."""
        places = [
            (self._source_folders[name], "")
            for name in paper.sources
            if name in self._source_folders
        ]
        for root, folder in places + [
            (root, subfolder) for root in self._asset_folders for subfolder in AL_FOLIO
        ]:
            path = (root / folder / file).resolve()
            is_inside = path.is_relative_to(root.resolve())  # A link may lead anywhere.
            if is_inside and path.suffix.lower() in ENDINGS and path.is_file():
                yield path
