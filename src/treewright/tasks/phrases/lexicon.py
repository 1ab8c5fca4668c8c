"""A grammar's words: how likely each tag is to be spelled as a word, known or not."""

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.conjunctions import conjoined, conjunction_table
from treewright.algorithms.tables import KeyIndex
from treewright.spelling.features import SHAPE, WORD, Affixes, spelling_keys

# A word is described ever more exactly: by its shape, by that and its last one, two and three
# characters, and as itself. Each description's counts are smoothed with the one before.
_AFFIXES = Affixes(prefixes=0, suffixes=3, trigrams=0)
_DESCRIPTIONS = conjunction_table([[SHAPE], [SHAPE, 2], [SHAPE, 3], [SHAPE, 4], [SHAPE, WORD]])
_SMOOTHING = (1, 5, 5, 5, 0.5)
_RARE = 5  # only words seen at most this often show what unknown ones are like


def count_words(forms: list[str], tags: Ints, tag_count: int) -> dict[str, Array]:
    keys = _describe(forms)
    distinct, rows, seen = np.unique(keys, return_inverse=True, return_counts=True)
    rows = rows.reshape(keys.shape)
    is_counted = np.ones(keys.shape, bool)
    is_counted[:, :-1] = seen[rows[:, -1:]] <= _RARE
    cells, counts = np.unique(
        ((rows + 1) * tag_count + tags[:, None])[is_counted], return_counts=True
    )
    totals = np.bincount(tags, minlength=tag_count)
    return {"keys": distinct, "cells": cells, "counts": counts.astype(np.int32), "totals": totals}


class Lexicon:
    def __init__(self, tables: dict[str, Array]) -> None:
        self._index = KeyIndex(tables["keys"])
        self._priors = (tables["totals"] / tables["totals"].sum()).astype(np.float32)
        self._counts = np.zeros((len(self._index) + 1, len(self._priors)), np.float32)
        self._counts.flat[tables["cells"]] = tables["counts"]

    def scores(self, forms: list[str]) -> Floats:
        """log P(word | tag) as [word, tag], give or take a constant for each word."""
        chances = self._priors
        for rows, smoothing in zip(self._index.find(_describe(forms)).T, _SMOOTHING):
            counts = self._counts[rows]
            chances = (counts + smoothing * chances) / (counts.sum(1, keepdims=True) + smoothing)
        return np.asarray(np.log(chances / self._priors), np.float32)


def _describe(forms: list[str]) -> Ints:
    return conjoined(_DESCRIPTIONS, spelling_keys(forms, _AFFIXES))
