"""A treebank grammar, with parent annotation and first-order markovization.

After Johnson (1998) and Klein and Manning (2003). A symbol stands for a whole unary chain, down to
the tag if it is over one word, so that every rule is binary.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from treewright.algorithms.arrays import Floats
from treewright.algorithms.grammar import Chart, Grammar, fill_chart
from treewright.document import BLANK, Sentence
from treewright.tasks.parser import Classic
from treewright.tasks.phrases.binary import CHAINED, binarized, brackets_of
from treewright.tasks.phrases.lexicon import Lexicon, count_words
from treewright.tasks.task import Request, Sample
from treewright.tasks.trees.pieces import pieces

LONGEST = 120  # words; a longer sentence is parsed in pieces
_BEAM, _MARGIN = 100, 11


class Symbol(NamedTuple):
    chain: str  # empty for a bare word, and for a phrase's later children
    parent: str
    tag: str = ""  # of a word
    history: str = ""  # of a phrase's later children: its parent, and the child before them


@dataclass
class PcfgParser(Classic):
    layer: ClassVar = "brackets"

    symbols: list[Any] = field(default_factory=list)  # each has the fields of a Symbol

    def __post_init__(self) -> None:
        if not self.tables:
            return
        self._symbols = [*map(Symbol._make, self.symbols)]
        self._tags = _tag_numbers(self._symbols)
        self._tag_of = np.array([self._tags.get(symbol.tag, -1) for symbol in self._symbols])
        self._lexicon, size = Lexicon(self.tables), len(self._symbols)
        lefts, rights, parents, counts = self.tables["rules"].T.astype(np.int32, order="C")
        uses, roots = self.tables["symbol_counts"].T
        if len(uses) != size or not np.isin([lefts, rights, parents], range(size)).all():
            raise ValueError("the grammar's tables do not fit each other")
        with np.errstate(divide="ignore"):
            self._roots, priors, scores = (
                np.log(each, dtype=np.float32) for each in (roots, uses, counts / uses[parents])
            )
        starts = np.searchsorted(lefts, np.arange(size + 1))
        self._grammar = Grammar(starts, rights, parents, scores, priors)

    @classmethod
    def learn(cls, samples: Sequence[Sample], sources: Sequence[Sample] = ()) -> Self | None:
        return cls() if any("brackets" in each.layers for each in (*samples, *sources)) else None

    @property
    def layers(self) -> list[str]:
        """It gives tags too, where no tagger has."""
        return ["xpos", "brackets"]

    @property
    def layers_read(self) -> set[str]:
        return set()

    def can_learn_from(self, sentence: Sentence) -> bool:
        return sentence.brackets is not None

    def fit(self, samples: Sequence[Sample], seed: int, advance: Callable[[float], None]) -> Self:
        rules: Counter[tuple[Symbol, Symbol, Symbol]] = Counter()
        uses: Counter[Symbol] = Counter()
        roots: Counter[Symbol] = Counter()
        for done, (sentence, _) in enumerate(samples, 1):
            symbols, applied = _derivation(sentence)
            rules.update(applied)
            uses.update(symbols.values())
            roots[symbols[0, len(sentence) - 1]] += 1
            advance(done / len(samples))
        numbers, tags = {symbol: n for n, symbol in enumerate(uses)}, _tag_numbers([*uses])
        rows = sorted((*map(numbers.__getitem__, rule), count) for rule, count in rules.items())
        forms = [form for sample in samples for form in sample.sentence.forms]
        tagged = np.array([tags[tag] for sample in samples for tag in sample.sentence.xpos])
        tables = count_words(forms, tagged, len(tags)) | {
            "rules": np.array(rows, np.int32).reshape(-1, 4),
            "symbol_counts": np.array(
                [(count, roots[symbol]) for symbol, count in uses.items()], np.int32
            ),
        }
        return replace(self, symbols=[*map(list, uses)], tables=tables)

    def parse(self, samples: Sequence[Sample], request: Request) -> None:
        for sentence, _ in samples:
            scores, spans = self._word_scores(sentence), []
            for piece in pieces(len(sentence), LONGEST):
                leaves = np.where(self._tag_of >= 0, scores[piece][:, self._tag_of], -np.inf)
                chart = fill_chart(self._grammar, np.vstack([leaves, self._roots]), _BEAM, _MARGIN)
                offset = int(piece[0])
                for first, last, number in _best_cover(chart):
                    chain, _, tag, _ = self._symbols[number]
                    spans.append((first + offset, last + offset, chain))
                    if tag and sentence.xpos[first + offset] == BLANK:
                        sentence.xpos[first + offset] = tag
            for word in (word for word, tag in enumerate(sentence.xpos) if tag == BLANK):
                sentence.xpos[word] = [*self._tags][scores[word].argmax()]
            sentence.brackets = brackets_of(spans)

    def _word_scores(self, sentence: Sentence) -> Floats:
        """A tag that the word already has is the only one, if the grammar knows it."""
        scores = self._lexicon.scores(sentence.forms)
        for word, tag in enumerate(sentence.xpos):
            if tag != BLANK and tag in self._tags:
                scores[word], scores[word, self._tags[tag]] = -np.inf, 0
        return scores


def _tag_numbers(symbols: list[Symbol]) -> dict[str, int]:
    return {tag: number for number, tag in enumerate(sorted({s.tag for s in symbols} - {""}))}


def _derivation(
    sentence: Sentence,
) -> tuple[dict[tuple[int, int], Symbol], list[tuple[Symbol, Symbol, Symbol]]]:
    """Each span's symbol, and the rules as left child, right child and parent."""
    leaves, gaps = binarized(sentence.brackets or (), len(sentence))
    by_span = {(gap.first, gap.last): (index, gap) for index, gap in enumerate(gaps)}

    def symbol_of(first: int, last: int, parent: str, history: str) -> Symbol:
        if first == last:
            return Symbol(leaves[first], parent, sentence.xpos[first])
        gap = by_span[first, last][1]
        return Symbol(gap.chain, parent) if gap.is_phrase else Symbol("", parent, "", history)

    symbols, rules = {(0, len(gaps)): symbol_of(0, len(gaps), "", "")}, []
    for first, last in sorted(by_span, key=lambda span: span[0] - span[1]):
        own, (index, gap) = symbols[first, last], by_span[first, last]
        category = own.chain.rpartition(CHAINED)[2] if gap.is_phrase else own.parent
        above = own.parent if gap.is_phrase else own.history.partition(CHAINED)[0]
        left = symbols[first, index] = symbol_of(first, index, category, "")
        history = above + CHAINED + (left.chain.partition(CHAINED)[0] or left.tag)
        right = symbols[index + 1, last] = symbol_of(index + 1, last, category, history)
        rules.append((left, right, own))
    return symbols, rules


def _best_cover(chart: Chart) -> Iterator[tuple[int, int, int]]:
    """The spans and symbols of the best tree, or if there is none, of the longest fragments."""
    pending, first = [], 0
    while first < len(chart.counts):
        last = int(np.flatnonzero(chart.counts[first]).max(initial=first))
        pending += [(first, last, 0)] * bool(chart.counts[first, last])
        first = last + 1
    while pending:
        first, last, rank = pending.pop()
        symbol, gap, left, right = chart.items[first, last, rank].tolist()
        yield first, last, symbol
        if first < last:
            pending += (first, gap, left), (gap + 1, last, right)
