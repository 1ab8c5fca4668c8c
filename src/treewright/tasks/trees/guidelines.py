"""The table of UD's language-independent guidelines, and which of them a treebank follows.

See universaldependencies.org/u/overview/syntax.html and /contributing/validation-rules.html.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Ints
from treewright.algorithms.constrained_trees import (
    LEFT,
    RIGHT,
    SIDE_COUNT,
    RuleMasks,
    find_crossing_arcs,
    find_violations,
)
from treewright.document import BLANK, NO_HEAD, Sentence
from treewright.document.edges import main_relation
from treewright.document.spacing import parse_attributes

_NEGATION = "NEG"  # stands for a negative PART or ADV, which may depend on a function word
_TAG_NAMES = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X NEG"
_TAGS = [BLANK, *_TAG_NAMES.split()]  # BLANK also stands for a tag from outside UD
_TAG_INDICES = {tag: index for index, tag in enumerate(_TAGS)}
_MAX_VIOLATION_RATE = 0.01  # among the words that a guideline is about

UNKNOWN_TAG, PUNCTUATION_TAG = _TAG_INDICES[BLANK], _TAG_INDICES["PUNCT"]


class Names(NamedTuple):
    """A set of tags or relations, or all but those."""

    members: frozenset[str]
    is_complement: bool

    def matches(self, name: str) -> bool:
        """Return whether `name` is in the set."""
        return (name in self.members) != self.is_complement


def _one_of(names: str) -> Names:
    return Names(frozenset(names.split()), is_complement=False)


def _other_than(names: str) -> Names:
    """An unannotated cell does not show that a word is none of `names`."""
    return Names(frozenset([BLANK, *names.split()]), is_complement=True)


_ANY = Names(frozenset(), is_complement=True)
_NOT_NEGATION = Names(frozenset([_NEGATION]), is_complement=True)


class ForbiddenArc(NamedTuple):
    """An arc that matches in every field breaks the guideline. The root's arc is exempt."""

    relations: Names = _ANY
    tags: Names = _ANY
    head_relations: Names = _ANY
    head_tags: Names = _ANY
    sides: tuple[int, ...] = (LEFT, RIGHT)  # of the dependent


class UniqueRole(NamedTuple):
    """A head has one dependent at most with these relations, apart from `:outer` ones."""

    relations: Names


class ProjectivePunctuation(NamedTuple):
    """The arc of a punctuation mark crosses no other."""


def _needs_tag(relation: str, tags: str) -> ForbiddenArc:
    return ForbiddenArc(_one_of(relation), _other_than(tags))


def _excludes_tag(relation: str, tags: str) -> ForbiddenArc:
    return ForbiddenArc(_one_of(relation), _one_of(tags))


def _is_leaf(relations: str, exceptions: str) -> ForbiddenArc:
    return ForbiddenArc(_other_than(exceptions), _NOT_NEGATION, _one_of(relations))


_LEAF_EXCEPTIONS = "goeswith reparandum conj punct"

# A model file stores these names.
GUIDELINES: dict[str, ForbiddenArc | UniqueRole | ProjectivePunctuation] = {
    "subject": UniqueRole(_one_of("nsubj csubj")),
    "object": UniqueRole(_one_of("obj")),
    "projective-punctuation": ProjectivePunctuation(),
    "advmod-tag": _needs_tag("advmod", "ADV ADJ CCONJ DET PART SYM NEG"),
    "aux-tag": _needs_tag("aux", "AUX"),
    "cop-tag": _needs_tag("cop", "AUX PRON DET SYM"),
    "det-tag": _needs_tag("det", "DET PRON"),
    "expl-tag": _needs_tag("expl", "PRON DET PART NEG"),
    "goeswith-tag": _needs_tag("goeswith", "X"),
    "nummod-tag": _needs_tag("nummod", "NUM NOUN SYM"),
    "punct-tag": _needs_tag("punct", "PUNCT"),
    "case-tag": _excludes_tag("case", "PROPN ADJ PRON DET NUM AUX"),
    "cc-tag": _excludes_tag("cc", "NOUN PROPN ADJ PRON DET NUM VERB AUX INTJ"),
    "fixed-tag": _excludes_tag("fixed", "PROPN"),
    "mark-tag": _excludes_tag("mark", "NOUN PROPN ADJ PRON DET NUM AUX INTJ"),
    "fixed-head-tag": ForbiddenArc(_one_of("fixed"), head_tags=_one_of("PROPN")),
    "punctuation-relation": ForbiddenArc(_other_than("punct"), _one_of("PUNCT")),
    "nominal-modifier": ForbiddenArc(
        _one_of("obl"),
        head_relations=_one_of("nsubj obj iobj obl vocative dislocated expl nmod"),
        head_tags=_one_of("NOUN PROPN PRON"),
    ),
    "head-first": ForbiddenArc(_one_of("conj fixed flat appos goeswith"), sides=(LEFT,)),
    "aux-leaf": _is_leaf("aux cop", f"{_LEAF_EXCEPTIONS} fixed cc"),
    "case-leaf": _is_leaf("case mark clf", f"{_LEAF_EXCEPTIONS} fixed cc advmod obl"),
    "cc-leaf": _is_leaf("cc", f"{_LEAF_EXCEPTIONS} fixed"),
    "det-leaf": _is_leaf(
        "det",
        f"{_LEAF_EXCEPTIONS} fixed cc advmod obl det case clf flat compound discourse parataxis",
    ),
    "fixed-leaf": _is_leaf("fixed", _LEAF_EXCEPTIONS),
    "goeswith-leaf": _is_leaf("goeswith", ""),
    "punct-leaf": ForbiddenArc(_other_than("punct"), head_relations=_one_of("punct")),
}
_FORBIDDEN_ARCS = {
    name: rule for name, rule in GUIDELINES.items() if isinstance(rule, ForbiddenArc)
}
_UNIQUE_ROLES = {name: rule for name, rule in GUIDELINES.items() if isinstance(rule, UniqueRole)}


def get_role(label: str) -> str | None:
    """Return the name of the UniqueRole that a relation fills, if any."""
    relation, *subtypes = label.split(":")
    roles = (name for name, role in _UNIQUE_ROLES.items() if role.relations.matches(relation))
    return None if "outer" in subtypes else next(roles, None)


def get_tag_index(upos: str, feats: str) -> int:
    """Return the index of the tag that the guidelines judge a word by."""
    features = parse_attributes(feats)
    tag = features.get("ExtPos", upos)
    is_negation = tag in ("PART", "ADV") and features.get("Polarity") == "Neg"
    return _TAG_INDICES.get(_NEGATION if is_negation else tag, UNKNOWN_TAG)


def get_tag_indices(sentences: Iterable[Sentence]) -> Ints:
    """Return `get_tag_index` of every word, through all the sentences."""
    tags: list[str] = []
    feats: list[str] = []
    for sentence in sentences:
        tags += sentence.upos
        feats += sentence.feats
    indices_by_tag = map(_get_indices_by_tag, feats)
    indices = bytes(map(dict.get, indices_by_tag, tags, repeat(UNKNOWN_TAG)))
    return np.frombuffer(indices, np.uint8).astype(np.int64)


@lru_cache(maxsize=1 << 13)
def _get_indices_by_tag(feats: str) -> dict[str, int]:
    return {upos: get_tag_index(upos, feats) for upos in _TAGS}


def compile_rule_masks(guidelines: Collection[str], relations: Sequence[str | None]) -> RuleMasks:
    """Give each ForbiddenArc among `guidelines` a bit. A relation that is None is exempt."""
    sizes = len(relations), len(relations), len(_TAGS), len(_TAGS), SIDE_COUNT
    masks = RuleMasks(*(np.zeros(size, np.int64) for size in sizes))
    for position, (name, rule) in enumerate(_FORBIDDEN_ARCS.items()):
        if name not in guidelines:
            continue
        bit = 1 << position
        for index, label in enumerate(relations):
            relation = main_relation(label or BLANK)
            masks.labels[index] |= bit * (label is not None and rule.relations.matches(relation))
            masks.head_labels[index] |= bit * rule.head_relations.matches(relation)
        for index, tag in enumerate(_TAGS):
            masks.tags[index] |= bit * rule.tags.matches(tag)
            masks.head_tags[index] |= bit * rule.head_tags.matches(tag)
        masks.sides[list(rule.sides)] |= bit
    return masks


def find_unique_roles(sentences: Iterable[Sentence]) -> list[str]:
    """Return the roles that the sentences have, and never twice under one head."""
    seen: set[str] = set()
    repeated: set[str] = set()
    get_cached_role = lru_cache(maxsize=None)(get_role)
    for sentence in sentences:
        roles = zip(sentence.heads, map(get_cached_role, sentence.deprels))
        counts = Counter((head, role) for head, role in roles if role and head > 0)
        seen.update(role for _, role in counts)
        repeated.update(role for (_, role), count in counts.items() if count > 1)
    return sorted(seen - repeated)


def find_followed_guidelines(sentences: Iterable[Sentence]) -> list[str]:
    """Return the guidelines, other than unique roles, that the whole trees nearly always follow."""
    trees = [sentence for sentence in sentences if sentence.forms and NO_HEAD not in sentence.heads]
    if not trees:
        return []
    relations, labels = np.unique(
        [main_relation(label) for tree in trees for label in tree.deprels], return_inverse=True
    )
    distances = np.array(
        [head and head - id for tree in trees for id, head in enumerate(tree.heads, 1)]
    )
    tags = get_tag_indices(trees)
    masks = compile_rule_masks(_FORBIDDEN_ARCS, relations.tolist())
    violations = find_violations(masks, distances, labels, tags)
    followed = []
    for position, (name, rule) in enumerate(_FORBIDDEN_ARCS.items()):
        if not rule.relations.is_complement:
            topic_masks = masks.labels[labels]
        elif not rule.head_relations.is_complement:
            topic_masks = masks.head_labels[labels]
        else:
            topic_masks = masks.tags[tags]
        word_count = np.count_nonzero(topic_masks & (1 << position))
        if np.count_nonzero(violations & (1 << position)) <= _MAX_VIOLATION_RATE * word_count:
            followed.append(name)
    is_punctuation = tags == PUNCTUATION_TAG
    offsets = np.cumsum([0, *map(len, trees)])
    is_crossing = find_crossing_arcs(distances, offsets, is_punctuation)
    if is_crossing.sum() <= _MAX_VIOLATION_RATE * is_punctuation.sum():
        followed.append("projective-punctuation")
    return followed
