"""`treewright project`"""

from typing import Annotated

import typer

from treewright.cli import options
from treewright.cli.streams import Streams


def project(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A treebank, or text with a sentence a line.")
    ],
    target: Annotated[str, typer.Argument(metavar="TARGET", help="Its translation, likewise.")],
    model: options.ModelName = "en",
    target_model: Annotated[
        str, typer.Option(metavar="MODEL", help="Splits the target's words.")
    ] = "mul",
    alignments: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="In Pharaoh format. Text is then split at spaces."),
    ] = None,
    aligner: Annotated[
        str | None,
        typer.Option(metavar="ENCODER", help="To find alignments with. By default, mul's."),
    ] = None,
    encoder: options.EncoderFolder = None,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Carry trees across parallel text, and write partial trees to train on."""
    from treewright.formats.catalogue import find_writer
    from treewright.workflows.project import project

    others = [model, target_model, *filter(None, [alignments])]
    streams = Streams([source, target], None, None, output, others)
    streams.require_conllu()
    projected = project(
        source,
        target,
        model=model,
        target_model=target_model,
        alignments=alignments,
        aligner=aligner,
        encoder=encoder,
        encoding=encoding,
        quiet=quiet,
    )
    streams.write(find_writer("conllu")(projected))
