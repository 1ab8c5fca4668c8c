"""The best dependency tree with exactly one root.

Chu-Liu-Edmonds in Tarjan's (1977) quadratic form. Root arcs are left out until every word is
contracted into one node, which then takes the best of them (Gabow and Tarjan 1984).
"""

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.kernels import kernel

BOUND = 1e9  # stands for an infinite score, so that differences stay defined


def best_trees(scores: Floats) -> Ints:
    """The index of each word's head, as [sentence, word]. The root is its own head.

    `scores` is [sentence, dependent, head], with root arcs on the diagonal.
    """
    size = scores.shape[1]
    heads: Ints = scores.argmax(axis=2)
    _repair(
        np.ascontiguousarray(scores),
        heads,
        np.empty((size, size), np.float64),
        np.empty((size, size), np.int64),
        np.empty((4, 2 * size), np.int64),
    )
    return heads


@kernel
def _repair(scores: Floats, heads: Ints, weights: Array, arcs: Ints, space: Ints) -> None:
    """Most sentences' best heads already form a tree; decode the others."""
    size = heads.shape[1]
    for sentence in range(len(heads)):
        if is_tree(heads[sentence], space[0]):
            continue
        for dependent in range(size):
            for head in range(size):
                weights[dependent, head] = bounded(scores[sentence, dependent, head])
                arcs[dependent, head] = dependent * size + head
        entering, container = space[0], space[1]
        top = _contract(weights, arcs, entering, container, space[2], space[3])
        _expand(top, entering, container, heads[sentence])


def bounded(score: float) -> float:
    """What is not a number counts as the worst."""
    return min(score, BOUND) if score > -BOUND else -BOUND


def is_tree(heads: Ints, reached_from: Ints) -> bool:
    roots = 0
    for word in range(len(heads)):
        roots += heads[word] == word
        reached_from[word] = -1
    for start in range(len(heads)):
        word = start
        while reached_from[word] < 0:
            reached_from[word] = start
            word = heads[word]
        if reached_from[word] == start and heads[word] != word:
            return False
    return roots == 1


def _contract(
    weights: Array, arcs: Ints, entering: Ints, container: Ints, node_in: Ints, path: Ints
) -> int:
    """Follow best arcs, merging each cycle into a new node, and return the last node.

    Nodes are the words, then the cycles. Each gets its best `entering` arc and the `container`
    that it was merged into. A node lives in a slot: a row and a column of `weights` and `arcs`.
    """
    size = len(weights)
    for slot in range(size):
        node_in[slot] = slot
    newest, alive, depth = size - 1, size, 1
    path[0] = 0
    while alive > 1:
        slot, best = path[depth - 1], -1
        for other in range(size):
            is_candidate = other != slot and node_in[other] >= 0
            if is_candidate and (best < 0 or weights[slot, other] > weights[slot, best]):
                best = other
        entering[node_in[slot]] = arcs[slot, best]
        gain = weights[slot, best]
        for other in range(size):  # any other arc into this node now costs it the best one
            weights[slot, other] -= gain
        position = depth - 1
        while position >= 0 and path[position] != best:
            position -= 1
        if position < 0:
            path[depth] = best
            depth += 1
            continue
        newest += 1
        container[node_in[best]] = newest
        node_in[best] = newest
        while depth > position + 1:
            depth, alive = depth - 1, alive - 1
            container[node_in[path[depth]]] = newest
            node_in[path[depth]] = -1
            _merge(weights, arcs, path[depth], best)
    entering[newest] = arcs[path[0], path[0]]
    container[newest] = -1
    return newest


def _merge(weights: Array, arcs: Ints, gone: int, kept: int) -> None:
    """Leave in slot `kept` the better of the two slots' arcs to and from every other slot."""
    _keep_better(weights, arcs, gone, gone, kept, kept)
    for other in range(len(weights)):
        if other != gone and other != kept:
            _keep_better(weights, arcs, gone, other, kept, other)
            _keep_better(weights, arcs, other, gone, other, kept)


def _keep_better(
    weights: Array, arcs: Ints, row: int, column: int, to_row: int, to_column: int
) -> None:
    if weights[row, column] > weights[to_row, to_column]:
        weights[to_row, to_column] = weights[row, column]
        arcs[to_row, to_column] = arcs[row, column]


def _expand(top: int, entering: Ints, container: Ints, heads: Ints) -> None:
    """From the outside in: an arc into a cycle overrides those of the nodes that it enters."""
    for node in range(top, -1, -1):
        if entering[node] >= 0:
            dependent = entering[node] // len(heads)
            heads[dependent] = entering[node] % len(heads)
            inner = dependent
            while inner != node:
                entering[inner] = -1
                inner = container[inner]
