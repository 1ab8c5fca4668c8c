"""The states that a learner trains on, and what it should have done in them."""

from typing import Any

import numpy as np

from treewright.algorithms.arrays import Ints
from treewright.algorithms.contests import (
    Contests,
    add_move,
    add_option,
    add_view,
    new_contests,
    open_contest,
)
from treewright.algorithms.kernels import kernel
from treewright.algorithms.transitions.oracles import HEAD, RELATION, eager_cost, gold_move
from treewright.algorithms.transitions.search import Judge, Search, advance, all_final, begin
from treewright.algorithms.transitions.systems import (
    ARC_EAGER,
    ATTACHED,
    LABEL,
    MOVE,
    MOVES,
    PREVIOUS,
    WAIT,
    WORD,
    apply,
    is_final,
    legal_moves,
    most_moves,
    read_tree,
)
from treewright.algorithms.transitions.views import observe


def gold_derivations(search: Search, gold: Ints) -> tuple[Ints, Ints, Ints]:
    """Follow the static oracle. Gives the view at each choice, its move and label, and the heads.

    `gold` has a row for each of the observer's words. A move that makes no arc has the label NONE.
    """
    room = most_moves(search.machine.system, len(gold))
    views, choices = np.empty((room, len(search.seen)), np.int64), np.empty((room, 2), np.int64)
    trees, count = np.empty((2, len(gold)), np.int64), np.zeros(1, np.int64)
    _derive(search, gold, views, choices, trees, count)
    return views[: count[0]], choices[: count[0]], trees[0]


def explore(search: Search, judge: Judge, tables: Any, gold: Ints) -> Contests:
    """A contest between the moves at each step, and with a beam, between whole derivations too.

    Sentences whose first head is negative are skipped.
    """
    steps, width = most_moves(search.machine.system, len(gold)), len(search.picks)
    room = steps if width == 1 else steps * (width + 2)
    contests = new_contests(room, len(search.seen), MOVES * room)
    _explore(search, judge, tables, gold, contests, np.empty(len(search.totals), np.int64))
    return contests


@kernel
def _derive(
    search: Search, gold: Ints, views: Ints, choices: Ints, trees: Ints, count: Ints
) -> None:
    machine, edges = search.machine, search.observer.edges
    for sentence in range(len(edges) - 1):
        state, words = begin(search, sentence), slice(edges[sentence], edges[sentence + 1])
        while not is_final(machine, state):
            legal = legal_moves(machine, state)
            move = gold_move(machine, state, gold[words])
            apply(machine, state, move, 0, state + 1)
            attached = machine.cells[machine.states[state + 1, ATTACHED]]
            if attached[WORD] >= 0:
                attached[LABEL] = gold[edges[sentence] + attached[WORD], RELATION]
            if legal & (legal - 1):
                observe(search.observer, sentence, machine, state, views[count[0]])
                choices[count[0], 0], choices[count[0], 1] = move, attached[LABEL]
                count[0] += 1
            state += 1
        read_tree(machine, state, trees[0, words], trees[1, words])


@kernel
def _explore(
    search: Search, judge: Judge, tables: Any, gold: Ints, contests: Contests, view_of: Ints
) -> None:
    edges = search.observer.edges
    for sentence in range(len(edges) - 1):
        tree = gold[edges[sentence] : edges[sentence + 1]]
        if tree[0, HEAD] >= 0:
            _contest_moves(search, judge, tables, sentence, tree, contests)
            if len(search.picks) > 1:
                _contest_derivations(search, judge, tables, sentence, tree, contests, view_of)


def _contest_moves(
    search: Search, judge: Judge, tables: Any, sentence: int, gold: Ints, contests: Contests
) -> None:
    """With a dynamic oracle the parser follows its own moves, and learns to recover from them."""
    machine, state = search.machine, begin(search, sentence)
    is_dynamic = machine.system == ARC_EAGER
    while not is_final(machine, state):
        legal = legal_moves(machine, state)
        chosen = right = gold_move(machine, state, gold)
        if legal & (legal - 1):
            view = add_view(contests)
            observe(search.observer, sentence, machine, state, contests.views[view])
            least = eager_cost(machine, state, right, gold) if is_dynamic else 0
            if is_dynamic:
                judge(tables, contests.views[view], search.scores, search.labels)
            open_contest(contests)
            for move in range(MOVES):
                if legal >> move & 1:
                    is_cheap = is_dynamic and eager_cost(machine, state, move, gold) == least
                    add_option(contests, is_cheap or move == right)
                    add_move(contests, view, move)
                    if is_dynamic and search.scores[move] > search.scores[chosen]:
                        chosen = move
        apply(machine, state, chosen, 0, state + 1)
        state += 1


def _contest_derivations(
    search: Search,
    judge: Judge,
    tables: Any,
    sentence: int,
    gold: Ints,
    contests: Contests,
    view_of: Ints,
) -> None:
    """Global normalization over the beam (Andor et al. 2016).

    When the gold derivation falls out, the search starts again from it (Daumé and Marcu 2005).
    """
    machine, states = search.machine, search.machine.states
    first = origin = right = begin(search, sentence)
    stop, view_of[0] = 1, -1
    while not is_final(machine, origin):
        first, stop = stop, advance(search, judge, tables, sentence, first, stop)
        before, move, right = right, gold_move(machine, right, gold), first
        while right < stop and (states[right, PREVIOUS], states[right, MOVE]) != (before, move):
            right += 1
        has_fallen = right == stop
        if has_fallen:
            apply(machine, before, move, 0, right)
            search.totals[right], stop = 0, stop + 1
        for state in range(first, stop):
            view_of[state] = -1
        if has_fallen or all_final(machine, first, stop):
            open_contest(contests)
            for state in range(first, stop):
                add_option(contests, state == right)
                _add_path(search, sentence, origin, state, contests, view_of)
            first, stop, origin = right, right + 1, right


def _add_path(
    search: Search, sentence: int, origin: int, state: int, contests: Contests, view_of: Ints
) -> None:
    while state != origin:
        move, state = search.machine.states[state, MOVE], search.machine.states[state, PREVIOUS]
        if move != WAIT:
            if view_of[state] < 0:
                view_of[state] = view = add_view(contests)
                observe(search.observer, sentence, search.machine, state, contests.views[view])
            add_move(contests, view_of[state], move)
