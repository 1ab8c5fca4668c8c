"""A model's pretrained encoder, opened on first use. Only then is torch imported."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from treewright.algorithms.arrays import Floats
from treewright.extras import require
from treewright.pretrained.hub import EncoderSource
from treewright.runtime.manifest import PretrainedEncoderConfig, parse_settings
from treewright.runtime.model_file import StoredStage
from treewright.runtime.network import Encode

if TYPE_CHECKING:
    from treewright.pretrained.encoder import PretrainedEncoder


class SavedContext:
    """With `uses_onnx`, a CPU runs it through ONNX Runtime, which takes seconds to set up."""

    def __init__(self, stage: StoredStage, folder: Path | None, uses_onnx: bool) -> None:
        self._uses_onnx = uses_onnx
        self._config = parse_settings(stage.settings["pretrained_encoder"], PretrainedEncoderConfig)
        stored = self._config.source
        self.source = EncoderSource(stored["name"], stored["revision"], stored["megabytes"], folder)
        self._weights = {
            name.removeprefix("pretrained_encoder."): weights
            for name, weights in stage.under("weights").items()
        }
        self._encoder: PretrainedEncoder | None = None
        self._lock = threading.Lock()

    def restore(self) -> PretrainedEncoder:
        """A copy that can train."""
        self._require_extra()
        from treewright.pretrained.encoder import PretrainedEncoder

        config = self._config
        return PretrainedEncoder.restore(
            self.source, config.layers, config.adapter_rank, config.fingerprint, self._weights
        )

    def open(self) -> PretrainedEncoder:
        with self._lock:
            if self._encoder is None:
                self._encoder = self.restore().only_to_run(self._uses_onnx)
        return self._encoder

    @property
    def is_on_gpu(self) -> bool:
        """It does not open the encoder, but fetches it, so that no two workers do."""
        self._require_extra()
        from treewright.hardware import best_device

        self.source.fetch()
        return best_device().type == "cuda"

    def __call__(self, sentences: Sequence[list[str]]) -> Floats:
        return self._on_one_thread(self.open().run, sentences)

    def pooled(self, sentences: Sequence[list[str]]) -> Floats:
        return self._on_one_thread(self.open().run_pooled, sentences)

    def _require_extra(self) -> None:
        require("pretrained", f"a model built on {self.source.name}")

    @staticmethod
    def _on_one_thread(run: Encode, sentences: Sequence[list[str]]) -> Floats:
        from treewright.pretrained.loading import on_one_thread

        with on_one_thread():
            return run(sentences)
