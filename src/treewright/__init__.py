"""Treewright learns and runs parsers: raw text to Universal Dependencies."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treewright.document import Document, Edge, Phrase, Sentence, Token, Word
    from treewright.document.features import describe_path, edge_list, linearize
    from treewright.drawing.picture import Picture
    from treewright.errors import InputError, ModelError, TreewrightError
    from treewright.formats import dumps, read, write
    from treewright.integrations.stanza import from_dicts, to_dicts
    from treewright.integrations.tables import TableParser, to_arrow
    from treewright.runtime.loading import load
    from treewright.runtime.model import Model
    from treewright.server.running import serve
    from treewright.workflows.audit import audit
    from treewright.workflows.convert import convert
    from treewright.workflows.corpus import parse_corpus
    from treewright.workflows.crossval import crossval, draw_learning_curve, learning_curve
    from treewright.workflows.distill import distill, label
    from treewright.workflows.draw import draw
    from treewright.workflows.ensemble import Ensemble, ensemble
    from treewright.workflows.evalb import evalb
    from treewright.workflows.evaluate import compare, evaluate
    from treewright.workflows.parse import parse_files
    from treewright.workflows.project import project
    from treewright.workflows.sources import rank_sources
    from treewright.workflows.suggest import suggest
    from treewright.workflows.train import train

# ONNX Runtime would otherwise report its use to its maker. It reads this as it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "Document",
    "Edge",
    "Ensemble",
    "InputError",
    "Model",
    "ModelError",
    "Phrase",
    "Picture",
    "Sentence",
    "TableParser",
    "Token",
    "TreewrightError",
    "Word",
    "audit",
    "compare",
    "convert",
    "crossval",
    "describe_path",
    "distill",
    "draw",
    "draw_learning_curve",
    "dumps",
    "edge_list",
    "ensemble",
    "evalb",
    "evaluate",
    "from_dicts",
    "label",
    "learning_curve",
    "linearize",
    "load",
    "parse_corpus",
    "parse_files",
    "project",
    "rank_sources",
    "read",
    "serve",
    "suggest",
    "to_arrow",
    "to_dicts",
    "train",
    "write",
]

# Names are imported on first use, so that each command pays only for what it needs.
_HOMES = {
    "document": ("Document", "Edge", "Phrase", "Sentence", "Token", "Word"),
    "document.features": ("describe_path", "edge_list", "linearize"),
    "drawing.picture": ("Picture",),
    "errors": ("InputError", "ModelError", "TreewrightError"),
    "formats": ("dumps", "read", "write"),
    "integrations.stanza": ("from_dicts", "to_dicts"),
    "integrations.tables": ("TableParser", "to_arrow"),
    "runtime.loading": ("load",),
    "runtime.model": ("Model",),
    "server.running": ("serve",),
    "workflows.audit": ("audit",),
    "workflows.convert": ("convert",),
    "workflows.corpus": ("parse_corpus",),
    "workflows.crossval": ("crossval", "draw_learning_curve", "learning_curve"),
    "workflows.distill": ("distill", "label"),
    "workflows.draw": ("draw",),
    "workflows.ensemble": ("Ensemble", "ensemble"),
    "workflows.evalb": ("evalb",),
    "workflows.evaluate": ("compare", "evaluate"),
    "workflows.parse": ("parse_files",),
    "workflows.project": ("project",),
    "workflows.sources": ("rank_sources",),
    "workflows.suggest": ("suggest",),
    "workflows.train": ("train",),
}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"treewright.{home}"), name)
    if name == "__version__":
        return import_module("importlib.metadata").version("treewright")
    raise AttributeError(f"module 'treewright' has no attribute {name!r}")
