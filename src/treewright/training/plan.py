"""Everything that decides what a model learns, and what it starts from."""

import hashlib
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import msgspec

from treewright.formats.lexicon import Lexicon
from treewright.pretrained.hub import EncoderSource
from treewright.runtime.model import Model
from treewright.runtime.model_file import fingerprint
from treewright.tasks.choice import ParserChoice
from treewright.tasks.task import Task
from treewright.training.architectures import ARCHITECTURES, Architecture
from treewright.training.corpus import Corpus
from treewright.training.shards import StreamedCorpus
from treewright.training.vocabulary import MOST_FEATURES, WordVectors

# The share of the target's words that such a source has. Unrelated languages have under a tenth.
_KIN = 0.15
_DATA_FIELDS = (
    "target",
    "dev",
    "sources",
    "base",
    "segmenter",
    "vectors",
    "streamed",
    "work_directory",
)


@dataclass(frozen=True)
class Plan:
    target: Corpus  # empty for a model of no one language
    dev: Corpus
    sources: list[Corpus] = field(default_factory=list)
    base: Model | None = None
    encoder: EncoderSource | None = None  # a pretrained one that has no adapters yet
    vectors: WordVectors | None = None
    delexicalize: bool = False
    epochs: int | None = None
    parsers: list[ParserChoice] = field(default_factory=list)
    graph_parser: str | None = None
    most_features: int = MOST_FEATURES
    blocks: int | None = None  # of the encoder
    architecture: Architecture = ARCHITECTURES["default"]
    batch_size: int | None = None  # in words
    segmenter: Model | None = None  # whose segmenter is taken as it is
    lexicon: Lexicon | None = None
    streamed: StreamedCorpus = field(default_factory=StreamedCorpus)  # more of the target
    work_directory: Path | None = None  # for checkpoints, and for the examples of `streamed`

    def get_work_path(self, name: str) -> Path | None:
        """Return a path in `work_directory` that a run with other data or options never uses."""
        return self.work_directory / f"{self._digest}-{name}" if self.work_directory else None

    @cached_property
    def _digest(self) -> str:
        digest = hashlib.blake2b(digest_size=8)
        for corpus in self.target, self.dev, *self.sources:
            digest.update(msgspec.msgpack.encode([sample.sentence for sample in corpus.samples]))
        if self.vectors:
            digest.update(self.vectors.keys.tobytes() + self.vectors.vectors.tobytes())
        options = [
            getattr(self, each.name) for each in fields(self) if each.name not in _DATA_FIELDS
        ]
        shard_names = [shard.path.name for shard in self.streamed.shards]
        base = fingerprint(self.base.contents) if self.base else None
        digest.update(repr((version("treewright"), options, shard_names, base)).encode())
        return digest.hexdigest()

    @property
    def is_pretrained(self) -> bool:
        return bool(self.encoder or (self.base and self.base.context))

    @property
    def kin(self) -> list[Corpus]:
        """The sources in the target's language or a close one. With no target, all of them."""
        ours = self.target.spellings()
        return [s for s in self.sources if len(ours & s.spellings()) >= _KIN * len(ours)]

    @property
    def for_segmenting(self) -> Plan | None:
        """With only the data that shows how text is written, if there is any."""
        if self.segmenter:
            return None
        target, dev, *sources = (c.with_spacing() for c in (self.target, self.dev, *self.sources))
        plan = replace(self, target=target, dev=dev, sources=[s for s in sources if s.samples])
        return plan if (target.samples or plan.sources) and not self.delexicalize else None

    @property
    def encoder_source(self) -> EncoderSource | None:
        """The pretrained encoder that is named, or that the base is built on."""
        return self.base.context.source if self.base and self.base.context else self.encoder

    @property
    def segments_with_encoder(self) -> bool:
        """A tiny target cannot train new adapters for it, and gets a divider instead."""
        if self.base and self.base.segmenter and self.base.segmenter.network.pretrained_encoder:
            return True
        return self.is_pretrained and bool(self.target.samples) and not self.target.is_tiny

    @property
    def encoder_folder(self) -> Path | None:
        if self.base:
            return self.base.encoder_folder
        return self.encoder.folder if self.encoder else None

    @property
    def parent(self) -> Model | None:
        """The base, if its labels and lexicon carry over. A model of many languages has none
        that the target would want."""
        return self.base if self.base and self.base.info["data"] else None

    @property
    def inherited_tasks(self) -> dict[str, Task]:
        return self.parent.annotator.tasks if self.parent and self.parent.annotator else {}
