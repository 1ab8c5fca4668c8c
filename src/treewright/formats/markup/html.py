"""The text of HTML, through the standard library's parser."""

import re
from collections import Counter
from html import unescape
from html.parser import HTMLParser

from treewright.formats.markup.builder import (
    LINE_BREAK,
    PARAGRAPH_BREAK,
    SPACE,
    TextBuilder,
    find_line_starts,
)

_BLOCK_TAGS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"}
    | {"dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1"}
    | {"h2", "h3", "h4", "h5", "h6", "header", "hgroup", "hr", "legend", "li", "main", "menu"}
    | {"nav", "ol", "option", "p", "pre", "section", "summary", "table", "td", "textarea", "th"}
    | {"title", "tr", "ul"}
)
_SPACING_TAGS = frozenset({"button", "img", "input", "label", "select"})
_NON_TEXT_TAGS = ("script", "style", "template", "svg", "math", "iframe", "noscript", "xml")
_CHARACTER_REFERENCE = re.compile(r"&(?:#[0-9]{1,10}|#[xX][0-9a-fA-F]{1,10}|\w{1,32});?")


def extract_html(builder: TextBuilder, html: str, offset: int = 0) -> None:
    """Add the text of `html`, which is at `offset` in the builder's source."""
    # Without `&` the parser decodes nothing, so its data has the length of the source. It counts
    # lines by LF alone.
    html = re.sub(r"\r(?!\n)", "\n", html.replace("&", "\N{REPLACEMENT CHARACTER}"))
    parser = _TextParser(builder, [offset + start for start in find_line_starts(html)])
    parser.feed(html)
    parser.close()


class _TextParser(HTMLParser):
    def __init__(self, builder: TextBuilder, line_starts: list[int]) -> None:
        super().__init__()
        self._builder, self._line_starts = builder, line_starts
        self._open_counts: Counter[str] = Counter()
        self._is_in_annotation = False  # of ruby text, whose end tag is optional

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open_counts[tag] += 1
        self._is_in_annotation |= tag in ("rt", "rp")
        if tag == "br":
            self._builder.add_separator(LINE_BREAK)
        self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        self._open_counts[tag] = max(self._open_counts[tag] - 1, 0)
        self._is_in_annotation &= tag not in ("rt", "rp", "ruby")
        self._separate(tag)

    def _separate(self, tag: str) -> None:
        if tag in _BLOCK_TAGS:
            self._builder.add_separator(PARAGRAPH_BREAK)
        elif tag in _SPACING_TAGS:
            self._builder.add_separator(SPACE)

    def handle_data(self, data: str) -> None:
        is_preformatted = self._open_counts["pre"] > 0
        is_code_block = is_preformatted and self._open_counts["code"]
        if (
            is_code_block
            or self._is_in_annotation
            or any(map(self._open_counts.get, _NON_TEXT_TAGS))
        ):
            return
        line_number, column = self.getpos()
        start = self._line_starts[line_number - 1] + column
        end = start + len(data)
        for match in _CHARACTER_REFERENCE.finditer(self._builder.source, start, end):
            if (decoded := unescape(match[0])) != match[0]:
                self._builder.add_source(start, match.start(), is_preformatted)
                self._builder.add_decoded(decoded, *match.span())
                start = match.end()
        self._builder.add_source(start, end, is_preformatted)
