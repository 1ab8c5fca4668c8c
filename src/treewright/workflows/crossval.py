"""Cross-validation, for treebanks too small to spare a test set."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from treewright import formats
from treewright.document import Document
from treewright.drawing.curve import draw_curve
from treewright.errors import InputError
from treewright.extras import require
from treewright.files import PathLike
from treewright.plural import many
from treewright.progress import Reporter
from treewright.runtime.workers import map_in_order
from treewright.scoring import METRIC_OF_LAYER, score
from treewright.scoring.scores import Evaluation
from treewright.training.folds import Fold, check_one_kind, split_folds
from treewright.training.leaks import refuse_leaks
from treewright.workflows.evaluate import GIVEN_LAYERS, Given, check_given, default_given, predict
from treewright.workflows.plans import Treebanks
from treewright.workflows.train import train

CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2, 1.0)
_SUFFIXES = {"brackets": "mrg", "frames": "sdp", "semantics": "conll", "": "conllu"}  # by layer
PREDICTION_FILES = [f"{side}.{end}" for side in ("gold", "system") for end in _SUFFIXES.values()]


class FoldResult(NamedTuple):
    training_sentences: int
    layers: list[str]  # that the model gave
    gold: Document
    system: Document
    scores: Evaluation


class Estimate(NamedTuple):
    """The mean F1 of the folds, give or take the margin: a 95% Student's t interval."""

    mean: float
    margin: float


@dataclass
class CrossValidation:
    folds: list[FoldResult]

    def __getitem__(self, metric: str) -> Estimate:
        from scipy import stats

        scores = [fold.scores[metric].f1 for fold in self.folds]
        error = statistics.stdev(scores) / len(scores) ** 0.5
        return Estimate(statistics.mean(scores), float(stats.t.ppf(0.975, len(scores) - 1) * error))

    @property
    def metrics(self) -> list[str]:
        """Those of the layers that were predicted."""
        layers, known = self.folds[0].layers, self.folds[0].scores
        return [
            metric
            for layer, metric in METRIC_OF_LAYER.items()
            if layer in layers and metric in known
        ]

    @property
    def training_sentences(self) -> float:
        return statistics.mean(fold.training_sentences for fold in self.folds)

    def save_predictions(self, folder: PathLike) -> None:
        """Every fold's test sentences and their analyses, in one order, for `evaluate`."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        suffix = next(
            end for layer, end in _SUFFIXES.items() if layer in (*self.folds[0].layers, "")
        )
        gold, system = (Path(folder, f"{side}.{suffix}") for side in ("gold", "system"))
        formats.write((fold.gold for fold in self.folds), gold)
        formats.write((fold.system for fold in self.folds), system)


def crossval(
    treebank: Treebanks,
    *,
    folds: int = 10,
    given: Given | None = None,
    share: float = 1.0,
    jobs: int = 1,
    encoding: str = "utf-8",
    quiet: bool = False,
    **options: Any,
) -> CrossValidation:
    """Train and test on each fold, `jobs` at a time. The other options are those of `train`.

    Each fold trains on only this `share` of its training sentences.
    """
    require("train", "cross-validation")
    check_given(given)
    if options.get("delexicalize") and given != "tags":
        raise InputError("a delexicalized parser must be given tags: add --given tags")
    documents = formats.as_documents(treebank, encoding)
    check_one_kind(documents)
    options["sources"] = [*many(options.get("sources"))]
    refuse_leaks(documents, options["sources"], options.get("base"), encoding)
    run = partial(_run, given=given, options=options | {"encoding": encoding, "quiet": True})
    results, reporter = [], Reporter(quiet)
    for result in map_in_order(run, split_folds(documents, folds, share), jobs):
        results.append(result)
        metric = CrossValidation(results).metrics[-1]
        reporter.say(
            f"fold {len(results)} of {folds}: trained on {result.training_sentences:,} "
            f"sentences, {metric} {result.scores[metric].f1:.2f}"
        )
    return CrossValidation(results)


def learning_curve(
    treebank: Treebanks, shares: Iterable[float] = CURVE_SHARES, **options: Any
) -> list[CrossValidation]:
    """A cross-validation for each share of the training sentences, with the same test folds."""
    treebank, options["sources"] = [*many(treebank)], [*many(options.get("sources"))]
    return [crossval(treebank, share=share, **options) for share in shares]


def draw_learning_curve(runs: list[CrossValidation], path: PathLike) -> None:
    """As PNG, SVG or PDF, by the extension."""
    scores = {metric: [run[metric] for run in runs] for metric in runs[-1].metrics}
    draw_curve([run.training_sentences for run in runs], scores, path)


def _run(fold: Fold, given: Given | None, options: dict[str, Any]) -> FoldResult:
    model = train(fold.train, calibrate=False, **options)
    if model.info["interrupted"]:
        raise KeyboardInterrupt
    given = given or default_given(fold.test)
    system = predict(fold.test, model, given)
    scored = {"sentences", "words", *fold.layers}.difference(GIVEN_LAYERS[given])
    layers = [layer for layer in model.layers if layer in scored] or ["words"]
    size = sum(len(part.sentences) for part in fold.train)
    return FoldResult(size, layers, fold.test, system, score(fold.test, system))
