"""The best dependency tree with exactly one root and no crossing arcs (Eisner 1996)."""

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.kernels import kernel
from treewright.algorithms.spanning_tree import bounded, is_tree

# A span is [kind, head, far end]. An open one is an arc, whose dependent may take more outside it.
_OPEN, _CLOSED = 0, 1


def best_projective_trees(scores: Floats) -> Ints:
    """Takes and gives what `best_trees` does."""
    size = scores.shape[1]
    heads: Ints = scores.argmax(axis=2)
    _repair(
        np.ascontiguousarray(scores),
        heads,
        np.empty((2, size, size), np.float64),
        np.empty((2, size, size), np.int64),
        np.empty((3, size + 2), np.int64),
    )
    return heads


@kernel
def _repair(scores: Floats, heads: Ints, chart: Array, splits: Ints, space: Ints) -> None:
    last = heads.shape[1] - 1
    for sentence in range(len(heads)):
        if is_tree(heads[sentence], space[0]) and not _has_crossing(heads[sentence]):
            continue
        _fill(scores[sentence], chart, splits)
        root, best = 0, -np.inf
        for word in range(last + 1):
            total = chart[_CLOSED, word, 0] + chart[_CLOSED, word, last]
            total += bounded(scores[sentence, word, word])
            if total > best:
                root, best = word, total
        _trace(root, splits, space, heads[sentence])


def _has_crossing(heads: Ints) -> bool:
    for word in range(len(heads)):
        left, right = min(word, heads[word]), max(word, heads[word])
        for inner in range(left + 1, right):
            if heads[inner] == inner or not left <= heads[inner] <= right:
                return True
    return False


def _fill(scores: Floats, chart: Array, splits: Ints) -> None:
    size = len(scores)
    for word in range(size):
        chart[_CLOSED, word, word] = 0
    for width in range(1, size):
        for left in range(size - width):
            right = left + width
            split, best = left, -np.inf
            for middle in range(left, right):
                total = chart[_CLOSED, left, middle] + chart[_CLOSED, right, middle + 1]
                if total > best:
                    split, best = middle, total
            chart[_OPEN, left, right] = best + bounded(scores[right, left])
            chart[_OPEN, right, left] = best + bounded(scores[left, right])
            splits[_OPEN, left, right] = splits[_OPEN, right, left] = split
            _close(left, right, left + 1, width, chart, splits)
            _close(right, left, left, width, chart, splits)


def _close(head: int, end: int, first: int, count: int, chart: Array, splits: Ints) -> None:
    """Choose the head's outermost dependent, among `count` words from `first` on."""
    split, best = first, -np.inf
    for dependent in range(first, first + count):
        total = chart[_OPEN, head, dependent] + chart[_CLOSED, dependent, end]
        if total > best:
            split, best = dependent, total
    chart[_CLOSED, head, end], splits[_CLOSED, head, end] = best, split


def _trace(root: int, splits: Ints, pending: Ints, heads: Ints) -> None:
    """Take the spans apart. `pending` is a stack of those that are not empty, a column each."""
    heads[root] = root
    depth = _push(pending, 0, _CLOSED, root, 0)
    depth = _push(pending, depth, _CLOSED, root, len(heads) - 1)
    while depth:
        depth -= 1
        kind, head, end = pending[0, depth], pending[1, depth], pending[2, depth]
        split = splits[kind, head, end]
        if kind == _OPEN:
            heads[end] = head
            depth = _push(pending, depth, _CLOSED, min(head, end), split)
            depth = _push(pending, depth, _CLOSED, max(head, end), split + 1)
        else:
            depth = _push(pending, depth, _OPEN, head, split)
            depth = _push(pending, depth, _CLOSED, split, end)


def _push(pending: Ints, depth: int, kind: int, head: int, end: int) -> int:
    pending[0, depth], pending[1, depth], pending[2, depth] = kind, head, end
    return depth + (head != end)
