"""The waitress server. Its limits lie above ours, so that the client gets our error messages."""

import logging
import socket
from typing import Any

from flask import Flask
from waitress.server import create_server

from kg.settings import Limits
from kg.web.api.protocol import encoded_size

SPARE_THREADS = 8  # For what needs no worker, and for telling clients that the queue is full.


def server_for(app: Flask, listener: socket.socket, limits: Limits) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    threads = limits.workers + limits.queue + SPARE_THREADS
    return create_server(
        app,
        sockets=[listener],
        threads=threads,
        connection_limit=max(200, 2 * threads),
        asyncore_use_poll=True,
        max_request_header_size=2 * encoded_size(limits),
        max_request_body_size=max(4 * encoded_size(limits), 64_000_000),
        clear_untrusted_proxy_headers=False,  # The app's `behind_proxy` decides about those.
        ident="bibkg",
    )
