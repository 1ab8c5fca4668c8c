"""The best few of many scores."""

import numpy as np

from treewright.algorithms.arrays import Floats, Ints
from treewright.algorithms.kernels import kernel


def highest(scores: Floats, count: int) -> tuple[Ints, Floats]:
    """The columns and values of each row's highest scores, best first."""
    shape = len(scores), min(count, scores.shape[1])
    columns, values = np.zeros(shape, np.int64), np.full(shape, -np.inf, np.float32)
    _insert_all(np.ascontiguousarray(scores), columns, values)
    return columns, values


@kernel
def _insert_all(scores: Floats, columns: Ints, values: Floats) -> None:
    last = values.shape[1] - 1
    for row in range(len(scores)):
        for column in range(scores.shape[1]):
            score, rank = scores[row, column], last
            if score > values[row, last]:
                while rank and score > values[row, rank - 1]:
                    values[row, rank] = values[row, rank - 1]
                    columns[row, rank] = columns[row, rank - 1]
                    rank -= 1
                values[row, rank], columns[row, rank] = score, column
