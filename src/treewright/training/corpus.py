"""The sentences to learn from: read, checked, and split into training and development parts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from treewright import formats
from treewright.document import NO_HEAD, Document, Sentence
from treewright.document.brackets import bracket_fault
from treewright.document.edges import edge_fault
from treewright.document.layers import KINDS, Kind, gold_layers, kind_of
from treewright.document.layout import lay_out, plain_copy
from treewright.document.trees import tree_faults
from treewright.errors import InputError
from treewright.formats import Treebank
from treewright.runtime.manifest import DataFileInfo
from treewright.tasks.task import Sample
from treewright.training.treebank_checks import join_multiple_roots, log_unknown_labels

LEAST_WORDS_TO_HOLD_OUT = 15_000
MOST_WORDS_IF_TINY = 10_000
_HELD_OUT_RUN = 10  # sentences; runs keep some context for the segmenter to be scored in


@dataclass
class Corpus:
    samples: list[Sample] = field(default_factory=list)
    files: list[DataFileInfo] = field(default_factory=list)

    @classmethod
    def read(cls, *groups: Iterable[Treebank], encoding: str = "utf-8") -> list[Self]:
        """A corpus for each group of files, or one error with the faults of them all."""
        corpora, faults = [cls() for _ in groups], []
        for corpus, treebanks in zip(corpora, groups):
            for treebank in treebanks:
                try:
                    corpus._add(formats.as_document(treebank, encoding))
                except InputError as error:
                    faults.append(str(error))
        if faults:
            raise InputError("\n".join(faults))
        return corpora

    def _add(self, document: Document) -> None:
        name = document.name or "a document"
        if not document.sentences:
            raise InputError(f"{name} has no sentences")
        log_unknown_labels(document)
        document = join_multiple_roots(document)
        faults = [  # the reader has checked a file, but a program may have changed the document
            f"{name}, sentence {number}: {cause}"
            for number, sentence in enumerate(document.sentences, 1)
            for cause in _faults(sentence)
        ]
        if faults:
            raise InputError("\n".join(faults))
        layers = gold_layers(document.sentences)
        samples = [Sample(plain_copy(sentence), layers) for sentence in document.sentences]
        self.samples += samples
        self.files.append(_describe(name, samples))

    def __str__(self) -> str:
        names = [file["name"] for file in self.files]
        listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
        return f"{listed} ({len(self.samples):,} sentences, {self.words:,} words)"

    @property
    def words(self) -> int:
        return count_words(self.samples)

    @property
    def is_tiny(self) -> bool:
        return 0 < self.words <= MOST_WORDS_IF_TINY

    @property
    def layers(self) -> frozenset[str]:
        return frozenset().union(*(sample.layers for sample in self.samples))

    @property
    def checked(self) -> Corpus:
        return Corpus([s for s in self.samples if not s.sentence.is_model_labelled], self.files)

    def drop_labelled_twins(self, checked: Iterable[Sample]) -> None:
        """A teacher that has learned a sentence gives it back, which would leak it to a student."""
        if labelled := {id(s): s.letters for s, _ in self.samples if s.is_model_labelled}:
            known = {sample.sentence.letters for sample in checked}
            self.samples = [s for s in self.samples if labelled.get(id(s.sentence)) not in known]

    def with_fewer_labelled(self, words: int) -> Corpus:
        """Model-labelled sentences only fill it up to about so many words."""
        checked, labelled = self.checked, [s for s in self.samples if s.sentence.is_model_labelled]
        room = words - checked.words
        return Corpus(checked.samples + (spread_of(labelled, room) if room > 0 else []), self.files)

    def with_spacing(self) -> Corpus:
        return self._of_kind("dependencies")

    def by_kind(self) -> list[Corpus]:
        return [part for kind in KINDS if (part := self._of_kind(kind)).samples]

    def _of_kind(self, kind: Kind) -> Corpus:
        return Corpus([each for each in self.samples if kind_of(each.layers) == kind], self.files)

    def spellings(self) -> set[str]:
        forms = {form for sample in self.samples for form in sample.sentence.forms}
        return {form.lower() for form in forms if not form.isascii() or form.isalpha()}

    def document(self) -> Document:
        return lay_out(sample.sentence for sample in self.samples)

    def hold_out(self, kinds: set[Kind]) -> Corpus:
        """Give up about a twentieth of a large corpus, 10,000 words at most, from all over it.

        The sentences are of these `kinds`, and their twins of other kinds go with them.
        """
        if (words := self.checked.words) < LEAST_WORDS_TO_HOLD_OUT:
            return Corpus()
        period, layers = _HELD_OUT_RUN * max(20, words // 10_000), self.layers
        scorable = {
            index: (kind_of(sample.layers), *sample.sentence.forms)
            for index, sample in enumerate(self.samples)
            if can_be_scored(sample, layers)
        }
        due = {
            index: key
            for index, key in scorable.items()
            if index % period >= period - _HELD_OUT_RUN and key[0] in kinds
        }
        twins = {(other, *forms) for kind, *forms in due.values() for other in {*KINDS} - {kind}}
        held = {n: self.samples[n] for n, key in scorable.items() if n in due or key in twins}
        self.samples = [sample for index, sample in enumerate(self.samples) if index not in held]
        samples = [*held.values()]
        return Corpus(samples, [_describe("part of the training data", samples)] * bool(held))

    @property
    def kinds(self) -> set[Kind]:
        return {kind_of(sample.layers) for sample in self.samples}


def _faults(sentence: Sentence) -> list[str]:
    size, edges = len(sentence), [*(sentence.semantics or ()), *(sentence.roles or ())]
    others = bracket_fault(sentence.brackets or (), size), edge_fault(edges, size)
    return [*(cause for _, cause in tree_faults(sentence.heads)), *filter(None, others)]


def can_be_scored(sample: Sample, layers: frozenset[str]) -> bool:
    """In a treebank with trees, only whole ones: a head that is missing would count as an error."""
    needs_heads = "heads" in layers and kind_of(sample.layers) == "dependencies"
    is_partial = needs_heads and NO_HEAD in sample.sentence.heads
    return not (is_partial or sample.sentence.is_model_labelled)


def count_words(samples: Iterable[Sample]) -> int:
    return sum(len(sample.sentence) for sample in samples)


def spread_of(samples: list[Sample], words: int | None) -> list[Sample]:
    """At most about so many words, from all over."""
    return samples[:: count_words(samples) // words + 1] if words else samples


def _describe(name: str, samples: list[Sample]) -> DataFileInfo:
    facts: DataFileInfo = {"name": name, "sentences": len(samples), "words": count_words(samples)}
    if marked := sum(sample.sentence.is_model_labelled for sample in samples):
        facts["model_labelled"] = marked
    return facts
