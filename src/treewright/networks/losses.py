"""Losses that several heads share. They are summed, so a batch with no annotation costs nothing."""

from torch import Tensor
from torch.nn import functional

from treewright.tasks.task import MASKED

SMOOTHING = 0.05


def cross_entropy(scores: Tensor, targets: Tensor, smoothing: float = 0.0) -> Tensor:
    return functional.cross_entropy(
        scores.flatten(0, -2),
        targets.flatten(),
        ignore_index=MASKED,
        reduction="sum",
        label_smoothing=smoothing,
    )
