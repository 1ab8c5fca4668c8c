"""Offsets from extracted text back into the markup that it was extracted from."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from treewright.document.document import Document


class SourceMap(NamedTuple):
    """Character `i` of the extracted text stands for `starts[i]:ends[i]` of the file's text.

    `source` is the part of the file's text that begins at `offset`.
    """

    source: str
    starts: Sequence[int]
    ends: Sequence[int]
    offset: int = 0

    def slice_text(self, start: int, stop: int) -> SourceMap:
        """Return the map of `extracted_text[start:stop]`. Consecutive slices cover `source`."""
        source_start = self.starts[start] - self.offset if start else 0
        source_stop = self.starts[stop] - self.offset if stop < len(self.starts) else None
        return SourceMap(
            self.source[source_start:source_stop],
            self.starts[start:stop],
            self.ends[start:stop],
            self.offset + source_start,
        )

    def remap_document(self, document: Document) -> None:
        """Replace the text and the offsets of `document`, whose text this map describes."""
        for sentence in document.sentences:
            sentence.starts = [self.starts[start - document.offset] for start in sentence.starts]
            sentence.ends = [self.ends[end - 1 - document.offset] for end in sentence.ends]
        document.text, document.offset = self.source, self.offset
