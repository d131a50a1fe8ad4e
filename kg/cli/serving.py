"""`kg serve`."""

import secrets
import signal
import socket
import sys
from typing import Annotated
from urllib.parse import urlsplit

import typer

from kg.cli import options
from kg.cli.options import opened_workspace
from kg.cli.output import log_to_stderr, print_report, say
from kg.errors import Error
from kg.view.workspace import Workspace

LOCAL = ("127.0.0.1", "localhost", "::1", "0.0.0.0", "::")


def serve(
    sources: Annotated[list[str] | None, typer.Argument(metavar="[SOURCE]...")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    timeout: options.Timeout = None,
    allow_service: options.Services = None,
    endpoint: Annotated[
        str | None, typer.Option(metavar="URL", help="Send the queries to this SPARQL store.")
    ] = None,
    graph: options.Graph = None,
    access_log: Annotated[bool, typer.Option("--access-log", help="Log each request.")] = False,
    edit: Annotated[bool, typer.Option("--edit", help="Add the workbench.")] = False,
    workspace: options.Folder = None,
) -> None:
    """Add the sources, then serve the graph."""
    from kg.web.access import is_loopback

    if edit and not is_loopback(host):
        raise Error("--edit listens only on this machine; reach it from elsewhere with ssh -L")
    if access_log:
        log_to_stderr("kg.access")
    # Listen first, so that a taken port is reported before a long build.
    with _listen(host, port) as listener:
        port = listener.getsockname()[1]
        overrides = {"timeout": timeout, "endpoint": endpoint, "endpoint_graph": graph}
        with opened_workspace(workspace, allow=tuple(allow_service or ()), **overrides) as opened:
            opened.new_base = f"http://localhost:{port}/"
            if sources:
                report = opened.write(lambda write: write.intake.add(sources), may_create=True)
                print_report(report)
            opened.update(may_create=True)
            _run(opened, listener, host, port, secrets.token_urlsafe(24) if edit else "")


def _listen(host: str, port: int) -> socket.socket:
    """Gives a socket bound to the address, on which the server will listen."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.socket(family)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
    except OSError as error:
        advice = "try another --port"
        raise Error(f"cannot listen on {host}:{port}: {error.strerror}; {advice}") from None
    return listener


def _leads_here(base: str, host: str, port: int) -> bool:
    """Tells whether the base IRI is this server's own address, so that the graph's IRIs resolve."""
    url = urlsplit(base)
    is_this_host = url.hostname == host or (url.hostname in LOCAL and host in LOCAL)
    return is_this_host and (url.port or 80, url.path, url.scheme) == (port, "/", "http")


def _run(opened: Workspace, listener: socket.socket, host: str, port: int, secret: str) -> None:
    """Serves the workspace until it is stopped. With a `secret`, the workbench is served too."""
    from kg.web import access, workbench
    from kg.web.app import app_for
    from kg.web.server import server_for

    with opened.reading() as view:
        base, settings = view.iris.base, view.settings
    is_published = not secret and (settings.behind_proxy or not access.is_loopback(host))
    app = app_for(opened, is_published=is_published)
    if secret:
        workbench.install(app, secret)
    server = server_for(app, listener, settings.limits)
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    if not (settings.behind_proxy or _leads_here(base, host, port)):
        say(f"note: IRIs start with {base}, not with this address; base_iri in kg.toml sets that")
    sys.stdout.flush()
    say(f"serving on {address}")
    if secret:
        say(f"the workbench is at {address}edit/?token={secret}")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    server.run()
