"""Bracket scores, by the conventions of EVALB (Sekine and Collins).

Brackets are compared as spans of characters, so the two sides' words and sentences may differ.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treewright.document import Document, Sentence
from treewright.scoring.alignment import Segmentation, require_same_text
from treewright.scoring.scores import Evaluation, by_label, by_length, total

Labelled = tuple[str, int, int]
Items = tuple[list[Labelled], list[Labelled]]  # brackets and tags
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Conventions:
    """By default, those of COLLINS.prm."""

    deleted: frozenset[str] = frozenset({",", ":", "``", "''", "."})  # labels and tags
    unmeasured: frozenset[str] = frozenset()  # tags that do not count toward length
    same_labels: dict[str, str] = field(default_factory=lambda: {"PRT": "ADVP"})
    same_words: dict[str, str] = field(default_factory=dict)
    is_labelled: bool = True
    cutoff: int = 40

    def same(self, label: str) -> str:
        return self.same_labels.get(label, label)


COLLINS = Conventions()


class Compared(NamedTuple):
    """One gold sentence."""

    length: int
    gold: Sequence[Labelled] = ()
    system: Sequence[Labelled] = ()
    tags: int = 0
    right_tags: int = 0
    status: str = "valid"  # or "error" or "skipped"


def score(gold: Document, system: Document) -> Evaluation:
    """The gold tags say what is punctuation, so no sentence is left out for the system's.

    A gold sentence that is model-labelled, or has no tree, is skipped.
    """
    units = Segmentation.of(gold), Segmentation.of(system)
    require_same_text(*units)
    counted = np.ones(len(units[0].characters), bool)
    for (start, end), tag in zip(units[0].words, (t for s in gold.sentences for t in s.xpos)):
        counted[start:end] = tag not in COLLINS.deleted
    places = np.append(0, counted.cumsum()).tolist()
    starts = [places[start] for start, _ in units[0].sentences]

    def by_gold_sentence(document: Document, words: list[tuple[int, int]]) -> list[Items]:
        found: list[Items] = [([], []) for _ in starts]
        firsts = accumulate(map(len, document.sentences), initial=0)
        for sentence, first in zip(document.sentences, firsts):
            spans = [(places[a], places[b]) for a, b in words[first : first + len(sentence)]]
            for kind, items in enumerate(_labelled(sentence, spans, COLLINS)):
                for item in items:
                    found[bisect_right(starts, item[1]) - 1][kind].append(item)
        return found

    ours, theirs = by_gold_sentence(gold, units[0].words), by_gold_sentence(system, units[1].words)
    compared = [
        Compared(len(sentence), status="skipped")
        if sentence.is_model_labelled or sentence.brackets is None
        else _compared(len(sentence), gold_items, system_items)
        for sentence, gold_items, system_items in zip(gold.sentences, ours, theirs)
    ]
    return _evaluation(compared, COLLINS)


def score_strictly(
    gold: Sequence[Sentence | None], system: Sequence[Sentence | None], conventions: Conventions
) -> Evaluation:
    """As EVALB does: a pair whose words differ, once each side's tags have deleted some, is an
    error, and a missing tree is skipped. Neither counts in the scores."""

    def kept(sentence: Sentence) -> tuple[list[str], Items]:
        counts = [tag not in conventions.deleted for tag in sentence.xpos]
        spans = [*pairwise(accumulate(counts, initial=0))]
        forms = [
            conventions.same_words.get(f, f) for f, count in zip(sentence.forms, counts) if count
        ]
        return forms, _labelled(sentence, spans, conventions)

    compared = []
    for ours, theirs in zip(gold, system):
        length = sum(tag not in conventions.unmeasured for tag in ours.xpos) if ours else 0
        if not (ours and theirs):
            compared.append(Compared(length, status="skipped"))
            continue
        (words, right), (others, found) = kept(ours), kept(theirs)
        is_valid = words == others
        compared.append(
            _compared(length, right, found) if is_valid else Compared(length, status="error")
        )
    return _evaluation(compared, conventions)


def _labelled(sentence: Sentence, spans: list[tuple[int, int]], conventions: Conventions) -> Items:
    """The brackets and the tags that cover something that counts."""
    brackets = [
        (conventions.same(label) * conventions.is_labelled, spans[start][0], spans[stop - 1][1])
        for label, start, stop in sentence.brackets or ()
        if label not in conventions.deleted and spans[start][0] < spans[stop - 1][1]
    ]
    tags = [(conventions.same(tag), a, b) for tag, (a, b) in zip(sentence.xpos, spans) if a < b]
    return brackets, tags


def _compared(length: int, gold: Items, system: Items) -> Compared:
    right_tags = (Counter(gold[1]) & Counter(system[1])).total()
    return Compared(length, gold[0], system[0], len(gold[1]), right_tags)


def _crossing(sentence: Compared) -> int:
    """How many of the system's brackets cross a gold one."""
    wrong = {each[1:] for each in sentence.system} - {each[1:] for each in sentence.gold}
    if not (wrong and sentence.gold):
        return 0
    firsts, lasts = np.array([each[1:] for each in sentence.gold]).T

    def crosses(start: int, end: int) -> bool:
        before = (firsts < start) & (start < lasts) & (lasts < end)
        return bool((before | ((start < firsts) & (firsts < end) & (end < lasts))).any())

    crossing = {span for span in wrong if crosses(*span)}
    return sum(each[1:] in crossing for each in sentence.system)


def _evaluation(sentences: list[Compared], conventions: Conventions) -> Evaluation:
    matches = [Counter(each.gold) & Counter(each.system) for each in sentences]
    right, crossing = np.array([m.total() for m in matches]), np.array([*map(_crossing, sentences)])
    gold, system, tags, right_tags, length = np.array(
        [(len(s.gold), len(s.system), s.tags, s.right_tags, s.length) for s in sentences]
    ).T
    status = np.array([each.status for each in sentences])
    valid = status == "valid"
    counts = {
        "Brackets": (right, gold, system),
        "Exact": (valid & (right == gold) & (right == system), valid, valid),
        "NoCrossing": (valid & (crossing == 0), valid, valid),
        "Tags": (right_tags, tags, tags),
    }
    by_sentence = {name: np.stack(each, axis=1).astype(int) for name, each in counts.items()}

    def summary(chosen: Flags) -> dict[str, float]:
        counted, brackets = (
            max(int((valid & chosen).sum()), 1),
            total(by_sentence["Brackets"][chosen]),
        )
        return {
            "sentences": int(chosen.sum()),
            **{
                name: int((chosen & (status == name)).sum())
                for name in ("error", "skipped", "valid")
            },
            "recall": brackets.recall,
            "precision": brackets.precision,
            "F1": brackets.f1,
            "complete match": total(by_sentence["Exact"][chosen]).f1,
            "average crossing": float(crossing[chosen].sum() / counted),
            "no crossing": total(by_sentence["NoCrossing"][chosen]).f1,
            "2 or less crossing": 100 * int((valid & chosen & (crossing <= 2)).sum()) / counted,
            "tagging accuracy": total(by_sentence["Tags"][chosen]).f1,
        }

    sides = (
        (match.elements() for match in matches),
        (each.gold for each in sentences),
        (each.system for each in sentences),
    )
    return Evaluation(
        {metric: total(each[valid]) for metric, each in by_sentence.items()},
        by_label(*([label for each in side for label, _, _ in each] for side in sides)),
        by_length(by_sentence["Brackets"], length),
        by_sentence,
        {
            "all": summary(length >= 0),
            f"len<={conventions.cutoff}": summary(length <= conventions.cutoff),
        },
    )
