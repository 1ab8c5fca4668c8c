"""What all dependency parsers share: their labels, and trees as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from treewright.algorithms.arrays import Array, Flags, Floats, Ints
from treewright.algorithms.constrained_trees import RuleMasks, choose_labels
from treewright.algorithms.lifting import lifted, lowered
from treewright.document import BLANK, NO_HEAD, Sentence
from treewright.document.edges import main_relation
from treewright.errors import ModelError
from treewright.tasks.parser import Parser
from treewright.tasks.task import MASKED, NEW, Sample
from treewright.tasks.trees.guidelines import (
    GUIDELINES,
    UNKNOWN_TAG,
    compile_rule_masks,
    find_followed_guidelines,
    find_unique_roles,
    get_role,
)
from treewright.tasks.trees.label_constraints import enforce_unique_roles
from treewright.tasks.trees.pieces import LONGEST_EXACT

LIFTED = "\t"  # joins a lifted word's relation to its true head's. No label of a file has one.


@dataclass
class Relations(Parser):
    """As numbers, a head is an index, the root is its own head, and root labels come first."""

    layer: ClassVar = "heads"
    is_projective: ClassVar = False  # then crossing arcs are lifted, and lowered after parsing

    root_labels: list[str]
    labels: list[str]
    # The names of the GUIDELINES that the training data follows.
    unique_roles: list[str] = field(default_factory=list, kw_only=True)
    guidelines: list[str] = field(default_factory=list, kw_only=True)

    @classmethod
    def learn(cls, samples: Sequence[Sample], sources: Sequence[Sample] = ()) -> Self | None:
        if not any("heads" in sample.layers for sample in samples):
            return cls.learn(sources) if sources else None
        arcs = {
            (head == word, label)
            for sentence, _ in samples
            for word, (head, label) in enumerate(zip(*cls._gold_arcs(sentence)))
            if head != MASKED and label != BLANK
        }
        if not arcs:
            return cls([BLANK], [BLANK])
        roots = sorted(label for is_root, label in arcs if is_root) or ["root"]
        others = sorted(label for is_root, label in arcs if not is_root) or ["dep"]
        # A model's labels say nothing of the guidelines, and a role needs a fallback label.
        sentences = [sample.sentence for sample in samples]
        sentences = [each for each in sentences if not each.is_model_labelled] or sentences
        return cls(
            roots,
            others,
            unique_roles=[] if all(map(get_role, others)) else find_unique_roles(sentences),
            guidelines=find_followed_guidelines(sentences),
        )

    def merged(self, base: Relations) -> Self:
        if [BLANK] in (self.labels, base.labels):
            return self
        theirs = base.labels if self.is_projective else map(_plain, base.labels)
        roots, others = {*self.root_labels, *base.root_labels}, {*self.labels, *theirs}
        return replace(
            self,
            root_labels=sorted(roots),
            labels=sorted(others),
            guidelines=self.guidelines or base.guidelines,
        )

    def ancestors(self, base: Relations) -> list[int]:
        return [base._number_of(is_root, label, NEW) for is_root, label in self._numbers]

    @property
    def layers(self) -> list[str]:
        return ["heads"] if self.labels == [BLANK] else ["heads", "deprels"]

    def can_learn_from(self, sentence: Sentence) -> bool:
        is_whole = NO_HEAD not in sentence.heads and len(sentence) <= LONGEST_EXACT
        return is_whole or not self.needs_whole_trees

    def gold(self, sentence: Sentence) -> tuple[list[int], list[int]]:
        """Each word's head and label, or MASKED."""
        heads, labels = self._gold_arcs(sentence)
        return heads, [
            MASKED if head == MASKED else self._number_of(head == word, label, MASKED)
            for word, (head, label) in enumerate(zip(heads, labels))
        ]

    def numbers_of(self, label: str) -> tuple[int, int]:
        """Below a head, and as the root. Either may be MASKED."""
        if label == BLANK:
            return MASKED, MASKED
        return self._number_of(False, label, MASKED), self._number_of(True, label, MASKED)

    def best_labels(self, scores: Floats, distances: Ints, tags: Ints | None = None) -> Ints:
        """Return the best labels that follow the guidelines. Overwrites `scores`.

        `scores` is [word, label], and `distances` lead from each word to its head. Without `tags`
        (see `get_tag_indices`), only the guidelines that hold for any tag apply.
        """
        if tags is None:
            tags = np.full(len(distances), UNKNOWN_TAG)
        scores = np.ascontiguousarray(scores)
        labels, has_repeated_role = choose_labels(
            self._rule_masks, scores, distances, tags, self._roles
        )
        if has_repeated_role:
            enforce_unique_roles(labels, scores, distances, self._roles)
        return labels

    def columns(self, heads: Ints, labels: Ints) -> list[tuple[list[int], list[str]]]:
        """From [sentence, word], each sentence's `heads` and `deprels`."""
        names = self._plain_names.take(labels).tolist()
        for index in np.flatnonzero(self._sought.take(labels).any(1)) if self.is_projective else ():
            sought = {word: name for word, name in enumerate(self._sought[labels[index]]) if name}
            heads[index] = lowered(heads[index].tolist(), names[index], sought)
        return list(zip(((heads + 1) * (heads != np.arange(heads.shape[1]))).tolist(), names))

    def write(self, samples: Sequence[Sample], heads: Ints, labels: Ints) -> None:
        for (sentence, _), columns in zip(samples, self.columns(heads, labels)):
            sentence.heads, sentence.deprels = columns
        if "goeswith-tag" in self.guidelines:
            for sample in samples:
                if "goeswith" in sample.sentence.deprels:
                    _annotate_split_words(sample)

    @cached_property
    def names(self) -> list[str]:
        return self.root_labels + self.labels

    @cached_property
    def is_root_label(self) -> Flags:
        return np.arange(len(self.names)) < len(self.root_labels)

    @cached_property
    def main_relations(self) -> Ints:
        """By label: a number that the subtypes of a relation share."""
        return np.unique([*map(main_relation, self.names)], return_inverse=True)[1]

    @classmethod
    def _gold_arcs(cls, sentence: Sentence) -> tuple[list[int], list[str]]:
        labels = sentence.deprels
        heads = [
            MASKED if head == NO_HEAD else head - 1 if head else word
            for word, head in enumerate(sentence.heads)
        ]
        is_lifted = cls.is_projective and len(heads) <= LONGEST_EXACT  # else its pieces will be
        if not is_lifted or (raised := lifted(heads)) == heads:
            return heads, labels
        return raised, [
            label if old == new or BLANK in (label, labels[old]) else label + LIFTED + labels[old]
            for label, old, new in zip(labels, heads, raised)
        ]

    def _number_of(self, is_root: bool, label: str, otherwise: int) -> int:
        """A relation with an unknown lift or subtype counts as the plain one."""
        if (is_root, label) not in self._numbers:
            label = _plain(label)
        if (is_root, label) not in self._numbers:
            label = main_relation(label)
        return self._numbers.get((is_root, label), otherwise)

    @cached_property
    def _roles(self) -> Ints:
        """A lifted word has yet to reach its head, and so fills none."""
        numbers: dict[str | None, int] = {role: n for n, role in enumerate(self.unique_roles, 1)}
        roles = [0 if LIFTED in name else numbers.get(get_role(name), 0) for name in self.names]
        return np.where(self.is_root_label, -1, roles)

    @cached_property
    def _rule_masks(self) -> RuleMasks:
        if unknown := set(self.guidelines).difference(GUIDELINES):
            raise ModelError(f"the guideline {min(unknown)!r} needs a newer Treewright")
        relations = [None if LIFTED in name else name for name in self.names]
        return compile_rule_masks(self.guidelines, relations)

    @cached_property
    def _plain_names(self) -> Array:
        return np.array([*map(_plain, self.names)], dtype=object)

    @cached_property
    def _sought(self) -> Array:
        return np.array([name.partition(LIFTED)[2] for name in self.names], dtype=object)

    @cached_property
    def _numbers(self) -> dict[tuple[bool, str], int]:
        split = len(self.root_labels)
        return {(number < split, label): number for number, label in enumerate(self.names)}


def _annotate_split_words(sample: Sample) -> None:
    """UD marks the first part of a wrongly split word as a typo, and leaves the others blank."""
    sentence, supplied = sample
    for index, relation in enumerate(sentence.deprels):
        if relation != "goeswith":
            continue
        if "lemmas" not in supplied:
            sentence.lemmas[index] = BLANK
        if "feats" not in supplied and sentence.feats.count(BLANK) < len(sentence):
            head = sentence.heads[index] - 1
            features = {*sentence.feats[head].split("|"), "Typo=Yes"} - {BLANK}
            sentence.feats[head] = "|".join(sorted(features, key=str.lower))
            sentence.feats[index] = BLANK


def _plain(label: str) -> str:
    return label.partition(LIFTED)[0]
