"""Marginals, rival labels and kept arcs, against brute force."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from trees import all_trees, any_tree, is_tree

from treewright.algorithms.coverage import by_coverage
from treewright.algorithms.marginals import arc_marginals
from treewright.algorithms.word_alignment import align
from treewright.tasks.task import MASKED
from treewright.tasks.trees.kept import grafted
from treewright.tasks.trees.label_constraints import enforce_unique_roles


def enumerated(scores):
    trees, words = all_trees(len(scores)), np.arange(len(scores))
    totals = scores[words, trees].sum(1, dtype=float)
    weights, marginals = np.exp(totals - totals.max()), np.zeros(scores.shape)
    np.add.at(marginals, (words, trees), weights[:, None] / weights.sum())
    return marginals


@pytest.mark.parametrize("size", range(1, 7))
def test_marginals_equal_brute_force(size):
    random = np.random.default_rng(size)
    scores = random.normal(0, 3, (20, size, size)).astype(np.float32)
    for arcs in scores[10:]:  # with some heads of one tree kept
        for word, head in enumerate(random.choice(all_trees(size))):
            if random.random() < 0.4:
                arcs[word, np.arange(size) != head] = -np.inf
    assert np.allclose(arc_marginals(scores), [*map(enumerated, scores)], atol=1e-5)


def test_marginals_survive_scores_that_insist_on_cycles():
    scores = np.zeros((1, 200, 200), np.float32)
    scores[0, np.arange(200), np.arange(200) ^ 1] = 1000
    [marginals] = arc_marginals(scores)
    assert np.allclose(marginals.sum(1), 1, atol=1e-3)
    assert marginals.trace() == pytest.approx(1, abs=1e-3)


@given(any_tree(6), st.integers(0, 999))
def test_rival_labels_are_the_best_that_repeat_no_role(heads, seed):
    roles, words = np.array([-1, 0, 0, 1, 1, 2]), np.arange(len(heads))
    scores = np.random.default_rng(seed).normal(size=(len(heads), 6)) + (roles > 0)
    distances = np.array(heads) - words
    labels = np.where(distances, scores[:, 1:].argmax(1) + 1, 0)
    enforce_unique_roles(labels, scores, distances, roles)

    def is_allowed(choice):
        filled = [(head, roles[label]) for head, label in zip(heads, choice) if roles[label] > 0]
        return len({*filled}) == len(filled)

    every = itertools.product(*(range(1, 6) if each else [0] for each in distances))
    best = max(filter(is_allowed, every), key=lambda choice: scores[words, choice].sum())
    assert labels.tolist() == [*best]


@given(any_tree(), st.randoms())
def test_grafting_keeps_every_kept_arc_in_one_tree(gold, random):
    order = random.sample(range(len(gold)), len(gold))
    predicted = [order[random.randrange(order.index(word) or 1)] for word in range(len(gold))]
    kept = [head if random.random() < 0.5 else MASKED for head in gold]
    may_be_root = [head == word or random.random() < 0.5 for word, head in enumerate(gold)]
    heads = grafted(kept, may_be_root, predicted)
    assert is_tree(heads) and all(given in (MASKED, head) for given, head in zip(kept, heads))
    assert all(may_be_root[word] for word, head in enumerate(heads) if head == word)
    assert grafted([MASKED] * len(gold), [True] * len(gold), predicted) == predicted


@pytest.mark.parametrize("seed", range(5))
def test_lazy_coverage_equals_plain_greedy_choice(seed):
    random = np.random.default_rng(seed)
    items = [random.integers(12, size=random.integers(1, 6)) for _ in range(15)]
    costs, worth = random.uniform(1, 3, 15), random.random(12)

    def value(chosen):
        return worth @ (1 - 0.5 ** np.bincount([f for n in chosen for f in items[n]], minlength=12))

    chosen = []
    while left := [n for n in range(15) if n not in chosen]:
        before = value(chosen) if chosen else 0
        chosen.append(max(left, key=lambda n: (value([*chosen, n]) - before) / costs[n]))
    assert [*by_coverage(items, costs, worth, 0.5)] == chosen


def test_shuffled_translations_are_aligned_from_the_text_alone():
    random = np.random.default_rng(0)
    sources = [random.choice(40, random.integers(1, 8), replace=False) for _ in range(300)]
    orders = [random.permutation(len(each)) for each in sources]
    targets = [39 - words[order] for words, order in zip(sources, orders)]
    links = align(sources, targets, [np.zeros((len(each),) * 2, np.float32) for each in sources])
    right = [sorted(zip(order.tolist(), range(len(order)))) for order in orders]
    assert np.mean([found == wanted for found, wanted in zip(links, right)]) > 0.95


def test_likeness_aligns_words_that_are_seen_once():
    likeness = np.float32([[0, 0, 0.8], [0, 0.8, 0], [0.8, 0, 0]])
    assert align([np.arange(3)], [np.arange(3)], [likeness]) == [[(0, 2), (1, 1), (2, 0)]]
