"""A trained transformer in ONNX Runtime, whose int8 products are fast without VNNI too."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from treewright.onnx_sessions import open_graph
from treewright.pretrained.integers import MAX_PORTABLE_WEIGHT

_ACTIVATION_STEP, _ACTIVATION_ZERO = 1 / 127, 128
_MIN_SIMILARITY = 0.9  # the mean cosine of exported vectors to torch's, on a probe


def export_transformer(transformer: Any) -> Callable[[Tensor, Tensor], Tensor] | None:
    """Return a function from subwords and their mask, both [row, subword], to the last states.

    Returns None for an architecture that tracing does not capture; torch then has to run it.
    """
    embeddings = transformer.float().get_input_embeddings()  # too large to copy into the graph
    try:
        session = open_graph(_trace(transformer, embeddings))

        def run(pieces: Tensor, mask: Tensor) -> Tensor:
            inputs = {"vectors": embeddings(pieces).numpy(), "mask": mask.numpy()}
            return torch.from_numpy(session.run(None, inputs)[0])

        pieces, mask = _make_probe(3, 11, embeddings.num_embeddings)
        expected = transformer(input_ids=pieces, attention_mask=mask)[0]
        similarity = torch.cosine_similarity(run(pieces, mask), expected, -1)[mask > 0].mean()
    except Exception:  # the exporter, ONNX Runtime and model code share no narrower base
        return None
    return run if similarity >= _MIN_SIMILARITY else None


def _make_probe(row_count: int, length: int, vocabulary_size: int) -> tuple[Tensor, Tensor]:
    """Its last row is padded, so that tracing takes the branch that applies the mask."""
    pieces = (torch.arange(row_count * length).view(row_count, length) * 37 + 5) % vocabulary_size
    mask = torch.ones_like(pieces)
    mask[-1, length // 2 :] = 0
    return pieces, mask


def _trace(transformer: Any, embeddings: nn.Embedding) -> bytes:
    linears = {
        name: module
        for name, module in transformer.named_modules()
        if isinstance(module, nn.Linear) and module.bias is not None
    }
    pieces, mask = _make_probe(2, 7, embeddings.num_embeddings)
    file = io.BytesIO()
    try:
        for name, linear in linears.items():
            transformer.set_submodule(name, _TracedInt8Linear(linear))
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                _FromVectors(transformer).eval(),
                (embeddings(pieces), mask),
                file,  # type: ignore[arg-type]
                input_names=["vectors", "mask"],
                dynamic_axes={"vectors": [0, 1], "mask": [0, 1]},
                opset_version=18,
                dynamo=False,
            )
    finally:
        for name, linear in linears.items():
            transformer.set_submodule(name, linear)
    return file.getvalue()


class _FromVectors(nn.Module):
    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        states: Tensor = self.transformer(inputs_embeds=vectors, attention_mask=mask)[0]
        return states


class _TracedInt8Linear(nn.Module):
    """Each subword has a scale of its own, so its result does not depend on the batch."""

    weights: Tensor
    steps: Tensor

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weights = linear.weight.detach().T
        steps = weights.abs().amax(0).clamp(min=1e-12) / MAX_PORTABLE_WEIGHT
        self.register_buffer("weights", (weights / steps).round().to(torch.int8).contiguous())
        self.register_buffer("steps", steps)
        self.bias = linear.bias

    def forward(self, vectors: Tensor) -> Tensor:
        scales = vectors.abs().amax(-1, keepdim=True).clamp(min=1e-12)
        products: Tensor = _Int8Product.apply(vectors / scales, self.weights, self.steps)
        return products * scales + self.bias


class _Int8Product(torch.autograd.Function):
    """A product of values in [-1, 1] with int8 weights, which exports as one integer kernel."""

    @staticmethod
    def forward(context: Any, values: Tensor, weights: Tensor, steps: Tensor) -> Tensor:
        return values @ (weights * steps)

    @staticmethod
    def symbolic(graph: Any, values: Any, weights: Any, steps: Any) -> Any:
        step = graph.op("Constant", value_t=torch.tensor(_ACTIVATION_STEP))
        zero = graph.op("Constant", value_t=torch.tensor(_ACTIVATION_ZERO, dtype=torch.uint8))
        integers = graph.op("QuantizeLinear", values, step, zero)
        product = graph.op(
            "com.microsoft::MatMulIntegerToFloat", integers, weights, step, steps, zero
        )
        return product.setType(values.type().with_sizes([None] * 3))
