"""Words without annotation: `horizontal`, a sentence a line, and `vertical`, a word a line."""

import unicodedata
from collections.abc import Callable, Iterator

import regex

from treewright.document import Document, Sentence
from treewright.errors import InputError
from treewright.formats.source import SENTENCES_A_PART, Source
from treewright.limits import LONGEST_SENTENCE, TOO_LONG

Span = tuple[int, int]

_INNER_SPACE = "\N{NO-BREAK SPACE}"  # stands for a space inside a horizontal word
_VISIBLE = r"(?:[^\s\p{Cc}\p{Cf}]|\p{GCB=Prepend})[^\s\p{Cc}]*"
_HORIZONTAL_WORD = regex.compile(f"{_VISIBLE}(?:{_INNER_SPACE}+{_VISIBLE})*")
_VISIBLE_RUN = regex.compile(_VISIBLE)


def read_horizontal(source: Source) -> Iterator[Document]:
    return _read(source, _horizontal_words, line_ends_sentence=True)


def read_vertical(source: Source) -> Iterator[Document]:
    return _read(source, _vertical_word, line_ends_sentence=False)


def write_horizontal(document: Document) -> str:
    return "".join(
        " ".join([form.replace(" ", _INNER_SPACE) for form in sentence.forms]) + "\n"
        for sentence in document.sentences
    )


def write_vertical(document: Document) -> str:
    return "".join("\n".join(sentence.forms) + "\n\n" for sentence in document.sentences)


def _horizontal_words(line: str) -> list[Span]:
    return [match.span() for match in _HORIZONTAL_WORD.finditer(line)]


def _vertical_word(line: str) -> list[Span]:
    first_field_end = line.find("\t", len(line) - len(line.lstrip()))
    runs = list(_VISIBLE_RUN.finditer(line if first_field_end < 0 else line[:first_field_end]))
    return [(runs[0].start(), runs[-1].end())] if runs else []


def _read(
    source: Source, find_words: Callable[[str], list[Span]], line_ends_sentence: bool
) -> Iterator[Document]:
    part, text = Document(name=source.name), []
    words: list[tuple[str, int, int]] = []
    position = 0
    for number, line in source.lines():
        spans = find_words(line)
        words += [(line[start:end], position + start, position + end) for start, end in spans]
        if len(words) > LONGEST_SENTENCE:
            raise InputError(f"{source.place(number)}: {TOO_LONG}")
        text.append(line)
        position += len(line)
        if words and (line_ends_sentence or not spans):
            part.sentences.append(_sentence(words))
            words = []
        if not words and len(part.sentences) == SENTENCES_A_PART:
            part.text = "".join(text)
            yield part
            part, text = Document(name=source.name, offset=position), []
    if words:
        part.sentences.append(_sentence(words))
    part.text = "".join(text)
    yield part


def _sentence(words: list[tuple[str, int, int]]) -> Sentence:
    forms, starts, ends = map(list, zip(*words))
    sentence = Sentence.from_words(
        [
            unicodedata.normalize("NFC", " ".join(_VISIBLE_RUN.findall(form)))
            if not (form.isascii() and form.isalnum())
            else form
            for form in forms
        ]
    )
    sentence.place_tokens(starts, ends)
    return sentence
