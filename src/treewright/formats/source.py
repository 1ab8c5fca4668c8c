"""From a path to text: folders, standard input, gzip and encodings."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import webencodings

from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats.unsupported import validate_first_bytes
from treewright.limits import LONGEST_LINE, check_marks

STANDARD_INPUT = "-"
SENTENCES_A_PART = 500  # how many a reader gathers before it hands them on
_BLOCK = 1 << 16
_MARK = "\N{BYTE ORDER MARK}"
_NULS = (
    "the text is full of NUL characters, as UTF-32 is, or UTF-16 with no byte-order mark. "
    "Save it as UTF-8."
)
_ADVICE = " Name the file's encoding, as in --encoding cp1252."


@dataclass(frozen=True)
class Source:
    """Text in blocks. Messages give its `path`; output gives only its `name`, which is shorter."""

    blocks: Iterable[str]
    path: str = "<input>"
    name: str | None = None
    text_column: str = "text"  # if it is a table

    def place(self, line: int) -> str:
        return f"{self.path}:{line}"

    def peek_lines(self, max_length: int) -> tuple[str, Source]:
        """Return whole lines from the first `max_length` characters, and the source, still whole.

        The lines end in LF. A first line that is longer is cut.
        """
        blocks, start = iter(self.blocks), ""
        for block in blocks:
            if len(start := start + block) > max_length:
                break
        sample = io.StringIO(start[:max_length], newline=None).read().replace(_MARK, "")
        if len(start) > max_length and "\n" in sample:
            sample = sample[: sample.rindex("\n") + 1]
        return sample, replace(self, blocks=chain([start], blocks))

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each with its number."""
        return enumerate(chain.from_iterable(self.line_blocks()), 1)

    def line_blocks(self) -> Iterator[list[str]]:
        """Lists of whole lines, with their ends: LF, CRLF or CR."""
        rest, count = "", 0
        for block in self.blocks:
            rest += block
            if "\n" in block or "\r" in block:
                lines = self._split(rest)
                rest = "" if lines[-1].endswith("\n") else lines.pop()
                count += len(lines)
                yield lines
            elif len(rest) > LONGEST_LINE:
                raise InputError(
                    f"{self.place(count + 1)}: the line is over the limit of {LONGEST_LINE:,} "
                    "characters. For running text, use --from text."
                )
        yield self._split(rest)

    def _split(self, text: str) -> list[str]:
        """Files that were joined end to end may each have had a byte-order mark."""
        check_marks(text, self.path)
        lines = io.StringIO(text, newline="").readlines()
        return [each.removeprefix(_MARK) or each for each in lines] if _MARK in text else lines


def open_source(path: PathLike, encoding: str = "utf-8", folder: str | None = None) -> Source:
    """A file's text, read as it is consumed, and named from the absolute `folder` down.

    A byte-order mark overrides `encoding`.
    """
    check_encoding(encoding)
    if path == STANDARD_INPUT:
        return Source(decoded(_read(path), "<input>", encoding, _ADVICE))
    name = Path(path).absolute().relative_to(folder).as_posix() if folder else Path(path).name
    return Source(decoded(_read(path), str(path), encoding, _ADVICE), str(path), name)


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)  # also refuses codecs that are not for text
    except LookupError, UnicodeError:
        raise InputError(f"unknown encoding {encoding!r}; try cp1252, utf-16 or gb18030") from None


def suffix_of(path: PathLike) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def is_gzipped(path: PathLike) -> bool:
    return str(path).lower().endswith(".gz")


def open_bytes(path: PathLike) -> AbstractContextManager[BinaryIO | gzip.GzipFile]:
    if path == STANDARD_INPUT:
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if is_gzipped(path) else Path(path).open("rb")


def _read(path: PathLike) -> Iterator[bytes]:
    try:
        with open_bytes(path) as stream:
            first_block = stream.read(_BLOCK)
            validate_first_bytes(first_block, "<input>" if path == STANDARD_INPUT else str(path))
            yield first_block
            yield from iter(partial(stream.read, _BLOCK), b"")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: not a whole gzip file ({error})") from None


def decoded(
    blocks: Iterable[bytes], name: str, encoding: str = "utf-8", advice: str = ""
) -> Iterator[str]:
    fallback = webencodings.Encoding(encoding, codecs.lookup(encoding))
    decoder, line = webencodings.IncrementalDecoder(fallback, errors="strict"), 1
    try:
        for data in blocks:
            block = decoder.decode(data)
            if block.count("\0") > max(len(block) / 3, 4):
                raise InputError(f"{name}:{line}: {_NULS}")
            line += block.count("\n")
            yield block
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        line += error.object[: error.start].count(b"\n")
        cause = f"byte 0x{error.object[error.start]:02X} is not valid {decoder.encoding.name}"
        raise InputError(f"{name}:{line}: {cause}.{advice}") from None
    except UnicodeError as error:
        raise InputError(f"{name}:{line}: {error}.{advice}") from None
