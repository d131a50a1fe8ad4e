"""Where a source is, and what it is called. A location is a path, a URL, a DOI or a harvest."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from kg.clean.identifiers import clean_doi, doi_in_link
from kg.clean.text import clean_text
from kg.errors import Error
from kg.harvest import service_of, short_form
from kg.store import manifest
from kg.store.outputs import site_listing


def locate(given: str) -> str:
    """Gives the canonical form of a path, URL, DOI or harvest, by which a source is known."""
    if not os.path.exists(given):
        if harvest := short_form(given):
            return _storable(harvest)
        if doi := doi_in_link(given):
            return f"doi:{doi}"
        if given.lower().startswith("doi:"):
            raise Error(f"{given} is not a DOI; one looks like doi:10.1145/3572848.3577504")
    is_url = given.lower().startswith(("http://", "https://"))
    return _storable(given if is_url else os.path.abspath(os.path.expanduser(given)))


def _storable(location: str) -> str:
    """Replaces what is not UTF-8, so that the manifest can hold the name, and report it."""
    return os.fsencode(location).decode(errors="replace")


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def files_in(folder: str, workspace: Path) -> Iterator[str]:
    """Yields the locations of a folder's files, except hidden ones and workspaces' and sites'."""
    site_files: set[str] = set()
    for parent, folders, names in os.walk(folder):
        if Path(parent).resolve() == workspace or {manifest.NAME, "kg.toml"} <= set(names):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        site_files.update(os.path.join(parent, name) for name in site_listing(Path(parent)))
        paths = (os.path.join(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (
            _storable(path) for path in paths if path not in site_files and os.path.isfile(path)
        )


def free_name(parts: list[str], count: int, taken: Collection[str]) -> str:
    """Makes a name of the last `count` parts, and as many more as it takes to be unique."""
    options = [as_name("/".join(parts[-n:])) for n in range(count, max(count, len(parts)) + 1)]
    options += [f"{options[0]}-{n}" for n in range(2, len(taken) + 3)]
    return next(option for option in options if option and option not in taken)


def name_parts(location: str) -> list[str]:
    """Gives the parts of a path, or of a URL without its login and query, which may be secret."""
    if location.startswith("/"):
        return list(Path(location).parts[1:])
    if location.startswith("doi:"):
        return [f"doi/{clean_doi(location)}"]
    if location.startswith("lookup:"):  # Names are public, so the file's folder is left out.
        return [f"lookup/{os.path.basename(location)}"]
    if (service := service_of(location)) and service.name != "oai":
        return [location.replace(":", "/", 1)]
    try:
        url = urlsplit(location.removeprefix("oai:"))
    except ValueError as error:
        raise Error(f"{location} is not a URL: {error}") from None
    return [f"{url.hostname}{unquote(url.path)}"]


def as_name(name: str) -> str:
    """Makes a name fit for a URL's path, and for the part of a record's id before the "#"."""
    segments = clean_text(name).replace("#", "_").split("/")
    return "/".join(segment for segment in segments if segment.strip("."))
