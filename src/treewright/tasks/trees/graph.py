"""Graph-based dependency parsing (McDonald et al. 2005; Dozat and Manning 2017)."""

from collections.abc import Sequence
from itertools import islice
from typing import ClassVar

import numpy as np

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.constrained_trees import repair_heads
from treewright.algorithms.k_best import ranked_trees
from treewright.algorithms.marginals import arc_marginals, softmax
from treewright.algorithms.projective_tree import best_projective_trees
from treewright.algorithms.spanning_tree import best_trees
from treewright.document import BLANK, ScoredTree
from treewright.tasks.task import MASKED, PairLabels, Request, Sample, Scorer, note_chances
from treewright.tasks.trees.guidelines import PUNCTUATION_TAG, get_tag_indices
from treewright.tasks.trees.kept import Kept, grafted, restore_names
from treewright.tasks.trees.neural import NeuralParser
from treewright.tasks.trees.pieces import LONGEST_EXACT, pieces, refined, tree_in_pieces

_KEPT_BONUS = 1e4  # outweighs any score of a label
_PUNCTUATION_RULES = frozenset({"projective-punctuation", "punct-leaf", "punctuation-relation"})


class GraphParser(NeuralParser):
    is_second_order: ClassVar = False
    offers: ClassVar[tuple[str, ...]] = ("k_best", "confidence", "keep")

    @property
    def head(self) -> PairLabels:
        return PairLabels(len(self.names), self.is_second_order)

    def targets(self, sample: Sample) -> Ints:
        """A relation without a head is learned on the head that the network likes best."""
        targets = super().targets(sample)
        for word in np.flatnonzero(targets[:, 0] == MASKED).tolist():
            below, as_root = self.numbers_of(sample.sentence.deprels[word])
            targets[word] = (
                (word, as_root) if below == MASKED and as_root != MASKED else (MASKED, below)
            )
        return targets

    def predict(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, request: Request
    ) -> None:
        vectors, kept = refined(vectors, score), Kept.if_any(samples, self)
        is_short = vectors.shape[1] <= LONGEST_EXACT
        if is_short:
            arcs = self._arc_scores(vectors, score, kept)
            heads = self._best_trees(arcs)
        else:
            heads = self._long_trees(vectors, score, kept)
        scores, distances = self.label_scores(vectors, heads, score)
        tags = get_tag_indices(sample.sentence for sample in samples)
        if is_short and not (kept or request.k_best or self.is_projective):
            self._repair_heads(vectors, arcs, scores, distances, tags, score)
            heads = distances.reshape(heads.shape) + np.arange(heads.shape[1])
        if kept:
            given = kept.labels_under(heads).ravel()
            scores[given != MASKED, given[given != MASKED]] += _KEPT_BONUS
        decoded_scores = scores.copy() if request.confidence else scores
        labels = self.best_labels(decoded_scores, distances, tags).reshape(heads.shape)
        self.write(samples, heads, labels)
        if kept:
            restore_names(samples, kept)
        if request.confidence:
            of_heads = _chances(arcs, heads) if is_short else _in_pieces(vectors, heads, score)
            of_labels = self._label_chances(scores, labels)
            if kept:
                of_heads[(kept.heads != MASKED) & (kept.names != BLANK)] = np.nan
            note_chances(samples, heads=of_heads, deprels=of_labels)
        for sample, words in zip(samples, vectors) if request.k_best else ():
            sentence = sample.sentence
            sentence.k_best = [ScoredTree(sentence.heads, sentence.deprels, None)]
            if is_short:
                sentence.k_best = self._k_best(sample, words, score, request)

    def judge(self, samples: Sequence[Sample], vectors: Floats, score: Scorer) -> None:
        vectors = refined(vectors, score)
        heads, labels = np.stack([self.gold(sample.sentence) for sample in samples], 1)
        known = np.where(heads == MASKED, np.arange(heads.shape[1]), heads)
        of_heads = np.where(heads == MASKED, np.nan, _in_pieces(vectors, known, score))
        of_labels = self._label_chances(self.label_scores(vectors, known, score)[0], labels)
        note_chances(samples, heads=of_heads, deprels=np.where(labels == MASKED, 1, of_labels))

    def _repair_heads(
        self,
        vectors: Floats,
        arcs: Floats,
        label_scores: Floats,
        distances: Ints,
        tags: Ints,
        score: Scorer,
    ) -> None:
        """Change `distances` to follow the guidelines, and rescore the labels of moved words."""
        is_punctuation = (tags == PUNCTUATION_TAG) & _PUNCTUATION_RULES.issubset(self.guidelines)
        arcs, previous = np.ascontiguousarray(arcs), distances.copy()
        repair_heads(
            self._rule_masks, arcs, label_scores, distances, tags, self._roles, is_punctuation
        )
        [moved] = ((distances != previous) & ~is_punctuation).nonzero()
        if len(moved):
            words, moves = vectors.reshape(len(distances), -1), distances[moved]
            label_scores[moved] = score("labels", words[moved], words[moved + moves], moves)

    def _arc_scores(self, vectors: Floats, score: Scorer, kept: Kept | None) -> Floats:
        """A kept head rules out the others. A kept relation favours the heads that suit it."""
        arcs = score("arcs", vectors)
        if not kept:
            return arcs
        words = np.arange(arcs.shape[1])
        for row, word in np.argwhere((kept.heads == MASKED) & (kept.labels[..., 0] != MASKED)):
            partners, (below, as_root) = vectors[row], kept.labels[row, word]
            chances = softmax(score("labels", partners[words * 0 + word], partners, words - word))
            arcs[row, word] += np.log(chances[words, np.where(words == word, as_root, below)])
        arcs[:, words, words] += np.where(kept.may_be_root, 0, -np.inf)
        arcs[(kept.heads != MASKED)[..., None] & (kept.heads[..., None] != words)] = -np.inf
        return arcs

    def _best_trees(self, arcs: Floats) -> Ints:
        return best_projective_trees(arcs) if self.is_projective else best_trees(arcs)

    def _long_trees(self, vectors: Floats, score: Scorer, kept: Kept | None) -> Ints:
        def tree_of(sentence: Floats) -> Ints:
            return tree_in_pieces(
                np.arange(len(sentence)),
                lambda words: self._best_trees(score("arcs", sentence[None, words])),
            )

        heads = np.array([*map(tree_of, vectors)])
        if not kept:
            return heads
        columns = kept.heads.tolist(), kept.may_be_root.tolist(), heads.tolist()
        return np.array([*map(grafted, *columns)])

    def _label_chances(self, scores: Floats, labels: Ints) -> Array:
        """Given the head, and with any subtype, as LAS counts it."""
        is_root, own = self.is_root_label, labels.reshape(-1, 1)
        chances = softmax(np.where(is_root == is_root[own], scores, -np.inf))
        is_alike = self.main_relations == self.main_relations[own]
        return np.asarray((chances * is_alike).sum(1).reshape(labels.shape))

    def _k_best(
        self, sample: Sample, vectors: Floats, score: Scorer, request: Request
    ) -> list[ScoredTree]:
        """A tree's score is the log probability that each word chooses its head."""
        [scores] = score("arcs", vectors[None])
        norm = float(np.logaddexp.reduce(scores, axis=1, dtype=float).sum())
        totals, trees = zip(*islice(ranked_trees(scores), request.k_best))
        heads = np.array(trees)
        labels = self.label(
            np.tile(vectors, (len(heads), 1, 1)), heads, score, [sample] * len(heads)
        )
        return [
            ScoredTree(*columns, min(total - norm, 0.0))
            for columns, total in zip(self.columns(heads, labels), totals)
        ]


class EisnerParser(GraphParser):
    is_projective: ClassVar = True
    offers: ClassVar = ()


class SecondOrderParser(GraphParser):
    is_second_order: ClassVar = True


def _chances(arcs: Floats, heads: Ints) -> Array:
    return np.take_along_axis(arc_marginals(arcs), heads[..., None], 2)[..., 0]


def _in_pieces(vectors: Floats, heads: Ints, score: Scorer) -> Array:
    """The heads' chances. One outside its word's piece has that of the word's being the root."""
    parts = []
    for piece in pieces(heads.shape[1]):
        inside = np.where(np.isin(heads[:, piece], piece), heads[:, piece], piece) - piece[0]
        parts.append(_chances(score("arcs", vectors.take(piece, 1)), inside))
    return np.hstack(parts)
