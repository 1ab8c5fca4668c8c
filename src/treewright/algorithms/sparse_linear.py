"""A linear classifier over conjunctions, in which each feature votes for few classes."""

from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.conjunctions import conjoin
from treewright.algorithms.kernels import kernel
from treewright.algorithms.tables import number_of


class Linear(NamedTuple):
    conjunctions: Ints
    slots: Ints  # of a KeyIndex
    starts: Array  # by a key's number, where its votes begin
    classes: Array
    weights: Floats


def score_linearly(model: Linear, values: Ints, scores: Floats) -> None:
    for index in range(len(scores)):
        scores[index] = 0
    for feature in range(len(model.conjunctions)):
        number = number_of(conjoin(model.conjunctions, feature, values), model.slots)
        for vote in range(model.starts[number], model.starts[number + 1]):
            scores[model.classes[vote]] += model.weights[vote]


def linear_scores(model: Linear, values: Ints, class_count: int) -> Floats:
    """From [instance, column] to [instance, class]."""
    scores = np.empty((len(values), class_count), np.float32)
    _score_all(model, np.ascontiguousarray(values), scores)
    return scores


@kernel
def _score_all(model: Linear, values: Ints, scores: Floats) -> None:
    for instance in range(len(values)):
        score_linearly(model, values[instance], scores[instance])
