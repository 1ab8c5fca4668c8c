"""Running a model over files."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from treewright.document import Document
from treewright.files import PathLike
from treewright.formats import catalogue
from treewright.formats.inputs import input_files, read_files
from treewright.plural import many
from treewright.runtime.analyser import Analyser
from treewright.runtime.layers import wanted_layers
from treewright.runtime.loading import load


def parse_files(
    model: Analyser | PathLike,
    paths: PathLike | Iterable[PathLike],
    format: str | None = None,
    *,
    keep: Collection[str] = (),
    jobs: int = 1,
    encoding: str = "utf-8",
    text_column: str = "text",
    **request: Any,
) -> Iterator[Document]:
    """Stream files, folders or `-` through a model. A long file comes out in parts.

    Each file's extension picks its format, and an unknown one means text.
    """
    files = input_files(many(paths), format)
    texts = read_files(files, format, encoding, text_column=text_column)
    analyser = model if isinstance(model, Analyser) else load(model)
    return analyser.stream(texts, keep=keep, jobs=jobs, **request)


def output_for(
    model: Analyser, format: str | None, path: PathLike | None, layers: Collection[str]
) -> tuple[str, list[str]]:
    """The format, and the layers to predict. Where one is not given, it follows from the other."""
    format = format or catalogue.format_for(wanted_layers(layers, model.layers), path)
    entry = catalogue.find_format(format)
    return format, [*many(layers), *(layer for layer in entry.layers if layer != "heads")]
