"""A linear layer that trains in bfloat16 on a processor that has it."""

from torch import Tensor, nn
from torch.nn import functional

from treewright.hardware import cpu_has_bfloat16

_ROWS = 64  # oneDNN compiles a kernel for every new shape, which costs more than the product


class Linear(nn.Linear):
    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return super().forward(values)
        return training_product(values, self.weight, self.bias)


def training_product(values: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    if not (values.is_cpu and cpu_has_bfloat16()):
        return functional.linear(values, weight, bias)
    rows = values.bfloat16().flatten(0, -2)
    padded = functional.pad(rows, (0, 0, 0, -len(rows) % _ROWS))
    products = functional.linear(padded, weight.bfloat16(), bias.bfloat16())
    return products[: len(rows)].float().view(*values.shape[:-1], len(weight))
