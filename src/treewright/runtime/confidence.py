"""From the heads' own probabilities, which are too sure, to those of being right."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from treewright.algorithms.arrays import Array
from treewright.document import Sentence
from treewright.document.marks import ARC_CONFIDENCE, TAG_CONFIDENCE
from treewright.document.spacing import add_attribute
from treewright.runtime.manifest import parse_settings
from treewright.runtime.model_file import StoredStage

# The weights of `evidence` that leave a probability as it is.
UNCHANGED = {ARC_CONFIDENCE: [0.0, 1.0, 0.0, 0.0, 0.0], TAG_CONFIDENCE: [0.0, 1.0]}
_JUDGED = {ARC_CONFIDENCE: ("heads", "deprels"), TAG_CONFIDENCE: ("upos",)}
_SUREST = 1e-5
_SURE_LABEL = 0.95

Weights = dict[str, list[float]]  # by the name in MISC


@dataclass
class Calibration:
    """Logistic regressions. From raw text, a word may also be wrong by being no word at all."""

    from_text: Weights = field(default_factory=lambda: UNCHANGED)
    from_words: Weights = field(default_factory=lambda: UNCHANGED)

    @classmethod
    def load(cls, stage: StoredStage) -> Self:
        calibration = parse_settings(stage.settings, cls)
        for weights in calibration.from_text, calibration.from_words:
            if any(np.isfinite(weights[n]).sum() != len(UNCHANGED[n]) for n in UNCHANGED):
                raise ValueError("the calibration lacks weights")
        return calibration

    def mark(self, sentences: Sequence[Sentence], from_text: bool) -> None:
        """Write into MISC. A sentence gets the mean of its arcs, with kept ones as right."""
        for name, weights in (self.from_text if from_text else self.from_words).items():
            if (found := evidence(sentences, name)) is None:
                continue
            chances = 1 / (1 + np.exp(-(found * weights).sum(1)))
            ends = np.cumsum([*map(len, sentences)])
            for sentence, own in zip(sentences, np.split(chances, ends[:-1])):
                sentence.misc = [
                    cell if chance != chance else add_attribute(cell, f"{name}={chance:.3f}")
                    for cell, chance in zip(sentence.misc, own.tolist())
                ]
                if name == ARC_CONFIDENCE:
                    sentence.confidence = float(np.where(np.isnan(own), 1, own).mean())


def evidence(sentences: Sequence[Sentence], name: str) -> Array | None:
    """As [word, feature], or NaN for what was kept. None if the layer was not predicted."""
    noted = [sentence.chances or {} for sentence in sentences]
    if not noted or _JUDGED[name][0] not in noted[0]:
        return None
    own, *others = (np.concatenate([each[layer] for each in noted]) for layer in _JUDGED[name])
    features = [_log_odds(own)]
    if others:
        # Smoothing keeps a label from being certain, unless it has no rival, as the root's has not.
        label = np.where(others[0] > 1 - _SUREST, _SURE_LABEL, others[0])
        features = [_log_odds(own * label), *features, _log_odds(label), features[0] * label]
    return np.column_stack([np.ones(len(own)), *features])


def _log_odds(chances: Array) -> Array:
    chances = chances.clip(_SUREST, 1 - _SUREST)
    return np.asarray(np.log(chances / (1 - chances)))
