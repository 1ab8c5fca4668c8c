"""Data frames in memory, and Ray Data's batches."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from typing import Any

from treewright.document import Document
from treewright.errors import InputError
from treewright.extras import require
from treewright.files import PathLike
from treewright.formats.tables import rows
from treewright.plural import many
from treewright.runtime.loading import as_model
from treewright.runtime.model import Model

_TABLE_PROTOCOLS = ("__arrow_c_stream__", "__arrow_c_array__", "__arrow_c_device_array__")


class TableParser:
    """Called on a table with a column of texts, it gives an Arrow table with a row a sentence.

    The table may be anything that `pyarrow.table` takes: pandas', Polars' or a dict of columns.
    """

    def __init__(
        self,
        model: Model | PathLike = "en",
        *,
        text_column: str = "text",
        layers: Collection[str] = (),
        encoder: PathLike | None = None,
        confidence: bool = False,
    ) -> None:
        require("tables", "a table")
        if not isinstance(model, Model | str | os.PathLike):
            raise TypeError(
                f"model must be a Model, a name or a path, got {type(model).__name__}; "
                "to parse a table, call TableParser(model)(table)"
            )
        self.model = as_model(model, encoder)
        self.text_column = text_column
        self._request: dict[str, Any] = {"layers": layers, "confidence": confidence}

    def __call__(self, table: Any) -> Any:
        from treewright.formats.tables import arrow

        table = _convert_table(table)
        texts = arrow.read_texts(
            table.to_batches(), table.schema, table.num_rows, self.text_column, None, "the table"
        )
        return _build_table(self.model.map(rows.draft, texts, **self._request))


def to_arrow(documents: Document | Iterable[Document]) -> Any:
    """A `pyarrow.Table` with a row for each sentence."""
    require("tables", "a table")
    return _build_table(map(rows.draft, _validate_documents(documents)))


def _validate_documents(documents: Any) -> Iterator[Document]:
    for document in [None] if documents is None else many(documents):
        if not isinstance(document, Document):
            raise TypeError(
                f"to_arrow takes Documents, got {type(document).__name__}; "
                "to parse a table of texts, use TableParser"
            )
        yield document


def _convert_table(table: Any) -> Any:
    """Return `table` as a `pyarrow.Table`."""
    import pyarrow as pa

    if isinstance(table, Mapping):
        for name, column in table.items():
            # pyarrow would iterate over these: by character, by key, or in an arbitrary order.
            is_misread = isinstance(column, str | bytes | bytearray | Mapping | Set)
            if is_misread or not isinstance(column, Iterable):
                raise TypeError(
                    f"column {name!r} must be a sequence with a value for each row, got "
                    f"{type(column).__name__}; for one row, put each value in a list"
                )
    elif not any(hasattr(table, protocol) for protocol in _TABLE_PROTOCOLS):
        raise TypeError(
            f"table must be a data frame, an Arrow table or a dict of columns, got "
            f"{type(table).__name__}; for a sequence of texts, use model.pipe"
        )
    try:
        return pa.table(table)
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"the table cannot be converted to Arrow: {error}") from None


def _build_table(drafts: Iterable[rows.Draft]) -> Any:
    import pyarrow as pa

    from treewright.formats.tables import arrow
    from treewright.formats.tables.pandas_metadata import restore_pandas_metadata

    table = arrow.joined(arrow.tables_of(drafts))
    return pa.table(table.columns, schema=restore_pandas_metadata(table.schema))
