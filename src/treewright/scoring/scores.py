"""Counts of right answers, and the figures that follow from them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

LENGTH_BANDS = ["1-10", "11-20", "21-30", "31-40", "41-50", "51+"]


@dataclass(frozen=True)
class Score:
    """The figures are percentages."""

    correct: int
    gold: int
    system: int
    aligned: int | None = None
    excluded: int = 0  # gold words, tokens or sentences that are model-labelled or unannotated

    @property
    def is_defined(self) -> bool:
        """False if the gold had items and all were excluded, so that the figures mean nothing."""
        return bool(self.gold or not self.excluded)

    @property
    def precision(self) -> float:
        return _percent(self.correct, self.system)

    @property
    def recall(self) -> float:
        return _percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return _percent(2 * self.correct, self.gold + self.system)

    @property
    def aligned_accuracy(self) -> float | None:
        """Accuracy on the words that both sides segmented alike."""
        return None if self.aligned is None else _percent(self.correct, self.aligned)

    def as_dict(self) -> dict[str, float | None]:
        """Return the percentages, which are None unless the score is defined, and the counts."""
        percentages = "precision", "recall", "f1", "aligned_accuracy"
        counts = "correct", "gold", "system", "excluded"
        values = {name: getattr(self, name) for name in (*percentages, *counts)}
        return values if self.is_defined else values | dict.fromkeys(percentages)


class Evaluation(dict[str, Score]):
    """A score for each metric, with the main one broken down by label and by sentence length."""

    def __init__(
        self,
        metrics: Mapping[str, Score],
        by_relation: dict[str, Score],
        by_length: dict[str, Score],
        by_sentence: dict[str, Any],
        summaries: dict[str, dict[str, float]] | None = None,
        by_word: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(metrics)
        self.by_relation = by_relation
        self.by_length = by_length
        self.by_sentence = by_sentence  # by metric, an array [gold sentence, correct/gold/system]
        self.summaries = summaries or {}  # of brackets, as EVALB prints them
        self.by_word = by_word or {}  # by metric, whether each of the system's words is right


def band_of(lengths: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.asarray(((lengths - 1) // 10).clip(0, len(LENGTH_BANDS) - 1))


def total(counts: NDArray[np.intp]) -> Score:
    """Of [sentence, correct/gold/system]."""
    return Score(*counts.sum(axis=0).tolist())


def by_length(counts: NDArray[np.intp], lengths: NDArray[np.intp]) -> dict[str, Score]:
    bands = band_of(lengths)
    return {name: total(counts[bands == n]) for n, name in enumerate(LENGTH_BANDS) if n in bands}


def by_label(
    correct: Iterable[str], gold: Iterable[str], system: Iterable[str]
) -> dict[str, Score]:
    """From each item's label. The commonest comes first."""
    tallies = Counter(correct), Counter(gold), Counter(system)
    labels = (tallies[1] + tallies[2]).most_common()
    return {label: Score(*(tally[label] for tally in tallies)) for label, _ in labels}


def as_dicts(scores: Mapping[str, Score]) -> dict[str, Any]:
    return {name: score.as_dict() for name, score in scores.items()}


def _percent(part: int, whole: int) -> float:
    return 100 * (part / whole) if whole else 0.0
