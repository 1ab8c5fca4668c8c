"""spaCy's `noun_chunks` for trees with Universal Dependencies relations."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from spacy.tokens import Doc, Span, Token
from spacy.util import filter_spans
from spacy.vocab import Vocab

from treewright.document.edges import main_relation

# spaCy's own chunkers for these read ClearNLP and TIGER relations.
_LANGUAGES_WITHOUT_UD_CHUNKER = ("en", "de")
_NOMINAL_TAGS = ("NOUN", "PROPN", "PRON")
_MODIFIERS = {"det", "amod", "nummod", "compound", "flat", "fixed", "goeswith", "clf"}
_PREMODIFIERS = {"nmod:poss", "nmod:desc", "poss"}  # the last is from spaCy's English parser


def install_noun_chunker(vocab: Vocab) -> None:
    """Use `find_noun_chunks` for the documents of `vocab`, unless it has a chunker for UD.

    It is set on the vocabulary, so it also serves documents that return from other processes.
    """
    if vocab.get_noun_chunks is None or vocab.lang in _LANGUAGES_WITHOUT_UD_CHUNKER:
        vocab.get_noun_chunks = find_noun_chunks


def find_noun_chunks(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """Yield the start, end and label of each base noun phrase, in order and without overlap.

    A chunk is a noun or pronoun with its adjacent modifiers. Prepositions, conjunctions, copulas
    and clauses are outside it.
    """
    doc = doclike.doc
    if not doc.has_annotation("DEP"):
        raise ValueError("noun_chunks needs a dependency tree, and this Doc has none")
    label = doc.vocab.strings.add("NP")
    candidates = (_build_chunk(token) for token in doclike if token.pos_ in _NOMINAL_TAGS)
    for chunk in filter_spans(candidates):  # a possessor or compound yields to the longer chunk
        yield chunk.start, chunk.end, label


def _build_chunk(head: Token) -> Span:
    first = _find_outermost_modifier(reversed([*head.lefts]), _MODIFIERS | _PREMODIFIERS)
    last = _find_outermost_modifier(takewhile(_is_simple_modifier, head.rights), _MODIFIERS)
    start = head.i if first is None else first.left_edge.i
    end = head.i if last is None else last.i
    while start < head.i and head.doc[start].is_space:
        start += 1
    return head.doc[start : end + 1]


def _is_simple_modifier(token: Token) -> bool:
    """An adjective with a complement, as in "people fond of cats", is outside the chunk."""
    return token.dep_ != "amod" or all(child.is_space for child in token.rights)


def _find_outermost_modifier(children: Iterable[Token], relations: set[str]) -> Token | None:
    """Return the last of `children` that only modifiers and punctuation separate from the head."""
    outermost = None
    for child in children:
        if child.dep_ in relations or main_relation(child.dep_) in relations:
            outermost = child
        elif child.dep_ != "punct" and not child.is_space:
            break
    return outermost
