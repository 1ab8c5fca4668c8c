"""Column layouts other than the standard ten: CoNLL-U Plus, and the relatives of CoNLL-X."""

import re
from collections.abc import Sequence

from treewright.document import BLANK, DeclaredColumns, Sentence
from treewright.document.spacing import escape
from treewright.errors import InputError
from treewright.formats.conllu import rows
from treewright.formats.conllu.sentences import FaultError, Lines, read_sentence

ColumnNames = tuple[str, ...]

STANDARD_COLUMNS = (
    *("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS"),
    *("HEAD", "DEPREL", "DEPS", "MISC"),
)
HEADER = re.compile(r'[ "]*#\s*global\.columns\s*=(.*)')
_CORENLP_COLUMNS = ("ID", "FORM", "LEMMA", "XPOS", "NER", "HEAD", "DEPREL")
_MALT_TAB_COLUMNS = ("FORM", "XPOS", "HEAD", "DEPREL")
_UNDECLARED_LAYOUTS = {
    len(names): names
    for names in (STANDARD_COLUMNS[:8], _CORENLP_COLUMNS, _MALT_TAB_COLUMNS, _MALT_TAB_COLUMNS[:3])
}
_CONLL_X_NAMES = {"CPOSTAG": "UPOS", "UPOSTAG": "UPOS", "POSTAG": "XPOS", "XPOSTAG": "XPOS"}


def parse_header(line_number: int, line: str) -> ColumnNames | None:
    """Return the names that a `# global.columns` line declares, or None for any other line."""
    if not (match := HEADER.match(line)):
        return None
    names = tuple(map(_normalize_name, match[1].rstrip('"\t ').split()))
    if "FORM" not in names:
        raise FaultError((line_number, "global.columns has no FORM column, so there are no words"))
    if len(set(names)) < len(names):
        raise FaultError((line_number, "global.columns names a column twice"))
    return names


def _normalize_name(name: str) -> str:
    standard_name = _CONLL_X_NAMES.get(name.upper(), name.upper())
    return standard_name if standard_name in STANDARD_COLUMNS else name


def format_header(names: ColumnNames) -> str:
    """Return the first line of a CoNLL-U Plus file."""
    return f"# global.columns = {' '.join(names)}\n"


def infer_columns(lines: Sequence[str]) -> ColumnNames | None:
    """Return the layout of one sentence that has no header, if it is a relative of CoNLL-X."""
    table = [rows.any_cells(line, False) for line in lines if rows.is_word_row(line)]
    names = _UNDECLARED_LAYOUTS.get(len(table[0])) if table else None
    if names is None or any(len(cells) != len(names) for cells in table):
        return None
    heads = [cells[names.index("HEAD")] for cells in table]
    if "ID" not in names:
        return names if "0" in heads and all(map(str.isdecimal, heads)) else None
    has_heads = all(head.isdecimal() or head == BLANK for head in heads)
    # CoNLL-U that is cut after its seventh column ends in the head, and not in a relation.
    return names if has_heads and not any(cells[-1].isdecimal() for cells in table) else None


def read_columns(
    lines: Lines, names: ColumnNames, is_declared: bool, check_trees: bool
) -> Sentence:
    """Read a sentence whose columns are `names`.

    If a header declares them, the sentence keeps the layout. Otherwise NER moves to MISC.
    """
    texts: list[str] = []
    extra_cells: dict[str, dict[str, str]] = {}
    row_count = 0
    is_from_spreadsheet = lines.are_padded or (names[0] == "ID" and lines.texts[-1][0] == '"')
    for line_number, line in zip(lines.numbers, lines.texts):
        cells = rows.any_cells(line, is_from_spreadsheet)
        has_row_shape = names[0] != "ID" and "\t" in line and len(cells) == len(names)
        if rows.is_comment(line) and not has_row_shape:  # the word may be `#`
            texts.append(line)
            continue
        if len(cells) != len(names):
            cause = f"{len(cells)} columns, expected {len(names)}: {' '.join(names)}"
            raise FaultError((line_number, f"{cause} (write _ in an empty one)"))
        row_count += 1
        row = {"ID": str(row_count), **dict(zip(names, cells))}
        if not is_declared and row.get("NER", BLANK) != BLANK:
            row["MISC"] = f"NER={escape(row['NER'])}"
        standard_cells = [row.pop(name, BLANK) for name in STANDARD_COLUMNS]
        texts.append("\t".join(standard_cells))
        extra_cells[standard_cells[0]] = row
    sentence = read_sentence(Lines(lines.numbers, texts), check_trees)
    if is_declared:
        sentence.declared_columns = DeclaredColumns(names, extra_cells)
    return sentence


def get_extra_columns(sentence: Sentence) -> list[str]:
    """Return the names of the sentence's columns that CoNLL-U does not have."""
    names = sentence.declared_columns.names if sentence.declared_columns else ()
    return [name for name in names if name not in STANDARD_COLUMNS]


def rearrange_block(block: str, names: ColumnNames, output_names: ColumnNames) -> str:
    """Rewrite the rows of `block` from the layout `names` to `output_names`, losing no cell."""
    lines = []
    for line in block.split("\n"):
        cells = line.rstrip("\t").split("\t")
        if line and not (line.startswith("#") and (names[0] == "ID" or len(cells) != len(names))):
            row = dict(zip(names, cells))
            lost = [name for name in row if name not in output_names and row[name] != BLANK]
            if len(cells) > len(names):
                lost.append("roles")
            if lost:
                raise InputError(
                    f"the output has the first input's columns ({' '.join(output_names)}), so a "
                    f"later input would lose {', '.join(lost)}. Write the inputs to separate "
                    "files, or pass --to conllu, which moves extra columns to MISC."
                )
            line = "\t".join(row.get(name, BLANK) for name in output_names)
        if not HEADER.match(line):
            lines.append(line)
    return "\n".join(lines)
