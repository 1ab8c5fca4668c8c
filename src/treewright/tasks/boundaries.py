"""Segmentation as labelling: does a token or a sentence end after this atom?"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from treewright.algorithms.arrays import Flags, Floats, Ints
from treewright.document import Document
from treewright.spelling.atoms import (
    CASE_CONTEXT_COUNT,
    LINE_GAP,
    NO_GAP,
    PARAGRAPH_GAP,
    SPACE_GAP,
    Atoms,
    classify_case_context,
    find_atoms,
)
from treewright.spelling.characters import script_of
from treewright.spelling.features import WORD, Affixes, name_key, pair_keys, span_keys
from treewright.tasks.rewrites import Division, Rewrites
from treewright.tasks.tally import FOLDS, STATES, Tally

# A run of atoms up to an END is a unit. Most units are tokens of one word; the rest are DIVIDED.
INSIDE, END, END_DIVIDED, FINAL, FINAL_DIVIDED = range(5)
LABELS = 5

_NO_AFFIXES = Affixes(0, 0, 0)
LONGEST_SENTENCE = 250  # units; a longer one is cut where an end is likeliest
_UNSPACED = 0.08  # the share of a script's adjacent letters that must belong to different tokens

_GAP_KEYS = np.array([name_key(f"gap={min(gap, SPACE_GAP)}") for gap in range(PARAGRAPH_GAP + 1)])
_JOIN_KEYS = np.array([name_key(f"joined={state}") for state in range(STATES)])
_DIVISION_KEYS = np.array([name_key(f"divided={state}") for state in range(STATES)])
_CASE_KEYS = np.array([name_key(f"case={context}") for context in range(CASE_CONTEXT_COUNT)])
_LINE_END_KEY = name_key("line=end")


class Gold(NamedTuple):
    """A segmented document, by atom."""

    atoms: Atoms
    labels: Ints
    sentences: Ints  # the index of each atom's sentence
    words: Ints  # the index, in the document, of the word that each atom ends in
    divisions: list[tuple[str, Division]]


class Decisions(NamedTuple):
    """By atom."""

    ends_unit: Flags
    is_divided: Flags
    ends_sentence: Flags


@dataclass
class Boundaries:
    unspaced_scripts: list[str]
    spaces_in_tokens: bool
    mwt_rules: Rewrites
    join_counts: Tally
    split_counts: Tally
    sentence_bias: float = 0.0  # added to the scores of the labels that end a sentence

    @classmethod
    def learn(cls, document: Document, scripts: list[str]) -> Self:
        gold = gold_of(document, scripts)
        gaps, joined = gold.atoms.gaps, gold.labels == INSIDE
        spaces_in_tokens = bool((joined & (gaps != NO_GAP)).any())
        words = span_keys(document.text, gold.atoms.starts, gold.atoms.ends, _NO_AFFIXES)[:, WORD]
        pairs, endings = _contexts(words, gaps, spaces_in_tokens)
        folds = folds_of(len(document.sentences))[gold.sentences]
        divided = divides(gold.labels)
        forms = (form for sentence in document.sentences for form in sentence.forms)
        return cls(
            scripts,
            spaces_in_tokens,
            Rewrites.learn(gold.divisions, forms),
            Tally.count(pairs, joined, folds),
            Tally.count(endings * np.isin(endings, endings[divided]), divided, folds),
        )

    def merged(self, other: Boundaries) -> Boundaries:
        """With what another treebank showed too. Where they disagree, ours win."""
        return Boundaries(
            self.unspaced_scripts,
            self.spaces_in_tokens,
            self.mwt_rules.merged(other.mwt_rules),
            self.join_counts.merged(other.join_counts),
            self.split_counts.merged(other.split_counts),
        )

    def keys(
        self, text: str, atoms: Atoms, ends_line: Flags, affixes: Affixes, folds: Ints | int = 0
    ) -> Ints:
        """Return features as [atom, feature]. A line break is a space, except at `ends_line`."""
        starts, ends, gaps = atoms
        keys = span_keys(text, starts, ends, affixes, spare_columns=5)
        pairs, endings = _contexts(keys[:, WORD], gaps, self.spaces_in_tokens)
        keys[:, -5] = _CASE_KEYS.take(classify_case_context(text, atoms))
        keys[:, -4] = _GAP_KEYS.take(gaps)
        keys[:, -3] = _JOIN_KEYS.take(self.join_counts.look_up(pairs, folds))
        keys[:, -2] = _DIVISION_KEYS.take(self.split_counts.look_up(endings, folds))
        keys[ends_line, -1] = _LINE_END_KEY
        return keys

    def decide(self, scores: Floats, gaps: Ints, must_end: Flags, may_end: Flags) -> Decisions:
        """Label atoms, given where a sentence must end and where it may. Overwrites `scores`."""
        apart = must_end if self.spaces_in_tokens else must_end | (gaps != NO_GAP)
        scores[:, INSIDE][apart] = -np.inf
        scores[:, FINAL:] += self.sentence_bias
        labels = scores.argmax(axis=1)
        ends_unit = (labels != INSIDE) | apart
        ends_sentence = must_end | (may_end & (labels >= FINAL))
        if len(labels) > LONGEST_SENTENCE:
            _cut_long_sentences(scores, ends_unit & may_end, ends_sentence)
        return Decisions(ends_unit, divides(labels), ends_sentence)


def divides(labels: Ints) -> Flags:
    return np.asarray((labels == END_DIVIDED) | (labels == FINAL_DIVIDED))


def division_margins(scores: Floats) -> Floats:
    """By how much each atom's best label that divides beats its best that ends a whole unit."""
    divided, whole = scores[:, [END_DIVIDED, FINAL_DIVIDED]], scores[:, [END, FINAL]]
    return np.asarray(divided.max(axis=1) - whole.max(axis=1))


def folds_of(sentence_count: int) -> Ints:
    """Consecutive sentences share a fold, since they share their rare words."""
    return np.arange(sentence_count) * FOLDS // sentence_count + 1


def gold_of(document: Document, unspaced_scripts: list[str]) -> Gold:
    atoms = find_atoms(document.text, unspaced_scripts)
    word_ends = np.array([end for sentence in document.sentences for end in sentence.ends])
    last_atoms = np.searchsorted(atoms.starts, word_ends) - 1
    # For each word, its last atom, or -1 if it ends inside one.
    closing = np.where(np.append(atoms.ends, 0)[last_atoms] > word_ends, -1, last_atoms).tolist()
    labels = [INSIDE] * len(atoms.ends)
    divisions = []
    words_before = 0
    for sentence in document.sentences:
        firsts, forms = sentence.token_firsts(), sentence.token_forms()
        opened = 0  # the first token of the unit
        for token, stop in enumerate([*firsts[1:], len(sentence)]):
            atom = closing[words_before + stop - 1]
            if atom < 0:
                continue
            words = sentence.forms[firsts[opened] : stop]
            labels[atom] = (FINAL if stop == len(sentence) else END) + (len(words) > 1)
            if len(words) > 1:
                division = Division(words, is_multiword=len(words) > token + 1 - opened)
                divisions.append(("".join(forms[opened : token + 1]), division))
            opened = token + 1
        words_before += len(sentence)
    sentence_ends = [sentence.ends[-1] for sentence in document.sentences]
    return Gold(
        atoms,
        np.array(labels, np.int64),
        np.searchsorted(sentence_ends[:-1], atoms.ends),
        np.searchsorted(word_ends[:-1], atoms.ends),
        divisions,
    )


def _contexts(words: Ints, gaps: Ints, spaces_in_tokens: bool) -> tuple[Ints, Ints]:
    """For each atom: the pair that it could join, and itself with any atom glued before it."""
    pairs, endings = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    can_join = gaps <= (LINE_GAP if spaces_in_tokens else NO_GAP)
    pair_keys(words.copy(), gaps == NO_GAP, can_join, pairs, endings)
    return pairs, endings


def is_unspaced_by_script(documents: Iterable[Document]) -> dict[str, bool]:
    """For each script in the documents, whether its words often follow each other with no gap."""
    within: Counter[str] = Counter()
    between: Counter[str] = Counter()
    for document in documents:
        previous_end = -1
        for sentence in document.sentences:
            for first, form in zip(sentence.token_firsts(), sentence.token_forms()):
                start = sentence.starts[first]
                within.update(form[1:])
                if start == previous_end and document.text[start - 1].isalpha():
                    between[form[0]] += 1
                previous_end = start + len(form)
    totals: dict[str, list[int]] = {}
    for letter in filter(str.isalpha, within + between):
        total = totals.setdefault(script_of(letter), [0, 0])
        total[0] += between[letter]
        total[1] += between[letter] + within[letter]
    return {script: split > _UNSPACED * pairs for script, (split, pairs) in totals.items()}


def _cut_long_sentences(scores: Floats, candidates: Flags, ends_sentence: Flags) -> None:
    units = np.flatnonzero(candidates | ends_sentence)
    stops = np.flatnonzero(ends_sentence[units]) + 1
    starts = np.concatenate([[0], stops[:-1]])
    too_long = stops - starts > LONGEST_SENTENCE
    for start, stop in zip(starts[too_long], stops[too_long]):
        while stop - start > LONGEST_SENTENCE:
            start += LONGEST_SENTENCE // 5
            window = units[start : start + LONGEST_SENTENCE * 3 // 5]
            best = (scores[window, FINAL] - scores[window, END]).argmax()
            ends_sentence[window[best]] = True
            start += best + 1
