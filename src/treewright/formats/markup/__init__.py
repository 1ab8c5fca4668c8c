"""The text of Markdown, HTML and subtitles. Each parser is imported when its format is read."""

from collections.abc import Iterator

from treewright.document import RawText
from treewright.formats.markup.builder import TextBuilder
from treewright.formats.source import Source


def read_markup(source: Source, format: str) -> Iterator[RawText]:
    """Extract the text of `source`, whose `format` is html, markdown, srt or vtt."""
    builder = TextBuilder("".join(source.blocks))
    if format == "html":
        from treewright.formats.markup.html import extract_html

        extract_html(builder, builder.source)
    elif format == "markdown":
        from treewright.formats.markup.markdown import extract_markdown

        extract_markdown(builder, source)
    else:
        from treewright.formats.markup.subtitles import extract_subtitles

        extract_subtitles(builder, source, format)
    yield builder.build_text(source.name)
