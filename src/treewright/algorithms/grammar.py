"""The likeliest derivation in a binary grammar: CKY, with a beam in each cell."""

from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.kernels import kernel

SYMBOL, GAP, LEFT, RIGHT = range(4)  # of an item. Its children are ranks in their own cells.


class Grammar(NamedTuple):
    """Rules are sorted by their left child. Scores are log probabilities."""

    starts: Ints  # by symbol, where its rules begin
    rights: Array
    parents: Array
    scores: Floats
    priors: Floats  # by symbol; they make a cell's items comparable


class Chart(NamedTuple):
    counts: Array  # [first word, last word]
    items: Array  # [first word, last word, rank, column]
    scores: Floats


def fill_chart(grammar: Grammar, leaves: Floats, width: int, margin: int) -> Chart:
    """`leaves` is [word, symbol]. A cell keeps at most `width` items within `margin` of its best.

    The cell of the whole sentence is no exception, so `leaves` has a last row that is added to it.
    """
    size, symbols = len(leaves) - 1, leaves.shape[1]
    shape = size, size, width
    chart = Chart(
        np.zeros(shape[:2], np.int32), np.empty((*shape, 4), np.int32), np.empty(shape, np.float32)
    )
    cell = _Cell(np.full(symbols, -np.inf, np.float32), np.empty((symbols, 4), np.int32))
    _fill(
        grammar, np.ascontiguousarray(leaves), margin, cell, np.full(symbols, -1, np.int32), chart
    )
    return chart


class _Cell(NamedTuple):
    """By symbol."""

    scores: Floats
    items: Array


@kernel
def _fill(
    grammar: Grammar, leaves: Floats, margin: int, cell: _Cell, ranks: Array, chart: Chart
) -> None:
    size = len(chart.counts)
    for last in range(size):
        for first in range(last, -1, -1):
            if first == last:
                for symbol in range(len(cell.scores)):
                    cell.scores[symbol] = leaves[last, symbol]
            for gap in range(first, last):
                if chart.counts[first, gap] and chart.counts[gap + 1, last]:
                    _combine(grammar, chart, first, gap, last, ranks, cell)
            outside = leaves[size] if first == 0 and last == size - 1 else grammar.priors
            _keep_best(cell, outside, margin, chart, first, last)


def _combine(
    grammar: Grammar, chart: Chart, first: int, gap: int, last: int, ranks: Array, cell: _Cell
) -> None:
    rights, right_scores = chart.items[gap + 1, last], chart.scores[gap + 1, last]
    for right in range(chart.counts[gap + 1, last]):
        ranks[rights[right, SYMBOL]] = right
    for left in range(chart.counts[first, gap]):
        symbol, score = chart.items[first, gap, left, SYMBOL], chart.scores[first, gap, left]
        for rule in range(grammar.starts[symbol], grammar.starts[symbol + 1]):
            right = ranks[grammar.rights[rule]]
            if right >= 0:
                total, parent = (
                    score + right_scores[right] + grammar.scores[rule],
                    grammar.parents[rule],
                )
                if total > cell.scores[parent]:
                    cell.scores[parent], item = total, cell.items[parent]
                    item[GAP], item[LEFT], item[RIGHT] = gap, left, right
    for right in range(chart.counts[gap + 1, last]):
        ranks[rights[right, SYMBOL]] = -1


def _keep_best(
    cell: _Cell, outside: Floats, margin: int, chart: Chart, first: int, last: int
) -> None:
    """Move the cell's best items into the chart, best first, and empty it."""
    items, scores, count = chart.items[first, last], chart.scores[first, last], 0
    best = -np.inf
    for symbol in range(len(cell.scores)):
        best = max(best, cell.scores[symbol] + outside[symbol])
    for symbol in range(len(cell.scores)):
        merit, rank = cell.scores[symbol] + outside[symbol], count
        if merit > best - margin:
            while rank and merit > scores[rank - 1] + outside[items[rank - 1, SYMBOL]]:
                if rank < len(scores):
                    scores[rank], items[rank, SYMBOL] = scores[rank - 1], items[rank - 1, SYMBOL]
                rank -= 1
            if rank < len(scores):
                scores[rank], items[rank, SYMBOL] = cell.scores[symbol], symbol
            count = min(count + 1, len(scores))
        cell.scores[symbol] = -np.inf
    chart.counts[first, last] = count
    for rank in range(count):
        for column in (GAP, LEFT, RIGHT):
            items[rank, column] = cell.items[items[rank, SYMBOL], column]
