"""Parquet. pyarrow is imported only when a file is read or written."""

from collections.abc import Iterable, Iterator

from treewright.document import RawText
from treewright.errors import InputError
from treewright.extras import require
from treewright.formats.source import Source, open_bytes
from treewright.formats.tables import rows


def read(source: Source) -> Iterator[RawText]:
    require("tables", "Parquet")
    import pyarrow as pa
    import pyarrow.parquet as pq

    from treewright.formats.tables import arrow

    if source.name is None:
        raise InputError("Parquet cannot come from standard input or --text; name a file")
    try:
        with open_bytes(source.path) as file:  # given a string, pyarrow would also open URLs
            table = pq.ParquetFile(file)
            batches = table.iter_batches(arrow.ROWS_A_BATCH, use_threads=False)
            schema, row_count = table.schema_arrow, table.metadata.num_rows
            yield from arrow.read_texts(
                batches, schema, row_count, source.text_column, source.name, source.path
            )
    except (pa.ArrowException, OSError, EOFError, UnicodeError) as error:
        raise InputError(f"{source.path}: cannot be read as Parquet ({error})") from None


def finish(drafts: Iterable[rows.Draft]) -> Iterator[bytes]:
    require("tables", "Parquet")
    from treewright.formats.tables import arrow, parquet_file

    return parquet_file.contents(arrow.tables_of(drafts))
