"""The command line. Commands import what they need when they run, to keep start-up short."""

import io
import sys
from typing import Annotated

import typer

from treewright.cli.audit import audit
from treewright.cli.convert import convert
from treewright.cli.crossval import crossval
from treewright.cli.distill import distill
from treewright.cli.draw import draw
from treewright.cli.ensemble import ensemble
from treewright.cli.evaluate import evaluate
from treewright.cli.info import info
from treewright.cli.parse import parse
from treewright.cli.project import project
from treewright.cli.serve import serve
from treewright.cli.sources import sources
from treewright.cli.suggest import suggest
from treewright.cli.termination import unwind_on_termination
from treewright.cli.train import train
from treewright.cli.windows import PathExpandingCommand
from treewright.errors import TreewrightError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_SAVING_ANNOTATION = suggest, audit, distill, project
for command in (
    parse,
    train,
    evaluate,
    crossval,
    *_SAVING_ANNOTATION,
    ensemble,
    convert,
    draw,
    serve,
    sources,
    info,
):
    app.command(cls=PathExpandingCommand)(command)


def _show_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print(f"treewright {version('treewright')}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Learn and run parsers: raw text to Universal Dependencies."""


def run() -> None:
    """Typer itself ends quietly on Ctrl-C and on a closed pipe."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for labels that the locale lacks
    unwind_on_termination()
    try:
        # Typer's expansion would also rewrite `%OS%`, `$$5` and `*` in the value of --text.
        app(prog_name="treewright", windows_expand_args=False)
    except TreewrightError as error:
        sys.exit(f"treewright: {error}")
    except OSError as error:
        location = f"{error.filename}: " if error.filename else ""
        sys.exit(f"treewright: {location}{error.strerror or error}")
