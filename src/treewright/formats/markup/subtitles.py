"""The text of SubRip and WebVTT subtitles, through pysubs2."""

import re
import warnings
from bisect import bisect_right
from itertools import takewhile

from pysubs2 import SSAEvent, SSAFile

from treewright.errors import InputError
from treewright.formats.markup.builder import PARAGRAPH_BREAK, SPACE, TextBuilder, find_line_starts
from treewright.formats.markup.html import extract_html
from treewright.formats.source import Source

MAX_PAUSE_MILLISECONDS = 2000  # a sentence may continue in the next cue after a shorter pause
_TIMING_LINE = re.compile(r"(?<![^\r\n])[ \t]*\d+:[\d:,. ]+-+>[^\r\n]*")
# SubStation overrides and WebVTT's karaoke times, neither of which is an HTML tag.
_OTHER_TAG = re.compile(r"\{\\[^{}\r\n]*\}|<\d+:[\d:.]+>")
_SPEAKER_DASH = re.compile(r"(?:<[^<>]*>)*[-–—](?![-\d])")


def extract_subtitles(builder: TextBuilder, source: Source, format: str) -> None:
    """Add the text of each cue. A long pause or a change of speaker ends a paragraph."""
    text = _OTHER_TAG.sub(lambda tag: f"<{'c' * (len(tag[0]) - 2)}>", builder.source)
    timings = [*_TIMING_LINE.finditer(text)]
    if text.strip() and not timings and not text.lstrip().startswith("WEBVTT"):
        raise InputError(f"{source.place(1)}: no {format} cue, which has a line `start --> end`")
    previous_end_time = 0
    for timing, stop in zip(timings, [*(each.start() for each in timings[1:]), len(text)]):
        cue = _parse_cue(timing[0], format)
        if cue is None:
            line_number = bisect_right(find_line_starts(text), timing.start())
            raise InputError(f"{source.place(line_number)}: invalid cue times {timing[0][:40]!r}")
        if cue.start - previous_end_time > MAX_PAUSE_MILLISECONDS:
            builder.add_separator(PARAGRAPH_BREAK)
        previous_end_time, offset = cue.end, timing.end()
        for line in _get_payload(text[offset:stop], format, has_next_cue=stop < len(text)):
            offset = text.index(line, offset)
            dash = _SPEAKER_DASH.match(line)
            builder.add_separator(PARAGRAPH_BREAK if dash or "<v " in line else SPACE)
            text_start = dash.end() if dash else 0
            extract_html(builder, line[text_start:], offset + text_start)
            offset += len(line)


def _parse_cue(timing_line: str, format: str) -> SSAEvent | None:
    """pysubs2 is given only the times: it reads WebVTT's notes and cue ids as text."""
    if format == "vtt":
        timing_line = timing_line.replace(",", ".")
    with warnings.catch_warnings(action="ignore"):  # of a line with one time, reported above
        events = SSAFile.from_string(timing_line, format).events
    return events[0] if events else None


def _get_payload(body: str, format: str, has_next_cue: bool) -> list[str]:
    """Return the lines of text in `body`, which runs from a cue's times to the next cue's."""
    lines = re.split(r"\r\n?|\n", body.rstrip())[1:]
    if format == "vtt":  # notes and the next cue's id come after an empty line
        lines = [*takewhile(bool, lines)]
    elif has_next_cue and lines and lines[-1].strip("\ufeff \t").isdecimal():
        lines.pop()
    return [line.strip() for line in lines if line.strip()]
