"""CSV and TSV as spreadsheets save them: a header, and a text in each row."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from treewright.document import RawText
from treewright.errors import InputError
from treewright.formats.source import Source
from treewright.formats.tables import rows
from treewright.limits import LONGEST_LINE

MAX_HEADER_LINE = 30  # title rows may come before the header
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"

NumberedLine = tuple[int, str]


def read_table(source: Source, default_delimiter: str) -> Iterator[RawText]:
    """Yield the text of each row, with its other cells as strings."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines = source.lines()
    first_lines = [*islice(lines, MAX_HEADER_LINE)]
    if not any(line.strip() for _, line in first_lines):
        return
    header_index, delimiter = _find_header(first_lines, source, default_delimiter)
    records = _read_records(chain(first_lines[header_index:], lines), delimiter, source)
    line_number, header = next(records)
    names = _name_columns(header)
    text_column = rows.text_column_among(names, source.text_column, source.place(line_number))
    for line_number, cells in records:
        if cells == header:  # files that were concatenated
            continue
        location = source.place(line_number)
        if len(cells) > len(names):
            raise InputError(
                f"{location}: {len(cells)} cells, but the header has {len(names)}. "
                f"Put a cell that contains {delimiter!r} in double quotes."
            )
        record = dict.fromkeys(names, "") | dict(zip(names, cells))
        text = record.pop(text_column)
        yield rows.text_of(text, record, source.name and f"{source.name}:{line_number}", location)


def _find_header(lines: list[NumberedLine], source: Source, default: str) -> tuple[int, str]:
    """Return the index and the delimiter of the line that names the text column.

    If none does, return those of the likeliest header, so that the error lists its columns.
    """
    delimiters = default + _DELIMITERS
    widest = 0, 0, default  # the cell count, the line's index and the delimiter
    for index, (_, line) in enumerate(lines):
        if line.strip('"').lower().startswith("sep=") and len(line.strip('"\r\n')) == 5:
            delimiters = line.strip('"')[4]  # Excel's declaration
            continue
        previous_cell_count = widest[0]
        for delimiter in delimiters:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            names = [cell.strip() for cell in cells if cell.strip()]
            has_text_column = source.text_column in (*names, *map(str.lower, names))
            # A line that is no wider than an earlier one is data, unless there is one column.
            if has_text_column and len(names) > previous_cell_count - (len(names) == 1):
                return index, delimiter if len(cells) > 1 else _NO_DELIMITER
            if len(names) > widest[0]:
                widest = len(names), index, delimiter
    return widest[1:]


def _read_records(
    lines: Iterable[NumberedLine], delimiter: str, source: Source
) -> Iterator[tuple[int, list[str]]]:
    """Yield each record that is not empty, without trailing empty cells, and its first line."""
    remaining, to_reread, consumed = iter(lines), deque[NumberedLine](), list[NumberedLine]()

    def read_line() -> str | None:
        line = to_reread.popleft() if to_reread else next(remaining, None)
        if line is None:
            return None
        consumed.append(line)
        return line[1]

    while True:
        consumed.clear()
        reader = csv.reader(
            iter(read_line, None), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if delimiter not in ("\t", _NO_DELIMITER):
                raise InputError(
                    f"{source.place(consumed[0][0])}: invalid quoting in this row ({error}). "
                    'A quoted cell ends in ", and a " inside it is written as "".'
                ) from None
            # Programs write TSV without quoting, so there a cell may begin with a quotation mark.
            cells = consumed[0][1].rstrip("\r\n").split(delimiter)
            to_reread.extendleft(reversed(consumed[1:]))
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield consumed[0][0], cells


def _name_columns(header: list[str]) -> list[str]:
    """An empty or repeated name gets its column's number."""
    names: dict[str, None] = {}
    for column_number, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{column_number}"
        while name in names:
            name += f"_{column_number}"
        names[name] = None
    return [*names]
