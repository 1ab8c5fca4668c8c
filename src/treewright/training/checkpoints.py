"""The state of a training run: its best weights so far, and a file to resume from."""

import copy
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from treewright.files import replacing
from treewright.networks.trainable import TrainableNetwork
from treewright.runtime.network import Network
from treewright.training.optimizer import Optimizer

_MIN_RELIABLE_DEV_WORDS = 2000  # on fewer, most differences between checkpoints are noise
_SAVE_INTERVAL_SECONDS = 300


class TrainingState:
    """`score` is on `dev_words` words, or None without any. It resumes from any `path`."""

    def __init__(
        self,
        network: TrainableNetwork,
        optimizer: Optimizer,
        score: Callable[[Network], float | None],
        dev_words: int,
        path: Path | None,
    ) -> None:
        self._network, self._optimizer, self._score, self._path = network, optimizer, score, path
        is_noisy = 0 < dev_words < _MIN_RELIABLE_DEV_WORDS
        self._tolerance = 100 / dev_words**0.5 if is_noisy else 0  # two standard errors
        self.step_count, self.progress = 0, 0.0
        self._best_score = -np.inf
        self._best_weights: dict[str, Tensor] | None = None
        self._save_time = time.monotonic()
        if path and path.exists():
            self._load(torch.load(path, map_location="cpu", weights_only=True))

    def evaluate(self) -> float | None:
        """Score the current weights, and keep them unless earlier ones were better."""
        score = self._score(self._network.for_running())
        if score is not None and score >= self._best_score - self._tolerance:
            self._best_score = max(score, self._best_score)
            self._best_weights = copy.deepcopy(self._network.trained_state())
        return score

    def restore_best(self) -> None:
        """Put the best weights into the network."""
        if self._best_weights:
            self._network.load_state_dict(self._best_weights, strict=False)

    @property
    def is_save_due(self) -> bool:
        """Whether a kill would now lose more than a few minutes."""
        return time.monotonic() - self._save_time > _SAVE_INTERVAL_SECONDS

    def save(self) -> None:
        """Write the state to `path`, if there is one. Call it between two steps."""
        self._save_time = time.monotonic()
        if not self._path:
            return
        state = {
            "step_count": self.step_count,
            "progress": self.progress,
            "weights": self._network.trained_state(),
            "optimizer": self._optimizer.state_dict(),
            "best_score": float(self._best_score),
            "best_weights": self._best_weights,
            "random_state": torch.get_rng_state(),
        }
        with replacing(self._path) as file:
            torch.save(state, file)

    def _load(self, state: dict[str, Any]) -> None:
        self.step_count, self.progress = state["step_count"], state["progress"]
        self._network.load_state_dict(state["weights"], strict=False)
        self._optimizer.load_state_dict(state["optimizer"])
        self._best_score, self._best_weights = state["best_score"], state["best_weights"]
        torch.set_rng_state(state["random_state"])
