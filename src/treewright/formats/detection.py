"""The format of an input whose extension does not determine it, from its first lines."""

import re
from itertools import dropwhile, islice, takewhile

from treewright.formats import brackets, unsupported
from treewright.formats.conllu import columns, rows
from treewright.formats.graphs.variants import detect_variant
from treewright.formats.source import Source

_SAMPLE_ROW_COUNT = 12  # few, so that prose that quotes a treebank stays prose
_SIGNATURES = {
    "sdp": r"#SDP \d|#\S+\n1(?:\t[^\t\n]+){3}\t[+-]\t[+-]\s",
    "html": r"(?i)(?:<\?xml[^>]*>\s*)?(?:<!doctype html|<html[\s>])",
    "vtt": r"WEBVTT\s",
    "srt": r"\d+ *\n\d+:\d\d:\d\d[,.]\d+ *--> *\d+:\d\d:\d\d",
    "jsonl": r'\{\s*"[^"\n]*"\s*:.*\}[ \t]*(?:\n\s*\{|\s*\Z)',
}


def detect_format(sample: str, family: str, source: Source) -> str:
    """Return the format of the input that begins with `sample`, or `family` if none shows.

    `family` is what the extension suggests: `text`, `conllu`, `csv` or `tsv`.
    """
    sample = sample.lstrip()
    if family in ("csv", "tsv"):  # a spreadsheet may hold a treebank
        is_treebank = _is_dependency_treebank(sample) and "\t_" in sample.replace('"', "")
        return detect_variant(sample) if is_treebank else family
    for format, pattern in _SIGNATURES.items():
        if re.match(pattern, sample):
            return format
    if _is_dependency_treebank(sample):
        return detect_variant(sample)
    unsupported.validate_first_lines(sample, source.path)
    if brackets.starts_with_tree(sample):
        return "brackets"
    if family == "conllu":
        return detect_variant(sample)
    # On standard input, a text column other than the default can only be meant for a table.
    expects_table = source.name is None and source.text_column != Source.text_column
    return "csv" if expects_table or _has_table_header(sample, source.text_column) else family


def _has_table_header(sample: str, text_column: str) -> bool:
    """Prose has a space after a comma, so none of its cells equals `text_column`."""
    cells = re.split(r'"?[,;\t]"?', sample.partition("\n")[0].strip('"'))
    return len(cells) > 1 and text_column in cells and not any(c.startswith(" ") for c in cells)


def _is_dependency_treebank(sample: str) -> bool:
    """Test the first rows, tolerating errors that the reader will report."""
    if columns.HEADER.match(sample):
        return True
    lines = [*filter(rows.is_word_row, map(rows.convert_markup_line, sample.split("\n")))]
    table = [
        rows.any_cells(line, True) for line in islice(filter(str.strip, lines), _SAMPLE_ROW_COUNT)
    ]
    if 2 * sum(map(_has_conll_columns, table)) > len(table):
        return True
    first_sentence = [*takewhile(str.strip, dropwhile(lambda line: not line.strip(), lines))]
    names = columns.infer_columns(first_sentence)
    if not names or "\t" not in first_sentence[0]:
        return False
    heads = [rows.any_cells(line, False)[names.index("HEAD")] for line in first_sentence]
    return "0" in heads and {*heads} <= {"_", *map(str, range(len(heads) + 1))}


def _has_conll_columns(cells: list[str]) -> bool:
    """HEAD is the seventh column, or the ninth in CoNLL-2009."""
    if len(cells) < 8 or not cells[0][:1].isdecimal():
        return False
    has_head = any(cell[:1].isdecimal() or cell == "_" for cell in cells[6:9:2])
    return has_head and ("_" in cells or cells.count("-") > 2 or "=" in cells[5])
