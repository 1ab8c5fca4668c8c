"""Word alignments: a line for each pair of sentences, with links such as `0-2`, source first."""

import re
from collections.abc import Sequence

from treewright.errors import InputError
from treewright.formats.source import Source

_LINK = re.compile(r"([0-9]{1,9})([-?p])([0-9]{1,9})")


def read_links(source: Source, sizes: Sequence[tuple[int, int]]) -> list[list[tuple[int, int]]]:
    """`sizes` are the words of each pair. Links that are only possible, as `0?2`, are left out."""
    lines = [line.split() for _, line in source.lines()]
    if len(lines) < len(sizes) or any(lines[len(sizes) :]):
        raise InputError(
            f"{source.path} has {len(lines):,} lines, for {len(sizes):,} pairs of sentences"
        )
    return [
        [link for cell in cells if (link := _link(cell, size, source.place(number)))]
        for number, (cells, size) in enumerate(zip(lines, sizes), 1)
    ]


def _link(cell: str, size: tuple[int, int], place: str) -> tuple[int, int] | None:
    if not (match := _LINK.fullmatch(cell)):
        raise InputError(f"{place}: {cell[:40]!r} is not a link such as 0-2")
    link = int(match[1]), int(match[3])
    if link[0] >= size[0] or link[1] >= size[1]:
        raise InputError(
            f"{place}: the link {cell} is outside sentences of {size[0]} and {size[1]} words. "
            "Words count from 0, and the source's is first."
        )
    return link if match[2] == "-" else None
