"""The probability of each arc over all trees with one root (Koo et al. 2007)."""

import numpy as np

from treewright.algorithms.arrays import Array, Floats

_DEEPEST = 25  # below a word's best score. Any deeper, and a strong cycle would cost all precision.


def arc_marginals(scores: Floats) -> Array:
    """Shaped like `best_trees`' scores. An arc that scores minus infinity is ruled out."""
    words = np.arange(scores.shape[1])
    relative = (scores - scores.max(2, keepdims=True)).astype(float)
    weights = np.exp(relative.clip(min=-_DEEPEST)) * (relative > -np.inf)
    roots = weights[:, words, words]
    weights[:, words, words] = 0
    laplacian = -weights
    laplacian[:, words, words] = weights.sum(2)
    laplacian[:, :, 0] = roots
    # Each marginal is its weight times the slope of the log determinant.
    slopes = np.linalg.inv(laplacian).transpose(0, 2, 1)
    roots *= slopes[:, :, 0]
    slopes[:, :, 0] = 0
    marginals = weights * (slopes[:, words, words, None] - slopes)
    marginals[:, words, words] = roots
    return np.asarray(marginals.clip(0, 1))


def softmax(scores: Array) -> Array:
    """Of each row."""
    weights = np.exp(scores - scores.max(-1, keepdims=True), dtype=float)
    return np.asarray(weights / weights.sum(-1, keepdims=True))
