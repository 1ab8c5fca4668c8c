"""In-order shift-reduce parsing of phrases (Liu and Zhang 2017).

Each finished word or phrase is the first child of a phrase that is then *projected*, or a middle
child, after which the next word is *shifted*, or the last child of a phrase that is then *reduced*.
Phrases of one word, and all labels, are left to the labeller.
"""

from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Floats, Ints
from treewright.algorithms.contests import (
    Contests,
    add_move,
    add_option,
    add_view,
    new_contests,
    open_contest,
)
from treewright.algorithms.kernels import kernel
from treewright.algorithms.move_network import MoveNetwork, judge_by_network
from treewright.algorithms.spanning_tree import bounded
from treewright.algorithms.transitions.systems import NONE
from treewright.algorithms.transitions.views import count_class, distance_class

PROJECT, SHIFT, REDUCE = range(3)
MOVES, SLOTS, PROBES = 3, 8, 12

_FIRST, _LAST, _DEPTH, _SIZE = range(4)  # of `now`
_GAP, _CHILDREN = 1, 2  # an open phrase has its first word, the gap after its first child, a count


class State(NamedTuple):
    now: Ints  # the newest finished item, and how many phrases are open around it
    opened: Ints


def parse(network: MoveNetwork, count: int, size: int) -> Ints:
    """Splits as in `cky`. A phrase divides after its first child; other gaps have NONE."""
    splits = np.full((count, size - 1, 2), NONE)
    _parse(
        network, _new_state(size), np.empty(PROBES, np.int64), np.empty(MOVES, np.float32), splits
    )
    return splits


def explore(gold: Ints, edges: Ints) -> tuple[Contests, Ints]:
    """A contest at each of the static oracle's choices, and the splits that it makes.

    For each word's gap, `gold` has the first word of the child before it, and whether that is a
    first child. A sentence is skipped if it begins with a negative number.
    """
    contests = new_contests(2 * len(gold), PROBES, 2 * MOVES * len(gold))
    splits = np.full((len(gold), 2), NONE)
    _explore(_new_state(int(np.diff(edges).max())), gold, edges, contests, splits)
    return contests, splits


def _new_state(size: int) -> State:
    return State(np.empty(4, np.int64), np.empty((size, 3), np.int64))


@kernel
def _parse(network: MoveNetwork, state: State, view: Ints, scores: Floats, splits: Ints) -> None:
    size = splits.shape[1] + 1
    for sentence in range(len(splits)):
        _start(state, size)
        while _has_input(state) or state.now[_DEPTH]:
            best = PROJECT if _has_input(state) else REDUCE
            if _has_input(state) and state.now[_DEPTH]:
                _observe(state, sentence * size, view)
                judge_by_network(network, view, scores, view)
                for move in (SHIFT, REDUCE):
                    best = move if bounded(scores[move]) > bounded(scores[best]) else best
            _apply(state, best, splits[sentence])


@kernel
def _explore(state: State, gold: Ints, edges: Ints, contests: Contests, splits: Ints) -> None:
    for sentence in range(len(edges) - 1):
        first = edges[sentence]
        _start(state, edges[sentence + 1] - first)
        while gold[first, 0] >= 0 and (_has_input(state) or state.now[_DEPTH]):
            right, gap = REDUCE, gold[first + state.now[_LAST]]
            if _has_input(state) and gap[0] == state.now[_FIRST]:
                right = PROJECT if gap[1] else SHIFT
            if _has_input(state) and state.now[_DEPTH]:
                view = add_view(contests)
                _observe(state, first, contests.views[view])
                open_contest(contests)
                for move in range(MOVES):
                    add_option(contests, move == right)
                    add_move(contests, view, move)
            _apply(state, right, splits[first:])


def _start(state: State, size: int) -> None:
    state.now[_FIRST] = state.now[_LAST] = state.now[_DEPTH] = 0
    state.now[_SIZE] = size


def _has_input(state: State) -> bool:
    return bool(state.now[_LAST] + 1 < state.now[_SIZE])


def _apply(state: State, move: int, splits: Ints) -> None:
    now = state.now
    if move == PROJECT:
        new = state.opened[now[_DEPTH]]
        new[_FIRST], new[_GAP], new[_CHILDREN] = now[_FIRST], now[_LAST], 0
        now[_DEPTH] += 1
    phrase = state.opened[now[_DEPTH] - 1]
    if move == REDUCE:
        splits[phrase[_GAP], 0], splits[phrase[_GAP], 1] = phrase[_FIRST], now[_LAST]
        now[_FIRST], now[_DEPTH] = phrase[_FIRST], now[_DEPTH] - 1
    else:
        phrase[_CHILDREN] += 1
        now[_FIRST] = now[_LAST] = now[_LAST] + 1


def _observe(state: State, offset: int, view: Ints) -> None:
    first, last, depth = state.now[_FIRST], state.now[_LAST], state.now[_DEPTH]
    phrase = state.opened[depth - 1]
    view[0], view[1], view[2], view[3] = first, last, last + 1, first - 1
    view[4], view[5] = phrase[_FIRST], phrase[_GAP]
    view[6] = state.opened[depth - 2, _FIRST] if depth > 1 else NONE
    view[7] = phrase[_FIRST] - 1
    for slot in range(SLOTS):
        view[slot] += offset if view[slot] != NONE else 0
    view[8], view[9] = distance_class(last - first), distance_class(first - phrase[_FIRST])
    view[10], view[11] = count_class(phrase[_CHILDREN]), count_class(depth)
