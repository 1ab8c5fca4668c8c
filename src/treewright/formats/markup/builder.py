"""Collects the text of a markup file, with the source span of each character."""

import re
from array import array

from treewright.document import RawText
from treewright.document.source_map import SourceMap

SPACE, LINE_BREAK, PARAGRAPH_BREAK = " ", "\n", "\n\n"
_SEPARATORS = ("", SPACE, LINE_BREAK, PARAGRAPH_BREAK)  # from the weakest to the strongest
_WHITESPACE_OR_TEXT = re.compile(r"([ \t\r\n\f]+)|[^ \t\r\n\f]+")
_LINE_END = re.compile(r"\r\n?|\n")


class TextBuilder:
    """Text is added in source order. Of adjacent separators, only the strongest is kept."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._pieces: list[str] = []
        self._starts, self._ends = array("q"), array("q")
        self._separator = ""

    def add_separator(self, separator: str) -> None:
        """Put `separator` before the next text. Two line breaks make a paragraph break."""
        if separator == self._separator == LINE_BREAK:
            separator = PARAGRAPH_BREAK
        self._separator = max(self._separator, separator, key=_SEPARATORS.index)

    def add_source(self, start: int, end: int, keep_lines: bool = False) -> None:
        """Add `source[start:end]`. Whitespace collapses, except line breaks if `keep_lines`."""
        for match in _WHITESPACE_OR_TEXT.finditer(self.source, start, end):
            if match[1]:
                self.add_separator(SPACE)
                for _ in _LINE_END.findall(match[1]) if keep_lines else ():
                    self.add_separator(LINE_BREAK)
            else:
                self._flush_separator(match.start())
                self._pieces.append(match[0])
                self._starts.extend(range(match.start(), match.end()))
                self._ends.extend(range(match.start() + 1, match.end() + 1))

    def add_decoded(self, text: str, start: int, end: int) -> None:
        """Add `text`, for which `source[start:end]` is an escape or a character reference."""
        if text != "\N{SOFT HYPHEN}":
            self._flush_separator(start)
            self._append(text, start, end)

    def build_text(self, name: str | None) -> RawText:
        """Return the text that was added, with its map into the source."""
        source_map = SourceMap(self.source, self._starts, self._ends)
        return RawText(["".join(self._pieces)], name, source_map=source_map)

    def _flush_separator(self, offset: int) -> None:
        if self._separator and self._pieces:
            self._append(self._separator, offset, offset)
        self._separator = ""

    def _append(self, text: str, start: int, end: int) -> None:
        self._pieces.append(text)
        self._starts.extend([start] * len(text))
        self._ends.extend([end] * len(text))


def find_line_starts(text: str) -> list[int]:
    """Return the offset of each line, and then the length of `text`."""
    return [0, *(match.end() for match in _LINE_END.finditer(text)), len(text)]
