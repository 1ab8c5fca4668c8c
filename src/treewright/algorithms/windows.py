"""Covering a long sequence with short ones."""

from collections.abc import Iterator
from typing import NamedTuple


class Window(NamedTuple):
    seen: slice  # of the sequence
    kept: slice  # of what was seen


def windows(length: int, size: int, margin: int) -> Iterator[Window]:
    """Overlapping windows whose kept parts cover a sequence once."""
    for start in range(0, length, size):
        first = max(start - margin, 0)
        kept = slice(start - first, min(start + size, length) - first)
        yield Window(slice(first, start + size + margin), kept)
