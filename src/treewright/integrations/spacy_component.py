"""The spaCy pipeline component: batching, error handling and serialization."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any, Self

from spacy.tokens import Doc

from treewright.errors import InputError
from treewright.files import PathLike
from treewright.integrations.spacy_docs import to_spacy
from treewright.runtime.loading import load, locate
from treewright.runtime.model import Model

type ErrorHandler = Callable[[str, Any, list[Doc], Exception], Any]

_MODEL_FILE_NAME = "treewright.model"
_SETTINGS_FILE_NAME = "settings.json"


class Component:
    """Gives a new `Doc` for each, since the words are the model's own."""

    def __init__(
        self, name: str, model: str, encoder: str | None, error_handler: ErrorHandler
    ) -> None:
        self.name, self._error_handler = name, error_handler
        self._model_name: PathLike = model
        self._encoder_directory = str(Path(encoder).absolute()) if encoder else None
        # `spacy.load` creates the component before `from_disk` supplies the saved model, so a
        # missing file is an error only when the component is used.
        self._model = load(model, encoder=encoder) if locate(model).is_file() else None

    @property
    def model(self) -> Model:
        if self._model is None:
            self._model = load(self._model_name, encoder=self._encoder_directory)
        return self._model

    def __call__(self, doc: Doc) -> Doc:
        [parsed] = self._parse_batch([doc])
        return parsed

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        """Parse in batches. Only the documents that fail go to the error handler."""
        for batch in batched(docs, batch_size):
            try:
                parsed = self._parse_batch(batch)
            except Exception:
                yield from self._parse_singly(batch)
            else:
                yield from parsed

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        """Called by `Language.set_error_handler`."""
        self._error_handler = error_handler

    def get_error_handler(self) -> ErrorHandler:
        """Return the function that receives the documents that could not be parsed."""
        return self._error_handler

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Save a copy of the model, unless it is bundled, and the encoder's absolute path."""
        directory = Path(path)
        directory.mkdir(parents=True, exist_ok=True)
        is_bundled = locate(self._model_name) != Path(self._model_name)
        if not is_bundled:
            self.model.save(directory / _MODEL_FILE_NAME)
        settings = {"has_model": not is_bundled, "encoder": self._encoder_directory}
        (directory / _SETTINGS_FILE_NAME).write_text(json.dumps(settings), "utf-8")

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_disk` saved. A pipeline that has no saved files uses its config alone."""
        settings_path = Path(path, _SETTINGS_FILE_NAME)
        if settings_path.exists():
            settings = json.loads(settings_path.read_bytes())
            if self._encoder_directory and not Path(self._encoder_directory).is_dir():
                self._encoder_directory, self._model = settings["encoder"], None
            if settings["has_model"]:
                self._model_name, self._model = Path(path, _MODEL_FILE_NAME).absolute(), None
        self._model = self.model  # loads it now, so that `spacy.load` reports any error
        return self

    def _parse_singly(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        for doc in docs:
            try:
                parsed = self(doc)
            except Exception as error:
                self._error_handler(self.name, self, [doc], error)
            else:
                yield parsed

    def _parse_batch(self, docs: Sequence[Doc]) -> list[Doc]:
        if any(doc.spans or doc.ents for doc in docs):
            raise InputError("treewright finds the words anew; add it with first=True")
        results = []
        for document, given in zip(self.model.pipe(doc.text for doc in docs), docs):
            doc = to_spacy(document, given.vocab)
            doc.user_data, doc.cats, doc._context = given.user_data, given.cats, given._context
            results.append(doc)
        return results
