"""Static int8 quantization of a graph's weight products.

Ranges are fixed by calibration, since ranges taken from each batch would make a sentence's result
depend on its neighbours. Everything between the products stays in floats.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from treewright.algorithms.arrays import Array
from treewright.onnx_sessions import open_graph
from treewright.pretrained.integers import MAX_PORTABLE_WEIGHT

STEPS_SUFFIX = ".steps"  # after the name of an int8 matrix, [input, output]: its columns' scales
_RUNTIME_DOMAIN = "com.microsoft"  # ONNX Runtime's own operators
_CLIPPED = 1e-5  # the share of activations that may fall outside their range, at each end


def quantize(model: onnx.ModelProto, calls: Sequence[tuple[Array, ...]]) -> onnx.ModelProto:
    """An int8 model, given typical inputs."""
    graph = _Graph(model.graph)
    products = [node for node in graph.nodes if graph.is_weight_product(node)]
    ranges = _calibrate(model, [node.input[0] for node in products], calls)
    for product in products:
        _to_integers(graph, product, *ranges[product.input[0]])
    operators = [*model.opset_import, helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
    return helper.make_model(graph.build(), opset_imports=operators, ir_version=model.ir_version)


def _calibrate(
    model: onnx.ModelProto, names: list[str], calls: Sequence[tuple[Array, ...]]
) -> dict[str, tuple[float, float]]:
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    names = list(dict.fromkeys(names))
    probe.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in names)
    session = open_graph(probe.SerializeToString())
    inputs = [each.name for each in session.get_inputs()]
    seen = zip(*(session.run(names, dict(zip(inputs, call))) for call in calls))
    ranges = {}
    for name, arrays in zip(names, seen):
        low, high = np.quantile(np.concatenate(arrays, axis=None), [_CLIPPED, 1 - _CLIPPED])
        ranges[name] = min(float(low), 0.0), max(float(high), 1e-3)
    return ranges


class _Graph:
    """A graph that is easy to add to. Building it drops whatever the output no longer needs."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.original = graph
        self.nodes = list(graph.node)
        self.makers = {name: node for node in graph.node for name in node.output}
        self.constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}

    def is_weight_product(self, node: onnx.NodeProto) -> bool:
        return node.op_type in ("MatMul", "Gemm") and node.input[1] in self.constants

    def constant(self, value: Array | float, dtype: type, name: str = "") -> str:
        name = name or f"constant{len(self.constants)}"
        self.constants[name] = np.asarray(value, dtype)
        return name

    def add(self, operator: str, inputs: list[str], output: str = "", **options: Any) -> str:
        output = output or f"value{len(self.makers)}"
        self.makers[output] = helper.make_node(operator, inputs, [output], **options)
        return output

    def build(self) -> onnx.GraphProto:
        nodes: list[onnx.NodeProto] = []
        needed: set[str] = set()

        def need(name: str) -> None:
            if name not in needed and name in self.makers:
                needed.update(self.makers[name].output)
                for source in self.makers[name].input:
                    need(source)
                nodes.append(self.makers[name])
            needed.add(name)

        need(self.original.output[0].name)
        constants = [
            numpy_helper.from_array(v, n) for n, v in self.constants.items() if n in needed
        ]
        return helper.make_graph(
            nodes, "int8", self.original.input, self.original.output, constants
        )


def _to_integers(graph: _Graph, product: onnx.NodeProto, low: float, high: float) -> None:
    """Replace a product, and the addition of its bias, with one integer kernel."""
    source, weights_name, *bias = product.input
    [target] = product.output
    for node in graph.nodes if not bias else ():
        others = [name for name in node.input if name in graph.constants]
        if node.op_type == "Add" and product.output[0] in node.input and others:
            bias, target = others, node.output[0]
    weights = graph.constants[weights_name]
    if any(attribute.name == "transB" and attribute.i for attribute in product.attribute):
        weights = weights.T
    weight_steps = np.maximum(np.abs(weights).max(axis=0), 1e-8) / MAX_PORTABLE_WEIGHT
    step = graph.constant((high - low) / 255, np.float32)
    zero = graph.constant(round(-255 * low / (high - low)), np.uint8)

    @cache
    def as_integers(name: str) -> str:
        """Quantize ahead of any rearranging, which then moves a quarter of the bytes."""
        maker = graph.makers.get(name)
        if maker is None or maker.op_type not in ("Concat", "Slice", "Pad"):
            return graph.add("QuantizeLinear", [name, step, zero])
        if maker.op_type == "Concat":
            inputs = [as_integers(each) for each in maker.input]
        else:
            rest = [maker.input[1], zero] if maker.op_type == "Pad" else maker.input[1:]
            inputs = [as_integers(maker.input[0]), *rest]
        options = {each.name: helper.get_attribute_value(each) for each in maker.attribute}
        return graph.add(maker.op_type, inputs, **options)

    integers = graph.constant(np.round(weights / weight_steps), np.int8, weights_name)
    steps = graph.constant(weight_steps, np.float32, weights_name + STEPS_SUFFIX)
    inputs = [as_integers(source), integers, step, steps, zero, "", *bias]
    graph.add("MatMulIntegerToFloat", inputs, target, domain=_RUNTIME_DOMAIN)
