"""A lexicon file: a form, its lemma and its UPOS on each line, separated by tabs."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats.source import open_source

_HEADER = ("form", "lemma", "upos")


class LexiconEntry(NamedTuple):
    """One analysis of a form."""

    form: str
    lemma: str
    upos: str


class Lexicon(NamedTuple):
    """The file's name, and its entries in order."""

    name: str
    entries: list[LexiconEntry]


def read_lexicon(path: PathLike, encoding: str = "utf-8") -> Lexicon:
    """Read a lexicon. Blank lines, a header, `#` comments and further columns are skipped."""
    source = open_source(path, encoding)
    entries = []
    for line_number, line in source.lines():
        cells = [cell.strip() for cell in unicodedata.normalize("NFC", line).split("\t")]
        is_comment = line.startswith("#") and not any(cells[1:])
        if not any(cells) or is_comment or tuple(map(str.lower, cells[:3])) == _HEADER:
            continue
        if len(cells) < len(_HEADER) or not all(cells[:3]):
            raise InputError(
                f"{source.place(line_number)}: expected a form, a lemma and a UPOS tag separated "
                f"by tabs, got {line[:60]!r}"
            )
        entries.append(LexiconEntry(*cells[:3]))
    if not entries:
        raise InputError(f"{path}: the lexicon has no entries")
    return Lexicon(Path(path).name, entries)
