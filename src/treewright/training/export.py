"""From a trained torch network to the arrays of a model file, and back to its weights.

Each weight is stored once: in the ONNX graph that uses it, under its own name, or else beside them.
"""

import io
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from treewright.algorithms.arrays import Array, Floats
from treewright.networks.trainable import TrainableNetwork
from treewright.runtime.embedding_table import quantize_embeddings
from treewright.runtime.manifest import serialize_settings
from treewright.runtime.model_file import StoredStage
from treewright.runtime.network import Network
from treewright.training.quantize import STEPS_SUFFIX, quantize

Calls = list[tuple[Array, ...]]

_EMBEDDINGS = "embeddings.embedding.weight"


def export(network: TrainableNetwork, rehearse: Callable[[Network], object]) -> StoredStage:
    """Make an int8 graph for each module that `rehearse` runs, and quantize the embeddings.

    `rehearse` uses the network as the runtime will. The inputs that it passes give each graph
    its signature and its calibration.
    """
    network.fold()
    running = network.for_running()
    calls: dict[str, Calls] = defaultdict(list)

    def record(name: str, /, *inputs: Array) -> Floats:
        calls[name].append(inputs)
        return running.run(name, *inputs)

    rehearse(replace(running, run=record))
    weights = {name: value.numpy() for name, value in network.trained_state().items()}
    embeddings = quantize_embeddings(weights.pop(_EMBEDDINGS))
    arrays = {f"embeddings/{name}": array for name, array in embeddings.items()}
    arrays["vocabulary"] = network.vocabulary.keys
    for name, inputs in calls.items():
        graph = quantize(_trace(network.get_submodule(name), name, inputs[0]), inputs)
        arrays[f"graphs/{name}"] = np.frombuffer(graph.SerializeToString(), np.uint8)
        for initializer in graph.graph.initializer:
            weights.pop(initializer.name, None)
    used_heads = {name.split(".")[1] for name in calls if name.startswith("heads.")}
    for name, value in weights.items():
        if not name.startswith("heads.") or name.split(".")[1] in used_heads:
            arrays[f"weights/{name}"] = value.astype(np.float16)
    settings = {"network": serialize_settings(network.config)}
    if network.pretrained_encoder:
        settings["pretrained_encoder"] = network.pretrained_encoder.describe()
    return StoredStage(settings, arrays)


def read_weights(stage: StoredStage) -> dict[str, Array]:
    """Return a stored network's weights as floats, by state-dict name, apart from embeddings."""
    weights = {}
    for graph in stage.under("graphs").values():
        initializers = onnx.load_from_string(graph.tobytes()).graph.initializer
        # A tensor could name a file to read its values from.
        arrays = {
            each.name: numpy_helper.to_array(each)
            for each in initializers
            if each.raw_data and not each.external_data
        }
        for name, array in arrays.items():
            steps = arrays.get(name + STEPS_SUFFIX)
            weights[name] = array if steps is None else (array * steps).T
    return weights | stage.under("weights")


def _trace(module: torch.nn.Module, path: str, inputs: tuple[Array, ...]) -> onnx.ModelProto:
    """Every axis may vary, except the last of a float array, which is its width."""
    axes = {
        f"input{index}": list(range(each.ndim - (each.dtype == np.float32)))
        for index, each in enumerate(inputs)
    }
    file = io.BytesIO()
    # The TorchScript exporter is deprecated, but takes a second where its successor takes twenty.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module,
            tuple(map(torch.from_numpy, inputs)),
            file,  # type: ignore[arg-type]
            input_names=list(axes),
            dynamic_axes=axes,
            opset_version=18,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    _name_initializers(model.graph, module.state_dict(prefix=f"{path}."))
    return model


def _name_initializers(graph: onnx.GraphProto, state: dict[str, torch.Tensor]) -> None:
    """Give each weight its state-dict name, which a transposed matrix has lost."""
    names_by_value = {}
    for name, value in state.items():
        for layout in (value, value.T) if value.ndim == 2 else (value,):
            names_by_value[tuple(layout.shape), layout.numpy().tobytes()] = name
    new_names = {}
    for initializer in graph.initializer:
        if new_name := names_by_value.get((tuple(initializer.dims), initializer.raw_data)):
            new_names[initializer.name] = new_name
            initializer.name = new_name
    for node in graph.node:
        node.input[:] = [new_names.get(name, name) for name in node.input]
