"""Choosing the English paragraphs that are worth a slow teacher's time."""

import lzma
import random
import re
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

_SHORT_WORD = re.compile(r"(?<![\w.'’-])([A-Za-z]{1,5})\b(\.(?= \S))?")
# Each pattern with the number of paragraphs to take. Treebanks have few of any.
_HARD_PATTERNS = {
    r"""[?!]["”’'] \w""": 2500,
    r"""(?<!\S)['‘]\w""": 400,
    r"\. \. \.|\w ?(\.\.\.|…) \w": 400,
    r"[a-z][.,]\d+ [A-Z]|\. ?\[\d": 200,
    r"[a-z]\.[A-Z][a-z]": 100,
    r"\w/\w+/\w": 250,
    r"https?://": 250,
    r"\b\d+[a-zA-Z]{1,3}\b": 400,
    r"\w['’]\w+['’]\w|\b([Ll]emme|[Gg]imme|[Dd]unno|[Oo]utta)\b": 100,
    r"\w--\w|\b_\w+_\b": 200,
}
_PARAGRAPHS_PER_ABBREVIATION = 10
_ABBREVIATIONS = Path(__file__).with_name("en-abbreviations.txt")
# For each section of that file, where a word is abbreviated. It never ends its sentence there.
_CONTEXTS = {
    "Before a name.": r"\b{}(?= [A-Z][a-z])",
    "After a name.": r"\b{}(?=,? [a-z\d(])",
    "Before a number.": r"\b{}(?= \(?\d)",
    "In running text.": r"\b{}(?= [a-z\d])",
    "After a number.": r"(?:(?<=\d )|(?<=two )|(?<=few )){}(?= [a-z])",
}
_MAX_HARD_WORDS, _MAX_WORDS = 70, 250  # of a paragraph
# Relative to a file's size. Informal text has the most to teach.
_WEIGHTS = {"reviews": 6, "stackexchange": 1.5, "fiction": 1.5, "interviews": 1.5, "irc": 1.3}


def read_paragraphs(paths):
    """Return each paragraph with its file's weight. The files are .xz, with a paragraph a line."""
    weights = {}
    for path in sorted(paths):
        weight = _WEIGHTS.get(path.name.removeprefix("en-").removesuffix(".txt.xz"), 1)
        for line in lzma.decompress(path.read_bytes()).decode("utf-8").splitlines():
            if 0 < len(line.split()) <= _MAX_WORDS:
                weights[line] = weight
    return weights


def select_paragraphs(weights, word_count):
    """Return those that are hard to segment, and a weighted sample up to `word_count`, shuffled."""
    generator = random.Random(0)
    ranked = sorted(weights, key=lambda paragraph: generator.expovariate(weights[paragraph]))
    short = [paragraph for paragraph in ranked if len(paragraph.split()) <= _MAX_HARD_WORDS]
    selected = dict.fromkeys(find_abbreviation_examples(short))
    selected |= dict.fromkeys(abbreviate_words(ranked))
    for pattern, count in _HARD_PATTERNS.items():
        selected |= dict.fromkeys(list(filter(re.compile(pattern).search, short))[:count])
    total = sum(len(paragraph.split()) for paragraph in selected)
    for paragraph in ranked:
        if total < word_count and paragraph not in selected:
            selected[paragraph] = None
            total += len(paragraph.split())
    return generator.sample(list(selected), len(selected))


def find_abbreviation_examples(paragraphs):
    """Yield paragraphs for each short word that a stop often follows (Kiss and Strunk 2006)."""
    counts, examples = Counter(), defaultdict(list)
    for paragraph in paragraphs:
        for word, stop in _SHORT_WORD.findall(paragraph):
            counts[word] += 1
            if stop:
                examples[word].append(paragraph)
    for word, with_stop in examples.items():
        if len(with_stop) > 1 and len(with_stop) >= counts[word] / 3:
            yield from with_stop[:_PARAGRAPHS_PER_ABBREVIATION]


def abbreviate_words(paragraphs):
    """Yield the shortest paragraphs that have each listed word, with its abbreviation instead."""
    by_length = sorted((each for each in paragraphs if len(each) > 40), key=len)
    context = None
    for line in _ABBREVIATIONS.read_text("utf-8").splitlines():
        if line.startswith("#"):
            context = _CONTEXTS.get(line.removeprefix("# "))
            continue
        for word, *abbreviations in map(str.split, line.split("|")):
            pattern = re.compile(context.format(word))
            matches = (each for each in by_length if word in each and pattern.search(each))
            for paragraph in islice(matches, _PARAGRAPHS_PER_ABBREVIATION):
                yield from (pattern.sub(abbreviation, paragraph) for abbreviation in abbreviations)
