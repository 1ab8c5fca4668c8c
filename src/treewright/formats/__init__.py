"""Reading and writing whole files, in any format of the catalogue."""

import codecs
import gzip
from collections.abc import Iterable
from contextlib import nullcontext
from typing import BinaryIO

from treewright.document import Document, RawText
from treewright.errors import InputError
from treewright.files import PathLike, replacing
from treewright.formats.catalogue import (
    FORMATS,
    SUFFIXES,
    find_writer,
    format_for_parts,
    format_of,
    iter_documents,
    read_source,
    treebank_format,
)
from treewright.formats.directories import scan_paths
from treewright.formats.lossless import InferredFormat
from treewright.formats.source import is_gzipped, open_source, suffix_of
from treewright.garbage import without_collection
from treewright.plural import many

Treebank = PathLike | Document


def read(path: PathLike, format: str | None = None, *, encoding: str = "utf-8") -> Document:
    """Read a whole file of sentences. An extension that names no format means CoNLL-U."""
    source = open_source(path, encoding)
    return _whole(read_source(source, format, format_of(path, "conllu")), path)


@without_collection()
def _whole(parts: Iterable[Document | RawText], path: PathLike) -> Document:
    documents = [part for part in parts if isinstance(part, Document)]
    if not documents:
        raise InputError(
            f"{path}: raw text has no sentences until it is parsed (treewright.parse_files). "
            "If the file is CoNLL-U, pass format='conllu'."
        )
    return Document.join(documents)


def treebank_files(paths: Iterable[PathLike]) -> list[PathLike]:
    suffixes = {suffix for suffix, name in SUFFIXES.items() if FORMATS[name].layers}
    return scan_paths(paths, suffixes).files


def as_document(treebank: Treebank, encoding: str = "utf-8") -> Document:
    """The document itself, or that of a file, which is annotated whatever its extension."""
    if isinstance(treebank, Document):
        return treebank
    source = open_source(treebank, encoding)
    return _whole(read_source(source, None, treebank_format(treebank) or "conllu"), treebank)


def each_treebank(treebanks: Treebank | Iterable[Treebank]) -> list[Treebank]:
    """All of a folder's files count, since a small treebank is often published as `test`."""
    return [
        each
        for part in many(treebanks)
        for each in ([part] if isinstance(part, Document) else treebank_files([part]))
    ]


def as_documents(treebanks: Treebank | Iterable[Treebank], encoding: str) -> list[Document]:
    return [as_document(each, encoding) for each in each_treebank(treebanks)]


def dumps(documents: Document | Iterable[Document], format: str | None = None) -> str:
    """One document or many, as a string. By default CoNLL-U, extended to hold every layer."""
    if format == "parquet":
        raise InputError("Parquet is not text; `write` it to a file")
    return "".join(find_writer(format or InferredFormat("conllu"))(documents))


def write(
    documents: Document | Iterable[Document], path: PathLike, format: str | None = None
) -> None:
    """Write one document or many as UTF-8. The file appears only once it is whole."""
    parts = iter_documents(documents)
    if format is None:
        format, parts = format_for_parts(parts, path)
    save(find_writer(format)(parts), path)


def save(pieces: Iterable[str | bytes], path: PathLike) -> None:
    with (
        replacing(path) as file,
        gzip.GzipFile("", "wb", 6, file, mtime=0) if is_gzipped(path) else nullcontext(file) as out,
    ):
        if suffix_of(path) in (".csv", ".tsv"):  # Excel reads UTF-8 only with the mark
            out.write(codecs.BOM_UTF8)
        send(pieces, out)


def send(pieces: Iterable[str | bytes], stream: BinaryIO | gzip.GzipFile) -> None:
    for piece in pieces:
        stream.write(piece.encode("utf-8", "backslashreplace") if isinstance(piece, str) else piece)
