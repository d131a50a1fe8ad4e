"""`kg.toml`. Every setting has a default, so the file needs only what differs."""

import json
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from kg.errors import Error
from kg.vocabulary import VOCABULARIES, Vocabulary

ADDRESS = r"https?://[a-zA-Z0-9.\[\]:-]+"
Url = Annotated[str, Meta(pattern=rf"^({ADDRESS}(/[^\s<>\"{{}}|\\^`]*)?)?\Z")]
Base = Annotated[str, Meta(pattern=rf"^{ADDRESS}(/[a-zA-Z0-9._~/-]*)?\Z")]
Origin = Annotated[str, Meta(pattern=rf"^(\*|{ADDRESS}/?)\Z")]
Iri = Annotated[str, Meta(pattern=r"^([a-z]+:[^\s<>\"{}|\\^`]+)?\Z")]
Positive = Annotated[float, Meta(gt=0, le=1e9)]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Limits(Section, frozen=True):
    timeout: Positive = 30
    memory_mb: Positive = 2048
    query_kb: Positive = 256
    result_mb: Positive = 100
    workers: Annotated[int, Meta(ge=1, le=256)] = 4
    queue: Annotated[int, Meta(ge=0, le=1000)] = 32
    download_mb: Positive = 2048


class Federation(Section, frozen=True):
    allow: tuple[Url, ...] = (
        "https://sparql.dblp.org/sparql",
        "https://query.wikidata.org/sparql",
        "https://query-scholarly.wikidata.org/sparql",
        "https://query-next.wikidata.org/sparql",
        "https://query-scholarly-next.wikidata.org/sparql",
        "https://sparql.opencitations.net/meta",
        "https://sparql.opencitations.net/index",
    )


class Services(Section, frozen=True):
    contact: Annotated[str, Meta(pattern=r"^[!-~]*$")] = ""
    openalex: Base = "https://api.openalex.org"
    orcid: Base = "https://pub.orcid.org/v3.0"
    dblp: Base = "https://sparql.dblp.org"
    crossref: Base = "https://api.crossref.org"
    zotero: Base = "https://api.zotero.org"
    arxiv: Base = "https://export.arxiv.org/api"
    pubmed: Base = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"


class Settings(Section, frozen=True):
    title: str = "bibkg"
    licence: Url = ""
    base_iri: Base = "http://localhost:8000/"
    keep_dblp_iris: bool = False
    vocabularies: tuple[Vocabulary, ...] = VOCABULARIES
    store_graph: bool = True
    identifiers_only: bool = False
    members: tuple[str, ...] = ()
    assets: str = ""
    own_sources: tuple[str, ...] = ()
    plan_queries: bool = True
    column_engine: bool = True
    endpoint: Url = ""
    endpoint_graph: Iri = ""
    behind_proxy: bool = False
    origins: tuple[Origin, ...] = ()
    yasgui: str = "cdn"
    doi_resolver: Base = "https://doi.org/"
    limits: Limits = Limits()
    federation: Federation = Federation()
    services: Services = Services()

    def __post_init__(self) -> None:
        if "dblp" not in self.vocabularies:
            raise ValueError('it needs "dblp" - at vocabularies')

    @property
    def has_embedded_store(self) -> bool:
        return self.store_graph and not self.endpoint

    @property
    def base(self) -> str:
        return self.base_iri.rstrip("/") + "/"


ABOUT = {
    "title": "Shown on every page",
    "licence": "The address of the data's licence",
    "base_iri": "Where the graph is published; every IRI starts with it",
    "keep_dblp_iris": "Give what dblp knows dblp's own IRIs",
    "vocabularies": 'With only "dblp", what the others repeat is left out',
    "store_graph": "Without the graph, a build is quicker and smaller, but answers no SPARQL",
    "identifiers_only": "Merge publications on identifiers alone",
    "members": "The people to whose publications `kg site` is narrowed",
    "assets": "A folder with the PDFs and pictures that `kg site` is to copy",
    "own_sources": "The names of RDF sources whose statements go into the merged view",
    "column_engine": "Answer queries that touch much of the graph from its columns",
    "plan_queries": "Reorder a query's patterns by how much they match",
    "endpoint": "Query this SPARQL store, and build no embedded one",
    "endpoint_graph": "The name of the merged view there, if it is not the default graph",
    "behind_proxy": "Publish the server, and trust X-Forwarded-Proto, -Host and -Prefix",
    "origins": 'Other sites whose pages may query a private server; "*" for all',
    "yasgui": 'The query editor: "cdn", "off", or the folder of the npm package',
    "doi_resolver": "Where `kg add doi:…` asks",
    "timeout": "Seconds for one query",
    "memory_mb": "For one query",
    "query_kb": "The text of one query",
    "result_mb": "One result, and one reply of a SERVICE",
    "workers": "Queries that run at once",
    "queue": "Queries that may wait for a worker",
    "download_mb": "One source that is added by URL",
    "contact": "An e-mail address at which the services can reach you",
    **dict.fromkeys(Services.__struct_fields__[1:], "Where its harvests ask"),
    "allow": "The endpoints that SERVICE may call",
}


def read_toml(path: Path) -> tuple[dict[str, Any], str]:
    """Gives a TOML file's data and its text; both are empty if there is no such file."""
    try:
        text = path.read_text("utf-8-sig")
        return tomllib.loads(text), text
    except (FileNotFoundError, NotADirectoryError):
        return {}, ""
    except UnicodeDecodeError:
        raise Error(f"{path}: it is not UTF-8; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        if conflict := git_conflict_in(text):
            raise Error(f"{path}:{conflict}") from None
        cause, _, place = str(error).rpartition(" (at ")
        line = match[0] if (match := re.search(r"\d+", place)) else text.rstrip().count("\n") + 1
        raise Error(f"{path}:{line}: {cause}") from None


def git_conflict_in(text: str) -> str:
    """Gives the line of a conflict that a merge has left, and the way out; or "" for none."""
    if not (mark := re.search(r"(?m)^(?:<{7}|={7}|>{7}|\|{7})", text)):
        return ""
    line = text.count("\n", 0, mark.start()) + 1
    return f"{line}: git has left a conflict here; to keep both sides, delete only its marker lines"


def load(path: Path) -> Settings:
    """Reads `kg.toml`. An invalid setting raises an error that names its line."""
    data, text = read_toml(path)
    try:
        return msgspec.convert(data, Settings)
    except msgspec.ValidationError as error:
        name, cause = _fault(error)
        match = re.search(rf"(?m)^[ \t\[\w.]*?\b{re.escape(name)}\b", text)
        line = text.count("\n", 0, match.start()) + 1 if match else 1
        raise Error(f"{path}:{line}: {name} {cause}") from None


def checked(settings: Settings) -> Settings:
    """Gives the settings back if they are valid. Values from flags need this check."""
    try:
        return msgspec.convert(msgspec.to_builtins(settings), Settings)
    except msgspec.ValidationError as error:
        raise Error("the value given for {} {}".format(*_fault(error))) from None


def _fault(error: msgspec.ValidationError) -> tuple[str, str]:
    """Gives the name of the setting that failed validation, and what is wrong in plain words."""
    cause, _, where = str(error).partition(" - at ")
    if unknown := re.search(r"unknown field `(.*)`", cause):
        return unknown[1], _why_unknown(unknown[1])
    name = re.findall(r"[a-z_]+", where)[-1]
    if "enum value" in cause:
        return name, f"may have only {', '.join(VOCABULARIES)}"
    if "`array`, got" in cause:
        return name, 'must be a list, such as ["one", "other"]'
    if "regex" in cause and name == "contact":
        return name, "must be an e-mail address in ASCII"
    if "regex" in cause:
        example = ', such as "https://example.org", without a path' if name == "origins" else ""
        return name, f"must be a full address{example}"
    return name, f"is wrong: {cause.replace('`', '')}"


def _why_unknown(name: str) -> str:
    """Says where a setting belongs, or which one may be meant."""
    defaults = msgspec.structs.asdict(Settings())
    if name in defaults:
        return "is in the wrong section; put it above the first line in [brackets]"
    for section, values in defaults.items():
        if isinstance(values, Section) and name in values.__struct_fields__:
            return f"is in the wrong section; put it under [{section}]"
    meant = get_close_matches(name, ABOUT, 1)
    return f"is not a setting; is {meant[0]} meant?" if meant else "is not a setting"


def template(settings: Settings) -> str:
    """Gives the text of a new `kg.toml`, with the defaults as comments."""
    return "\n".join(_lines(settings, Settings())) + "\n"


def _lines(section: Section, default: Section) -> list[str]:
    """Gives a section as lines of TOML, with the settings at their defaults commented out."""
    lines = []
    for name, value in msgspec.structs.asdict(section).items():
        if isinstance(value, Section):
            lines += [f"[{name}]", *_lines(value, getattr(default, name))]
        else:
            mark = "# " if value == getattr(default, name) else ""
            lines += [f"# {ABOUT[name]}.", f"{mark}{name} = {json.dumps(value)}", ""]
    return lines
