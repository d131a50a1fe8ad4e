"""The graph, or its publications, as files."""

import gzip
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO, cast

from pyoxigraph import RdfFormat, parse, serialize

from kg import export as bibliographies
from kg.errors import Error
from kg.export import parquet
from kg.export.citation import Citation
from kg.ingest import lifting
from kg.ingest.pool import Pool, Progress
from kg.jobs.destination import Destination
from kg.jobs.push.freshness import note_export
from kg.jobs.review.counts import only_new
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


def export(
    view: View,
    output: str | os.PathLike[str] | BinaryIO,
    format_name: str,
    query: str | None,
    shard_mb: float | None,
    new_since: Sequence[str],
    may_replace: bool,
) -> None:
    if format_name not in FORMATS:
        raise Error(f"'{format_name}' is no export format; use one of {', '.join(FORMATS)}")
    path = Path(output) if isinstance(output, str | os.PathLike) else None
    destination = Destination(view, may_replace)
    chosen = None if query is None else view.publications_in(query)
    if new_since:
        chosen = only_new(view, view.index.publications() if chosen is None else chosen, new_since)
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
                _write(view, file, format_name, chosen)
        else:
            with ExitStack() as stack:
                file = stack.enter_context(destination.opened(path))
                if path.suffix == ".gz":
                    file = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", 3, file)))
                _write(view, file, format_name, chosen)
    except OSError as error:
        if path is None:
            raise
        raise Error(f"cannot write {path}: {error.strerror or error}") from None
    if chosen is None and format_name in (*LINES, *SYNTAXES):
        note_export(view)


def bibliography(
    publications: Iterable[Publication], format_name: str, *, with_extras: bool = False
) -> Iterator[str]:
    citations = (Citation.of(each, with_extras=with_extras) for each in publications)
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


def _write(view: View, out: BinaryIO, name: str, chosen: Sequence[Publication] | None) -> None:
    if name in LINES:
        out.writelines(_lines(view, name, chosen))
    elif name in SYNTAXES:
        by_subject = (b"".join(sorted(c.splitlines(True))) for c in _lines(view, "nt", chosen))
        triples = parse(cast(IO[bytes], ChunkReader(by_subject)), RdfFormat.N_TRIPLES)
        serialize(triples, out, SYNTAXES[name], prefixes=PREFIXES)
    else:
        publications = view.index.publications() if chosen is None else chosen
        texts = bibliography(map(view.as_cited, publications), name, with_extras=True)
        out.writelines(text.encode() for text in texts)


def _write_tables(
    view: View, folder: Path | None, chosen: Sequence[Publication] | None, destination: Destination
) -> None:
    if folder is None:
        raise Error("Parquet is several files; name a folder for them with -o")
    entities: Iterable[Entity] = map(decode_entity, view.index.all_payloads())
    if chosen is not None:
        linked = {path for each in chosen for path in (*each.authors, each.venue) if path}
        entities = [*chosen, *view.index.entities(sorted(linked))]
    parquet.write(entities, view.iris, folder, destination.opened)


def _write_shards(
    chunks: Iterator[bytes], folder: Path, extension: str, size_mb: float, destination: Destination
) -> None:
    """Writes gzipped files of whole chunks, since a blank node means nothing beyond its file."""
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
