"""The lemma and case that end an enhanced label, as in `obl:in` or `obl:na:loc`.

They are copied from the sentence, so any preposition will do. A treebank shows which relations take
them, and from where.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple, Self

import regex

from treewright.document import BLANK, Edge, Sentence
from treewright.document.spacing import parse_attributes
from treewright.spelling.contact_details import is_contact_detail

_SOURCES = ("", "case", "mark", "case mark", "cc")
_PICKS = {"first": slice(1), "last": slice(-1, None), "all": slice(None)}
_HELPERS = frozenset({"case", "mark", "cc", "fixed"})
_LETTERS = regex.compile(r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?:_[\p{Ll}\p{Lm}\p{Lo}\p{M}]+)*")
_MOST_TRIED = 1000  # arcs of a relation
_FARTHEST_CONJUNCT = 100  # words


class Rule(NamedTuple):
    sources: str  # the relations of the dependents that mark a word
    pick: str  # among several of them
    has_case: bool


@dataclass
class Markers:
    rules: dict[str, Any]  # by basic relation: the fields of a Rule, or None for no ending
    marker_overrides: dict[str, str]  # of the markers that labels do not spell as their lemmas
    adverbs: list[str]  # the lemmas that mark a clause as conjunctions do, such as `when`

    @classmethod
    def learn(cls, sentences: Sequence[Sentence]) -> Self:
        bare = cls({}, {}, _adverbs(sentences))
        arcs: dict[str, list[tuple[Labeller, int, str]]] = defaultdict(list)
        for sentence in sentences:
            labeller = Labeller(bare, sentence)
            for head, id, label in sentence.edges("deps"):
                relation = sentence.deprels[id - 1]
                if head == sentence.heads[id - 1] and f"{label}:".startswith(f"{relation}:"):
                    arcs[relation].append((labeller, id, label[len(relation) :]))
        rules = {relation: _best_rule(each) for relation, each in arcs.items()}
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        for relation, rule in rules.items():
            for labeller, id, ending in arcs[relation] if rule else ():
                if rule and (marker := labeller.marker(id, rule)) and not is_contact_detail(marker):
                    seen[marker][ending.removesuffix(labeller.case(id, rule))] += 1
        usual = {marker: endings.most_common(1)[0] for marker, endings in seen.items()}
        marker_overrides = {
            m: each for m, (each, count) in usual.items() if count > 1 and each != _spelled(m)
        }
        return cls(rules, marker_overrides, bare.adverbs)

    def plain(self, label: str) -> str:
        """Without its ending. A relation that takes none keeps its subtype, as in `nsubj:xsubj`."""
        relation = label
        while relation and relation not in self.rules:
            relation = relation.rpartition(":")[0]
        return relation if self.rules.get(relation) else label

    def labeller(self, sentence: Sentence) -> Labeller:
        return Labeller(self, sentence)

    @cached_property
    def active(self) -> dict[str, Rule]:
        return {relation: Rule(*rule) for relation, rule in self.rules.items() if rule}


class Labeller:
    """Whole labels for one sentence, whose words are named by their ids."""

    def __init__(self, markers: Markers, sentence: Sentence) -> None:
        self._markers, self._sentence = markers, sentence
        self._helpers: dict[int, list[tuple[int, str]]] = {}
        for index, label in enumerate(sentence.deprels):
            if label == "advmod" and sentence.lemmas[index] in markers.adverbs:
                label = "mark"
            if label in _HELPERS:
                self._helpers.setdefault(sentence.heads[index], []).append((index, label))

    def of_tree(self) -> list[str]:
        rules = self._markers.active
        return [
            label + self.ending(id, rules[label]) if label in rules else label
            for id, label in enumerate(self._sentence.deprels, 1)
        ]

    def of_edge(self, edge: Edge, added: Sequence[Edge]) -> str:
        """An antecedent is marked as its relative pronoun is, and a conjunct as the first is."""
        if not (rule := self._markers.active.get(edge.label)):
            return edge.label
        heads, id = self._sentence.heads, edge.dependent
        if heads[edge.head - 1] == id:
            pronouns = (each.dependent for each in added if each[::2] == (id, "ref"))
            id = next(pronouns, id)
        elif self._sentence.deprels[id - 1] == "conj" and not self.marker(id, rule):
            id = heads[id - 1] or id
        return edge.label + self.ending(id, rule)

    def ending(self, id: int, rule: Rule) -> str:
        marker = self.marker(id, rule)
        return self._markers.marker_overrides.get(marker, _spelled(marker)) + self.case(id, rule)

    def marker(self, id: int, rule: Rule) -> str:
        found = self._dependents(id, rule.sources)
        if not found and rule.sources == "cc":  # a list has its conjunction near its end
            sentence = self._sentence
            later = range(id + 1, min(id + _FARTHEST_CONJUNCT, len(sentence)) + 1)
            siblings = (
                each for each in later if sentence.heads[each - 1] == sentence.heads[id - 1]
            )
            found = next(filter(None, (self._dependents(each, "cc") for each in siblings)), [])
        words = (
            word
            for index in found[_PICKS[rule.pick]]
            for word in (index, *self._dependents(index + 1, "fixed"))
        )
        lemmas, forms = self._sentence.lemmas, self._sentence.forms
        return "_".join([forms[at] if lemmas[at] == BLANK else lemmas[at] for at in words]).lower()

    def case(self, id: int, rule: Rule) -> str:
        return _case_in(self._sentence.feats[id - 1]) if rule.has_case else ""

    def _dependents(self, id: int, relations: str) -> list[int]:
        return [index for index, label in self._helpers.get(id, ()) if label in relations]


def _adverbs(sentences: Sequence[Sentence]) -> list[str]:
    uses: dict[str, list[bool]] = defaultdict(list)
    for each in sentences:
        for lemma, head, relation in zip(each.lemmas, each.heads, each.deprels):
            if relation == "advmod" and each.deprels[head - 1] == "advcl":
                uses[lemma].append(f":{lemma}|" in f"{each.deps[head - 1]}|")
    return sorted(lemma for lemma, marks in uses.items() if 2 * sum(marks) > len(marks) > 1)


def _best_rule(arcs: list[tuple[Labeller, int, str]]) -> Rule | None:
    if not any(ending for _, _, ending in arcs):
        return None
    tried = arcs[:: len(arcs) // _MOST_TRIED + 1]
    rules = [Rule(*fields) for fields in product(_SOURCES, _PICKS, (False, True))]
    best = max(rules, key=lambda rule: sum(of.ending(id, rule) == end for of, id, end in tried))
    return best if best.sources or best.has_case else None


@lru_cache(maxsize=1024)
def _spelled(marker: str) -> str:
    """A label may hold only lower-case letters."""
    return f":{marker}" if _LETTERS.fullmatch(marker) else ""


@lru_cache(maxsize=1024)
def _case_in(feats: str) -> str:
    return _spelled(parse_attributes(feats).get("Case", "").lower())
