"""The process that parses and runs queries. Oxigraph cannot be interrupted, and it can crash."""

import io
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, TYPE_CHECKING, cast

from msgspec import msgpack
from pyoxigraph import QueryBoolean, QueryResultsFormat, QuerySolutions, RdfFormat, serialize

from kg.errors import QueryError
from kg.settings import Limits
from kg.sparql.engines.embedded import Embedded, Engine, Results, open_store
from kg.sparql.engines.local import Local
from kg.sparql.engines.remote import Remote
from kg.sparql.formats import GRAPHS, SOLUTIONS
from kg.sparql.messages import Answer, Request, Target, receive, send, too_large
from kg.sparql.rewrites.extensions import Setting, standard
from kg.sparql.rewrites.text_search import searches_in
from kg.sparql.syntax import checking
from kg.sparql.syntax.parser import parse
from kg.sparql.syntax.scanner import CHANGING, Scanned, scan_query, walk
from kg.sparql.syntax.tree import Triple, UnsupportedError
from kg.sparql.syntax.writer import written, written_triples
from kg.vocabulary import PREFIXES

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

GRACE = 0.3  # Seconds before the time limit at which a slow service is named as the cause.


class LimitedBuffer(io.BytesIO):
    """A buffer that fails at a size limit, which is the one way to stop Oxigraph's serialiser."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    def write(self, data: "ReadableBuffer") -> int:
        size = super().write(data)
        if self.tell() > self._limits.result_mb * 1e6:
            raise QueryError(too_large(self._limits), 507)
        return size


def answer(request: Request) -> Answer:
    """Rewrites a request's query, runs it on its target, and gives the serialised result."""
    query, target = scan_query(request.text, request.base), request.target
    if target == Target():  # Only the syntax is to be checked.
        checking.check_federated(standard(query, Setting({s: [] for s in searches_in(query)})))
        return Answer(b"", is_repeatable=True)
    seconds = request.limits.timeout
    deadline = time.monotonic() + max(seconds - GRACE, seconds / 2)
    query = standard(query, _setting(request, deadline))
    words = {node.text for node in walk(query.body) if node.kind == "word"}
    engine = Remote(request, deadline) if target.endpoint else Local(request, query)
    text = _federated(query, engine, request, deadline) if "SERVICE" in words else query.text
    body, media_type = _serialised(engine.query(text), request)
    is_repeatable = not (target.endpoint or words & {"SERVICE", *CHANGING})
    steps = engine.steps if request.explain else ()
    return Answer(body, media_type, 200, is_repeatable, engine.verdict, steps)


def _setting(request: Request, deadline: float) -> Setting:
    """Gives the rewrites the request's search hits, and ways to ask what the target store holds."""
    target = request.target

    def holds(pattern: Triple) -> bool:
        store = (
            Remote(request, deadline) if target.endpoint else Embedded(request, open_store(target))
        )
        return bool(store.query(f"ASK {{ {written_triples([pattern])} }}"))

    def graphs() -> Sequence[str]:
        return (
            target.graphs
            if target.endpoint
            else [g.value for g in open_store(target).named_graphs()]
        )

    return Setting(request.matches, holds, graphs, request.dataset)


def _federated(query: Scanned, engine: Engine, request: Request, deadline: float) -> str:
    """Gives the query's text with each service's answer in its place."""
    from kg.sparql.federation.services import Federation

    checking.check_federated(query)  # Before anything is sent.
    try:
        parsed = parse(query)
    except UnsupportedError as error:
        raise QueryError(f"a query with SERVICE must be SPARQL 1.1, and {error} is not") from None
    return written(Federation(parsed, engine, request, deadline).answered())


def _serialised(results: Results, request: Request) -> tuple[bytes, str]:
    """Gives the results' bytes and media type, in the first requested format that suits them."""
    media_types = SOLUTIONS if isinstance(results, QuerySolutions | QueryBoolean) else GRAPHS
    wanted = (media_types.get(name, name) for name in request.formats)
    media_type = next((offer for offer in wanted if offer in media_types.values()), None)
    if media_type is None:
        raise QueryError(f"the formats of this query's result are {', '.join(media_types)}", 406)
    out = LimitedBuffer(request.limits)
    if isinstance(results, QuerySolutions | QueryBoolean):
        results.serialize(out, QueryResultsFormat.from_media_type(media_type))
    else:
        rdf_format = RdfFormat.from_media_type(media_type)
        serialize(results, cast(IO[bytes], out), rdf_format, prefixes=PREFIXES)
    return out.getvalue(), media_type


def _reply(request: Request) -> Answer:
    """Gives the answer, or a failure as an answer with its message and status."""
    try:
        return answer(request)
    except QueryError as error:
        return Answer(str(error).encode(), status=error.status)
    except RecursionError:
        return Answer(b"the query is nested too deeply", status=400)
    except (RuntimeError, ValueError) as error:
        return Answer(f"the query cannot be run: {error}".encode(), status=400)
    except OSError as error:
        return Answer(f"the store cannot be read ({error}); run `kg check`".encode(), status=500)


def _exit_with_parent(parent: int) -> None:
    """Ends this process as soon as its parent has died, so that no query runs on unwatched."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def main() -> None:
    """Answers the requests on standard input, one at a time, until the pool closes the pipe."""
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    decode = msgpack.Decoder(Request).decode
    # The answers get a descriptor of their own, since any library may print to standard output.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with suppress(EOFError, BrokenPipeError):
        while True:
            request = decode(receive(sys.stdin.buffer))
            # The alarm kills us if the server dies while Oxigraph blocks `_exit_with_parent`.
            signal.alarm(math.ceil(request.limits.timeout) + 2)
            send(answers, msgpack.encode(_reply(request)))
            signal.alarm(0)
