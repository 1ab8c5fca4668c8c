"""Neural parsers that build a tree move by move."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from treewright.algorithms import easy_first
from treewright.algorithms.arrays import Floats, Ints
from treewright.algorithms.contests import Contests
from treewright.algorithms.move_network import MoveNetwork, judge_by_network
from treewright.algorithms.transitions import systems, views
from treewright.algorithms.transitions.oracles import HEAD, gold_tree
from treewright.algorithms.transitions.search import Search, new_search, parse
from treewright.algorithms.transitions.teaching import explore
from treewright.tasks.moves import checked_network
from treewright.tasks.task import MASKED, MoveLabels, Request, Sample, Scorer
from treewright.tasks.trees.derivations import easy_first_steps, transition_steps
from treewright.tasks.trees.feature_model import compile_features, probe_at
from treewright.tasks.trees.neural import NeuralParser

WIDEST_BEAM = 64
_NO_COLUMNS = np.empty((0, 0), np.int64)


class _MoveParser(NeuralParser):
    is_projective: ClassVar = True
    needs_whole_trees: ClassVar = True
    offers: ClassVar = ("derivations",)

    def targets(self, sample: Sample) -> Ints:
        """A partial tree teaches labels, but no moves: its first word is masked, as a sign."""
        heads, labels = self.gold(sample.sentence)
        if MASKED not in heads:
            return gold_tree(heads, labels)
        targets = gold_tree(range(len(heads)), labels)
        targets[:, HEAD], targets[0] = heads, MASKED
        return targets


@dataclass
class TransitionParser(_MoveParser):
    system: ClassVar[int]
    slots: ClassVar[str]  # the words whose vectors a move is scored from
    counts: ClassVar[str]
    depth: ClassVar = 0

    beam: int = 1

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= WIDEST_BEAM:
            raise ValueError(f"a beam of {self.beam}")

    @property
    def head(self) -> MoveLabels:
        sizes = len(self.slots.split()), len(self._probes), systems.MOVES
        return MoveLabels(len(self.names), *sizes, self._explore, depth=self.depth)

    def predict(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, request: Request
    ) -> None:
        count, size, _ = vectors.shape
        if request.derivations and count > 1:  # only the last sentence's states are kept
            for index in range(count):
                self.predict(samples[index : index + 1], vectors[index : index + 1], score, request)
            return
        search = self._search(np.arange(count + 1) * size)
        heads, _, final = parse(
            search, judge_by_network, checked_network(self.head, vectors, score)
        )
        heads = heads.reshape(count, size)
        labels = self.label(vectors, heads, score, samples)
        if request.derivations:
            names = [self.names[label] for label in labels[0]]
            samples[0].sentence.derivation = transition_steps(search.machine, final, names)
        self.write(samples, heads, labels)

    def _explore(self, network: MoveNetwork, gold: Ints, edges: Ints) -> Contests:
        return explore(self._search(edges), judge_by_network, network, gold)

    def _search(self, edges: Ints) -> Search:
        return new_search(self.system, views.Observer(self._probes, _NO_COLUMNS, edges), self.beam)

    @cached_property
    def _probes(self) -> Ints:
        words = [probe_at(address, views.POSITION) for address in self.slots.split()]
        return views.probe_table(words + compile_features([self.counts]).probes)


class ArcEagerParser(TransitionParser):
    system = systems.ARC_EAGER
    slots = "stack0 stack1 stack2 buffer0 buffer1 stack0.left stack0.right buffer0.left"
    counts = """distance(buffer0) distance(stack1) deprel(stack0) deprel(stack1)
        lefts(stack0) rights(stack0) lefts(buffer0)"""


class ArcStandardParser(TransitionParser):
    system = systems.ARC_STANDARD
    slots = "stack0 stack1 stack2 buffer0 stack0.left stack0.right stack1.left stack1.right"
    counts = """distance(stack1) distance(stack2) distance(buffer0)
        lefts(stack0) rights(stack0) lefts(stack1) rights(stack1)"""


class SwapParser(ArcStandardParser):
    is_projective: ClassVar = False
    system = systems.ARC_SWAP
    depth: ClassVar = 3  # a swap is for the sake of a word that is still far off


class EasyFirstParser(_MoveParser):
    @property
    def head(self) -> MoveLabels:
        sizes = easy_first.SLOTS, easy_first.PROBES, easy_first.MOVES
        return MoveLabels(len(self.names), *sizes, self._explore)

    def predict(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, request: Request
    ) -> None:
        heads, order = easy_first.parse(
            checked_network(self.head, vectors, score), *vectors.shape[:2]
        )
        labels = self.label(vectors, heads, score, samples)
        for index, (sentence, _) in enumerate(samples) if request.derivations else ():
            names = [self.names[label] for label in labels[index]]
            sentence.derivation = easy_first_steps(
                heads[index].tolist(), order[index].tolist(), names
            )
        self.write(samples, heads, labels)

    @staticmethod
    def _explore(network: MoveNetwork, gold: Ints, edges: Ints) -> Contests:
        return easy_first.explore(network, gold[:, HEAD].copy(), edges)
