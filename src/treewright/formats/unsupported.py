"""Formats that are recognized only so that they can be refused by name."""

import re

from treewright.errors import InputError

_EXPORT_ADVICE = "Export it as plain text or CSV first."
_CONVERT_ADVICE = "Convert it to a supported format, or pass --from text to parse it as prose."
_UNPACK_ADVICE = "Unpack it first."

# Each has the format's name, and what to do with such an input.
_SUFFIXES = {
    suffix: (name, advice)
    for suffixes, name, advice in [
        (".doc .docx", "a Word document", _EXPORT_ADVICE),
        (".xls .xlsx .xlsm .xlsb", "an Excel workbook", _EXPORT_ADVICE),
        (".ppt .pptx", "a PowerPoint presentation", _EXPORT_ADVICE),
        (".odt .ods .odp", "an OpenDocument file", _EXPORT_ADVICE),
        (".pages .numbers", "an iWork document", _EXPORT_ADVICE),
        (".pdf", "a PDF document", _EXPORT_ADVICE),
        (".rtf", "an RTF document", _EXPORT_ADVICE),
        (".epub", "an EPUB book", _EXPORT_ADVICE),
        (".arrow .feather", "an Arrow file", _EXPORT_ADVICE),
        (".db .sqlite .sqlite3 .duckdb", "a database", _EXPORT_ADVICE),
        (".pkl .pickle", "a Python pickle", _EXPORT_ADVICE),
        (".spacy", "a spaCy DocBin", _EXPORT_ADVICE),
        (".model", "a model file", "Pass it as --model."),
        (".png .jpg .jpeg .gif .svg", "an image", _EXPORT_ADVICE),
        (".zip .tar .tgz .7z .bz2 .xz .zst", "an archive", _UNPACK_ADVICE),
        (".json", "JSON", "Pass --from jsonl for an object a line, or --from text for prose."),
        (".xml .tei", "XML", _CONVERT_ADVICE),
        (".yaml .yml", "YAML", _CONVERT_ADVICE),
        (".tex", "LaTeX", _CONVERT_ADVICE),
        (".export .negra", "the NEGRA export format", _CONVERT_ADVICE),
    ]
    for suffix in suffixes.split()
}
_BINARY_SIGNATURES = [
    (rb"%PDF-\d", *_SUFFIXES[".pdf"]),
    (rb"(?s)PK\x03\x04.*word/document\.xml", *_SUFFIXES[".docx"]),
    (rb"(?s)PK\x03\x04.*xl/work(?:book|sheets)", *_SUFFIXES[".xlsx"]),
    (rb"PK\x03\x04", "a ZIP archive, such as .docx or .xlsx", "Unpack it, or export its text."),
    (rb"\xd0\xcf\x11\xe0", "a Word or Excel 97 file (.doc or .xls)", _EXPORT_ADVICE),
    (rb"\x1f\x8b\x08", "gzip data without the extension .gz", _UNPACK_ADVICE),
    (rb"PAR1\x15", "Parquet without the extension .parquet", "Name a .parquet file."),
]
_TEXT_SIGNATURES = [
    (r"(?:%%.*\n\s*)*#(?:FORMAT \d|BOS \d|BOT [A-Z])", "the NEGRA export format"),
    (r"(?s)<(?:\?xml|corpus)\b.*<terminals>", "TIGER-XML"),
    (r"(?s)<(?=\?xml|alpino_ds).*alpino_ds\b", "Alpino XML"),
    (r"<(?:\?xml|TEI|treebank)\b", "XML"),
    (r"\{\\rtf", "an RTF document"),
    (r"-DOCSTART-\s", "the CoNLL-2003 format"),
    (r"#begin document\b", "the CoNLL-2012 format"),
    (r"(?:#.*\n\s*)*?# ::(?:id|snt) (?:.*\n)+?\(\w+ / ", "AMR"),
    (r"(?:ID=.*\n)?\(<[TL] ", "the CCGbank format"),
    (r"(?:[\w:]+\(\S+-\d+, \S+-\d+\)\n){2}", "Stanford's typed dependency list"),
]


def get_unsupported_name(suffix: str) -> str | None:
    """Return the name of the unsupported format that the extension `suffix` stands for."""
    return _SUFFIXES[suffix][0] if suffix in _SUFFIXES else None


def validate_input_suffix(suffix: str, path: str) -> None:
    """Raise `InputError` if the extension `suffix` stands for a format that is not read."""
    if suffix in _SUFFIXES:
        raise _create_error(path, *_SUFFIXES[suffix])


def validate_first_bytes(data: bytes, path: str) -> None:
    """Raise `InputError` if `data` begins with the signature of a binary format."""
    for pattern, name, advice in _BINARY_SIGNATURES:
        if re.match(pattern, data):
            raise _create_error(path, name, advice)


def validate_first_lines(sample: str, path: str) -> None:
    """Raise `InputError` if `sample` begins as a text format that is not read."""
    for pattern, name in _TEXT_SIGNATURES:
        if re.match(pattern, sample[:10_000]):
            raise _create_error(path, name, _CONVERT_ADVICE)


def _create_error(path: str, name: str, advice: str) -> InputError:
    return InputError(f"{path}: this is {name}, which Treewright does not read. {advice}")
