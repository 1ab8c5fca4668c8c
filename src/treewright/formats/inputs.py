"""Many files and directories as one stream of texts and documents."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from treewright.document import Document, RawText
from treewright.files import PathLike
from treewright.formats import catalogue
from treewright.formats.directories import FileListing, log_skipped, scan_paths
from treewright.formats.source import STANDARD_INPUT, open_source
from treewright.formats.tables.partitions import add_partition_columns


def read_files(
    files: Sequence[PathLike],
    format: str | None,
    encoding: str,
    check_trees: bool = False,
    text_column: str = "text",
) -> Iterator[Document | RawText]:
    """Read each file in turn. Documents are named relative to the files' common directory.

    By default trees are not validated, since they are about to be replaced.
    """
    root = find_common_directory(Path(file).absolute().parent for file in files)
    for file in files:
        if file == STANDARD_INPUT:
            yield from read_file(file, None, format, encoding, check_trees, text_column)
        else:
            name = get_relative_name(Path(file).absolute(), root)
            parts = read_file(file, name, format, encoding, check_trees, text_column)
            yield from add_partition_columns(parts, file)


def read_file(
    file: PathLike,
    name: str | None,
    format: str | None,
    encoding: str,
    check_trees: bool = False,
    text_column: str = "text",
) -> Iterator[Document | RawText]:
    """Read one file, whose documents get `name`."""
    source = replace(open_source(file, encoding), name=name, text_column=text_column)
    return catalogue.read_source(source, format, catalogue.format_of(file, "text"), check_trees)


def find_common_directory(directories: Iterable[PurePath]) -> str | None:
    """Return the deepest directory that contains all, or None if they are on different drives."""
    try:
        return os.path.commonpath(list(directories))
    except ValueError:
        return None


def get_relative_name(path: PurePath, root: str | None) -> str:
    """Return `path` relative to `root`. With no `root`, the drive is the first component."""
    if root is not None:
        return path.relative_to(root).as_posix()
    drive = path.drive.replace("\\", "/").replace(":", "").strip("/?.")
    return "/".join(filter(None, [drive, *path.parts[1:]]))


def scan_inputs(paths: Iterable[PathLike], format: str | None) -> FileListing:
    """List the inputs. In a directory, those of a known extension, or with a `format`, all."""
    return scan_paths(paths, None if format else catalogue.SUFFIXES)


def input_files(paths: Iterable[PathLike], format: str | None) -> list[PathLike]:
    """Return the files of `scan_inputs`, and log the entries that it skipped."""
    listing = scan_inputs(paths, format)
    log_skipped(listing.skipped)
    return listing.files
