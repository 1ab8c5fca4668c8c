"""What every parser is, whichever kind of tree it makes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.document import Sentence
from treewright.tasks.task import HeadShape, Request, Sample, Scorer


@dataclass
class Parser(ABC):
    layer: ClassVar[str]  # `heads` or `brackets`. A model has at most one parser for each.
    needs_whole_trees: ClassVar = False
    offers: ClassVar[tuple[str, ...]] = ()  # fields of a Request that it meets, and `keep`

    @classmethod
    @abstractmethod
    def learn(cls, samples: Sequence[Sample], sources: Sequence[Sample] = ()) -> Self | None: ...

    @property
    def layers(self) -> list[str]:
        return [self.layer]

    def can_learn_from(self, sentence: Sentence) -> bool:
        return True


class Neural(Parser):
    """A parser that is a Task."""

    @abstractmethod
    def merged(self, base: Any) -> Self: ...

    @abstractmethod
    def ancestors(self, base: Any) -> list[int]: ...

    @property
    @abstractmethod
    def head(self) -> HeadShape: ...

    @abstractmethod
    def targets(self, sample: Sample) -> Ints: ...

    @abstractmethod
    def predict(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, request: Request
    ) -> None: ...


@dataclass
class Classic(Parser):
    """A parser with no network. It is a stage of its own, and has its own `fit`."""

    tables: dict[str, Array] = field(default_factory=dict, kw_only=True)  # what it has learned

    @property
    @abstractmethod
    def layers_read(self) -> set[str]:
        """Those that a tagger should give it."""

    @abstractmethod
    def fit(self, samples: Sequence[Sample], seed: int, advance: Callable[[float], None]) -> Self:
        """A copy that has learned from whole trees. `advance` hears the share that is done."""

    @abstractmethod
    def parse(self, samples: Sequence[Sample], request: Request) -> None:
        """Fill in sentences that are not empty."""
