"""Enhanced dependencies, learned as changes to the basic tree, which has most of their edges."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self

from treewright.algorithms.arrays import Flags, Floats
from treewright.document import BLANK, NO_HEAD, Edge, Sentence
from treewright.document.edges import reachable
from treewright.tasks.graphs.edges import GraphTask, Pairs, edges_of, pairs_of
from treewright.tasks.graphs.markers import Markers

_DROPPED = BLANK  # the label of an arc that the graph lacks
_SURE = 1.5  # in log odds, which were learned on trees with no errors


@dataclass
class Enhanced(GraphTask):
    layer: ClassVar = "deps"
    path_dropout: ClassVar = 0.2

    markers: dict[str, Any] = field(default_factory=dict)  # the fields of Markers

    @classmethod
    def prepared(cls, sentences: Sequence[Sentence]) -> Self:
        return cls([], [], markers=asdict(Markers.learn([*filter(_is_whole, sentences)])))

    def gold(self, sentence: Sentence) -> Pairs | None:
        """A word that hangs only from an empty node keeps its arc."""
        if not _is_whole(sentence):
            return None
        plain = self._markers.plain
        graph = pairs_of(Edge(h, id, plain(label)) for h, id, label in sentence.edges("deps"))
        attached = {word for word, _ in graph}
        for word, (head, label) in enumerate(zip(sentence.heads, sentence.deprels)):
            pair = word, head - 1 if head else word
            if word in attached and graph.setdefault(pair, _DROPPED) == label:
                del graph[pair]
        return graph

    def choose(self, scores: Floats) -> Flags:
        return scores > _SURE

    def write(self, sentence: Sentence, pairs: Pairs) -> None:
        labeller = self._markers.labeller(sentence)
        labels = labeller.of_tree()
        sentence.deps = [f"{head}:{label}" for head, label in zip(sentence.heads, labels)]
        if not pairs:
            return
        changes = edges_of(pairs)
        added = [edge for edge in changes if edge.label != _DROPPED]
        replaced = {word for head, word, _ in changes if head == sentence.heads[word - 1]}
        if replaced:  # unless that would cut a word off
            kept = (Edge(h, id, "") for id, h in enumerate(sentence.heads, 1) if id not in replaced)
            replaced &= reachable([*kept, *added])
        by_word = {
            id: {(sentence.heads[id - 1], labels[id - 1])} if id not in replaced else set()
            for _, id, _ in changes
        }
        for edge in added:
            by_word[edge.dependent].add((edge.head, labeller.of_edge(edge, added)))
        for id, edges in by_word.items():
            sentence.deps[id - 1] = "|".join(f"{head}:{label}" for head, label in sorted(edges))

    @cached_property
    def _markers(self) -> Markers:
        return Markers(**self.markers)


def _is_whole(sentence: Sentence) -> bool:
    has_tree = NO_HEAD not in sentence.heads and BLANK not in sentence.deprels
    return has_tree and all(cell[0].isdecimal() and ":" in cell for cell in sentence.deps)
