"""A phrase tree as a list of brackets, each before those inside it.

The top of the tree and the words' tags are not among them, so a tree may have none.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

TOP = "TOP"


class Bracket(NamedTuple):
    """A phrase, over the words `start:stop`."""

    label: str
    start: int
    stop: int


def in_order(brackets: Iterable[Bracket]) -> list[Bracket]:
    """Those of one span keep their order, which is from the outside in."""
    return sorted(brackets, key=lambda bracket: (bracket.start, -bracket.stop))


def clipped(brackets: Sequence[Bracket], start: int, stop: int) -> list[Bracket]:
    """The tree of a stretch of the words. A phrase cut down to its like inside it goes."""
    kept: list[Bracket] = []
    was_cut = False
    for label, first, last in brackets:
        span = max(first, start) - start, min(last, stop) - start
        if span[0] < span[1]:
            if was_cut and kept[-1] == (label, *span):
                kept.pop()
            kept.append(Bracket(label, *span))
            was_cut = first < start or last > stop
    return kept


def bracket_fault(brackets: Sequence[Bracket], size: int) -> str | None:
    stops, previous = [size], 0
    for label, start, stop in brackets:
        while len(stops) > 1 and stops[-1] <= start:
            stops.pop()
        if not previous <= start < stop <= stops[-1]:
            return f"the bracket {label} {start}:{stop} is empty, out of order or crosses another"
        stops.append(stop)
        previous = start
    return None


def events(brackets: Sequence[Bracket], size: int) -> Iterator[tuple[list[str], int]]:
    """For each word: the labels that open before it, and how many close after it."""
    opening: list[list[str]] = [[] for _ in range(size)]
    closing = [0] * size
    for label, start, stop in brackets:
        opening[start].append(label)
        closing[stop - 1] += 1
    return zip(opening, closing)
