"""What training changes in a treebank, or suspects in it. Both are logged as warnings."""

import logging
from collections import Counter, defaultdict
from dataclasses import replace
from difflib import SequenceMatcher

from treewright.document import BLANK, Document, Sentence
from treewright.document.edges import main_relation
from treewright.document.trees import tree_faults
from treewright.document.universal import (
    UNIVERSAL_RELATIONS,
    UNIVERSAL_TAGS,
    has_legal_multiple_roots,
)

MAX_WARNINGS_PER_LABEL = 20
# A column with more unknown labels than both of these has its own inventory.
_MAX_UNKNOWN_COUNT, _MAX_UNKNOWN_FRACTION = 3, 0.1
_INVENTORIES = {"UPOS": UNIVERSAL_TAGS, "DEPREL": UNIVERSAL_RELATIONS}
_MIN_SIMILARITY, _SIMILARITY_TOLERANCE = 0.6, 0.15
_RENAMED_IN_VERSION_2 = {
    "CONJ": "CCONJ",
    "dobj": "obj",
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "neg": "advmod",
    "mwe": "fixed",
    "name": "flat",
}

_logger = logging.getLogger(__name__)


def join_multiple_roots(document: Document) -> Document:
    """Return a copy of `document` with one root in each sentence that legally has several."""
    sentences, locations = [], []
    for sentence in document.sentences:
        if has_legal_multiple_roots(sentence) and not any(tree_faults(sentence.heads, True)):
            locations.append(sentence.place(0, document.name))
            sentence = _join_roots(sentence)
        sentences.append(sentence)
    if locations:
        _logger.warning(
            f"{locations[0]}: several roots, in {len(locations):,} of {len(sentences):,} "
            "sentences. For training they are joined: the root with the most descendants stays, "
            "and the others are attached to it. They keep their relations, except that the "
            "root's own becomes `dep`."
        )
    return replace(document, sentences=sentences)


def _join_roots(sentence: Sentence) -> Sentence:
    root_ids = [word_id for word_id, head in enumerate(sentence.heads, 1) if head == 0]
    dependents = defaultdict(list)
    for word_id, head in enumerate(sentence.heads, 1):
        dependents[head].append(word_id)

    def count_subtree_words(root_id: int) -> int:
        subtree = [root_id]
        for word_id in subtree:
            subtree += dependents[word_id]
        return len(subtree)

    main_id = max(root_ids, key=count_subtree_words)
    heads, deprels = sentence.heads[:], sentence.deprels[:]
    root_label = deprels[main_id - 1]
    for word_id in root_ids:
        if word_id != main_id:
            heads[word_id - 1] = main_id
            if deprels[word_id - 1] == root_label != BLANK:
                deprels[word_id - 1] = "dep"
    return replace(sentence, heads=heads, deprels=deprels)


def log_unknown_labels(document: Document) -> None:
    """In a UD treebank, log each tag and relation that UD lacks, with the likely label."""
    counts = {
        column: Counter(label for each in document.sentences for label in _get_labels(each, column))
        for column in _INVENTORIES
    }
    known_count = sum(counts[c][label] for c, labels in _INVENTORIES.items() for label in labels)
    for column, inventory in _INVENTORIES.items():
        del counts[column][BLANK]
        unknown_count = sum(n for label, n in counts[column].items() if label not in inventory)
        max_count = max(_MAX_UNKNOWN_COUNT, _MAX_UNKNOWN_FRACTION * counts[column].total())
        if 0 < unknown_count <= min(max_count, known_count):
            _log_occurrences(document, column, counts[column])


def _log_occurrences(document: Document, column: str, counts: Counter[str]) -> None:
    logged_counts: Counter[str] = Counter()
    for sentence in document.sentences:
        for index, label in enumerate(_get_labels(sentence, column)):
            is_known = label == BLANK or label in _INVENTORIES[column]
            if is_known or logged_counts[label] == MAX_WARNINGS_PER_LABEL:
                continue
            logged_counts[label] += 1
            message = f"{column} {label!r} is not a UD label, and is learned as it is."
            if likely_label := _find_likely_label(label, _INVENTORIES[column], counts):
                message += f" Did you mean {likely_label!r}?"
            if logged_counts[label] == MAX_WARNINGS_PER_LABEL < counts[label]:
                message += f" It occurs {counts[label]:,} times in all."
            _logger.warning(f"{sentence.place(index, document.name)}: {message}")


def _find_likely_label(label: str, inventory: frozenset[str], counts: Counter[str]) -> str | None:
    """Of the labels that are about the most similar, prefer a frequent one of the same length."""
    if label in _RENAMED_IN_VERSION_2:
        return _RENAMED_IN_VERSION_2[label]
    similarities = {
        candidate: SequenceMatcher(None, label.lower(), candidate.lower()).ratio()
        for candidate in sorted(inventory)
    }
    best = max(similarities.values())
    threshold = 1 if best == 1 else max(_MIN_SIMILARITY, best - _SIMILARITY_TOLERANCE)
    return max(
        (candidate for candidate, similarity in similarities.items() if similarity >= threshold),
        key=lambda each: (counts[each], len(each) == len(label), similarities[each]),
        default=None,
    )


def _get_labels(sentence: Sentence, column: str) -> list[str]:
    return sentence.upos if column == "UPOS" else [*map(main_relation, sentence.deprels)]
