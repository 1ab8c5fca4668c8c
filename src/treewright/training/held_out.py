"""A network that has not seen some of the sentences, and so treats them as new text."""

from collections.abc import Iterable
from dataclasses import replace

from treewright.progress import Reporter
from treewright.runtime.annotator import Annotator
from treewright.tasks import name_of
from treewright.tasks.tags import Tags
from treewright.tasks.task import Sample, Task
from treewright.tasks.trees.graph import GraphParser
from treewright.training.annotating import AnnotatorLesson
from treewright.training.corpus import Corpus
from treewright.training.plan import Plan
from treewright.training.shards import StreamedCorpus
from treewright.training.trainer import fit


def without(plan: Plan, held: Iterable[Sample]) -> Plan:
    hidden = {id(sample.sentence) for sample in held}

    def rest(corpus: Corpus) -> Corpus:
        return Corpus([each for each in corpus.samples if id(each.sentence) not in hidden])

    sources = [source for source in map(rest, plan.sources) if source.samples]
    return replace(
        plan, target=rest(plan.target), sources=sources, dev=Corpus(), streamed=StreamedCorpus()
    )


def judging_tasks(tasks: dict[str, Task]) -> dict[str, Task]:
    """Those that can say how likely an annotation is."""
    parsers = (task for task in tasks.values() if isinstance(task, GraphParser))
    tags = {name: t for name, t in tasks.items() if isinstance(t, Tags) and "upos" in t.layers}
    return {**tags, **{name_of(each): each for each in parsers if "confidence" in each.offers}}


def quick_annotator(
    tasks: dict[str, Task], plan: Plan, effort: float, title: str, seed: int, reporter: Reporter
) -> Annotator:
    """It trains for this share of the usual epochs, and is not exported."""
    lesson = AnnotatorLesson(tasks, plan)
    epochs = max(round(lesson.schedule.epochs * effort), 1)
    lesson.schedule = replace(lesson.schedule, epochs=epochs, checkpoints=1)
    lesson.name = f"{lesson.name} for {title}"
    network = lesson.blueprint.build(lesson.schedule.dropout)
    if fit(lesson, network, seed, reporter):
        raise KeyboardInterrupt
    return lesson.stage(network.for_running())
