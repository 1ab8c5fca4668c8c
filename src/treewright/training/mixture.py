"""Which sentences of the target and of each source an epoch shows."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from numpy.random import Generator

from treewright.algorithms.arrays import Array, Ints
from treewright.spelling.features import name_key
from treewright.training.corpus import Corpus

_RUN = 10  # sentences that stay together, for the segmenter's sake
_SOURCE_SHARE = 1 / 8  # of the sources' words, in an average epoch
_SOURCES_END = 0.85  # the rest of training shows only the target
_MOST_REPEATS = 3
_GENERIC_SHARE = 0.3  # without a target, how often a sentence hides where it is from


class Mixture:
    """Every epoch shows the whole target. The sources start strong and fade out.

    Each source has a feature of its own, and the target has none. A model runs without these
    features, so it follows the target's conventions, or with no target those that sources share.
    """

    def __init__(self, target: Corpus, sources: list[Corpus], streamed_words: int = 0) -> None:
        self._has_target = bool(target.samples)
        self.treebanks = [target, *sources] if self._has_target else sources
        sizes = np.array([source.words for source in sources], float)
        if self._has_target:
            wanted = max(sizes.sum() * _SOURCE_SHARE, min(sizes.sum() / 2, target.words))
            self._budgets = wanted * np.sqrt(sizes) / np.sqrt(sizes).sum()
            self._repeats = int(np.clip(wanted / 4 / target.words, 1, _MOST_REPEATS))
        else:
            self._budgets, self._repeats = np.minimum(sizes, np.median(sizes)), 0
        times = self._repeats * _weights(target, streamed_words)
        self._shown = np.concatenate(
            [np.flatnonzero(times > n) for n in range(times.max(initial=1))]
        )
        lengths = [len(sample.sentence) for sample in target.samples]
        self.words_an_epoch = int(times @ lengths) + int(self._budgets.sum()) + streamed_words
        names = [f"source {number}: {source}" for number, source in enumerate(sources)]
        self.keys = [0] * self._has_target + list(map(name_key, names))
        self._runs = [_runs(source) for source in sources]

    def draw(self, done: float) -> list[Ints]:
        """The indexes of each treebank's sentences, once this share of training is done."""
        drawn, strength = [], 1.0
        if self._has_target:
            drawn.append(self._shown)
            strength = 2 / _SOURCES_END * (1 - done / _SOURCES_END)  # 1 on average
        for runs, budget in zip(self._runs, self._budgets * strength):
            indexes = []
            while budget > 0:
                index, words = next(runs)
                indexes.append(index)
                budget -= words
            drawn.append(np.array(indexes, np.int64))
        return drawn

    def mask_treebanks(self, rows: Array, random: Generator) -> None:
        """Without a target, zero the treebank's feature, the last, in some examples of a batch."""
        if not self._has_target:
            rows[random.random(len(rows)) < _GENERIC_SHARE, :, -1] = 0


def _weights(target: Corpus, streamed_words: int) -> Ints:
    """Checked sentences repeat, toward half as many words as the model-labelled ones have."""
    checked = target.checked.words
    times = np.clip(
        round((target.words + streamed_words - checked) / 2 / max(checked, 1)), 1, _MOST_REPEATS
    )
    return np.array([1 if s.is_model_labelled else times for s, _ in target.samples], np.int64)


def _runs(source: Corpus) -> Iterator[tuple[int, int]]:
    """Each sentence's index and length, in shuffled runs, over and over."""
    size = len(source.samples)
    for turn in count():
        for start in np.random.default_rng(turn).permutation(range(0, size, _RUN)).tolist():
            for index in range(start, min(start + _RUN, size)):
                yield index, len(source.samples[index].sentence)
