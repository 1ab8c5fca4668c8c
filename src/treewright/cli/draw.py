"""`treewright draw`"""

import re
import sys
from typing import Annotated

import typer

from treewright.cli import options
from treewright.cli.streams import Streams
from treewright.errors import InputError


def draw(
    paths: options.Inputs = None,
    text: options.Text = None,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="Parse the input with this. Without it, annotation is drawn as it is, and `en` "
            "parses raw text.",
        ),
    ] = None,
    encoder: options.EncoderFolder = None,
    gold: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Draw only where the input, or -m, differs from this."),
    ] = None,
    layers: Annotated[
        str,
        typer.Option(
            "--layers",
            metavar="LAYERS",
            help="With commas: heads, deps, brackets, semantics, roles. By default, all there are.",
        ),
    ] = "",
    sentences: Annotated[
        str | None, typer.Option(metavar="N,N-N", help="Which to draw, from 1. By default all.")
    ] = None,
    input_format: options.InputFormat = None,
    output_format: Annotated[
        str | None,
        typer.Option(
            "--to", metavar="FORMAT", help="svg, html or latex. By default, by the extension."
        ),
    ] = None,
    output: options.Output = None,
    text_column: options.TextColumn = "text",
    encoding: options.Encoding = "utf-8",
) -> None:
    """Draw trees and graphs, or where they differ from the gold."""
    from treewright.drawing.picture import picture_format
    from treewright.formats import as_document
    from treewright.workflows import draw as workflow

    if gold and model and not paths and text is None:
        paths = [gold]
    streams = Streams(paths, text, input_format, output, [*filter(None, [model, gold])])
    format, shown = picture_format(output_format, output), options.listed(layers)
    numbers = None if sentences is None else _Numbers(sentences)
    parts = streams.read(encoding, check_trees=not model, text_column=text_column)
    truth = as_document(gold, encoding) if gold else None
    analysis = workflow.analysed(parts, model, encoder, shown, truth)
    picture = workflow.draw(analysis, gold=truth, layers=shown, sentences=numbers)
    if not picture.figures:
        if not gold:
            raise InputError(f"there is nothing to draw among {len(analysis.sentences)} sentences")
        print("No sentence differs.", file=sys.stderr)
    streams.write([picture.render(format)])


class _Numbers:
    def __init__(self, option: str) -> None:
        self._ranges = []
        for item in options.listed(option):
            if not (match := re.fullmatch(r"([0-9]{1,12})(?:-([0-9]{1,12}))?", item)):
                raise typer.BadParameter(f"--sentences takes numbers, as in 1,4-6, not {item!r}")
            self._ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))

    def __contains__(self, number: object) -> bool:
        return any(number in each for each in self._ranges)
