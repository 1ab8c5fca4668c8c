"""The arc-eager, arc-standard and swap systems (Nivre 2008, 2009).

A state is never changed. Its stack and buffer are linked lists of cells, which it shares with the
state before it, so a move takes constant time and a beam copies nothing (Goldberg et al. 2013).

There is no root token: parsing ends with one word on the stack, which is the root. If arc-eager
runs out of input first, it puts headless words back (Nivre and Fernández-González 2014).
"""

from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Array, Ints

ARC_EAGER, ARC_STANDARD, ARC_SWAP = range(3)

MOVE_NAMES = ("shift", "left-arc", "right-arc", "reduce", "swap", "unshift")
SHIFT, LEFT_ARC, RIGHT_ARC, REDUCE, SWAP, UNSHIFT = range(len(MOVE_NAMES))
MOVES = len(MOVE_NAMES)
WAIT = MOVES  # of a finished state, while others in its beam go on
SWAPS_A_WORD = 8  # at most, on average, which keeps swap linear

# A cell's columns. LINK is the rest of its list, and for an attached word that is its head.
# LEFTMOST and RIGHTMOST are the cells of its outermost dependents, and LEFTS and RIGHTS count them.
WORD, LINK, LEFTMOST, RIGHTMOST, LEFTS, RIGHTS, LABEL = range(7)
NIL = 0  # the cell of no word. It leads only to itself.
NONE = -1  # the word of NIL, and the label of a word that has no head

# A state's columns. ATTACHED is the cell of the word that its move gave a head, or NIL.
STACK, BUFFER, PREVIOUS, MOVE, ATTACHED, SPARE_SWAPS, HAS_UNSHIFTED = range(7)


class Machine(NamedTuple):
    """Room for one sentence's states. State s owns cells 2s and 2s + 1."""

    system: int
    states: Array
    cells: Array


def most_moves(system: int, size: int) -> int:
    return size * (4, 2, 2 + 2 * SWAPS_A_WORD)[system]


def new_machine(system: int, size: int, width: int = 1) -> Machine:
    """For sentences of at most `size` words, with `width` states at each step."""
    count = 1 + most_moves(system, size) * width
    return Machine(
        system, np.empty((count, 7), np.int32), np.empty((2 * count + size, 7), np.int32)
    )


def start(machine: Machine, size: int) -> None:
    """Make state 0, in which every word is in the buffer."""
    cells, first = machine.cells, len(machine.cells) - size
    _blank(cells[NIL], NONE, NIL)
    for word in range(size):
        _blank(cells[first + word], word, first + word + 1 if word + 1 < size else NIL)
    state = machine.states[0]
    state[STACK], state[BUFFER], state[ATTACHED] = NIL, first, NIL
    state[SPARE_SWAPS], state[HAS_UNSHIFTED] = SWAPS_A_WORD * size, 0


def is_final(machine: Machine, state: int) -> bool:
    stack, buffer = machine.states[state, STACK], machine.states[state, BUFFER]
    return bool(buffer == NIL and machine.cells[stack, LINK] == NIL)


def legal_moves(machine: Machine, state: int) -> int:
    """As bits. There are none in a final state, and some in any other."""
    now, cells = machine.states[state], machine.cells
    top, has_input = now[STACK], now[BUFFER] != NIL
    second = cells[top, LINK]
    if machine.system == ARC_EAGER:
        has_head, has_pair = cells[top, LABEL] != NONE, has_input and top != NIL
        return int(
            (has_input and (top == NIL or not now[HAS_UNSHIFTED])) << SHIFT
            | (has_pair and not has_head) << LEFT_ARC
            | has_pair << RIGHT_ARC
            | has_head << REDUCE
            | (not has_input and not has_head and second != NIL) << UNSHIFT
        )
    has_pair, is_in_order = second != NIL, cells[second, WORD] < cells[top, WORD]
    may_swap = machine.system == ARC_SWAP and now[SPARE_SWAPS] > 0
    return int(
        has_input << SHIFT
        | has_pair << LEFT_ARC
        | has_pair << RIGHT_ARC
        | (has_pair and is_in_order and may_swap) << SWAP
    )


def apply(machine: Machine, state: int, move: int, label: int, new: int) -> None:
    """Make the state `new` by a legal move."""
    cells, after = machine.cells, machine.states[new]
    _assign(after, machine.states[state])
    after[PREVIOUS], after[MOVE], after[ATTACHED] = state, move, NIL
    top, front, one, other = after[STACK], after[BUFFER], 2 * new, 2 * new + 1
    second = cells[top, LINK]
    if move == SHIFT:
        after[STACK], after[BUFFER] = _copy(cells, front, one, top), cells[front, LINK]
    elif move == REDUCE:
        after[STACK] = _copy(cells, second, one, cells[second, LINK])
        cells[one, RIGHTMOST] = top  # which may have gained dependents on the stack
    elif move == SWAP:
        after[STACK] = _copy(cells, top, one, cells[second, LINK])
        after[BUFFER] = _copy(cells, second, other, front)
        after[SPARE_SWAPS] -= 1
    elif move == UNSHIFT:
        after[STACK], after[BUFFER], after[HAS_UNSHIFTED] = second, _copy(cells, top, one, NIL), 1
    elif move != WAIT:
        _add_arc(machine, after, label, one, other)


def read_tree(machine: Machine, state: int, heads: Ints, labels: Ints) -> None:
    """The arcs made up to a state. A word without a head is its own."""
    for word in range(len(heads)):
        heads[word], labels[word] = word, NONE
    while state:
        cell = machine.cells[machine.states[state, ATTACHED]]
        if cell[WORD] != NONE:
            heads[cell[WORD]], labels[cell[WORD]] = machine.cells[cell[LINK], WORD], cell[LABEL]
        state = machine.states[state, PREVIOUS]


def _add_arc(machine: Machine, state: Array, label: int, dependent: int, head: int) -> None:
    """`dependent` and `head` are free cells, for the two words as they will be."""
    cells, is_eager, is_left = machine.cells, machine.system == ARC_EAGER, state[MOVE] == LEFT_ARC
    left = state[STACK] if is_eager else cells[state[STACK], LINK]
    right = state[BUFFER] if is_eager else state[STACK]
    _copy(cells, right if is_left else left, head, cells[left, LINK])
    _copy(cells, left if is_left else right, dependent, head)
    cells[dependent, LABEL], state[ATTACHED] = label, dependent
    cells[head, LEFTMOST if is_left else RIGHTMOST] = dependent
    cells[head, LEFTS if is_left else RIGHTS] += 1
    if not is_eager:
        state[STACK] = head
    elif is_left:
        cells[head, LINK] = cells[right, LINK]
        state[STACK], state[BUFFER] = cells[left, LINK], head
    else:
        state[STACK], state[BUFFER] = dependent, cells[right, LINK]


def _blank(cell: Array, word: int, link: int) -> None:
    cell[WORD], cell[LINK], cell[LABEL] = word, link, NONE
    cell[LEFTMOST] = cell[RIGHTMOST] = NIL
    cell[LEFTS] = cell[RIGHTS] = 0


def _copy(cells: Array, source: int, target: int, link: int) -> int:
    _assign(cells[target], cells[source])
    cells[target, LINK] = link
    return target


def _assign(target: Array, source: Array) -> None:
    for column in range(len(source)):
        target[column] = source[column]
