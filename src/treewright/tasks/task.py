"""What every task is, and the heads that it can ask for."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import Field, dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.contests import Contests
from treewright.algorithms.move_network import MoveNetwork
from treewright.document import Sentence

MASKED = -1  # the target of a cell that is not annotated

NEW = -1  # the ancestor of a label that is like none of a base model's
_MOST_SCORED = 1024  # words at once


class Sample(NamedTuple):
    """A sentence, and the layers that its document supplies.

    The layers tell a word that has no features from a file that has none.
    """

    sentence: Sentence
    layers: frozenset[str]


class Request(NamedTuple):
    """What a caller wants."""

    layers: Collection[str] | None = None  # for a stage, None means all
    k_best: int | None = None
    derivations: bool = False
    confidence: bool = False

    def wants(self, layers: Iterable[str]) -> bool:
        return self.layers is None or any(layer in self.layers for layer in layers)


BEST_ONLY = Request()


def note_chances(samples: Sequence[Sample], **by_layer: Array | list[Array]) -> None:
    """Each is [sentence, word]: the head's probability of a cell, or NaN for one that was kept."""
    for row, (sentence, _) in enumerate(samples):
        own = {layer: chances[row] for layer, chances in by_layer.items()}
        sentence.chances = (sentence.chances or {}) | own


def set_columns(samples: Sequence[Sample], layer: str, cells: list[Any]) -> None:
    """Give each sentence its part of `cells`, which run through them all."""
    start = 0
    for sentence, _ in samples:
        stop = start + len(sentence.forms)
        setattr(sentence, layer, cells[start:stop])
        start = stop


def join_columns(samples: Sequence[Sample], layer: str) -> list[Any]:
    """Return the cells of `layer`, through all the sentences."""
    cells: list[Any] = []
    for sentence, _ in samples:
        cells += getattr(sentence, layer)
    return cells


def slices(words: int) -> Iterator[slice]:
    """Stretches short enough to score at once, however long the sentence."""
    return (slice(start, start + _MOST_SCORED) for start in range(0, words, _MOST_SCORED))


@dataclass(frozen=True)
class HeadShape:
    """A head may have a *tower*: `depth` encoder blocks that run only if its layer is requested.

    It may instead name a `shared_tower` of the network.
    """

    depth: int = field(default=0, kw_only=True)
    shared_tower: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class WordLabels(HeadShape):
    """A head that scores `count` labels for each word.

    Labels that have one of their `parts` in common share weights while they train. A target of
    `count + i` means any one of the labels in `choices[i]`.
    """

    count: int
    parts: list[list[int]] = field(default_factory=list)
    choices: list[list[int]] = field(default_factory=list)
    weight: float = 1.0
    is_smoothed: bool = True


@dataclass(frozen=True)
class PairLabels(HeadShape):
    """A head that scores each pair of words (`arcs`), and `count` labels for a pair (`labels`).

    Both read vectors that have been through its `refine`.
    A word's target is the index of its partner, and their label.
    """

    count: int
    is_second_order: bool = False


@dataclass(frozen=True)
class SpanLabels(HeadShape):
    """A head that scores each span (`spans`), and `count` labels for a span (`labels`).

    A word's target begins with the last word, the label and the first word of the span that
    divides after it, and its own label. Other heads have such targets if they are `of_spans`.
    """

    count: int


@dataclass(frozen=True)
class PointerLabels(HeadShape):
    """A head that scores some sets of `pointers` for each word, and `count` labels for a pair.

    A word's target is its partner, their label, and its pointer in each set. If it is `of_spans`,
    both parts read vectors that have been through its `refine`.
    """

    count: int
    pointers: tuple[int, ...]  # the size of each set
    of_spans: bool = False


@dataclass(frozen=True)
class MoveLabels(HeadShape):
    """A head that scores `moves` from a view of a parser's state, and `count` labels for a pair.

    A view has `probes` values, of which the first `slots` are words. A word's target begins with
    its partner and their label. `explore` parses with the network as it stands, given the targets
    and the sentences' edges, and says what there is to learn.
    """

    count: int
    slots: int
    probes: int
    moves: int
    explore: Callable[[MoveNetwork, Ints, Ints], Contests]
    of_spans: bool = False


@dataclass(frozen=True)
class EdgeLabels(HeadShape):
    """A head that says whether each pair of words has an edge (`edges`), and scores `count` labels.

    Both read vectors that have been through its `refine`, and one of so many `paths`. With `moves`
    it also has a `transition_scorer`. A pair's target is 1 or 0, its label and its path.
    """

    count: int
    paths: int
    path_dropout: float
    is_second_order: bool
    moves: MoveLabels | None


class Scorer(Protocol):
    def __call__(self, part: str, /, *inputs: Array) -> Floats:
        """Run the named part of a head, or with an empty name the head itself."""

    def weights(self, part: str) -> Floats: ...


class Task(Protocol):
    """A dataclass whose fields are plain JSON data, which is how a model file keeps it."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __init__(self, **fields: Any) -> None: ...

    @classmethod
    def learn(cls, samples: Sequence[Sample], sources: Sequence[Sample] = ()) -> Self | None:
        """Collect the labels, if the samples have this task's layers.

        `sources` are other treebanks' samples, which will be trained on too, in these labels.
        """

    def merged(self, base: Any) -> Self:
        """With the labels of a base model's task too. Where they disagree, ours win."""

    def ancestors(self, base: Any) -> list[int]:
        """For each label, that of a base model's task which is most like it, or NEW."""

    @property
    def layers(self) -> list[str]: ...

    @property
    def head(self) -> HeadShape: ...

    def targets(self, sample: Sample) -> Ints:
        """A row for each word."""

    def predict(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, request: Request
    ) -> None:
        """Fill in equally long sentences, from `vectors` as [sentence, word, hidden].

        One of the WORD_TASKS gets sentences of any lengths, and `vectors` as [word, hidden].
        """
