import numpy as np
import pytest

from treewright.algorithms import arc_features, neighbours
from treewright.algorithms.conjunctions import conjunction_table
from treewright.algorithms.sparse_linear import linear_scores
from treewright.tasks.trees.learners import fit_memory, fit_svm, open_memory, open_svm

SINGLE = conjunction_table([[0], [1], [2], [3]])


@pytest.mark.filterwarnings("ignore:overflow")  # hashing wraps around on purpose
def test_nearest_neighbours_equal_brute_force():
    rng = np.random.default_rng(0)
    values = rng.integers(0, [3, 5, 30, 250], (440, 4))
    classes = (values[:, 0] + (values[:, 1] > 2) + (rng.random(440) < 0.2)) % 3
    (values, queries), classes = np.split(values, [400]), classes[:400]
    tables = fit_memory(SINGLE, values, classes, 0)
    assert tables["features"][0] == 0
    memory, votes = open_memory(tables, SINGLE, 3)(), np.empty(3, np.float32)

    def difference(feature, *pair):
        seen = [classes[values[:, feature] == value] for value in pair]
        if min(map(len, seen)) < neighbours.LEAST_SEEN:
            return pair[0] != pair[1]
        one, other = (np.bincount(each, minlength=3) / len(each) for each in seen)
        return np.abs(one - other).sum() / 2

    weights = list(zip(tables["features"], tables["weights"]))
    for query in queries:
        distances = [sum(w * difference(f, query[f], row[f]) for f, w in weights) for row in values]
        neighbours.score_by_neighbours(memory, query, votes)
        nearest = sorted(distances)[: neighbours.NEIGHBOURS]
        assert memory.query.distances == pytest.approx(nearest, abs=1e-5)
        assert votes.sum() > 0


@pytest.mark.parametrize("count", [1, 2, 4])
def test_svm_learns_a_conjunction(count):
    values = np.random.default_rng(0).integers(4, size=(300, 2))
    classes, table = 1 + values.sum(1) % count, conjunction_table([[0], [0, 1]])
    model = open_svm(fit_svm(table, values, classes, 0), table, 5)()
    assert np.array_equal(linear_scores(model, values, 5).argmax(1), classes)


def test_large_margin_updates_reach_the_margin():
    words = np.random.default_rng(0).integers(1, 1 << 62, (6, len(arc_features.COLUMNS)))
    ends, gold, rows = arc_features.ends_of(words), np.array([3, 4, 2, 2, 2, 0]), np.arange(6)
    weights, delayed = np.zeros(1 << 16, np.float32), np.zeros(1 << 16)
    wrong = np.array([0, 0, 1, 2, 3, 4])
    arc_features.update(ends, gold, wrong, weights, delayed, 3)
    scores = arc_features.arc_scores(ends, weights)
    margin = scores[rows, gold].sum() - scores[rows, wrong].sum()
    assert margin == pytest.approx((gold != wrong).sum(), rel=1e-4)
    assert delayed == pytest.approx(3 * weights)
