"""One tree from several, by voting on arcs and parsing again (Sagae and Lavie 2006)."""

import numpy as np

from treewright.algorithms.arrays import Array, Ints
from treewright.algorithms.spanning_tree import best_trees

_TIE = 1e-4  # of the heaviest weight


def tie_broken(weights: Array) -> Array:
    """Weights of at most about 1, among which an earlier voter wins a tie."""
    return np.asarray(weights / weights.max() + _TIE * 0.5 ** np.arange(len(weights)))


def voted_tree(trees: Ints, weights: Array) -> Ints:
    """From [voter, word], the tree of their arcs that has the most weight."""
    words = np.arange(trees.shape[1])
    votes = np.zeros((len(words), len(words)), np.float32)
    for heads, weight in zip(trees, weights):
        votes[words, heads] += weight
    return np.asarray(best_trees(np.where(votes, votes, np.float32(-np.inf))[None])[0])
