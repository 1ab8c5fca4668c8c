"""The running text of sentences that came without one, as in a treebank."""

from collections.abc import Iterable
from itertools import accumulate
from operator import add, sub

from treewright.document.document import Document
from treewright.document.sentence import BLANK, Sentence
from treewright.document.spacing import GLUED, is_glued, spaces_after, spell


class Layout:
    """Lays sentences end to end, and gives their words offsets.

    Tokens are spaced as MISC says, or as `# text` does where the two disagree. A blank line
    stands before each paragraph.
    """

    def __init__(self, name: str | None = None) -> None:
        self._part = Document(name=name)
        self._pieces: list[str] = []
        self._position = 0
        self._owed = ""  # the space after the last sentence, which a paragraph break may replace
        self._owed_is_stated = False

    def add(self, sentence: Sentence) -> None:
        if sentence.opens_paragraph and self._position and not self._owed_is_stated:
            self._owed = "\n\n"
        forms, cells = sentence.token_forms(), sentence.token_misc()
        spaces, given = spaces_after(cells), sentence.comment("text")
        pieces = [*map(add, ["", *spaces], forms)]  # each token, after the space before it
        if given and given != "".join(pieces) and (stated := _spacing_in(given, forms, cells[-1])):
            cells, spaces = stated, spaces_after(stated)
            pieces = [*map(add, ["", *spaces], forms)]
        if "Spaces" in "".join(cells):
            befores, forms, spaces = map(list, zip(*map(spell, forms, cells)))
            pieces = [*map("".join, zip(["", *spaces], befores, forms))]
        _, *ends = accumulate(map(len, pieces), initial=self._position + len(self._owed))
        sentence.place_tokens([*map(sub, ends, map(len, forms))], ends)
        self._part.sentences.append(sentence)
        self._pieces += self._owed, "".join(pieces)
        self._position, self._owed = ends[-1], spaces[-1]
        self._owed_is_stated = "SpacesAfter=" in cells[-1]

    def take(self, last: bool = False) -> Document:
        """The sentences added since the previous call."""
        part = self._part
        part.text = "".join(self._pieces) + (self._owed if last else "")
        self._part, self._pieces = Document(name=part.name, offset=self._position), []
        return part


def lay_out(sentences: Iterable[Sentence]) -> Document:
    """A document of these sentences, whose offsets it overwrites."""
    layout = Layout()
    for sentence in sentences:
        layout.add(sentence)
    return layout.take(last=True)


def plain_copy(sentence: Sentence) -> Sentence:
    """A copy with no comments, whose MISC says only which tokens have no space after them."""
    copy = sentence.excerpt(0, len(sentence))
    copy.opens_paragraph = sentence.opens_paragraph
    glued = [is_glued(cell) for cell in sentence.token_misc()]
    if sentence.starts:  # offsets also know of spacing that only `# text` stated
        glued[:-1] = [
            sentence.starts[at] == sentence.ends[at - 1] for at in copy.token_firsts()[1:]
        ]
    set_spacing(copy, glued)
    return copy


def set_spacing(sentence: Sentence, glued: list[bool]) -> None:
    """Replace MISC by whether each token is glued to the next."""
    sentence.misc = [BLANK] * len(sentence)
    for first, has_no_space in zip(sentence.token_firsts(), glued):
        cell = GLUED if has_no_space else BLANK
        if first in sentence.multiword:
            sentence.multiword[first] = sentence.multiword[first]._replace(misc=cell)
        else:
            sentence.misc[first] = cell


def _spacing_in(text: str, forms: list[str], last_misc: str) -> list[str] | None:
    """MISC cells that space the forms as `text` does, if it consists of them."""
    text = " ".join(text.split())
    cells, position = [], 0
    for form in forms:
        if not text.startswith(form, position):
            return None
        position += len(form)
        spaced = text.startswith(" ", position)
        cells.append(BLANK if spaced else GLUED)
        position += spaced
    return [*cells[:-1], last_misc]
