"""Libraries that the plain install leaves out."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from treewright.errors import TreewrightError

_PACKAGES = {
    "train": ("torch", "onnx", "scipy", "sklearn", "matplotlib"),
    "pretrained": ("torch", "transformers", "peft"),
    "server": ("fastapi", "uvicorn", "httptools", "python_multipart"),
    "tables": ("pyarrow",),
    "ray": ("ray", "pyarrow"),
}


def require(extra: str, purpose: str) -> None:
    for package in _PACKAGES[extra]:
        if find_spec(package) is None:
            raise TreewrightError(
                f"{purpose} needs the `{extra}` extra ({package} is missing): "
                f'run pip install "treewright[{extra}]", or in its source folder ".[{extra}]"'
            )


def optional(package: str) -> Any:
    """A package that serves only to hand results over to it."""
    if not find_spec(package):
        raise TreewrightError(f"this needs {package}: run pip install {package}")
    return import_module(package)
