"""Which variant a `.conll` or `.conllu` file is, by the columns of its first rows."""

import re
from itertools import pairwise, takewhile

from treewright.document import BLANK
from treewright.formats.conllu.columns import HEADER
from treewright.formats.conllu.rows import COLUMNS, any_cells
from treewright.formats.graphs.roles import FILLPRED

# The commonest roles, and the prefixes of markers and of event, nested and reverse relations.
_SEMEVAL16_LABEL = re.compile(r"Agt|Aft|Cont|Desc|Exp|Pat|[medr][A-Z][a-z]{2,}")


def detect_variant(sample: str) -> str:
    """Return the name of the format whose first lines are `sample`."""
    if HEADER.search(sample):
        return "conllu"
    lines = [line + "\n" for line in sample.split("\n") if line.lstrip()[:1].isdecimal()]
    odd = (any_cells(line, False) for line in lines if line.count("\t") != COLUMNS - 1)
    wide = [cells for cells in odd if len(cells) > COLUMNS]
    if wide:
        padded = sum(line.endswith("\t\n") for line in lines)  # as sentences without roles are
        if 2 * (len(wide) + padded) > len(lines):  # else they are faults
            return "conll09" if 2 * sum(map(_is_of_2009, wide)) > len(wide) else "propbank"
    rows = (any_cells(line, False) for line in lines)
    plain = [*takewhile(lambda cells: cells[8:] == [BLANK, BLANK] and cells[3] == cells[4], rows)]
    has_second_head = any(a[:2] == b[:2] and a[6] != b[6] for a, b in pairwise(plain))
    is_2016 = has_second_head or _has_semeval16_labels(plain)
    return "semeval16" if is_2016 and len(plain) == len(lines) else "conllu"


def _has_semeval16_labels(table: list[list[str]]) -> bool:
    """Whether a graph in which no word has two heads is still SemEval-2016's, and not a tree."""
    return (
        all(cells[1] == cells[2] for cells in table)
        and any(cells[6:8] == ["0", "Root"] for cells in table)
        and any(_SEMEVAL16_LABEL.fullmatch(cells[7]) for cells in table)
    )


def _is_of_2009(cells: list[str]) -> bool:
    """Its seventh column is features, where CoNLL-U has the head."""
    has_fillpred = len(cells) > FILLPRED and cells[FILLPRED] in ("Y", BLANK, "-")
    return has_fillpred and not cells[6].isdecimal()
