"""Tables whose columns may differ, as the bytes of one Parquet file."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from operator import attrgetter
from tempfile import TemporaryFile
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from treewright.formats.tables.arrow import carrying, joined
from treewright.formats.tables.pandas_metadata import restore_pandas_metadata

_GROUP_BYTES = 1 << 24


def contents(tables: Iterable[pa.Table]) -> Iterator[bytes]:
    """A file has one schema, but a later row may bring a new column or a wider type. So each run
    of one schema goes to a scratch file, and several runs are then written again as one."""
    with ExitStack() as stack:
        runs = []
        for schema, run in groupby(_widening(tables), attrgetter("schema")):
            runs.append(file := stack.enter_context(TemporaryFile()))
            _write(run, schema, file)
        if runs[1:]:
            batches = (batch for each in runs for batch in pq.ParquetFile(each).iter_batches(4096))
            file = stack.enter_context(TemporaryFile())
            _write((joined([schema.empty_table(), pa.table(b)]) for b in batches), schema, file)
        file.seek(0)
        yield from iter(partial(file.read, 1 << 20), b"")


def _widening(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Each table, with the columns of those before it."""
    schema = None
    for table in tables:
        if schema is not None and table.schema != schema:
            table = joined([schema.empty_table(), table])
        schema = table.schema
        yield table


def _write(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    group, size = [], 0
    with carrying(), pq.ParquetWriter(file, restore_pandas_metadata(schema)) as writer:
        for table in tables:
            group.append(table)
            size += table.get_total_buffer_size()
            if size > _GROUP_BYTES:
                writer.write_table(pa.concat_tables(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.concat_tables(group))
