"""`treewright convert`"""

from typing import Annotated

import typer

from treewright.cli import options
from treewright.cli.streams import Streams


def convert(
    paths: options.Inputs = None,
    input_format: options.InputFormat = None,
    output_format: Annotated[
        str | None,
        typer.Option("--to", metavar="FORMAT", help="By default, as the output's extension says."),
    ] = None,
    output: options.Output = None,
    head_rules: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="For brackets to dependencies. English by default."),
    ] = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Write tokenized or annotated files in another format."""
    from treewright.conversion.heads import read_head_rules
    from treewright.formats.catalogue import find_writer, format_for_parts
    from treewright.workflows.convert import convert_all

    streams = Streams(paths, None, input_format, output, [head_rules] if head_rules else [])
    rules, parts = read_head_rules(head_rules, encoding), streams.read(encoding, check_trees=True)
    to, parts = (output_format, parts) if output_format else format_for_parts(parts, output or "")
    streams.write(find_writer(to)(convert_all(parts, to, rules)))
