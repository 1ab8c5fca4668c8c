"""The text of Markdown, through markdown-it.

Its blocks have line numbers and its inline tokens have no position, so the tokens are located by
a scan of their block.
"""

import re
from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from treewright.errors import InputError
from treewright.formats.markup.builder import (
    LINE_BREAK,
    PARAGRAPH_BREAK,
    SPACE,
    TextBuilder,
    find_line_starts,
)
from treewright.formats.markup.html import extract_html
from treewright.formats.source import Source

MAX_NESTING_DEPTH = 100  # markdown-it skips deeper blocks
_TASK_MARKER = re.compile(r"\[[ xX]\] ")
_CELL_PIECE = re.compile(r"[^|]+|\|")  # a cell's content lacks the backslash of `\|`


def extract_markdown(builder: TextBuilder, source: Source) -> None:
    """Add the text of each block. Code blocks, front matter, images and link targets are none."""
    text = builder.source.replace("\0", "\N{REPLACEMENT CHARACTER}")
    line_starts, cell_offset = find_line_starts(text), 0
    for parent, token in pairwise([Token("", "", 0), *_create_parser().parse(text)]):
        if token.map is None:
            continue
        first_line, stop_line = token.map
        if token.level >= MAX_NESTING_DEPTH - 1:
            raise InputError(
                f"{source.place(first_line + 1)}: blocks are nested over the limit of "
                f"{MAX_NESTING_DEPTH} levels"
            )
        builder.add_separator(PARAGRAPH_BREAK)
        if token.type == "inline" and parent.type in ("th_open", "td_open"):
            offsets = _locate_cell(text, token.content, max(cell_offset, line_starts[first_line]))
            cell_offset = offsets[-1] + 1 if offsets else cell_offset
            _add_inline(builder, token, offsets)
        elif token.type in ("inline", "html_block"):
            offsets = _locate_lines(text, token.content, line_starts[first_line : stop_line + 1])
            if token.type == "inline":
                _add_inline(builder, token, offsets)
            else:
                extract_html(builder, _mask_block_markers(text, offsets), offsets[0])


@cache
def _create_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING_DEPTH})
    parser.enable(["table", "strikethrough"]).disable("text_join")
    parser.use(front_matter_plugin).use(footnote_plugin, inline=False, move_to_end=False)
    parser.inline.ruler.at("link", partial(_record_end_offset, rules_inline.link))
    parser.inline.ruler.at("image", partial(_record_end_offset, rules_inline.image))
    return parser


def _record_end_offset(
    rule: Callable[[StateInline, bool], bool], state: StateInline, silent: bool
) -> bool:
    """Run `rule`, and record where its target ends, which its tokens do not show."""
    is_match = rule(state, silent)
    if is_match and not silent:
        state.tokens[-1].meta["end"] = state.pos
    return is_match


def _locate_cell(text: str, content: str, offset: int) -> list[int]:
    """Return the offset in `text` of each character of a table cell's `content`."""
    offsets: list[int] = []
    for piece in _CELL_PIECE.findall(content):
        start = text.index(piece, offset)
        offset = start + len(piece)
        offsets += range(start, offset)
    return offsets


def _locate_lines(text: str, content: str, line_starts: list[int]) -> list[int]:
    """Return the offset in `text` of each character of `content`, which lacks block markers."""
    offsets: list[int] = []
    line_spans = pairwise(line_starts)
    for line in content.removesuffix("\n").split("\n"):
        stripped = line.lstrip(" \t")  # the parser expands tabs in the indentation
        starts = (text.rfind(stripped, *span) for span in line_spans)
        start = next(start for start in starts if start >= 0)
        start -= not stripped  # an empty string is found after the line's end
        offsets += [start] * (len(line) - len(stripped))
        offsets += range(start, start + len(stripped) + 1)
    return offsets


def _mask_block_markers(text: str, offsets: list[int]) -> str:
    """Return the span of `text` that `offsets` cover, with spaces for the other characters."""
    characters = [" "] * (offsets[-1] - offsets[0])
    for offset in offsets:
        if offset < offsets[-1]:
            characters[offset - offsets[0]] = text[offset]
    return "".join(characters)


def _add_inline(builder: TextBuilder, block: Token, offsets: list[int]) -> None:
    content, cursor = block.content, 0

    def consume(piece: str) -> tuple[int, int]:
        nonlocal cursor
        start = content.index(piece, cursor)
        cursor = start + len(piece)
        return start, cursor

    def add_text(text: str) -> None:
        for piece in re.findall(r"[^ \t|]+|.", text):
            if piece in " \t":
                builder.add_separator(SPACE)
            else:
                start, end = consume(piece)
                builder.add_source(offsets[start], offsets[end - 1] + 1)

    is_in_autolink = False
    for token in block.children or ():
        if "end" in token.meta:
            cursor = token.meta["end"]
        elif token.markup == "autolink":
            is_in_autolink = token.type == "link_open"
            if is_in_autolink:  # its text token has a normalized URL
                consume("<")
                add_text(content[cursor : content.index(">", cursor)])
                consume(">")
        elif token.type == "text" and not is_in_autolink:
            marker = _TASK_MARKER.match(token.content) if cursor == 0 and block.level > 1 else None
            cursor += marker.end() if marker else 0
            add_text(token.content[marker.end() if marker else 0 :])
        elif token.type == "text_special":
            start, end = consume(token.markup)
            builder.add_decoded(token.content, offsets[start], offsets[end - 1] + 1)
        elif token.type == "code_inline":
            consume(token.markup)
            add_text(token.content)
            consume(token.markup)
        elif token.type in ("softbreak", "hardbreak"):
            consume("\n")
            builder.add_separator(SPACE if token.type == "softbreak" else LINE_BREAK)
        elif token.type == "html_inline":
            consume(token.content)
            extract_html(builder, token.content)  # a tag has no text, but may be a separator
        elif token.type == "footnote_ref":
            consume(f"[^{token.meta['label']}]")
        else:
            consume("[" if token.type == "link_open" else token.markup)
