"""Int8 products for an encoder that has finished training."""

import torch
from torch import Tensor, nn

# Without VNNI, x86 adds pairs of 8-bit products in 16 bits: 2 * 255 * 64 is the most that fits.
MAX_PORTABLE_WEIGHT = 64
_HIGHEST = 126  # rounding in bfloat16 may add one


class Int8Linear(nn.Module):
    """Each subword has a scale of its own, so its result does not depend on the batch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        integers, scales = _quantized(linear.weight.detach().float())
        self.integers, self.scales = integers.T, scales.T.to(linear.weight.dtype)
        self.bias = linear.bias

    def forward(self, vectors: Tensor) -> Tensor:
        integers, scales = _quantized(vectors.flatten(0, -2))
        products = torch._int_mm(integers, self.integers).to(vectors.dtype).mul_(scales)
        return torch.addcmul(self.bias, products, self.scales).view(*vectors.shape[:-1], -1)


def has_int8() -> bool:
    """Without VNNI, torch multiplies integers in a plain loop."""
    return not torch.cuda.is_available() and bool(torch.cpu.get_capabilities().get("avx512_vnni"))


def is_feed_forward(linear: nn.Linear) -> bool:
    """These layers hold two thirds of the work. Int8 in attention too would cost accuracy."""
    narrow, wide = sorted(linear.weight.shape)
    return wide >= 4 * narrow and linear.bias is not None


def _quantized(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = rows.abs().amax(-1, keepdim=True).clamp(min=1e-12) / _HIGHEST
    return (rows / scales).round_().to(torch.int8), scales
