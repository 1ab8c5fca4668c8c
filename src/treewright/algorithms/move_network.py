"""The compiled twin of the network that scores a parser's moves, `networks.moves.MoveScorer`."""

from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Floats, Ints


class MoveNetwork(NamedTuple):
    """A view's first values are positions of words, one for each slot. The rest are small."""

    words: Floats  # [position, slot, hidden]: what a word adds to the hidden layer in each slot
    values: Floats  # [probe, value + 1, hidden]: the same for small values, and for empty slots
    output: Floats  # [move, hidden / 2]
    hidden: Floats


def move_network(words: Floats, values: Floats, output: Floats) -> MoveNetwork:
    """`words` may have any shape that flattens to [position, slot, hidden] on its last axis."""
    size = values.shape[-1]
    by_slot = words.reshape(-1, words.shape[-1] // size, size)
    return MoveNetwork(by_slot, values, output, np.empty(size, np.float32))


def judge_by_network(network: MoveNetwork, view: Ints, scores: Floats, labels: Ints) -> None:
    """It leaves the labels alone, since a labeller follows."""
    hidden, half = network.hidden, network.output.shape[1]
    for unit in range(len(hidden)):
        hidden[unit] = 0
    for probe in range(len(view)):
        value = view[probe]
        if probe < network.words.shape[1] and value >= 0:
            row = network.words[value, probe]
        else:
            row = network.values[probe, value + 1]
        for unit in range(len(hidden)):
            hidden[unit] += row[unit]
    for unit in range(half):
        hidden[unit] = max(hidden[unit], np.float32(0)) * hidden[half + unit]
    for move in range(len(network.output)):
        total = np.float32(0)
        for unit in range(half):
            total += network.output[move, unit] * hidden[unit]
        scores[move] = total
