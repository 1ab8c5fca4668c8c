"""A model: its stages, and how a batch passes through them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from treewright.algorithms.arrays import Floats
from treewright.document import Document, RawText, Sentence
from treewright.document.layers import BASIC_LAYERS, WORD_LAYERS, layers_in
from treewright.errors import ModelError
from treewright.files import PathLike
from treewright.garbage import without_collection
from treewright.limits import LONGEST_SENTENCE, check_length
from treewright.runtime import model_file
from treewright.runtime.analyser import Analyser, Input, Then
from treewright.runtime.annotator import Annotator
from treewright.runtime.confidence import Calibration
from treewright.runtime.context import SavedContext
from treewright.runtime.divider import Divider
from treewright.runtime.keeping import check_kept_arcs, restore_structures
from treewright.runtime.layers import kept_layers, wanted_layers
from treewright.runtime.manifest import ModelInfo, require_known
from treewright.runtime.model_file import Contents
from treewright.runtime.parser import PARSER_STAGES, load_parser
from treewright.runtime.passages import PASSAGE_SIZE, Passage, cut_passages
from treewright.runtime.segmenter import Segmenter
from treewright.runtime.workers import map_in_order
from treewright.tasks.choice import ParserChoice, check_request
from treewright.tasks.graphs.edges import GraphTask
from treewright.tasks.parser import Parser
from treewright.tasks.task import Request, Sample
from treewright.tasks.trees.kept import TREE_LAYERS
from treewright.tasks.trees.relations import Relations

_NEEDS_TAGS = (
    "this model parses from tags alone. Give it CoNLL-U that has UPOS, with --keep tags "
    "(to evaluate, --given tags)."
)
NEEDS_WORDS = (
    "Brackets and semantic graphs do not show how text is split, so this model takes words: "
    "--from horizontal, vertical or an annotated format. For raw text, train it with CoNLL-U too, "
    "or with a --base."
)
_NOT_CALIBRATED = (
    "this model is not calibrated, so its confidence would be too high. Calibration takes checked "
    "sentences of its language: train on some, or give them as --dev, without --no-calibrate."
)
_STAGE_NAMES = "segmenter", "annotator", "calibration", "mwt_classifier", *PARSER_STAGES.values()
_FROM_WORDS = "Brackets", "Frames", "LF"

Part = tuple[int, Passage | Document]  # the number of an input, and a stretch of it


class Model(Analyser):
    """Text or tokenized documents in, analysed documents out. Safe to share between threads."""

    def __init__(
        self, contents: Contents, encoder_folder: Path | None = None, uses_onnx: bool = False
    ) -> None:
        self.contents, self.encoder_folder, self._uses_onnx = contents, encoder_folder, uses_onnx
        stages = contents.stages
        require_known("stage", stages, _STAGE_NAMES)
        self.context = self._load_pretrained_encoder("annotator")
        self.segmenter = self.annotator = self.calibration = None
        if "segmenter" in stages:
            encoder = self._load_pretrained_encoder("segmenter")
            self.segmenter = Segmenter.load(stages["segmenter"], encoder)
        if "annotator" in stages:
            self.annotator = Annotator.load(stages["annotator"], self.context)
        if "calibration" in stages:
            self.calibration = Calibration.load(stages["calibration"])
        if self.context and self.segmenter and "mwt_classifier" in stages:
            self.segmenter.divider = Divider.load(stages["mwt_classifier"], self.context.pooled)
        tasks = self.annotator.tasks.values() if self.annotator else ()
        self._classics = [
            load_parser(stages[name]) for name in PARSER_STAGES.values() if name in stages
        ]
        parsers = (each for each in (*tasks, *self._classics) if isinstance(each, Parser))
        self.parsers = {parser.layer: parser for parser in parsers}

    def _load_pretrained_encoder(self, stage_name: str) -> SavedContext | None:
        stage = self.contents.stages.get(stage_name)
        if stage is None or "pretrained_encoder" not in stage.settings:
            return None
        return SavedContext(stage, self.encoder_folder, self._uses_onnx)

    def __reduce__(self) -> tuple[type[Model], tuple[Contents, Path | None, bool], dict[str, Any]]:
        arguments = self.contents, self.encoder_folder, self._uses_onnx
        return Model, arguments, {"calibration": self.calibration}

    def __repr__(self) -> str:
        return f"Model({', '.join(self.layers)})"

    @property
    def info(self) -> ModelInfo:
        """The model's layers, data, scores and licence."""
        return self.contents.info

    @property
    def layers(self) -> list[str]:
        return [*self.info["layers"]]

    @property
    def needs_tags(self) -> bool:
        return {*self.layers} <= {"heads", "deprels"}

    @property
    def is_on_gpu(self) -> bool:
        """Whether a pretrained encoder runs there. Asking fetches the encoder."""
        return bool(self.context and self.context.is_on_gpu)

    def only_segmenter(self) -> Model:
        stages = {name: each for name, each in self.contents.stages.items() if name == "segmenter"}
        info = self.info.copy()
        info["layers"] = ["sentences", "words"]
        return Model(Contents(info, stages), self.encoder_folder)

    def with_onnx_encoder(self) -> Model:
        """Return a model for much text, whose pretrained encoder opens slowly and runs fast."""
        return Model(self.contents, self.encoder_folder, uses_onnx=True) if self.context else self

    def with_any_confidence(self) -> Model:
        """If it has no calibration, a copy whose confidence is the heads' own: good for ranking."""
        twin = object.__new__(Model)  # `copy` would go by `__reduce__`, and open everything anew
        vars(twin).update(vars(self), calibration=self.calibration or Calibration())
        return twin

    def describe(self) -> dict[str, Any]:
        """`info`, with what the stages tell: the parsers, any encoder, and `calibrated`."""
        tasks = self.annotator.tasks.values() if self.annotator else ()
        choices = map(ParserChoice.of, self.parsers.values())
        graph_parsers = sorted({task.parser for task in tasks if isinstance(task, GraphTask)})
        return {
            **self.info,
            "encoder": self.context.source.describe() if self.context else None,
            "parsers": [{"name": each.name, **each.settings} for each in choices]
            + [{"name": name} for name in graph_parsers],
            "calibrated": self.calibration is not None,
        }

    def describe_scores(self) -> str:
        """The development scores, and what they were parsed from."""
        usual = "tags" if self.needs_tags else "raw text" if self.segmenter else "words"
        by_start: dict[str, list[str]] = {}
        for metric, score in self.info["scores"].items():
            start = "words" if metric in _FROM_WORDS else usual
            by_start.setdefault(start, []).append(f"{metric} {score:.2f}")
        parts = (f"{', '.join(scores)} (from {start})" for start, scores in by_start.items())
        return "; ".join(parts) or "none"

    def vectors(self, words: Document | Sentence) -> Floats:
        """What the encoder makes of each word in its sentence, as [word, width]."""
        if not self.annotator or self.needs_tags:
            raise ModelError("this model has no encoder that reads words")
        if not isinstance(words, Document | Sentence):
            raise TypeError("vectors are for a Document or a Sentence; parse a text first")
        sentences = words.sentences if isinstance(words, Document) else [words]
        return self.annotator.vectors(sentences)

    def save(self, path: PathLike) -> None:
        model_file.save(self.contents, path)

    def analyse[Result](
        self,
        texts: Iterable[Input],
        keep: Collection[str],
        request: Request,
        jobs: int,
        then: Then[Result],
    ) -> Iterator[tuple[int, Result]]:
        request = request._replace(layers=wanted_layers(request.layers, self.layers))
        check_request(
            request, [each for each in self.parsers.values() if request.wants(each.layers)]
        )
        if request.confidence and not self.calibration:
            raise ModelError(_NOT_CALIBRATED)
        if request.k_best and request.wants(["roles"]):
            raise ModelError(
                "roles are found on the best tree alone, so ask for them or for k-best"
            )
        if jobs > 1 and self.is_on_gpu:
            jobs = 1
        work = partial(self.analyse_batch, keep=kept_layers(keep), request=request, then=then)
        for batch in map_in_order(work, self.split_into_batches(texts), jobs):
            yield from batch

    def split_into_batches(self, texts: Iterable[Input]) -> Iterator[list[Part]]:
        """Cut and gather `texts` into the units of work that `analyse_batch` takes."""
        return _batches(self._parts(texts))

    def _parts(self, texts: Iterable[Input]) -> Iterator[Part]:
        for number, text in enumerate(texts):
            if isinstance(text, str):
                text = RawText([text])
            if isinstance(text, RawText):
                for part in cut_passages(text, self._segment):
                    if text.source_map:
                        stop = part.offset + part.end - part.start
                        source_map = text.source_map.slice_text(part.offset, stop)
                        part = part._replace(source_map=source_map)
                    yield number, part
            elif isinstance(text, Document):
                yield number, text
            else:
                raise TypeError(f"input {number} is a {type(text).__name__}, not a str or Document")

    @without_collection()
    def analyse_batch[Result](
        self, batch: list[Part], keep: list[str], request: Request, then: Then[Result]
    ) -> list[tuple[int, Result]]:
        """Return each part's input index and result. `keep` and `request` are already resolved."""
        passages = [part for _, part in batch if isinstance(part, Passage)]
        segmented = iter(self._segment(passages) if passages else ())
        results, samples = [], []
        for number, part in batch:
            if isinstance(part, Passage):
                document, supplied = next(segmented), frozenset[str]()
            else:
                document, supplied = self._stripped(part, keep, request)
            if self.needs_tags and document.sentences and "upos" not in supplied:
                raise ModelError(_NEEDS_TAGS)
            results.append((number, document))
            samples += [Sample(sentence, supplied) for sentence in document.sentences]
        self._annotate([sample for sample in samples if sample.sentence.forms], request)
        for (_, part), (_, document) in zip(batch, results):
            if request.confidence and self.calibration:
                sentences = [each for each in document.sentences if each.forms]
                self.calibration.mark(sentences, from_text=isinstance(part, Passage))
            if isinstance(part, Passage) and part.source_map:
                part.source_map.remap_document(document)
            if keep and isinstance(part, Document):
                for analysed, original in zip(document.sentences, part.sentences):
                    restore_structures(analysed, original, keep)
        return [(number, then(document)) for number, document in results]

    def _stripped(
        self, document: Document, keep: list[str], request: Request
    ) -> tuple[Document, frozenset[str]]:
        """A copy to analyse, and the layers that it supplies."""
        for sentence in document.sentences:
            check_length(sentence.forms, LONGEST_SENTENCE, "parsing")
        shown = [layer for layer in keep if layer in BASIC_LAYERS]
        sentences = [sentence.without_analysis(shown) for sentence in document.sentences]
        document, supplied = replace(document, sentences=sentences), layers_in(sentences, shown)
        parser = self.parsers.get("heads")
        if supplied & TREE_LAYERS and isinstance(parser, Relations) and request.wants(["heads"]):
            check_kept_arcs(document, parser, request)
        return document, supplied

    def _annotate(self, samples: list[Sample], request: Request) -> None:
        classics = [each for each in self._classics if samples and request.wants([each.layer])]
        if not self.annotator and samples:  # a grammar is then the tagger too
            classics = self._classics
        needed = {*(request.layers or ())}.union(*(each.layers_read for each in classics))
        if self.annotator:
            self.annotator.annotate(samples, request._replace(layers=needed))
        for parser in classics:
            parser.parse(samples, request)
        predicted = {*WORD_LAYERS, *(parser.layer for parser in classics)} & {*self.layers}
        for layer in predicted.difference(request.layers or ()):
            for sentence, supplied in samples:
                if layer not in supplied:  # it was only a means to another
                    sentence.clear(layer)

    def _segment(self, passages: list[Passage]) -> list[Document]:
        if self.segmenter is None:
            raise ModelError(_NEEDS_TAGS if self.needs_tags else NEEDS_WORDS)
        return self.segmenter.segment(passages)


def _batches(parts: Iterable[Part]) -> Iterator[list[Part]]:
    """Gather short parts, so that sentences of one length can share a run of the network."""
    batch, size = [], 0
    for part in parts:
        batch.append(part)
        size += len(part[1].text) + 16  # even empty texts must fill a batch in the end
        if size >= PASSAGE_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
