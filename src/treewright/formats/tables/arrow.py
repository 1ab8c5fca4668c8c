"""Arrow's record batches to texts, and sentences' rows to Arrow's tables."""

from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pyarrow as pa

from treewright.document import RawText
from treewright.errors import InputError
from treewright.formats.tables import rows
from treewright.formats.tables.pandas_metadata import PandasLayout

SCHEMA = pa.schema(
    [
        ("document", pa.string()),
        ("sentence", pa.int64()),
        ("text", pa.string()),
        *((name, pa.list_(pa.string())) for name in rows.WORD_COLUMNS),
        *((name, pa.list_(pa.int64())) for name in rows.NUMBER_COLUMNS),
        ("brackets", pa.string()),
    ]
)
ROWS_A_BATCH = 256


@dataclass(frozen=True, slots=True)
class _Cells(Mapping[str, Any]):
    """A row that stays in its batch, where its cells keep their types."""

    batch: pa.RecordBatch
    index: int

    def __getitem__(self, name: str) -> Any:
        cell = self.batch[name][self.index]
        try:
            return cell.as_py()
        except (ValueError, OverflowError) as error:
            raise InputError(
                f"the column {name!r} has a value that only Parquet holds ({error})"
            ) from None

    def __iter__(self) -> Iterator[str]:
        yield from self.batch.schema.names

    def __len__(self) -> int:
        return int(self.batch.num_columns)


@dataclass(frozen=True, slots=True)
class _Header(_Cells, rows.TableHeader):
    """Stands in for the rows of a table that has none, so that its columns reach the output."""

    def __getitem__(self, name: str) -> None:
        return None


def read_texts(
    batches: Iterable[pa.RecordBatch],
    schema: pa.Schema,
    row_count: int,
    text_column: str,
    name: str | None,
    path: str,
) -> Iterator[RawText]:
    """Yield the text of each row of a table, with the row's other cells as its `columns`."""
    if duplicates := [each for each, count in Counter(schema.names).items() if count > 1]:
        raise InputError(f"{path}: more than one column is named {duplicates[0]!r}")
    layout, start_row = PandasLayout(schema, row_count), 0
    for batch in batches if row_count else [pa.RecordBatch.from_pylist([], schema)]:
        batch = layout.apply(batch, start_row)
        text_column = rows.text_column_among(batch.schema.names, text_column, path)
        other_columns = batch.drop_columns([text_column])
        if not row_count:
            yield RawText([""], name, columns=_Header(other_columns, 0))
        for index, cell in enumerate(batch[text_column].to_pylist()):
            row_number = start_row + index + 1
            row_name, location = name and f"{name}:{row_number}", f"{path}, row {row_number}"
            yield rows.text_of(cell, _Cells(other_columns, index), row_name, location)
        start_row += batch.num_rows


def tables_of(drafts: Iterable[rows.Draft]) -> Iterator[pa.Table]:
    """At least one. Their carried columns may differ."""
    carried: list[rows.Columns | None] = []
    sentences: list[rows.Row] = []
    for cells, more in rows.numbered(drafts):
        if len(sentences) >= ROWS_A_BATCH:
            yield _table(carried, sentences)
            carried, sentences = [], []
        if isinstance(cells, _Header):
            yield _append_analysis(pa.table(cells.batch), [])
            continue
        carried += [cells] * len(more)
        sentences += more
    yield _table(carried, sentences)


def joined(tables: Iterable[pa.Table]) -> pa.Table:
    """With every column that any has, in a type that holds them all."""
    tables = [*tables]
    with carrying():
        return pa.concat_tables(tables, promote_options="permissive")


@contextmanager
def carrying() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise InputError(
            f"the input's other columns do not fit one typed table ({error}). Write jsonl instead."
        ) from None


def _table(carried: list[rows.Columns | None], sentences: list[rows.Row]) -> pa.Table:
    if not any(carried):
        return _append_analysis(pa.table({}), sentences)
    with carrying():
        given = joined(_carried([*run]) for _, run in groupby(carried, _get_batch_key))
    return _append_analysis(given, sentences)


def _append_analysis(given: pa.Table, sentences: list[rows.Row]) -> pa.Table:
    """Return the input's columns, renamed where they clash, followed by those of `SCHEMA`."""
    columns = [*zip(*sentences)] or [()] * len(SCHEMA)
    names = rows.carried_names(given.column_names)
    # Another input may lack a column, so each is nullable.
    fields = [field.with_name(name).with_nullable(True) for field, name in zip(given.schema, names)]
    arrays = [*given.columns, *map(_array, columns, SCHEMA.types)]
    return pa.table(arrays, schema=pa.schema([*fields, *SCHEMA]))


def _get_stored_cells(cells: rows.Columns | None) -> rows.Columns | None:
    """Return a row without the partition columns that were chained to it."""
    return cells.maps[-1] if isinstance(cells, ChainMap) else cells


def _get_batch_key(cells: rows.Columns | None) -> tuple[int | None, bool]:
    stored = _get_stored_cells(cells)
    return id(stored.batch) if isinstance(stored, _Cells) else None, stored is cells


def _array(cells: tuple[Any, ...], kind: pa.DataType) -> pa.Array:
    try:
        return pa.array(cells, kind)
    except UnicodeError:
        raise InputError("a text or a file's name is not valid Unicode") from None


def _carried(run: list[Any]) -> pa.Table:
    if isinstance(run[0], ChainMap):
        table = _carried([each.maps[-1] for each in run])
        partitions = _carried([each.maps[0] for each in run])
        for field, column in zip(partitions.schema, partitions.columns):
            table = table.append_column(field, column)
        return table
    if isinstance(run[0], _Cells):
        # `take` lacks some types, such as Polars' strings.
        return pa.table(pa.concat_batches([each.batch.slice(each.index, 1) for each in run]))
    names = dict.fromkeys(name for each in run for name in each or ())
    cells = {name: [each.get(name) if each else None for each in run] for name in names}
    for name, column in cells.items():
        if {bool, float} <= {*map(type, column)}:  # which pyarrow would all take for numbers
            raise pa.ArrowInvalid(f"{name} has numbers and booleans")
    # A table with no columns would forget how many rows it has.
    return pa.table(cells) if cells else pa.table({"": pa.nulls(len(run))}).select([])
