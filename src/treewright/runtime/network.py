"""A trained network as a stage sees it: a table of feature vectors, and named graphs to run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol, Self

import numpy as np
import onnxruntime

from treewright.algorithms.arrays import Array, Floats, Ints
from treewright.algorithms.tables import KeyIndex
from treewright.errors import ModelError
from treewright.onnx_sessions import open_graph
from treewright.runtime.embedding_table import EmbeddingTable
from treewright.runtime.manifest import parse_settings
from treewright.runtime.model_file import StoredStage
from treewright.tasks.network_config import NetworkConfig

Encode = Callable[[Sequence[list[str]]], Floats]  # from sentences to a vector for each word


class Graphs(Protocol):
    def __call__(self, name: str, /, *inputs: Array) -> Floats: ...


@dataclass
class Network:
    """`run` is ONNX Runtime for a saved model, and torch for one in training."""

    config: NetworkConfig
    vocabulary: KeyIndex
    embeddings: EmbeddingTable
    run: Graphs
    weights: Callable[[str], Floats]  # by name, for compiled code
    pretrained_encoder: Encode | None = None  # its vectors add to the embeddings

    @classmethod
    def load(cls, stage: StoredStage, pretrained_encoder: Encode | None) -> Self:
        """Validate a stage's network, and open its encoder."""
        config = parse_settings(stage.settings["network"], NetworkConfig)
        vocabulary = KeyIndex(stage.arrays["vocabulary"])
        embeddings = EmbeddingTable.load(stage.under("embeddings"), config.encoder.hidden_size)
        if len(embeddings.values) != len(vocabulary) + 1:
            raise ValueError("the embeddings do not fit the vocabulary")
        weights = cache(lambda name: stage.arrays[f"weights/{name}"].astype(np.float32))
        graphs = OnnxGraphs(stage.under("graphs"))
        return cls(config, vocabulary, embeddings, graphs, weights, pretrained_encoder)

    def embed(self, keys: Ints) -> Floats:
        """[position, feature] to [position, hidden]."""
        return self.vocabulary.sum_rows(*self.embeddings, keys)

    def head(self, name: str) -> RunningHead:
        return RunningHead(self, name)


class RunningHead(NamedTuple):
    network: Network
    name: str

    def __call__(self, part: str, /, *inputs: Array) -> Floats:
        return self.network.run(_graph_name(self.name, part), *inputs)

    def weights(self, part: str) -> Floats:
        return self.network.weights(_graph_name(self.name, part))


@cache
def _graph_name(head: str, part: str) -> str:
    return f"heads.{head}.{part}".rstrip(".")


class OnnxGraphs:
    """Heads open on first use, so that a layer costs nothing unless it is wanted."""

    def __init__(self, graphs: dict[str, Array]) -> None:
        self._graphs, self._opened = graphs, cache(self._open)
        self._opened("encoder")

    def __call__(self, name: str, /, *inputs: Array) -> Floats:
        session, input_names, output_names = self._opened(name)
        try:
            output: Floats = session.run(output_names, dict(zip(input_names, inputs)))[0]
        except Exception as error:  # ONNX Runtime's errors have no narrower base
            raise ModelError(f"the network {name!r} in the model fails ({error})") from None
        return output

    def _open(self, name: str) -> tuple[onnxruntime.InferenceSession, list[str], list[str]]:
        if name not in self._graphs:
            raise ModelError(f"the model is damaged: it has no network {name!r}")
        session = open_graph(self._graphs[name].tobytes())
        inputs, outputs = session.get_inputs(), session.get_outputs()
        return session, [each.name for each in inputs], [each.name for each in outputs]
