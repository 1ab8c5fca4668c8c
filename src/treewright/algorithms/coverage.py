"""Choosing items that cover the most, greedily and lazily (Minoux 1978)."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from treewright.algorithms.arrays import Array, Ints


def by_coverage(
    items: Sequence[Ints], costs: Sequence[float], worth: Array, decay: float
) -> Iterator[int]:
    """The items' indexes, each the one that then gains most for its cost.

    An item lists features. A feature gains its `worth`, times `decay` for each earlier showing.
    """
    worth = worth.astype(float)
    counted = [np.unique(item, return_counts=True) for item in items]

    def loss(index: int) -> float:
        features, counts = counted[index]
        return -float(worth[features] @ (1 - decay**counts)) / costs[index]

    waiting = [(loss(index), index) for index in range(len(items))]
    heapq.heapify(waiting)
    while waiting:
        index = heapq.heappop(waiting)[1]
        if waiting and (fresh := (loss(index), index)) > waiting[0]:  # gains only ever fall
            heapq.heappush(waiting, fresh)
            continue
        features, counts = counted[index]
        worth[features] *= decay**counts
        yield index
