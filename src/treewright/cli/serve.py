"""`treewright serve`"""

from typing import Annotated

import typer

from treewright.cli import options


def serve(
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="Repeatable; the first is the default. `en`, if none.",
        ),
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")
    ] = 8001,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets in anyone who can reach it.")
    ] = "127.0.0.1",
    origins: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-origin", metavar="URL", help="A web site whose pages may call it. Repeatable."
        ),
    ] = None,
    encoder: options.EncoderFolder = None,
) -> None:
    """Serve models by UDPipe's REST protocol, with a page that draws."""
    from treewright.server import running

    running.serve(models or ["en"], host=host, port=port, origins=origins or [], encoder=encoder)
