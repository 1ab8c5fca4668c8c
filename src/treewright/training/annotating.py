"""What the annotator learns from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from treewright.algorithms.arrays import Array
from treewright.document import Document, Sentence
from treewright.runtime.annotator import INPUT_LAYERS, Annotator
from treewright.runtime.layers import wanted_layers
from treewright.runtime.network import Network
from treewright.scoring import METRIC_OF_LAYER, score
from treewright.spelling.features import SHAPE, Affixes
from treewright.tasks import PARSERS, WORD_TASKS
from treewright.tasks.network_config import EncoderConfig, NetworkConfig
from treewright.tasks.task import HeadShape, Request, Sample, Task, WordLabels
from treewright.training import noise, schedules
from treewright.training.annotator_examples import (
    ExampleEncoder,
    add_noise,
    compute_keys,
    count_forms,
    split_long_sentences,
)
from treewright.training.augment import Swapper
from treewright.training.corpus import Corpus, spread_of
from treewright.training.examples import DiskExamples, ExampleSet, MemoryExamples
from treewright.training.mixture import Mixture
from treewright.training.plan import Plan
from treewright.training.starting import Blueprint, Inheritance
from treewright.training.vocabulary import Vocabulary, append_counted_forms

if TYPE_CHECKING:
    from treewright.pretrained.encoder import PretrainedEncoder

_AFFIXES = Affixes(prefixes=4, suffixes=5, trigrams=6)
_ABOVE_PRETRAINED = EncoderConfig(256, (1,), attention_heads=4, attention_blocks=(0,))
_TOWER_ATTENTION_HEADS = 8
_WITH_TAGS = 0.12  # the share of sentences that show their tags, as `--keep tags` does
_SWAPPED = 0.5  # the share of a tiny target's sentences that get subtrees from others
_SWAPS = 2
_DECIDING_LAYERS = (
    "semantics",
    "roles",
    "deprels",
    "heads",
    "brackets",
    "upos",
    "xpos",
    "feats",
    "lemmas",
)  # the first there is
_PRETRAINED_SAMPLE = 2000  # words to score or calibrate on, where each is costly
_SPELLING = slice(-len(INPUT_LAYERS) - 1)  # of the features; the input layers and the source follow


class AnnotatorLesson:
    spelling = _SPELLING

    def __init__(self, tasks: dict[str, Task], plan: Plan) -> None:
        self.tasks, self._plan = tasks, plan
        self.name = "parser" if tasks.keys() - WORD_TASKS else "tagger"
        streamed_words = plan.streamed.word_count
        sources = [*map(_in_pieces, plan.sources)]
        self._mixture = mixture = Mixture(_in_pieces(plan.target), sources, streamed_words)
        # Where only spelling tells of a word, another language is no cure for having few.
        known = mixture if plan.is_pretrained else Mixture(plan.target, plan.kin, streamed_words)
        self.schedule = schedules.for_annotator(known.words_an_epoch, plan)
        self._needs = ["upos"] if plan.delexicalize else []
        most, taught = _PRETRAINED_SAMPLE if plan.is_pretrained else None, _layers_of(tasks)
        # A part of the development data for each kind of tree, with the layer that it is scored by.
        self._dev = [
            (spread_of(part.samples, most), layers[0])
            for part in plan.dev.by_kind()
            if (layers := [each for each in _DECIDING_LAYERS if each in part.layers & taught])
        ]
        self.dev_words = plan.dev.words
        self._samples = [sample for each in mixture.treebanks for sample in each.samples]
        can_swap = (
            plan.target.is_tiny
            and not streamed_words
            and plan.target.layers.isdisjoint(("semantics", "roles"))
        )
        self._swapper = Swapper(mixture.treebanks[0].samples) if can_swap else None
        self.blueprint = self._blueprint()
        self._encoder = ExampleEncoder(
            tasks, self.blueprint.config.affixes, self.blueprint.vocabulary.index
        )
        self._clean = [
            [self._encoder.encode(sample, key) for sample in treebank.samples]
            for treebank, key in zip(mixture.treebanks, mixture.keys)
        ]

    def examples(self, random: Generator, progress: float) -> Sequence[ExampleSet]:
        examples = []
        for treebank, indexes in enumerate(self._mixture.draw(progress)):
            samples, key = self._mixture.treebanks[treebank].samples, self._mixture.keys[treebank]
            for index in indexes.tolist():
                example, (sentence, layers) = self._clean[treebank][index], samples[index]
                varied = self._varied(sentence, random, is_target=not key)
                if varied is not sentence:
                    example = self._encoder.encode(Sample(varied, layers), key)
                examples.append(example)
        return [MemoryExamples(examples), *self._streamed_examples]

    def mask_inputs(self, rows: Array, random: Generator) -> None:
        """The input layers are shown from the first on: none, only UPOS, or all."""
        shows_tags = random.random(len(rows)) < (1 if self._needs else _WITH_TAGS)
        shown_counts = random.integers(1, len(INPUT_LAYERS) + 1, len(rows)) * shows_tags
        rows[..., _SPELLING.stop : -1] *= np.arange(len(INPUT_LAYERS)) < shown_counts[:, None, None]
        self._mixture.mask_treebanks(rows, random)

    @cached_property
    def _streamed_examples(self) -> list[DiskExamples]:
        streamed = self._plan.streamed
        if not (streamed.shards and (directory := self._plan.get_work_path("annotator-examples"))):
            return []
        tasks = {
            name: task for name, task in self.tasks.items() if streamed.layers & {*task.layers}
        }
        encoder = replace(self._encoder, tasks=tasks)
        return [DiskExamples(directory, streamed.map(encoder.encode_shard))]

    def score(self, network: Network) -> float | None:
        scores = [self._score(samples, layer, network) for samples, layer in self._dev]
        return sum(scores) / len(scores) if scores else None

    def _score(self, samples: list[Sample], layer: str, network: Network) -> float:
        shown = frozenset(INPUT_LAYERS if self._needs else ())
        wanted = wanted_layers([layer], [*_layers_of(self.tasks)])
        system = [Sample(s.without_analysis(shown), layers & shown) for s, layers in samples]
        self.stage(network).annotate(system, Request(wanted))
        documents = (Document("", [each.sentence for each in side]) for side in (samples, system))
        return score(*documents)[METRIC_OF_LAYER[layer]].f1

    def stage(self, network: Network) -> Annotator:
        return Annotator(self.tasks, network)

    def rehearse(self, network: Network) -> None:
        """Annotate a spread of sentences: bare, with their tags, and with unknown words."""
        bare, others = frozenset(self._needs), []
        chosen = spread_of(self._samples, _PRETRAINED_SAMPLE if self._plan.is_pretrained else 5000)
        for sentence, layers in chosen[::4]:
            unknown = noise.recased(sentence, lambda form: form[0] * 2 + form)
            others += [Sample(unknown, bare), Sample(sentence, layers & set(INPUT_LAYERS))]
        samples = [*(Sample(sample.sentence, bare) for sample in chosen), *others]
        self.stage(network).annotate(
            [Sample(s.without_analysis(kept), kept) for s, kept in samples]
        )

    def _blueprint(self) -> Blueprint:
        plan = self._plan
        heads = {name: self._weighted(task.head) for name, task in self.tasks.items()}
        base = plan.base.annotator if plan.base else None
        if base:
            config = base.network.config
        elif plan.encoder:
            config = NetworkConfig(_AFFIXES, _ABOVE_PRETRAINED)
        else:
            architecture = plan.architecture
            config = NetworkConfig(_AFFIXES, architecture.encoder, {}, architecture.head_sizes)
        tower = EncoderConfig(config.encoder.hidden_size, (), _TOWER_ATTENTION_HEADS)
        towers = {name: tower.with_blocks(head.depth) for name, head in heads.items() if head.depth}
        config = replace(config, encoder=config.encoder.with_blocks(plan.blocks), towers=towers)
        vocabulary = self._build_vocabulary(config.affixes, base.network if base else None)
        if not (plan.base and base):
            load_encoder = self._new_context if plan.encoder else None
            return Blueprint(config, heads, vocabulary, None, load_encoder)
        labels = {
            name: (theirs, task.ancestors(base.tasks[theirs]))
            for name, task in self.tasks.items()
            for theirs in base.tasks
            if _role(name) == _role(theirs)
        }
        stage = plan.base.contents.stages["annotator"]
        inheritance = Inheritance(stage, base.network.config, labels)
        restore_encoder = plan.base.context.restore if plan.base.context else None
        return Blueprint(config, heads, vocabulary, inheritance, restore_encoder)

    def _build_vocabulary(self, affixes: Affixes, base: Network | None) -> Vocabulary:
        plan, mixture = self._plan, self._mixture
        treebanks = zip(mixture.treebanks, mixture.keys)
        keys = np.concatenate([compute_keys(each.samples, affixes, key) for each, key in treebanks])
        if plan.streamed.shards and not plan.delexicalize:
            form_counts = Counter[str]()
            for counts in plan.streamed.map(count_forms):
                form_counts.update(counts)
            keys, weights = append_counted_forms(keys, form_counts, affixes)
            return Vocabulary.of(
                keys, affixes, plan.most_features, plan.vectors, base, weights=weights
            )
        if plan.delexicalize:
            keys[:, _SPELLING] = 0
        elif plan.is_pretrained and not plan.target.samples:
            # One language's words would mislead in another, and the encoder knows them anyway.
            keys[:, :SHAPE] = keys[:, SHAPE + 1 : _SPELLING.stop] = 0
        # Sources, a model's labels or a second kind of tree must not crowd out the main words.
        kinds = mixture.treebanks[0].checked.by_kind() or mixture.treebanks[0].by_kind()
        main = compute_keys(kinds[0].samples, affixes, 0) if plan.target.samples else None
        return Vocabulary.of(keys, affixes, plan.most_features, plan.vectors, base, main)

    def _weighted(self, head: HeadShape) -> HeadShape:
        if isinstance(head, WordLabels):
            return replace(head, weight=head.weight * self.schedule.word_weight)
        return head

    def _new_context(self) -> PretrainedEncoder:
        from treewright.pretrained.encoder import PretrainedEncoder

        assert self._plan.encoder
        encoder = PretrainedEncoder(self._plan.encoder, _ABOVE_PRETRAINED.hidden_size)
        chosen = spread_of(self._samples, _PRETRAINED_SAMPLE)
        encoder.standardize([sample.sentence.forms for sample in chosen])
        return encoder

    def _varied(self, sentence: Sentence, random: Generator, is_target: bool) -> Sentence:
        if is_target and self._swapper and random.random() < _SWAPPED:
            for _ in range(_SWAPS):
                sentence = self._swapper.swapped(sentence, random)
        # Streamed text has noise of its own, and far more of it.
        return sentence if self._plan.streamed.shards else add_noise(sentence, random)


def _layers_of(tasks: dict[str, Task]) -> set[str]:
    return {layer for task in tasks.values() for layer in task.layers}


def _role(name: str) -> str:
    return PARSERS[name].layer if name in PARSERS else name


def _in_pieces(corpus: Corpus) -> Corpus:
    return Corpus(list(split_long_sentences(corpus.samples)), corpus.files)
