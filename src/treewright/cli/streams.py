"""Where a command's text comes from, and where its analyses go."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from treewright.errors import InputError

if TYPE_CHECKING:
    from treewright.document import Document, RawText


class Streams:
    """The paths are checked before any work is done. The output may not replace `others`."""

    def __init__(
        self,
        paths: list[str] | None,
        text: str | None,
        input_format: str | None,
        output: str | None,
        others: list[str],
    ) -> None:
        from treewright.files import check_output
        from treewright.formats.inputs import input_files
        from treewright.formats.source import STANDARD_INPUT

        if text is not None and paths:
            raise typer.BadParameter("give either --text or files, not both")
        if text is None and not paths and sys.stdin.isatty():
            raise typer.BadParameter("give files, --text, or text on standard input")
        self._text, self._format = text, input_format
        self.files = input_files(paths or [STANDARD_INPUT], input_format) if text is None else []
        self._output = None if output == "-" else output
        if self._output:
            check_output(self._output, [*self.files, *others])

    def require_conllu(self) -> None:
        from treewright.formats.catalogue import format_for

        if format_for(["heads"], self._output) != "conllu":
            raise InputError(f"{self._output} would hold CoNLL-U, so end its name in .conllu")

    def refuse_replacing(self, reason: str) -> None:
        if self._output and Path(self._output).is_file():
            raise InputError(f"{self._output} exists, and {reason}. Delete it, or name another.")

    def read(
        self, encoding: str, check_trees: bool = False, text_column: str = "text"
    ) -> Iterator[Document | RawText]:
        from treewright.formats.catalogue import read_source
        from treewright.formats.inputs import read_files
        from treewright.formats.source import Source, decoded

        if self._text is None:
            return read_files(self.files, self._format, encoding, check_trees, text_column)
        source = Source(
            decoded([os.fsencode(self._text)], "--text", sys.getfilesystemencoding()),
            text_column=text_column,
        )
        return read_source(source, self._format or "text", "text", check_trees)

    def write(self, pieces: Iterable[str | bytes]) -> None:
        from treewright import formats

        if self._output:
            formats.save(pieces, self._output)
        else:
            formats.send(pieces, sys.stdout.buffer)
            sys.stdout.buffer.flush()
