"""A neural parser attaches the words in its own way. One labeller then names the arcs."""

from collections.abc import Sequence

import numpy as np

from treewright.algorithms.arrays import Floats, Ints
from treewright.tasks.parser import Neural
from treewright.tasks.task import Sample, Scorer, slices
from treewright.tasks.trees.guidelines import get_tag_indices
from treewright.tasks.trees.relations import Relations


class NeuralParser(Relations, Neural):
    def targets(self, sample: Sample) -> Ints:
        return np.array(self.gold(sample.sentence)).T

    def label(
        self, vectors: Floats, heads: Ints, score: Scorer, samples: Sequence[Sample] = ()
    ) -> Ints:
        """Return the label of each arc, as [sentence, word]. It fits the tags of any `samples`."""
        tags = get_tag_indices(sample.sentence for sample in samples) if samples else None
        scores, distances = self.label_scores(vectors, heads, score)
        return self.best_labels(scores, distances, tags).reshape(heads.shape)

    def label_scores(self, vectors: Floats, heads: Ints, score: Scorer) -> tuple[Floats, Ints]:
        """As [word, label], through all the sentences, and each word's distance to its head."""
        distances = (heads - np.arange(heads.shape[1])).ravel()
        words = vectors.reshape(len(distances), -1)
        partners = np.arange(len(words)) + distances
        scores = [
            score("labels", words[part], words.take(partners[part], 0), distances[part])
            for part in slices(len(words))
        ]
        return np.concatenate(scores) if scores[1:] else scores[0], distances
