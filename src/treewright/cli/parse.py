"""`treewright parse`"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from treewright.cli import options
from treewright.cli.streams import Streams
from treewright.errors import InputError

if TYPE_CHECKING:
    from treewright.workflows.corpus import Report


def parse(
    paths: options.Inputs = None,
    text: options.Text = None,
    model: options.ModelName = "en",
    encoder: options.EncoderFolder = None,
    input_format: options.InputFormat = None,
    output_format: options.OutputFormat = None,
    output: options.Output = None,
    layers: options.Layers = "",
    keep: options.Keep = "",
    k_best: Annotated[
        int | None,
        typer.Option(metavar="N", help="Give each sentence's N best trees, with their scores."),
    ] = None,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Say how likely each arc and tag is to be right.")
    ] = False,
    jobs: options.Jobs = 1,
    ray: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Parse a corpus on this Ray cluster; `auto` finds it."
        ),
    ] = None,
    text_column: options.TextColumn = "text",
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Analyse text, or analyse tokenized or annotated input afresh.

    If -o is a folder, each file gets an output of its own, and a stopped run can be run again.
    """
    from treewright.formats.catalogue import find_writer
    from treewright.runtime.loading import load
    from treewright.workflows.parse import output_for

    shown = options.listed(layers)
    request: dict[str, Any] = {"keep": options.listed(keep), "jobs": jobs, "k_best": k_best}
    request |= {"confidence": confidence, "derivations": output_format == "derivation"}
    if output and _is_folder(output, paths or []) and text is None:
        from treewright.workflows.corpus import parse_corpus

        request |= {"to": output_format, "layers": shown, "ray": ray, "quiet": quiet}
        request |= {"encoding": encoding, "text_column": text_column}
        loaded = load(model, encoder=encoder)
        _conclude(parse_corpus(loaded, paths or [], output, input_format, **request), quiet)
        return
    if ray:
        raise typer.BadParameter("--ray takes files or folders, and a folder as -o")
    streams = Streams(paths, text, input_format, output, [model])
    loaded = load(model, encoder=encoder)
    to, wanted = output_for(loaded, output_format, output, shown)
    texts, writer = streams.read(encoding, text_column=text_column), find_writer(to)
    streams.write(writer.finish(loaded.map(writer.draft, texts, layers=wanted, **request)))


def _is_folder(output: str, inputs: list[str]) -> bool:
    """One that does not exist yet ends in a slash, or has no extension where an input is one."""
    if Path(output).exists() or output == "-":
        return Path(output).is_dir()
    has_folders = any(Path(each).is_dir() for each in inputs)
    return output.endswith(("/", os.sep)) or (has_folders and not Path(output).suffix)


def _conclude(report: Report, quiet: bool) -> None:
    if not quiet:
        earlier = f" {report.skipped:,} were done already." * bool(report.skipped)
        ignored = f" {len(report.ignored):,} were skipped (see above)." if report.ignored else ""
        summary = f"Parsed {report.parsed:,} files, {report.words:,} words.{earlier}{ignored}"
        print(summary, file=sys.stderr)
    if report.failures:
        causes = (
            cause if name in cause else f"{name}: {cause}"
            for name, cause in sorted(report.failures.items())
        )
        raise InputError("\n".join([f"{len(report.failures):,} could not be parsed:", *causes]))
