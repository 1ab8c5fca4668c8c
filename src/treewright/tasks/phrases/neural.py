"""Neural phrase parsers find spans in their own ways. One labeller then names them."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from treewright.algorithms import in_order
from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.cky import best_splits
from treewright.algorithms.contests import Contests
from treewright.algorithms.move_network import MoveNetwork
from treewright.algorithms.tetra import best_tagged_splits, sides_of
from treewright.tasks.moves import checked_network
from treewright.tasks.parser import Neural
from treewright.tasks.phrases.binary import binarized, brackets_of, chains_of
from treewright.tasks.task import (
    MASKED,
    NEW,
    MoveLabels,
    PointerLabels,
    Request,
    Sample,
    Scorer,
    SpanLabels,
    slices,
)
from treewright.tasks.trees.pieces import pieces, refined

_LAST, _LABEL, _FIRST, _LEAF, _IS_PHRASE = range(5)  # of a word's targets; see SpanLabels
_DEPTH = 3  # a span depends on all that is inside it, which takes more blocks than an arc does


@dataclass
class PhraseParser(Neural):
    layer: ClassVar = "brackets"

    unary_chains: list[str]  # the first is empty

    @classmethod
    def learn(cls, samples: Sequence[Sample], sources: Sequence[Sample] = ()) -> Self | None:
        if not any("brackets" in sample.layers for sample in samples):
            return cls.learn(sources) if sources else None
        trees = (chains_of(sample.sentence.brackets or ()) for sample in samples)
        counts = Counter(chain for tree in trees for chain in tree.values())
        return cls(["", *(chain for chain, _ in counts.most_common())])

    def merged(self, base: PhraseParser) -> Self:
        return replace(self, unary_chains=[*dict.fromkeys(self.unary_chains + base.unary_chains)])

    def ancestors(self, base: PhraseParser) -> list[int]:
        return [base._numbers.get(chain, NEW) for chain in self.unary_chains]

    def targets(self, sample: Sample) -> Ints:
        sentence, numbers = sample.sentence, self._numbers
        if sentence.brackets is None:
            return np.full((len(sentence), _IS_PHRASE + 1), MASKED)
        leaves, gaps = binarized(sentence.brackets, len(sentence))
        rows = [
            (last, numbers.get(chain, MASKED), first, 0, real) for first, last, chain, real in gaps
        ]
        targets = np.array([*rows, (len(gaps), MASKED, MASKED, 0, 0)])
        targets[:, _LEAF] = [numbers.get(chain, MASKED) for chain in leaves]
        return targets

    def predict(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, request: Request
    ) -> None:
        count, size, _ = vectors.shape
        leaves = np.broadcast_to(np.arange(size)[:, None], (count, size, 2))
        spans = np.concatenate([leaves, self.splits(vectors, score)], axis=1)
        chains = self._names.take(self._label(vectors, spans, score)).tolist()
        for (sentence, _), ends, labels in zip(samples, spans.transpose(0, 2, 1).tolist(), chains):
            sentence.brackets = brackets_of(zip(*ends, labels))

    @abstractmethod
    def splits(self, vectors: Floats, score: Scorer) -> Ints:
        """As [sentence, gap, (first word, last word)]. Those of a gap with no span are negative."""

    def _label(self, vectors: Floats, spans: Ints, score: Scorer) -> Ints:
        count, size, width = vectors.shape
        exists, words = spans[..., 0] >= 0, vectors.reshape(-1, width)
        firsts, lasts = (spans + size * np.arange(count)[:, None, None])[exists].T
        labels = np.zeros(exists.shape, np.int64)
        labels[exists] = np.concatenate(
            [
                score(
                    "labels", words[firsts[part]], words[lasts[part]], (lasts - firsts)[part]
                ).argmax(1)
                for part in slices(len(firsts))
            ]
        )
        return labels

    @cached_property
    def _names(self) -> Array:
        return np.array(self.unary_chains, dtype=object)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {chain: number for number, chain in enumerate(self.unary_chains)}


class ChartParser(PhraseParser):
    @property
    def head(self) -> SpanLabels:
        return SpanLabels(len(self.unary_chains), depth=_DEPTH)

    def splits(self, vectors: Floats, score: Scorer) -> Ints:
        """A very long sentence's pieces are joined under one phrase."""
        count, size, _ = vectors.shape
        splits = np.full((count, size - 1, 2), -1)
        for first, stop in ((piece[0], piece[-1] + 1) for piece in pieces(size)):
            words = np.ascontiguousarray(vectors[:, first:stop])
            splits[:, first : stop - 1] = best_splits(score("spans", words)) + first
            if first == 0 and stop < size:
                splits[:, stop - 1] = 0, size - 1
        return splits


class ShiftReduceParser(PhraseParser):
    @property
    def head(self) -> MoveLabels:
        sizes = in_order.SLOTS, in_order.PROBES, in_order.MOVES
        return MoveLabels(
            len(self.unary_chains), *sizes, self._explore, of_spans=True, depth=_DEPTH
        )

    def splits(self, vectors: Floats, score: Scorer) -> Ints:
        return in_order.parse(checked_network(self.head, vectors, score), *vectors.shape[:2])

    @staticmethod
    def _explore(network: MoveNetwork, targets: Ints, edges: Ints) -> Contests:
        return in_order.explore(targets[:, [_FIRST, _IS_PHRASE]].copy(), edges)[0]


class TetraParser(PhraseParser):
    """A tag is a side and a chain. Only the sides are decoded, each summed over its chains."""

    @property
    def head(self) -> PointerLabels:
        return PointerLabels(
            len(self.unary_chains), (2 * len(self.unary_chains),) * 2, of_spans=True, depth=_DEPTH
        )

    def targets(self, sample: Sample) -> Ints:
        targets = super().targets(sample)
        labels = targets[:, [_LEAF, _LABEL]]
        tags = sides_of(targets[:-1, [_FIRST, _LAST]]) * len(self.unary_chains) + labels
        return np.hstack([targets, np.where(labels != MASKED, tags, MASKED)])

    def predict(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, request: Request
    ) -> None:
        super().predict(samples, refined(vectors, score), score, request)

    def splits(self, vectors: Floats, score: Scorer) -> Ints:
        scores = score("position_classifier", vectors).reshape(*vectors.shape[:2], 2, 2, -1)
        peaks = scores.max(axis=-1)
        return best_tagged_splits(peaks + np.log(np.exp(scores - peaks[..., None]).sum(axis=-1)))
