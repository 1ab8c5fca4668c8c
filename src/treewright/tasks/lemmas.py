"""Lemmas: from a lexicon if it has the word, by an edit rule if one fits, or else the form."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import ClassVar, NamedTuple, Self

import numpy as np

from treewright.algorithms.arrays import Floats, Ints
from treewright.algorithms.ranking import highest
from treewright.document import BLANK, Sentence
from treewright.formats.lexicon import LexiconEntry
from treewright.spelling.characters import canonical, lower
from treewright.spelling.contact_details import is_contact_detail
from treewright.spelling.hashed_set import hash_string, pack_hashes, unpack_hashes
from treewright.tasks.lemma_rules import RemovedAffixes, Rule, find_rule, learn_rules, recase
from treewright.tasks.task import (
    MASKED,
    NEW,
    Request,
    Sample,
    Scorer,
    WordLabels,
    join_columns,
    set_columns,
    slices,
)

_MIN_DOMINANT_FRACTION = 0.9  # of a word's uses, for one lemma to be its only one
_MIN_AGREEMENT = 0.25  # the fraction of our lexicon that another of the same language shares
_MIN_WORDS_FOR_OWN_LEXICON = 100_000
_MIN_CAPITALIZED_FRACTION = 0.9  # of the lemmas of capitalized names, for all to keep it
_CANDIDATE_COUNT = 8
# In log odds.
_ATTESTED_LEMMA_BONUS = 3.0
_LISTED_LEMMA_BONUS = 5.0
_MAX_SCORE_DEFICIT = 3.0  # of a rule that makes an unknown lemma, against the best-scored rule
_TYPO = "Typo=Yes"

type ByTagAndForm[Value] = dict[str, dict[str, Value]]


class _Use(NamedTuple):
    upos: str
    feats: str
    form: str
    lemma: str


@dataclass
class Lemmas:
    """Lemmas from a treebank are *attested*, and those from a lexicon file are *listed*."""

    layers: ClassVar = ["lemmas"]

    rules: list[Rule]
    removed_affixes: list[RemovedAffixes]  # for each rule
    lexicon: ByTagAndForm[str]  # attested; BLANK where the context decides
    ambiguous: ByTagAndForm[dict[str, int]] = field(default_factory=dict)  # lemmas with counts
    typos: ByTagAndForm[str] = field(default_factory=dict)  # only for words tagged as typos
    inflected_tags: list[str] = field(default_factory=list)  # whose form is seldom the lemma
    listed_inflections: ByTagAndForm[str] = field(default_factory=dict)
    listed_lemmas: bytes = b""  # checksums, of each with its UPOS

    def __post_init__(self) -> None:
        if len(self.rules) != len(self.removed_affixes):
            raise ValueError("the lemma rules and their removed affixes differ in number")

    @classmethod
    def learn(cls, samples: Sequence[Sample], sources: Sequence[Sample] = ()) -> Self | None:
        """Collect the lexicon and the rules. Verified sentences overrule model-labelled ones."""
        if not any("lemmas" in sample.layers for sample in samples):
            return None
        sentences = [sample.sentence for sample in samples]
        verified = [sentence for sentence in sentences if not sentence.is_model_labelled]
        labelled = [sentence for sentence in sentences if sentence.is_model_labelled]
        verified_uses, labelled_uses = _count_uses(verified), _count_uses(labelled)
        lemma_counts = _group_by_word(labelled_uses) | _group_by_word(verified_uses)
        lexicon, ambiguous = _build_lexicon(lemma_counts)
        rules = _learn_rules_from_lexicon(lexicon, ambiguous)
        if verified_uses.total() >= _MIN_WORDS_FOR_OWN_LEXICON:  # a teacher's errors stay out
            lexicon, ambiguous = _build_lexicon(_group_by_word(verified_uses))
        task = cls(
            list(rules),
            list(rules.values()),
            lexicon,
            ambiguous,
            _collect_recurring_typos(verified),
            _find_inflected_tags(verified_uses + labelled_uses),
        )
        source_task = cls.learn(sources)
        return task.merged(source_task) if source_task else task

    def with_lexicon(self, entries: Iterable[LexiconEntry]) -> Self:
        """Return a copy that also knows a lexicon file. A form's first inflected entry counts."""
        inflections: ByTagAndForm[str] = defaultdict(dict)
        hashes = set(self._listed_hashes)
        for form, lemma, upos in entries:
            if is_contact_detail(form) or is_contact_detail(lemma):
                continue
            hashes.add(_hash_lemma(upos, lemma))
            if lower(form) != lower(lemma):
                inflections[upos].setdefault(lower(form), lemma)
        # For a listed form, an attested lemma that the file lacks is likely an annotation error.
        corrections = {
            upos: {
                form: inflections[upos][form]
                for form, lemma in lemmas.items()
                if form in inflections.get(upos, ())
                if _hash_lemma(upos, form if lemma == BLANK else lemma) not in hashes
            }
            for upos, lemmas in self.lexicon.items()
        }
        return replace(
            self,
            lexicon=_overlay(self.lexicon, corrections),
            listed_inflections=_overlay(self.listed_inflections, inflections),
            listed_lemmas=pack_hashes(hashes),
        )

    def merged(self, base: Lemmas) -> Self:
        """Another language's lemmas would only mislead, so they are left out."""
        agreements = [
            base.lexicon.get(upos, {}).get(form) == lemma
            for upos, lemmas in self.lexicon.items()
            for form, lemma in lemmas.items()
        ]
        if sum(agreements) < _MIN_AGREEMENT * len(agreements):
            return self
        base_lexicon = remove_contact_details(base.lexicon)
        lexicon, ambiguous = (
            _overlay(base_lexicon, self.lexicon),
            _overlay(base.ambiguous, self.ambiguous),
        )
        rules = _learn_rules_from_lexicon(lexicon, ambiguous)
        return type(self)(
            list(rules),
            list(rules.values()),
            lexicon,
            ambiguous,
            _overlay(base.typos, self.typos),
            sorted({*base.inflected_tags, *self.inflected_tags}),
            _overlay(base.listed_inflections, self.listed_inflections),
            pack_hashes(base._listed_hashes | self._listed_hashes),
        )

    def ancestors(self, base: Lemmas) -> list[int]:
        return [base._rule_indices.get(rule, NEW) for rule in self.rules]

    @property
    def head(self) -> WordLabels:
        return WordLabels(len(self.rules), weight=0.5)

    def targets(self, sample: Sample) -> Ints:
        sentence = sample.sentence
        targets = [MASKED] * len(sentence)
        for index in _iter_reliable_words(sentence):
            rule = find_rule(sentence.forms[index], sentence.lemmas[index])
            targets[index] = self._rule_indices.get(rule, MASKED)
        return np.array(targets)

    def predict(
        self, samples: Sequence[Sample], vectors: Floats, score: Scorer, request: Request
    ) -> None:
        forms, tags, feats = (join_columns(samples, name) for name in ("forms", "upos", "feats"))
        lemmas_by_form = map(self._unambiguous_lexicon.get, tags, repeat(_NO_ENTRIES))
        lemmas = list(map(dict.get, lemmas_by_form, forms, repeat(BLANK)))
        if any("lemmas" in sample.layers for sample in samples):
            kept = (
                lemma if "lemmas" in supplied else BLANK
                for sentence, supplied in samples
                for lemma in sentence.lemmas
            )
            lemmas = [new if old == BLANK else old for old, new in zip(kept, lemmas)]
        pending = [index for index, lemma in enumerate(lemmas) if lemma == BLANK]
        for part in slices(len(pending)):
            scores = score("", vectors.take(pending[part], 0))
            rankings = (each.tolist() for each in highest(scores, _CANDIDATE_COUNT))
            for index, rule_indices, rule_scores in zip(pending[part], *rankings):
                lemmas[index] = self.lemmatize(
                    forms[index], tags[index], feats[index], rule_indices, rule_scores
                )
        set_columns(samples, "lemmas", lemmas)

    def lemmatize(
        self, form: str, upos: str, feats: str, rule_indices: list[int], scores: list[float]
    ) -> str:
        """Return the lemma of a word, given its best-scored rules in descending order."""
        if not form.isascii():
            form = canonical(form) or form
        if _TYPO in feats and (corrected := self.typos.get(upos, {}).get(lower(form))):
            return corrected
        case = self.rules[rule_indices[0]].case
        is_name = upos == "PROPN" and form[0].isupper() and self._names_keep_capitals
        cased = form if is_name and case == "lower" else recase(form, case)
        if listed := self._resolve_homograph(cased, upos, feats):
            return listed
        if lemma := self._look_up(form, upos, rule_indices, scores):
            return lemma
        if cased != form and (lemma := self._look_up(cased, upos, rule_indices, scores)):
            return lemma
        lemma = self._apply_best_rule(form, upos, rule_indices, scores) or cased
        if is_name and lemma.islower():
            lemma = form if lemma == lower(form) else recase(lemma, "capital")
        return lemma if lemma.isascii() else unicodedata.normalize("NFC", lemma)

    def _resolve_homograph(self, form: str, upos: str, feats: str) -> str | None:
        """The features decide for a listed form that is also a listed lemma, such as `saw`."""
        listed = self.listed_inflections.get(upos, _NO_ENTRIES).get(lower(form))
        if not listed or feats == BLANK or not self._is_listed_lemma(upos, form):
            return None
        if f"{upos} {feats}" not in self._inflected_tags:
            return form
        attested = self.lexicon.get(upos, _NO_ENTRIES).get(form, BLANK)
        return listed if lower(attested) in (BLANK, lower(form)) else attested

    def _look_up(
        self, form: str, upos: str, rule_indices: list[int], scores: list[float]
    ) -> str | None:
        attested = self.lexicon.get(upos, _NO_ENTRIES).get(form)
        if attested != BLANK:
            return attested or self.listed_inflections.get(upos, _NO_ENTRIES).get(lower(form))
        counts = self.ambiguous.get(upos, {}).get(form, {})
        rule_scores = {self.rules[index]: score for index, score in zip(rule_indices, scores)}

        def score_lemma(lemma: str) -> float:
            return rule_scores.get(find_rule(form, lemma), scores[-1]) + math.log(counts[lemma])

        return max(counts, key=score_lemma, default=None)

    def _apply_best_rule(
        self, form: str, upos: str, rule_indices: list[int], scores: list[float]
    ) -> str | None:
        """Among the rules that may remove the form's letters, prefer those with a known result."""
        best_lemma, best_score = None, scores[0] - _MAX_SCORE_DEFICIT
        max_bonus = _LISTED_LEMMA_BONUS if self.listed_lemmas else _ATTESTED_LEMMA_BONUS
        for index, score in zip(rule_indices, scores):
            if score + max_bonus <= best_score:
                break
            rule, removable = self.rules[index], self._removable_affixes[index]
            if removable is not None and rule.get_removed_affixes(form) not in removable:
                continue
            lemma = rule.apply(form)
            is_word = form.isalpha() or any(map(str.isalpha, form))
            if not lemma or (not is_word and not rule.keeps_letters and not rule.suffix_length):
                continue
            if self._is_listed_lemma(upos, lemma):
                score += _LISTED_LEMMA_BONUS
            elif lower(lemma) in self._attested_lemmas:
                score += _ATTESTED_LEMMA_BONUS
            if score > best_score:
                best_lemma, best_score = lemma, score
        return best_lemma

    def _is_listed_lemma(self, upos: str, lemma: str) -> bool:
        return bool(self.listed_lemmas) and _hash_lemma(upos, lemma) in self._listed_hashes

    @cached_property
    def _unambiguous_lexicon(self) -> ByTagAndForm[str]:
        """Without the inflected forms that are also lemmas."""
        homographs = {
            upos: {form: BLANK for form in forms if self._is_listed_lemma(upos, form)}
            for upos, forms in self.listed_inflections.items()
        }
        return _overlay(self.lexicon, homographs)

    @cached_property
    def _rule_indices(self) -> dict[Rule, int]:
        return {rule: index for index, rule in enumerate(self.rules)}

    @cached_property
    def _removable_affixes(self) -> list[set[str] | None]:
        return [None if affixes is None else set(affixes) for affixes in self.removed_affixes]

    @cached_property
    def _attested_lemmas(self) -> set[str]:
        """In lower case, so that the bonus for them does not decide a lemma's case."""
        lemmas = (lemma for by_form in self.lexicon.values() for lemma in by_form.values())
        return set(lower("\n".join(lemmas)).split("\n"))

    @cached_property
    def _names_keep_capitals(self) -> bool:
        names = self.lexicon.get("PROPN", {})
        initials = [lemma[0] for form, lemma in names.items() if form[0].isupper()]
        capital_count = sum(not initial.islower() for initial in initials)
        return capital_count > _MIN_CAPITALIZED_FRACTION * len(initials)

    @cached_property
    def _listed_hashes(self) -> set[int]:
        return unpack_hashes(self.listed_lemmas)

    @cached_property
    def _inflected_tags(self) -> set[str]:
        return set(self.inflected_tags)


_NO_ENTRIES: dict[str, str] = {}


def remove_contact_details(lexicon: ByTagAndForm[str]) -> ByTagAndForm[str]:
    """Return a lexicon without e-mail addresses, links and phone numbers."""
    return {
        upos: {
            form: lemma
            for form, lemma in lemmas.items()
            if not (is_contact_detail(form) or is_contact_detail(lemma))
        }
        for upos, lemmas in lexicon.items()
    }


def _build_lexicon(
    lemma_counts: dict[tuple[str, str], Counter[str]],
) -> tuple[ByTagAndForm[str], ByTagAndForm[dict[str, int]]]:
    lexicon: ByTagAndForm[str] = defaultdict(dict)
    ambiguous: ByTagAndForm[dict[str, int]] = defaultdict(dict)
    for (upos, form), counts in lemma_counts.items():
        [(commonest, count)] = counts.most_common(1)
        is_ambiguous = count < _MIN_DOMINANT_FRACTION * counts.total()
        lexicon[upos][form] = BLANK if is_ambiguous else commonest
        if is_ambiguous:
            ambiguous[upos][form] = dict(counts)
    return dict(lexicon), dict(ambiguous)


def _learn_rules_from_lexicon(
    lexicon: ByTagAndForm[str], ambiguous: ByTagAndForm[dict[str, int]]
) -> dict[Rule, RemovedAffixes]:
    examples = []
    for upos, lemmas in lexicon.items():
        for form, lemma in lemmas.items():
            if lemma != BLANK:
                examples.append((form, lemma, False))
            else:
                examples += [(form, each, True) for each in ambiguous.get(upos, {}).get(form, ())]
    return learn_rules(examples)


def _hash_lemma(upos: str, lemma: str) -> int:
    return hash_string(f"{upos}\t{lower(lemma)}")


def _overlay[Value](under: ByTagAndForm[Value], over: ByTagAndForm[Value]) -> ByTagAndForm[Value]:
    return {upos: under.get(upos, {}) | over.get(upos, {}) for upos in under | over}


def _iter_reliable_words(sentence: Sentence, are_typos: bool = False) -> Iterator[int]:
    """The words whose lemma is that of their form, or of their misspelt form if `are_typos`."""
    split_words: set[int] = set()
    if "goeswith" in sentence.deprels:
        for index, (head, relation) in enumerate(zip(sentence.heads, sentence.deprels)):
            if relation == "goeswith":
                split_words.update((index, head - 1))
    for index, (lemma, feats) in enumerate(zip(sentence.lemmas, sentence.feats)):
        if lemma != BLANK and (_TYPO in feats) == are_typos and index not in split_words:
            yield index


def _iter_uses(sentence: Sentence, are_typos: bool = False) -> Iterator[_Use]:
    for index in _iter_reliable_words(sentence, are_typos):
        form, lemma = sentence.forms[index], sentence.lemmas[index]
        if not (is_contact_detail(form) or is_contact_detail(lemma)):
            yield _Use(sentence.upos[index], sentence.feats[index], form, lemma)


def _count_uses(sentences: Iterable[Sentence]) -> Counter[_Use]:
    return Counter(use for sentence in sentences for use in _iter_uses(sentence))


def _group_by_word(uses: Counter[_Use]) -> dict[tuple[str, str], Counter[str]]:
    lemma_counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for use, count in uses.items():
        lemma_counts[use.upos, use.form][use.lemma] += count
    return lemma_counts


def _collect_recurring_typos(sentences: Iterable[Sentence]) -> ByTagAndForm[str]:
    """A misspelling that different sentences share, such as `nt`, is a variant spelling."""
    contexts = defaultdict(set)
    for sentence in sentences:
        for use in _iter_uses(sentence, are_typos=True):
            contexts[use.upos, lower(use.form), use.lemma].add(sentence.text)
    typos: ByTagAndForm[str] = defaultdict(dict)
    for (upos, form, lemma), texts in sorted(contexts.items(), key=lambda item: len(item[1])):
        if len(texts) > 1:
            typos[upos][form] = lemma
    return dict(typos)


def _find_inflected_tags(uses: Iterable[_Use]) -> list[str]:
    votes: Counter[str] = Counter()
    for use in uses:
        votes[f"{use.upos} {use.feats}"] += 1 if lower(use.form) != lower(use.lemma) else -1
    return sorted(tags for tags, vote in votes.items() if vote > 0)
