"""What pandas keeps in an Arrow schema's metadata: a range index, and nullable dtypes.

While rows are regrouped and tables joined, a column's entry is kept in its field's metadata.
"""

import json
from typing import Any

import pyarrow as pa

_FIELD_KEY = b"treewright.pandas"
_UNNAMED_INDEX = "__index_level_0__"  # pyarrow's name for an index that it stores as a column


class PandasLayout:
    """The pandas metadata of an input table that has `row_count` rows."""

    def __init__(self, schema: pa.Schema, row_count: int) -> None:
        self._entries: dict[str, Any] = {}
        self._index: tuple[str, range] | None = None
        try:
            metadata = schema.pandas_metadata or {"columns": [], "index_columns": []}
            self._entries = {
                entry["field_name"]: entry
                for entry in metadata["columns"]
                if _is_nullable_dtype(entry["numpy_type"])
            }
            self._index = _find_range_index(metadata["index_columns"], schema.names, row_count)
        except ValueError, LookupError, TypeError, AttributeError:
            pass  # the columns themselves are complete without their metadata

    def apply(self, batch: pa.RecordBatch, start_row: int) -> pa.RecordBatch:
        """Return the batch with its part of the range index as a column, and its dtypes marked."""
        fields, columns = [*map(self._mark_field, batch.schema)], batch.columns
        if self._index:
            name, values = self._index
            fields.append(pa.field(name, pa.int64()))
            columns.append(pa.array(values[start_row : start_row + batch.num_rows], pa.int64()))
        return pa.record_batch(columns, schema=pa.schema(fields))

    def _mark_field(self, field: pa.Field) -> pa.Field:
        if field.name not in self._entries:
            return field.remove_metadata()
        marker = {"type": str(field.type), "entry": self._entries[field.name]}
        return field.with_metadata({_FIELD_KEY: json.dumps(marker)})


def restore_pandas_metadata(schema: pa.Schema) -> pa.Schema:
    """Move the marked fields' entries back into the schema's metadata, where pandas reads them."""
    entries = []
    for field in schema:
        if field.metadata and _FIELD_KEY in field.metadata:
            marker = json.loads(field.metadata[_FIELD_KEY])
            entry = marker["entry"] | {"name": field.name, "field_name": field.name}
            if marker["type"] == str(field.type):
                entries.append(entry)
            elif pa.types.is_integer(field.type):  # promoted to hold another input's column
                dtype = str(field.type).replace("uint", "UInt").replace("int", "Int")
                entries.append(entry | {"pandas_type": str(field.type), "numpy_type": dtype})
    metadata = {"index_columns": [], "column_indexes": [], "columns": entries}
    fields = [field.remove_metadata() for field in schema]
    return pa.schema(fields, {"pandas": json.dumps(metadata)} if entries else None)


def _is_nullable_dtype(dtype: str) -> bool:
    """These have the Arrow types of the NumPy dtypes, so only the metadata tells them apart."""
    is_masked = dtype.startswith(("Int", "UInt", "Float")) or dtype in ("boolean", "string")
    return is_masked or dtype.endswith("[pyarrow]")


def _find_range_index(
    descriptors: list[Any], column_names: list[str], row_count: int
) -> tuple[str, range] | None:
    """Return the column name and values of a range index, unless it is the default one."""
    for descriptor in descriptors:
        if isinstance(descriptor, dict) and descriptor["kind"] == "range":
            values = range(descriptor["start"], descriptor["stop"], descriptor["step"])
            is_default = descriptor["name"] is None and values == range(row_count)
            # A slice of a table keeps the metadata of the whole, which then does not apply.
            if is_default or len(values) != row_count:
                return None
            name = descriptor["name"]
            if name is None or str(name) in column_names:
                name = _UNNAMED_INDEX
            while name in column_names:
                name = f"_{name}"
            return str(name), values
    return None
