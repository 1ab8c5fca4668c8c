"""Whitespace in the MISC column, in UDPipe's notation."""

import re
from functools import lru_cache

import regex

GLUED = "SpaceAfter=No"

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
_UNESCAPES = {escaped: character for character, escaped in _ESCAPES.items()}
_ESCAPED = re.compile(r"\\[strnp\\]|\\u[0-9A-Fa-f]{4}")
# The official scorer drops only \p{Zs}, and fails on the rest, which our tokens leave out.
_SPACING = regex.compile(r"[\p{Z}\p{Cc}\p{Cf}]+")


def without_spacing(text: str) -> str:
    return text if text.isprintable() and " " not in text else _SPACING.sub("", text)


def escape(text: str) -> str:
    return "".join(map(_escape_character, text))


@lru_cache(maxsize=1024)
def _escape_character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable() or ord(character) > 0xFFFF:
        return character
    return f"\\u{ord(character):04X}"


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: _UNESCAPES.get(match[0]) or chr(int(match[0][2:], 16)), text)


def parse_attributes(cell: str) -> dict[str, str]:
    """A FEATS or MISC cell as a dict."""
    pairs = (item.partition("=") for item in cell.split("|")) if cell != "_" else ()
    return {name: value for name, _, value in pairs}


def add_attribute(cell: str, item: str) -> str:
    return item if cell == "_" else f"{cell}|{item}"


def is_glued(misc: str) -> bool:
    return misc == GLUED or (GLUED in misc and GLUED in misc.split("|"))


def spaces_after(cells: list[str]) -> list[str]:
    """For each MISC cell, one space or none."""
    return ["" if GLUED in cell and is_glued(cell) else " " for cell in cells]


@lru_cache(maxsize=1024)
def describe_space(space: str) -> str:
    """The MISC cell of a token that `space` follows."""
    return "_" if space == " " else f"SpacesAfter={escape(space)}" if space else GLUED


def spell(form: str, misc: str) -> tuple[str, str, str]:
    """A token as it was written: the space before it, the token, and the space after it."""
    if "Spaces" not in misc:
        return "", form, "" if is_glued(misc) else " "
    given = parse_attributes(misc)
    return (
        unescape(given.get("SpacesBefore", "")),
        unescape(given.get("SpacesInToken", "")) or form,
        unescape(given.get("SpacesAfter", "" if is_glued(misc) else " ")),
    )
