"""Parsing as sequence labelling (Strzyz, Vilares and Gómez-Rodríguez 2019).

A *pointer* says where a word's head is. Each word gets two: one by tag, such as "the second verb to
the left", and one by offset, which holds where the tags are wrong. They are repaired into the tree
whose pointers score highest together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from treewright.algorithms.arrays import Floats, Ints
from treewright.algorithms.kernels import kernel
from treewright.algorithms.spanning_tree import best_trees
from treewright.document import BLANK
from treewright.tasks.task import MASKED, PointerLabels, Request, Sample, Scorer
from treewright.tasks.trees.neural import NeuralParser
from treewright.tasks.trees.pieces import LONGEST_EXACT, tree_in_pieces
from treewright.tasks.trees.relations import Relations

_REACH, _OFFSET_REACH = 6, 16  # heads farther than this share the last pointer
_NEARNESS = np.float32(0.01)  # a word's length of arc costs this, to part heads with one pointer


@dataclass
class TaggingParser(NeuralParser):
    tags: list[str] = field(default_factory=list)  # any other UPOS counts as one more

    @classmethod
    def learn(cls, samples: Sequence[Sample], sources: Sequence[Sample] = ()) -> Self | None:
        parser = super().learn(samples, sources)
        trees = [each for each in (*samples, *sources) if "heads" in each.layers]
        if not parser or not all("upos" in each.layers for each in trees):
            return parser
        tags = {tag for sample in samples for tag in sample.sentence.upos} - {BLANK}
        return replace(parser, tags=sorted(tags))

    def merged(self, base: Relations) -> Self:
        """A base's pointers keep their meaning, unless most of our tags are new to it."""
        theirs = base.tags if isinstance(base, TaggingParser) else []
        is_alike = 2 * len({*self.tags} & {*theirs}) > len(self.tags)
        return replace(super().merged(base), tags=theirs if is_alike else self.tags)

    @property
    def head(self) -> PointerLabels:
        return PointerLabels(len(self.names), (self._by_tag, 1 + 2 * _OFFSET_REACH), depth=2)

    def targets(self, sample: Sample) -> Ints:
        arcs = super().targets(sample)
        pointers = np.concatenate(self._pointers(self._tag_numbers([sample])))
        own = pointers[:, np.arange(len(arcs)), arcs[:, 0]]
        return np.column_stack([arcs, *np.where(arcs[:, 0] != MASKED, own, MASKED)])

    def predict(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, request: Request
    ) -> None:
        tags = self._tag_numbers(samples)
        if tags.shape[1] <= LONGEST_EXACT:
            heads = self._repaired(vectors, tags, score)
        else:
            heads = np.array([self._long_tree(*each, score) for each in zip(vectors, tags)])
        self.write(samples, heads, self.label(vectors, heads, score, samples))

    def _repaired(self, vectors: Floats, tags: Ints, score: Scorer) -> Ints:
        sets = np.split(score("position_classifier", vectors), [self._by_tag], axis=2)
        one, other = (np.take_along_axis(*each, 2) for each in zip(sets, self._pointers(tags)))
        places = np.arange(tags.shape[1], dtype=np.float32)
        return best_trees(one + other - _NEARNESS * np.abs(places - places[:, None]))

    def _long_tree(self, vectors: Floats, tags: Ints, score: Scorer) -> Ints:
        return tree_in_pieces(
            np.arange(len(tags)),
            lambda words: self._repaired(vectors[None, words], tags[None, words], score),
        )

    def _pointers(self, tags: Ints) -> tuple[Ints, Ints]:
        """By tag and by offset, as [sentence, word, head]. The root's pointers are 0."""
        by_tag, by_offset = np.empty((2, *tags.shape, tags.shape[1]), np.int64)
        passed = np.empty(len(self.tags) + 1, np.int64)
        _point(tags, _REACH, passed, by_tag)
        _point(np.zeros_like(tags), _OFFSET_REACH, passed, by_offset)
        return by_tag, by_offset

    def _tag_numbers(self, samples: Sequence[Sample]) -> Ints:
        numbers = self._numbers_of_tags
        return np.array([[numbers.get(tag, 0) for tag in each.upos] for each, _ in samples])

    @cached_property
    def _numbers_of_tags(self) -> dict[str, int]:
        return {tag: number for number, tag in enumerate(self.tags, 1)}

    @property
    def _by_tag(self) -> int:
        return 1 + (len(self.tags) + 1) * 2 * _REACH


@kernel
def _point(tags: Ints, reach: int, passed: Ints, pointers: Ints) -> None:
    size = tags.shape[1]
    for sentence in range(len(tags)):
        for word in range(size):
            pointers[sentence, word, word] = 0
            for side in range(2):
                for tag in range(len(passed)):
                    passed[tag] = 0
                for head in range(word + 1, size) if side else range(word - 1, -1, -1):
                    tag = tags[sentence, head]
                    passed[tag] = min(passed[tag] + 1, reach)
                    pointers[sentence, word, head] = (2 * tag + side) * reach + passed[tag]
