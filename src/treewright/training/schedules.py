"""How long and how fast to train, by the amount of data and by what training starts from."""

from dataclasses import dataclass, replace

import numpy as np

from treewright.training.plan import Plan

_TYPICAL_WORDS = 25_000  # the settings are stated for this size, and scaled for others
_LARGE_CORPUS_WORDS = 1_500_000  # from here on, batches are large enough to repay Muon's cost


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int  # in positions
    dropout: float
    feature_dropout: float
    rate: float = 6e-3
    embedding_rate: float = 1e-2
    adapter_rate: float = 1e-3
    checkpoints: int = 8
    uses_muon: bool = False
    word_weight: float = 1  # of the losses for tags and lemmas, against that for trees


def for_segmenter(words: int, plan: Plan) -> Schedule:
    """`epochs` may shorten it. With the pretrained encoder, it has half the annotator's epochs."""
    size = words / _TYPICAL_WORDS
    if plan.segments_with_encoder:
        schedule = for_annotator(words, plan)
        epochs = (schedule.epochs + 1) // 2
        return replace(schedule, epochs=epochs, dropout=0.1, feature_dropout=0.1, rate=3e-3)
    max_epochs = None if plan.is_pretrained else plan.epochs
    return Schedule(
        epochs=max(round(min(30 * size**-0.25, max_epochs or 150)), 1),
        batch_size=round(min(700 * size**0.4, 4000)),
        dropout=0.15,
        feature_dropout=0.1,
        rate=2e-3 if plan.base else 6e-3,
        uses_muon=words >= _LARGE_CORPUS_WORDS and not plan.base,
    )


def for_annotator(words: int, plan: Plan) -> Schedule:
    """A larger treebank gets fewer passes, larger batches and less dropout. On a small one, the
    loss for trees stays high and would crowd out the others."""
    size = words / _TYPICAL_WORDS
    schedule = Schedule(
        epochs=round(min(55 * size**-0.2, 150)),
        batch_size=round(min(500 * size**0.33, 2000)),
        dropout=min(0.31 * size**-0.35, 0.35),
        feature_dropout=float(np.clip(0.28 * size**-0.25, 0.1, 0.3)),
        uses_muon=words >= _LARGE_CORPUS_WORDS and not (plan.base or plan.encoder),
        word_weight=float(np.clip(2.5 * size**-0.45, 1, 2.5)),
    )
    if "brackets" in plan.target.layers and "heads" not in plan.target.layers:
        # Their towers underfit a small treebank at the usual rates, and overfit a large one.
        schedule = replace(
            schedule, dropout=0.2, feature_dropout=max(schedule.feature_dropout, 0.22)
        )
    if plan.is_pretrained:
        schedule = replace(
            schedule,
            epochs=round(min(10 * size**-0.33, 40)),
            batch_size=round(min(250 * size**0.25, 350)),
            rate=2e-3,
            checkpoints=4,
            word_weight=1,
        )
    if plan.base:
        schedule = replace(schedule, epochs=round(schedule.epochs * 0.6), rate=schedule.rate / 2)
    if plan.base and not plan.is_pretrained and words >= _LARGE_CORPUS_WORDS:
        # The base has converged on a corpus like this one, and high rates would undo that.
        rate, embedding_rate = schedule.rate / 2.5, schedule.embedding_rate / 2.5
        schedule = replace(schedule, rate=rate, embedding_rate=embedding_rate)
    epochs, batch_size = plan.epochs or schedule.epochs, plan.batch_size or schedule.batch_size
    return replace(schedule, epochs=epochs, batch_size=batch_size)
