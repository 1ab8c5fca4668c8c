"""Hive partitioning: the rows of `year=2020/a.parquet` have a column that the file lacks."""

import glob
import os
import re
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any, cast
from urllib.parse import unquote

from treewright.document import Document, RawText
from treewright.files import PathLike
from treewright.formats.tables.rows import TableHeader

_NULL_VALUE = "__HIVE_DEFAULT_PARTITION__"
_PARTITION_DIRECTORY = re.compile("[^=]+=.*", re.DOTALL)
_INTEGER = re.compile("0|-?[1-9][0-9]{0,17}")  # fits int64, and has no leading zero to lose


def add_partition_columns(
    parts: Iterable[Document | RawText], path: PathLike, excluded_directories: Collection[str] = ()
) -> Iterator[Document | RawText]:
    """Give each table row the columns of the `key=value` directories that directly contain `path`.

    A column that the row has itself is kept. Directories in `excluded_directories` are ignored.
    """
    values = None
    for part in parts:
        if not isinstance(part.columns, TableHeader | None):
            if values is None:
                values = _read_partition_values(path, excluded_directories)
            stored_names = set(part.columns) if values else ()
            if added := {key: value for key, value in values.items() if key not in stored_names}:
                part = replace(part, columns=ChainMap(added, cast(Any, part.columns)))
        yield part


def _read_partition_values(path: PathLike, excluded_directories: Collection[str]) -> dict[str, Any]:
    parents = Path(os.path.abspath(path)).parents  # noqa: PTH100 (links keep their names)
    directories = list(takewhile(lambda each: _PARTITION_DIRECTORY.fullmatch(each.name), parents))
    values: dict[str, Any] = {}
    pattern = ""
    for directory in reversed(directories):
        key, _, value = directory.name.partition("=")
        root = directories[-1].parent
        pattern += f"{glob.escape(key)}=*/"
        if directory.name in excluded_directories:
            continue
        if _INTEGER.fullmatch(value) and _are_integers(root, pattern, root.stat().st_mtime_ns):
            values[unquote(key)] = int(value)
        else:
            values[unquote(key)] = None if value == _NULL_VALUE else unquote(value)
    return values


@lru_cache(maxsize=64)
def _are_integers(root: Path, pattern: str, modification_time: int) -> bool:
    """Return whether all partitions that match `pattern` have integer or null values.

    A column needs one type in the whole dataset. `modification_time` only invalidates the cache.
    """
    values = (directory.name.partition("=")[2] for directory in root.glob(pattern))
    return all(value == _NULL_VALUE or _INTEGER.fullmatch(value) for value in values)
