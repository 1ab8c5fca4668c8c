"""Classifiers over symbolic features: a linear SVM, and nearest neighbours.

Each is fitted to values as [instance, column], whose `conjunctions` are the features. Opening its
tables gives a function, which gives a classifier for one thread.
"""

import warnings
from collections.abc import Callable

import numpy as np

from treewright.algorithms.arrays import Array, Ints
from treewright.algorithms.conjunctions import conjoined
from treewright.algorithms.neighbours import Memory, for_another_thread, memory_of
from treewright.algorithms.sparse_linear import Linear
from treewright.algorithms.tables import KeyIndex

Tables = dict[str, Array]

_COST = 0.05
_LEAST_WEIGHT = 2e-3


def fit_svm(conjunctions: Ints, values: Ints, classes: Ints, seed: int) -> Tables:
    """Crammer and Singer's (2001). A feature seen once is left out."""
    from scipy import sparse
    from sklearn.svm import LinearSVC

    keys = conjoined(conjunctions, values)
    distinct, columns, counts = np.unique(keys, return_inverse=True, return_counts=True)
    starts = np.arange(len(keys) + 1, dtype=np.int32) * keys.shape[1]
    instances = sparse.csr_array((np.ones(keys.size), columns.ravel().astype(np.int32), starts))
    kept, present = np.flatnonzero(counts >= min(2, int(counts.max()))), np.unique(classes)
    if len(present) == 1:
        weights = np.ones((1, len(kept)))
    else:
        learner = LinearSVC(
            C=_COST,
            multi_class="crammer_singer",
            fit_intercept=False,
            tol=0.1,
            random_state=seed % 2**32,
        )
        with warnings.catch_warnings(action="ignore"):  # of rare classes, and of convergence
            weights = learner.fit(instances[:, kept], classes).coef_
        weights = np.vstack([-weights, weights]) if len(present) == 2 else weights
    features, voted = np.nonzero((weights.T > _LEAST_WEIGHT) | (weights.T < -_LEAST_WEIGHT))
    voting, sizes = np.unique(features, return_counts=True)
    return {
        "keys": distinct[kept[voting]],
        "sizes": sizes.astype(np.uint16),
        "classes": present[voted].astype(np.uint16),
        "weights": weights[voted, features].astype(np.float16),
    }


def open_svm(tables: Tables, conjunctions: Ints, class_count: int) -> Callable[[], Linear]:
    keys, classes, weights = tables["keys"], tables["classes"], tables["weights"]
    starts = np.cumsum(np.append([0, 0], tables["sizes"].astype(np.uint16)))
    _check(len(starts) == len(keys) + 2 and starts[-1] == len(classes) == len(weights))
    _check(classes.dtype == np.uint16 and classes.max(initial=0) < class_count)
    model = Linear(conjunctions, KeyIndex(keys).slots, starts, classes, weights.astype(np.float32))
    return lambda: model


def fit_memory(conjunctions: Ints, values: Ints, classes: Ints, seed: int) -> Tables:
    """Keeps every instance. A feature weighs as much as its gain ratio (Quinlan 1993)."""
    keys = conjoined(conjunctions, values)
    distinct, numbers = np.unique(keys, return_inverse=True)
    numbers = numbers.reshape(keys.shape)
    ratios = np.array([_gain_ratio(column, classes) for column in numbers.T]) + 1e-6
    features = np.argsort(-ratios, kind="stable")
    instances = numbers[:, features] + 1
    order = np.lexsort(instances.T[::-1])
    return {
        "keys": distinct,
        "features": features,
        "weights": (ratios[features] / ratios.max()).astype(np.float32),
        "instances": instances[order].astype(np.min_scalar_type(len(distinct))),
        "classes": classes[order].astype(np.uint16),
    }


def open_memory(tables: Tables, conjunctions: Ints, class_count: int) -> Callable[[], Memory]:
    instances, weights, classes = tables["instances"], tables["weights"], tables["classes"]
    features, index = tables["features"], KeyIndex(tables["keys"])
    _check(instances.shape == (*classes.shape, len(features)) and len(weights) == len(features))
    _check(instances.max() == len(index) and sorted(features) == [*range(len(conjunctions))])
    _check(classes.dtype == np.uint16 and classes.max() < class_count)
    instances = instances.astype(np.int32)
    memory = memory_of(conjunctions, features, weights, index.slots, instances, classes)
    return lambda: for_another_thread(memory)


def _check(fits: object) -> None:
    """Compiled code trusts the tables."""
    if not fits:
        raise ValueError("the classifier's tables do not fit each other")


def _gain_ratio(values: Ints, classes: Ints) -> float:
    def entropy(cells: Ints) -> float:
        shares = np.unique(cells, return_counts=True)[1] / len(cells)
        return float(-(shares * np.log(shares)).sum())

    gain = entropy(values) + entropy(classes) - entropy(values * (classes.max() + 1) + classes)
    return max(gain, 0) / max(entropy(values), 1e-9)
