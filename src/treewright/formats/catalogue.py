"""The table of formats, and which one a file is to be read or written in."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

from treewright.document import Document, RawText
from treewright.document.layers import WORD_LAYERS, kind_of, layers_in
from treewright.drawing import derivation, terminal
from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats import brackets, conllu, lossless, text, tokenized, unsupported
from treewright.formats.detection import detect_format
from treewright.formats.graphs import sdp
from treewright.formats.graphs.roles import CONLL09, PROPBANK
from treewright.formats.graphs.semeval16 import SEMEVAL16
from treewright.formats.lossless import InferredFormat
from treewright.formats.markup import read_markup
from treewright.formats.source import Source, suffix_of
from treewright.formats.tables import csv_reader, csv_writer, jsonl, parquet, rows

Reader = Callable[..., Iterator[Document | RawText]]

_SAMPLE_LENGTH = 50_000  # characters, from which a format is detected


@dataclass(frozen=True)
class Writer:
    """`draft` does the work that needs only one document, so that it can run in a worker.

    `finish` gives the file in pieces: strings, or for Parquet bytes.
    """

    draft: Callable[[Document], Any]
    finish: Callable[[Iterable[Any]], Iterator[Any]] = iter

    def __call__(self, documents: Document | Iterable[Document]) -> Iterator[Any]:
        return self.finish(map(self.draft, iter_documents(documents)))


@dataclass(frozen=True)
class Format:
    read: Reader | None
    write: Writer | None
    suffixes: tuple[str, ...] = ()
    layers: tuple[str, ...] = ()  # the structures that it is for


def _create_table_format(delimiter: str, suffix: str) -> Format:
    writer = Writer(rows.draft, partial(csv_writer.write_table, delimiter=delimiter))
    return Format(partial(csv_reader.read_table, default_delimiter=delimiter), writer, (suffix,))


FORMATS = {
    "text": Format(text.read_text, Writer(text.draft_text, text.finish_text), (".txt", ".text")),
    "lines": Format(text.read_lines, Writer(text.write_lines), (".lines",)),
    "horizontal": Format(
        tokenized.read_horizontal, Writer(tokenized.write_horizontal), (".horizontal",)
    ),
    "vertical": Format(tokenized.read_vertical, Writer(tokenized.write_vertical), (".vertical",)),
    "conllu": Format(
        conllu.read,
        Writer(conllu.draft, conllu.finish),
        (".conllu", ".conll", ".conllx"),
        ("heads",),
    ),
    "conllup": Format(
        conllu.read,
        Writer(lossless.serialize_conllu_plus, conllu.finish),
        (".conllup", ".cupt"),
        ("heads",),
    ),
    "brackets": Format(
        brackets.read, Writer(brackets.write), (".mrg", ".ptb", ".psd"), ("brackets",)
    ),
    "sdp": Format(sdp.SDP.read, Writer(sdp.draft, sdp.finish), (".sdp",), ("semantics",)),
    "semeval16": Format(SEMEVAL16.read, Writer(SEMEVAL16.write), (), ("semantics",)),
    "conll09": Format(CONLL09.read, Writer(CONLL09.write), (".conll09",), ("heads", "roles")),
    "propbank": Format(
        PROPBANK.read,
        Writer(partial(conllu.draft, rows=PROPBANK.block), conllu.finish),
        (),
        ("heads", "roles"),
    ),
    "jsonl": Format(jsonl.read, Writer(rows.draft, jsonl.finish), (".jsonl", ".ndjson")),
    "parquet": Format(parquet.read, Writer(rows.draft, parquet.finish), (".parquet",)),
    "csv": _create_table_format(",", ".csv"),
    "tsv": _create_table_format("\t", ".tsv"),
    "markdown": Format(partial(read_markup, format="markdown"), None, (".md", ".markdown")),
    "html": Format(partial(read_markup, format="html"), None, (".html", ".htm", ".xhtml")),
    "srt": Format(partial(read_markup, format="srt"), None, (".srt",)),
    "vtt": Format(partial(read_markup, format="vtt"), None, (".vtt",)),
    "tree": Format(None, Writer(terminal.draw_document)),
    "derivation": Format(None, Writer(derivation.draw_document)),
}
SUFFIXES = {suffix: name for name, entry in FORMATS.items() for suffix in entry.suffixes}


def format_of(path: PathLike, default: str) -> str:
    """The format that the file's extension stands for."""
    return SUFFIXES.get(suffix_of(path), default)


def treebank_format(path: PathLike | None) -> str | None:
    """The annotated format that the file's extension stands for, if any."""
    format = format_of(path or "", "text")
    return format if FORMATS[format].layers else None


def iter_documents(documents: Document | Iterable[Document]) -> Iterator[Document]:
    """Iterate over one document or many. Raise `TypeError` at anything else."""
    is_collection = isinstance(documents, Iterable) and not isinstance(documents, str | bytes)
    items: Any = documents if is_collection else [documents]
    for document in items:
        if not isinstance(document, Document):
            raise TypeError(f"documents must be Document objects, got {type(document).__name__}")
        yield document


def _get_output_format(path: PathLike, default: str) -> str:
    """Return the format that an output's extension names. Raise if that one is not written."""
    format, suffix = format_of(path, default), suffix_of(path)
    if name := unsupported.get_unsupported_name(suffix) or (not FORMATS[format].write and format):
        raise InputError(
            f"{path}: the extension {suffix} stands for {name}, which Treewright does not write. "
            "Use .conllu, .csv, .jsonl or .parquet, or name a format with --to."
        )
    return format


def format_for(layers: Collection[str], path: PathLike | None = None) -> str:
    """To write an analysis in. The extension picks the family, and the layers pick what that
    leaves open. `.txt` picks none, since the text alone is no analysis."""
    if (named := _get_output_format(path or "", "text")) not in ("text", "conllu"):
        return named
    family, kind = treebank_format(path), kind_of(layers)
    format = general_format = "propbank" if "roles" in layers else "conllu"
    if "roles" in layers:
        format = "propbank" if "upos" in layers else "conll09"
    elif kind == "semantics" and suffix_of(path or "") != ".conllu":
        format = "sdp" if "frames" in layers and not family else "semeval16"
    elif kind == "brackets" and not family:
        format = "brackets"
    if {*layers}.difference(WORD_LAYERS, lossless.SUPPORTED_LAYERS.get(format, layers)):
        format = general_format
    return InferredFormat.from_layers(format, layers)


def format_for_parts[Part: Document | RawText](
    parts: Iterable[Part], path: PathLike
) -> tuple[str, Iterator[Part]]:
    """By the extension and the first part's layers. The parts come back whole."""
    format, rest = _get_output_format(path, "conllu"), iter(parts)
    first = [*islice(rest, 1)]
    if format == "conllu" and first and isinstance(first[0], Document):
        format = format_for(layers_in(first[0].sentences) - {"brackets"}, path)
    return format, chain(first, rest)


def read_source(
    source: Source, format: str | None, family: str, check_trees: bool = True
) -> Iterator[Document | RawText]:
    """Without a `format`, the content decides where the extension's `family` leaves it open."""
    if format is None and family in ("text", "conllu", "csv", "tsv"):
        return _read_detected_format(source, family, check_trees)
    return _read_format(source, format or family, check_trees)


def _read_format(source: Source, format: str, check_trees: bool) -> Iterator[Document | RawText]:
    reader = find_reader(format)
    return reader(source, check_trees) if "heads" in FORMATS[format].layers else reader(source)


def _read_detected_format(
    source: Source, family: str, check_trees: bool
) -> Iterator[Document | RawText]:
    unsupported.validate_input_suffix(suffix_of(source.path), source.path)
    sample, source = source.peek_lines(_SAMPLE_LENGTH)
    format = detect_format(sample, family, source)
    try:
        if format == "conllu":  # roles may begin after the sample
            yield from conllu.read(source, check_trees, PROPBANK.read_sentence)
        else:
            yield from _read_format(source, format, check_trees)
    except InputError as error:
        if family in ("conllu", format):
            raise
        raise InputError(
            f"{error}\nThe input was detected as {format}. If it is not, pass --from {family}."
        ) from None


def find_reader(format: str) -> Reader:
    readers = {name: entry.read for name, entry in FORMATS.items() if entry.read}
    if format not in readers:
        raise InputError(f"cannot read the format {format!r}; choose from {', '.join(readers)}")
    return readers[format]


def find_format(format: str) -> Format:
    """Return the entry of an output format."""
    names = [name for name, entry in FORMATS.items() if entry.write]
    if format not in names:
        raise InputError(f"cannot write the format {format!r}; choose from {', '.join(names)}")
    return FORMATS[format]


def find_writer(format: str) -> Writer:
    """Return the writer of `format`. That of an `InferredFormat` drops no layer."""
    writer = find_format(format).write
    assert writer is not None
    if not isinstance(format, InferredFormat):
        return writer
    if format in lossless.SUPPORTED_LAYERS:
        return Writer(partial(lossless.serialize_or_raise, writer.draft, format), writer.finish)
    return Writer(partial(lossless.serialize_conllu, has_roles=format == "propbank"), writer.finish)
