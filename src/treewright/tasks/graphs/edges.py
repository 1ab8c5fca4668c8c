"""The graph task. A parser finds the edges in its own way, and one labeller names them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from treewright.algorithms import edge_lists
from treewright.algorithms.arrays import Flags, Floats, Ints
from treewright.algorithms.contests import Contests
from treewright.algorithms.move_network import MoveNetwork
from treewright.document import Edge, Sentence
from treewright.tasks.graphs.paths import MOST_PATHS, Paths
from treewright.tasks.moves import checked_network
from treewright.tasks.task import (
    MASKED,
    NEW,
    EdgeLabels,
    MoveLabels,
    Request,
    Sample,
    Scorer,
    slices,
)
from treewright.tasks.trees.pieces import pieces

GRAPH_PARSERS = ("biaffine", "mean-field", "list-based")  # the first is the default

_SETTLED = 1000.0  # the score of an edge that a move has made

# By the indexes of a dependent and its head, a label, or several joined by `|`. A top heads itself.
Pairs = dict[tuple[int, int], str]


@dataclass
class GraphTask(ABC):
    layer: ClassVar[str]
    reads_tree: ClassVar = True
    path_dropout: ClassVar = 0.0  # training sees gold trees, and would trust them too far

    self_loop_labels: list[str]  # of a word's pair with itself
    labels: list[str]
    parser: str = GRAPH_PARSERS[0]
    paths: dict[str, Any] = field(default_factory=dict)  # the fields of Paths, if trees are read

    def __post_init__(self) -> None:
        if self.parser not in GRAPH_PARSERS:
            raise ValueError(f"a graph parser called {self.parser!r}")

    @abstractmethod
    def gold(self, sentence: Sentence) -> Pairs | None:
        """What there is to learn from it."""

    @abstractmethod
    def write(self, sentence: Sentence, pairs: Pairs) -> None: ...

    def possible_heads(self, sentences: Sequence[Sentence]) -> Flags:
        """As [sentence, word], for equally long ones."""
        return np.ones((len(sentences), len(sentences[0])), bool)

    def choose(self, scores: Floats) -> Flags:
        return scores > 0

    @classmethod
    def learn(cls, samples: Sequence[Sample], sources: Sequence[Sample] = ()) -> Self | None:
        sentences = [sentence for sentence, layers in samples if cls.layer in layers]
        task = cls.prepared(sentences)
        graphs = [(each, pairs) for each in sentences if (pairs := task.gold(each)) is not None]
        if not graphs:
            return None
        counts = Counter((a == b, label) for _, pairs in graphs for (a, b), label in pairs.items())
        own = [label for (is_own, label), _ in counts.most_common() if is_own]
        others = [label for (is_own, label), _ in counts.most_common() if not is_own]
        paths = Paths.learn(graphs).fields() if cls.reads_tree else {}
        return replace(task, self_loop_labels=own, labels=others, paths=paths)

    @classmethod
    def prepared(cls, sentences: Sequence[Sentence]) -> Self:
        """With no labels yet, but with all else that `gold` needs."""
        return cls([], [])

    def merged(self, base: GraphTask) -> Self:
        """A base's paths keep their meaning."""
        return replace(
            self,
            self_loop_labels=[*dict.fromkeys(self.self_loop_labels + base.self_loop_labels)],
            labels=[*dict.fromkeys(self.labels + base.labels)],
            paths=self.paths and (base.paths or self.paths),
        )

    def ancestors(self, base: GraphTask) -> list[int]:
        return [base._numbers.get(key, NEW) for key in self._numbers] or [NEW]

    @property
    def layers(self) -> list[str]:
        return [self.layer]

    @property
    def head(self) -> EdgeLabels:
        count = len(self._numbers) or 1
        sizes = edge_lists.SLOTS, edge_lists.PROBES, edge_lists.MOVES
        moves = MoveLabels(count, *sizes, _explore) if self.parser == "list-based" else None
        return EdgeLabels(count, MOST_PATHS, self.path_dropout, self.parser == "mean-field", moves)

    def targets(self, sample: Sample) -> Ints:
        sentence, size = sample.sentence, len(sample.sentence)
        if (pairs := self.gold(sentence)) is None:
            return np.broadcast_to(np.int16(MASKED), (size, size, 3))
        targets: Ints = np.full((size, size, 3), MASKED, np.int16)
        targets[:, self.possible_heads([sentence])[0], 0] = 0
        targets[..., 2] = self._paths.between([sentence], 0, size)[0]
        for (word, head), label in pairs.items():
            targets[word, head, :2] = 1, self._numbers.get((word == head, label), MASKED)
        return targets

    def predict(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, request: Request
    ) -> None:
        """A very long sentence has edges only within each of its pieces."""
        sentences = [sample.sentence for sample in samples]
        found: list[Pairs] = [{} for _ in samples]
        possible = self.possible_heads(sentences)
        for first, stop in ((int(each[0]), each[-1] + 1) for each in pieces(vectors.shape[1])):
            words = score("refine", np.ascontiguousarray(vectors[:, first:stop]))
            paths = self._paths.between(sentences, first, stop)
            chosen = self.choose(self._scores(words, paths, score)) & possible[:, None, first:stop]
            for row, word, head, label in self._labelled(chosen, words, paths, score):
                found[row][first + word, first + head] = label
        for sentence, pairs in zip(sentences, found):
            self.write(sentence, pairs)

    def _scores(self, vectors: Floats, paths: Ints, score: Scorer) -> Floats:
        """Moves settle every pair. The head's own scores then only rank edges for a repair."""
        scores = score("edges", vectors, paths)
        if not (moves := self.head.moves):
            return scores
        network = checked_network(moves, vectors, score, "transition_scorer.")
        made = edge_lists.parse(network, *paths.shape[:2])
        return np.where(made, np.float32(_SETTLED), scores.clip(max=_SETTLED) - _SETTLED)

    def _labelled(
        self, chosen: Flags, vectors: Floats, paths: Ints, score: Scorer
    ) -> Iterable[tuple[int, int, int, str]]:
        # One more pair is labelled than is chosen, so that export sees the labeller run.
        cells = np.append(np.flatnonzero(chosen), 0)
        rows, words, heads = np.unravel_index(cells, chosen.shape)
        split, names, labels = len(self.self_loop_labels), self.self_loop_labels + self.labels, []
        for part in slices(len(cells)):
            row, word, head = rows[part], words[part], heads[part]
            ends = vectors[row, word], vectors[row, head]
            scores = score("labels", *ends, head - word, paths.take(cells[part]))
            fits = (np.arange(scores.shape[1]) < split) == (word == head)[:, None]
            labels += np.where(fits, scores, -np.inf).argmax(1).tolist()
        for at, label in zip(zip(rows.tolist(), words.tolist(), heads.tolist()), labels[:-1]):
            if (
                self.self_loop_labels if at[1] == at[2] else self.labels
            ):  # else training had no such edge
                yield *at, names[label]

    @cached_property
    def _paths(self) -> Paths:
        return Paths(**self.paths)

    @cached_property
    def _numbers(self) -> dict[tuple[bool, str], int]:
        keys = [
            *((True, each) for each in self.self_loop_labels),
            *((False, x) for x in self.labels),
        ]
        return {key: number for number, key in enumerate(keys)}


def pairs_of(edges: Iterable[Edge]) -> Pairs:
    pairs: Pairs = {}
    for head, dependent, label in sorted({*edges}):
        pair = dependent - 1, (head or dependent) - 1
        pairs[pair] = f"{pairs[pair]}|{label}" if pair in pairs else label
    return pairs


def edges_of(pairs: Pairs, has_tops: bool = True) -> list[Edge]:
    return [
        Edge(0 if has_tops and head == word else head + 1, word + 1, label)
        for (word, head), labels in pairs.items()
        for label in labels.split("|")
    ]


def _explore(network: MoveNetwork, is_edge: Ints, starts: Ints) -> Contests:
    return edge_lists.explore(network, is_edge > 0, starts)[0]
