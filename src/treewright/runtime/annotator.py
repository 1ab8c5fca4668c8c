"""The stage that tags, lemmatizes and parses: one encoder, and a head for each task."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, chain, count
from typing import Any, NamedTuple, Self

import numpy as np

from treewright.algorithms.arrays import Floats, Ints
from treewright.algorithms.windows import windows
from treewright.document import BLANK, Sentence
from treewright.runtime.manifest import parse_settings, require_known, serialize_settings
from treewright.runtime.model_file import StoredStage
from treewright.runtime.network import Encode, Network
from treewright.spelling.features import Affixes, name_key, spelling_keys
from treewright.tasks import GRAPH_TASKS, PARSERS, WORD_TASKS
from treewright.tasks.tags import Tags
from treewright.tasks.task import BEST_ONLY, Request, Sample, Task
from treewright.tasks.trees.graph import GraphParser
from treewright.tasks.trees.kept import TREE_LAYERS

INPUT_LAYERS = ("upos", "feats")  # the network reads these where the user supplies them
LONGEST_ENCODED = 256  # words; longer sentences are encoded in overlapping windows
_MARGIN = 32
_REPETITIVE = 20  # sentences, among which many words recur
_GROUP_WORDS = 100_000
_BATCH_WORDS = 900  # small enough for a batch's activations to stay in the processor's cache


class _Batch(NamedTuple):
    samples: Sequence[Sample]
    positions: Ints  # [sentence, word]: the index of each word in its group


@dataclass
class Annotator:
    tasks: dict[str, Task]
    network: Network

    @classmethod
    def load(cls, stage: StoredStage, pretrained_encoder: Encode | None) -> Self:
        """Rebuild the stage from what `describe` and export stored."""
        kinds: dict[str, Any] = WORD_TASKS | PARSERS | GRAPH_TASKS
        stored = stage.settings["tasks"]
        require_known("task or parser", stored, kinds)
        tasks = {name: parse_settings(fields, kinds[name]) for name, fields in stored.items()}
        return cls(tasks, Network.load(stage, pretrained_encoder))

    def describe(self) -> StoredStage:
        """All that `load` needs besides the network."""
        tasks = {name: serialize_settings(task) for name, task in self.tasks.items()}
        return StoredStage({"tasks": tasks}, {})

    def annotate(self, samples: Sequence[Sample], request: Request = BEST_ONLY) -> None:
        """Fill in the sentences, apart from the layers that they supply."""
        # The others may read the tags.
        tasks = {
            name: task
            for name, task in self.tasks.items()
            if isinstance(task, Tags) or request.wants(task.layers)
        }
        for group in _split_into_groups(samples):
            vectors, batches = self._encode_samples(group)
            for name, task in tasks.items():
                score = self.network.head(name)
                if name in WORD_TASKS:
                    task.predict(group, vectors, score, request)
                    continue
                for batch, positions in batches:
                    task_vectors = self._run_tower(name, vectors.take(positions, 0))
                    task.predict(batch, task_vectors, score, request)

    def judge(self, samples: Sequence[Sample]) -> None:
        """Note the `chances` of the tags and arcs that the sentences have, and change none."""
        for group in _split_into_groups(samples):
            vectors, batches = self._encode_samples(group)
            for name, task in self.tasks.items():
                score = self.network.head(name)
                if isinstance(task, Tags):
                    task.judge(group, vectors, score)
                elif isinstance(task, GraphParser):
                    for batch, positions in batches:
                        task.judge(batch, self._run_tower(name, vectors.take(positions, 0)), score)

    def vectors(self, sentences: Sequence[Sentence]) -> Floats:
        """Return the encoder's output as [word, hidden], through all the sentences."""
        groups = _split_into_groups([Sample(sentence, frozenset()) for sentence in sentences])
        no_words = np.empty((0, self.network.config.encoder.hidden_size), np.float32)
        return np.concatenate([no_words, *(self._encode_samples(group)[0] for group in groups)])

    def embed(self, samples: Sequence[Sample]) -> tuple[Floats, Ints]:
        """Return the encoder's input: a table of vectors, and each word's row in it.

        Where a word's input depends only on its spelling, each spelling is embedded once.
        """
        affixes, encode = self.network.config.affixes, self.network.pretrained_encoder
        sentences = [sample.sentence.forms for sample in samples]
        has_tags = not all(sample.layers.isdisjoint(INPUT_LAYERS) for sample in samples)
        if has_tags or encode or len(samples) < _REPETITIVE:
            table = self.network.embed(word_keys(samples, affixes))
            if encode:
                table += encode(sentences)
            return table, np.arange(len(table))
        rows_by_form: dict[str, int] = defaultdict(count().__next__)
        rows = np.fromiter(map(rows_by_form.__getitem__, chain.from_iterable(sentences)), np.int64)
        return self.network.embed(spelling_keys([*rows_by_form], affixes)), rows

    def _encode_samples(self, samples: list[Sample]) -> tuple[Floats, list[_Batch]]:
        """The encoder's output as [word, hidden], and the batches that it was computed in."""
        table, rows = self.embed(samples)
        batches = _split_into_batches(samples)
        vectors = np.empty((len(rows), table.shape[1]), np.float32)
        for _, positions in batches:
            vectors[positions] = self._encode("encoder", table.take(rows[positions], 0))
        return vectors, batches

    def _run_tower(self, name: str, vectors: Floats) -> Floats:
        has_tower = name in self.network.config.towers
        return self._encode(f"towers.{name}", vectors) if has_tower else vectors

    def _encode(self, name: str, inputs: Floats) -> Floats:
        if inputs.shape[1] <= LONGEST_ENCODED:
            return self.network.run(name, inputs)
        pieces = windows(inputs.shape[1], LONGEST_ENCODED - 2 * _MARGIN, _MARGIN)
        return np.concatenate(
            [self._encode(name, inputs[:, seen])[:, kept] for seen, kept in pieces], 1
        )


def _split_into_groups(samples: Sequence[Sample]) -> Iterator[list[Sample]]:
    """Consecutive sentences, none empty, whose vectors are in memory at one time."""
    group, word_count = [], 0
    for sample in samples:
        if sample.sentence.forms:
            group.append(sample)
            word_count += len(sample.sentence.forms)
        if word_count >= _GROUP_WORDS:
            yield group
            group, word_count = [], 0
    if group:
        yield group


def _split_into_batches(samples: list[Sample]) -> list[_Batch]:
    """Only sentences of one length share a batch.

    With no padding, every sum is taken in the same order in any batch, so results are identical.
    """
    members_by_length = defaultdict(list)
    start = 0
    for sample in samples:
        length = len(sample.sentence.forms)
        # A parser decodes a whole batch in another way if any sentence of it has kept arcs.
        members_by_length[length, sample.layers.isdisjoint(TREE_LAYERS)].append((sample, start))
        start += length
    batches = []
    for (length, _), members in members_by_length.items():
        batch_count = math.ceil(len(members) * length / _BATCH_WORDS)
        for batch_members in batched(members, math.ceil(len(members) / batch_count)):
            batch_samples, starts = zip(*batch_members)
            batches.append(_Batch(batch_samples, np.add.outer(starts, np.arange(length))))
    return batches


def word_keys(samples: Sequence[Sample], affixes: Affixes) -> Ints:
    """Features as [word, feature]: spelling, then a column for each input layer."""
    forms = [form for sample in samples for form in sample.sentence.forms]
    keys = spelling_keys(forms, affixes, spare_columns=len(INPUT_LAYERS))
    for column, layer in enumerate(INPUT_LAYERS, -len(INPUT_LAYERS)):
        if any(layer in sample.layers for sample in samples):
            keys[:, column] = [
                name_key(f"{layer}={cell}") if layer in supplied and cell != BLANK else 0
                for sentence, supplied in samples
                for cell in getattr(sentence, layer)
            ]
    return keys
