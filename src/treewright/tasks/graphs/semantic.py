"""Semantic dependencies, and semantic roles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from treewright.algorithms.arrays import Flags, Floats
from treewright.algorithms.spanning_tree import best_trees
from treewright.document import BLANK, Sentence
from treewright.document.edges import in_order, reachable
from treewright.tasks.graphs.edges import GraphTask, Pairs, edges_of, pairs_of

_NEARLY_ALL = 0.95


@dataclass
class Semantics(GraphTask):
    layer: ClassVar = "semantics"
    reads_tree: ClassVar = False  # its files have none to learn from

    is_rooted: bool = False  # then a graph has one top, from which every word is reached

    @classmethod
    def prepared(cls, sentences: Sequence[Sentence]) -> Self:
        rooted = [
            len(reachable(edges)) == len(each) and sum(not edge.head for edge in edges) == 1
            for each in sentences
            if (edges := each.semantics) is not None
        ]
        return cls([], [], is_rooted=sum(rooted) >= _NEARLY_ALL * len(rooted))

    def gold(self, sentence: Sentence) -> Pairs | None:
        if sentence.semantics is None:
            return None
        return pairs_of(edge for edge in sentence.semantics if edge.head != edge.dependent)

    def choose(self, scores: Floats) -> Flags:
        chosen = scores > 0
        if self.is_rooted:
            words = np.arange(scores.shape[1])
            chosen[:, words, words] = False
            np.put_along_axis(chosen, best_trees(scores)[..., None], True, axis=2)
        return chosen

    def write(self, sentence: Sentence, pairs: Pairs) -> None:
        sentence.semantics = in_order(edges_of(pairs))


class Roles(GraphTask):
    """Edges run from predicates, which are the words with a sense. One may be its own argument."""

    layer: ClassVar = "roles"
    path_dropout: ClassVar = 0.5

    def gold(self, sentence: Sentence) -> Pairs | None:
        return None if sentence.roles is None else pairs_of(sentence.roles)

    def possible_heads(self, sentences: Sequence[Sentence]) -> Flags:
        return np.array([[sense != BLANK for sense in s.senses or s.forms] for s in sentences])

    def write(self, sentence: Sentence, pairs: Pairs) -> None:
        sentence.roles = in_order(edges_of(pairs, has_tops=False))
