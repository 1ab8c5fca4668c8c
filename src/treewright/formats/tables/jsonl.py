"""JSON Lines: an object a line."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from math import isfinite
from typing import Any

from treewright.document import RawText
from treewright.errors import InputError
from treewright.formats.source import Source
from treewright.formats.tables import rows

# Cutting a string in the middle of an emoji leaves one, which no encoding can write.
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# Some readers split lines at these, which `json` leaves as they are.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode


def read(source: Source) -> Iterator[RawText]:
    for number, line in source.lines():
        if not line.strip():
            continue
        place = source.place(number)
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", None) or error
            raise InputError(f"{place}: {cause}. Each line must be one JSON object.") from None
        if not isinstance(record, dict):
            raise InputError(f"{place}: each line must be one JSON object, in braces")
        text = record.pop(rows.text_column_among(record, source.text_column, place))
        if isinstance(text, str) and not text.isascii():
            text = _LONE_SURROGATE.sub("\N{REPLACEMENT CHARACTER}", text)
        yield rows.text_of(text, record, source.name and f"{source.name}:{number}", place)


def finish(drafts: Iterable[rows.Draft]) -> Iterator[str]:
    for carried, sentences in rows.numbered(drafts):
        given = (
            dict(zip(rows.carried_names(carried), map(_plain, carried.values()))) if carried else {}
        )
        text = "".join([_encode(given | dict(zip(rows.COLUMNS, row))) + "\n" for row in sentences])
        yield text if text.isascii() else _LINE_BREAKS.sub(_escaped, text)


def _plain(cell: Any) -> Any:
    """JSON has no bytes, NaN or infinity."""
    if isinstance(cell, dict):
        return dict(zip(cell, map(_plain, cell.values())))
    if isinstance(cell, list | tuple):
        return [*map(_plain, cell)]
    if isinstance(cell, bytes):
        return b64encode(cell).decode()
    return None if isinstance(cell, float) and not isfinite(cell) else cell


def _escaped(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"
