"""A phrase tree as a binary one, in which every word and every gap between two has one label.

A label is a *chain*: those of all the phrases over one span, from the outside in. A phrase's later
children are grouped to the right, in spans whose chain is empty.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from treewright.document import Bracket

CHAINED = "\t"  # no label of a file has one


class Gap(NamedTuple):
    """The span that divides after a word."""

    first: int
    last: int
    chain: str
    is_phrase: bool  # else it groups children. The whole sentence is a phrase, perhaps unlabelled.


def chains_of(brackets: Iterable[Bracket]) -> dict[tuple[int, int], str]:
    """By first and last word."""
    chains: dict[tuple[int, int], str] = {}
    for label, start, stop in brackets:
        outer = chains.get((start, stop - 1))
        chains[start, stop - 1] = outer + CHAINED + label if outer else label
    return chains


def binarized(brackets: Sequence[Bracket], size: int) -> tuple[list[str], list[Gap]]:
    """Each word's chain, and each gap's span."""
    chains = {(0, size - 1): ""} | chains_of(brackets)
    phrases = [span for span in reversed(chains) if span[0] < span[1]]
    opened: list[tuple[int, int]] = []
    gaps = []
    for word in range(size - 1):
        while phrases and phrases[-1][0] == word:
            opened.append(phrases.pop())
        first = word
        while opened[-1][1] == word:
            first = opened.pop()[0]
        is_phrase = first == opened[-1][0]
        gaps.append(Gap(first, opened[-1][1], chains[opened[-1]] * is_phrase, is_phrase))
    return [chains.get((word, word), "") for word in range(size)], gaps


def brackets_of(spans: Iterable[tuple[int, int, str]]) -> list[Bracket]:
    """From distinct spans, each as its first word, last word and chain."""
    return [
        Bracket(label, first, 1 - negated)
        for first, negated, chain in sorted((a, -b, chain) for a, b, chain in spans if chain)
        for label in chain.split(CHAINED)
    ]
