"""A file of sentences between blank lines, with every fault reported by file and line."""

import unicodedata
from collections.abc import Callable, Iterator
from itertools import compress, count, pairwise, repeat, takewhile

from treewright.document import Document, Sentence
from treewright.document.layout import Layout
from treewright.errors import InputError
from treewright.formats.conllu import columns, rows
from treewright.formats.conllu.sentences import Fault, FaultError, Lines, read_sentence
from treewright.formats.source import SENTENCES_A_PART, Source
from treewright.limits import LONGEST_SENTENCE, TOO_LONG

MOST_FAULTS = 200


type SentenceReader = Callable[[Lines, bool], Sentence]


def read(
    source: Source, check_trees: bool = True, read_wide_rows: SentenceReader | None = None
) -> Iterator[Document]:
    """Read CoNLL-U, CoNLL-U Plus, or a relative of CoNLL-X.

    `read_wide_rows` reads a sentence whose words all have undeclared columns past the tenth.
    """
    return read_sentences(source, _LayoutReader(check_trees, read_wide_rows))


class _LayoutReader:
    """Reads sentences in the layout that the last header, or else the first sentence, has."""

    def __init__(self, check_trees: bool, read_wide_rows: SentenceReader | None) -> None:
        self._check_trees, self._read_wide_rows = check_trees, read_wide_rows
        self._names: columns.ColumnNames | None = None
        self._is_declared = False

    def __call__(self, lines: Lines) -> Sentence:
        lines = self._read_header(lines)
        if self._names is None:
            self._names = columns.infer_columns(lines.texts) or columns.STANDARD_COLUMNS
        if self._names != columns.STANDARD_COLUMNS:
            return columns.read_columns(lines, self._names, self._is_declared, self._check_trees)
        try:
            return read_sentence(lines, self._check_trees)
        except FaultError:
            if self._read_wide_rows and _has_wide_rows(lines):
                return self._read_wide_rows(lines, self._check_trees)
            raise

    def _read_header(self, lines: Lines) -> Lines:
        """Return `lines` without `# global.columns`, unless it declares the standard layout."""
        for index, line in enumerate(takewhile(rows.is_comment, lines.texts)):
            if "global" in line and (names := columns.parse_header(lines.numbers[index], line)):
                self._names, self._is_declared = names, True
                if names != columns.STANDARD_COLUMNS and len(lines.texts) > 1:
                    numbers, texts = [*lines.numbers], [*lines.texts]
                    del numbers[index], texts[index]
                    return Lines(numbers, texts, lines.are_padded)
        return lines


def _has_wide_rows(lines: Lines) -> bool:
    table = [rows.any_cells(line, False) for line in lines.texts if "\t" in line]
    widths = [len(cells) for cells in table if cells[0].isdecimal()]
    return min(widths, default=0) > rows.COLUMNS


def read_sentences(source: Source, sentence_of: Callable[[Lines], Sentence]) -> Iterator[Document]:
    """The file in parts. After a fault it reads on, to report the others too."""
    layout = Layout(source.name)
    faults: list[Fault] = []
    for number, lines in enumerate(_sentence_lines(source), 1):
        try:
            sentence = sentence_of(lines)
        except FaultError as error:
            faults += error.args
        if len(faults) > MOST_FAULTS:
            break
        if not faults:
            layout.add(sentence)
            if number % SENTENCES_A_PART == 0:
                yield layout.take()
    if faults:
        report = [f"{source.place(line)}: {cause}" for line, cause in sorted(faults)[:MOST_FAULTS]]
        if len(faults) > MOST_FAULTS:
            report.append(f"Stopped after {MOST_FAULTS} faults. Is this file CoNLL-U?")
        raise InputError("\n".join(report))
    yield layout.take(last=True)


def _sentence_lines(source: Source) -> Iterator[Lines]:
    numbers: list[int] = []
    texts: list[str] = []
    first, are_padded = 1, False
    for block in source.line_blocks():
        if any(map(str.startswith, block, repeat("<"))):
            block = [*map(rows.convert_markup_line, block)]
        lines = [unicodedata.normalize("NFC", line.rstrip("\r\n")) for line in block]
        may_be_padded = any(map(str.endswith, lines, repeat(rows.PADDING)))
        blanks = compress(count(), map(str.isspace, block))
        for last, stop in pairwise([-1, *blanks, len(block)]):
            numbers += range(first + last + 1, first + stop)
            texts += lines[last + 1 : stop]
            if len(texts) > LONGEST_SENTENCE:
                raise InputError(
                    f"{source.place(numbers[0])}: {TOO_LONG}. Are blank lines missing?"
                )
            if may_be_padded:
                are_padded |= any(map(rows.is_padded, lines[last + 1 : stop + 1]))
            if stop < len(block) and texts and rows.is_word_row(texts[-1]):
                yield Lines(numbers, texts, are_padded)
                numbers, texts = [], []
        first += len(block)
    if texts:
        yield Lines(numbers, texts, are_padded)
