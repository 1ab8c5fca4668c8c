"""What the classic parsers read of a word, as keys."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from treewright.algorithms.arrays import Ints
from treewright.spelling.features import SHAPE, WORD, Affixes, name_key, spelling_keys
from treewright.tasks.task import Sample

_AFFIXES = Affixes(prefixes=5, suffixes=2, trigrams=0)
_SPELLING = {"form": WORD, "shape": SHAPE, "prefix": 1 + _AFFIXES.prefixes, "suffix": -1}
_LAYERS = {"lemma": "lemmas", "upos": "upos", "xpos": "xpos", "feats": "feats"}
WORD_ATTRIBUTES = (*_SPELLING, *_LAYERS)  # and any name in FEATS


def layers_read(attributes: Sequence[str]) -> set[str]:
    return {_LAYERS.get(name, "feats") for name in attributes if name not in _SPELLING}


def attribute_keys(
    samples: Sequence[Sample], attributes: Sequence[str], is_lexicalized: bool
) -> Ints:
    """As [word, attribute]. Keys are positive. A word too short for an affix stands for it."""
    sentences = [sample.sentence for sample in samples]
    spelling = spelling_keys([form for each in sentences for form in each.forms], _AFFIXES)
    spelling = np.abs(np.where(spelling, spelling, spelling[:, [WORD]]))
    keys = np.ones((len(spelling), len(attributes)), np.int64)
    for column, name in zip(keys.T, attributes):
        if name in _SPELLING:
            column[:] = spelling[:, _SPELLING[name]] if is_lexicalized else 1
        elif is_lexicalized or name not in ("lemma", "xpos"):
            cells = [cell for s in sentences for cell in getattr(s, _LAYERS.get(name, "feats"))]
            values = cells if name in _LAYERS else (_feature(cell, name) for cell in cells)
            column[:] = [*map(name_key, values)]
    return keys


def edges_of(samples: Sequence[Sample]) -> Ints:
    return np.cumsum([0, *(len(sample.sentence) for sample in samples)])


@lru_cache(maxsize=1 << 14)
def _feature(feats: str, name: str) -> str:
    return next((each for each in feats.split("|") if each.startswith(name + "=")), "")
