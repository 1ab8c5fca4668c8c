"""The one training loop. A lesson tells it what to learn from, and how to score the result."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from numpy.random import Generator

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.hardware import best_device
from treewright.networks.trainable import TrainableNetwork
from treewright.progress import Reporter
from treewright.runtime.network import Network
from treewright.training.checkpoints import TrainingState
from treewright.training.examples import Batch, ExampleSet
from treewright.training.optimizer import Optimizer
from treewright.training.schedules import Schedule
from treewright.training.starting import Blueprint

_WARM_UP = 0.05


class Lesson(Protocol):
    name: str
    blueprint: Blueprint
    schedule: Schedule
    spelling: slice  # the features that dropout may hide
    dev_words: int

    def examples(self, random: Generator, progress: float) -> Sequence[ExampleSet]:
        """Return one epoch's examples, once this fraction of training is done."""

    def mask_inputs(self, rows: Array, random: Generator) -> None:
        """Zero those of a batch's other features that this step is not to see."""

    def score(self, network: Network) -> float | None:
        """On development data, if there is any. Higher is better."""


def fit(
    lesson: Lesson,
    network: TrainableNetwork,
    seed: int,
    reporter: Reporter,
    checkpoint_path: Path | None = None,
) -> bool:
    """Leave the network at its best checkpoint. Returns whether Ctrl-C ended training early.

    With a `checkpoint_path`, a run that was killed continues from its last saved step.
    """
    torch.manual_seed(seed)  # so that one stage comes out the same whatever the others are
    schedule = lesson.schedule
    network.to(best_device())
    optimizer = Optimizer(network, schedule)
    state = TrainingState(network, optimizer, lesson.score, lesson.dev_words, checkpoint_path)
    if state.step_count:
        reporter.say(f"Resuming the {lesson.name} at {state.progress:.0%}.")
    losses: list[float] = []
    batches = _iter_batches(lesson, seed, state.step_count) if state.progress < 1 else ()
    try:
        with reporter.stage(lesson.name, state.progress):
            for batch, progress in batches:
                middle = (state.progress + progress) / 2
                rate_factor = min(middle / _WARM_UP, (1 - middle) / (1 - _WARM_UP))
                losses.append(_take_step(network, optimizer, batch, rate_factor))
                checkpoint_count = int(state.progress * schedule.checkpoints)
                state.step_count, state.progress = state.step_count + 1, progress
                reporter.advance(progress)
                if int(progress * schedule.checkpoints) > checkpoint_count:
                    score = state.evaluate()
                    state.save()
                    reporter.checkpoint(float(np.mean(losses)), score)
                    losses.clear()
                elif state.is_save_due:
                    state.save()
    except KeyboardInterrupt:
        state.evaluate()
        state.restore_best()
        return True
    state.restore_best()
    return False


@contextmanager
def torch_set_up(jobs: int, seed: int) -> Iterator[None]:
    """Repeatable and on `jobs` threads, with the caller's settings put back afterwards."""
    threads, repeatable = torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
    precision = torch.get_float32_matmul_precision()
    torch.set_num_threads(jobs)
    torch.set_flush_denormal(True)  # decayed optimizer state would otherwise slow every step
    if torch.cuda.is_available():  # the CPU's kernels are repeatable as they are
        torch.use_deterministic_algorithms(True, warn_only=True)
        torch.set_float32_matmul_precision("high")
    try:
        with torch.random.fork_rng(devices=range(torch.cuda.device_count())), torch.enable_grad():
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)
        if torch.cuda.is_available():
            torch.use_deterministic_algorithms(repeatable)
            torch.set_float32_matmul_precision(precision)


def _iter_batches(lesson: Lesson, seed: int, first_step: int) -> Iterator[tuple[Batch, float]]:
    """Each batch from `first_step` on, with the fraction of training that it completes."""
    schedule, random = lesson.schedule, np.random.default_rng(seed)
    dropout_rates = lesson.blueprint.vocabulary.hiding_rates(schedule.feature_dropout)
    step = 0
    for epoch in range(schedule.epochs):
        groups = [
            (examples, indices)
            for examples in lesson.examples(random, (epoch + 0.5) / schedule.epochs)
            for indices in _group_by_length(examples.lengths, schedule.batch_size, random)
        ]
        for position, group_index in enumerate(random.permutation(len(groups)), 1):
            if step >= first_step:
                examples, indices = groups[group_index]
                batch, step_random = examples.collate(indices), np.random.default_rng((seed, step))
                lesson.mask_inputs(batch.rows, step_random)
                _drop_features(batch.rows[..., lesson.spelling], dropout_rates, step_random)
                yield batch, (epoch + position / len(groups)) / schedule.epochs
            step += 1


def _group_by_length(lengths: Ints, batch_size: int, random: Generator) -> list[Ints]:
    """Examples of nearly one length share a batch, of about `batch_size` positions."""
    order = np.argsort(lengths * random.uniform(0.95, 1.05, len(lengths)))
    batch_indices = (lengths[order].cumsum() - lengths[order]) // batch_size
    return np.split(order, np.flatnonzero(np.diff(batch_indices)) + 1) if len(order) else []


def _drop_features(rows: Array, rates: Floats, random: Generator) -> None:
    """Zero single features at their `rates`, and whole words at a third of the base rate."""
    rows *= random.random(rows.shape, np.float32) > rates.take(rows)
    rows *= random.random((*rows.shape[:2], 1)) > rates[0] / 3


def _take_step(
    network: TrainableNetwork, optimizer: Optimizer, batch: Batch, rate_factor: float
) -> float:
    if not network.training:
        network.train()
    rows = torch.as_tensor(batch.rows, device=network.device)
    mask = torch.as_tensor(batch.present, device=network.device)[..., None].float()
    loss = network.loss(rows, mask, batch.forms, batch.targets) / max(int(batch.present.sum()), 1)
    optimizer.update(loss, rate_factor)
    return loss.item()
