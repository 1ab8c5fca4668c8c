"""Markdown, HTML and subtitles are read for their text, with offsets into the file."""

import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treewright
from treewright import InputError
from treewright.formats.catalogue import read_source
from treewright.formats.source import Source

HTML = """<!DOCTYPE html>
<html><head><title>Owls</title><style>p { color: red }</style></head>
<body><script>if (a < b) go("<p>no</p>")</script><!-- a note -->
<h1>Caf&eacute; life</h1><p>AT&T and R&amp;D are un<b>believ</b>able,
   <a href="/x?a=1&b=2">they</a> say.<pre><code>x = 1</code></pre><ul><li>One<li>Two</ul>
"""
MARKDOWN = """---
title: Hidden
---
# Owls #

> They **hunt** [mice](http://example.org/at/night "at") at
> night[^1], with `claws` ![a photo](owl.png) &amp; 2 \\* 3 <i>wings</i>.

```python
x = 1
```

1. 1 is <https://example.org/%41>
- [x] Done

| a | a \\| b |
|---|---|

<div>Raw <b>block</b></div>

[^1]: A note.
"""
SRT = """1
00:00:01,000 --> 00:00:02,000
{\\an8}<i>The owl</i> that
we saw

2
00:00:02,100 --> 00:00:03,000
was number
12

3
00:00:09,000 --> 00:00:10,000
- Really?
- Yes.
"""
VTT = """WEBVTT

STYLE
::cue { color: red }

first
00:01.000 --> 00:02.000 align:start
<v Ann>The <00:01.200><c>owl</c> <00:01.400>that
we saw

NOTE not spoken

second
00:02.100 --> 00:03.000
was number 12

00:09.000 --> 00:10.000
<v Bo>Really?
<v Ann>Yes.
"""
SUBTITLE_TEXT = "The owl that we saw was number 12\n\nReally?\n\nYes."
SAMPLES = {
    "html": (HTML, "Owls\n\nCafé life\n\nAT&T and R&D are unbelievable, they say.\n\nOne\n\nTwo"),
    "md": (
        MARKDOWN,
        "Owls\n\nThey hunt mice at night, with claws & 2 * 3 wings.\n\n"
        "1 is https://example.org/%41\n\nDone\n\na\n\na | b\n\nRaw block\n\nA note.",
    ),
    "srt": (SRT, SUBTITLE_TEXT),
    "vtt": (VTT, SUBTITLE_TEXT),
}


def extract_text(source, format):
    [raw_text] = read_source(Source([source]), format, "")
    return "".join(raw_text.blocks), raw_text.source_map


def assert_map_is_consistent(text, source_map):
    assert [*source_map.starts] == sorted(source_map.starts)
    for character, start, end in zip(text, source_map.starts, source_map.ends, strict=True):
        assert character.isspace() or character in html.unescape(source_map.source[start:end])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("suffix", SAMPLES)
def test_text_is_extracted_without_markup(suffix, line_end):
    source, expected = SAMPLES[suffix]
    format = suffix.replace("md", "markdown")
    text, source_map = extract_text(source.replace("\n", line_end), format)
    assert text == expected
    assert_map_is_consistent(text, source_map)


@pytest.mark.parametrize("suffix", SAMPLES)
def test_parsed_words_are_text_and_not_markup(suffix, en, tmp_path):
    source, expected = SAMPLES[suffix]
    (path := tmp_path / f"a.{suffix}").write_text(source, "utf-8")
    [document] = treewright.parse_files(en, path)
    assert [word.form for word in document.words] == [word.form for word in en(expected).words]


def test_slices_of_source_map_cover_file(en):
    text, source_map = extract_text(HTML, "html")
    split, parts = text.index("One"), []
    for start, stop in (0, split), (split, len(text)):
        parts.append(part := en(text[start:stop]))
        source_map.slice_text(start, stop).remap_document(part)
    assert parts[0].text + parts[1].text == HTML and parts[1].offset == len(parts[0].text)
    assert [HTML[word.start : word.end] for word in parts[1].words] == ["One", "Two"]


def test_invalid_cue_times_have_line():
    with pytest.raises(InputError, match=":7: invalid cue times"):
        extract_text(SRT.replace("00:00:03,000", "soon"), "srt")


PIECES = [
    *"*_`[]()<>!\\|#&;-~ \t\n\r\xa0\fab",
    *("\n\n", "&amp;", "&#65;", "<b>", "</b>", "<div>", "> ", "- ", "1. ", "    ", "[^1]"),
    *(
        "[a](b)",
        "[a]: b\n",
        "[^1]: ",
        "\n|-|-|\n",
        "<http://a.b>",
        "00:00:01.000 --> 00:00:02.000\n",
    ),
]


@pytest.mark.parametrize("format", ["markdown", "html", "srt", "vtt"])
@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markup_is_mapped_or_rejected(format, source):
    try:
        text, source_map = extract_text(source, format)
    except InputError:
        assert format in ("srt", "vtt")
    else:
        assert_map_is_consistent(text, source_map)


@pytest.mark.parametrize("padding", ["", "<p>" + "Owls <i>hunt</i> mice. " * 17_000], ids=len)
def test_parsed_offsets_point_into_file(padding, en, tmp_path):
    (path := tmp_path / "a.html").write_text(source := padding + HTML, "utf-8")
    document = treewright.Document.join(treewright.parse_files(en, path, layers=["upos"]))
    spans = {(word.form, source[word.start : word.end]) for word in document.words}
    assert document.text == source
    assert {span for form, span in spans if span != form} >= {"Caf&eacute;", "un<b>believ</b>able"}
    assert all(span == form or "&" in span or "<" in span for form, span in spans)
