"""Parsing with a transition system: beam search, which with a width of one is greedy."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.kernels import kernel
from treewright.algorithms.spanning_tree import bounded
from treewright.algorithms.transitions.systems import (
    MOVES,
    WAIT,
    Machine,
    apply,
    is_final,
    legal_moves,
    new_machine,
    read_tree,
    start,
)
from treewright.algorithms.transitions.views import Observer, observe

# Given a learner's tables and a view, fills in each move's score and its best label.
Judge = Callable[[Any, Ints, Floats, Ints], None]

_FROM, _MOVE, _LABEL = range(3)


class Search(NamedTuple):
    machine: Machine
    observer: Observer
    totals: Array  # by state, the sum of its moves' scores
    picks: Ints  # [rank, column]: the best moves of a step so far
    seen: Ints  # the view of a state
    scores: Floats
    labels: Ints


def new_search(system: int, observer: Observer, width: int) -> Search:
    """There is room for one more state at each step, which training gives to the gold one."""
    machine = new_machine(system, int(np.diff(observer.edges).max()), width + 1)
    return Search(
        machine,
        observer,
        np.empty(len(machine.states), np.float64),
        np.empty((width, 3), np.int64),
        np.empty(len(observer.probes), np.int64),
        np.zeros(MOVES, np.float32),
        np.zeros(MOVES, np.int64),
    )


def parse(search: Search, judge: Judge, tables: Any) -> tuple[Ints, Ints, int]:
    """Each word's head within its sentence and its label, and the last sentence's final state."""
    heads, labels = np.empty((2, search.observer.edges[-1]), np.int64)
    final = np.empty(1, np.int64)
    _parse(search, judge, tables, heads, labels, final)
    return heads, labels, int(final[0])


@kernel
def _parse(
    search: Search, judge: Judge, tables: Any, heads: Ints, labels: Ints, final: Ints
) -> None:
    edges = search.observer.edges
    for sentence in range(len(edges) - 1):
        first, stop = begin(search, sentence), 1
        while not all_final(search.machine, first, stop):
            first, stop = stop, advance(search, judge, tables, sentence, first, stop)
        words = slice(edges[sentence], edges[sentence + 1])
        read_tree(search.machine, first, heads[words], labels[words])
        final[0] = first


def begin(search: Search, sentence: int) -> int:
    start(search.machine, search.observer.edges[sentence + 1] - search.observer.edges[sentence])
    search.totals[0] = 0
    return 0


def all_final(machine: Machine, first: int, stop: int) -> bool:
    while first < stop and is_final(machine, first):
        first += 1
    return first == stop


def advance(search: Search, judge: Judge, tables: Any, sentence: int, first: int, stop: int) -> int:
    """From the beam of states `first` to `stop`, make the next, best first. Returns its stop."""
    machine, count = search.machine, 0
    for state in range(first, stop):
        legal, total = legal_moves(machine, state), search.totals[state]
        if not legal:
            count = _consider(search, stop, count, total, state, WAIT, 0)
        elif len(search.picks) > 1 or legal & (legal - 1):  # else the only move is as good as made
            observe(search.observer, sentence, machine, state, search.seen)
            judge(tables, search.seen, search.scores, search.labels)
        for move in range(MOVES):
            if legal >> move & 1:
                score = total + bounded(search.scores[move])
                count = _consider(search, stop, count, score, state, move, search.labels[move])
    for rank in range(count):
        pick = search.picks[rank]
        apply(machine, pick[_FROM], pick[_MOVE], pick[_LABEL], stop + rank)
    return stop + count


def _consider(
    search: Search, first: int, count: int, total: float, state: int, move: int, label: int
) -> int:
    """Insert a move among the `count` best, whose totals begin at `first`. Returns their number."""
    picks, totals, rank = search.picks, search.totals[first:], count
    while rank and total > totals[rank - 1]:
        if rank < len(picks):
            totals[rank] = totals[rank - 1]
            for column in range(picks.shape[1]):
                picks[rank, column] = picks[rank - 1, column]
        rank -= 1
    if rank < len(picks):
        totals[rank], picks[rank, _FROM] = total, state
        picks[rank, _MOVE], picks[rank, _LABEL] = move, label
    return min(count + 1, len(picks))
