"""Text as a model annotates it, marked as such."""

from collections.abc import Iterable, Iterator

from treewright.document import Document, RawText, Sentence
from treewright.files import PathLike
from treewright.formats.inputs import input_files, read_files
from treewright.plural import many
from treewright.runtime.analyser import Input

Text = PathLike | Document | RawText
Texts = Text | Iterable[Text]


def read_texts(
    texts: Texts, format: str | None, encoding: str, text_column: str
) -> Iterator[Input]:
    """A string is a path."""
    for text in many(texts):
        if isinstance(text, Document | RawText):
            yield text
        else:
            yield from read_files(
                input_files([text], format), format, encoding, text_column=text_column
            )


def model_labelled(parts: Iterable[Document]) -> list[Sentence]:
    """The sentences, marked. One with no id of its own gets one that tells where it is."""
    by_id: dict[str, Sentence] = {}
    for part in parts:
        prefix = "".join(filter(str.isprintable, "_".join((part.name or "text").split())))
        for sentence in part.sentences:
            if sentence.comments is None and sentence.opens_paragraph:
                sentence.comments = ["# newpar"]
            id = sentence.comment("sent_id")
            while not id or id in by_id:
                id = f"{id or prefix.replace('/', '-')}-{len(by_id) + 1}"
                sentence.set_comment("sent_id", id)
            if not sentence.comment("text"):
                sentence.set_comment("text", sentence.text)
            sentence.mark_model_labelled()
            by_id[id] = sentence
    return [*by_id.values()]
