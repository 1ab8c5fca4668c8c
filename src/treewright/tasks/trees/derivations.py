"""How a transition parser came to its tree, step by step."""

from collections.abc import Sequence
from itertools import pairwise

from treewright.algorithms.transitions import systems
from treewright.algorithms.transitions.systems import LINK, NIL, WORD, Machine
from treewright.document import Step
from treewright.tasks.trees.relations import LIFTED

SHOWN = 5  # words of the stack, and of the buffer


def transition_steps(machine: Machine, final: int, labels: Sequence[str]) -> list[Step]:
    """`labels` has each word's label as the parser knows it, before any arc is lowered."""

    def ids(cell: int) -> list[int]:
        found: list[int] = []
        while cell != NIL and len(found) < SHOWN:
            found.append(int(machine.cells[cell, WORD]) + 1)
            cell = machine.cells[cell, LINK]
        return found

    steps, state = [], final
    while state:
        after = machine.states[state]
        state = after[systems.PREVIOUS]
        if after[systems.MOVE] != systems.WAIT:
            pair, before = ids(after[systems.ATTACHED]), machine.states[state]
            steps.append(
                Step(
                    systems.MOVE_NAMES[after[systems.MOVE]],
                    ids(before[systems.STACK])[::-1],
                    ids(before[systems.BUFFER]),
                    _arc(pair[1], pair[0], labels) if pair else None,
                )
            )
    return steps[::-1]


def easy_first_steps(heads: list[int], order: list[int], labels: Sequence[str]) -> list[Step]:
    """The words without heads are shown as a stack and a buffer that meet at the joined pair."""
    ids = range(1, len(heads) + 1)
    before, after = dict(pairwise(reversed(ids))), dict(pairwise(ids))

    def onward(word: int | None, links: dict[int, int]) -> list[int]:
        found: list[int] = []
        while word and len(found) < SHOWN:
            found.append(word)
            word = links.get(word)
        return found

    steps = []
    for dependent, head in ((word + 1, heads[word] + 1) for word in order):
        steps.append(
            Step(
                systems.MOVE_NAMES[systems.LEFT_ARC if dependent < head else systems.RIGHT_ARC],
                onward(min(dependent, head), before)[::-1],
                onward(max(dependent, head), after),
                _arc(head, dependent, labels),
            )
        )
        left, right = before.get(dependent, 0), after.get(dependent, 0)
        after[left], before[right] = right, left
    return steps


def _arc(head: int, dependent: int, labels: Sequence[str]) -> tuple[int, int, str]:
    return head, dependent, labels[dependent - 1].replace(LIFTED, "↑")
