"""The optimizer: AdamW for most weights, and Muon for the hidden layers' matrices."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from treewright.networks.heads import Head
from treewright.networks.trainable import TrainableNetwork
from treewright.training.schedules import Schedule

_WEIGHT_DECAY = 0.05
_MAX_GRADIENT_NORM = 2.0
_MOMENTUM = 0.95
_NEWTON_SCHULZ_STEPS = 5
_NEWTON_SCHULZ_COEFFICIENTS = 3.4445, -4.7750, 2.0315
_ADAM_UPDATE_SIZE = 0.2  # the typical root mean square of AdamW's update (Liu et al. 2025)


class Optimizer:
    """Updates a network at the rates of `schedule`, each multiplied by a step's factor."""

    def __init__(self, network: TrainableNetwork, schedule: Schedule) -> None:
        embeddings = network.embeddings.embedding.weight
        adapters = network.pretrained_encoder.adapters() if network.pretrained_encoder else []
        self._matrices = _find_hidden_matrices(network) if schedule.uses_muon else []
        separate = {embeddings, *adapters, *self._matrices}
        trained = [each for each in network.parameters() if each.requires_grad]
        others = [each for each in trained if each not in separate]
        self._clipped = [each for each in trained if each is not embeddings]
        self._rates = schedule.rate, schedule.embedding_rate, schedule.adapter_rate
        groups: list[dict[str, Any]] = [
            {"params": each} for each in (others, [embeddings], adapters)
        ]
        self._adam = torch.optim.AdamW(
            groups, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
        )
        self._momenta = [torch.zeros_like(matrix) for matrix in self._matrices]
        self._network = network

    def update(self, loss: Tensor, rate_factor: float) -> None:
        """Take one step down the gradient of `loss`."""
        for weights in self._clipped:
            weights.grad = None
        self._network.embeddings.embedding.weight.grad = None
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._clipped, _MAX_GRADIENT_NORM, foreach=True)
        for group, rate in zip(self._adam.param_groups, self._rates):
            group["lr"] = rate * rate_factor
        self._adam.step()
        self._update_matrices(self._rates[0] * rate_factor)

    def state_dict(self) -> dict[str, Any]:
        """Return the running averages, as plain data and tensors."""
        return {"adam": self._adam.state_dict(), "momenta": self._momenta}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Restore what `state_dict` gave."""
        self._adam.load_state_dict(state["adam"])
        for momentum, saved in zip(self._momenta, state["momenta"]):
            momentum.copy_(saved)

    @torch.no_grad()
    def _update_matrices(self, rate: float) -> None:
        """Muon (Jordan et al. 2024). Unlike torch's, it orthogonalizes many matrices at once."""
        indices_by_shape = defaultdict(list)
        for index, matrix in enumerate(self._matrices):
            if matrix.grad is not None:
                indices_by_shape[matrix.shape].append(index)
        for shape, indices in indices_by_shape.items():
            matrices: list[Any] = [self._matrices[index] for index in indices]
            gradients = [matrix.grad for matrix in matrices]
            momenta = [self._momenta[index] for index in indices]
            torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
            torch._foreach_lerp_(gradients, momenta, _MOMENTUM)  # Nesterov's look-ahead
            updates = _orthogonalize(torch.stack(gradients))
            torch._foreach_mul_(matrices, 1 - rate * _WEIGHT_DECAY)
            step = rate * _ADAM_UPDATE_SIZE * max(shape) ** 0.5
            torch._foreach_add_(matrices, list(updates.contiguous().unbind()), alpha=-step)


def _find_hidden_matrices(network: TrainableNetwork) -> list[Tensor]:
    heads: list[Head] = list(network.heads.values())  # type: ignore[arg-type]
    label_layers = {head.label_layer for head in heads}
    return [
        module.weight
        for part in (network.encoder, network.towers, network.heads)
        for module in part.modules()
        if isinstance(module, nn.Linear) and module not in label_layers
    ]


def _orthogonalize(matrices: Tensor) -> Tensor:
    """Push the singular values of [matrix, row, column] toward 1, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalize(matrices.mT).mT
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=linear)
    return matrices
