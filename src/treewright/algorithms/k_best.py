"""The best few dependency trees, exactly, by partitioning the space of trees (Lawler 1972)."""

import heapq
from collections.abc import Iterator
from itertools import count

import numpy as np

from treewright.algorithms.arrays import Floats, Ints
from treewright.algorithms.spanning_tree import BOUND, best_trees

_MOST_CELLS = 1 << 20  # to decode at once

Arc = tuple[int, int]  # dependent, head


def ranked_trees(scores: Floats) -> Iterator[tuple[float, Ints]]:
    """Every tree's total and heads, best first. `scores` is [dependent, head], as `best_trees`'.

    A part of the space holds the trees that share their first few heads with its best tree, and
    lack some banned arcs. Taking that tree out leaves a part for each word that may differ first.
    """
    size, words, order = len(scores), np.arange(len(scores)), count()
    scores = np.nan_to_num(scores, nan=-BOUND).clip(-BOUND / size / 4, BOUND / size / 4)
    [best] = best_trees(scores[None])
    parts: list[tuple[float, int, Ints, int, list[Arc]]] = []
    parts.append((-float(scores[words, best].sum(dtype=float)), next(order), best, 0, []))
    while parts:
        cost, _, heads, fixed, banned = heapq.heappop(parts)
        yield -cost, heads
        free = words[fixed:]
        for firsts in np.array_split(free, -(-len(free) * size**2 // _MOST_CELLS)):
            allowed = _differing_first_at(firsts, heads, banned, scores)
            trees = best_trees(allowed)
            totals = np.take_along_axis(allowed, trees[..., None], 2).sum((1, 2), dtype=float)
            for first, tree, total in zip(firsts.tolist(), trees, totals.tolist()):
                if total > -np.inf:
                    bans = [*banned, (first, int(heads[first]))]
                    heapq.heappush(parts, (-total, next(order), tree, first, bans))


def _differing_first_at(firsts: Ints, heads: Ints, banned: list[Arc], scores: Floats) -> Floats:
    """For each of `firsts`, scores that rule out all but its part of the space."""
    words = np.arange(len(heads))
    is_fixed = (words < firsts[:, None])[..., None]
    allowed: Floats = np.where(is_fixed & (words != heads[:, None]), np.float32(-np.inf), scores)
    allowed[np.arange(len(firsts)), firsts, heads[firsts]] = -np.inf
    for dependent, head in banned:
        allowed[:, dependent, head] = -np.inf
    return allowed
