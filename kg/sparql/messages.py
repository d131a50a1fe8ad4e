"""What passes between the server and a worker."""

from typing import IO

from msgspec import Struct

from kg.settings import Limits

READ_ONLY = "the graph is read-only and takes no updates; change its sources with `kg add`"
# The IRIs and scores that each text search has found, by its predicate, field and string.
Matches = dict[tuple[str, str, str], list[tuple[str, float]]]


class Target(Struct, frozen=True):
    """An Oxigraph directory, or a SPARQL endpoint with the names that our graphs have there."""

    folder: str = ""
    endpoint: str = ""
    merged: str = ""  # The endpoint's graph that is our default graph.
    graphs: tuple[str, ...] = ()
    columns: str = ""  # The folder of the columns, if the generation has any.
    version: str = ""  # Changes whenever the folder's data does.


class Dataset(Struct, frozen=True):
    """The IRIs of the graphs that make up a query's default graph, and of its named graphs."""

    default: tuple[str, ...] = ()
    named: tuple[str, ...] = ()

    def without_repeats(self) -> "Dataset":
        """Names each graph once, since Oxigraph counts a graph as often as it is named."""
        return Dataset(tuple(dict.fromkeys(self.default)), tuple(dict.fromkeys(self.named)))


class Request(Struct, frozen=True):
    text: str
    target: Target  # With an empty one, only the syntax is checked.
    # Short names or media types. The first that suits the query's form is used.
    formats: tuple[str, ...] = ("json", "ttl")
    dataset: Dataset | None = None
    base: str = "http://localhost/"
    limits: Limits = Limits()
    allowed: tuple[str, ...] = ()
    plan: bool = True
    use_columns: bool = True
    matches: Matches = {}
    contact: str = ""  # An e-mail address, which Wikidata asks for.
    explain: bool = False  # Whether the answer is to have its `steps`.


class Step(Struct, frozen=True):
    """A triple pattern of a query's plan."""

    pattern: str
    matches: str  # How many triples fit it alone, in words.


class Answer(Struct, frozen=True):
    body: bytes  # Of a failure, the message.
    media_type: str = ""
    status: int = 200
    is_repeatable: bool = False
    engine: str = ""  # Which one answered, and why, in words.
    steps: tuple[Step, ...] = ()


def too_large(limits: Limits) -> str:
    cause = f"the result is over the size limit of {limits.result_mb:g} MB"
    return f"{cause}; add a LIMIT, or raise [limits] result_mb in kg.toml"


def send(pipe: IO[bytes], data: bytes) -> None:
    pipe.write(len(data).to_bytes(8) + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    if not size or len(data := pipe.read(size)) < size:
        raise EOFError
    return data
