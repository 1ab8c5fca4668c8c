"""The conventions of CorpusSearch's brackets, as in the Penn historical corpora."""

import re
from collections.abc import Iterable, Iterator

MARKUP_LABELS = frozenset({"ID", "CODE", "META", "METADATA"})
_SIGNATURE = re.compile(
    r"\(ID\s+[^\s()]+\s*\)\s*\)\s*(?:\Z|\(\s*\()"  # ID as the outer bracket's last child
    r"|\(CODE\s+[<{]|\(IP-(?:MAT|SUB)\b"
)
_OUTER_BRACKET = re.compile(r"\s*\(\s*(?:\(|IP-)")
_WH_OR_COMPLEMENTIZER = re.compile(r"W|C(?:-|$)")


def has_signature(text: str) -> bool:
    """Return whether the trees in `text` have nodes that only CorpusSearch's corpora use."""
    if "(ID" not in text and "(CODE" not in text and "(IP-" not in text:
        return False
    return bool(_OUTER_BRACKET.match(text) and _SIGNATURE.search(text))


def is_word(label: str, leaf: str) -> bool:
    """Return whether `(label leaf)` is a word, and not markup or an empty category."""
    is_empty = leaf.startswith("*") or (leaf == "0" and _WH_OR_COMPLEMENTIZER.match(label))
    return not is_empty and label not in MARKUP_LABELS


def blank_comment_blocks(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Yield the numbered `lines`, with those of `/* */` and `/~* *~/` blocks made blank."""
    unclosed_block: list[tuple[int, str]] = []
    for line_number, line in lines:
        if not unclosed_block and not line.startswith(("/*", "/~*")):
            yield line_number, line
            continue
        unclosed_block.append((line_number, line))
        if line.rstrip().endswith(("*/", "*~/")):
            yield from ((number, "\n") for number, _ in unclosed_block)
            unclosed_block = []
    yield from unclosed_block  # for the reader to report
