"""How often training said yes and no in a context, as a feature for a network."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from treewright.algorithms.arrays import Array, Flags, Ints
from treewright.algorithms.tables import KeyIndex, shorten_keys

FOLDS = 10
STATES = 9  # never, once or more often, for each of yes and no


@dataclass
class Tally:
    """Row 0 of `count_buckets` counts all the data; row f counts all but fold f.

    A network trains on the row that leaves out its example's fold. It thus meets unseen contexts
    as often as it will in new text, and learns how far the counts can be trusted.
    """

    contexts: KeyIndex
    count_buckets: Array

    @classmethod
    def count(cls, contexts: Ints, answers: Flags, folds: Ints) -> Self:
        """Context 0 is ignored. Folds run from 1 to FOLDS."""
        index = KeyIndex(np.unique(shorten_keys(contexts[contexts != 0])))
        counts = np.zeros((FOLDS + 1, len(index) + 1, 2), np.int32)
        np.add.at(counts, (folds, index.find(contexts), answers.astype(int)), contexts != 0)
        elsewhere = np.minimum(counts.sum(axis=0) - counts, 2)
        return cls(index, (elsewhere[..., 0] * 3 + elsewhere[..., 1]).astype(np.uint8))

    def merged(self, other: Tally) -> Tally:
        """The other's counts stand in wherever ours have none."""
        other_keys = shorten_keys(other.contexts.keys)
        index = KeyIndex(np.union1d(self.contexts.keys, other_keys))
        ours = self.count_buckets[:, self.contexts.find(np.append(0, index.keys))]
        theirs = np.zeros(len(index) + 1, np.uint8)
        theirs[index.find(other_keys)] = other.count_buckets[0, 1:]
        return Tally(index, np.where(ours, ours, theirs))

    def uncontested(self) -> Tally:
        """As if contexts in which training said no more than once had never been seen."""
        return Tally(self.contexts, self.count_buckets * (self.count_buckets // 3 < 2))

    def look_up(self, contexts: Ints, folds: Ints | int = 0) -> Array:
        return np.asarray(self.count_buckets[folds, self.contexts.find(contexts)])
