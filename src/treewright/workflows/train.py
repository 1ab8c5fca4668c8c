"""From treebank files to a scored model."""

from dataclasses import asdict, replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

from treewright.document.layers import kind_of
from treewright.document.marks import MODEL_LABELLED
from treewright.errors import InputError
from treewright.extras import require
from treewright.files import PathLike
from treewright.formats import Treebank
from treewright.formats.lexicon import read_lexicon
from treewright.plural import many
from treewright.progress import Reporter
from treewright.runtime.manifest import AncestorInfo, ModelInfo
from treewright.runtime.model import NEEDS_WORDS, Model
from treewright.runtime.model_file import Contents, StoredStage
from treewright.scoring import METRIC_OF_LAYER
from treewright.tasks import name_of
from treewright.tasks.choice import checked_settings, choose_graph_parser, choose_parsers
from treewright.tasks.parser import Classic, Neural, Parser
from treewright.tasks.trees.classic import ClassicParser
from treewright.training import syllabus
from treewright.training.architectures import get_architecture
from treewright.training.plan import Plan
from treewright.training.shards import StreamedCorpus
from treewright.training.vocabulary import MOST_FEATURES, WordVectors, read_vectors
from treewright.workflows.evaluate import Given, evaluate
from treewright.workflows.plans import (
    Treebanks,
    check_sizes,
    load_segmenter,
    read_corpora,
    starting_point,
)


def train(
    treebank: Treebanks = (),
    *,
    dev: Treebank | None = None,
    sources: Treebanks = (),
    base: Model | PathLike | None = None,
    encoder: PathLike | None = None,
    parser: str | None = None,
    beam: int | None = None,
    learner: str | None = None,
    features: PathLike | None = None,
    delexicalize: bool = False,
    seed: int = 0,
    epochs: int | None = None,
    vectors: PathLike | WordVectors | None = None,
    vocabulary: int = MOST_FEATURES,
    blocks: int | None = None,
    architecture: str | None = None,
    batch_size: int | None = None,
    lexicon: PathLike | None = None,
    segmenter: Model | PathLike | None = None,
    work_directory: PathLike | None = None,
    calibrate: bool = True,
    jobs: int = 1,
    licence: str | None = None,
    encoding: str = "utf-8",
    quiet: bool = False,
) -> Model:
    """Learn every layer that the treebank has. It may be files, folders or documents.

    Each of `sources` is another treebank to learn from. `base` is a model to fine-tune, or a
    pretrained encoder's name or folder. `parser` names one each for dependencies, brackets and
    graphs, with commas. Without `dev`, a large treebank gives up a small part for it.
    At most `vocabulary` words and parts of words learn a vector, which bounds the model's size.
    `architecture` is `fast`, `default` or `large`, and more encoder `blocks` are slower and more
    accurate. `batch_size` is in words. `lexicon` is a file of forms with their lemmas and UPOS.
    `segmenter` is a compact model whose segmenter is used in place of a new one.
    Unless it is to `calibrate`, the model gives no confidence. On Ctrl-C the best model so far is
    returned, with `info["interrupted"]`. With a `work_directory`, a killed run resumes.
    """
    require("train", "training")
    if delexicalize and (base or vectors):
        raise InputError("a delexicalized parser sees no words, so it takes no base or vectors")
    check_sizes(vocabulary, blocks, epochs, batch_size)
    sizes = get_architecture(architecture, has_base=base is not None)
    if vectors and not isinstance(vectors, WordVectors):
        vectors = read_vectors(vectors, encoding)
    # `distill` passes the text that stays on disk as one more part of the treebank.
    parts: list[Any] = [*many(treebank)]
    streamed = parts.pop() if parts and isinstance(parts[-1], StreamedCorpus) else StreamedCorpus()
    target, held_out, others = read_corpora(parts, dev, [*many(sources)], encoding)
    if streamed.shards:
        verified = (*target.checked.samples, *held_out.samples)
        streamed = replace(streamed, excluded=frozenset(each.sentence.letters for each in verified))
        target.files.append(streamed.describe())
    parent, pretrained = starting_point(base, encoder)
    settings = checked_settings(beam, learner, features, encoding)
    plan = Plan(
        target,
        held_out,
        others,
        parent,
        pretrained,
        vectors=vectors if isinstance(vectors, WordVectors) else None,
        delexicalize=delexicalize,
        epochs=epochs,
        parsers=choose_parsers(parser, settings, parent.parsers if parent else {}),
        most_features=vocabulary,
        blocks=blocks,
        graph_parser=choose_graph_parser(parser),
        architecture=sizes,
        batch_size=batch_size,
        lexicon=read_lexicon(lexicon, encoding) if lexicon else None,
        segmenter=load_segmenter(segmenter),
        streamed=streamed,
        work_directory=Path(work_directory) if work_directory else None,
    )
    if plan.work_directory:
        plan.work_directory.mkdir(parents=True, exist_ok=True)
    tasks, parsers, reporter = (
        syllabus.word_tasks(plan),
        syllabus.parser_tasks(plan),
        Reporter(quiet),
    )
    classics = [each for each in parsers if isinstance(each, Classic)]
    if [each.layers for each in parsers] == [["xpos", "brackets"]] and not plan.for_segmenting:
        tasks = {}  # a grammar tags by itself
    tasks |= {name_of(each): each for each in parsers if isinstance(each, Neural)}
    tasks |= syllabus.graph_tasks(plan, parsers)
    can_segment = plan.for_segmenting or plan.segmenter or (parent and parent.segmenter)
    layers = ["sentences", "words"] if can_segment else []
    given = [task.layers for task in tasks.values()] + [each.layers for each in classics]
    layers += dict.fromkeys(chain.from_iterable(given))
    _announce(plan, layers, reporter)
    for each in parsers:
        _announce_trees(each, plan, reporter)

    from treewright.training.calibrating import calibrated  # torch is slow to import
    from treewright.training.stages import train_stages
    from treewright.training.trainer import torch_set_up

    stages, interrupted = train_stages(
        tasks, classics, plan, seed=seed, jobs=jobs, reporter=reporter
    )
    info: ModelInfo = {
        "layers": layers,
        "data": target.files,
        "sources": [file for source in others for file in source.files],
        "dev": held_out.files,
        "base": lineage(plan.base, base),
        "teachers": [],
        "lexicon": plan.lexicon.name if plan.lexicon else None,
        "vectors": plan.vectors.name if plan.vectors else None,
        "scores": {},
        "licence": licence,
        "seed": seed,
        "interrupted": interrupted,
        "trained_with": version("treewright"),
    }
    model = Model(Contents(info, stages), plan.encoder_folder)
    try:
        if held_out.samples:
            info["scores"] = _scores(model, plan)
            reporter.say(f"Development scores: {model.describe_scores()}")
        if calibrate and not interrupted:
            with torch_set_up(jobs, seed):
                calibration = calibrated(model, plan, seed, reporter)
            if calibration:
                model.calibration = calibration
                stages["calibration"] = StoredStage(asdict(calibration), {})
    except KeyboardInterrupt:
        info["interrupted"] = True
    return model


def _announce(plan: Plan, layers: list[str], reporter: Reporter) -> None:
    corpora = [corpus for corpus in (plan.target, *plan.sources) if corpus.samples]
    reporter.say(f"Learning {', '.join(layers)} from {'; '.join(map(str, corpora))}.")
    if plan.streamed.shards:
        reporter.say(
            f"Another {plan.streamed.word_count:,} model-labelled words are read from disk."
        )
    if marked := sum(s.is_model_labelled for corpus in corpora for s, _ in corpus.samples):
        reporter.say(
            f"{marked:,} of the sentences are model-labelled, so nothing is scored on them. Once "
            f"you have checked a sentence, delete its line `# {MODEL_LABELLED} = yes`."
        )
    if plan.base and (lost := [each for each in plan.base.layers if each not in layers]):
        reporter.say(f"The data has no {', '.join(lost)}, so unlike its base the model gives none.")
    if "deps" in plan.target.layers and "deps" not in layers and not plan.delexicalize:
        reporter.say("DEPS is learned only from whole, labelled trees, and with a neural parser.")
    if "words" not in layers and not plan.delexicalize:
        reporter.say(NEEDS_WORDS)
    if plan.dev.samples:
        reporter.say(f"Choosing the best model by {plan.dev}.")
    if plan.target.is_tiny and not (plan.base or plan.encoder or plan.delexicalize):
        reporter.say(
            "With so little data, --base mul usually parses far better. It downloads a "
            "pretrained encoder once, and makes a slower model."
        )


def _announce_trees(parser: Parser, plan: Plan, reporter: Reporter) -> None:
    sentences = [sample.sentence for sample in syllabus.trees(parser, plan)]
    if left_out := sum(not parser.can_learn_from(sentence) for sentence in sentences):
        reporter.say(
            f"The {name_of(parser)} parser learns its arcs from {syllabus.whole_trees(parser)}, "
            f"so not from {left_out:,} of the {len(sentences):,} sentences."
        )
    if (
        isinstance(parser, ClassicParser)
        and "heads" in plan.target.layers
        and (plan.sources or plan.base)
    ):
        reporter.say(f"Sources and a base help the {name_of(parser)} parser only by better tags.")


def lineage(model: Model | None, name: Model | PathLike | None) -> list[AncestorInfo]:
    """A model and those that it has learned from, nearest first, whose licences bind its heirs."""
    if model is None or name is None:
        return []
    called = "a model in memory" if isinstance(name, Model) else Path(name).name
    own: AncestorInfo = {"name": called, "licence": model.info["licence"]}
    return [own, *model.info["base"], *model.info["teachers"]]


def _scores(model: Model, plan: Plan) -> dict[str, float]:
    found: dict[str, float] = {}
    for part in plan.dev.by_kind():
        layers = {*model.layers} & {"words", "sentences", *part.layers}
        gold = part.document()
        if (kind := kind_of(part.layers)) != "dependencies":
            layers &= {kind, "frames"} if kind in layers else set()
        if layers:
            given: Given = "tags" if plan.delexicalize else "text" if "words" in layers else "words"
            scores = evaluate(gold, model, given=given)
            found |= {
                m: round(scores[m].f1, 2)
                for layer, m in METRIC_OF_LAYER.items()
                if layer in layers and m in scores
            }
    return found
