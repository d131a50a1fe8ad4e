"""The waitress server. Its limits lie above ours, so that the client gets our error messages."""

import logging
import resource
import socket
from typing import Any

from flask import Flask
from waitress.server import create_server

from kg.settings import Limits
from kg.web.api.protocol import encoded_size

MAX_FILES, IDLE_SECONDS = 8192, 30
SPARE_THREADS = 8  # For what needs no worker, and for telling clients that the queue is full.


def server_for(app: Flask, listener: socket.socket, limits: Limits) -> Any:
    """Gives a waitress server for the app, and raises this process's limit on open files for it."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    threads = 2 * limits.workers + limits.queue + SPARE_THREADS
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    files = MAX_FILES if hard_limit == resource.RLIM_INFINITY else min(hard_limit, MAX_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard_limit))
    return create_server(
        app,
        sockets=[listener],
        threads=threads,
        connection_limit=max(files // 2, 2 * threads),
        channel_timeout=IDLE_SECONDS,
        cleanup_interval=5,
        channel_request_lookahead=1,  # So that it sees a client hang up.
        asyncore_use_poll=True,
        max_request_header_size=2 * encoded_size(limits),
        max_request_body_size=max(4 * encoded_size(limits), 64_000_000),
        clear_untrusted_proxy_headers=False,  # The app's `behind_proxy` decides about those.
        ident="bibkg",
    )
