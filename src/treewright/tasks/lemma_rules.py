"""Edit rules from a form to its lemma, and the letters that each may remove."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from treewright.spelling.characters import lower
from treewright.spelling.edits import shared_stem

MAX_RULES = 600
_MAX_EDITED_LENGTH = 60
# A rule may remove any letters if at least this fraction of its words has an affix of its own.
_MIN_NOVEL_AFFIX_FRACTION = 0.1
_MIN_WORDS_FOR_OPEN_RULE = 10
_MIN_STEM_LENGTH = 2  # of the words that show a rule to be open

RemovedAffixes = list[str] | None  # the values of `Rule.get_removed_affixes`; None for any


class Rule(NamedTuple):
    """Change the case, remove characters from each end, and add others."""

    case: str
    prefix_length: int
    new_prefix: str
    suffix_length: int
    new_suffix: str

    @property
    def keeps_letters(self) -> bool:
        """Whether it changes only the case."""
        return self[1:] == IDENTITY[1:]

    def apply(self, form: str) -> str:
        """Return the lemma, or "" if `form` is too short."""
        cased = recase(form, self.case)
        stem_end = len(cased) - self.suffix_length
        if stem_end < self.prefix_length:
            return ""
        return (self.new_prefix + cased[self.prefix_length : stem_end] + self.new_suffix).strip()

    def get_removed_affixes(self, form: str) -> str:
        """Return the prefix and the suffix that it removes from `form`, joined, in lower case."""
        return lower(form[: self.prefix_length] + form[len(form) - self.suffix_length :])


IDENTITY = Rule("keep", 0, "", 0, "")


def recase(form: str, case: str) -> str:
    """Apply a rule's `case`: `keep`, `lower` or `capital`."""
    if case == "keep":
        return form
    return lower(form) if case == "lower" else form[0].upper() + lower(form)[1:]


@lru_cache(maxsize=1 << 18)
def find_rule(form: str, lemma: str) -> Rule:
    """Return the rule from `form` to `lemma` that keeps the most of the form."""
    if max(len(form), len(lemma)) > _MAX_EDITED_LENGTH:
        return IDENTITY if form == lemma else Rule("keep", 0, "", len(form), lemma)
    best_rule, best_length = IDENTITY, -1
    for case in ("lower",) if lemma == lemma.lower() else ("keep", "capital", "lower"):
        cased = recase(form, case)
        form_start, lemma_start, length = shared_stem(cased, lemma)
        if length > best_length:
            suffix_length = len(cased) - form_start - length
            new_prefix, new_suffix = lemma[:lemma_start], lemma[lemma_start + length :]
            best_rule = Rule(case, form_start, new_prefix, suffix_length, new_suffix)
            best_length = length
    return best_rule


def learn_rules(examples: Iterable[tuple[str, str, bool]]) -> dict[Rule, RemovedAffixes]:
    """Select the rules for distinct (form, lemma, is_ambiguous) triples, the commonest first.

    A rule that serves one word is not needed, unless the lexicon cannot decide that word.
    """
    demand: Counter[Rule] = Counter()
    forms_by_rule: dict[Rule, set[str]] = defaultdict(set)
    for form, lemma, is_ambiguous in examples:
        rule = find_rule(form, lemma)
        demand[rule] += 2 if is_ambiguous else 1
        forms_by_rule[rule].add(lower(form))
    rules: dict[Rule, RemovedAffixes] = {IDENTITY: None}
    for rule, count in demand.most_common(MAX_RULES):
        if count > 1:
            rules[rule] = _collect_removed_affixes(rule, forms_by_rule[rule])
    return rules


def _collect_removed_affixes(rule: Rule, forms: set[str]) -> RemovedAffixes:
    """In an agglutinative language new suffixes keep turning up, by Good-Turing's estimate."""
    if rule.keeps_letters:
        return None
    removed_length = rule.prefix_length + rule.suffix_length
    counts = Counter(
        rule.get_removed_affixes(form)
        for form in forms
        if len(form) >= removed_length + _MIN_STEM_LENGTH
    )
    novel_count = sum(count == 1 for count in counts.values())
    is_productive = counts.total() >= _MIN_WORDS_FOR_OPEN_RULE or not (
        rule.new_prefix or rule.new_suffix
    )
    if is_productive and novel_count > max(1, _MIN_NOVEL_AFFIX_FRACTION * counts.total()):
        return None
    return sorted({rule.get_removed_affixes(form) for form in forms})
