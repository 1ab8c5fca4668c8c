"""Teacher models labelling text, in memory or into shards on disk."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import msgspec

from treewright.document import BLANK, NO_HEAD, Document, Sentence
from treewright.document.layers import WORD_LAYERS, gold_layers
from treewright.document.layout import plain_copy
from treewright.document.marks import unmarked_misc
from treewright.errors import InputError
from treewright.runtime.analyser import Input
from treewright.runtime.layers import kept_layers, wanted_layers
from treewright.runtime.model import Model, Part
from treewright.runtime.model_file import fingerprint
from treewright.runtime.passages import Passage
from treewright.runtime.workers import map_in_order
from treewright.tasks.choice import check_request
from treewright.tasks.task import Request
from treewright.training.shards import Shard, read_sentences, write_sentences
from treewright.workflows.ensemble import Ensemble


@dataclass(frozen=True)
class Teachers:
    """The `first` teacher finds the words and tags. With others, the `ensemble` votes on trees."""

    first: Model
    ensemble: Ensemble | None
    layers: frozenset[str]
    min_confidence: float
    agreement: int
    fingerprints: tuple[str, ...]

    @classmethod
    def from_models(
        cls, models: list[Model], layers: Collection[str], min_confidence: float, agreement: int
    ) -> Self:
        """Validate the options, which are those of `label`."""
        if not 1 <= agreement <= len(models):
            raise InputError(
                f"agreement must be between 1 and the number of teachers ({len(models)}), "
                f"got {agreement}"
            )
        if not 0 <= min_confidence < 1:
            raise InputError(f"min_confidence must be at least 0 and under 1, got {min_confidence}")
        fingerprints = tuple(fingerprint(model.contents) for model in models)
        models = [model.with_onnx_encoder() for model in models]
        ensemble = Ensemble(models) if models[1:] else None
        offered = (ensemble or models[0]).layers
        if ensemble or min_confidence:  # only the basic layers can be filtered
            layers = layers or ["basic" if "heads" in offered else "all"]
        requested = wanted_layers(layers or ["all"], offered)
        first = models[0].with_any_confidence()
        parsers = [parser for parser in first.parsers.values() if requested & {*parser.layers}]
        check_request(Request(requested, confidence=min_confidence > 0), parsers)
        return cls(first, ensemble, requested, min_confidence, agreement, fingerprints)

    def label(self, texts: Iterable[Input], jobs: int) -> Iterator[Document]:
        """Yield the labelled parts of `texts`, in order."""
        for parts in self._map(self._label_batch, texts, jobs):
            yield from parts

    def write_shards(self, texts: Iterable[Input], directory: Path, jobs: int) -> Iterator[Shard]:
        """Label `texts` into files in `directory`. A file from an earlier call is used as it is."""
        directory.mkdir(parents=True, exist_ok=True)
        return self._map(partial(self._write_shard, directory), texts, jobs)

    def _map[Result](
        self, function: Callable[[list[Part]], Result], texts: Iterable[Input], jobs: int
    ) -> Iterator[Result]:
        jobs = 1 if self.first.is_on_gpu else jobs
        return map_in_order(function, self.first.split_into_batches(texts), jobs)

    def _write_shard(self, directory: Path, batch: list[Part]) -> Shard:
        path = directory / f"{self._compute_digest(batch)}.shard"
        if path.exists():
            sentences = read_sentences(path)
        else:
            # Spacing is read from offsets, so they must not point into a file's markup.
            plain_batch = [
                (index, part._replace(source_map=None) if isinstance(part, Passage) else part)
                for index, part in batch
            ]
            parts = self._label_batch(plain_batch)
            sentences = [plain_copy(each) for part in parts for each in part.sentences if len(each)]
            for sentence in sentences:
                sentence.mark_model_labelled()
            write_sentences(path, sentences)
        word_count = sum(map(len, sentences))
        arc_count = word_count - sum(sentence.heads.count(NO_HEAD) for sentence in sentences)
        return Shard(path, len(sentences), word_count, arc_count, gold_layers(sentences))

    def _compute_digest(self, batch: list[Part]) -> str:
        """A shard's name depends on all that its contents do."""
        inputs = [
            (part.text, part.start, part.end, part.sentence_per_line)
            if isinstance(part, Passage)
            else part.sentences
            for _, part in batch
        ]
        options = self.fingerprints, sorted(self.layers), self.min_confidence, self.agreement
        return hashlib.blake2b(
            msgspec.msgpack.encode([options, inputs]), digest_size=12
        ).hexdigest()

    def _label_batch(self, batch: list[Part]) -> list[Document]:
        keep = kept_layers(["tags"] if self.first.needs_tags else [])
        request = Request(self.layers, confidence=self.min_confidence > 0)
        return [part for _, part in self.first.analyse_batch(batch, keep, request, self._filter)]

    def _filter(self, first: Document) -> Document:
        ensemble = self.ensemble
        predictions = ensemble.opinions(first, (), self.layers) if ensemble else [first]
        voted = ensemble.combined(predictions) if ensemble else first
        if self.min_confidence or self.agreement > 1:
            by_teacher = (each.sentences for each in predictions)
            for sentence, *versions in zip(voted.sentences, *by_teacher):
                _mask_low_confidence(sentence, versions, self.min_confidence, self.agreement)
        return voted


def _mask_low_confidence(
    sentence: Sentence, versions: list[Sentence], min_confidence: float, agreement: int
) -> None:
    """Confidence is that of the first version's cell, and so says nothing for another."""
    for index, word in enumerate(versions[0].words):
        arc, tag = (sentence.heads[index], sentence.deprels[index]), sentence.upos[index]
        same_arc = [(each.heads[index], each.deprels[index]) == arc for each in versions]
        same_tag = [each.upos[index] == tag for each in versions]
        if sum(same_arc) < agreement or (word.arc_confidence or 0) * same_arc[0] < min_confidence:
            sentence.heads[index] = NO_HEAD
            sentence.deprels[index] = sentence.deps[index] = BLANK
        if sum(same_tag) < agreement or (word.tag_confidence or 0) < min_confidence:
            for layer in WORD_LAYERS:
                getattr(sentence, layer)[index] = BLANK
    sentence.misc, sentence.confidence, sentence.chances = unmarked_misc(sentence.misc), None, None
