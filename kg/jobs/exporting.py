"""The graph, or its publications, as files."""

import gzip
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO, NamedTuple, cast

from pyoxigraph import RdfFormat, parse, serialize

from kg import export as bibliographies
from kg.errors import Error
from kg.export import parquet
from kg.export.citation import Citation
from kg.ingest import lifting
from kg.ingest.pool import Pool, Progress
from kg.jobs.bibliography.returning import returned
from kg.jobs.bibliography.writing import Bibliography
from kg.jobs.destination import Destination
from kg.kinds import lift
from kg.model import Entity, Publication
from kg.store.graph import ChunkReader
from kg.store.index import decode_entity
from kg.view.state import View
from kg.vocabulary import PREFIXES

if TYPE_CHECKING:
    import rdflib

LINES = ("nt", "nq")
SYNTAXES = {"ttl": RdfFormat.TURTLE, "jsonld": RdfFormat.JSON_LD, "xml": RdfFormat.RDF_XML}
FORMATS = (*LINES, *SYNTAXES, *bibliographies.FORMATS, "parquet")


class Choice(NamedTuple):
    """Which publications to export, and under which keys."""

    query: str | None = None
    new_since: Sequence[str] = ()
    source: str | None = None
    keys: str = "own"


def export(
    view: View,
    output: str | os.PathLike[str] | BinaryIO,
    format_name: str,
    choice: Choice,
    shard_mb: float | None,
    may_replace: bool,
) -> list[str]:
    """Writes the export, and gives notes on the keys and entries that it has changed."""
    if format_name not in FORMATS:
        raise Error(f"'{format_name}' is no export format; use one of {', '.join(FORMATS)}")
    if choice.keys not in ("own", "generated"):
        raise Error(f"keys are 'own' or 'generated', not '{choice.keys}'")
    path = Path(output) if isinstance(output, str | os.PathLike) else None
    destination = Destination(view, may_replace)
    sources = frozenset() if choice.source is None else view.sources_named(choice.source)
    is_list = format_name in bibliographies.FORMATS
    chosen = _chosen(view, choice, sources, is_list)
    is_own_file = sources and chosen is None and (format_name, choice.keys) == ("bibtex", "own")
    own_file = returned(view, sources) if is_own_file else None
    is_listed = is_list and not own_file
    listed = (
        Bibliography(view, chosen, sources, own_keys=choice.keys == "own") if is_listed else None
    )

    def write(file: BinaryIO) -> None:
        if own_file:
            file.write(own_file[0])
        elif listed:
            file.writelines(text.encode() for text in listed.text(format_name))
        else:
            _write_rdf(view, file, format_name, chosen)

    try:
        if shard_mb is not None:
            if path is None or format_name not in LINES or shard_mb <= 0:
                raise Error("shards need a size above 0, a folder to go to, and nt or nq")
            _write_shards(
                _lines(view, format_name, chosen), path, format_name, shard_mb, destination
            )
        elif format_name == "parquet":
            _write_tables(view, path, chosen, destination)
        elif path is None:
            with destination.outputs.noting(cast(BinaryIO, output)) as file:
                write(file)
        else:
            with ExitStack() as stack:
                file = stack.enter_context(destination.opened(path))
                if path.suffix == ".gz":
                    file = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", 3, file)))
                write(
                    file if own_file else stack.enter_context(destination.encoding_for(path, file))
                )
    except OSError as error:
        if path is None:
            raise
        raise Error(f"cannot write {path}: {error.strerror or error}") from None
    return sorted(listed.notes if listed else own_file[1] if own_file else [])


def _chosen(
    view: View, choice: Choice, sources: frozenset[str], is_list: bool
) -> list[Publication] | None:
    """Gives the publications to write, or None for all. A list can take whole sources itself."""
    if choice.query is None and not choice.new_since and (is_list or not sources):
        return None
    old = {name for given in choice.new_since for name in view.sources_named(given)}
    every = (
        view.index.publications() if choice.query is None else view.publications_in(choice.query)
    )
    new = (paper for paper in every if old.isdisjoint(paper.sources))
    return [paper for paper in new if not (sources and sources.isdisjoint(paper.sources))]


def bibliography(publications: Iterable[Publication], format_name: str) -> Iterator[str]:
    """Writes publications for the public: without private fields, and under generated keys."""
    citations = (Citation.of(publication, with_extras=False) for publication in publications)
    return bibliographies.FORMATS[format_name].write(citations)


def dump(view: View, *, with_sources: bool, progress: Progress) -> Iterator[bytes]:
    """Yields the graph as N-Quads. It is lifted from the index, so it needs no store or worker."""
    with Pool(progress) as pool:
        for chunk in lifting.chunks(view.index, view.iris, pool, sources=with_sources):
            yield chunk.text


def _lines(view: View, format_name: str, chosen: Sequence[Publication] | None) -> Iterator[bytes]:
    if chosen is None:
        return dump(view, with_sources=format_name == "nq", progress=view.progress)
    return iter(["".join(lift(chosen, view.iris).lines()).encode()])


def _write_rdf(view: View, out: BinaryIO, name: str, chosen: Sequence[Publication] | None) -> None:
    if name in LINES:
        out.writelines(_lines(view, name, chosen))
    else:
        by_subject = (b"".join(sorted(c.splitlines(True))) for c in _lines(view, "nt", chosen))
        triples = parse(cast(IO[bytes], ChunkReader(by_subject)), RdfFormat.N_TRIPLES)
        serialize(triples, out, SYNTAXES[name], prefixes=PREFIXES)


def _write_tables(
    view: View, folder: Path | None, chosen: Sequence[Publication] | None, destination: Destination
) -> None:
    if folder is None:
        raise Error("Parquet is several files; name a folder for them with -o")
    destination.check(folder)
    entities: Iterable[Entity] = map(decode_entity, view.index.all_payloads())
    if chosen is not None:
        linked = {path for p in chosen for path in (*p.authors, *p.institutions, p.venue) if path}
        entities = [*chosen, *view.index.entities(sorted(linked))]
    parquet.write(entities, view.iris, folder, destination.opened)


def _write_shards(
    chunks: Iterator[bytes], folder: Path, extension: str, size_mb: float, destination: Destination
) -> None:
    """Writes gzipped files of whole chunks, since a blank node means nothing beyond its file."""
    destination.check(folder)
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.glob("part-*.gz")):
        raise Error(f"{folder} already holds shards, which a loader would take too; empty it")
    for number, first in enumerate(chunks, 1):
        path = folder / f"part-{number:05}.{extension}.gz"
        with destination.opened(path) as file, gzip.GzipFile("", "wb", 3, file) as packed:
            packed.write(first)
            while packed.tell() < size_mb * 1e6 and (more := next(chunks, None)) is not None:
                packed.write(more)


def as_rdflib(view: View) -> "rdflib.Graph":
    from rdflib import Graph

    graph = Graph()
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    for chunk in _lines(view, "nt", None):
        graph.parse(data=chunk, format="nt")
    return graph
