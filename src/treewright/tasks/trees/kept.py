"""The heads and relations that a user supplies, which a tree is to be built around."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from treewright.algorithms.arrays import Array, Flags, Ints
from treewright.document import BLANK, NO_HEAD, Sentence
from treewright.document.trees import tree_faults
from treewright.tasks.task import MASKED, Sample
from treewright.tasks.trees.relations import Relations

TREE_LAYERS = frozenset(("heads", "deprels"))


class Kept(NamedTuple):
    """Of equally long sentences, as [sentence, word]. A head is an index, or MASKED."""

    heads: Ints
    names: Array
    labels: Ints  # with one more axis: the relation's number below a head, and as the root
    may_be_root: Flags

    @classmethod
    def of(cls, sentences: Sequence[Sentence], parser: Relations) -> Self:
        ids = np.array([each.heads for each in sentences])
        words, names = np.arange(ids.shape[1]), np.array([s.deprels for s in sentences], object)
        labels = np.array([[*map(parser.numbers_of, row)] for row in names])
        heads = np.select([ids == NO_HEAD, ids == 0], [MASKED, words], ids - 1)
        below, as_root = (labels != MASKED).transpose(2, 0, 1)
        # A relation that the model lacks is a dependent's, unless the user says otherwise.
        as_root |= ~below & ((names == "root") | ((ids == 0) & (names != BLANK)))
        return cls(
            np.where(as_root & ~below, words, heads), names, labels, as_root | (names == BLANK)
        )

    @classmethod
    def if_any(cls, samples: Sequence[Sample], parser: Relations) -> Self | None:
        if all(sample.layers.isdisjoint(TREE_LAYERS) for sample in samples):
            return None
        return cls.of([sample.sentence for sample in samples], parser)

    def labels_under(self, heads: Ints) -> Ints:
        is_root = heads == np.arange(heads.shape[1])
        return np.where(is_root, self.labels[..., 1], self.labels[..., 0])


def contradictions(sentence: Sentence, parser: Relations) -> Iterator[tuple[int, str]]:
    """The index of each word whose annotation no tree can have, with the cause."""
    kept, ids = Kept.of([sentence], parser), sentence.heads[:]
    [heads], [may_be_root] = kept.heads.tolist(), kept.may_be_root.tolist()
    for word, (id, label) in enumerate(zip(sentence.heads, sentence.deprels)):
        if id == 0 and not may_be_root[word]:
            yield word, f"the head is 0, but {label} is no relation of a root"
        elif heads[word] == word and id in (0, NO_HEAD):
            ids[word] = 0
        elif heads[word] == word and id != word + 1:
            yield word, f"the relation is {label}, but the head is {id} and not 0"
    yield from tree_faults(ids)
    free = [word for word, id in enumerate(ids) if id == NO_HEAD]
    if free and 0 not in ids and not any(may_be_root[word] for word in free):
        yield free[0], "no word can be the root: each has a head, or the relation of a dependent"


def grafted(kept: list[int], may_be_root: list[bool], predicted: list[int]) -> list[int]:
    """A tree of all the kept arcs, and of the predicted ones that then make no cycle."""
    above = [word if head == MASKED else head for word, head in enumerate(kept)]

    def top_of(word: int) -> int:
        while above[word] != word:
            above[word] = above[above[word]]
            word = above[word]
        return word

    free = [word for word, head in enumerate(kept) if head == MASKED]
    liked = top_of(next(word for word, head in enumerate(predicted) if head == word))
    given = [word for word, head in enumerate(kept) if head == word]
    root = next(iter(given or (word for word in (liked, *free) if may_be_root[word])))
    heads = kept[:]
    for word in free:
        fits = word != root and top_of(predicted[word]) != word
        heads[word] = above[word] = predicted[word] if fits else root
    return heads


def restore_names(samples: Sequence[Sample], kept: Kept) -> None:
    """A kept relation may be one that the model lacks."""
    for (sentence, _), names in zip(samples, kept.names.tolist()):
        sentence.deprels = [
            new if old == BLANK else old for old, new in zip(names, sentence.deprels)
        ]
