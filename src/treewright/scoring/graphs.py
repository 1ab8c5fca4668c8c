"""Edge scores: of semantic dependencies (SemEval-2015 and 2016), and of roles (CoNLL-2009)."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treewright.document import BLANK, Document, Sentence
from treewright.document.edges import TOP_LABEL
from treewright.scoring.alignment import Segmentation, align_words, require_same_text
from treewright.scoring.scores import Evaluation, by_label, by_length, total

METRIC_OF_LAYER = {"frames": "Frames", "semantics": "LF", "senses": "Senses", "roles": "Semantic"}

_TOP = -1


class Item(NamedTuple):
    """Words are numbered through the gold document, and a system's unaligned ones after them."""

    sentence: int  # the gold one that it stands in
    head: int
    dependent: int
    label: str


Sides = tuple[list[Item], list[Item]]  # gold and system


def score_semantics(gold: Document, system: Document) -> Evaluation:
    """A top is an edge from outside the words. An edge is non-local if its dependent has several
    heads on either side."""
    pair = _Pair(gold, system, "semantics")
    edges = pair.items(lambda sentence: sentence.edges("semantics"))
    if any(item.head == _TOP and item.label == TOP_LABEL for side in edges for item in side):
        for side in edges:  # one's format has no place for a top's label
            side[:] = (
                each._replace(label=TOP_LABEL) if each.head == _TOP else each for each in side
            )
    of_words = _only(edges, lambda item: not pair.is_punctuation[item.dependent])
    counts = (Counter(item.dependent for item in side) for side in edges)
    shared = {word for side in counts for word, count in side.items() if count > 1}
    metrics: dict[str, Sides] = {}
    for name, sides in {
        "{}F": edges,
        "{}FNoTops": _only(edges, lambda item: item.head != _TOP),
        "{}FNoPunct": of_words,
        "N{}F": _only(of_words, lambda item: item.dependent in shared),
    }.items():
        metrics |= {name.format("L"): sides, name.format("U"): _unlabelled(sides)}
    frames = pair.items(lambda sentence: _as_tops(sentence.frames))
    return pair.evaluation(metrics | ({"Frames": frames} if frames[0] else {}), edges)


def score_roles(gold: Document, system: Document) -> Evaluation:
    """A sense counts as one more argument, and only what follows its full stop is compared."""
    pair = _Pair(gold, system, "roles")
    arguments = pair.items(lambda sentence: sentence.edges("roles"))
    senses = pair.items(lambda s: _as_tops(map(_sense_number, s.senses or ())))
    both = arguments[0] + senses[0], arguments[1] + senses[1]
    metrics = {"Predicates": _unlabelled(senses), "Senses": senses, "Arguments": arguments}
    return pair.evaluation(metrics | {"USemantic": _unlabelled(both), "Semantic": both}, arguments)


class _Pair:
    """Two analyses of one text, less the gold sentences that are unchecked or lack the layer."""

    def __init__(self, gold: Document, system: Document, layer: str) -> None:
        self._documents = gold, system
        ours, theirs = Segmentation.of(gold), Segmentation.of(system)
        require_same_text(ours, theirs)
        count = len(ours.words)
        self._numbers = [*range(count)], [*range(count, count + len(theirs.words))]
        for in_gold, in_system in align_words(ours, theirs):
            self._numbers[1][in_system] = in_gold
        starts = [start for start, _ in ours.sentences]
        places = [start for start, _ in ours.words + theirs.words]
        self._sentences = (np.searchsorted(starts, places, "right") - 1).tolist()
        self._counts = [
            getattr(sentence, layer) is not None and not sentence.is_model_labelled
            for sentence in gold.sentences
        ]
        self.is_punctuation = [
            all(unicodedata.category(character)[0] == "P" for character in form)
            for form in ours.forms + theirs.forms
        ]

    def items(self, edges_of: Callable[[Sentence], Iterable[tuple[int, int, str]]]) -> Sides:
        sides: Sides = [], []
        for items, document, numbers in zip(sides, self._documents, self._numbers):
            offsets = accumulate(map(len, document.sentences), initial=-1)
            for sentence, offset in zip(document.sentences, offsets):
                for head, dependent, label in edges_of(sentence):
                    word, source = numbers[offset + dependent], numbers[offset + head]
                    items.append(Item(self._sentences[word], source if head else _TOP, word, label))
        return _only(sides, lambda item: self._counts[item.sentence])

    def evaluation(self, metrics: dict[str, Sides], broken_down: Sides) -> Evaluation:
        by_sentence = {name: self._by_sentence(sides) for name, sides in metrics.items()}
        lengths = np.array([*map(len, self._documents[0].sentences)])
        return Evaluation(
            {name: total(each) for name, each in by_sentence.items()},
            by_label(*([item.label for item in items] for items in _with_matches(broken_down))),
            by_length(self._by_sentence(broken_down), lengths),
            by_sentence,
        )

    def _by_sentence(self, sides: Sides) -> NDArray[np.intp]:
        places = (
            np.array([item.sentence for item in items], int) for items in _with_matches(sides)
        )
        return np.stack([np.bincount(each, minlength=len(self._counts)) for each in places], 1)


def _with_matches(sides: Sides) -> list[list[Item]]:
    return [[*(Counter(sides[0]) & Counter(sides[1])).elements()], *sides]


def _only(sides: Sides, counts: Callable[[Item], bool]) -> Sides:
    return [*filter(counts, sides[0])], [*filter(counts, sides[1])]


def _unlabelled(sides: Sides) -> Sides:
    gold, system = ([Item(*item[:-1], "") for item in items] for items in sides)
    return gold, system


def _as_tops(cells: Iterable[str] | None) -> list[tuple[int, int, str]]:
    return [(0, id, cell) for id, cell in enumerate(cells or (), 1) if cell != BLANK]


def _sense_number(sense: str) -> str:
    return sense.rpartition(".")[2].lstrip("0")
