"""What makes a column of heads a tree."""

from collections.abc import Iterator
from operator import itemgetter

from treewright.document.sentence import NO_HEAD


def tree_faults(heads: list[int], allow_multiple_roots: bool = False) -> Iterator[tuple[int, str]]:
    """The index of each word that breaks the tree, with the cause. Missing heads are no fault."""
    size = len(heads)
    if heads.count(0) > 1 and not allow_multiple_roots:
        first, *others = (index for index, head in enumerate(heads) if head == 0)
        for index in others:
            yield index, f"a second root: word {first + 1} already has head 0"
    if _all_lead_up(heads):
        return
    reached_from = [-1] * size
    for start, head in enumerate(heads):
        if head > size:
            yield start, f"head {head} is out of range: the sentence has {size} words"
        word = start
        while 0 <= word < size and reached_from[word] < 0:
            reached_from[word] = start
            word = heads[word] - 1 if heads[word] != NO_HEAD else -1
        if 0 <= word < size and reached_from[word] == start:
            cycle = [word + 1, heads[word]]
            while cycle[-1] != cycle[0]:
                cycle.append(heads[cycle[-1] - 1])
            yield word, f"the heads form a cycle: {' -> '.join(map(str, cycle))}"


def _all_lead_up(heads: list[int]) -> bool:
    """A quick proof of no cycle. Each round doubles how far above it a word has looked."""
    if max(heads, default=0) > len(heads):
        return False
    above = (0, *heads, 0)  # NO_HEAD finds the last
    for _ in range(len(heads).bit_length()):
        if not any(above := itemgetter(*above)(above)):
            return True
    return False
