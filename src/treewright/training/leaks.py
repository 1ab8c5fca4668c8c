"""Refusing to test a model on what it has learned from."""

from treewright.document import Document
from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats import Treebank, as_documents
from treewright.runtime import model_file
from treewright.runtime.loading import locate
from treewright.runtime.model import Model
from treewright.training.splits import training_files

_REPEATED_BY_CHANCE = 0.1  # at most, as a share of the sentences


def refuse_leaks(
    documents: list[Document], sources: list[Treebank], base: Model | PathLike | None, encoding: str
) -> None:
    sentences = _word_lists(documents)
    files = [file for source in sources for file in training_files(source, [])]
    known = set(_word_lists(as_documents(files, encoding)))
    repeats = {
        "are copies of others. Is there a copy of a file": len(sentences) - len(set(sentences)),
        "are in the sources. Is a source the same treebank": sum(s in known for s in sentences),
    }
    for cause, count in repeats.items():
        if count > _REPEATED_BY_CHANCE * len(sentences):
            raise InputError(
                f"{count:,} of the {len(sentences):,} sentences to be tested {cause}? "
                "They would inflate the scores, so take them out."
            )
    if learned := files_learned(base) & {document.name for document in documents}:
        raise InputError(
            f"the base model has learned from {min(map(str, learned))}, which would inflate the "
            "scores. If that was another file, rename this one."
        )


def files_learned(base: Model | PathLike | None) -> set[str | None]:
    if isinstance(base, Model):
        info = base.info
    elif base is not None and locate(base).is_file():
        info = model_file.load(locate(base)).info
    else:
        return set()
    return {file["name"] for file in (*info["data"], *info["sources"])}


def _word_lists(documents: list[Document]) -> list[tuple[str, ...]]:
    return [tuple(sentence.forms) for document in documents for sentence in document.sentences]
