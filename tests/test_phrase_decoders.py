import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from trees import all_binary, any_brackets

import treewright
from treewright.algorithms import in_order
from treewright.algorithms.cky import best_splits, span_marginals
from treewright.algorithms.grammar import SYMBOL, Grammar, fill_chart
from treewright.algorithms.move_network import move_network
from treewright.algorithms.tetra import best_tagged_splits, sides_of
from treewright.document.brackets import bracket_fault
from treewright.tasks.phrases import pcfg
from treewright.tasks.phrases.binary import binarized, brackets_of, chains_of


def as_spans(splits):
    return [*map(tuple, splits.tolist())]


@pytest.mark.parametrize("size", range(1, 8))
def test_cky_and_marginals_equal_brute_force(size):
    scores = np.random.default_rng(size).normal(size=(20, 8, 8)).astype(np.float32) * 2
    trees = all_binary(0, size - 1)
    best, sums = best_splits(scores[:, :size, :size]), span_marginals(scores, np.full(20, size))
    for matrix, splits, partition, marginals in zip(scores, best, *sums):
        totals = np.array([sum(float(matrix[span]) for span in tree) for tree in trees])
        assert as_spans(splits) == trees[totals.argmax()]
        assert partition == pytest.approx(np.logaddexp.reduce(totals), abs=1e-4)
        expected = np.zeros((8, 8))
        for tree, total in zip(trees, totals):
            for span in tree:
                expected[span] += np.exp(total - partition)
        assert marginals == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("size", range(1, 8))
def test_tetra_decoding_equals_brute_force(size):
    scores = np.random.default_rng(size).normal(size=(20, size, 2, 2)).astype(np.float32)
    trees = all_binary(0, size - 1)
    sides = [sides_of(np.array(tree, int).reshape(-1, 2))[..., None] for tree in trees]
    for table, splits in zip(scores, best_tagged_splits(scores)):
        totals = [np.take_along_axis(table, each, 2).ravel()[:-1].sum() for each in sides]
        assert as_spans(splits) == trees[np.argmax(totals)]


@pytest.mark.parametrize("size", range(1, 6))
def test_grammar_parsing_equals_brute_force(size):
    rng = np.random.default_rng(size)
    rules = np.array([*itertools.product(range(3), repeat=3)], np.int32)[rng.random(27) < 0.7]
    lefts, rights, parents = rules.T.copy()
    scores, leaves = (-rng.random(shape, np.float32) for shape in (len(rules), (size + 1, 3)))
    grammar = Grammar(np.searchsorted(lefts, range(4)), rights, parents, scores, leaves[0])

    def derivations(first, last):
        if first == last:
            return list(enumerate(leaves[first]))
        return [
            (parent, one + other + score)
            for gap in range(first, last)
            for (a, one), (b, other) in itertools.product(
                derivations(first, gap), derivations(gap + 1, last)
            )
            for (left, right, parent), score in zip(rules.tolist(), scores)
            if (left, right) == (a, b)
        ]

    chart = fill_chart(grammar, leaves, 3, 1000)
    found = chart.scores[0, -1, 0] + leaves[-1, chart.items[0, -1, 0, SYMBOL]]
    assert found == pytest.approx(max(s + leaves[-1, top] for top, s in derivations(0, size - 1)))


@given(st.integers(1, 9).flatmap(lambda size: arrays(np.float32, (1, size, 32))))
def test_any_scores_give_a_tree(scores):
    size, tables = scores.shape[1], np.random.default_rng(0).normal(size=(12, 16, 4)).astype("f")
    for [splits] in (
        best_splits(scores[..., :size]),
        best_tagged_splits(scores[..., :4].reshape(1, size, 2, 2)),
        in_order.parse(move_network(scores, tables, tables[0, :3, :2].copy()), 1, size),
    ):
        found = brackets_of((first, last, "X") for first, last in splits.tolist() if first >= 0)
        assert bracket_fault(found, size) is None and len({*found}) == len(found)
        assert size == 1 or found[0] == ("X", 0, size)


def check_encodings(sentence_brackets, size):
    """Through each neural parser's targets and its decoder."""
    chains, (leaves, gaps) = chains_of(sentence_brackets), binarized(sentence_brackets, size)
    gold = np.array([gap[:2] for gap in gaps], int).reshape(-1, 2)
    spans = np.zeros((1, size, size), np.float32)
    spans[0, gold[:, 0], gold[:, 1]] = 1
    moves = np.array([*((gap.first, gap.is_phrase) for gap in gaps), (0, 0)])
    for splits in (
        best_splits(spans)[0],
        best_tagged_splits(np.eye(2, dtype=np.float32)[sides_of(gold)][None])[0],
        in_order.explore(moves, np.array([0, size]))[1][:-1],
    ):
        assert all(span in ((-1, -1), gap[:2]) for span, gap in zip(as_spans(splits), gaps))
        found = [(*span, gap.chain) for span, gap in zip(as_spans(splits), gaps)]
        assert brackets_of([*found, *zip(range(size), range(size), leaves)]) == sentence_brackets
    assert all(gap.chain == chains.get(gap[:2], "") for gap in gaps)


@given(any_brackets())
def test_any_tree_survives_each_encoding(tree):
    check_encodings(tree[1], tree[0])


def test_every_public_tree_survives_each_encoding(shared):
    files = [*shared.glob("craft/*.mrg.gz"), *shared.glob("gum/*.mrg.gz")]
    assert files
    for sentence in (sentence for path in files for sentence in treewright.read(path).sentences):
        check_encodings(sentence.brackets, len(sentence))
        symbols, _ = pcfg._derivation(sentence)
        assert (
            brackets_of((*span, each.chain) for span, each in symbols.items()) == sentence.brackets
        )
