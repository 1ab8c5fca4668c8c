"""The pseudo-projective transform (Nivre and Nilsson 2005), with their Head encoding.

Heads are indexes, and the root is its own head. A negative head is unknown, and is left alone.
"""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from heapq import heappop, heappush

_FARTHEST = 200  # words that a search visits, which keeps a huge sentence linear


def lifted(heads: Sequence[int]) -> list[int]:
    """Move each crossing arc up to its head's head, shortest first, until none crosses."""
    heads, children = list(heads), children_of(heads)
    below, order = [1 << word for word in range(len(heads))], top_down(heads, children)  # as bits
    for word in reversed(order):
        if 0 <= heads[word] != word:
            below[heads[word]] |= below[word]
    unsure = sum(below[word] for word in order if heads[word] < 0)  # these might be below any word
    waiting: list[tuple[int, int]] = []
    known: set[int] = set()

    def note_crossing(words: Iterable[int]) -> None:
        """Those whose arcs span a word that is not below their head, and that can be lifted."""
        for word in words:
            head = heads[word]
            can_lift = head >= 0 and 0 <= heads[head] != head and word not in known
            if can_lift and abs((1 << word) - (1 << head)) & ~(below[head] | unsure):
                known.add(word)
                heappush(waiting, (abs(head - word), word))

    note_crossing(range(len(heads)))
    while waiting:  # a lift changes what is below the old head alone
        _, word = heappop(waiting)
        known.remove(word)
        old, heads[word] = heads[word], heads[heads[word]]
        children[old].remove(word)
        children[heads[word]].append(word)
        below[old] &= ~below[word]
        note_crossing([word, *children[old]])
    return heads


def lowered(heads: Sequence[int], labels: Sequence[str], sought: Mapping[int, str]) -> list[int]:
    """Move each word in `sought` down, to the nearest word that has the label sought for it.

    The search is breadth first from the word's head, and never enters the word's own subtree.
    """
    heads, children = list(heads), children_of(heads)
    for word in top_down(heads, children):
        if word not in sought or heads[word] == word:
            continue
        queue = deque(children[heads[word]][:_FARTHEST])
        for _ in range(_FARTHEST):
            if not queue:
                break
            if (other := queue.popleft()) == word:
                continue
            if labels[other] == sought[word]:
                children[heads[word]].remove(word)
                children[other].append(word)
                heads[word] = other
                break
            queue += children[other][:_FARTHEST]
    return heads


def children_of(heads: Sequence[int]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in heads]
    for word, head in enumerate(heads):
        if 0 <= head != word:
            children[head].append(word)
    return children


def projective_ranks(heads: Sequence[int]) -> list[int]:
    """Each word's place in the order that keeps each subtree together, and is otherwise theirs."""
    children, sizes, ranks = children_of(heads), [1] * len(heads), [0] * len(heads)
    order = top_down(heads, children)
    for word in reversed(order):
        sizes[word] += sum(sizes[child] for child in children[word])
    for word in order:  # until a word's turn, its rank is that of its subtree's first word
        place = ranks[word]
        for member in sorted([word, *children[word]]):
            ranks[member] = place
            place += 1 if member == word else sizes[member]
    return ranks


def top_down(heads: Sequence[int], children: list[list[int]]) -> list[int]:
    order = [word for word, head in enumerate(heads) if head < 0 or head == word]
    for word in order:
        order += children[word]
    return order
