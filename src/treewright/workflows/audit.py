"""The likely errors of a treebank: what a model that has learned the rest of it least expects."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from treewright.algorithms.arrays import Array
from treewright.document import BLANK, Document, Sentence
from treewright.document.edges import main_relation
from treewright.document.layers import BASIC_LAYERS
from treewright.errors import InputError
from treewright.extras import require
from treewright.files import PathLike
from treewright.formats import as_documents, each_treebank
from treewright.plural import many
from treewright.progress import Reporter
from treewright.runtime.annotator import INPUT_LAYERS, Annotator
from treewright.runtime.model import Model
from treewright.runtime.workers import map_in_order
from treewright.tasks import name_of
from treewright.tasks.choice import choose_parsers
from treewright.tasks.parser import Neural
from treewright.tasks.task import Sample, Task
from treewright.training import syllabus
from treewright.training.corpus import Corpus
from treewright.training.folds import check_one_kind
from treewright.training.leaks import refuse_leaks
from treewright.training.plan import Plan
from treewright.training.splits import training_files
from treewright.workflows.plans import Treebanks, check_sizes, starting_point

_EFFORT = 0.5
# Heads are learned without label smoothing, and so come out far surer than labels and tags.
_HEAD_TEMPERATURE = 1.5

_Pattern = tuple[str, str, str, bool]  # a word's tag and relation, its head's tag, and the side


class Finding(NamedTuple):
    place: str  # the file and line
    text: str  # of the sentence
    id: int
    form: str
    kind: str  # `arc` or `tag`
    annotated: str
    expected: str
    surprise: float  # in bits


class _Opinion(NamedTuple):
    chances: dict[str, Array]  # of a sentence's own annotation, by layer
    expected: Sentence

    def bits(self, layer: str) -> Array:
        """How surprising each word's cell is, or NaN if it has none."""
        chances = self.chances.get(layer, np.full(len(self.expected), np.nan))
        return np.asarray(-np.log2(chances.clip(1e-30)))


def audit(
    treebank: Treebanks,
    *,
    folds: int = 5,
    sources: Treebanks = (),
    base: Model | PathLike | None = None,
    encoder: PathLike | None = None,
    seed: int = 0,
    epochs: int | None = None,
    jobs: int = 1,
    encoding: str = "utf-8",
    quiet: bool = False,
) -> list[Finding]:
    """Each arc and UPOS that a cross-validated model gives otherwise, the least expected first."""
    require("train", "an audit")
    files, sources = each_treebank(treebank), [*many(sources)]
    documents = as_documents(files, encoding)
    check_one_kind(documents)
    check_sizes(None, None, epochs)
    refuse_leaks(documents, sources, base, encoding)
    groups = (training_files(source, []) for source in sources)
    target, *others = Corpus.read(documents, *groups, encoding=encoding)
    if not 2 <= folds <= len(target.samples):
        raise InputError(
            f"cannot make {folds} folds of {len(target.samples)} sentences: "
            "it takes at least 2 folds, and a sentence for each"
        )
    start, parsers = starting_point(base, encoder), choose_parsers(None, {}, {})
    plan = Plan(target, Corpus(), others, *start, epochs=epochs, parsers=parsers)
    originals = [
        (sentence, each.name if isinstance(file, Document) else str(file))
        for file, each in zip(files, documents)
        for sentence in each.sentences
    ]
    uses = Counter(_pattern(each, index) for each, _ in originals for index in range(len(each)))
    findings, reporter = list[Finding](), Reporter(quiet)
    run = partial(_judged, plan, _tasks(plan), folds, seed)
    for fold, results in enumerate(map_in_order(run, range(folds), jobs)):
        reporter.say(f"fold {fold + 1} of {folds} is done")
        for (sentence, file), opinions in zip(originals[fold::folds], results):
            findings += _findings(sentence, file, uses, *opinions)
    return sorted(findings, key=lambda finding: -finding.surprise)


def _tasks(plan: Plan) -> dict[str, Task]:
    from treewright.training.held_out import judging_tasks  # torch is slow to import

    parsers = {name_of(p): p for p in syllabus.parser_tasks(plan) if isinstance(p, Neural)}
    if not (tasks := judging_tasks(syllabus.word_tasks(plan) | parsers)):
        raise InputError("an audit checks UPOS, heads and relations, and the treebank has none")
    return tasks


def _judged(
    plan: Plan, tasks: dict[str, Task], folds: int, seed: int, fold: int
) -> list[tuple[_Opinion, _Opinion]]:
    """Of each sentence: from its words, and with its tags in view, which leaves less in doubt."""
    from treewright.training.held_out import quick_annotator, without
    from treewright.training.trainer import torch_set_up

    held, effort = plan.target.samples[fold::folds], 1 if plan.epochs else _EFFORT
    with torch_set_up(1, seed):
        annotator = quick_annotator(tasks, without(plan, held), effort, "", seed, Reporter(True))
        return [*zip(_opinions(annotator, held), _opinions(annotator, held, INPUT_LAYERS))]


def _opinions(
    annotator: Annotator, held: list[Sample], shown: Sequence[str] = ()
) -> list[_Opinion]:
    gold, own = (
        [Sample(each.without_analysis(kept), has.intersection(shown)) for each, has in held]
        for kept in (BASIC_LAYERS, shown)
    )
    annotator.judge(gold)
    annotator.annotate(own)
    return [_Opinion(a.sentence.chances or {}, b.sentence) for a, b in zip(gold, own)]


def _findings(
    sentence: Sentence, file: str | None, uses: Counter[_Pattern], bare: _Opinion, tagged: _Opinion
) -> Iterator[Finding]:
    """By Bayes' rule, a tag is the less surprising the better it explains its word's arc.

    Where a model errs, the annotation is of a common pattern. So a finding also counts for as much
    as the treebank prefers the expected pattern to the annotated one.
    """
    arc, arc_without_tags = (
        each.bits("heads") / _HEAD_TEMPERATURE + each.bits("deprels") for each in (tagged, bare)
    )
    tag = bare.bits("upos") + np.nan_to_num(arc - arc_without_tags)
    retagged = replace(sentence, upos=bare.expected.upos)
    reattached = replace(sentence, heads=tagged.expected.heads, deprels=tagged.expected.deprels)
    for kind, bits, own in ("tag", tag, retagged), ("arc", arc, reattached):
        for index in np.flatnonzero(~np.isnan(bits)).tolist():
            if _differs(kind, sentence, own, index):
                others = uses[_pattern(sentence, index)] - 1
                preference = math.log2((uses[_pattern(own, index)] + 0.5) / (others + 0.5))
                annotated, expected = (_described(kind, each, index) for each in (sentence, own))
                word = sentence.place(index, file), sentence.text, index + 1, sentence.forms[index]
                surprise = max(float(bits[index]) + preference, 0)
                yield Finding(*word, kind, annotated, expected, surprise)


def _pattern(sentence: Sentence, index: int) -> _Pattern:
    head = sentence.heads[index]
    above = sentence.upos[head - 1] if head > 0 else BLANK
    return sentence.upos[index], main_relation(sentence.deprels[index]), above, head > index


def _differs(kind: str, ours: Sentence, theirs: Sentence, index: int) -> bool:
    if kind == "tag":
        return ours.upos[index] != theirs.upos[index]
    given, other = (main_relation(each.deprels[index]) for each in (ours, theirs))
    return ours.heads[index] != theirs.heads[index] or given not in (other, BLANK)


def _described(kind: str, sentence: Sentence, index: int) -> str:
    if kind == "tag":
        return sentence.upos[index]
    head, label = sentence.heads[index], sentence.deprels[index]
    return f"{label} of {head} ({sentence.forms[head - 1]})" if head else label
