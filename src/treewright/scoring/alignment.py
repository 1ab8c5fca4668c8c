"""Matching two segmentations of one text, as the CoNLL 2018 shared task did (Zeman et al. 2018)."""

import os.path
import unicodedata
from dataclasses import dataclass
from itertools import accumulate, pairwise

from treewright.document import Document
from treewright.document.spacing import without_spacing
from treewright.errors import InputError

Span = tuple[int, int]


@dataclass
class Segmentation:
    """A document's units, as spans of its text with the spaces taken out."""

    characters: str
    tokens: list[Span]
    sentences: list[Span]
    words: list[Span]  # the words of a multi-word token all have its span
    in_multiword: list[bool]
    forms: list[str]

    @classmethod
    def of(cls, document: Document) -> Segmentation:
        whole = cls("", [], [], [], [], [])
        pieces: list[str] = []
        position = 0
        for sentence in document.sentences:
            forms = spelled = sentence.token_forms()[:]
            if not (joined := "".join(forms)).isascii() or without_spacing(joined) != joined:
                forms = [*map(without_spacing, forms)]
                # Decomposed, since a token may start with a mark that composes with the one before.
                spelled = [unicodedata.normalize("NFD", form) for form in forms]
            spans = list(pairwise(accumulate(map(len, spelled), initial=position)))
            pieces += spelled
            whole.tokens += spans
            whole.sentences.append((position, spans[-1][1]))
            position = spans[-1][1]
            words, flags = spans[:], [False] * len(sentence)
            for first, token in sentence.multiword.items():
                words[first : first + 1] = [words[first]] * token.size
                flags[first : first + token.size] = [True] * token.size
                forms[first : first + 1] = sentence.forms[first : first + token.size]
            whole.words += words
            whole.in_multiword += flags
            whole.forms += forms
        whole.characters = "".join(pieces)
        return whole


def require_same_text(gold: Segmentation, system: Segmentation) -> None:
    if gold.characters != system.characters:
        at = len(os.path.commonprefix([gold.characters, system.characters]))  # noqa: RUF071
        sentence = 1 + sum(end <= at for _, end in gold.sentences)
        shown = slice(max(at - 15, 0), at + 15)
        raise InputError(
            f"the gold and system texts differ, in gold sentence {sentence}. Without spaces, "
            f"gold has {gold.characters[shown]!r} and the system {system.characters[shown]!r}."
        )


def align_words(gold: Segmentation, system: Segmentation) -> list[tuple[int, int]]:
    """Index pairs of matching words: by span, or around multi-word tokens by form."""
    pairs = []
    g = s = 0
    while g < len(gold.words) and s < len(system.words):
        if gold.in_multiword[g] or system.in_multiword[s]:
            gold_range, system_range = _multiword_region(gold, system, g, s)
            matches = _common_subsequence(
                [gold.forms[index].lower() for index in gold_range],
                [system.forms[index].lower() for index in system_range],
            )
            pairs += [(gold_range[left], system_range[right]) for left, right in matches]
            g, s = gold_range.stop, system_range.stop
        elif gold.words[g] == system.words[s]:
            pairs.append((g, s))
            g, s = g + 1, s + 1
        elif gold.words[g][0] <= system.words[s][0]:
            g += 1
        else:
            s += 1
    return pairs


def _multiword_region(
    gold: Segmentation, system: Segmentation, g: int, s: int
) -> tuple[range, range]:
    """The words on each side that overlapping multi-word tokens tie together."""
    sides, at = (gold, system), [g, s]
    leader = 0 if gold.in_multiword[g] else 1
    other = 1 - leader
    start, end = sides[leader].words[at[leader]]
    if not sides[other].in_multiword[at[other]] and sides[other].words[at[other]][0] < start:
        at[other] += 1
    firsts = at[:]

    def inside(side: Segmentation, index: int) -> bool:
        if index == len(side.words):
            return False
        word_start, word_end = side.words[index]
        return word_start < end if side.in_multiword[index] else word_end <= end

    while inside(gold, at[0]) or inside(system, at[1]):
        waiting = [turn for turn in (0, 1) if at[turn] < len(sides[turn].words)]
        turn = min(waiting, key=lambda turn: sides[turn].words[at[turn]][0])
        if sides[turn].in_multiword[at[turn]]:
            end = max(end, sides[turn].words[at[turn]][1])
        at[turn] += 1
    return range(firsts[0], at[0]), range(firsts[1], at[1])


def _common_subsequence(left: list[str], right: list[str]) -> list[tuple[int, int]]:
    # longest[i][j] is for left[i:] and right[j:]
    longest = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            matched = longest[i + 1][j + 1] + 1 if left[i] == right[j] else 0
            longest[i][j] = max(matched, longest[i + 1][j], longest[i][j + 1])
    pairs = []
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1
    return pairs
