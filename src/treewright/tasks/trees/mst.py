"""MSTParser (McDonald, Pereira, Ribarov and Hajič 2005), with a second stage for the labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from treewright.algorithms.arc_features import COLUMNS, arc_scores, ends_of, update
from treewright.algorithms.arrays import Floats, Ints
from treewright.algorithms.conjunctions import conjunction_table
from treewright.algorithms.spanning_tree import best_trees
from treewright.algorithms.sparse_linear import linear_scores
from treewright.tasks.task import Request, Sample
from treewright.tasks.trees.attributes import attribute_keys, edges_of, layers_read
from treewright.tasks.trees.classic import ClassicParser
from treewright.tasks.trees.guidelines import get_tag_indices
from treewright.tasks.trees.learners import fit_svm, open_svm
from treewright.tasks.trees.pieces import tree_in_pieces

_EPOCHS = 8
_MOST_WEIGHTS = 1 << 22

# The labeller sees the dependent, its head, its grandparent, its outermost dependents, its
# neighbours, and the nearest sibling on each side. Every feature includes the arc's direction.
_PLACES = ("word", "head", "elder", "first", "last", "before", "after", "older", "younger")
_SEEN = [f"{place}.{column}" for place in _PLACES for column in COLUMNS] + ["side", "length"]
_LABEL_FEATURES = """
    word.form  word.upos  word.xpos  word.suffix  word.feats  head.form  head.upos  head.feats
    word.upos,head.upos  word.upos,head.upos,length  word.xpos,head.xpos  word.form,head.upos
    word.upos,head.form  word.form,head.form  word.feats,head.upos  word.upos,head.feats
    word.upos,word.Case,head.upos,head.Case  word.suffix,head.upos  word.upos,head.prefix
    word.upos,head.upos,elder.upos  word.upos,head.upos,first.upos  word.upos,head.upos,first.form
    word.upos,head.upos,last.upos  word.upos,last.form  head.form,first.form  word.form,first.upos
    word.upos,before.upos,after.upos  word.upos,before.form  word.upos,after.form
    word.upos,head.upos,older.upos  word.upos,head.upos,younger.upos
    word.upos,older.form  word.upos,younger.form
"""
_CONJUNCTIONS = conjunction_table(
    [[*map(_SEEN.index, ["side", *each.split(",")])] for each in _LABEL_FEATURES.split()]
)


@dataclass
class MstParser(ClassicParser):
    def __post_init__(self) -> None:
        if self.tables:
            self._weights = self.tables["arcs"].astype(np.float32).ravel()
            if len(self._weights).bit_count() != 1 or len(self._weights) < 16:
                raise ValueError("the arcs' weights are not a power of two")
            self._labeller = open_svm(self.tables, _CONJUNCTIONS, len(self.names))()

    @property
    def layers_read(self) -> set[str]:
        return layers_read(COLUMNS)

    def fit(self, samples: Sequence[Sample], seed: int, advance: Callable[[float], None]) -> Self:
        words, edges = attribute_keys(samples, COLUMNS, self.is_lexicalized), edges_of(samples)
        heads, labels = np.concatenate([self.gold(sample.sentence) for sample in samples], axis=1)
        sentences = list(zip(np.split(words, edges[1:-1]), np.split(heads, edges[1:-1])))
        size = min(64 << len(words).bit_length(), _MOST_WEIGHTS)
        weights = _train_arcs(sentences, size, seed, advance)
        tables = fit_svm(_CONJUNCTIONS, _label_views(words, heads, edges), labels, seed)
        return replace(self, tables=tables | {"arcs": weights.astype(np.float16)})

    def parse(self, samples: Sequence[Sample], request: Request) -> None:
        words, edges = attribute_keys(samples, COLUMNS, self.is_lexicalized), edges_of(samples)
        heads = np.concatenate([self._tree(each) for each in np.split(words, edges[1:-1])])
        scores = linear_scores(self._labeller, _label_views(words, heads, edges), len(self.names))
        tags = get_tag_indices(sample.sentence for sample in samples)
        labels = self.best_labels(scores, _distances(heads, edges), tags)
        self.write_all(samples, heads, labels)

    def _tree(self, words: Ints) -> Ints:
        return tree_in_pieces(
            np.arange(len(words)),
            lambda few: best_trees(arc_scores(ends_of(words[few]), self._weights)[None]),
        )


def _train_arcs(
    sentences: list[tuple[Ints, Ints]], size: int, seed: int, advance: Callable[[float], None]
) -> Floats:
    """The average of the weights over all of training."""
    weights, delayed = np.zeros(size, np.float32), np.zeros(size)
    random = np.random.default_rng(seed)
    order = np.concatenate([random.permutation(len(sentences)) for _ in range(_EPOCHS)])
    for time, index in enumerate(order.tolist()):
        words, gold = sentences[index]
        scores = arc_scores(ends := ends_of(words), weights)
        scores[np.arange(len(gold)), gold] -= 1  # so as to find the worst breach of the margin
        update(ends, gold, best_trees(scores[None])[0], weights, delayed, time)
        advance((time + 1) / len(order))
    return (weights - delayed / len(order)).astype(np.float32)


def _distances(heads: Ints, edges: Ints) -> Ints:
    return np.repeat(edges[:-1], np.diff(edges)) + heads - np.arange(len(heads))


def _label_views(words: Ints, heads: Ints, edges: Ints) -> Ints:
    """What the labeller sees of each word's arc, as [word, one of _SEEN]."""
    own, none = np.arange(len(words)), len(words)
    starts, stops = (np.repeat(each, np.diff(edges)) for each in (edges[:-1], edges[1:]))
    offsets = _distances(heads, edges)
    parents = np.append(np.where(offsets, own + offsets, none), none)
    first, last, older, younger = np.full((4, none + 1), none)
    by_parent = np.argsort(parents[:-1], kind="stable")[: np.count_nonzero(offsets)]
    families, eldest, sizes = np.unique(parents[by_parent], return_index=True, return_counts=True)
    first[families], last[families] = by_parent[eldest], by_parent[eldest + sizes - 1]
    pairs = np.flatnonzero(np.diff(parents[by_parent]) == 0)
    older[by_parent[pairs + 1]], younger[by_parent[pairs]] = by_parent[pairs], by_parent[pairs + 1]
    before, after = np.where(own > starts, own - 1, none), np.where(own + 1 < stops, own + 1, none)
    places = own, parents, parents[parents], first, last, before, after, older, younger
    padded = np.vstack([words, np.zeros(words.shape[1], np.int64)])
    seen = [padded[place[:none]] for place in places]
    return np.column_stack([*seen, np.sign(offsets), np.abs(offsets).clip(max=5)])
