"""List-based transitions that build any graph (Choi and McCallum 2013; Wang et al. 2018).

Each new word, the *front*, is compared with the earlier words that are still listed, from the
nearest back. The one in *focus* may get an edge to or from it, and is then *passed*, or *reduced*
if it needs no more edges. A *shift* ends the search, and lists the front.
"""

from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Flags, Floats, Ints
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

SHIFT, REDUCE, PASS, LEFT_EDGE, RIGHT_EDGE, TOP = range(6)
MOVES, SLOTS, PROBES = 6, 8, 16

_FRONT, _FOCUS, _PASSED, _SIZE = range(4)  # of `now`. _PASSED is the word after the focus.
# A word's columns: the listed word before it, its newest head and dependent, and their counts.
_BEFORE, _HEAD, _DEPENDENT, _HEADS, _DEPENDENTS = range(5)


class State(NamedTuple):
    now: Ints
    words: Ints  # the last row stands for NONE
    seen: Ints
    scores: Floats


def parse(network: MoveNetwork, count: int, size: int) -> Flags:
    """The edges as [sentence, dependent, head], with tops on the diagonal."""
    edges = np.zeros((count, size, size), bool)
    _parse(network, _new_state(size), edges)
    return edges


def explore(
    network: MoveNetwork, gold: Flags, starts: Ints, obeys: bool = False
) -> tuple[Contests, Flags]:
    """A contest at each step of the parser's own path, or if it `obeys` of the oracle's.

    `gold`, and the edges that are made, are [word of any sentence, head within its sentence].
    """
    sizes = np.diff(starts)
    steps = int((2 * sizes**2 + sizes).sum())
    contests, made = new_contests(steps, PROBES, MOVES * steps), np.zeros(gold.shape, bool)
    _explore(network, _new_state(int(sizes.max())), gold, starts, int(obeys), contests, made)
    return contests, made


def _new_state(size: int) -> State:
    shapes = 4, (size + 1, 5), PROBES
    now, words, view = (np.empty(shape, np.int64) for shape in shapes)
    return State(now, words, view, np.empty(MOVES, np.float32))


@kernel
def _parse(network: MoveNetwork, state: State, edges: Flags) -> None:
    size = edges.shape[1]
    for sentence in range(len(edges)):
        _start(state, size)
        while state.now[_FRONT] < size:
            _observe(state, sentence * size, edges[sentence], state.seen)
            _apply(state, _best(network, state, edges[sentence], state.seen), edges[sentence])


@kernel
def _explore(
    network: MoveNetwork,
    state: State,
    gold: Flags,
    starts: Ints,
    obeys: int,
    contests: Contests,
    made: Flags,
) -> None:
    for sentence in range(len(starts) - 1):
        first, edges = starts[sentence], made[starts[sentence] :]
        _start(state, starts[sentence + 1] - first)
        while state.now[_FRONT] < state.now[_SIZE]:
            view, right = add_view(contests), _oracle(state, edges, gold[first:])
            _observe(state, first, edges, contests.views[view])
            open_contest(contests)
            for move in range(MOVES):
                if _is_legal(state, move, edges):
                    add_option(contests, move == right)
                    add_move(contests, view, move)
            chosen = right if obeys else _best(network, state, edges, contests.views[view])
            _apply(state, chosen, edges)


def _oracle(state: State, edges: Flags, gold: Flags) -> int:
    """In any state, a move that puts no gold edge out of reach. It reduces as early as it can."""
    front, focus = state.now[_FRONT], state.now[_FOCUS]
    if gold[front, front] and not edges[front, front]:
        return TOP
    if focus == NONE:
        return SHIFT
    if gold[focus, front] and not edges[focus, front]:
        return LEFT_EDGE
    if gold[front, focus] and not edges[front, focus]:
        return RIGHT_EDGE
    later = front + 1
    while later < state.now[_SIZE] and not (gold[focus, later] or gold[later, focus]):
        later += 1
    if later == state.now[_SIZE]:
        return REDUCE
    earlier = state.words[focus, _BEFORE]
    while earlier != NONE and not (gold[front, earlier] or gold[earlier, front]):
        earlier = state.words[earlier, _BEFORE]
    return SHIFT if earlier == NONE else PASS


def _is_legal(state: State, move: int, edges: Flags) -> bool:
    front, focus = state.now[_FRONT], state.now[_FOCUS]
    if move == TOP:
        return not edges[front, front]
    if move == SHIFT or focus == NONE:
        return move == SHIFT
    if move == LEFT_EDGE:
        return not edges[focus, front]
    return move != RIGHT_EDGE or not edges[front, focus]


def _best(network: MoveNetwork, state: State, edges: Flags, view: Ints) -> int:
    judge_by_network(network, view, state.scores, view)
    best = SHIFT
    for move in range(1, MOVES):
        if _is_legal(state, move, edges) and bounded(state.scores[move]) > bounded(
            state.scores[best]
        ):
            best = move
    return best


def _start(state: State, size: int) -> None:
    for word in range(NONE, size):
        row = state.words[word]
        row[_BEFORE], row[_HEAD], row[_DEPENDENT] = max(word - 1, NONE), NONE, NONE
        row[_HEADS] = row[_DEPENDENTS] = 0
    now = state.now
    now[_FRONT], now[_FOCUS], now[_PASSED], now[_SIZE] = 0, NONE, 0, size


def _apply(state: State, move: int, edges: Flags) -> None:
    now, words = state.now, state.words
    front, focus = now[_FRONT], now[_FOCUS]
    if move == SHIFT:
        now[_FOCUS], now[_FRONT], now[_PASSED] = front, front + 1, front + 1
    elif move == PASS:
        now[_FOCUS], now[_PASSED] = words[focus, _BEFORE], focus
    elif move == REDUCE:
        now[_FOCUS] = words[now[_PASSED], _BEFORE] = words[focus, _BEFORE]
    else:
        dependent = focus if move == LEFT_EDGE else front
        head = focus if move == RIGHT_EDGE else front
        edges[dependent, head] = True
        words[dependent, _HEAD], words[head, _DEPENDENT] = head, dependent
        words[dependent, _HEADS] += 1
        words[head, _DEPENDENTS] += 1


def _observe(state: State, offset: int, edges: Flags, view: Ints) -> None:
    front, focus, words = state.now[_FRONT], state.now[_FOCUS], state.words
    view[0], view[1], view[2] = front, focus, words[focus, _BEFORE]
    view[3] = front + 1 if front + 1 < state.now[_SIZE] else NONE
    view[4], view[5] = words[front, _HEAD], words[front, _DEPENDENT]
    view[6], view[7] = words[focus, _HEAD], words[focus, _DEPENDENT]
    for slot in range(SLOTS):
        view[slot] += offset if view[slot] != NONE else 0
    view[8], view[9] = count_class(words[front, _HEADS]), count_class(words[front, _DEPENDENTS])
    view[10], view[11] = count_class(words[focus, _HEADS]), count_class(words[focus, _DEPENDENTS])
    view[12] = distance_class(front - focus) if focus != NONE else NONE
    view[13] = edges[focus, front] + 2 * edges[front, focus] if focus != NONE else NONE
    view[14], view[15] = edges[front, front], state.now[_PASSED] != front
