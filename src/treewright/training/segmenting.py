"""What the segmenter learns from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from treewright.algorithms.arrays import Array
from treewright.document import Document
from treewright.document.layout import lay_out, plain_copy
from treewright.runtime.context import SavedContext
from treewright.runtime.network import Network
from treewright.runtime.passages import PASSAGE_SIZE, Passage
from treewright.runtime.segmenter import Segmenter
from treewright.runtime.segmenter_network import FIRST_HEAD, TOWER
from treewright.scoring import conll18
from treewright.spelling.features import Affixes
from treewright.tasks.boundaries import LABELS, Boundaries, folds_of, is_unspaced_by_script
from treewright.tasks.network_config import EncoderConfig, NetworkConfig
from treewright.tasks.task import WordLabels
from treewright.training import schedules
from treewright.training.examples import DiskExamples, ExampleSet, MemoryExamples
from treewright.training.mixture import Mixture
from treewright.training.plan import Plan
from treewright.training.running_text import RunningText, TextEncoder
from treewright.training.starting import Blueprint, Inheritance
from treewright.training.vocabulary import Vocabulary, append_counted_forms

if TYPE_CHECKING:
    from treewright.pretrained.encoder import PretrainedEncoder

_AFFIXES = Affixes(prefixes=2, suffixes=4, trigrams=0)
_ABOVE_PRETRAINED = EncoderConfig(128, (1, 2, 4))
_SYNTAX = ("upos", "deprels")  # learned on the side, since they show where a sentence is whole
# Augmentation adds sentence ends, so a network finds too many. The first is the default.
_SENTENCE_BIASES = (-1.0, -0.5, -1.5, 0.0, -2.0, -2.5)
_MIN_SENTENCES_TO_TUNE = 300
_PRETRAINED_SAMPLE_SIZE = 12_000  # characters to calibrate on, where each is costly


class SegmenterLesson:
    name = "segmenter"

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        # Another language's words divide in other ways, which would only mislead.
        self._mixture = mixture = Mixture(plan.target, plan.kin, plan.streamed.word_count)
        self.schedule = schedules.for_segmenter(mixture.words_an_epoch, plan)
        self._dev, self.dev_words = plan.dev.document(), plan.dev.words
        documents = [treebank.document() for treebank in mixture.treebanks]
        scripts = _unspaced_scripts(documents, plan)
        tasks = [Boundaries.learn(document, scripts) for document in documents]
        self.task = reduce(Boundaries.merged, tasks)
        if plan.target.samples:
            tasks[0] = self.task
        # The base may have counted these very sentences, so training does not see its tallies.
        if plan.parent and plan.parent.segmenter:
            self.task = self.task.merged(plan.parent.segmenter.task)
        if not plan.target.samples:
            self.task = _for_any_language(self.task, documents)
        sentences = [sentence for document in documents for sentence in document.sentences]
        auxiliary_labels = {}
        for layer in _SYNTAX:
            cells = sorted({cell for sentence in sentences for cell in getattr(sentence, layer)})
            auxiliary_labels[layer] = {cell: index for index, cell in enumerate(cells)}
        self._base = plan.base.segmenter.network if plan.base and plan.base.segmenter else None
        config = self._choose_config()
        self.spelling = slice(2 + sum(config.affixes))
        self._encoders = [
            TextEncoder(task, config, auxiliary_labels, key, plan.segments_with_encoder)
            for task, key in zip(tasks, mixture.keys)
        ]
        self._texts = [
            RunningText(each.sentences, folds_of(len(each.sentences))) for each in documents
        ]
        self._wholes = [
            text.rearrange(np.arange(len(document.sentences)), np.random.default_rng(0))
            for text, document in zip(self._texts, documents)
        ]
        self.blueprint = self._blueprint(config, auxiliary_labels)

    def examples(self, random: Generator, progress: float) -> Sequence[ExampleSet]:
        examples, index = [], self.blueprint.vocabulary.index
        for text, encoder, chosen in zip(self._texts, self._encoders, self._mixture.draw(progress)):
            if len(chosen):
                examples += encoder.encode(*text.rearrange(chosen, random), index)
        return [MemoryExamples(examples), *self._streamed_examples]

    def mask_inputs(self, rows: Array, random: Generator) -> None:
        self._mixture.mask_treebanks(rows, random)

    def score(self, network: Network) -> float | None:
        if not self._dev.sentences:
            return None
        scores = conll18.score(self._dev, self._segment(self._dev.text, network))
        return 0.9 * scores["Words"].f1 + 0.1 * scores["Sentences"].f1

    def tune_sentence_bias(self, network: Network) -> None:
        """Choose it on the development text, unless each run of the network is costly."""
        if self._plan.segments_with_encoder:
            return
        self.task = replace(self.task, sentence_bias=_SENTENCE_BIASES[0])
        if len(self._dev.sentences) < _MIN_SENTENCES_TO_TUNE:
            return
        scores = {}
        for bias in _SENTENCE_BIASES:
            self.task = replace(self.task, sentence_bias=bias)
            segmented = self._segment(self._dev.text, network)
            scores[bias] = conll18.score(self._dev, segmented)["Sentences"].f1
        self.task = replace(self.task, sentence_bias=max(scores, key=scores.__getitem__))

    def stage(self, network: Network) -> Segmenter:
        return Segmenter(self.task, network)

    def rehearse(self, network: Network) -> None:
        """Segment some of each treebank. The tower runs on all of it, whatever the margins."""
        size = _PRETRAINED_SAMPLE_SIZE if self._plan.segments_with_encoder else PASSAGE_SIZE
        texts = (document.text[: size // len(self._wholes)] for document, _ in self._wholes)
        segmenter = replace(self.stage(network), exit_margin=np.inf)
        text = "\n\n".join(texts) + " ."
        segmenter.segment([Passage(text, 0, len(text))])

    def _segment(self, text: str, network: Network) -> Document:
        return self.stage(network).segment([Passage(text, 0, len(text))])[0]

    @cached_property
    def _streamed_examples(self) -> list[DiskExamples]:
        streamed = self._plan.streamed
        if not (streamed.shards and (directory := self._plan.get_work_path("segmenter-examples"))):
            return []
        encode = partial(self._encoders[0].encode_shard, self.blueprint.vocabulary.index)
        return [DiskExamples(directory, streamed.map(encode))]

    def _choose_config(self) -> NetworkConfig:
        if self._base:
            return self._base.config
        if self._plan.segments_with_encoder:
            return NetworkConfig(_AFFIXES, _ABOVE_PRETRAINED)
        architecture = self._plan.architecture
        towers = {TOWER: architecture.segmenter_tower}
        return NetworkConfig(_AFFIXES, architecture.segmenter_encoder, towers)

    def _blueprint(
        self, config: NetworkConfig, auxiliary_labels: dict[str, dict[str, int]]
    ) -> Blueprint:
        plan, tower = self._plan, TOWER if TOWER in config.towers else None
        # Smoothing would cap the margins by which the first head decides what the tower runs on.
        heads = {FIRST_HEAD: WordLabels(LABELS, is_smoothed=not tower)}
        if tower:
            heads[tower] = WordLabels(LABELS)
        labels = {name: (name, [*range(LABELS)]) for name in heads}
        for layer, indices in auxiliary_labels.items():
            heads[layer] = WordLabels(len(indices), weight=0.1, shared_tower=tower)
        inheritance = None
        if plan.base and self._base:
            inheritance = Inheritance(plan.base.contents.stages["segmenter"], config, labels)
        load_encoder = self._load_pretrained_encoder if plan.segments_with_encoder else None
        return Blueprint(config, heads, self._build_vocabulary(config), inheritance, load_encoder)

    def _build_vocabulary(self, config: NetworkConfig) -> Vocabulary:
        wholes = zip(self._encoders, self._wholes)
        keys = np.concatenate([encoder.compute_keys(*whole)[0] for encoder, whole in wholes])
        atom_counts = Counter[str]()
        for counts in self._plan.streamed.map(self._encoders[0].count_atoms):
            atom_counts.update(counts)
        keys, weights = append_counted_forms(keys, atom_counts, config.affixes)
        max_size = self._plan.architecture.max_segmenter_features
        return Vocabulary.of(keys, config.affixes, max_size, base=self._base, weights=weights)

    def _load_pretrained_encoder(self) -> PretrainedEncoder:
        from treewright.pretrained.encoder import PretrainedEncoder

        if self._base and isinstance(self._base.pretrained_encoder, SavedContext):
            return self._base.pretrained_encoder.restore()
        assert self._plan.encoder_source
        hidden_size = self.blueprint.config.encoder.hidden_size
        encoder = PretrainedEncoder(self._plan.encoder_source, hidden_size)
        text = self._wholes[0][0].text[:_PRETRAINED_SAMPLE_SIZE]
        encoder.standardize([words for line in text.splitlines() if (words := line.split())])
        return encoder


def _for_any_language(task: Boundaries, documents: list[Document]) -> Boundaries:
    """Portuguese `do` is two words and English `do` is one, so only what all agree on divides."""
    sentences = (plain_copy(each) for document in documents for each in document.sentences)
    pooled = Boundaries.learn(lay_out(sentences), task.unspaced_scripts)
    return replace(
        pooled, join_counts=task.join_counts, split_counts=pooled.split_counts.uncontested()
    )


def _unspaced_scripts(documents: list[Document], plan: Plan) -> list[str]:
    """The target decides for the scripts that it has, then all the sources, then the base."""
    base = plan.base.segmenter if plan.base else None
    verdicts = dict.fromkeys(base.task.unspaced_scripts if base else (), True)
    targets = bool(plan.target.samples)
    for deciding in documents[targets:], documents[:targets]:
        verdicts |= is_unspaced_by_script(deciding)
    return sorted(script for script, is_unspaced in verdicts.items() if is_unspaced)
