"""Tells whether the remote store is behind the index, by `pushes.json` and by asking the store."""

from collections.abc import Iterable
from contextlib import suppress

import msgspec
from pyoxigraph import RdfFormat, parse

from kg.errors import Error, QueryError
from kg.ingest.batches import batched
from kg.iris import AREAS
from kg.kinds import lift
from kg.store.index import SUMMARY
from kg.store.pushes import EXPORT, StoreState, host_digest, read_states, save_states
from kg.view.state import View

MAX_COMPARED, BATCH = 200, 25  # Entities. A batch's triples stay below a store's row limit.


def is_store_behind(view: View, shown_iris: Iterable[str]) -> bool:
    """Whether the store lacks this generation, or differs on the summary or a shown entity."""
    with suppress(Error):
        states, host = read_states(view.folder).values(), host_digest(view.settings.endpoint)
        versions = {state.finished for state in states if state.finished or not state.unfinished}
        was_never_sent = versions and versions.isdisjoint({"", view.stamp.version})
        if was_never_sent or any(state.sent and state.host == host for state in states):
            return True
    paths = [view.iris.path(iri) or "" for iri in dict.fromkeys(shown_iris)]
    paths = [SUMMARY, *(path for path in paths if path.startswith(AREAS) and "#" not in path)]
    with suppress(QueryError):  # A store that does not answer is not known to be behind.
        return any(_differs(view, batch) for batch in batched(paths[:MAX_COMPARED], BATCH))
    return False


def _differs(view: View, paths: list[str]) -> bool:
    """Whether the store's triples about these entities are other than those of the index."""
    subjects = {f"<{view.iris.of(path)}>" for path in paths}
    lines = lift(view.index.entities(paths), view.iris).lines()
    ours = "".join(line for line in lines if line.partition(" ")[0] in subjects)
    query = f"CONSTRUCT {{ ?s ?p ?o }} {{ VALUES ?s {{ {' '.join(subjects)} }} ?s ?p ?o }}"
    theirs = view.run(query, ["nt"]).body
    return set(parse(ours, RdfFormat.N_TRIPLES)) != set(parse(theirs, RdfFormat.N_TRIPLES))


def note_export(view: View) -> None:
    """Notes that a bulk loader may put this generation into any store, also a half-pushed one."""
    with suppress(Error):  # A read-only workspace can still be exported.
        states = read_states(view.folder).items()
        reset = {key: msgspec.structs.replace(state, host="") for key, state in states}
        save_states(view.folder, reset | {EXPORT: StoreState(finished=view.stamp.version)})
