"""What a picture shows, before any measuring: words with arcs, or words under phrases."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from treewright.document import BLANK, NO_HEAD, Bracket, Sentence
from treewright.document.layers import TITLES, has_layer, senses_of
from treewright.document.marks import ARC_CONFIDENCE, DOUBTFUL, DOUBTFUL_BELOW
from treewright.errors import InputError
from treewright.limits import LONGEST_DRAWN, check_length

Mark = Literal["plain", "doubtful", "gold", "system"]

_LETTER = regex.compile(r"\p{L}")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


class Leaf(NamedTuple):
    form: str
    tag: str
    mark: Mark = "plain"  # of the tag


class Arc(NamedTuple):
    head: int  # an id, or 0 for the root
    dependent: int
    label: str
    mark: Mark = "plain"


class Node(NamedTuple):
    bracket: Bracket
    mark: Mark = "plain"


@dataclass
class Figure:
    title: str
    text: str
    leaves: list[Leaf]
    above: list[Arc] = field(default_factory=list)
    below: list[Arc] = field(default_factory=list)
    phrases: list[Node] | None = None  # in place of arcs

    @property
    def is_right_to_left(self) -> bool:
        return runs_leftward(self.text)


@lru_cache(maxsize=256)  # asked of one sentence again and again
def runs_leftward(text: str) -> bool:
    return not text.isascii() and 2 * len(_RIGHT_TO_LEFT.findall(text)) > len(_LETTER.findall(text))


def figures_of(sentence: Sentence, layers: Collection[str] = ()) -> Iterator[Figure]:
    """By default every structure that the sentence has, and its bare words if it has none."""
    shown = layers or [layer for layer in TITLES if _adds_something(sentence, layer)] or ["heads"]
    return (figure_of(sentence, layer) for layer in shown if sentence.forms)


def figure_of(sentence: Sentence, layer: str) -> Figure:
    check_length(sentence.forms, LONGEST_DRAWN, "a picture")
    figure = Figure(
        TITLES[layer], sentence.text, [*map(Leaf, sentence.forms, _tags(sentence, layer))]
    )
    if layer == "brackets":
        figure.phrases = [*map(Node, sentence.brackets or ())]
        return figure
    components = _find_confident_components(sentence) if layer in ("heads", "deps") else {}
    for edge in sentence.edges(layer):
        is_uncertain = components.get(edge.head) != components.get(edge.dependent)
        mark: Mark = "doubtful" if is_uncertain else "plain"
        if max(edge.head, edge.dependent) <= len(sentence):
            figure.above.append(Arc(*edge, mark))
    return figure


def check_layers(layers: Collection[str]) -> None:
    for layer in layers:
        if layer not in TITLES:
            raise InputError(f"cannot draw {layer!r}; choose from {', '.join(TITLES)}")


def levels_of(arcs: Sequence[Arc], size: int) -> list[int]:
    """Each arc lies just above the shorter ones that it overlaps. One from the root gets 0."""
    heights, levels = [0] * (size + 1), [0] * len(arcs)
    spans = [sorted((arc.head, arc.dependent)) for arc in arcs]
    for index in sorted(range(len(arcs)), key=lambda index: spans[index][1] - spans[index][0]):
        left, right = spans[index]
        if left:
            right = max(right, left + 1)  # a loop takes room too
            levels[index] = max(heights[left:right]) + 1
            heights[left:right] = [levels[index]] * (right - left)
    return levels


def _adds_something(sentence: Sentence, layer: str) -> bool:
    repeats_tree = layer == "deps" and sentence.edges(layer) == sentence.edges("heads")
    return has_layer(sentence, layer) and not repeats_tree


def _tags(sentence: Sentence, layer: str) -> list[str]:
    columns = [*filter(None, [senses_of(sentence, layer)]), sentence.upos, sentence.xpos]
    tags = [""] * len(sentence)
    for column in [sentence.tags] if layer == "brackets" else reversed(columns):
        tags = [tag if cell == BLANK else cell for tag, cell in zip(tags, column)]
    return tags


def _find_confident_components(sentence: Sentence) -> dict[int, int]:
    """Map each word id, and 0, to the top of its subtree once low-confidence arcs are removed.

    Two words have different tops exactly if the tree path between them has such an arc. An
    enhanced edge is derived from that path. Return an empty dict if there is no such arc.
    """
    uncertain_ids = _doubts(sentence)
    if not uncertain_ids:
        return {}
    children = defaultdict(list)
    for word_id, head in enumerate(sentence.heads, 1):
        if word_id not in uncertain_ids:
            children[0 if head == NO_HEAD else head].append(word_id)
    tops = {word_id: word_id for word_id in (0, *uncertain_ids)}
    stack = [*tops]
    while stack:
        head = stack.pop()
        tops.update(dict.fromkeys(children[head], tops[head]))
        stack += children[head]
    return tops


def _doubts(sentence: Sentence) -> set[int]:
    misc = "".join(sentence.misc)
    if DOUBTFUL not in misc and ARC_CONFIDENCE not in misc:
        return set()
    return {
        word.id
        for word in sentence.words
        if DOUBTFUL in sentence.misc[word.index]
        or ((confidence := word.arc_confidence) is not None and confidence < DOUBTFUL_BELOW)
    }
