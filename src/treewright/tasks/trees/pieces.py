"""A very long sentence, for parsers that score every pair of words."""

from collections.abc import Callable

import numpy as np

from treewright.algorithms.arrays import Floats, Ints
from treewright.tasks.task import Scorer

LONGEST_EXACT = 256  # words; longer sentences are parsed in pieces


def pieces(size: int, longest: int = LONGEST_EXACT) -> list[Ints]:
    return np.array_split(np.arange(size), -(-size // longest))


def refined(vectors: Floats, score: Scorer) -> Floats:
    if vectors.shape[1] <= LONGEST_EXACT:
        return score("refine", vectors)
    return np.hstack([score("refine", vectors[:, piece]) for piece in pieces(vectors.shape[1])])


def tree_in_pieces(words: Ints, tree_of: Callable[[Ints], Ints]) -> Ints:
    """A tree for each stretch of the words, then a tree over their roots: linear in all.

    `tree_of` gives the best tree over a few words. Heads are indexes among the words given.
    """
    if len(words) <= LONGEST_EXACT:
        return tree_of(words).ravel()
    heads = np.concatenate([piece[tree_of(words[piece]).ravel()] for piece in pieces(len(words))])
    roots = np.flatnonzero(heads == np.arange(len(heads)))
    heads[roots] = roots[tree_in_pieces(words[roots], tree_of)]
    return heads
