"""Non-directional parsing (Goldberg and Elhadad 2010).

Of all neighbours among the words that have no head, the surest pair is joined first. A pair is
named by its left word. A tournament finds the best, so a sentence takes O(n log n).
"""

from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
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

MOVES = 2  # move 0 gives the left word a head, and move 1 the right word
SLOTS, PROBES = 8, 15

# A word's columns: its neighbours, its outermost dependents, and how many it has on each side.
_BEFORE, _AFTER, _LEFTMOST, _RIGHTMOST, _LEFTS, _RIGHTS = range(6)


class Pending(NamedTuple):
    """One sentence's words. The last row stands for NONE."""

    words: Ints
    heads: Ints
    views: Ints  # by pair
    scores: Floats  # [pair, move]
    winners: Ints  # a binary tree over the pairs' moves, each numbered as in `scores.flat`
    stale: Array  # the pairs that the last attachment changed


def parse(network: MoveNetwork, count: int, size: int) -> tuple[Ints, Ints]:
    """For equally long sentences: the heads, and the words in the order that they got them."""
    heads, order = np.empty((count, size), np.int64), np.empty((count, size - 1), np.int64)
    _parse(network, _new_pending(size), heads, order)
    return heads, order


def explore(network: MoveNetwork, gold: Ints, edges: Ints) -> Contests:
    """A contest between all attachments at each step, along the parser's own path.

    `gold` has the projective heads. Sentences whose first head is negative are skipped.
    """
    sizes = np.diff(edges)
    contests = new_contests(5 * len(gold), PROBES, int((sizes**2).sum()))
    longest = int(sizes.max())
    space = np.empty((2, longest), np.int64)
    _explore(network, _new_pending(longest), gold, edges, contests, space[0], space[1])
    return contests


def _new_pending(size: int) -> Pending:
    return Pending(
        np.empty((size + 1, 6), np.int64),
        np.empty(size, np.int64),
        np.empty((size, PROBES), np.int64),
        np.empty((size, MOVES), np.float32),
        np.empty(2 * MOVES * size, np.int64),
        np.empty(size, np.bool_),
    )


@kernel
def _parse(network: MoveNetwork, pending: Pending, heads: Ints, order: Ints) -> None:
    size = heads.shape[1]
    for sentence in range(len(heads)):
        _start(network, pending, sentence * size, size)
        for step in range(size - 1):
            order[sentence, step] = _attach_surest(network, pending, sentence * size)
        for word in range(size):
            heads[sentence, word] = pending.heads[word]


@kernel
def _explore(
    network: MoveNetwork,
    pending: Pending,
    gold: Ints,
    edges: Ints,
    contests: Contests,
    view_of: Ints,
    awaited: Ints,
) -> None:
    for sentence in range(len(edges) - 1):
        first, heads = edges[sentence], gold[edges[sentence] : edges[sentence + 1]]
        if heads[0] < 0:
            continue
        _start(network, pending, first, len(heads))
        for word in range(len(heads)):
            awaited[word] = 0
        for word in range(len(heads)):
            awaited[heads[word]] += 1  # the root awaits itself, and so is never ready
        for _ in range(len(heads) - 1):
            _contest(pending, heads, awaited, contests, view_of)
            awaited[heads[_attach_surest(network, pending, first)]] -= 1


def _contest(
    pending: Pending, gold: Ints, awaited: Ints, contests: Contests, view_of: Ints
) -> None:
    """An attachment is right if it loses no gold arc (Goldberg and Nivre 2013).

    The dependent must await no dependents of its own, and get its head unless that is lost.
    """
    open_contest(contests)
    for left in range(len(gold)):
        right = pending.words[left, _AFTER]
        if pending.heads[left] != left or right == NONE:
            continue
        if pending.stale[left]:
            view_of[left], pending.stale[left] = add_view(contests), False
            for probe in range(PROBES):
                contests.views[view_of[left], probe] = pending.views[left, probe]
        for move in range(MOVES):
            dependent, head = (right, left) if move else (left, right)
            wanted = gold[dependent]
            is_lost = pending.heads[wanted] != wanted
            add_option(contests, not awaited[dependent] and (wanted == head or is_lost))
            add_move(contests, view_of[left], move)


def _start(network: MoveNetwork, pending: Pending, first: int, size: int) -> None:
    for word in range(NONE, size):
        row = pending.words[word]
        row[_BEFORE] = max(word - 1, NONE)
        row[_AFTER] = word + 1 if 0 <= word < size - 1 else NONE
        row[_LEFTMOST] = row[_RIGHTMOST] = NONE
        row[_LEFTS] = row[_RIGHTS] = 0
    for node in range(len(pending.winners)):
        pending.winners[node] = NONE
    for word in range(size):
        pending.heads[word] = word
        _score(network, pending, first, word)


def _attach_surest(network: MoveNetwork, pending: Pending, first: int) -> int:
    """Returns the dependent."""
    words, left, move = pending.words, pending.winners[1] // MOVES, pending.winners[1] % MOVES
    right = words[left, _AFTER]
    dependent, head = (right, left) if move else (left, right)
    pending.heads[dependent] = head
    words[head, _RIGHTMOST if move else _LEFTMOST] = dependent
    words[head, _RIGHTS if move else _LEFTS] += 1
    before, after = words[dependent, _BEFORE], words[dependent, _AFTER]
    if before != NONE:
        words[before, _AFTER] = after
    if after != NONE:
        words[after, _BEFORE] = before
    before = words[head, _BEFORE]
    for pair in (dependent, words[before, _BEFORE], before, head, words[head, _AFTER]):
        if pair != NONE:
            _score(network, pending, first, pair)
    return int(dependent)


def _score(network: MoveNetwork, pending: Pending, first: int, left: int) -> None:
    """Score a pair's moves, or withdraw them if it is no pair."""
    exists = pending.heads[left] == left and pending.words[left, _AFTER] != NONE
    if exists:
        _observe(pending.words, first, left, pending.views[left])
        judge_by_network(network, pending.views[left], pending.scores[left], pending.heads)
        pending.stale[left] = True
    for move in range(MOVES):
        node = len(pending.winners) // 2 + left * MOVES + move
        pending.winners[node] = left * MOVES + move if exists else NONE
    while node > 1:
        node //= 2
        pending.winners[node] = _better(pending.scores, pending.winners[2 * node : 2 * node + 2])


def _better(scores: Floats, rivals: Ints) -> int:
    one, other = int(rivals[0]), int(rivals[1])
    if min(one, other) == NONE:
        return max(one, other)
    ours, theirs = scores[one // MOVES, one % MOVES], scores[other // MOVES, other % MOVES]
    return one if bounded(ours) >= bounded(theirs) else other


def _observe(words: Ints, first: int, left: int, view: Ints) -> None:
    right = words[left, _AFTER]
    before, after = words[left, _BEFORE], words[right, _AFTER]
    view[0], view[1], view[2], view[3] = left, right, before, after
    view[4], view[5] = words[left, _LEFTMOST], words[left, _RIGHTMOST]
    view[6], view[7] = words[right, _LEFTMOST], words[right, _RIGHTMOST]
    for slot in range(SLOTS):
        view[slot] += first if view[slot] != NONE else 0
    view[8], view[9] = count_class(words[left, _LEFTS]), count_class(words[left, _RIGHTS])
    view[10], view[11] = count_class(words[right, _LEFTS]), count_class(words[right, _RIGHTS])
    view[12] = distance_class(right - left)
    view[13] = distance_class(left - before) if before != NONE else NONE
    view[14] = distance_class(after - right) if after != NONE else NONE
