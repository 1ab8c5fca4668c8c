"""Trees by brute force. A head is an index, and the root is its own head."""

import itertools
from functools import cache

import numpy as np
from hypothesis import strategies as st

from treewright.document import Bracket


def is_tree(heads):
    """Follows every word to the one root."""
    roots = [word for word, head in enumerate(heads) if head == word]
    reached = list(heads)
    for _ in range(len(heads).bit_length()):
        reached = [reached[word] for word in reached]
    return len(roots) == 1 and set(reached) == set(roots)


def is_projective(heads):
    """No two arcs cross, where the root's comes from before the sentence."""
    spans = [sorted((word, head if head != word else -1)) for word, head in enumerate(heads)]
    return not any(a < c < b < d for a, b in spans for c, d in spans)


@cache
def all_trees(size, projective=False):
    every = filter(is_tree, itertools.product(range(size), repeat=size))
    return np.array([heads for heads in every if not projective or is_projective(heads)])


@st.composite
def any_tree(draw, longest=14):
    order = draw(st.integers(1, longest).flatmap(lambda size: st.permutations(range(size))))
    heads = list(range(len(order)))
    for count, word in enumerate(order[1:], 1):
        heads[word] = order[draw(st.integers(0, count - 1))]
    return heads


def indexes(ids):
    return [head - 1 if head else word for word, head in enumerate(ids)]


def all_binary(first, last):
    """Every binary tree over some words, as its spans in the order of their gaps."""
    if first == last:
        return [[]]
    return [
        [*left, (first, last), *right]
        for gap in range(first, last)
        for left in all_binary(first, gap)
        for right in all_binary(gap + 1, last)
    ]


@st.composite
def any_brackets(draw, longest=9):
    """A size, and brackets with unary chains, flat phrases and perhaps no top."""

    def within(start, stop):
        own = [Bracket(label, start, stop) for label in draw(st.text("AB", max_size=2))]
        if stop - start == 1:
            return own
        cuts = [start, *sorted(draw(st.sets(st.integers(start + 1, stop - 1), min_size=1))), stop]
        return own + [each for span in itertools.pairwise(cuts) for each in within(*span)]

    size = draw(st.integers(1, longest))
    return size, within(0, size)
