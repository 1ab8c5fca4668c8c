"""Which words are predicates, and in what sense."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from treewright.algorithms.arrays import Floats, Ints
from treewright.document import BLANK, Sentence
from treewright.spelling.contact_details import is_contact_detail
from treewright.tasks.task import (
    MASKED,
    NEW,
    Request,
    Sample,
    Scorer,
    WordLabels,
    set_columns,
    slices,
)


@dataclass
class Senses:
    """A label is what follows a sense's full stop, as in `run.02`, or else the whole sense."""

    layer: ClassVar = "senses"

    labels: list[str]  # the first is BLANK
    lexicon: dict[str, dict[str, int]]  # by lemma, how often it had each sense

    @classmethod
    def learn(cls, samples: Sequence[Sample], sources: Sequence[Sample] = ()) -> Self | None:
        if not any(cls.layer in sample.layers for sample in samples):
            return None
        lexicon: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence, _ in samples:
            for lemma, sense in zip(_lemmas(sentence), getattr(sentence, cls.layer) or ()):
                if sense != BLANK and not (is_contact_detail(lemma) or is_contact_detail(sense)):
                    lexicon[lemma][sense] += 1
        labels = sorted({_label(sense) for senses in lexicon.values() for sense in senses})
        return cls([BLANK, *labels], {lemma: dict(senses) for lemma, senses in lexicon.items()})

    def merged(self, base: Senses) -> Self:
        labels = [*dict.fromkeys(self.labels + base.labels)]
        lexicon = {key: each for key, each in base.lexicon.items() if not is_contact_detail(key)}
        return replace(self, labels=labels, lexicon=lexicon | self.lexicon)

    def ancestors(self, base: Senses) -> list[int]:
        return [base._numbers.get(label, NEW) for label in self.labels]

    @property
    def layers(self) -> list[str]:
        return [self.layer]

    @property
    def head(self) -> WordLabels:
        return WordLabels(len(self.labels), [[int(label != BLANK)] for label in self.labels])

    def targets(self, sample: Sample) -> Ints:
        senses = getattr(sample.sentence, self.layer) or [""] * len(sample.sentence)
        return np.array([self._numbers.get(_label(sense), MASKED) for sense in senses])

    def predict(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, request: Request
    ) -> None:
        senses = [BLANK] * len(vectors)
        lemmas = [lemma for sentence, _ in samples for lemma in _lemmas(sentence)]
        for part in slices(len(vectors)):
            scores = score("", vectors[part])
            odds = np.exp(scores - scores.max(axis=1, keepdims=True))
            for row in np.flatnonzero(2 * odds[:, 0] < odds.sum(axis=1)).tolist():
                senses[part.start + row] = self._best(lemmas[part.start + row], odds[row])
        set_columns(samples, self.layer, senses)

    def _best(self, lemma: str, odds: Floats) -> str:
        """Of a known lemma's senses, or else of all."""
        if counts := self.lexicon.get(lemma):
            return max(counts, key=lambda each: counts[each] * odds[self._numbers[_label(each)]])
        label = self.labels[1 + odds[1:].argmax()]
        return lemma.replace(" ", "_") + label if label.startswith(".") else label

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(self.labels)}


class Frames(Senses):
    """The senses of a semantic dependency graph's words."""

    layer: ClassVar = "frames"


def _label(sense: str) -> str:
    return "".join(sense.rpartition(".")[1:])


def _lemmas(sentence: Sentence) -> list[str]:
    return [
        (f if lemma == BLANK else lemma).lower()
        for f, lemma in zip(sentence.forms, sentence.lemmas)
    ]
