"""`treewright ensemble`"""

from typing import Annotated

import typer

from treewright.cli import options
from treewright.cli.streams import Streams


def ensemble(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="Each system's trees. With models, the input that they parse.",
            show_default=False,
        ),
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", "-m", metavar="MODEL", help="A model that votes. Repeat it."),
    ] = None,
    weights: Annotated[
        str, typer.Option(metavar="W,W,...", help="Of the votes, in order. Equal by default.")
    ] = "",
    text: options.Text = None,
    encoder: options.EncoderFolder = None,
    input_format: options.InputFormat = None,
    output_format: options.OutputFormat = None,
    output: options.Output = None,
    layers: options.Layers = "",
    keep: options.Keep = "",
    jobs: options.Jobs = 1,
    text_column: options.TextColumn = "text",
    encoding: options.Encoding = "utf-8",
) -> None:
    """Combine several parsers' trees by voting. The first gives the other columns."""
    from treewright.document.layers import layers_in
    from treewright.formats.catalogue import find_writer, format_for
    from treewright.runtime.loading import load
    from treewright.workflows.convert import convert
    from treewright.workflows.ensemble import Ensemble, ensemble
    from treewright.workflows.parse import output_for

    try:
        votes = [*map(float, options.listed(weights))] or None
    except ValueError:
        raise typer.BadParameter("--weights takes numbers with commas, as in 2,1.5,1") from None
    if output_format == "derivation":
        raise typer.BadParameter("an ensemble has no derivation")
    if not models and (not paths or text is not None or keep or layers or input_format or encoder):
        raise typer.BadParameter("give the systems' files alone, or models with -m")
    streams = Streams(paths, text, input_format, output, models or [])
    if not models:
        voted = ensemble(streams.files, votes, encoding=encoding)
        to = output_format or format_for(layers_in(voted.sentences), output)
        streams.write(find_writer(to)(convert(voted, to)))
        return
    joined = Ensemble([load(name, encoder=encoder) for name in models], votes)
    to, wanted = output_for(joined, output_format, output, options.listed(layers))
    writer = find_writer(to)
    texts = streams.read(encoding, text_column=text_column)
    drafts = joined.map(writer.draft, texts, keep=options.listed(keep), jobs=jobs, layers=wanted)
    streams.write(writer.finish(drafts))
