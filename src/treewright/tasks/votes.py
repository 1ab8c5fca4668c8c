"""One analysis of a sentence from several, by weighted votes."""

from collections.abc import Iterable, Sequence

import numpy as np

from treewright.algorithms.arrays import Array
from treewright.algorithms.cky import best_splits
from treewright.algorithms.voting import voted_tree
from treewright.document import BLANK, NO_HEAD, Bracket, Sentence
from treewright.document.layers import BASIC_LAYERS
from treewright.errors import InputError
from treewright.tasks.phrases.binary import brackets_of, chains_of

LONGEST = 2000  # words in a sentence, whose votes take quadratic room


def voted(versions: Sequence[Sentence], votes: Array) -> Sentence:
    """It has the kinds of tree that the first version has, and that one's tags and lemmas."""
    first = versions[0]
    if len(first) > LONGEST:
        raise InputError(
            f"the sentence {first.text[:40]!r}… has {len(first):,} words, over an ensemble's "
            f"limit of {LONGEST:,}"
        )
    result = first.without_analysis(BASIC_LAYERS)
    if NO_HEAD not in first.heads:
        _vote_on_arcs(result, versions, votes)
    if first.brackets is not None:
        result.brackets = _voted_brackets(versions, votes)
    return result


def _vote_on_arcs(result: Sentence, versions: Sequence[Sentence], votes: Array) -> None:
    """An arc's label is voted on by those who have the arc."""
    if any(each.heads != result.heads for each in versions):
        ids, words = np.array([each.heads for each in versions]), np.arange(len(result))
        heads = voted_tree(np.where(ids, ids - 1, words), votes)
        result.heads = ((heads + 1) * (heads != words)).tolist()
    arcs = zip(*(zip(each.heads, each.deprels) for each in versions))
    for word, (head, proposed) in enumerate(zip(result.heads, arcs)):
        if proposed.count(proposed[0]) < len(proposed):
            labels = (label if theirs == head else BLANK for theirs, label in proposed)
            result.deprels[word] = _winner(labels, votes)


def _voted_brackets(versions: Sequence[Sentence], votes: Array) -> list[Bracket]:
    """A span scores the votes for it less those against. The best tree's winning spans are kept."""
    size, trees = len(versions[0]), [chains_of(each.brackets or ()) for each in versions]
    margins = np.full((size, size), -votes.sum(), np.float32)
    for tree, weight in zip(trees, votes):
        for span in tree:
            margins[span] += 2 * weight
    splits = best_splits(margins.clip(min=0)[None])[0].tolist()
    return brackets_of(
        (first, last, _winner((tree.get((first, last), BLANK) for tree in trees), votes))
        for first, last in (*zip(range(size), range(size)), *splits)
        if margins[first, last] > 0
    )


def _winner(labels: Iterable[str], votes: Array) -> str:
    tally: dict[str, float] = {}
    for label, weight in zip(labels, votes):
        if label != BLANK:
            tally[label] = tally.get(label, 0) + weight
    return max(tally, key=tally.__getitem__, default=BLANK)
