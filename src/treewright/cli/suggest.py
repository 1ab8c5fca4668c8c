"""`treewright suggest`"""

from typing import Annotated

import typer

from treewright.cli import options
from treewright.cli.streams import Streams


def suggest(
    paths: options.Inputs = None,
    model: options.ModelName = "en",
    words: Annotated[
        int, typer.Option(min=1, metavar="N", help="The most that you will annotate.")
    ] = 1000,
    annotated: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="What you have annotated so far. Repeatable."),
    ] = None,
    encoder: options.EncoderFolder = None,
    input_format: options.InputFormat = None,
    output: options.Output = None,
    jobs: options.Jobs = 1,
    text_column: options.TextColumn = "text",
    encoding: options.Encoding = "utf-8",
) -> None:
    """Pick the sentences of a text that are most worth annotating, and pre-parse them."""
    from treewright.formats import treebank_files
    from treewright.formats.catalogue import find_writer
    from treewright.workflows.suggest import suggest

    done = treebank_files(annotated or ())
    streams = Streams(paths, None, input_format, output, [model, *map(str, done)])
    streams.require_conllu()
    streams.refuse_replacing("it may hold your corrections")
    chosen = suggest(
        streams.read(encoding, text_column=text_column),
        model,
        words=words,
        annotated=done,
        encoder=encoder,
        jobs=jobs,
        encoding=encoding,
    )
    streams.write(find_writer("conllu")(chosen))
