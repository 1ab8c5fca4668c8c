"""Expanding `~` and wildcards in path parameters on Windows, whose shells do not."""

import glob
import os
import re
import sys
from typing import Any

from typer.core import TyperCommand

# The metavars of parameters whose values are paths.
_PATH_METAVAR = re.compile("FILE|DIR|PATH|MODEL|ENCODER|PICTURE|PRM|GOLD|SYSTEM|SOURCE|TARGET")


class PathExpandingCommand(TyperCommand):
    """A command that on Windows expands its path parameters, and leaves the others as typed."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        remaining_arguments = super().parse_args(ctx, args)
        if sys.platform == "win32":
            _expand_path_parameters(self, ctx.params)
        return remaining_arguments


def _expand_path_parameters(command: TyperCommand, values: dict[str, Any]) -> None:
    for parameter in command.params:
        if not parameter.name or not _PATH_METAVAR.search(parameter.metavar or ""):
            continue
        value = values.get(parameter.name)
        if isinstance(value, list | tuple):
            values[parameter.name] = tuple(path for each in value for path in _expand_path(each))
        elif isinstance(value, str) and len(paths := _expand_path(value)) == 1:
            values[parameter.name] = paths[0]


def _expand_path(pattern: str) -> list[str]:
    """Return the matching paths. An existing name, or a pattern with no match, stays as it is."""
    if os.path.lexists(pattern):
        return [pattern]
    pattern = os.path.expanduser(pattern)  # noqa: PTH111 (Path would drop a trailing slash)
    return sorted(glob.glob(pattern, recursive=True)) or [pattern]  # noqa: PTH207
