"""`fervor serve`."""

from __future__ import annotations

import signal
import socket
import sys
from collections.abc import Callable

import uvicorn

from fervor._src.serving.routes import create_app
from fervor.llm import Embedder, Engine


def _bound(host: str, port: int) -> socket.socket:
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM
        )[0]
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        raise OSError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    return listener


def serve(
    load: Callable[[], Engine | Embedder],
    name: str,
    *,
    host: str,
    port: int,
    api_key: str | None,
    max_queue: int,
) -> None:
    # A port that is taken should be said before a long download, not after it.
    with _bound(host, port) as listener:
        app = create_app(load(), name, api_key=api_key, max_queue=max_queue)
        config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none")
        server = uvicorn.Server(config)
        # Once its requests have finished, uvicorn raises the signal again. That is a clean end.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: setattr(server, "should_exit", True))
        listener.listen(config.backlog)
        shown = f"[{host}]" if ":" in host else host
        print(f"serving {name} at http://{shown}:{listener.getsockname()[1]}/v1", file=sys.stderr)
        server.run([listener])
