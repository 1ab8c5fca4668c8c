"""The typed parts of a model's manifest, and their validation."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

import msgspec

from treewright.errors import ModelError


class UnknownComponentError(ModelError):
    """The file is intact, but names a stage, task or setting that this version does not have."""


class DataFileInfo(TypedDict):
    """A file that the model was trained or scored on."""

    name: str
    sentences: int
    words: int
    model_labelled: NotRequired[int]


class AncestorInfo(TypedDict):
    """A base model or a teacher."""

    name: str
    licence: str | None


class ModelInfo(TypedDict):
    """The value of `Model.info`."""

    layers: list[str]
    data: list[DataFileInfo]
    sources: list[DataFileInfo]
    dev: list[DataFileInfo]
    base: list[AncestorInfo]
    teachers: list[AncestorInfo]
    vectors: str | None
    lexicon: str | None
    scores: dict[str, float]
    licence: str | None
    seed: int
    interrupted: bool
    trained_with: str


class EncoderSourceInfo(TypedDict):
    """Where a pretrained encoder is downloaded from. It has no `revision` if it is local."""

    name: str
    revision: str | None
    megabytes: int | None


@dataclass(frozen=True)
class PretrainedEncoderConfig:
    """The part of a pretrained encoder that a network uses."""

    source: EncoderSourceInfo
    layers: int
    adapter_rank: int
    fingerprint: int


def parse_settings[Config](settings: Any, config_type: type[Config]) -> Config:
    """Convert decoded JSON to `config_type`. Raises ValueError, with the path of a wrong value."""
    if dataclasses.is_dataclass(config_type) and isinstance(settings, dict):
        known = [each.name for each in dataclasses.fields(config_type)]
        require_known("setting", settings, known)
    try:
        return msgspec.convert(settings, config_type)
    except msgspec.ValidationError as error:
        raise ValueError(f"{config_type.__name__}: {error}") from None


def serialize_settings(config: object) -> dict[str, Any]:
    """Convert a config or a task to the JSON data that `parse_settings` reads."""
    settings: dict[str, Any] = msgspec.to_builtins(config)
    return settings


def require_known(kind: str, names: Iterable[str], known_names: Iterable[str]) -> None:
    """Raise UnknownComponentError for the first of `names` that is not in `known_names`."""
    if unknown := sorted(set(names).difference(known_names)):
        raise UnknownComponentError(f"it has the {kind} {unknown[0]!r}")
