"""Tables for pandas, R and DuckDB."""

import glob
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from kg.clean.countries import country_name
from kg.clean.keywords import folded_keyword
from kg.clean.text import distinct
from kg.iris import Iris
from kg.model import Entity, Institution, Person, Publication, Reference, Venue

Row = tuple[str, *tuple[object, ...]]
TABLES = {
    "publications": "iri, title, year INTEGER, kind, genre, venue_iri, venue, volume, issue, pages,"
    " doi, publisher, language, abstract, keywords VARCHAR[], author_count INTEGER,"
    " citation_count INTEGER",
    "people": "iri, name, given, family, orcid, dblp_pid, publication_count INTEGER,"
    " is_ambiguous BOOLEAN, is_organisation BOOLEAN",
    "authorships": "publication_iri, person_iri, position INTEGER, name",
    "venues": "iri, name, kind, issns VARCHAR[], publication_count INTEGER",
    "citations": "citing_iri, cited_iri",
    "references": "publication_iri, position INTEGER, text, doi, cited_iri, cited_key",
    "keywords": "publication_iri, keyword, folded, is_authors BOOLEAN",
    "institutions": "iri, name, country, country_name, ror, publication_count INTEGER",
    "affiliations": "publication_iri, institution_iri, country, address",
    "countries": "publication_iri, country, country_name",
}  # A column without a type is text.


def _column_types(declaration: str) -> dict[str, str]:
    columns = (column.partition(" ") for column in declaration.split(", "))
    return {name: sql_type or "VARCHAR" for name, _, sql_type in columns}


COLUMNS = {table: _column_types(declaration) for table, declaration in TABLES.items()}


def write(
    entities: Iterable[Entity],
    iris: Iris,
    folder: Path,
    opened: Callable[[Path], AbstractContextManager[BinaryIO]],
) -> None:
    """Writes a Parquet file for each table into the folder, through `opened`."""
    import duckdb

    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".") as name:
        scratch = Path(name)
        _write_json_lines(entities, iris, scratch)
        for table, columns in COLUMNS.items():
            path, target = glob.escape(str(scratch / table)), scratch / f"{table}.parquet"
            with duckdb.connect() as db:
                db.execute("SET enable_progress_bar = false")
                rows = db.read_json(path, columns=columns, format="newline_delimited")
                rows.write_parquet(str(target))
            with target.open("rb") as written, opened(folder / target.name) as file:
                shutil.copyfileobj(written, file)


def _write_json_lines(entities: Iterable[Entity], iris: Iris, folder: Path) -> None:
    """Writes a file for each table, for DuckDB to read. An empty text becomes NULL."""
    with ExitStack() as stack:
        files = {table: stack.enter_context((folder / table).open("w")) for table in TABLES}
        for table, *cells in (row for entity in entities for row in _rows(entity, iris)):
            row = zip(COLUMNS[table], (None if cell == "" else cell for cell in cells), strict=True)
            files[table].write(json.dumps(dict(row)) + "\n")


def _rows(entity: Entity, iris: Iris) -> Iterator[Row]:
    """Yields the entity's rows, each with the name of its table first."""
    iri = iris.of(entity.path)
    match entity:
        case Publication(work=work):
            yield (
                "publications", iri, work.title, work.year, work.kind, work.genre,
                entity.venue and iris.of(entity.venue), work.venue, work.volume, work.issue,
                work.pages, next(iter(work.dois), ""), work.publisher, work.language,
                work.abstract, work.keywords, len(work.authors), work.citation_count,
            )  # fmt: skip
            for at, (path, signed) in enumerate(zip(entity.authors, work.authors, strict=True), 1):
                position = at if work.ordered else None
                yield "authorships", iri, iris.of(path), position, str(signed.name)
            yield from _bibliometric_rows(entity, iri, iris)
        case Person(name=name):
            yield (
                "people", iri, entity.names[0], name.given, name.family, entity.orcid, entity.pid,
                entity.publication_count, entity.is_ambiguous, name.is_group,
            )  # fmt: skip
        case Venue():
            yield "venues", iri, entity.label, entity.kind, entity.issns, entity.publication_count
        case Institution(country=code):
            country = code, code and country_name(code)
            yield (
                "institutions",
                iri,
                entity.names[0],
                *country,
                entity.ror,
                entity.publication_count,
            )


def _bibliometric_rows(publication: Publication, iri: str, iris: Iris) -> Iterator[Row]:
    """Yields a publication's references, citations, keywords, countries and affiliations."""
    work, author_keywords = publication.work, publication.work.author_keywords
    texts = {reference.key: reference.text for reference in work.reference_list}
    # Some sources give only the DOIs that a work cites. Those are references without a position.
    unlisted = (Reference("", (key,)) for key in publication.cites if key.startswith("doi:"))
    listed = enumerate(zip(work.reference_list, publication.referenced, strict=True), 1)
    rest = ((None, (reference, "")) for reference in unlisted if reference.key not in texts)
    for position, (reference, path) in (*listed, *rest):
        doi = reference.key.removeprefix("doi:") if reference.key.startswith("doi:") else ""
        cited = path and iris.of(path)
        yield "references", iri, position, reference.text, doi, cited, cited or reference.key
    yield from (("citations", iri, iris.of(to)) for to in publication.cites if to[:4] != "doi:")
    yield from (
        ("keywords", iri, k, folded_keyword(k), k in author_keywords) for k in distinct(work.terms)
    )
    yield from (("countries", iri, code, country_name(code)) for code in work.countries)
    for affiliation, path in zip(work.affiliations, publication.institutions, strict=True):
        yield "affiliations", iri, path and iris.of(path), affiliation.country, affiliation.text
