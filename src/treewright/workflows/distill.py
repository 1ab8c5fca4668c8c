"""Teachers label raw text, and a compact student learns from it."""

import inspect
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import nullcontext
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from treewright.document import NO_HEAD, Document, Sentence
from treewright.document.layout import lay_out
from treewright.errors import InputError, ModelError
from treewright.extras import require
from treewright.files import PathLike
from treewright.formats import Treebank
from treewright.formats.lexicon import read_lexicon
from treewright.plural import many
from treewright.progress import Reporter
from treewright.runtime.loading import as_model
from treewright.runtime.model import Model
from treewright.tasks import PARSERS
from treewright.tasks.choice import (
    ParserChoice,
    checked_settings,
    choose_graph_parser,
    choose_parsers,
)
from treewright.tasks.parser import Classic
from treewright.tasks.task import Sample
from treewright.training.architectures import get_architecture
from treewright.training.corpus import Corpus
from treewright.training.shards import Shard, StreamedCorpus, read_sentences
from treewright.training.splits import find_splits, training_files
from treewright.training.vocabulary import MOST_VECTORS, WordVectors, read_vectors
from treewright.workflows.labelling import Texts, model_labelled, read_texts
from treewright.workflows.plans import Treebanks, check_sizes, load_segmenter
from treewright.workflows.teachers import Teachers
from treewright.workflows.train import lineage, train

Models = Model | PathLike | Iterable[Model | PathLike]

FROM_TEACHER = "teacher"  # in place of a file of vectors
_LABELLED_TEXT_NAME = "model-labelled text"
_MAX_WORDS_IN_MEMORY = 250_000


def distill(
    texts: Texts,
    teachers: Models,
    *,
    gold: Treebanks = (),
    layers: Collection[str] = (),
    min_confidence: float = 0.0,
    agreement: int = 1,
    vectors: PathLike | None = None,
    work_directory: PathLike | None = None,
    format: str | None = None,
    encoder: PathLike | None = None,
    jobs: int = 1,
    encoding: str = "utf-8",
    text_column: str = "text",
    quiet: bool = False,
    **training: Any,
) -> Model:
    """A compact model, trained on `gold` and on what `label` gives. Other options are `train`'s.

    `vectors` is a file, or "teacher" for the first teacher's view of each word. The labelled text
    stays on disk. If that is in a `work_directory`, the same call resumes a killed run.
    """
    require("train", "distillation")
    named, gold = _listed(teachers), [*many(gold)]
    models = [as_model(each, encoder) for each in named]
    training["sources"] = [*many(training.get("sources"))]
    parsers = _validate_training_options(gold, training, encoding)
    can_stream = not any(issubclass(PARSERS[parser.name], Classic) for parser in parsers)
    given = read_vectors(vectors, encoding) if vectors and vectors != FROM_TEACHER else None
    reporter = Reporter(quiet)
    labeller = _prepare_teachers(models, layers, min_confidence, agreement, reporter)
    if training.get("lexicon") and not gold and "lemmas" not in labeller.layers:
        raise InputError("a lexicon needs lemmas to learn from, in gold or among the layers")
    inputs = read_texts(texts, format, encoding, text_column)
    with (
        nullcontext(work_directory)
        if work_directory
        else TemporaryDirectory(prefix="treewright-", ignore_cleanup_errors=True)
    ) as directory:
        written = labeller.write_shards(inputs, Path(directory, "shards"), jobs)
        counted = reporter.counted("labelled", written, attrgetter("word_count"))
        shards = [shard for shard in counted if shard.word_count]
        word_count = sum(shard.word_count for shard in shards)
        _report_labelled(labeller, word_count, sum(shard.arc_count for shard in shards), reporter)
        sample, streamed = _split_shards(shards, jobs, can_stream)
        if vectors == FROM_TEACHER:
            given = _vectors_of(labeller.first, sample)
        parts: list[Any] = [*gold, sample, streamed]
        student = train(
            parts,
            vectors=given,
            work_directory=directory,
            jobs=jobs,
            encoding=encoding,
            quiet=quiet,
            **training,
        )
    student.info["teachers"] = [each for pair in zip(models, named) for each in lineage(*pair)]
    return student


def label(
    texts: Texts,
    teachers: Models,
    *,
    layers: Collection[str] = (),
    min_confidence: float = 0.0,
    agreement: int = 1,
    format: str | None = None,
    encoder: PathLike | None = None,
    jobs: int = 1,
    encoding: str = "utf-8",
    text_column: str = "text",
    quiet: bool = False,
) -> Document:
    """The texts, model-labelled with `layers`. Several teachers vote.

    An arc or a tag is left blank if the first teacher gives it less than `min_confidence`, or if
    fewer than `agreement` teachers give it.
    """
    models = [as_model(each, encoder) for each in _listed(teachers)]
    reporter = Reporter(quiet)
    labeller = _prepare_teachers(models, layers, min_confidence, agreement, reporter)
    parts = labeller.label(read_texts(texts, format, encoding, text_column), jobs)
    document = lay_out(model_labelled(reporter.counted("labelled", parts)))
    document.name = _LABELLED_TEXT_NAME
    heads = [head for sentence in document.sentences for head in sentence.heads]
    _report_labelled(labeller, len(heads), len(heads) - heads.count(NO_HEAD), reporter)
    return document


def _prepare_teachers(
    models: list[Model],
    layers: Collection[str],
    min_confidence: float,
    agreement: int,
    reporter: Reporter,
) -> Teachers:
    teachers = Teachers.from_models(models, layers, min_confidence, agreement)
    if min_confidence and not models[0].calibration:
        reporter.say("The teacher is not calibrated, so it is right less often than it is sure.")
    return teachers


def _report_labelled(
    teachers: Teachers, word_count: int, arc_count: int, reporter: Reporter
) -> None:
    if not word_count:
        raise InputError("the text has no sentences")
    if "heads" in teachers.layers:
        reporter.say(f"Labelled {word_count:,} words, and kept the arcs of {arc_count:,}.")
        if not arc_count:
            raise InputError("no arc is left to learn from; ask for less confidence or agreement")


def _split_shards(
    shards: list[Shard], jobs: int, can_stream: bool
) -> tuple[Document, StreamedCorpus]:
    """An even sample is read into memory, to learn the labels and lexicons from."""
    word_count = sum(shard.word_count for shard in shards)
    stride = word_count // _MAX_WORDS_IN_MEMORY + 1 if can_stream else 1
    document = lay_out(each for shard in shards[::stride] for each in read_sentences(shard.path))
    document.name = _LABELLED_TEXT_NAME
    others = [shard for index, shard in enumerate(shards) if index % stride]
    return document, StreamedCorpus(others, jobs)


def _validate_training_options(
    gold: list[Treebank], training: dict[str, Any], encoding: str
) -> list[ParserChoice]:
    """Labelling may take hours, so they are checked before it. Returns the chosen parsers."""
    inspect.signature(train).bind(**training)
    check_sizes(*map(training.get, ("vocabulary", "blocks", "epochs", "batch_size")))
    get_architecture(training.get("architecture"), has_base=training.get("base") is not None)
    load_segmenter(training.get("segmenter"))
    if training.get("lexicon"):
        read_lexicon(training["lexicon"], encoding)
    beam, learner, features = map(training.get, ("beam", "learner", "features"))
    settings = checked_settings(beam, learner, features, encoding)
    base = as_model(training["base"]) if training.get("base") is not None else None
    parsers = choose_parsers(training.get("parser"), settings, base.parsers if base else {})
    choose_graph_parser(training.get("parser"))
    files = find_splits(gold, training.get("dev"))
    sources = (training_files(source, files.dev) for source in training["sources"])
    Corpus.read(*files, *sources, encoding=encoding)
    if base and base.context:
        raise InputError("a student is compact, and so must its base be. Make that one a teacher.")
    return parsers


def _listed(teachers: Models) -> list[Model | PathLike]:
    listed = [*many(teachers)]
    if not listed:
        raise InputError("distillation takes at least one teacher")
    return listed


def _vectors_of(teacher: Model, document: Document) -> WordVectors:
    """Each word is shown alone, since its context would give its label away."""
    if not teacher.annotator:
        raise ModelError("the teacher has no network to take vectors from")
    counts = Counter(form for sentence in document.sentences for form in sentence.forms)
    forms = [form for form, _ in counts.most_common(MOST_VECTORS)]
    samples = [Sample(Sentence.from_words([form]), frozenset()) for form in forms]
    table, rows = teacher.annotator.embed(samples)
    return WordVectors.of(forms, table[rows], "the teacher's")
