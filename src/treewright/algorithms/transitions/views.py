"""What a learner sees of a state: a row of values, one for each *probe*.

A probe finds a word, by a path through the state's cells and then an offset in the sentence, and
reads one attribute of it. Where there is no such word, its value is NONE.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Ints
from treewright.algorithms.transitions.systems import (
    LABEL,
    LEFTS,
    LINK,
    NIL,
    NONE,
    RIGHTS,
    STACK,
    WORD,
    Machine,
)

# The attributes that are not a column of the sentence.
POSITION, RELATION, LEFT_COUNT, RIGHT_COUNT, DISTANCE = range(-5, 0)
TO_HEAD = -1  # a step of a path. Any other is a column of a cell.
SMALL_VALUES = 15  # counts and distances are below this

_ATTRIBUTE, _OFFSET, _LIST, _STEPS, _PATH = range(5)
_MOST_COUNTED = 5


class Probe(NamedTuple):
    attribute: int
    list: int  # STACK or BUFFER
    path: tuple[int, ...] = ()
    offset: int = 0


class Observer(NamedTuple):
    probes: Ints
    words: Ints  # [word, column], of all the sentences
    edges: Ints  # where each sentence begins in `words`, and where the last ends


def probe_table(probes: Sequence[Probe]) -> Ints:
    table = np.zeros((len(probes), _PATH + max(len(probe.path) for probe in probes)), np.int64)
    for row, (attribute, which, path, offset) in zip(table, probes):
        row[: _PATH + len(path)] = attribute, offset, which, len(path), *path
    return table


def observe(observer: Observer, sentence: int, machine: Machine, state: int, view: Ints) -> None:
    first, cells = observer.edges[sentence], machine.cells
    size = observer.edges[sentence + 1] - first
    top = cells[machine.states[state, STACK], WORD]
    for index in range(len(view)):
        probe = observer.probes[index]
        cell, attribute = cells[_follow(probe, machine, state)], probe[_ATTRIBUTE]
        word = cell[WORD] + probe[_OFFSET]
        if cell[WORD] == NONE or not 0 <= word < size:
            view[index] = NONE
        elif attribute >= 0:
            view[index] = observer.words[first + word, attribute]
        elif attribute == POSITION:
            view[index] = first + word
        elif attribute == RELATION:
            view[index] = cell[LABEL] + 1
        elif attribute == DISTANCE:
            view[index] = distance_class(word - top) if top != NONE else NONE
        else:
            view[index] = count_class(cell[LEFTS if attribute == LEFT_COUNT else RIGHTS])


def distance_class(offset: int) -> int:
    """Exact up to four words each way, and then ever rougher."""
    length = abs(offset)
    rough = min(length, 5) + (length > 7) + (length > 14)
    return SMALL_VALUES // 2 + (rough if offset > 0 else -rough)


def count_class(count: int) -> int:
    return min(count, _MOST_COUNTED)


def _follow(probe: Ints, machine: Machine, state: int) -> int:
    cell: int = machine.states[state, probe[_LIST]]
    for step in probe[_PATH : _PATH + probe[_STEPS]]:
        if step != TO_HEAD:
            cell = machine.cells[cell, step]
        else:
            cell = machine.cells[cell, LINK] if machine.cells[cell, LABEL] != NONE else NIL
    return cell
