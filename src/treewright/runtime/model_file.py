"""The model file: safetensors that hold arrays, ONNX graphs and a JSON manifest, and no code."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from treewright.algorithms.arrays import Array
from treewright.errors import ModelError
from treewright.files import PathLike, check_model_output, has_content, is_model_file, replacing
from treewright.limits import LARGEST_MODEL
from treewright.runtime.manifest import ModelInfo, parse_settings

FORMAT_VERSION = 2
_MARK = "treewright"  # the one metadata entry: {"format": version, "checksum": CRC-32}


@dataclass
class StoredStage:
    """One stage of a model, as plain data. The stage validates `settings` as it loads."""

    settings: dict[str, Any]
    arrays: dict[str, Array]

    def under(self, prefix: str) -> dict[str, Array]:
        """Return the arrays named `prefix/...`, by the rest of their names."""
        return _under(self.arrays, prefix)


@dataclass
class Contents:
    """All that a model file holds, in the current format."""

    info: ModelInfo
    stages: dict[str, StoredStage]
    file_checksum: int | None = None  # of the file that it was loaded from, in any format


def save(contents: Contents, path: PathLike) -> None:
    """Write `contents` to `path`, whole or not at all, and never over another kind of file."""
    if has_content(path):
        check_model_output(path)
    arrays = _flattened(contents)
    mark = json.dumps({"format": FORMAT_VERSION, "checksum": _checksum(arrays)})
    with replacing(path) as file:
        file.write(safetensors.numpy.save(arrays, {_MARK: mark}))


def fingerprint(contents: Contents) -> str:
    """Return a checksum that identifies the model. A file keeps its own across releases."""
    return f"{contents.file_checksum or _checksum(_flattened(contents)):08x}"


def _flattened(contents: Contents) -> dict[str, Array]:
    manifest = {
        "info": contents.info,
        "stages": {name: stage.settings for name, stage in contents.stages.items()},
    }
    compressed = zlib.compress(json.dumps(manifest, separators=(",", ":")).encode())
    arrays = {"manifest": np.frombuffer(compressed, np.uint8)}
    for name, stage in contents.stages.items():
        arrays |= {
            f"{name}/{key}": np.ascontiguousarray(each) for key, each in stage.arrays.items()
        }
    return arrays


def load(path: PathLike) -> Contents:
    """Read and verify a model file of any released format."""
    if not is_model_file(path):
        raise ModelError(f"{path} is not a Treewright model")
    if Path(path).stat().st_size > LARGEST_MODEL:
        raise ModelError(f"{path} is over the limit of {LARGEST_MODEL:,} bytes for a model")
    try:
        with safetensors.safe_open(path, "numpy") as stored:
            mark = json.loads(stored.metadata()[_MARK])
            if mark["format"] > FORMAT_VERSION:
                raise ModelError(
                    f"{path} is from a newer Treewright (model format {mark['format']}; this "
                    f"version reads up to {FORMAT_VERSION}). Upgrade Treewright to use it."
                )
            arrays = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        if _checksum(arrays) != mark["checksum"]:
            raise ValueError("wrong checksum")
        return _build_contents(arrays, mark["format"], mark["checksum"])
    except (
        safetensors.SafetensorError,
        zlib.error,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
    ) as error:
        raise ModelError(f"{path} is truncated or damaged ({error}). Copy it again.") from None


def _build_contents(arrays: dict[str, Array], version: int, checksum: int) -> Contents:
    encoded = arrays["manifest"].tobytes()
    if version > 1:  # a manifest that inflates past the limit is cut, and then does not parse
        encoded = zlib.decompressobj().decompress(encoded, LARGEST_MODEL)
    manifest = json.loads(encoded)
    info = manifest["info"]
    stages = {name: (each, _under(arrays, name)) for name, each in manifest["stages"].items()}
    if version == 1:
        from treewright.runtime.migrations import upgrade_v1

        info, stages = upgrade_v1(info, stages)
    stored_stages = {name: StoredStage(*stage) for name, stage in stages.items()}
    return Contents(parse_settings(info, ModelInfo), stored_stages, checksum)


def _under(arrays: dict[str, Array], group: str) -> dict[str, Array]:
    prefix = group + "/"
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def _checksum(arrays: dict[str, Array]) -> int:
    total = 0
    for name in sorted(arrays):
        label = f"{name} {arrays[name].dtype} {arrays[name].shape}"
        total = zlib.crc32(arrays[name].data, zlib.crc32(label.encode(), total))
    return total
