"""Where files are kept, and writing one whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import BinaryIO

import platformdirs

from treewright.errors import InputError

PathLike = str | os.PathLike[str]

_TEMPORARY_FILE_NAME = ".treewright-{owner}-{token}.part"
_temporary_file_owner = ContextVar("temporary_file_owner", default="file")

# safetensors puts the metadata first, so even a truncated model file has this signature.
_MODEL_SIGNATURE = b'{"__metadata__":{"treewright":'
_STREAM = re.compile(r"/dev/std(out|err)|/(dev|proc/self)/fd/\d+")


def cache_folder() -> Path:
    try:
        return Path(os.environ.get("TREEWRIGHT_CACHE") or platformdirs.user_cache_dir("treewright"))
    except RuntimeError:
        raise OSError("there is no home folder for a cache; name one in TREEWRIGHT_CACHE") from None


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` only if the block ends without an error.

    If the final rename fails, the finished file is kept, and the `OSError` gives its path.
    """
    target = Path(path)
    if is_stream(target):
        with target.open("ab") as stream:
            yield stream
        return
    target = target.resolve()
    temporary_path = make_temporary_path(target.parent, _temporary_file_owner.get())
    is_kept = False
    try:
        with temporary_path.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, temporary_path)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        try:
            temporary_path.replace(target)
        except OSError as error:  # on Windows, another program has the target open
            is_kept = temporary_path.exists()
            if not is_kept:
                raise
            kept_path = _keep_finished_file(temporary_path, target)
            cause = f"{error.strerror or error}. The finished file was kept as {kept_path}"
            raise type(error)(error.errno, cause, os.fspath(path)) from None
    except OSError as error:
        if error.filename in (None, str(temporary_path)):
            error.filename = os.fspath(path)
        raise
    finally:
        if not is_kept:
            temporary_path.unlink(missing_ok=True)


def _keep_finished_file(temporary_path: Path, target: Path) -> Path:
    """Give the file a visible name beside `target` if possible, and return its path."""
    with suppress(OSError):
        return temporary_path.rename(find_unused_path(target, "recovered"))
    return temporary_path


def is_stream(path: Path) -> bool:
    """Return whether `path` is a pipe, a device or a redirected stream, which is not replaced."""
    return bool(_STREAM.fullmatch(str(path))) or (path.exists() and not path.is_file())


def find_unused_path(path: Path, label: str) -> Path:
    """Return the first of `a.label.ext`, `a.label-2.ext`, ... that does not exist."""
    extension = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
    stem = path.name.removesuffix(extension)
    labels = (f"{label}-{index}" if index > 1 else label for index in count(1))
    candidates = (path.with_name(f"{stem}.{each}{extension}") for each in labels)
    return next(each for each in candidates if not os.path.lexists(each))


def make_temporary_path(directory: Path, owner: str) -> Path:
    """Return a random hidden path in `directory`, tagged with `owner`. No file is created."""
    return directory / _TEMPORARY_FILE_NAME.format(owner=owner, token=os.urandom(6).hex())


@contextmanager
def tag_temporary_files(owner: str) -> Iterator[None]:
    """Put `owner` in the name of each temporary file that `replacing` creates in the block."""
    token = _temporary_file_owner.set(owner)
    try:
        yield
    finally:
        _temporary_file_owner.reset(token)


def delete_temporary_files(directory: Path, owner: str) -> None:
    """Delete the temporary files below `directory` that are tagged with `owner`."""
    for path in directory.rglob(_TEMPORARY_FILE_NAME.format(owner=owner, token="*")):
        path.unlink(missing_ok=True)


def is_model_file(path: PathLike) -> bool:
    """Return whether the file begins as a Treewright model does. It may still be damaged."""
    with Path(path).open("rb") as file:
        return _MODEL_SIGNATURE in file.read(64)


def has_content(path: PathLike) -> bool:
    """Return whether replacing `path` would discard data: it is a regular, non-empty file."""
    target = Path(path)
    return not is_stream(target) and target.is_file() and target.stat().st_size > 0


def check_model_output(output: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Apply `check_output`, and also refuse to replace a file that is not a model."""
    check_output(output, inputs)
    if has_content(output) and not is_model_file(output):
        raise InputError(
            f"{output} exists and is not a Treewright model, so a model will not replace it; "
            "write to another file"
        )


def check_output(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse, before any long work, an output that cannot be written or would destroy an input."""
    target = Path(output)
    if target.is_dir() or os.fspath(output).endswith(("/", os.sep)):
        raise InputError(f"{output} is a folder; name a file to write")
    if target.is_file():
        for path in inputs:
            is_standard_input = path == "-"
            if is_standard_input or Path(path).exists():
                found = os.fstat(0) if is_standard_input else Path(path).stat()
                if os.path.samestat(found, target.stat()):
                    raise InputError(f"{output} is also an input; write to another file")
    folder = target.resolve().parent
    if not folder.is_dir():
        raise InputError(f"{output}: the folder {target.parent} does not exist")
    if not os.access(target if target.exists() else folder, os.W_OK):
        raise InputError(f"{output}: no permission to write there")
