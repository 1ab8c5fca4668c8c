"""UPOS, XPOS and features, predicted as one label so that they always agree."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from treewright.algorithms.arrays import Array, Flags, Floats, Ints
from treewright.algorithms.marginals import softmax
from treewright.document import BLANK
from treewright.document.layers import TAG_LAYERS
from treewright.tasks.task import (
    MASKED,
    NEW,
    Request,
    Sample,
    Scorer,
    WordLabels,
    note_chances,
    set_columns,
    slices,
)

MOST_LABELS = 5000
_MIN_LABEL_FREQUENCY = 4e-6  # a rarer label is never predicted, and each costs time

Pattern = tuple[str | None, ...]  # a word's tags, with None for those not supplied


@dataclass
class Tags:
    layers: list[str]
    labels: list[list[str]]  # UPOS, XPOS and features
    partial: list[list[str | None]] = field(default_factory=list)  # patterns seen in training

    @classmethod
    def learn(cls, samples: Sequence[Sample], sources: Sequence[Sample] = ()) -> Self | None:
        samples = cls._share_of(samples)
        layers = [name for name in TAG_LAYERS if any(name in each.layers for each in samples)]
        if not layers:
            return None
        counts = Counter(pattern for sample in samples for pattern in _patterns(sample, layers))
        counts.pop((None,) * len(TAG_LAYERS), None)
        whole = [pattern for pattern, _ in counts.most_common() if None not in pattern]
        min_count = counts.total() * _MIN_LABEL_FREQUENCY
        label_count = min(sum(counts[pattern] >= min_count for pattern in whole), MOST_LABELS)
        common = cls(layers, [_filled(pattern) for pattern in whole[:label_count]])
        # Past the limit, or with tags that only a source has, a word still teaches its UPOS.
        rest = [(pattern[0], None, None) for pattern in whole[0 if sources else label_count :]]
        partial = dict.fromkeys([*(each for each in counts if None in each), *rest])
        unmet = dict.fromkeys(
            tuple(_filled(pattern)) for pattern in partial if not common._fitting(pattern).any()
        )
        # A tag seen only where there was no UPOS, as in brackets, must not leave a word without.
        new = [
            ["X" if upos == BLANK and "upos" in layers else upos, *rest] for upos, *rest in unmet
        ]
        return cls(layers, [*common.labels, *new], list(map(list, partial)))

    @staticmethod
    def _share_of(samples: Sequence[Sample]) -> Sequence[Sample]:
        is_apart = _is_xpos_apart(samples)
        return [each for each in samples if not (is_apart and "xpos" in each.layers)]

    def merged(self, base: Tags) -> Self:
        if not set(self.layers) <= set(base.layers):  # its labels would have holes
            return self
        theirs = (
            tuple(cell if layer in self.layers else BLANK for layer, cell in zip(TAG_LAYERS, label))
            for label in base.labels
        )
        labels = dict.fromkeys([*map(tuple, self.labels), *theirs])
        return type(self)(self.layers, list(map(list, labels)), self.partial)

    def ancestors(self, base: Tags) -> list[int]:
        """Of the same UPOS, and with the fewest other differences."""
        by_upos = defaultdict(list)
        for number, label in enumerate(base.labels):
            by_upos[label[0]].append((number, set(_parts(label))))
        ancestors = []
        for label in self.labels:
            parts = set(_parts(label))
            distances = [(len(parts ^ theirs), number) for number, theirs in by_upos[label[0]]]
            ancestors.append(min(distances)[1] if distances else NEW)
        return ancestors

    @property
    def head(self) -> WordLabels:
        numbers: dict[str, int] = {}
        parts = [
            [numbers.setdefault(part, len(numbers)) for part in _parts(label)]
            for label in self.labels
        ]
        choices = [np.flatnonzero(self._fitting(tuple(each))).tolist() for each in self.partial]
        return WordLabels(len(self.labels), parts, choices)

    def targets(self, sample: Sample) -> Ints:
        numbers = self._numbers
        return np.array(
            [
                numbers.get(pattern, numbers.get((pattern[0], None, None), MASKED))
                for pattern in _patterns(sample, self.layers)
            ]
        )

    def predict(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, request: Request
    ) -> None:
        supplied = []
        if not all(sample.layers.isdisjoint(TAG_LAYERS) for sample in samples):
            supplied = [pattern for sample in samples for pattern in _patterns(sample, TAG_LAYERS)]
        best = [
            self._best(score("", vectors[part]), supplied[part]) for part in slices(len(vectors))
        ]
        columns = self._columns.take(np.concatenate(best), 1)
        if supplied:
            given = np.array(supplied, dtype=object).T
            columns = np.where(given.astype(bool), given, columns)
        for layer in self.layers:
            set_columns(samples, layer, columns[TAG_LAYERS.index(layer)].tolist())
        if request.confidence and request.wants(["upos"]):
            self.judge(samples, vectors, score, [pattern[0] is not None for pattern in supplied])

    def judge(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, kept: Sequence[bool] = ()
    ) -> None:
        """Note the probability of each UPOS that the sentences have."""
        if "upos" not in self.layers:
            return
        tags = np.array([tag for sample in samples for tag in sample.sentence.upos])
        names, owners = np.unique(self._columns[0].astype(str), return_inverse=True)
        chances = np.concatenate(
            [
                (softmax(score("", vectors[part])) * (tags[part, None] == names)[:, owners]).sum(1)
                for part in slices(len(vectors))
            ]
        )
        chances[(tags == BLANK) | np.array(kept or False)] = np.nan
        ends = np.cumsum([len(sample.sentence) for sample in samples])
        note_chances(samples, upos=np.split(chances, ends[:-1]))

    def _best(self, scores: Floats, supplied: list[Pattern]) -> Ints:
        """The best label that agrees with the supplied tags, or the best of all if none does."""
        if supplied:
            fitting = np.array([self._fitting(pattern) for pattern in supplied])
            scores = np.where(fitting | ~fitting.any(1, keepdims=True), scores, -np.inf)
        return np.asarray(scores.argmax(axis=1))

    def _fitting(self, pattern: Pattern) -> Flags:
        fitting = np.ones(len(self.labels), bool)
        for layer, masks, cell in zip(TAG_LAYERS, self._labels_by_tag, pattern):
            if cell is not None and layer in self.layers:
                fitting &= masks.get(cell, False)
        return fitting

    @cached_property
    def _labels_by_tag(self) -> list[dict[str, Flags]]:
        return [{tag: column == tag for tag in set(column)} for column in self._columns]

    @cached_property
    def _columns(self) -> Array:
        return np.array(self.labels, dtype=object).reshape(-1, len(TAG_LAYERS)).T.copy()

    @cached_property
    def _numbers(self) -> dict[Pattern, int]:
        patterns: list[Sequence[str | None]] = [*self.labels, *self.partial]
        return {tuple(pattern): number for number, pattern in enumerate(patterns)}


class SeparateXpos(Tags):
    """Where no file has XPOS beside other tags, nothing shows which go together."""

    @staticmethod
    def _share_of(samples: Sequence[Sample]) -> Sequence[Sample]:
        return (
            [each for each in samples if "xpos" in each.layers] if _is_xpos_apart(samples) else []
        )


def _is_xpos_apart(samples: Sequence[Sample]) -> bool:
    kinds = {layers & {*TAG_LAYERS} for layers in {sample.layers for sample in samples}}
    others = [kind for kind in kinds if kind - {"xpos"}]
    return {"xpos"} in kinds and bool(others) and not any("xpos" in kind for kind in others)


def _patterns(sample: Sample, layers: Sequence[str]) -> list[Pattern]:
    """A layer outside `layers` is known to be blank, for words that have any tag."""
    sentence, supplied = sample
    patterns: list[Pattern] = []
    for cells in zip(sentence.upos, sentence.xpos, sentence.feats):
        # Where the file has UPOS, a word with no tag at all has not been annotated yet.
        skipped = cells == (BLANK,) * 3 and ("upos" in supplied or supplied.isdisjoint(layers))
        patterns.append(
            tuple(
                None
                if skipped or (layer in layers and _is_unknown(layer, cell, supplied))
                else cell
                for layer, cell in zip(TAG_LAYERS, cells)
            )
        )
    return patterns


def _parts(label: list[str]) -> list[str]:
    upos, xpos, feats = label
    return [f"upos {upos}", f"xpos {xpos}", *feats.split("|")]


def _is_unknown(layer: str, cell: str, supplied: frozenset[str]) -> bool:
    return layer not in supplied or (layer == "upos" and cell == BLANK)


def _filled(pattern: Pattern) -> list[str]:
    return [cell or BLANK for cell in pattern]
