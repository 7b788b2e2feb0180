"""Serve a folder to this computer alone."""

import os
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

# A browser keeps the reader's progress by address, so the book always asks for the same port.
PORT = 8642


class _Handler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # a rebuilt page shows on the next load
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Keep requests out of the reader's terminal."""


class _Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would share a port that is in use

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # the reader left the page early
            super().handle_error(request, client_address)


def local_server(folder: Path, *, port: int = PORT) -> ThreadingHTTPServer:
    """Listen on the loopback address, on `port` or, if that is taken, on any free port."""
    handler = partial(_Handler, directory=str(folder))
    try:
        return _Server(("127.0.0.1", port), handler)
    except OSError:
        return _Server(("127.0.0.1", 0), handler)
