"""Which moves lead to a gold tree.

A gold tree is [word, column]. In HEAD, the root is its own head. RANK is the word's place in the
projective order, and PART names its largest subtree that can be built without swapping.
"""

from collections.abc import Sequence

import numpy as np

from treewright.algorithms.arrays import Ints
from treewright.algorithms.lifting import children_of, projective_ranks
from treewright.algorithms.transitions.systems import (
    ARC_EAGER,
    BUFFER,
    HAS_UNSHIFTED,
    LABEL,
    LEFT_ARC,
    LEFTS,
    LINK,
    NIL,
    NONE,
    REDUCE,
    RIGHT_ARC,
    RIGHTS,
    SHIFT,
    STACK,
    SWAP,
    UNSHIFT,
    WAIT,
    WORD,
    Machine,
    is_final,
    legal_moves,
)

HEAD, RELATION, CHILDREN, RANK, PART = range(5)


def gold_tree(heads: Sequence[int], relations: Sequence[int]) -> Ints:
    counts, ranks = [*map(len, children_of(heads))], projective_ranks(heads)
    return np.array([heads, relations, counts, ranks, _parts(heads, counts)]).T.copy()


def _parts(heads: Sequence[int], counts: list[int]) -> list[int]:
    """For each word, the top of its maximal projective component."""
    missing, stack, attached = counts[:], [], []
    for word in range(len(heads)):
        stack.append(word)
        while len(stack) > 1:
            left, right = stack[-2:]
            dependent, head = (left, right) if heads[left] == right else (right, left)
            if heads[dependent] != head or missing[dependent]:
                break
            missing[head] -= 1
            stack[-2:] = [head]
            attached.append(dependent)
    parts = list(range(len(heads)))
    for word in reversed(attached):
        parts[word] = parts[heads[word]]
    return parts


def gold_move(machine: Machine, state: int, gold: Ints) -> int:
    """The static oracle. It reduces and swaps as late as it can (Nivre, Kuhlmann and Hall 2009).

    Where the system cannot build the tree, the move is still legal.
    """
    if is_final(machine, state):
        return WAIT
    cells, legal = machine.cells, legal_moves(machine, state)
    top, front = cells[machine.states[state, STACK]], cells[machine.states[state, BUFFER], WORD]
    if machine.system == ARC_EAGER:
        best, least = UNSHIFT, len(gold) + 1
        for move in (LEFT_ARC, RIGHT_ARC, SHIFT, REDUCE):
            cost = eager_cost(machine, state, move, gold) if legal >> move & 1 else least
            if cost < least:
                best, least = move, cost
        return best
    if not legal >> LEFT_ARC & 1:
        return SHIFT
    second = cells[top[LINK]]
    ours, theirs = gold[top[WORD]], gold[second[WORD]]
    if theirs[HEAD] == top[WORD] and theirs[CHILDREN] == second[LEFTS] + second[RIGHTS]:
        return LEFT_ARC
    if ours[HEAD] == second[WORD] and ours[CHILDREN] == top[LEFTS] + top[RIGHTS]:
        return RIGHT_ARC
    can_wait = front != NONE and gold[front, PART] == ours[PART]
    if legal >> SWAP & 1 and ours[RANK] < theirs[RANK] and not can_wait:
        return SWAP
    return SHIFT if front != NONE else RIGHT_ARC


def eager_cost(machine: Machine, state: int, move: int, gold: Ints) -> int:
    """The dynamic oracle: how many arcs of a projective tree a legal move puts out of reach.

    As in Goldberg and Nivre (2012), this counts up to the end of the input, with the root's arc
    kept as long as it has no head. Unshifting may still win some back.
    """
    now, cells = machine.states[state], machine.cells
    top, front = cells[now[STACK], WORD], cells[now[BUFFER], WORD]
    if front == NONE:
        return 0
    stop, cost = front + 1 if now[HAS_UNSHIFTED] else len(gold), 0
    if move in (LEFT_ARC, REDUCE):  # the top leaves the stack
        for word in range(front, stop):
            cost += gold[word, HEAD] == top
        head = gold[top, HEAD]
        return int(cost + (move == LEFT_ARC and (head == top or front < head < stop)))
    head, cell = gold[front, HEAD], now[STACK]
    while cell != NIL:  # the front goes onto the stack
        word = cells[cell, WORD]
        cost += cells[cell, LABEL] == NONE and gold[word, HEAD] == front
        cost += word == head and not (move == RIGHT_ARC and word == top)
        cell = cells[cell, LINK]
    return int(cost + (move == RIGHT_ARC and front <= head < stop))
