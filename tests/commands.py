"""Runs the command line in this process, which is quicker than the `cli` fixture."""

from contextlib import chdir

from typer.testing import CliRunner

from treewright.cli import app


def run_command(directory, command, files=None, standard_input=None):
    """Write `files` into `directory`, run `command` there, and return its standard output."""
    for name, content in (files or {}).items():
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with chdir(directory):
        result = CliRunner().invoke(app, command.split(), standard_input, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def format_rows(text):
    """Return `text` with tabs between the cells of each row, and a final blank line."""
    lines = [line.strip() for line in text.strip().split("\n")]
    return (
        "\n".join(x if x.startswith(("# ", "<")) else "\t".join(x.split()) for x in lines) + "\n\n"
    )
