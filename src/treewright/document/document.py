"""A text with its sentences, and a text that has none yet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from treewright.document.sentence import Sentence
from treewright.document.source_map import SourceMap
from treewright.document.views import Word


@dataclass(slots=True, repr=False)
class Document:
    """A text and its sentences. Words' offsets count code points.

    A long input is streamed in parts. A part's `text` begins at `offset` in the whole text, and
    its words' offsets count from the start of the whole.
    """

    text: str = ""
    sentences: list[Sentence] = field(default_factory=list)
    name: str | None = None
    offset: int = 0
    columns: Mapping[str, Any] | None = None  # the other cells of its row, if it is from a table

    def __repr__(self) -> str:
        return f"Document({self.text[:60]!r}, {len(self.sentences)} sentences)"

    def _repr_html_(self) -> str:
        from treewright.drawing.picture import preview

        return preview(self.sentences)

    @property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence.words]

    @classmethod
    def join(cls, parts: Iterable[Document]) -> Document:
        """The whole, from the consecutive parts of one input."""
        parts = list(parts)
        if len(parts) < 2:
            return parts[0] if parts else cls()
        return replace(
            parts[0],
            text="".join(part.text for part in parts),
            sentences=[sentence for part in parts for sentence in part.sentences],
        )


@dataclass(slots=True)
class RawText:
    """Text that a model has yet to segment, in blocks that may end anywhere."""

    blocks: Iterable[str]
    name: str | None = None
    sentence_per_line: bool = False
    columns: Mapping[str, Any] | None = None
    source_map: SourceMap | None = None  # if the text was extracted from markup
