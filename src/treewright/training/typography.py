"""Rewriting a treebank's paragraphs with the typography that it seldom shows.

A treebank has few lists, headings and lines of dialogue, and one style of quotation marks. These
edits use only its own words, tags and trees, so they serve any language.
"""

import re
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from numpy.random import Generator

from treewright.document import BLANK, Multiword, Sentence
from treewright.document.spacing import describe_space, is_glued

_QUOTE_STYLES = ['""', '""', "“”", "“”", "‘’", "''", "«»", "„“"]
_QUOTATION_MARKS = frozenset("".join(_QUOTE_STYLES))
_ENCLOSURES = ["()", "()", "[]", '""', "“”", "‘’", "__", "**", "``"]
_APOSTROPHE = re.compile("['’]")
_FINAL_MARKS = frozenset(".?!")
_NOMINAL_TAGS = frozenset({"NOUN", "PROPN"})
_MAX_SHORT_WORDS = 14  # of a list item or a line of dialogue
_MAX_SPEECH_TAG_WORDS = 5
_MAX_HEADING_WORDS = 6


@dataclass(frozen=True, slots=True)
class Token:
    """A written token with the space after it, and its words if it has several."""

    form: str
    space: str = " "
    upos: str = "PUNCT"
    deprel: str = "punct"
    words: tuple[str, ...] = ()


type Tokens = list[Token]  # a sentence
type Paragraph = list[Tokens]


def to_tokens(sentence: Sentence) -> Tokens:
    """Return the tokens of `sentence`, each with the tag and relation of its last word."""
    tokens = []
    for first, form, misc in zip(
        sentence.token_firsts(), sentence.token_forms(), sentence.token_misc()
    ):
        size = sentence.multiword[first].size if first in sentence.multiword else 1
        words = tuple(sentence.forms[first : first + size]) if size > 1 else ()
        last, space = first + size - 1, "" if is_glued(misc) else " "
        tokens.append(Token(form, space, sentence.upos[last], sentence.deprels[last], words))
    return tokens


def to_sentence(tokens: Tokens) -> Sentence:
    """Return a sentence with the spacing, tags and relations of `tokens`, and no heads."""
    sentence = Sentence.from_words([word for each in tokens for word in each.words or [each.form]])
    first = 0
    for token in tokens:
        size = len(token.words) or 1
        sentence.upos[first : first + size] = [token.upos] * size
        sentence.deprels[first : first + size] = [token.deprel] * size
        if token.words:
            sentence.multiword[first] = Multiword(size, token.form, describe_space(token.space))
        else:
            sentence.misc[first] = describe_space(token.space)
        first += size
    return sentence


class TypographyAugmenter:
    """Edits paragraphs at random, with material that it collects from `sentences`."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._short_sentences = [each for each in sentences if len(each) <= _MAX_SHORT_WORDS]
        self._speech_tags = [tag for each in sentences if (tag := _find_speech_tag(each))]
        self._headings = [heading for each in sentences if (heading := _find_heading(each))]
        clitics = {
            clitic
            for sentence in sentences
            for first, token in sentence.multiword.items()
            if _APOSTROPHE.match(clitic := sentence.forms[first + token.size - 1]) and clitic[1:]
        }
        self._clitics = sorted(clitics)
        self._ordinals_keep_stop = any(
            form[-1] == "." and form[:-1].isdecimal() for each in sentences for form in each.forms
        )
        self._sentence_edits: list[tuple[float, Callable[[Tokens, Generator], Tokens]]] = [
            (0.02, _substitute_code),
            (0.025, _enclose_word),
            (0.008, _join_with_slashes),
            (0.015, _abbreviate_word),
            (0.08, _attach_unit),
            (0.02, self._append_clitic),
            (0.006, _insert_ellipsis),
            (0.006, _insert_citation),
            (0.008, _append_footnote),
            (0.025, _enclose_sentence),
        ]
        self._paragraph_edits: list[tuple[float, Callable[[Paragraph, Generator], Paragraph]]] = [
            (0.05, self._insert_dialogue),
            (0.04, self._append_list),
            (0.05, self._prepend_heading),
            (0.25, _restyle_quotes),
            (0.10, _restyle_apostrophes),
            (0.04, _break_after_sentences),
            (0.04, _break_at_random),
        ]

    def edit(self, paragraph: Paragraph, random: Generator) -> Paragraph:
        """Return an edited copy. A token's `space` may now be a deliberate line break."""
        paragraph = list(paragraph)
        for probability, edit_sentence in self._sentence_edits:
            for index in (random.random(len(paragraph)) < probability).nonzero()[0]:
                paragraph[index] = edit_sentence(paragraph[index], random)
        for probability, edit_paragraph in self._paragraph_edits:
            if random.random() < probability:
                paragraph = edit_paragraph(paragraph, random)
        return paragraph

    def _draw_short_sentence(self, random: Generator) -> Tokens:
        return _set_final_space(to_tokens(_choose(self._short_sentences, random)), " ")

    def _append_clitic(self, tokens: Tokens, random: Generator) -> Tokens:
        """A second clitic on a token that ends in one."""
        indices = [
            i for i, each in enumerate(tokens) if each.words and _APOSTROPHE.search(each.form[:-1])
        ]
        if not (indices and self._clitics):
            return tokens
        index, clitic = _choose(indices, random), _choose(self._clitics, random)
        token = tokens[index]
        extended = replace(token, form=token.form + clitic, words=(*token.words, clitic))
        return [*tokens[:index], extended, *tokens[index + 1 :]]

    def _insert_dialogue(self, paragraph: Paragraph, random: Generator) -> Paragraph:
        """A question or exclamation in quotes, which a speech tag continues or nothing does."""
        if not (self._short_sentences and self._speech_tags):
            return paragraph
        speech = self._draw_short_sentence(random)
        if not _has_final_mark(speech) or any(each.form in _QUOTATION_MARKS for each in speech):
            return paragraph
        has_speech_tag = random.random() < 0.65
        mark = _choose("??!!," if has_speech_tag else "?!.", random)
        line = _enclose([*speech[:-1], Token(mark)], _choose(_QUOTE_STYLES, random))
        if has_speech_tag:
            line += _choose(self._speech_tags, random)
        index = random.integers(len(paragraph) + has_speech_tag)
        return [*paragraph[:index], line, *paragraph[index:]]

    def _append_list(self, paragraph: Paragraph, random: Generator) -> Paragraph:
        if not self._short_sentences:
            return paragraph
        style = _choose(["-", "-", "*", "•", "+", "{}.", "{}.", "{}.", "{})", "({})"], random)
        numerals = _choose(["123456", "123456", "abcdef"], random)
        keeps_stops = random.random() < 0.5
        items = []
        for numeral in numerals[: random.integers(2, len(numerals))]:
            item = self._draw_short_sentence(random)
            item = item if keeps_stops else _remove_final_mark(item)
            items.append(_set_final_space(self._make_marker(style, numeral) + item, "\n"))
        items[-1] = _set_final_space(items[-1], _choose("\n ", random))
        if random.random() < 0.4:
            return [*items[:-1], _set_final_space(items[-1], "\n"), *paragraph]
        introduction = paragraph[-1]
        if _has_final_mark(introduction) and random.random() < 0.7:
            introduction = [*introduction[:-1], Token(":")]
        return [*paragraph[:-1], _set_final_space(introduction, "\n"), *items]

    def _make_marker(self, style: str, numeral: str) -> Tokens:
        opening, placeholder, closing = style.partition("{}")
        if not placeholder:
            return [Token(style)]
        if closing == "." and self._ordinals_keep_stop:
            return [Token(numeral + closing, " ", "NUM", BLANK)]
        number = [Token(numeral, "", "NUM", BLANK), Token(closing)]
        return [Token(opening, ""), *number] if opening else number

    def _prepend_heading(self, paragraph: Paragraph, random: Generator) -> Paragraph:
        if not self._headings:
            return paragraph
        heading = list(_choose(self._headings, random))
        changes: list[Callable[[str], str]] = [str.title, str.title, str.upper, str]
        change = _choose(changes, random)
        heading = [_rewrite(token, change) for token in heading]
        heading[0] = _rewrite(heading[0], lambda form: form[0].upper() + form[1:])
        return [_set_final_space(heading, "\n"), *paragraph]


def _choose[Item](items: Sequence[Item], random: Generator) -> Item:
    return items[int(random.integers(len(items)))]


def _rewrite(token: Token, change: Callable[[str], str]) -> Token:
    return replace(token, form=change(token.form), words=tuple(map(change, token.words)))


def _set_final_space(tokens: Tokens, space: str) -> Tokens:
    return [*tokens[:-1], replace(tokens[-1], space=space)]


def _has_final_mark(tokens: Tokens) -> bool:
    return len(tokens) > 1 and tokens[-1].form in _FINAL_MARKS


def _remove_final_mark(tokens: Tokens) -> Tokens:
    return _set_final_space(tokens[:-1], tokens[-1].space) if _has_final_mark(tokens) else tokens


def _enclose(tokens: Tokens, marks: str) -> Tokens:
    return [Token(marks[0], ""), *_set_final_space(tokens, ""), Token(marks[1], tokens[-1].space)]


def _find_speech_tag(sentence: Sentence) -> Tokens | None:
    """The words after a quotation, if they are few and hold its verb and subject."""
    if len(sentence) < 2 or sentence.forms[-1] != "." or 0 not in sentence.heads:
        return None
    first = len(sentence) - 1
    while first and sentence.upos[first - 1] != "PUNCT":
        first -= 1
    is_after_quote = first > 1 and sentence.forms[first - 1] in _QUOTATION_MARKS
    is_after_quote = is_after_quote and is_glued(sentence.misc[first - 2])  # a closing one
    if not is_after_quote or len(sentence) - first > _MAX_SPEECH_TAG_WORDS + 1:
        return None
    tag = sentence.excerpt(first, len(sentence))
    has_clause = "VERB" in tag.upos and "nsubj" in tag.deprels
    return _set_final_space(to_tokens(tag), " ") if has_clause else None


def _find_heading(sentence: Sentence) -> Tokens | None:
    """The first noun with the modifiers that stand next to it."""
    nouns = [index for index, tag in enumerate(sentence.upos) if tag in _NOMINAL_TAGS]
    if not nouns:
        return None
    noun = nouns[0]

    def is_modifier(index: int) -> bool:
        is_dependent = 0 <= index < len(sentence) and sentence.heads[index] == noun + 1
        return is_dependent and sentence.upos[index] in ("ADJ", "NUM", "DET", *_NOMINAL_TAGS)

    if sentence.deprels[noun] == "compound" and sentence.heads[noun] > 0:
        noun = sentence.heads[noun] - 1
    first, stop = noun, noun + 1
    while is_modifier(first - 1):
        first -= 1
    while is_modifier(stop):
        stop += 1
    return to_tokens(sentence.excerpt(first, stop)) if stop - first <= _MAX_HEADING_WORDS else None


def _edit_noun(
    tokens: Tokens, random: Generator, edit: Callable[[Token], Tokens], prefers_last: bool = False
) -> Tokens:
    """Replace one noun that has a space before it."""
    indices = [
        index
        for index, token in enumerate(tokens)
        if token.upos in _NOMINAL_TAGS and token.form.isalpha() and not token.words
        if index == 0 or tokens[index - 1].space
    ]
    if not indices:
        return tokens
    index = indices[-1] if prefers_last and random.random() < 0.5 else _choose(indices, random)
    return [*tokens[:index], *edit(tokens[index]), *tokens[index + 1 :]]


def _make_code(word: str, random: Generator) -> str:
    """A product code, a gene or a link."""
    number = str(random.integers(1, _choose([10, 10, 100], random)))
    other = "".join(_choose(string.ascii_lowercase, random) for _ in range(random.integers(2, 7)))
    host = f"{word.lower()}.{_choose(['com', 'org', 'net', other[:2]], random)}"
    path = other
    for _ in range(random.integers(4)):
        path += _choose("//-_", random) + _choose([word.lower(), other[::-1], number], random)
    codes = [word[:4].upper() + number, word[:6].lower() + number, word[:3].upper() + number]
    return _choose([*codes, f"https://{host}/{path}", f"http://www.{host}/{path}"], random)


def _substitute_code(tokens: Tokens, random: Generator) -> Tokens:
    def substitute(noun: Token) -> Tokens:
        code = [replace(noun, form=_make_code(noun.form, random))]
        return _enclose(code, "()") if random.random() < 0.25 else code

    return _edit_noun(tokens, random, substitute, prefers_last=True)


def _enclose_word(tokens: Tokens, random: Generator) -> Tokens:
    marks = _choose(_ENCLOSURES, random)
    return _edit_noun(tokens, random, lambda noun: _enclose([noun], marks), prefers_last=True)


def _enclose_sentence(tokens: Tokens, random: Generator) -> Tokens:
    return _enclose(tokens, _choose([*_QUOTE_STYLES, "()", "()"], random))


def _join_with_slashes(tokens: Tokens, random: Generator) -> Tokens:
    def join(noun: Token) -> Tokens:
        nouns = [each.form for each in tokens if each.upos in _NOMINAL_TAGS and each.form.isalpha()]
        joined = []
        for _ in range(random.integers(1, 3)):
            form = _choose(nouns, random)
            if random.random() < 0.5:
                form = form[: random.integers(2, 7)].lower() + str(random.integers(1, 10))
            joined += [replace(noun, form=form, space=""), Token("/", "")]
        return [*joined, noun]

    return _edit_noun(tokens, random, join)


def _abbreviate_word(tokens: Tokens, random: Generator) -> Tokens:
    """Before a small letter or a digit, or as the title before a name."""
    indices = [
        index
        for index, token in enumerate(tokens[:-1])
        if token.upos in _NOMINAL_TAGS and len(token.form) > 6 and token.form.isalpha()
        if token.space and not token.words
        if not tokens[index + 1].form[0].isupper()
        or token.upos == tokens[index + 1].upos == "PROPN"
        if tokens[index + 1].form[0].isalnum()
    ]
    if not indices:
        return tokens
    index = _choose(indices, random)
    form = tokens[index].form
    inner = sorted(random.choice(range(1, len(form)), random.integers(1, 4), replace=False))
    is_truncated = random.random() < 0.5 and not tokens[index + 1].form[0].isupper()  # not a name
    letters = form[1 : len(inner) + 1] if is_truncated else [form[at] for at in inner]
    abbreviation = replace(tokens[index], form=f"{form[0]}{''.join(letters)}.")
    return [*tokens[:index], abbreviation, *tokens[index + 1 :]]


def _attach_unit(tokens: Tokens, random: Generator) -> Tokens:
    """A counted noun becomes a symbol of a letter or two, written against its number."""
    for index, (number, noun) in enumerate(pairwise(tokens)):
        is_counted = number.form.isdecimal() and number.deprel == "nummod" and noun.upos == "NOUN"
        if is_counted and noun.form.isalpha() and not noun.words:
            symbol = replace(
                noun, form=noun.form[0] + _choose(["", noun.form[len(noun.form) // 2]], random)
            )
            return [*tokens[:index], replace(number, space=""), symbol, *tokens[index + 2 :]]
    return tokens


def _insert_between_words(tokens: Tokens, inserted: Tokens, random: Generator) -> Tokens:
    indices = [
        index
        for index in range(1, len(tokens))
        if tokens[index - 1].space and tokens[index - 1].upos != "PUNCT"
        if tokens[index].form[0].islower()
    ]
    if not indices:
        return tokens
    index = _choose(indices, random)
    return [*tokens[:index], *inserted, *tokens[index:]]


def _insert_ellipsis(tokens: Tokens, random: Generator) -> Tokens:
    return _insert_between_words(tokens, [Token(".")] * 3, random)


def _insert_citation(tokens: Tokens, random: Generator) -> Tokens:
    number = random.integers(1950, 2030) if random.random() < 0.5 else random.integers(1, 60)
    citation = _enclose([Token(str(number), " ", "NUM", BLANK)], _choose(["[]", "()"], random))
    stops = [index for index, token in enumerate(tokens[:-1]) if token.form[1:].endswith(".")]
    if stops and tokens[stops[0]].space and tokens[stops[0] + 1].form[0].islower():
        return [*tokens[: stops[0] + 1], *citation, *tokens[stops[0] + 1 :]]
    return _insert_between_words(tokens, citation, random)


def _append_footnote(tokens: Tokens, random: Generator) -> Tokens:
    if not _has_final_mark(tokens) or not tokens[-2].form.isalpha() or not tokens[-1].space:
        return tokens
    footnote = [Token(str(random.integers(1, _choose([10, 60], random))), " ", "NUM", BLANK)]
    if random.random() < 0.4:
        footnote = _enclose(footnote, "[]")
    return [*_set_final_space(tokens, ""), *footnote]


def _restyle_quotes(paragraph: Paragraph, random: Generator) -> Paragraph:
    """A mark opens a quotation if it is written against the next token and not the previous."""
    opening, closing = tuple(_choose(_QUOTE_STYLES, random))

    def restyle(token: Token, previous_space: str) -> Token:
        if token.form not in ('"', "“", "”"):
            return token
        return replace(token, form=opening if previous_space and not token.space else closing)

    return [
        list(map(restyle, tokens, [" ", *(token.space for token in tokens)]))
        for tokens in paragraph
    ]


def _restyle_apostrophes(paragraph: Paragraph, random: Generator) -> Paragraph:
    apostrophe = _choose("'’’´", random)

    def restyle(token: Token) -> Token:
        if len(token.form) == 1 or token.form.isalpha():
            return token
        return _rewrite(token, lambda form: _APOSTROPHE.sub(apostrophe, form))

    return [list(map(restyle, tokens)) for tokens in paragraph]


def _break_after_sentences(paragraph: Paragraph, random: Generator) -> Paragraph:
    """A sentence on each line, as in notes. In chat they also lack capitals and final stops."""
    if random.random() < 0.5:
        paragraph = list(map(_remove_final_mark, paragraph))
        if random.random() < 0.6:
            paragraph = [[_rewrite(token, str.lower) for token in tokens] for tokens in paragraph]
    return [_set_final_space(tokens, "\n") for tokens in paragraph]


def _break_at_random(paragraph: Paragraph, random: Generator) -> Paragraph:
    """Verse and ragged wrapping show that a deliberate line break is only evidence."""
    return [
        [
            replace(token, space="\n") if token.space and random.random() < 0.1 else token
            for token in tokens
        ]
        for tokens in paragraph
    ]
