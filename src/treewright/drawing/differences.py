"""Figures of where a system differs from the gold. They may split the text in different ways."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import Any

from treewright.document import BLANK, Sentence
from treewright.document.layers import TITLES, layers_in
from treewright.document.spacing import without_spacing
from treewright.drawing.figures import Figure, Mark, figure_of
from treewright.errors import InputError

Place = tuple[int, int, int]  # a token's first and last letter, and a word's number in it
Stretch = list[Sentence]


def differences(
    gold: Sequence[Sentence], system: Sequence[Sentence], layers: Collection[str] = ()
) -> Iterator[list[Figure]]:
    """For each gold sentence in turn: its figures, or none if the system agrees."""
    layers = layers or [*layers_in(gold, TITLES) & layers_in(system, TITLES)]
    if gold and not layers:
        raise InputError("the gold and the system have no kind of tree or graph in common")
    for golds, systems in _stretches(gold, system):
        yield [f for layer in TITLES if layer in layers for f in _compared(golds, systems, layer)]
        yield from ([] for _ in golds[1:])


def _stretches(
    gold: Sequence[Sentence], system: Sequence[Sentence]
) -> Iterator[tuple[Stretch, Stretch]]:
    """The shortest runs of sentences that spell the same letters."""
    others = iter(system)
    golds, systems, ahead = [], [], ""  # the system's letters that the gold has yet to match
    for sentence in gold:
        letters = sentence.letters
        while len(ahead) < len(letters) and (other := next(others, None)) is not None:
            systems.append(other)
            ahead += other.letters
        if not ahead.startswith(letters):
            raise InputError(f"the gold and the system differ in their text at {sentence.text!r}")
        golds.append(sentence)
        if not (ahead := ahead[len(letters) :]):
            yield golds, systems
            golds, systems = [], []
    if ahead or any(others):
        raise InputError("the system has text past the end of the gold")


def _compared(golds: Stretch, systems: Stretch, layer: str) -> list[Figure]:
    sides = [[figure_of(each, layer) for each in side] for side in (golds, systems)]
    keys = [[*map(_keys, side, _places(run))] for side, run in zip(sides, (golds, systems))]
    ours, theirs = ({*chain.from_iterable(side)} for side in keys)
    unannotated = _find_unannotated_keys(ours, theirs, layer)
    ours, theirs = ours | unannotated, theirs | unannotated
    if ours == theirs:
        return []
    gold = [_marked(*each, theirs, "gold") for each in zip(sides[0], keys[0])]
    system = [_marked(*each, ours, "system") for each in zip(sides[1], keys[1])]
    if layer == "brackets" or gold[1:] or system[1:] or golds[0].forms != systems[0].forms:
        return gold + system
    leaves = [
        leaf if leaf.tag == other.tag else other._replace(tag=f"{leaf.tag} → {other.tag}")
        for leaf, other in zip(gold[0].leaves, system[0].leaves)
    ]
    title = f"{TITLES[layer]}: gold above, system below"
    return [replace(gold[0], title=title, leaves=leaves, below=system[0].above)]


def _find_unannotated_keys(gold: set[Any], system: set[Any], layer: str) -> set[Hashable]:
    """Return the keys, of either side, that differ only where a gold cell is unannotated."""
    tags = dict(key for key in gold if len(key) == 2)
    unannotated = {key for key in gold | system if len(key) == 2 and tags.get(key[0]) == ""}
    if layer not in ("heads", "deps"):
        return unannotated
    gold_arcs, system_arcs = ([key for key in side if len(key) == 3] for side in (gold, system))
    unattached = tags.keys() - {dependent for _, dependent, _ in gold_arcs}
    for head, dependent, label in system_arcs:
        if dependent in unattached:
            unannotated.add((head, dependent, label))
        elif (head, dependent, BLANK) in gold:
            unannotated |= {(head, dependent, label), (head, dependent, BLANK)}
    return unannotated


def _places(run: Stretch) -> Iterator[list[Place]]:
    start = 0
    for sentence in run:
        sizes = map(len, map(without_spacing, sentence.token_forms()))
        edges = [*accumulate(sizes, initial=start)]
        tokens = zip(sentence.tokens, edges, edges[1:])
        yield [(*ends, n) for token, *ends in tokens for n in range(len(token.words))]  # type: ignore[misc]
        start = edges[-1]


def _keys(figure: Figure, places: list[Place]) -> list[Hashable]:
    """For the leaves, the arcs and the phrases, in that order."""
    ends = [None, *places]
    return [
        *((place, leaf.tag) for place, leaf in zip(places, figure.leaves)),
        *((ends[arc.head], ends[arc.dependent], arc.label) for arc in figure.above),
        *(
            (places[start][0], places[stop - 1][1], label)
            for (label, start, stop), _ in figure.phrases or ()
        ),
    ]


def _marked(figure: Figure, keys: list[Hashable], shared: set[Hashable], mark: Mark) -> Figure:
    marks: Iterator[Mark] = ("plain" if key in shared else mark for key in keys)
    return replace(
        figure,
        title=f"{figure.title}: {mark}",
        leaves=[leaf._replace(mark=next(marks)) for leaf in figure.leaves],
        above=[arc._replace(mark=next(marks)) for arc in figure.above],
        phrases=figure.phrases and [node._replace(mark=next(marks)) for node in figure.phrases],
    )
