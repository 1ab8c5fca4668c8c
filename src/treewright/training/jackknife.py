"""Tags for the training sentences that are as faulty as those of new text will be."""

import numpy as np

from treewright.progress import Reporter
from treewright.tasks.task import Sample
from treewright.training.held_out import quick_annotator, without
from treewright.training.plan import Plan
from treewright.training.syllabus import word_tasks

_FOLDS = 4
_EFFORT = 0.25


def jackknifed(
    samples: list[Sample], layers: set[str], plan: Plan, seed: int, reporter: Reporter
) -> list[Sample]:
    """Copies whose `layers` come from a tagger that has not seen them. They keep their trees."""
    copies = []
    for number, fold in enumerate(np.array_split(range(len(samples)), _FOLDS), 1):
        held = [samples[index] for index in fold]
        shorn = without(plan, held)
        every = word_tasks(shorn)
        tasks = {name: task for name, task in every.items() if layers & {*task.layers}}
        if not (held and tasks):
            copies += held
            continue
        if "lemmas" in tasks:  # they are found from the tags
            tasks = every
        tagged = [Sample(s.without_analysis(("heads", "deprels")), frozenset()) for s, _ in held]
        title = f"fold {number} of {_FOLDS}"
        quick_annotator(tasks, shorn, _EFFORT, title, seed, reporter).annotate(tagged)
        copies += tagged
    return copies
