"""The ways to run text through a model, or through anything that stands in for one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from treewright.document import Document, RawText
from treewright.tasks.task import Request

Input = str | Document | RawText
type Then[Result] = Callable[[Document], Result]


class Analyser(ABC):
    @property
    @abstractmethod
    def layers(self) -> list[str]:
        """Those that it can give."""

    def __call__(self, text: Input, *, keep: Collection[str] = (), **request: Any) -> Document:
        """Analyse a text, or a copy of a document, whose sentences and tokens stay as they are.

        The layers named in `keep` stay too, and inform the others. `layers` names those to predict.
        `k_best=N` also gives each sentence its N best trees, `derivations=True` a transition
        parser's steps, and `confidence=True` the probability that each arc and tag is right.
        """
        [document] = self.pipe([text], keep=keep, **request)
        return document

    def pipe(
        self, texts: Iterable[Input], *, keep: Collection[str] = (), jobs: int = 1, **request: Any
    ) -> Iterator[Document]:
        """A document for each input: lazy, batched and in order, on `jobs` cores."""
        _validate_texts(texts)
        results = self.analyse(texts, keep, Request(**request), jobs, _unchanged)
        groups = groupby(results, key=itemgetter(0))
        return (Document.join(part for _, part in parts) for _, parts in groups)

    def stream(
        self, texts: Iterable[Input], *, keep: Collection[str] = (), jobs: int = 1, **request: Any
    ) -> Iterator[Document]:
        """Like `pipe`, but a long text comes out in parts, so that memory stays flat."""
        return self.map(_unchanged, texts, keep=keep, jobs=jobs, **request)

    def map[Result](
        self,
        function: Then[Result],
        texts: Iterable[Input],
        *,
        keep: Collection[str] = (),
        jobs: int = 1,
        **request: Any,
    ) -> Iterator[Result]:
        """A function of each part that `stream` gives. It runs in the workers, which then need
        not send whole documents back."""
        _validate_texts(texts)
        results = self.analyse(texts, keep, Request(**request), jobs, function)
        return (result for _, result in results)

    @abstractmethod
    def analyse[Result](
        self,
        texts: Iterable[Input],
        keep: Collection[str],
        request: Request,
        jobs: int,
        then: Then[Result],
    ) -> Iterator[tuple[int, Result]]:
        """For each part of each input: the input's number, and `then` of the analysed part."""


def _validate_texts(texts: object) -> None:
    """Raise `TypeError` for an object whose iteration yields something other than its texts."""
    type_name = type(texts).__name__
    if isinstance(texts, Input):
        raise TypeError("pipe takes many texts; for one, call the model itself")
    if isinstance(texts, bytes | bytearray):
        raise TypeError(f"texts must be an iterable of strings, got {type_name}; decode it")
    if isinstance(texts, Mapping):
        raise TypeError(
            f"texts is a {type_name}, which iterates over its keys; pass its values, "
            "or for a dict of columns use treewright.TableParser"
        )
    # pandas, Polars, Arrow, Dask and Spark tables have the first; Hugging Face's have the second.
    if hasattr(type(texts), "columns") or hasattr(type(texts), "column_names"):
        raise TypeError(
            f"texts is a table ({type_name}); pass the strings of its text column, "
            "as in table['text'], or use treewright.TableParser"
        )


def _unchanged(document: Document) -> Document:
    return document
