"""Untokenized text: `text`, where a blank line ends a paragraph, and `lines`, a sentence each."""

from collections.abc import Iterable, Iterator

from treewright.document import Document, RawText
from treewright.formats.source import Source


def read_text(source: Source) -> Iterator[RawText]:
    yield RawText(source.blocks, source.name)


def read_lines(source: Source) -> Iterator[RawText]:
    yield RawText(map("".join, source.line_blocks()), source.name, sentence_per_line=True)


def draft_text(document: Document) -> tuple[str, int]:
    return document.text, document.offset


def finish_text(parts: Iterable[tuple[str, int]]) -> Iterator[str]:
    """The texts as they were given, with a blank line between one and the next."""
    ending = ""
    for text, offset in parts:
        if text:
            if ending and offset == 0:
                yield "\n" if ending == "\n" else "\n\n"
            yield text
            ending = text[-1]


def write_lines(document: Document) -> str:
    return "".join([sentence.text + "\n" for sentence in document.sentences])
