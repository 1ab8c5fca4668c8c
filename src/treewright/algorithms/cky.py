"""Binary trees over scored spans: the best one (CKY), and each span's probability.

Scores are [sentence, first word, last word]. A tree is given by its *splits*: for each gap between
two words, the first and last word of the span that divides there.
"""

import math

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.kernels import kernel
from treewright.algorithms.spanning_tree import bounded

_NEGLIGIBLE = 1e-7  # most spans are, once training is under way, and skipping them saves its time
_LOG_NEGLIGIBLE = math.log(_NEGLIGIBLE)


def best_splits(scores: Floats) -> Ints:
    """As [sentence, gap, (first, last)]."""
    count, size, _ = scores.shape
    splits = np.empty((count, size - 1, 2), np.int64)
    chart, choices = np.empty((size, size), np.float64), np.empty((size, size), np.int64)
    _best(np.ascontiguousarray(scores), chart, choices, np.empty((size, 2), np.int64), splits)
    return splits


def span_marginals(scores: Floats, sizes: Ints) -> tuple[Array, Floats]:
    """Each sentence's log partition, and its spans' probabilities. Single words count for 0."""
    totals, marginals = np.empty(len(scores)), np.zeros(scores.shape, np.float32)
    space = np.empty((2, *scores.shape[1:]), np.float64)
    _marginals(np.ascontiguousarray(scores), sizes, space[0], space[1], totals, marginals)
    return totals, marginals


@kernel
def _best(scores: Floats, chart: Array, choices: Ints, pending: Ints, splits: Ints) -> None:
    """A span's value is kept at [first, last] and at [last, first], so that both read in rows."""
    size = len(chart)
    for sentence in range(len(scores)):
        for last in range(size):
            chart[last, last] = 0
            for first in range(last - 1, -1, -1):
                best = -np.inf
                for gap in range(first, last):
                    if chart[first, gap] + chart[last, gap + 1] > best:
                        best, choices[first, last] = chart[first, gap] + chart[last, gap + 1], gap
                best += bounded(scores[sentence, first, last])
                chart[first, last] = chart[last, first] = best
        pending[0, 0], pending[0, 1], depth = 0, size - 1, 1
        while depth:
            depth -= 1
            first, last = pending[depth, 0], pending[depth, 1]
            if first < last:
                gap = choices[first, last]
                splits[sentence, gap, 0], splits[sentence, gap, 1] = first, last
                pending[depth, 1], pending[depth + 1, 0], pending[depth + 1, 1] = gap, gap + 1, last
                depth += 2


@kernel
def _marginals(
    scores: Floats, sizes: Ints, inside: Array, chances: Array, totals: Array, marginals: Floats
) -> None:
    for sentence in range(len(scores)):
        size = sizes[sentence]
        _inside(scores[sentence], size, inside)
        totals[sentence] = inside[0, size - 1]
        for first in range(size):
            for last in range(size):
                chances[first, last] = first == 0 and last == size - 1
        for last in range(size - 1, 0, -1):
            for first in range(last):
                chance = marginals[sentence, first, last] = chances[first, last]
                if chance > _NEGLIGIBLE:
                    within = inside[first, last] - scores[sentence, first, last]
                    for gap in range(first, last):
                        share = chance * math.exp(
                            inside[first, gap] + inside[last, gap + 1] - within
                        )
                        chances[first, gap] += share
                        chances[gap + 1, last] += share


def _inside(scores: Floats, size: int, inside: Array) -> None:
    for last in range(size):
        inside[last, last] = 0
        for first in range(last - 1, -1, -1):
            peak, total = -np.inf, 0.0
            for gap in range(first, last):
                peak = max(peak, inside[first, gap] + inside[last, gap + 1])
            for gap in range(first, last):
                below = inside[first, gap] + inside[last, gap + 1] - peak
                total += math.exp(below) if below > _LOG_NEGLIGIBLE else 0
            inside[first, last] = inside[last, first] = peak + math.log(total) + scores[first, last]
