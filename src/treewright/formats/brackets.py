"""Phrase trees in brackets, as in the Penn Treebank.

Reading leaves out the outer bracket, traces and function tags. A tree that had any of the last two
also keeps its text, and is written that way for as long as it is not changed.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import dropwhile

from treewright.document import Document, Original, Sentence
from treewright.document.brackets import TOP, Bracket
from treewright.document.layout import Layout
from treewright.errors import InputError
from treewright.formats import corpus_search
from treewright.formats.source import SENTENCES_A_PART, Source
from treewright.limits import LONGEST_LINE

TRACE = "-NONE-"
_PSD_SUFFIXES = (".psd", ".psd.gz")
_WHOLE = {"", TOP}  # labels that only a whole tree has
_OUTER = {*_WHOLE, "ROOT", "VROOT"}
_MEANINGS = {"LRB": "(", "RRB": ")", "LSB": "[", "RSB": "]", "LCB": "{", "RCB": "}"}
_MEANINGS |= {"SPACE": " ", "HYPHEN": "-"}
_ESCAPED = re.compile(rf"-({'|'.join(_MEANINGS)})-")
_UNSAFE = re.compile(rf"[()\s]|-(?={'|'.join(_MEANINGS)})")
_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "-": "-HYPHEN-"}
# A leaf, an opening bracket, or anything else. Only ASCII spaces separate, as in EVALB.
_ATOM = r"[^\s()]++"
_PIECE = re.compile(rf"\(\s*+([^\s()]*+)(?:\s++({_ATOM})\s*+\))?|\)|{_ATOM}", re.ASCII)
_COMMENT = re.compile(r"\s*(?:[#;%<]|\*x\*)")
_CATEGORY = re.compile(r"-[^-]+-|.[^-=]*")
_BREAK = re.compile(r"\r\n?|\n")
_ODD_SPACING = re.compile(r"\s(?:\s+|(?<! ))", re.ASCII)  # any but a single space
_as_bracket = partial(tuple.__new__, Bracket)  # with no call into Python


def read(source: Source) -> Iterator[Document]:
    layout, count = Layout(source.name), 0
    for number, text in _balanced(source):
        for sentence in read_trees(text, source, number):
            layout.add(sentence)
            count += 1
            if count % SENTENCES_A_PART == 0:
                yield layout.take()
    yield layout.take(last=True)


def read_trees(text: str, source: Source, first_line: int) -> Iterator[Sentence]:
    """One sentence for each tree that has a word."""

    def fault(at: int, cause: str) -> InputError:
        return InputError(f"{source.place(first_line + len(_BREAK.findall(text, 0, at)))}: {cause}")

    opened: list[tuple[int, str, int]] = []  # the place in `brackets`, the label and the start
    brackets: list[tuple[str, int, int] | None] = []
    tags: list[str] = []
    forms: list[str] = []
    begun, is_plain, sentence_id = 0, True, None
    is_corpus_search = source.path.endswith(_PSD_SUFFIXES) or corpus_search.has_signature(text)
    markup_depth = 0  # the number of open CODE and META nodes
    for piece in _PIECE.finditer(text):
        label, leaf = piece.groups()
        if not opened:
            begun = piece.start()
        if leaf and is_corpus_search and (markup_depth or not corpus_search.is_word(label, leaf)):
            is_plain, sentence_id = False, leaf if label == "ID" else sentence_id
        elif leaf:
            tag, form, is_written_so = _leaf(label, leaf)
            is_plain &= is_written_so
            if form:
                tags.append(tag)
                forms.append(form)
        elif label is not None:
            if label in _WHOLE and len(opened) > 1:
                raise fault(begun, "the tree that begins here lacks a closing bracket, or a label")
            opened.append((len(brackets), label, len(forms)))
            brackets.append(None)
            markup_depth += is_corpus_search and label in corpus_search.MARKUP_LABELS
        elif piece[0] != ")":
            raise fault(piece.start(), f"{piece[0][:40]!r} stands where a (TAG word) belongs")
        elif not opened:
            raise fault(piece.start(), "a closing bracket too many")
        else:
            place, label, start = opened.pop()
            markup_depth -= is_corpus_search and label in corpus_search.MARKUP_LABELS
            is_outer = label in _OUTER and all(each[1] in _OUTER for each in opened[-2:])
            if start < len(forms) and not is_outer:
                brackets[place] = (category := _category(label)), start, len(forms)
                is_plain &= category == label
        if not opened:
            if forms:
                sentence = Sentence.from_words(forms)
                sentence.xpos, sentence.brackets = tags, [*map(_as_bracket, filter(None, brackets))]
                if not is_plain:
                    written = text[begun : piece.end()]
                    sentence.as_written = Original("brackets", written, _cells(sentence))
                if sentence_id:
                    sentence.comments = [f"# sent_id = {sentence_id}", f"# text = {sentence.text}"]
                yield sentence
            brackets, tags, forms, is_plain, sentence_id = [], [], [], True, None
    if opened:
        raise fault(begun, "the tree that begins here lacks a closing bracket")


def starts_with_tree(sample: str) -> bool:
    """Return whether the first line of `sample` that is no comment begins a nested tree."""
    lines = corpus_search.blank_comment_blocks(enumerate(sample.splitlines(keepends=True)))
    texts = dropwhile(lambda line: line.isspace() or _COMMENT.match(line), (x for _, x in lines))
    text, depth, leaf_count = "".join(texts), 0, 0
    for piece in _PIECE.finditer(text):
        label, leaf = piece.groups()
        if label is None and piece[0] != ")":  # a bare word, or one that the sample cuts
            return leaf_count > 2 and "(" not in text[piece.end() :]
        leaf_count += bool(leaf)
        depth += 0 if leaf else -1 if label is None else 1
        if depth <= 0:
            rest_of_line = text[piece.end() :].partition("\n")[0].strip()
            return not leaf and leaf_count > 0 and rest_of_line[:1] in ("", "(", ")")
    return leaf_count > 1


def write(document: Document) -> str:
    return "".join(_original(each) or one_line(each) + "\n" for each in document.sentences)


@lru_cache(maxsize=1024)
def escape(text: str) -> str:
    return _UNSAFE.sub(lambda match: _ESCAPES.get(match[0], "-SPACE-"), text)


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: _MEANINGS[match[1]], text)


def _balanced(source: Source) -> Iterator[tuple[int, str]]:
    """Runs of lines that close all that they open, each with the number of its first."""
    lines: list[str] = []
    depth = size = number = 0
    for number, line in corpus_search.blank_comment_blocks(source.lines()):
        if lines or not _COMMENT.match(line):
            lines.append(line)
            depth, size = depth + line.count("(") - line.count(")"), size + len(line)
            if depth <= 0:
                yield number - len(lines) + 1, "".join(lines)
                lines, depth, size = [], 0, 0
            elif size > LONGEST_LINE:
                break
    yield number - len(lines) + 1, "".join(lines)


@lru_cache(maxsize=1 << 14)
def _leaf(tag: str, leaf: str) -> tuple[str, str, bool]:
    """The tag, the form (none for a trace), and whether writing them gives the leaf back."""
    form = "" if tag == TRACE else unicodedata.normalize("NFC", " ".join(unescape(leaf).split()))
    return _unescaped_label(tag), form, form == leaf or escape(form) == leaf


@lru_cache(maxsize=1024)
def _category(label: str) -> str:
    match = _CATEGORY.match(label) if not _ESCAPED.search(label) else None
    return match[0] if match else _unescaped_label(label) or "X"


def _unescaped_label(label: str) -> str:
    """`-LRB-` is a tag in its own right."""
    return label if "-" not in label or _ESCAPED.fullmatch(label) else unescape(label)


@lru_cache(maxsize=1024)
def _opening(label: str) -> str:
    return "(" + (label if _ESCAPED.fullmatch(label) else escape(label))


def one_line(sentence: Sentence) -> str:
    if sentence.brackets is None:
        raise InputError(
            f"the sentence {sentence.text[:40]!r} has no phrase tree. Parse it with the layer "
            "`brackets`, or convert a whole dependency tree."
        )
    closings = [1] * len(sentence)
    for _, _, stop in sentence.brackets:
        closings[stop - 1] += 1
    leaves = [
        f"{opening} {form if form.isalnum() else escape(form)}{')' * closed}"
        for opening, form, closed in zip(map(_opening, sentence.tags), sentence.forms, closings)
    ]
    pieces, done = [_opening(TOP)], 0
    for label, start, _ in sentence.brackets:
        if start > done:
            pieces += leaves[done:start]
            done = start
        pieces.append(_opening(label))
    return " ".join(pieces + leaves[done:]) + ")"


def _cells(sentence: Sentence) -> tuple[object, ...]:
    return *sentence.forms, *sentence.xpos, *(sentence.brackets or ()), sentence.brackets is None


def _original(sentence: Sentence) -> str | None:
    original = sentence.as_written
    if original and original.format == "brackets" and original.read_as == _cells(sentence):
        return _ODD_SPACING.sub(" ", original.text) + "\n"
    return None
