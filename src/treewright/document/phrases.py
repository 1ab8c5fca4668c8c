"""A sentence's phrase tree, as nodes to walk."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from treewright.document.brackets import TOP, events
from treewright.document.sentence import BLANK, Sentence
from treewright.document.views import Word
from treewright.extras import optional


@dataclass(eq=False, repr=False, slots=True)
class Phrase:
    """`start` and `end` are offsets into the text, as a word's are."""

    label: str
    parent: Phrase | None = None
    children: list[Phrase | Word] = field(default_factory=list)
    start: int = 0
    end: int = 0

    @classmethod
    def top_of(cls, sentence: Sentence) -> Phrase:
        starts, ends = sentence.starts or [0] * len(sentence), sentence.ends or [0] * len(sentence)
        top = current = cls(TOP, start=min(starts, default=0), end=max(ends, default=0))
        for index, (labels, closed) in enumerate(events(sentence.brackets or (), len(sentence))):
            for label in labels:
                current.children.append(inner := cls(label, current, start=starts[index]))
                current = inner
            current.children.append(Word(sentence, index))
            for _ in range(closed):
                current.end, current = ends[index], current.parent or top
        return top

    def __repr__(self) -> str:
        return f"Phrase({self.label}, {' '.join(word.form for word in self.words)[:60]!r})"

    @property
    def words(self) -> list[Word]:
        return [node for node in self._nodes() if isinstance(node, Word)]

    def walk(self) -> Iterator[Phrase]:
        """This phrase and all inside it, each before its children."""
        return (node for node in self._nodes() if isinstance(node, Phrase))

    def to_nltk(self) -> Any:
        """An `nltk.Tree`, with each word under its tag."""
        Tree = optional("nltk").Tree
        made: dict[Phrase | Word, Any] = {}
        for node in reversed([*self._nodes()]):
            if isinstance(node, Word):
                made[node] = Tree(node.xpos or node.upos or BLANK, [node.form])
            else:
                made[node] = Tree(node.label, [made.pop(child) for child in node.children])
        return made[self]

    def _nodes(self) -> Iterator[Phrase | Word]:
        pending: list[Phrase | Word] = [self]
        while pending:
            yield (node := pending.pop())
            pending += node.children[::-1] if isinstance(node, Phrase) else ()
