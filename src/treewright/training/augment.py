"""New trees from a few, by swapping subtrees (Shi, Livescu and Gimpel 2021)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from numpy.random import Generator

from treewright.document import NO_HEAD, Sentence
from treewright.tasks.task import Sample

_COLUMNS = ("forms", "lemmas", "upos", "xpos", "feats", "deprels")


class Subtree(NamedTuple):
    sentence: Sentence
    top: int
    start: int
    stop: int

    @property
    def role(self) -> tuple[str, bool]:
        """Subtrees with one relation, on one side of their heads, can stand for each other."""
        return self.sentence.deprels[self.top], self.sentence.heads[self.top] > self.top


class Swapper:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self._by_role: dict[tuple[str, bool], list[Subtree]] = defaultdict(list)
        for sample in samples:
            for subtree in subtrees(sample.sentence):
                self._by_role[subtree.role].append(subtree)

    def swapped(self, sentence: Sentence, random: Generator) -> Sentence:
        """A copy with one subtree replaced by another of its role, if it has any."""
        choices = [each for each in subtrees(sentence) if each.role in self._by_role]
        if not choices:
            return sentence
        old = choices[random.integers(len(choices))]
        donors = self._by_role[old.role]
        return _grafted(old, donors[random.integers(len(donors))])


def subtrees(sentence: Sentence) -> list[Subtree]:
    """Those without gaps, below the root of a whole tree, other than punctuation."""
    if NO_HEAD in sentence.heads:
        return []
    below = [[word] for word in range(len(sentence))]
    for word, head in enumerate(sentence.heads):
        while head:
            below[head - 1].append(word)
            head = sentence.heads[head - 1]
    return [
        Subtree(sentence, top, min(words), max(words) + 1)
        for top, words in enumerate(below)
        if sentence.heads[top]
        and sentence.deprels[top] != "punct"
        and max(words) - min(words) + 1 == len(words)
    ]


def _grafted(old: Subtree, new: Subtree) -> Sentence:
    host, donor = old.sentence, new.sentence

    def spliced[Cell](ours: list[Cell], theirs: list[Cell]) -> list[Cell]:
        return ours[: old.start] + theirs[new.start : new.stop] + ours[old.stop :]

    growth = (new.stop - new.start) - (old.stop - old.start)
    host_heads = [head + growth if head > old.stop else head for head in host.heads]
    donor_heads = [head - new.start + old.start for head in donor.heads]
    donor_heads[new.top] = host_heads[old.top]
    result = Sentence.from_words(spliced(host.forms, donor.forms))
    for column in _COLUMNS:
        setattr(result, column, spliced(getattr(host, column), getattr(donor, column)))
    result.heads = spliced(host_heads, donor_heads)
    return result
