"""What the variants share: rows of cells, and a column of labels for each head."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from treewright.document import BLANK, Document, Edge, Original, Sentence
from treewright.document.edges import in_order
from treewright.formats.conllu import reader, rows
from treewright.formats.conllu.sentences import FaultError, Lines, read_sentence
from treewright.formats.source import Source


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass
class Table:
    comments: list[tuple[int, str]]  # each with its line's number
    rows: list[Row]
    check_trees: bool = False

    def sentence(self, words: list[Row]) -> Sentence:
        """From rows with CoNLL-U's columns, which get its checks."""
        lines = sorted([*self.comments, *((line, "\t".join(cells)) for line, cells in words)])
        numbers, texts = zip(*lines)
        sentence = read_sentence(Lines(numbers, texts), self.check_trees)
        sentence.comments = sentence.comments or None
        return sentence

    def require(self, least: int, format: str) -> None:
        for line, cells in self.rows:
            if len(cells) < least:
                found = f"{len(cells)} columns, where {format} has at least {least}"
                hint = "write _ in an empty one" if cells[1:] else "separate them with tabs"
                raise FaultError((line, f"{found} ({hint})"))


@dataclass(frozen=True)
class Variant:
    """A sentence that `render` would not give back whole keeps its rows, and is written with them
    for as long as it is not changed."""

    name: str
    build: Callable[[Table], Sentence]
    render: Callable[[Sentence], str]

    def read(self, source: Source, check_trees: bool = True) -> Iterator[Document]:
        return reader.read_sentences(source, partial(self.read_sentence, check_trees=check_trees))

    def write(self, document: Document) -> str:
        return "".join(map(self.block, document.sentences))

    def block(self, sentence: Sentence) -> str:
        text, original = self.render(sentence), sentence.as_written
        if original and original.format == self.name and original.read_as == text:
            text = original.text
        return text + "\n\n"

    def read_sentence(self, lines: Lines, check_trees: bool) -> Sentence:
        """Build one sentence from its `lines`."""
        table, is_untidy = Table([], [], check_trees), lines.texts[-1].endswith(" ")
        for number, line in zip(lines.numbers, lines.texts):
            if rows.is_comment(line):
                table.comments.append((number, rows.clean_comment(line, is_untidy)))
            else:
                table.rows.append(Row(number, rows.any_cells(line, lines.are_padded)))
        try:
            sentence = self.build(table)
        except FaultError as error:
            remark = f"The file is read as {self.name}."
            raise FaultError(*((at, f"{cause}. {remark}") for at, cause in error.args)) from None
        written = ["\t".join(cells) for _, cells in table.rows]
        rendered = self.render(sentence)
        if [row.rstrip("\t") for row in rendered.split("\n")] != written:
            sentence.as_written = Original(self.name, "\n".join(written), rendered)
        return sentence


def edges_in_columns(words: list[Row], first: int, heads: list[int]) -> list[Edge]:
    """The columns from `first` on belong to the `heads`, in order."""
    edges = []
    for dependent, (line, cells) in enumerate(words, 1):
        labels = cells[first:]
        if len(labels) < len(heads) or {*labels[len(heads) :]} - {BLANK}:
            raise FaultError(
                (
                    line,
                    f"{len(labels)} columns of arguments, where the sentence has {len(heads)} "
                    "predicates and needs one for each (write _ in an empty one)",
                )
            )
        edges += [
            Edge(head, dependent, label)
            for head, cell in zip(heads, labels)
            if cell != BLANK
            for label in cell.split("|")
        ]
    return in_order(edges)


def columns_of(edges: Sequence[Edge], heads: list[int], size: int) -> list[list[str]]:
    columns = {head: [BLANK] * size for head in heads}
    for head, dependent, label in edges:
        if head in columns:
            cell = columns[head][dependent - 1]
            columns[head][dependent - 1] = label if cell == BLANK else f"{cell}|{label}"
    return [*columns.values()]


def joined(*columns: Sequence[str]) -> str:
    """The rows, each after its id."""
    ids = map(str, range(1, len(columns[0]) + 1))
    return "\n".join(map("\t".join, zip(ids, *columns)))
