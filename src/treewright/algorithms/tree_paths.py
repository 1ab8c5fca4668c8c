"""The way through a dependency tree from one word to another, as a number."""

import numpy as np

from treewright.algorithms.arrays import Ints
from treewright.algorithms.kernels import kernel

LONGEST_PATH = 4  # arcs
FAR = 0  # the code of any longer path
CODES = (1 << 20) - 3  # a prime, so that few paths share a code

_BASE = 523


def path_codes(heads: Ints, relations: Ints) -> Ints:
    """As [sentence, word, partner], from a forest as [sentence, word] whose roots head themselves.

    A code stands for the relations up from the word, and those down to the partner. A word's path
    to itself has its own relation.
    """
    codes = np.empty((*heads.shape, heads.shape[1]), np.int64)
    _encode(heads, relations, np.empty(heads.shape[1], np.int64), codes)
    return codes


@kernel
def _encode(heads: Ints, relations: Ints, depths: Ints, codes: Ints) -> None:
    for sentence in range(len(heads)):
        tree = heads[sentence]
        for word in range(len(tree)):
            above, depths[word] = word, 0
            while tree[above] != above and depths[word] < len(tree):
                above, depths[word] = tree[above], depths[word] + 1
        for word in range(len(tree)):
            codes[sentence, word, word] = _code(0, _BASE - 1 - relations[sentence, word])
            for partner in range(word):
                ours, theirs = _climbs(tree, relations[sentence], depths, word, partner)
                codes[sentence, word, partner] = _code(ours, theirs)
                codes[sentence, partner, word] = _code(theirs, ours)


def _climbs(heads: Ints, relations: Ints, depths: Ints, one: int, other: int) -> tuple[int, int]:
    """The relations from each word up to where they meet, as digits. Negative if that is far."""
    ours = theirs = 0
    for _ in range(LONGEST_PATH):
        if depths[one] >= depths[other]:
            ours, one = ours * _BASE + relations[one] + 1, heads[one]
        else:
            theirs, other = theirs * _BASE + relations[other] + 1, heads[other]
        if one == other:
            return ours, theirs
    return -1, -1


def _code(up: int, down: int) -> int:
    return FAR if up < 0 else 1 + (up * 786_433 + down) % CODES
