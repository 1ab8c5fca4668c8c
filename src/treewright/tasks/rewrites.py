"""Dividing a written unit into words (`al` = `a` + `el`), by rewrites seen in training."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

from treewright.spelling.characters import canonical, fold, lower
from treewright.spelling.contact_details import is_contact_detail
from treewright.spelling.edits import shared_stem
from treewright.spelling.hashed_set import hash_string, pack_hashes, unpack_hashes

_BETWEEN = "\t"  # separates words inside a template
_LONGEST = 60
_KNOWN_STEM_BONUS = 3.0
_PRODUCTIVE = 2  # different units
_FOREIGN_WEIGHT = 0.01  # of the support that a rule has in another treebank


class Division(NamedTuple):
    """The words of one multi-word token, or else tokens that no atom boundary separates."""

    words: list[str]
    is_multiword: bool


class Rewrite(NamedTuple):
    """Replaces a unit's prefix and suffix, around a stem that may be anything."""

    prefix: str
    suffix: str
    new_prefix: str
    new_suffix: str
    is_multiword: bool


@dataclass
class Rewrites:
    lexicon: dict[str, Division]  # the commonest of each folded unit
    rules: list[tuple[Rewrite, float]]  # each with the number of different units that it explains
    stems: bytes  # checksums of the folded words that a rule's stem might be

    @classmethod
    def learn(cls, divided: Iterable[tuple[str, Division]], words: Iterable[str]) -> Self:
        options: dict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
        for unit, division in divided:
            if len(unit) <= _LONGEST and not is_contact_detail(unit):
                joined = lower(_BETWEEN.join(division.words))
                options[fold(unit)][joined, division.is_multiword] += 1
        seen = {}
        for unit, counts in options.items():
            [((joined, is_multiword), _)] = counts.most_common(1)
            seen[unit] = Division(joined.split(_BETWEEN), is_multiword)
        rules = Counter(rule for unit in seen for rule in _explanations(unit, seen[unit]))
        stems = {fold(word) for word in set(words) if rules and not is_contact_detail(word)}
        return cls(seen, [*rules.most_common()], pack_hashes(map(hash_string, stems)))

    def merged(self, other: Rewrites) -> Rewrites:
        support = {
            rule: count * _FOREIGN_WEIGHT
            for rule, count in other.rules
            if not is_contact_detail(f"{rule.prefix} {rule.suffix}")
        }
        lexicon = {
            unit: each for unit, each in other.lexicon.items() if not is_contact_detail(unit)
        }
        for rule, count in self.rules:
            support[rule] = count + support.get(rule, 0)
        return Rewrites(
            lexicon | self.lexicon,
            [*support.items()],
            pack_hashes(self._stems | other._stems),
        )

    def divide(self, unit: str) -> Division | None:
        if len(unit) > _LONGEST or " " in unit:
            return None
        folded = fold(unit)
        found = self.lexicon.get(folded)
        if found is None and (found := self._by_rule(unit)) and found.is_multiword:
            found = self._divide_words_again(found)
        if found is None:
            return None if unit.isprintable() else self._divide_visible(unit)
        words, is_multiword = found
        if fold("".join(words)) == folded:
            edges = pairwise(accumulate(map(len, words), initial=0))
            return Division([unit[start:end] for start, end in edges], is_multiword)
        return Division(_cased_like(unit, _BETWEEN.join(words)).split(_BETWEEN), True)

    def _divide_visible(self, unit: str) -> Division | None:
        """As if it had no soft hyphens or direction marks, which stay where they are."""
        places = [place for place, character in enumerate(unit) if canonical(character)]
        visible = "".join(unit[place] for place in places)
        division = self.divide(visible) if visible != unit else None
        if division is None or "".join(division.words) != visible:
            return division
        cuts = [places[edge] for edge in accumulate(map(len, division.words[:-1]))]
        words = [unit[start:end] for start, end in pairwise([0, *cuts, len(unit)])]
        return Division(words, division.is_multiword)

    def productive_affixes(self, unit: str) -> str:
        """Such as `…ng`: those of the best rewrite that fits and explains several units, if any."""
        fits = [
            (score, f"{rule.prefix}…{rule.suffix}")
            for rule, support, score in self._fitting(unit)
            if support >= _PRODUCTIVE
        ]
        return max(fits)[1] if fits else ""

    def _by_rule(self, unit: str) -> Division | None:
        """The best rewrite that fits, preferring one that leaves known words."""
        best, best_score, small = None, -math.inf, lower(unit)
        for rule, _, score in self._fitting(unit):
            stem = small[len(rule.prefix) : len(unit) - len(rule.suffix)]
            words = (rule.new_prefix + stem + rule.new_suffix).split(_BETWEEN)
            score += _KNOWN_STEM_BONUS * self._are_stems(words)
            if score > best_score:
                best, best_score = Division(words, rule.is_multiword), score
        return best

    def _divide_words_again(self, division: Division) -> Division:
        """A rule takes off one clitic, and may leave another: `shouldn't` + `'ve`."""
        words = []
        for index, word in enumerate(division.words):
            inner = None
            if not word.isalpha():
                inner = self.lexicon.get(fold(word)) if index == 0 else None
                if inner is None and not self._are_stems([word]):
                    inner = self._by_rule(word)
            words += inner.words if inner and self._are_stems(inner.words) else [word]
        return division._replace(words=words)

    def _are_stems(self, words: list[str]) -> bool:
        return self._stems.issuperset(map(hash_string, map(fold, words)))

    def _fitting(self, unit: str) -> Iterator[tuple[Rewrite, float, float]]:
        """Each rewrite that fits, its support, and a score for that and for its length."""
        if len(unit) > _LONGEST:
            return
        folded = fold(unit)
        for start in range(len(unit)):
            by_suffix = self._by_affixes.get(folded[:start], {})
            for end in range(start + 1, len(unit) + 1) if by_suffix else ():
                for rule, support in by_suffix.get(folded[end:], ()):
                    yield rule, support, math.log(support) + len(rule.prefix + rule.suffix)

    @cached_property
    def _by_affixes(self) -> dict[str, dict[str, list[tuple[Rewrite, float]]]]:
        index: dict[str, dict[str, list[tuple[Rewrite, float]]]] = {}
        for rule, support in self.rules:
            index.setdefault(rule.prefix, {}).setdefault(rule.suffix, []).append((rule, support))
        return index

    @cached_property
    def _stems(self) -> set[int]:
        return unpack_hashes(self.stems)


def _cased_like(unit: str, words: str) -> str:
    """Give lower-case words the unit's capitals, and what they share its very spelling."""
    if len(unit) > 1 and unit.isupper():
        words = words.upper()
    elif unit[0].isupper():
        words = words[0].upper() + words[1:]
    start, at, size = shared_stem(fold(unit), fold(words))
    if (start == 0) != (at == 0):  # it would move the initial capital
        return words
    return words[:at] + unit[start : start + size] + words[at + size :]


def _explanations(unit: str, division: Division) -> list[Rewrite]:
    """A rewrite for each word that could be the open-ended part of the unit."""
    rules = []
    for index, word in enumerate(division.words):
        start, at, size = shared_stem(unit, fold(word))
        if 2 <= size < len(unit):
            before = _BETWEEN.join([*division.words[:index], word[:at]])
            after = _BETWEEN.join([word[at + size :], *division.words[index + 1 :]])
            rules.append(
                Rewrite(unit[:start], unit[start + size :], before, after, division.is_multiword)
            )
    return rules
