"""Words and tokens: light views of a sentence's columns."""

from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from treewright.document.edges import Edge, reachable
from treewright.document.marks import ARC_CONFIDENCE, TAG_CONFIDENCE
from treewright.document.sentence import BLANK, NO_HEAD, Sentence
from treewright.document.spacing import parse_attributes


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class _View:
    sentence: Sentence
    index: int

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, type(self))
            and other.sentence is self.sentence
            and other.index == self.index
        )

    def __hash__(self) -> int:
        return hash((id(self.sentence), self.index))

    @property
    def start(self) -> int:
        return self.sentence.starts[self.index]


class Word(_View):
    """A node of the tree. What is not annotated is None."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"Word({self.id}, {self.form!r})"

    def _annotation(self, column: list[str]) -> str | None:
        return None if column[self.index] == BLANK else column[self.index]

    @property
    def id(self) -> int:
        return self.index + 1

    @property
    def form(self) -> str:
        return self.sentence.forms[self.index]

    @property
    def end(self) -> int:
        return self.sentence.ends[self.index]

    @property
    def lemma(self) -> str | None:
        if self.form == BLANK:
            return self.sentence.lemmas[self.index]
        return self._annotation(self.sentence.lemmas)

    @property
    def upos(self) -> str | None:
        return self._annotation(self.sentence.upos)

    @property
    def xpos(self) -> str | None:
        return self._annotation(self.sentence.xpos)

    @property
    def feats(self) -> dict[str, str]:
        return parse_attributes(self.sentence.feats[self.index])

    @property
    def misc(self) -> dict[str, str]:
        return parse_attributes(self.sentence.misc[self.index])

    @property
    def deprel(self) -> str | None:
        return self._annotation(self.sentence.deprels)

    @property
    def head(self) -> int | None:
        """The id of the word's head: 0 for the root."""
        head = self.sentence.heads[self.index]
        return None if head == NO_HEAD else head

    @property
    def arc_confidence(self) -> float | None:
        """The probability that the head and the relation are both right."""
        return self._number(ARC_CONFIDENCE)

    @property
    def tag_confidence(self) -> float | None:
        return self._number(TAG_CONFIDENCE)

    def _number(self, name: str) -> float | None:
        try:
            return float(self.misc[name])
        except KeyError, ValueError:  # MISC is the user's too
            return None

    @property
    def sense(self) -> str | None:
        return self._annotation(self.sentence.senses) if self.sentence.senses else None

    @property
    def frame(self) -> str | None:
        return self._annotation(self.sentence.frames) if self.sentence.frames else None

    @property
    def arguments(self) -> list[tuple[str, Word]]:
        """A predicate's roles, each with the word that fills it."""
        return [(label, Word(self.sentence, id - 1)) for _, id, label in self.outgoing("roles")]

    def incoming(self, layer: str | None = None) -> list[Edge]:
        """Among the sentence's `edges(layer)`."""
        return [edge for edge in self.sentence.edges(layer) if edge.dependent == self.id]

    def outgoing(self, layer: str | None = None) -> list[Edge]:
        return [edge for edge in self.sentence.edges(layer) if edge.head == self.id]

    @property
    def parent(self) -> Word | None:
        return Word(self.sentence, self.head - 1) if self.head else None

    @property
    def children(self) -> list[Word]:
        heads = self.sentence.heads
        return [Word(self.sentence, index) for index, head in enumerate(heads) if head == self.id]

    @property
    def descendants(self) -> list[Word]:
        """Every word below this one, in the order of the sentence."""
        below = reachable(self.sentence.edges("heads"), self.id)
        return [Word(self.sentence, id - 1) for id in sorted(below)]

    @property
    def subtree(self) -> list[Word]:
        """This word and its descendants, in the order of the sentence."""
        return sorted({self, *self.descendants}, key=attrgetter("index"))

    @property
    def subtree_text(self) -> str:
        """Spaced as the sentence is. Words of other subtrees, which crossing arcs may put among
        these, are left out."""
        indexes = [word.index for word in self.subtree]
        runs = ([*run] for _, run in groupby(enumerate(indexes), lambda each: each[1] - each[0]))
        return " ".join(self.sentence.excerpt(run[0][1], run[-1][1] + 1).text for run in runs)

    @property
    def ancestors(self) -> list[Word]:
        """From the parent up to the root."""
        above: dict[Word, None] = {}
        word = self.parent
        while word and word not in above:
            above[word], word = None, word.parent
        return [*above]

    def path_to(self, other: Word) -> list[Word] | None:
        """The shortest path in the tree, with both its ends; None if there is none."""
        up, down = [self, *self.ancestors], [other, *other.ancestors]
        if up[-1] != down[-1]:
            return None
        while down and up and up[-1] == down[-1]:
            meeting, _ = up.pop(), down.pop()
        return [*up, meeting, *reversed(down)]


class Token(_View):
    """A stretch of the text: one word, or several."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"Token({self.form!r})"

    @property
    def words(self) -> list[Word]:
        multiword = self.sentence.multiword.get(self.index)
        size = multiword.size if multiword else 1
        return [Word(self.sentence, self.index + step) for step in range(size)]

    @property
    def form(self) -> str:
        multiword = self.sentence.multiword.get(self.index)
        return multiword.form if multiword else self.sentence.forms[self.index]

    @property
    def misc(self) -> dict[str, str]:
        multiword = self.sentence.multiword.get(self.index)
        return parse_attributes(multiword.misc if multiword else self.sentence.misc[self.index])

    @property
    def end(self) -> int:
        return self.words[-1].end
