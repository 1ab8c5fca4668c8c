"""What the dependency tree says of a pair of words: which of the commonest paths joins them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from treewright.algorithms.arrays import Array, Ints
from treewright.algorithms.tree_paths import CODES, FAR, path_codes
from treewright.document import Sentence
from treewright.document.layers import has_layer

MOST_PATHS = 128
_NO_TREE, _FAR, _RARE, _COMMONEST = range(4)


@dataclass
class Paths:
    relations: list[str] = field(default_factory=list)  # with none, trees are not read
    codes: list[int] = field(default_factory=list)

    @classmethod
    def learn(cls, graphs: Sequence[tuple[Sentence, Collection[tuple[int, int]]]]) -> Self:
        """From sentences, each with the pairs that have an edge."""
        graphs = [each for each in graphs if has_layer(each[0], "heads")]
        paths = cls(sorted({label for sentence, _ in graphs for label in sentence.deprels}))
        counts: Counter[int] = Counter()
        for sentence, pairs in graphs:
            if pairs and len(sentence) <= 2 * MOST_PATHS:
                [codes] = paths._codes([sentence], 0, len(sentence))
                counts.update(int(codes[pair]) for pair in pairs if codes[pair] != FAR)
        common = counts.most_common(MOST_PATHS - _COMMONEST)
        return cls(paths.relations, [code for code, count in common if count > 1])

    def fields(self) -> dict[str, Any]:
        return asdict(self) if self.relations else {}

    def between(self, sentences: Sequence[Sentence], first: int, stop: int) -> Ints:
        """For the words `first:stop`, as [sentence, word, partner]."""
        if not (self.relations and has_layer(sentences[0], "heads")):
            return np.full((len(sentences), stop - first, stop - first), _NO_TREE)
        return self._numbers.take(self._codes(sentences, first, stop)).astype(np.int64)

    def _codes(self, sentences: Sequence[Sentence], first: int, stop: int) -> Ints:
        number = self._numbers_of_relations.get
        heads = np.array([each.heads[first:stop] for each in sentences]) - 1 - first
        heads = np.where((heads >= 0) & (heads < stop - first), heads, np.arange(stop - first))
        relations = [[number(label, 0) for label in s.deprels[first:stop]] for s in sentences]
        return path_codes(heads, np.array(relations))

    @cached_property
    def _numbers_of_relations(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(self.relations, 1)}

    @cached_property
    def _numbers(self) -> Array:
        numbers = np.full(CODES + 1, _RARE, np.uint8)
        numbers[[FAR, *self.codes]] = _FAR, *range(_COMMONEST, _COMMONEST + len(self.codes))
        return numbers
