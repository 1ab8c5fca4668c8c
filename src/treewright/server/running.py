"""Loading the models, and listening."""

import socket
import sys
from collections.abc import Collection, Iterable
from ipaddress import ip_address
from pathlib import Path

from treewright.errors import InputError, TreewrightError
from treewright.extras import require
from treewright.files import PathLike
from treewright.plural import many
from treewright.runtime.loading import load
from treewright.runtime.model import Model


def serve(
    models: Iterable[PathLike] = ("en",),
    *,
    host: str = "127.0.0.1",
    port: int = 8001,
    origins: Collection[str] = (),
    encoder: PathLike | None = None,
) -> None:
    """Answer requests until interrupted. A model's name is its file's, less the extension."""
    require("server", "the server")
    import uvicorn

    from treewright.server.app import create_app
    from treewright.server.connections import TimeoutProtocol

    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise TreewrightError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    with listener:
        # asyncio sets this only on sockets of its own making. Without it an answer waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        name = f"[{address}]" if ":" in address else address
        # Another name for loopback could be a web page's way in (DNS rebinding).
        hosts = ["localhost", name, host] if ip_address(address).is_loopback else ["*"]
        app = create_app(_loaded(models, encoder), hosts, [*many(origins)])
        print(f"Serving at http://{name}:{port}/", file=sys.stderr, flush=True)
        # No access log: a query holds the user's text.
        config = uvicorn.Config(
            app, http=TimeoutProtocol, ws="none", log_level="warning", access_log=False
        )
        uvicorn.Server(config).run([listener])


def _loaded(paths: Iterable[PathLike], encoder: PathLike | None) -> dict[str, Model]:
    models = {}
    for path in many(paths):
        if (name := Path(path).stem) in models:
            raise InputError(f"two models would both be called {name!r}; rename one's file")
        models[name] = model = load(path, encoder=encoder)
        if model.segmenter and not model.needs_tags:
            model("A first run compiles, and opens any encoder.")
    return models
