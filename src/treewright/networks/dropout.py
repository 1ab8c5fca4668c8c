"""Dropout that does not draw a random number for every activation."""

from functools import lru_cache

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Masks are random stretches of one long mask. On a CPU, fresh ones cost a fifth of a step."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return values
        size = values.numel()
        mask = _long_mask(self.rate, max(4 << size.bit_length(), 1 << 20), values.device)
        start = int(torch.randint(len(mask) - size, ()))
        return values * mask[start : start + size].view(values.shape)


@lru_cache(maxsize=16)
def _long_mask(rate: float, size: int, device: torch.device) -> Tensor:
    chances = torch.rand(size, generator=torch.Generator().manual_seed(0))
    return ((chances >= rate) / (1 - rate)).to(device)
