"""One line of CoNLL-U to ten cells, as editors and spreadsheets leave it."""

import re
from collections.abc import Sequence
from operator import itemgetter

from treewright.document import BLANK

COLUMNS = 10
PADDING = "\t" * (COLUMNS - 2)
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
_MALT_TAB_ROW = re.compile(r"[^\t]+\t[^\t]+\t\d+(?:\t[^\t]+)?\s*")
_MARKUP_LINE = re.compile(r"<(/?)([A-Za-z][\w.-]*)((?: [^\t<>]*)?)/?>\s*")
_ID_ATTRIBUTE = re.compile(r"""\sid=["']?([^"'\s]+)""")


class RowError(Exception):
    """A line that has no single reading."""


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", '"#'))


def is_word_row(line: str) -> bool:
    """Return whether `line` is no comment. In Malt-TAB, a row may begin with the word `#`."""
    return not is_comment(line) or bool(_MALT_TAB_ROW.fullmatch(line))


def convert_markup_line(line: str) -> str:
    """Return a line such as `<s id="1">` or `</s>` as a comment or a blank line."""
    if not (match := _MARKUP_LINE.fullmatch(line)):
        return line
    is_closing, tag, attributes = match.groups()
    if tag.lower() in ("s", "sentence") and (sentence_id := _ID_ATTRIBUTE.search(attributes)):
        return f"# sent_id = {sentence_id[1]}\n"
    return "\n" if is_closing or not attributes.strip() else f"# {line}"


def is_padded(line: str) -> bool:
    """Whether a comment or blank line was filled with tabs, as spreadsheets do to short rows."""
    return line.endswith(PADDING) and not line[0].isdecimal()


def are_plain(lines: Sequence[str], table: list[list[str]]) -> bool:
    """Whether splitting the lines at tabs, into this table, leaves `split_row` nothing to mend."""
    if {*map(len, table)} != {COLUMNS} or not all(map(all, table)):
        return False
    text = "\t".join(["", *lines, ""])
    if " " in text and (" \t" in text or "\t " in text):
        return False
    return not any(map(str.isdecimal, map(itemgetter(8), table)))


def clean_comment(line: str, among_untidy_rows: bool) -> str:
    """A space may end a valid comment, other than the text, so it stays in a tidy file."""
    has_stray_space = line.endswith(" ") and (among_untidy_rows or line.startswith("# text ="))
    if line.startswith("#") and not line.endswith("\t") and not has_stray_space:
        return line
    return _unquote(line.strip(" \t"))


def split_row(line: str, from_spreadsheet: bool) -> list[str]:
    cells = line.split("\t")
    if len(cells) != COLUMNS:
        cells = _recover_columns(line)
    if from_spreadsheet:
        cells = [_unquote(cell) for cell in cells]
    cells = [cell.strip(" ") for cell in cells]
    if not cells[1].strip():
        raise RowError("the FORM column is empty")
    # CoNLL-X has a projective head and relation in the last two columns.
    if cells[8].isdecimal() and "=" not in cells[9]:
        cells[8:] = BLANK, BLANK
    return [cell or BLANK for cell in cells]


def any_cells(line: str, from_spreadsheet: bool) -> list[str]:
    """Of a variant format's row, which may have any number."""
    line = line.strip(" \t\r\n")
    cells = line.split("\t") if "\t" in line else [*filter(None, line.split(" "))]
    if from_spreadsheet or " " in line or "" in cells:
        cells = [(_unquote(x) if from_spreadsheet else x).strip(" ") or BLANK for x in cells]
    return cells


def _recover_columns(line: str) -> list[str]:
    cells = line.strip().split("\t")
    if len(cells) == COLUMNS:
        return cells
    # Spaces may stand for tabs, unless they may as well be inside a form, a lemma or MISC.
    is_ambiguous = len(cells) > 1 and any(" " in each.strip() for each in (*cells[1:3], cells[-1]))
    if len(line.split()) == COLUMNS and not is_ambiguous:
        return line.split()
    if "\t" in line:
        found = len(line.rstrip().split("\t"))
        raise RowError(f"{found} columns, where CoNLL-U has {COLUMNS} (write _ in an empty one)")
    if max(line.count(","), line.count(";")) >= COLUMNS - 1 and line[0].isdecimal():
        raise RowError("the columns are separated by commas or semicolons; save them with tabs")
    raise RowError(f"no tabs in the line; a word is {COLUMNS} columns separated by tabs")


def _unquote(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
