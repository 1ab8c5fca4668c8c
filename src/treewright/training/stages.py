"""Training a model's stages, one after another."""

from treewright.networks.trainable import TrainableNetwork
from treewright.progress import Reporter
from treewright.runtime.model_file import StoredStage
from treewright.runtime.parser import PARSER_STAGES, describe_parser
from treewright.tasks import name_of
from treewright.tasks.parser import Classic
from treewright.tasks.task import Sample, Task
from treewright.training.annotating import AnnotatorLesson
from treewright.training.dividing import learn_divider
from treewright.training.export import export
from treewright.training.jackknife import jackknifed
from treewright.training.plan import Plan
from treewright.training.segmenting import SegmenterLesson
from treewright.training.syllabus import trees
from treewright.training.trainer import fit, torch_set_up


def train_stages(
    tasks: dict[str, Task],
    classics: list[Classic],
    plan: Plan,
    *,
    seed: int,
    jobs: int,
    reporter: Reporter,
) -> tuple[dict[str, StoredStage], bool]:
    """The stages, and whether Ctrl-C cut the last one short. Before that, it leaves no model."""
    lessons: dict[str, SegmenterLesson | AnnotatorLesson] = {}
    if for_segmenting := plan.for_segmenting:
        lessons["segmenter"] = SegmenterLesson(for_segmenting)
    if tasks:
        lessons["annotator"] = AnnotatorLesson(tasks, plan)
    stages: dict[str, StoredStage] = {}
    interrupted = False
    with torch_set_up(jobs, seed):
        # All are built first, so that an encoder that does not load wastes no training.
        networks = [each.blueprint.build(each.schedule.dropout) for each in lessons.values()]
        for (name, lesson), network in zip(lessons.items(), networks):
            interrupted = fit(
                lesson, network, seed, reporter, plan.get_work_path(f"{name}-{seed}.checkpoint")
            )
            is_last = len(stages) + 1 == len(lessons) and not classics
            if interrupted and not is_last:
                reporter.say("Interrupted before the parser began, so there is no model to keep.")
                raise KeyboardInterrupt
            if not interrupted:
                try:
                    stages[name] = _store(lesson, network)
                except KeyboardInterrupt:
                    if not is_last:
                        raise
                    interrupted = True
            if interrupted:
                reporter.say("Interrupted: keeping the best model so far. Ctrl-C again drops it.")
                stages[name] = _store(lesson, network)
        for classic in classics:
            fitted = _fit_classic(classic, plan, seed, reporter)
            stages[PARSER_STAGES[classic.layer]] = describe_parser(fitted)
        first, context = (
            lessons.get("segmenter"),
            networks[-1].pretrained_encoder if networks else None,
        )
        if isinstance(first, SegmenterLesson) and for_segmenting and context and not interrupted:
            try:
                if divider := learn_divider(for_segmenting, first.task, context.run_pooled):
                    stages["mwt_classifier"] = divider.describe()
            except KeyboardInterrupt:
                interrupted = True
    if (donor := plan.segmenter or plan.base) and donor.segmenter and not for_segmenting:
        stages["segmenter"] = donor.contents.stages["segmenter"]
    return stages, interrupted


def _fit_classic(parser: Classic, plan: Plan, seed: int, reporter: Reporter) -> Classic:
    samples = [sample for sample in trees(parser, plan) if parser.can_learn_from(sample.sentence)]
    if parser.layers_read:
        samples = jackknifed(samples, parser.layers_read, plan, seed, reporter)
    if plan.delexicalize:  # its input may have UPOS alone
        bare = "upos", "heads", "deprels"
        samples += [Sample(s.without_analysis(bare), has) for s, has in samples if "feats" in has]
    reporter.say(f"Fitting the {name_of(parser)} parser.")
    with reporter.stage("parser"):
        return parser.fit(samples, seed, reporter.advance)


def _store(lesson: SegmenterLesson | AnnotatorLesson, network: TrainableNetwork) -> StoredStage:
    if isinstance(lesson, SegmenterLesson):
        lesson.tune_sentence_bias(network.for_running())
    exported = export(network, lesson.rehearse)
    described = lesson.stage(network.for_running()).describe()
    return StoredStage(exported.settings | described.settings, exported.arrays | described.arrays)
