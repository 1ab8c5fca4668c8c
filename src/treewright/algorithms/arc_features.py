"""McDonald's arc-factored model: hashed features of an arc, and large-margin updates to them.

Saved models depend on every detail of the features. There are a power of two of weights.
"""

from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.conjunctions import conjoined, conjunction_table, mix
from treewright.algorithms.kernels import kernel
from treewright.algorithms.transitions.views import distance_class

COLUMNS = ("upos", "form", "prefix", "suffix", "xpos", "feats", "Case")
_UPOS = 0
_READ = (*COLUMNS, "before", "after")  # the last two are the neighbours' UPOS

# What each feature reads of the head, and of the dependent. It is taken twice: with the arc's
# direction, and with its length too. So is each UPOS between the two, along with theirs.
_FEATURES = """
    form:  upos:  form,upos:  prefix:  feats:  :form  :upos  :form,upos  :feats
    form:form  form,upos:upos  upos:form,upos  upos:upos  prefix:prefix  prefix:upos  upos:prefix
    suffix,upos:suffix,upos  upos:suffix,upos  suffix,upos:upos  xpos:xpos
    feats,upos:feats,upos  upos:feats,upos  feats,upos:upos  Case,upos:Case,upos
    upos,after:before,upos  before,upos:before,upos  upos,after:upos,after  before,upos:upos,after
    upos,after:upos  before,upos:upos  upos:before,upos  upos:upos,after
    form:before,upos  upos,after:form  before,upos:form  upos:form,after  upos:before,form
"""
_HEAD_SIDE, _DEPENDENT_SIDE = (
    conjunction_table([[_READ.index(name) for name in end.split(",") if name] for end in side])
    for side in zip(*(feature.split(":") for feature in _FEATURES.split()))
)
_OUTSIDE = 2  # the key of the root's attributes, and of neighbours beyond the sentence
_FARTHEST_BETWEEN = 40  # words from the dependent
_MOST_BETWEEN = 16
_ROOT_LENGTH = distance_class(0)
_LONGEST_STEP = 0.05


class Ends(NamedTuple):
    """A sentence, with each feature's half of the key as [word, feature]."""

    heads: Ints  # with a last row for the root
    dependents: Ints
    tags: Ints


def ends_of(words: Ints) -> Ends:
    """From keys as [word, column]."""
    rows = np.full((len(words) + 1, len(_READ)), _OUTSIDE, np.int64)
    rows[:-1, : len(COLUMNS)] = words
    rows[1:-1, -2], rows[:-2, -1] = words[:-1, _UPOS], words[1:, _UPOS]
    tags = words[:, _UPOS].copy()
    return Ends(conjoined(_HEAD_SIDE, rows), conjoined(_DEPENDENT_SIDE, rows[:-1]), tags)


def arc_scores(ends: Ends, weights: Floats) -> Floats:
    """As [dependent, head], with root arcs on the diagonal."""
    scores = np.empty((len(ends.tags), len(ends.tags)), np.float32)
    _score_all(ends, weights, _room(1), scores)
    return scores


def update(ends: Ends, gold: Ints, found: Ints, weights: Floats, delayed: Array, time: int) -> None:
    """The least change that puts the gold tree ahead by the other's errors (1-best MIRA).

    `delayed` sums each change times `time`, from which the average weights follow.
    """
    wrong = np.flatnonzero(gold != found)
    if not len(wrong):
        return
    places, counts = _room(2 * len(wrong)), np.empty(2, np.int64)
    _list_all(ends, len(weights), wrong, np.stack([gold, found]), places, counts)
    places, inverse = np.unique(places[: counts[1]], return_inverse=True)
    change = np.bincount(inverse, np.where(np.arange(counts[1]) < counts[0], 1, -1))
    shortfall = len(wrong) - (change * weights[places]).sum()
    change *= np.clip(shortfall / max((change * change).sum(), 1), 0, _LONGEST_STEP)
    weights[places] += change
    delayed[places] += change * time


def _room(arcs: int) -> Ints:
    return np.empty(arcs * 2 * (len(_HEAD_SIDE) + _MOST_BETWEEN), np.int64)


@kernel
def _score_all(ends: Ends, weights: Floats, places: Ints, scores: Floats) -> None:
    for dependent in range(len(scores)):
        for head in range(len(scores)):
            total = np.float32(0)
            for index in range(_list(ends, len(weights), dependent, head, places)):
                total += weights[places[index]]
            scores[dependent, head] = total


@kernel
def _list_all(ends: Ends, size: int, words: Ints, trees: Ints, places: Ints, stops: Ints) -> None:
    count = 0
    for tree in range(len(trees)):
        for word in words:
            count += _list(ends, size, word, trees[tree, word], places[count:])
        stops[tree] = count


def _list(ends: Ends, size: int, dependent: int, head: int, places: Ints) -> int:
    """Where an arc's weights are. Returns how many it has."""
    length, count = distance_class(head - dependent), 0
    ours, theirs = ends.dependents[dependent], ends.heads[head if head != dependent else -1]
    for feature in range(len(ours)):
        count = _add(mix(theirs[feature] >> 1, ours[feature]), length, size, places, count)
    pair = mix(mix(0, ends.tags[head]), ends.tags[dependent])
    step, seen = 1 if head > dependent else -1, 0
    for away in range(1, min(abs(head - dependent), _FARTHEST_BETWEEN)):
        tag = ends.tags[dependent + step * away]
        if not seen >> tag % 61 & 1 and count < 2 * (len(ours) + _MOST_BETWEEN):
            seen |= 1 << tag % 61
            count = _add(mix(pair, tag), length, size, places, count)
    return count


def _add(key: int, length: int, size: int, places: Ints, count: int) -> int:
    """A feature's two weights are close together, so that one read from memory brings both."""
    first = mix(key, (length > _ROOT_LENGTH) - (length < _ROOT_LENGTH)) & (size - 1)
    places[count], places[count + 1] = first, first ^ (1 + abs(length - _ROOT_LENGTH))
    return count + 2
