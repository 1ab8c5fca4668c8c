"""A second opinion on which units are several words, from a pretrained encoder's vectors.

A hundred sentences show that `-ng` can be a word, but spelling cannot tell `bagong` (`bago` + `ng`)
from `tulong`. An encoder that has read the language can.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from treewright.algorithms.arrays import Flags, Floats, Ints
from treewright.runtime.manifest import parse_settings
from treewright.runtime.model_file import StoredStage
from treewright.runtime.network import Encode
from treewright.spelling.characters import canonical, fold
from treewright.tasks.rewrites import Rewrites

_SEGMENTER_VOTE = 0.2  # however sure it is, it only settles close calls between -1 and 1


@dataclass
class Divider:
    """A linear model, for units that a productive rewrite fits and training never showed."""

    known_labels: dict[str, bool]  # for those that it always divided, or never
    biases: dict[str, float]  # by the affixes of the rewrite
    weights: Floats
    encode: Encode

    @classmethod
    def load(cls, stage: StoredStage, encode: Encode) -> Self:
        known_labels = parse_settings(stage.settings["known_labels"], dict[str, bool])
        biases = parse_settings(stage.settings["biases"], dict[str, float])
        return cls(known_labels, biases, stage.arrays["weights"], encode)

    def describe(self) -> StoredStage:
        settings = {"known_labels": self.known_labels, "biases": self.biases}
        return StoredStage(settings, {"weights": self.weights})

    def decide(
        self, forms: list[str], ends_sentence: Flags, margins: Floats, rewrites: Rewrites
    ) -> Flags:
        """Whether each unit divides, given by how much the segmenter thinks that it does."""
        is_divided, bias_of_unit = margins > 0, {}
        for unit, form in enumerate(map(fold, forms)):
            if (verdict := self.known_labels.get(form)) is not None:
                is_divided[unit] = verdict
            elif form not in rewrites.lexicon and (
                (affixes := rewrites.productive_affixes(form)) in self.biases
            ):
                bias_of_unit[unit] = self.biases[affixes]
        if bias_of_unit:
            units = np.array([*bias_of_unit])
            scores = vectors_of(units, forms, ends_sentence, self.encode) @ self.weights
            scores += _SEGMENTER_VOTE * np.tanh(margins[units] / 2) + [*bias_of_unit.values()]
            is_divided[units] = scores > 0
        return is_divided


def unit_forms(text: str, starts: Ints, ends: Ints) -> list[str]:
    return [" ".join(canonical(text[start:end]).split()) for start, end in zip(starts, ends)]


def vectors_of(units: Ints, forms: list[str], ends_sentence: Flags, encode: Encode) -> Floats:
    """Only the sentences that hold one of the units are encoded."""
    sentence_of = ends_sentence.cumsum() - ends_sentence
    [shown] = np.isin(sentence_of, sentence_of[units]).nonzero()
    edges = [0, *(ends_sentence[shown].nonzero()[0] + 1)]
    sentences = [[forms[unit] for unit in shown[start:stop]] for start, stop in pairwise(edges)]
    return encode(sentences).take(shown.searchsorted(units), 0)
