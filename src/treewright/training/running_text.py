"""A treebank as running text, laid out afresh and with noise each time that it is read."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from treewright.algorithms.arrays import Array, Ints
from treewright.algorithms.tables import KeyIndex
from treewright.algorithms.windows import windows
from treewright.document import Document, Sentence
from treewright.document.layout import lay_out
from treewright.document.spacing import is_glued
from treewright.runtime.segmenter_network import (
    FIRST_HEAD,
    TOWER,
    group_by_paragraph,
    pad_between_paragraphs,
    split_into_chunks,
)
from treewright.spelling.atoms import LINE_GAP, NO_GAP, PARAGRAPH_GAP, find_unspaced, unwrap_gaps
from treewright.spelling.features import WORD
from treewright.tasks.boundaries import INSIDE, Boundaries, Gold, gold_of
from treewright.tasks.network_config import NetworkConfig
from treewright.tasks.task import MASKED, Sample
from treewright.training import noise
from treewright.training.examples import Columns, Example, pack_examples
from treewright.training.typography import Paragraph, TypographyAugmenter, to_sentence, to_tokens

_WINDOW_SIZE = 128
_JOINED_ATOM_WEIGHT = 10  # in choosing the vocabulary: abbreviations are rare, and decisive


class RunningText:
    """Sentences, each with the fold that the context counts leave out for it (0 for none)."""

    def __init__(self, sentences: list[Sentence], folds: Ints) -> None:
        self._sentences, self._folds = sentences, folds
        self._opens_paragraph = np.array([each.opens_paragraph for each in sentences])
        self._has_spacing = (
            np.mean([any(map(is_glued, each.token_misc())) for each in sentences]) > 0.1
        )
        self._tokens = list(map(to_tokens, sentences))
        self._augmenter = TypographyAugmenter(sentences)

    def rearrange(self, chosen: Ints, random: Generator) -> tuple[Document, Ints]:
        """Return noisy copies of some sentences in paragraphs of a new order, and their folds."""
        if self._opens_paragraph.mean() > 0.1:
            opens = self._opens_paragraph[chosen].copy()
        else:
            chosen, opens = random.permutation(chosen), random.random(len(chosen)) < 0.15
        groups = [each for each in np.split(chosen, np.flatnonzero(opens)) if len(each)]
        sentences: list[Sentence] = []
        folds: list[int] = []
        separator = "\n\n"
        for group_index in random.permutation(len(groups)):
            group = groups[group_index]
            paragraph = self._augmenter.edit(self._draw_paragraph(group, random), random)
            opens_paragraph = separator == "\n\n"
            separator = self._choose_separator(paragraph[-1][-1].form, random)
            last_space = "\n" if separator == "\n" else " "
            paragraph[-1] = [*paragraph[-1][:-1], replace(paragraph[-1][-1], space=last_space)]
            copies = _add_case_noise(list(map(to_sentence, paragraph)), random)
            copies[0].opens_paragraph = opens_paragraph
            if separator == "\n\n" and random.random() < 0.15:
                copies[-1] = noise.without_final_stop(copies[-1])
                copies[0].opens_paragraph = opens_paragraph
            sentences += copies
            folds += self._folds[group].take(range(len(copies)), mode="clip").tolist()
        return lay_out(sentences), np.array(folds)

    def _draw_paragraph(self, indices: Ints, random: Generator) -> Paragraph:
        if random.random() < (0.05 if self._has_spacing else 0.6):
            sentences = (self._sentences[index] for index in indices)
            return [to_tokens(noise.with_tight_punctuation(each)) for each in sentences]
        return [self._tokens[index] for index in indices]

    @staticmethod
    def _choose_separator(last_form: str, random: Generator) -> str:
        """Paragraphs also follow each other on the next line, or after a stop with no break."""
        draw = random.random()
        if draw < 0.15:
            return "\n"
        return " " if draw < 0.35 and last_form in ".?!" else "\n\n"


def _add_case_noise(paragraph: list[Sentence], random: Generator) -> list[Sentence]:
    draw = random.random()
    if draw >= 0.06:
        return paragraph
    return [noise.recased(each, str.upper if draw < 0.03 else str.lower) for each in paragraph]


@dataclass(frozen=True)
class TextEncoder:
    """Turns running text into the segmenter's features and examples."""

    task: Boundaries
    config: NetworkConfig
    auxiliary_labels: Mapping[
        str, Mapping[str, int]
    ]  # by layer: labels that are learned on the side
    source_key: int = 0
    has_pretrained_encoder: bool = False

    def compute_keys(self, document: Document, folds: Ints) -> tuple[Ints, Gold]:
        """Return features as [atom, feature]. Every line break in `document` is deliberate."""
        gold = gold_of(document, self.task.unspaced_scripts)
        is_unspaced = find_unspaced(document.text, gold.atoms, self.task.unspaced_scripts)
        ends_line = gold.atoms.gaps == LINE_GAP
        atoms = gold.atoms._replace(gaps=unwrap_gaps(gold.atoms.gaps, is_unspaced))
        keys = self.task.keys(
            document.text, atoms, ends_line, self.config.affixes, folds[gold.sentences]
        )
        return np.column_stack([keys, np.full(len(keys), self.source_key)]), gold

    def encode(self, document: Document, folds: Ints, index: KeyIndex) -> list[Example]:
        """Return overlapping windows, with padding between paragraphs as at run time."""
        keys, gold = self.compute_keys(document, folds)
        positions = pad_between_paragraphs(gold.atoms.gaps == PARAGRAPH_GAP)

        def pad(values: Array, filler: int) -> Ints:
            padded = np.full((positions.max(initial=0) + 1, *values.shape[1:]), filler, np.int64)
            padded[positions] = values
            return padded

        targets = {FIRST_HEAD: pad(gold.labels, MASKED)}
        if TOWER in self.config.towers:
            targets[TOWER] = targets[FIRST_HEAD]
        for layer, indices in self.auxiliary_labels.items():
            cells = (cell for each in document.sentences for cell in getattr(each, layer))
            labels = np.array([indices.get(cell, MASKED) for cell in cells])
            targets[layer] = pad(labels[gold.words], MASKED)
        rows, present = pad(index.find(keys), 0), pad(keys[:, WORD], 0) != 0
        chunks = self._split_into_chunks(document.text, gold)
        encoders = self.config.encoder, *self.config.towers.values()
        radius = sum(encoder.receptive_radius for encoder in encoders)
        examples = []
        for seen, kept in windows(len(rows), _WINDOW_SIZE, radius):
            own_targets = {name: np.full_like(each[seen], MASKED) for name, each in targets.items()}
            for name, column in targets.items():
                own_targets[name][kept] = column[seen][kept]
            atoms = slice(*positions.searchsorted([seen.start, seen.stop]))
            forms = group_by_paragraph(chunks[atoms], gold.atoms.gaps[atoms]) if chunks else []
            examples.append(Example(rows[seen], present[seen], own_targets, forms))
        return examples

    def encode_shard(self, index: KeyIndex, samples: list[Sample], random: Generator) -> Columns:
        """Return the packed examples of sentences that the context counts have not seen."""
        if not samples:
            return {}
        text = RunningText([sample.sentence for sample in samples], np.zeros(len(samples), int))
        return pack_examples(self.encode(*text.rearrange(np.arange(len(samples)), random), index))

    def count_atoms(self, samples: list[Sample], random: Generator) -> Counter[str]:
        """Count a shard's atoms, with more weight on those that a symbol continues."""
        if not samples:
            return Counter()
        document = lay_out(sample.sentence for sample in samples)
        gold = gold_of(document, self.task.unspaced_scripts)
        forms = gold.atoms.forms(document.text)
        counts = Counter(forms)
        for atom in np.flatnonzero((gold.labels == INSIDE) & (gold.atoms.gaps == NO_GAP)).tolist():
            if atom + 1 < len(forms) and not forms[atom + 1].isalnum():
                counts[forms[atom]] += _JOINED_ATOM_WEIGHT
        return counts

    def _split_into_chunks(self, text: str, gold: Gold) -> list[str]:
        if not self.has_pretrained_encoder:
            return []
        is_unspaced = find_unspaced(text, gold.atoms, self.task.unspaced_scripts)
        return split_into_chunks(text, gold.atoms, is_unspaced)
