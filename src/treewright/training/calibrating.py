"""Learning how often a model is right, from sentences that it has not learned."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import optimize, special

from treewright.algorithms.arrays import Array, Flags
from treewright.document import BLANK, NO_HEAD, Document
from treewright.document.layout import lay_out, plain_copy
from treewright.document.marks import ARC_CONFIDENCE, TAG_CONFIDENCE
from treewright.progress import Reporter
from treewright.runtime.confidence import UNCHANGED, Calibration, Weights, evidence
from treewright.runtime.model import Model
from treewright.scoring import conll18
from treewright.tasks.task import Request, Sample, Task
from treewright.training.corpus import Corpus, count_words, spread_of
from treewright.training.held_out import judging_tasks, quick_annotator, without
from treewright.training.leaks import files_learned
from treewright.training.plan import Plan

_METRICS = {ARC_CONFIDENCE: "LAS", TAG_CONFIDENCE: "UPOS"}
_MOST_WORDS = 30_000
_MOST_LABELLED = 20_000  # model-labelled words in a fold's training
_FOLDS = 3
_EFFORT = 0.5
_ENOUGH_WORDS = 2500  # then no more folds are trained
_PULL = 1.0  # toward the heads' own probabilities, for when there is little to go by
_NEEDS_DEV = "So without other sentences as --dev, the model gives no confidence."


def calibrated(model: Model, plan: Plan, seed: int, reporter: Reporter) -> Calibration | None:
    """On the development data, or else by cross-fitting. None if there is nothing to go by."""
    tasks = judging_tasks(model.annotator.tasks if model.annotator else {})
    layers = [layer for task in tasks.values() for layer in task.layers]
    if not layers:
        return None
    if dev := _annotated(plan.dev, layers):
        return _on_dev(model.with_any_confidence(), spread_of(dev, _MOST_WORDS), layers)
    if files_learned(plan.base) & {file["name"] for file in plan.target.files}:
        reporter.say(f"The base has learned from a file of the same name. {_NEEDS_DEV}")
        return None
    if len(checked := _annotated(plan.target.checked, layers)) < _FOLDS:
        reporter.say(f"Too few sentences are checked and wholly annotated. {_NEEDS_DEV}")
        return None
    room = plan.target.checked.words + _MOST_LABELLED
    plan = replace(plan, target=plan.target.with_fewer_labelled(room))
    gold, system = zip(*_cross_fitted(tasks, checked, plan, seed, reporter))
    weights = _fitted(*(Corpus([*side]).document() for side in (gold, system)))
    return Calibration(weights, weights)


def _annotated(corpus: Corpus, layers: list[str]) -> list[Sample]:
    """A cell that is missing would count as an error."""
    columns = {"upos", "heads", "deprels"}.intersection(layers)
    return [
        sample
        for sample in corpus.samples
        if all({BLANK, NO_HEAD}.isdisjoint(getattr(sample.sentence, each)) for each in columns)
    ]


def _on_dev(model: Model, samples: list[Sample], layers: list[str]) -> Calibration:
    gold, keep = lay_out(plain_copy(each) for each, _ in samples), ["tags"] * model.needs_tags
    from_words = _fitted(gold, model(gold, keep=keep, layers=layers, confidence=True))
    if not model.segmenter:
        return Calibration(from_words, from_words)
    return Calibration(_fitted(gold, model(gold.text, layers=layers, confidence=True)), from_words)


def _cross_fitted(
    tasks: dict[str, Task], samples: list[Sample], plan: Plan, seed: int, reporter: Reporter
) -> Iterator[tuple[Sample, Sample]]:
    """Gold sentences, each with its analysis. A fold is one stretch, and so is like new text."""
    shown, seen = frozenset(["upos", "feats"] * plan.delexicalize), 0
    for number, fold in enumerate(np.array_split(range(len(samples)), _FOLDS), 1):
        held = [samples[index] for index in fold]
        system = [Sample(each.without_analysis(shown), has & shown) for each, has in held]
        title = f"calibration, fold {number}"
        annotator = quick_annotator(tasks, without(plan, held), _EFFORT, title, seed, reporter)
        annotator.annotate(system, Request(confidence=True))
        yield from zip(held, system)
        seen += count_words(held)
        if seen >= _ENOUGH_WORDS:
            return


def _fitted(gold: Document, system: Document) -> Weights:
    right, weights = conll18.score(gold, system).by_word, dict(UNCHANGED)
    for name, metric in _METRICS.items():
        if (found := evidence(system.sentences, name)) is not None:
            weights[name] = _regression(found, right[metric], np.array(UNCHANGED[name]))
    return weights


def _regression(features: Array, is_right: Flags, prior: Array) -> list[float]:
    """No target is quite 0 or 1 (Platt 1999), or a sample with no error would promise none."""
    targets = np.where(is_right, 1 - 1 / (is_right.sum() + 2), 1 / ((~is_right).sum() + 2))

    def loss_and_slope(weights: Array) -> tuple[float, Array]:
        odds, shift = features @ weights, weights - prior
        loss = (np.logaddexp(0, odds) - odds * targets).sum() + _PULL * (shift @ shift) / 2
        return loss, features.T @ (special.expit(odds) - targets) + _PULL * shift

    best = optimize.minimize(loss_and_slope, prior, jac=True, method="L-BFGS-B").x
    return [round(float(weight), 4) for weight in best]
