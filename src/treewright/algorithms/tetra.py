"""Tetra-tagging (Kitaev and Klein 2020): a binary tree as two choices for each word.

The word is a left or a right child, and so is the span that divides after it. Read in order, a
left word pushes a tree onto a stack, and a right span joins the top two.
"""

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.kernels import kernel
from treewright.algorithms.spanning_tree import bounded

LEFT, RIGHT = 0, 1
DEEPEST = 24  # of the stack, which only centre embedding fills


def sides_of(splits: Ints) -> Ints:
    """From one tree's splits to [word, (its side, its gap's)]. The whole is a left child."""
    size = len(splits) + 1
    firsts, lasts = np.vstack([splits, (-1, 0)]).T
    is_whole = (firsts == 0) & (lasts == size - 1)
    sides = np.stack([firsts != np.arange(size), (firsts[lasts] != firsts) & ~is_whole], axis=1)
    sides[0, 0] = LEFT
    return sides.astype(np.int64)


def best_tagged_splits(scores: Floats) -> Ints:
    """The best sides that make a tree, as splits. `scores` is [sentence, word, 2, side]."""
    count, size = scores.shape[:2]
    splits = np.empty((count, size - 1, 2), np.int64)
    steps = np.ascontiguousarray(scores).reshape(count, 2 * size, 2)
    totals, choices = np.empty((2, DEEPEST + 2)), np.empty((2 * size, DEEPEST + 1), np.int8)
    _decode(steps, totals, choices, np.empty((3, 2 * size), np.int64), splits)
    return splits


@kernel
def _decode(scores: Floats, totals: Array, choices: Array, space: Ints, splits: Ints) -> None:
    for sentence in range(len(scores)):
        sides = space[0, :-1]
        _best_sides(scores[sentence], totals, choices, sides)
        _build(sides, space[1], space[2], splits[sentence])


def _best_sides(scores: Floats, totals: Array, choices: Array, sides: Ints) -> None:
    """Viterbi over the stack's depth. Even steps are words, and odd ones gaps."""
    for depth in range(DEEPEST + 2):
        totals[0, depth] = totals[1, depth] = -np.inf
    totals[0, 0] = 0
    for step in range(len(sides)):
        before, after, is_gap = totals[step % 2], totals[1 - step % 2], step % 2
        after[0] = -np.inf
        for depth in range(1, DEEPEST + 1):
            left = before[depth - 1 + is_gap] + bounded(scores[step, LEFT])
            right = before[depth + is_gap] + bounded(scores[step, RIGHT])
            after[depth], choices[step, depth] = max(left, right), right > left
    depth = 1
    for step in range(len(sides) - 1, -1, -1):
        sides[step] = choices[step, depth]
        depth += sides[step] + step % 2 - 1


def _build(sides: Ints, starts: Ints, unfinished: Ints, splits: Ints) -> None:
    """`starts` is the stack. The `unfinished` gaps' spans wait for their last word."""
    depth = waiting = 0
    for step in range(len(sides)):
        word = step // 2
        if step % 2:
            splits[word, 0], unfinished[waiting] = starts[depth - 1], word
            depth, waiting = depth - sides[step], waiting + 1
        elif sides[step] == LEFT:
            starts[depth], depth = word, depth + 1
        else:
            while waiting and splits[unfinished[waiting - 1], 0] >= starts[depth - 1]:
                waiting -= 1
                splits[unfinished[waiting], 1] = word
