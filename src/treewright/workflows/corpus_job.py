"""What a worker does with some files of a corpus."""

import hashlib
import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from errno import ENAMETOOLONG
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from treewright.document import Document
from treewright.errors import InputError
from treewright.files import tag_temporary_files
from treewright.formats import catalogue, save
from treewright.formats.inputs import read_file
from treewright.formats.tables.partitions import add_partition_columns
from treewright.runtime.analyser import Input
from treewright.runtime.model import Model
from treewright.tasks.task import Request


class InputFile(NamedTuple):
    """`name` is relative to the corpus's root, and `path` is absolute."""

    name: str
    path: Path


class Outcome(NamedTuple):
    """The result for one file. `failure` is the error message, if it could not be parsed."""

    name: str
    word_count: int = 0
    failure: str | None = None


@dataclass(frozen=True)
class Job:
    """All that a worker needs."""

    model: Model
    output_directory: Path
    format: str | None
    to: str
    keep: list[str]
    request: Request
    encoding: str
    text_column: str
    jobs: int = 1

    @property
    def temporary_file_owner(self) -> str:
        """The tag of this job's temporary files. It is the same in every run of the job."""
        return hashlib.sha256(os.fsencode(self.output_directory)).hexdigest()[:12]

    def get_output_path(self, name: str) -> Path:
        """The input's own extension stays, or a.txt and a.jsonl would share an output."""
        suffixes = catalogue.find_format(self.to).suffixes
        return self.output_directory / (name + (suffixes[0] if suffixes else f".{self.to}"))

    def __call__(self, files: list[InputFile]) -> list[Outcome]:
        """A bad file stops its group, which is then halved until that file is alone."""
        outcomes: list[Outcome] = []
        try:
            for outcome in self._parse_files(files):
                outcomes.append(outcome)
        except (InputError, OSError) as error:
            # An error such as a full disk is not caused by any one file.
            if isinstance(error, OSError) and not _is_caused_by_input(error, files):
                raise
            remaining = files[len(outcomes) :]
            if len(remaining) == 1:
                return [*outcomes, Outcome(remaining[0].name, failure=str(error))]
            middle = len(remaining) // 2
            outcomes += self(remaining[:middle]) + self(remaining[middle:])
        return outcomes

    def _parse_files(self, files: list[InputFile]) -> Iterator[Outcome]:
        writer, start_indices = catalogue.find_writer(self.to), list[int]()
        texts, serialize = self._read_texts(files, start_indices), partial(_serialize, writer)
        results = self.model.analyse(texts, self.keep, self.request, self.jobs, serialize)
        for index, run in groupby(results, lambda each: bisect_right(start_indices, each[0]) - 1):
            name, word_counts = files[index].name, list[int]()
            output_path = self.get_output_path(name)
            output_path.parent.mkdir(parents=True, exist_ok=True)
            with tag_temporary_files(self.temporary_file_owner):
                save(writer.finish(_count_words(islice(run, 1, None), word_counts)), output_path)
            yield Outcome(name, sum(word_counts))

    def _read_texts(self, files: list[InputFile], start_indices: list[int]) -> Iterator[Input]:
        """Each file begins with an empty document, so that even one with no text has a result.

        The indices of those documents are appended to `start_indices`.
        """
        text_count = 0
        for name, path in files:
            start_indices.append(text_count)
            yield Document()
            text_count += 1
            texts = read_file(path, name, self.format, self.encoding, text_column=self.text_column)
            # The output repeats the partition directories in `name`. pyarrow refuses a Parquet
            # dataset that has a column both there and in its files.
            repeated_directories = name.split("/")[:-1] if self.to == "parquet" else []
            for text in add_partition_columns(texts, path, repeated_directories):
                text_count += 1
                yield text


def _is_caused_by_input(error: OSError, files: list[InputFile]) -> bool:
    input_paths = {str(file.path) for file in files}
    return str(error.filename) in input_paths or error.errno == ENAMETOOLONG


def _serialize(writer: catalogue.Writer, document: Document) -> tuple[int, Any]:
    return sum(map(len, document.sentences)), writer.draft(document)


def _count_words(
    results: Iterable[tuple[int, tuple[int, Any]]], word_counts: list[int]
) -> Iterator[Any]:
    """Yield each serialized chunk, and append its number of words to `word_counts`."""
    for _, (word_count, chunk) in results:
        word_counts.append(word_count)
        yield chunk
