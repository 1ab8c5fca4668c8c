import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from trees import all_trees, any_tree, indexes, is_projective, is_tree

from treewright.algorithms.k_best import ranked_trees
from treewright.algorithms.lifting import lifted, lowered, projective_ranks
from treewright.algorithms.projective_tree import best_projective_trees
from treewright.algorithms.spanning_tree import best_trees
from treewright.algorithms.voting import voted_tree
from treewright.document.trees import tree_faults
from treewright.networks.factors import messages


def random_scores(count, size):
    scores = np.random.default_rng(size).normal(size=(count, size, size)).astype(np.float32)
    third = count // 3
    scores[:third] = scores[:third].round()  # ties
    scores[third : 2 * third] += 2 * np.eye(size, dtype=np.float32)  # all want to be the root
    return scores


@pytest.mark.parametrize("size", range(1, 7))
@pytest.mark.parametrize("decode", [best_trees, best_projective_trees])
def test_best_tree_equals_brute_force(decode, size):
    trees, words = all_trees(size, decode is best_projective_trees), np.arange(size)
    scores = random_scores(300, size)
    for matrix, heads in zip(scores, decode(scores)):
        assert (trees == heads).all(1).any()
        assert matrix[words, heads].sum() == pytest.approx(matrix[words, trees].sum(1).max())


@given(st.integers(1, 12).flatmap(lambda size: arrays(np.float32, (2, size, size))))
def test_any_scores_give_a_tree(scores):
    assert all(is_tree(heads) for heads in best_trees(scores))
    assert all(is_tree(heads) and is_projective(heads) for heads in best_projective_trees(scores))
    ranked = [tuple(heads) for _, heads in itertools.islice(ranked_trees(scores[0]), 3)]
    assert all(map(is_tree, ranked))
    assert len(set(ranked)) == min(3, len(scores[0]))


@pytest.mark.parametrize("size", range(1, 6))
def test_k_best_lists_every_tree_in_order(size):
    trees, words = all_trees(size), np.arange(size)
    for scores in random_scores(6, size):
        totals, ranked = zip(*ranked_trees(scores))
        assert sorted(map(tuple, ranked)) == sorted(map(tuple, trees))
        assert totals == pytest.approx(scores[words, np.array(ranked)].sum(1), abs=1e-5)
        assert totals == pytest.approx(np.sort(scores[words, trees].sum(1))[::-1], abs=1e-5)


def test_voting_equals_brute_force():
    rng, trees = np.random.default_rng(0), all_trees(5)
    for _ in range(200):
        voters, weights = rng.choice(trees, 4), rng.uniform(0.1, 1, 4)
        votes = ((trees[:, None] == voters) * weights[:, None]).sum(1)  # [tree, word]
        heads = voted_tree(voters, weights)
        assert (heads == voters).any(0).all()
        best = votes[votes.all(1)].sum(1).max()
        assert ((heads == voters) * weights[:, None]).sum() == pytest.approx(best)


def test_second_order_messages_equal_the_cubic_sums():
    size, generator = 5, torch.Generator().manual_seed(0)
    chances = torch.rand(size, size, generator=generator) * (1 - torch.eye(size))
    roles = head, sibling, elder, parent, child = torch.randn(5, size, 3, generator=generator)
    expected = torch.zeros(size, size)
    for word, top, third in itertools.permutations(range(size), 3):
        expected[word, top] += (
            chances[third, top] * (head[top] * sibling[word] * sibling[third]).sum()
            + chances[top, third] * (elder[third] * parent[top] * child[word]).sum()
            + chances[third, word] * (elder[top] * parent[word] * child[third]).sum()
        )
    found = messages(chances[None], *roles[:, None])[0] * (1 - torch.eye(size))
    assert torch.allclose(found, expected, atol=1e-4)


@given(any_tree())
def test_lifting_uncrosses_arcs_by_moving_them_to_ancestors(heads):
    raised = lifted(heads)
    assert is_tree(raised) and is_projective(raised)
    assert (raised == heads) == is_projective(heads)
    for word, head in enumerate(raised):
        assert head in itertools.accumulate(heads, lambda at, _: heads[at], initial=heads[word])


@given(any_tree())
def test_lowering_undoes_one_lift_and_always_leaves_a_tree(heads):
    raised, labels = lifted(heads), [f"label{word}" for word in range(len(heads))]
    sought = {word: labels[head] for word, head in enumerate(heads) if raised[word] != head}
    assert len(sought) > 1 or lowered(raised, labels, sought) == heads
    assert is_tree(lowered(heads, ["same"] * len(heads), dict.fromkeys(heads, "same")))


@given(any_tree(), st.data())
def test_lifting_leaves_the_arcs_of_a_projective_tree_with_holes(heads, data):
    holes = data.draw(st.sets(st.sampled_from(range(len(heads)))))
    partial = [-1 if word in holes else head for word, head in enumerate(lifted(heads))]
    assert lifted(partial) == partial


@given(any_tree())
def test_the_projective_order_makes_a_tree_projective(heads):
    ranks = projective_ranks(heads)
    assert is_projective([ranks[heads[word]] for word in np.argsort(ranks)])
    assert (ranks == sorted(ranks)) == is_projective(heads)


@given(st.lists(st.integers(0, 6), min_size=1, max_size=6))
def test_tree_faults_agree_with_the_definition(ids):
    sound = max(ids) <= len(ids) and ids.count(0) == 1 and is_tree(indexes(ids))
    assert (not list(tree_faults(ids))) == sound
