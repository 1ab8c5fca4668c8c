"""Model-labelled text that stays on disk, in shards, because it may not fit in memory."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.random import Generator

from treewright.document import Sentence
from treewright.files import replacing
from treewright.garbage import without_collection
from treewright.runtime.manifest import DataFileInfo
from treewright.runtime.workers import map_in_order
from treewright.tasks.task import Sample

type ShardFunction[Result] = Callable[[list[Sample], Generator], Result]


class Shard(NamedTuple):
    """A file of sentences, and what it holds."""

    path: Path
    sentence_count: int
    word_count: int
    arc_count: int
    layers: frozenset[str]


def write_sentences(path: Path, sentences: Sequence[Sentence]) -> None:
    """Write a shard's file, whole or not at all."""
    with replacing(path) as file:
        file.write(zlib.compress(msgspec.msgpack.encode(sentences), level=1))


@without_collection()
def read_sentences(path: Path) -> list[Sentence]:
    """Read what `write_sentences` wrote."""
    return msgspec.msgpack.decode(zlib.decompress(path.read_bytes()), type=list[Sentence])


@dataclass(frozen=True)
class StreamedCorpus:
    """Shards to train on. A sentence whose `letters` are in `excluded` is skipped."""

    shards: Sequence[Shard] = ()
    jobs: int = 1
    excluded: frozenset[str] = frozenset()

    @property
    def word_count(self) -> int:
        """The number of words in all the shards."""
        return sum(shard.word_count for shard in self.shards)

    @property
    def layers(self) -> frozenset[str]:
        """The layers that any shard has."""
        return frozenset[str]().union(*(shard.layers for shard in self.shards))

    def describe(self) -> DataFileInfo:
        """Return the entry for a model's `info["data"]`."""
        sentence_count = sum(shard.sentence_count for shard in self.shards)
        return {
            "name": "more model-labelled text",
            "sentences": sentence_count,
            "words": self.word_count,
            "model_labelled": sentence_count,
        }

    def map[Result](self, function: ShardFunction[Result]) -> Iterator[Result]:
        """Apply `function`, which must pickle, to each shard's samples and a seeded generator."""
        work = partial(_apply_to_shard, function, self.layers, self.excluded)
        return map_in_order(work, enumerate(self.shards), self.jobs)


@without_collection()
def _apply_to_shard[Result](
    function: ShardFunction[Result],
    layers: frozenset[str],
    excluded: frozenset[str],
    numbered_shard: tuple[int, Shard],
) -> Result:
    index, shard = numbered_shard
    sentences = read_sentences(shard.path)
    samples = [Sample(each, layers) for each in sentences if each.letters not in excluded]
    return function(samples, np.random.default_rng(index))
