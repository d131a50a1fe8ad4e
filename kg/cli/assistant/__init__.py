"""`kg mcp`: the graph for an assistant, by https://modelcontextprotocol.io"""

from importlib.util import find_spec

from kg.cli.options import Folder
from kg.cli.output import say
from kg.errors import Error
from kg.library import Library


def mcp(workspace: Folder = None) -> None:
    """Serve the graph to an assistant over stdio, read-only."""
    if not find_spec("mcp"):
        raise Error("this needs the extra `mcp`; in bibkg's folder, run pip install '.[mcp]'")
    from kg.cli.assistant.server import server_for

    with Library(workspace, progress=_print_messages_only) as library:
        library.status()  # A missing workspace is reported now, and to the user.
        server_for(library).run()


def _print_messages_only(message: str, done: int, total: int) -> None:
    if total < 0:  # A plain message, not progress.
        say(message)
