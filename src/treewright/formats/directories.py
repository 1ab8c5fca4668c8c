"""Finding the input files in directories, and reporting the entries that are skipped."""

import logging
import os
from collections import deque
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats.source import STANDARD_INPUT, suffix_of

JOB_RECORD_NAME = ".treewright.json"  # marks the output directory of a corpus job

_INTERNAL_PREFIX = ".treewright"  # job records, locks and temporary files
_MAX_NAMES_PER_REASON = 20
_DUPLICATE = "already an input by another path"


class FileListing(NamedTuple):
    """The input files, and the reason for each directory entry that is not among them."""

    files: list[PathLike]
    skipped: dict[Path, str]


def scan_paths(paths: Iterable[PathLike], suffixes: Collection[str] | None) -> FileListing:
    """Replace each directory by the files below it that have one of `suffixes` (None for any).

    Links are followed, and a file that several paths lead to is listed once. A path that is given
    as a file is always listed. So are broken links and unreadable directories, so that reading
    them reports the cause.
    """
    paths = list(paths)
    scanner, files = _Scanner(suffixes), list[PathLike]()
    for path in paths:
        if path == STANDARD_INPUT:
            continue
        if not Path(path).exists():
            raise InputError(f"{path}: no such file or folder")
        if not Path(path).is_dir():
            scanner.visited.add(os.path.realpath(path))
    for path in paths:
        is_directory = path != STANDARD_INPUT and Path(path).is_dir()
        files += scanner.scan_directory(Path(path)) if is_directory else [path]
    return FileListing(files, scanner.skipped)


def log_skipped(skipped: dict[Path, str]) -> None:
    """Log a warning that counts and names the skipped entries. By default it goes to stderr."""
    if skipped:
        logging.getLogger("treewright").warning("%s", _describe_skipped(skipped))


def _describe_skipped(skipped: dict[Path, str]) -> str:
    paths_by_reason: dict[str, list[str]] = {}
    for path, reason in skipped.items():
        name = str(path)
        paths_by_reason.setdefault(reason, []).append(name if name.isprintable() else repr(name))
    lines = []
    for reason, names in paths_by_reason.items():
        omitted_count = len(names) - _MAX_NAMES_PER_REASON
        listed = ", ".join(sorted(names)[:_MAX_NAMES_PER_REASON])
        ending = f" and {omitted_count:,} more" if omitted_count > 0 else ""
        lines.append(f"Skipped {len(names):,} ({reason}): {listed}{ending}")
    return "\n".join(lines)


class _Scanner:
    def __init__(self, suffixes: Collection[str] | None) -> None:
        self._suffixes = suffixes
        self.visited: set[str] = set()  # real paths of files and directories
        self.skipped: dict[Path, str] = {}

    def scan_directory(self, root: Path) -> list[Path]:
        real_root, skipped_before = root.resolve(), len(self.skipped)
        if str(real_root) in self.visited:
            return []
        # Links are visited last, so that a file keeps its own path if it has one below `root`.
        pending, files = deque([(root, str(real_root))]), list[Path]()
        has_duplicates = False
        while pending:
            path, real_path = pending.popleft()
            if reason := path != root and self._find_skip_reason(path, real_path, real_root):
                self.skipped[path] = reason
                has_duplicates |= reason == _DUPLICATE
                continue
            self.visited.add(real_path)
            try:
                entries = sorted(os.scandir(path), key=lambda entry: entry.name)
            except OSError:  # a file, or a directory that cannot be read
                files.append(path)
                continue
            for entry in entries:
                if entry.name.startswith(_INTERNAL_PREFIX):
                    continue
                if entry.is_symlink() or entry.is_junction():
                    pending.append((path / entry.name, os.path.realpath(entry)))
                else:
                    pending.appendleft((path / entry.name, str(Path(real_path, entry.name))))
        if not files and not has_duplicates:
            kinds = f"{', '.join(sorted(self._suffixes))} " if self._suffixes else ""
            skipped = _describe_skipped(dict(list(self.skipped.items())[skipped_before:]))
            raise InputError(f"{root}: the folder has no {kinds}files\n{skipped}".rstrip())
        return sorted(files)

    def _find_skip_reason(self, path: Path, real_path: str, real_root: Path) -> str | None:
        if path.name.startswith("."):
            return "hidden"
        if real_path in self.visited:
            return _DUPLICATE
        if path.is_dir():
            if real_root.is_relative_to(real_path):
                return "link to a parent directory"
            return "output of a corpus job" if (path / JOB_RECORD_NAME).exists() else None
        if self._suffixes is not None and suffix_of(path) not in self._suffixes:
            return "unknown extension" if path.exists() else "broken link"
        return "not a regular file" if path.exists() and not path.is_file() else None
