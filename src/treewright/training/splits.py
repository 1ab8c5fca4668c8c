"""Which of the files that a user names are to learn from, and which to choose a model by."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from treewright.document import Document
from treewright.errors import InputError
from treewright.formats import Treebank, treebank_files

_SPLIT_IN_NAME = re.compile(r"(?:^|[-_. ])(dev|test)(?:$|[-_. \d])")


class Splits(NamedTuple):
    train: list[Treebank]
    dev: list[Treebank]


def find_splits(treebanks: Iterable[Treebank], dev: Treebank | None = None) -> Splits:
    """A file that is named is used as it is. In a folder, a file's name says what it is for.

    Test files are left alone, and dev files serve as such unless `dev` is given.
    """
    splits = Splits([], _files_for("dev", dev) if dev is not None else [])
    for treebank in treebanks:
        splits.train.extend(training_files(treebank, splits.dev))
        if dev is None and _is_folder(treebank):
            splits.dev.extend(_by_split(treebank).get("dev", []))
    return splits


def training_files(treebank: Treebank, dev: list[Treebank]) -> list[Treebank]:
    """A folder's file that serves as `dev` is left out."""
    files = _files_for("train", treebank)
    if _is_folder(treebank):
        files = [file for file in files if not _is_among(file, dev)]
    if not files:
        raise InputError(f"{treebank}: the folder has only development data")
    return files


def _files_for(split: str, treebank: Treebank) -> list[Treebank]:
    if not _is_folder(treebank):
        return [treebank]
    found = _by_split(treebank)
    if files := found.get(split) or (found.get("train") if len(found) == 1 else None):
        return files
    raise InputError(
        f"{treebank}: by their names, none of the folder's files is a {split} file. "
        "To use one anyway, name the file."
    )


def _by_split(folder: Treebank) -> dict[str, list[Treebank]]:
    assert not isinstance(folder, Document)
    found: dict[str, list[Treebank]] = {}
    for file in treebank_files([folder]):
        below = " ".join(Path(file).relative_to(folder).parts).lower()
        named = _SPLIT_IN_NAME.findall(below)
        found.setdefault(named[-1] if named else "train", []).append(file)
    return found


def _is_folder(treebank: Treebank) -> bool:
    return not isinstance(treebank, Document) and Path(treebank).is_dir()


def _is_among(file: Treebank, others: list[Treebank]) -> bool:
    paths = [Path(each).resolve() for each in (file, *others) if not isinstance(each, Document)]
    return paths[0] in paths[1:]
