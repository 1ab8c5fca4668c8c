"""Whether two systems differ by more than chance: the paired bootstrap (Koehn 2004)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from treewright.scoring.scores import Evaluation

RESAMPLES = 10_000
_MOST_CELLS = 1 << 22  # resamples times sentences, at once


@dataclass(frozen=True)
class Difference:
    """F1 in percent. The interval and the p-value are of `second - first`."""

    first: float
    second: float
    low: float  # the ends of a 95% interval
    high: float
    p: float  # two-sided
    excluded: int = 0  # as in `Score`


def paired_bootstrap(first: Evaluation, second: Evaluation) -> dict[str, Difference]:
    """Both evaluations are of one gold document, whose scored sentences are resampled."""
    metrics = [
        metric
        for metric in first.by_sentence
        if metric in second.by_sentence and first[metric].is_defined and second[metric].is_defined
    ]
    counts = np.array([[each.by_sentence[name] for name in metrics] for each in (first, second)])
    by_sentence = counts.transpose(2, 0, 1, 3).astype(float)  # [sentence, system, metric, count]
    if (is_scored := by_sentence.any(axis=(1, 2, 3))).any():
        by_sentence = by_sentence[is_scored]
    size, random = len(by_sentence), np.random.default_rng(0)
    step, gains = _MOST_CELLS // size + 1, []
    for done in range(0, RESAMPLES, step):
        draws = random.integers(size, size=(min(step, RESAMPLES - done), size))
        times = np.array([np.bincount(draw, minlength=size) for draw in draws], float)
        scores = _f1(np.tensordot(times, by_sentence, 1))
        gains.append(scores[:, 1] - scores[:, 0])
    differences = {}
    for name, gain in zip(metrics, np.concatenate(gains).T):
        low, high = np.quantile(gain, [0.025, 0.975]).tolist()
        rarer_side = int(min((gain <= 0).sum(), (gain >= 0).sum()))
        p = min(2 * (rarer_side + 1) / (RESAMPLES + 1), 1.0)
        differences[name] = Difference(
            first[name].f1, second[name].f1, low, high, p, first[name].excluded
        )
    return differences


def _f1(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(200 * counts[..., 0] / np.maximum(counts[..., 1] + counts[..., 2], 1))
