"""What the classic dependency parsers share. They read words and their tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

from treewright.algorithms.arrays import Ints
from treewright.document import Sentence
from treewright.tasks.parser import Classic
from treewright.tasks.task import MASKED, Sample
from treewright.tasks.trees.attributes import edges_of
from treewright.tasks.trees.relations import Relations


@dataclass
class ClassicParser(Relations, Classic):
    needs_whole_trees: ClassVar = True

    is_lexicalized: bool = True

    def can_learn_from(self, sentence: Sentence) -> bool:
        return super().can_learn_from(sentence) and MASKED not in self.gold(sentence)[1]

    def write_all(self, samples: Sequence[Sample], heads: Ints, labels: Ints) -> None:
        """From all their words, end to end."""
        for sample, (start, stop) in zip(samples, pairwise(edges_of(samples).tolist())):
            self.write([sample], heads[None, start:stop], labels[None, start:stop])
