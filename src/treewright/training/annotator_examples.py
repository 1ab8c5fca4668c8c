"""From sentences to the annotator's examples. Worker processes run this, so it has no torch."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from treewright.algorithms.arrays import Ints
from treewright.algorithms.tables import KeyIndex
from treewright.document import Sentence
from treewright.runtime.annotator import LONGEST_ENCODED, word_keys
from treewright.spelling.features import Affixes
from treewright.tasks.task import Sample, Task
from treewright.training import noise
from treewright.training.examples import Columns, Example, pack_examples

_NOISES: list[tuple[float, Callable[[Sentence], Sentence]]] = [
    (0.02, partial(noise.recased, change=str.upper)),
    (0.03, partial(noise.recased, change=str.lower)),
    (0.05, noise.without_final_stop),
    (0.01, noise.as_headline),
]


@dataclass(frozen=True)
class ExampleEncoder:
    """Looks up a sentence's features in `index`, and has each task make its targets."""

    tasks: dict[str, Task]
    affixes: Affixes
    index: KeyIndex

    def encode(self, sample: Sample, source_key: int) -> Example:
        """Return the example for one sentence of the treebank that has `source_key`."""
        rows = self.index.find(compute_keys([sample], self.affixes, source_key)).astype(np.int32)
        targets = {name: task.targets(sample) for name, task in self.tasks.items()}
        return Example(rows, np.ones(len(rows), bool), targets, [sample.sentence.forms])

    def encode_shard(self, samples: list[Sample], random: Generator) -> Columns:
        """Return the packed examples of some of the target's sentences, with noise."""
        noisy = (
            Sample(add_noise(sentence, random), layers)
            for sentence, layers in split_long_sentences(samples)
        )
        return pack_examples([self.encode(sample, 0) for sample in noisy])


def compute_keys(samples: list[Sample], affixes: Affixes, source_key: int) -> Ints:
    """Return features as [word, feature]: spelling, the input layers, and the treebank."""
    keys = word_keys(samples, affixes)
    return np.column_stack([keys, np.full(len(keys), source_key)])


def count_forms(samples: list[Sample], random: Generator) -> Counter[str]:
    """Count the word forms of a shard."""
    return Counter(form for sample in samples for form in sample.sentence.forms)


def add_noise(sentence: Sentence, random: Generator) -> Sentence:
    """Return `sentence` itself, or now and then a copy in another case or with no final stop."""
    for probability, change in _NOISES:
        if random.random() < probability:
            sentence = change(sentence)
    return sentence


def split_long_sentences(samples: Iterable[Sample]) -> Iterator[Sample]:
    """Yield the samples, with those that the encoder cannot take whole in several parts."""
    for sample in samples:
        sentence, layers = sample
        if 0 < len(sentence) <= LONGEST_ENCODED:
            yield sample
        else:
            for start in range(0, len(sentence), LONGEST_ENCODED):
                yield Sample(sentence.excerpt(start, start + LONGEST_ENCODED), layers)
