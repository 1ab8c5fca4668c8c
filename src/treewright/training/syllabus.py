"""Which tasks a model learns, and with what labels."""

from dataclasses import replace

from treewright.errors import InputError
from treewright.tasks import GRAPH_TASKS, PARSERS, WORD_TASKS, name_of
from treewright.tasks.graphs.edges import GraphTask
from treewright.tasks.lemmas import Lemmas
from treewright.tasks.parser import Classic, Neural, Parser
from treewright.tasks.task import Sample, Task
from treewright.tasks.trees.classic import ClassicParser
from treewright.tasks.trees.pieces import LONGEST_EXACT
from treewright.training.plan import Plan


def word_tasks(plan: Plan) -> dict[str, Task]:
    if plan.delexicalize:
        return {}
    learned = {name: kind.learn(*_samples(plan)) for name, kind in WORD_TASKS.items()}
    inherited = plan.inherited_tasks
    tasks = {
        name: task.merged(inherited[name]) if name in inherited else task
        for name, task in learned.items()
        if task
    }
    if plan.lexicon:
        if not isinstance(lemmas := tasks.get("lemmas"), Lemmas):
            raise InputError(f"the lexicon {plan.lexicon.name} needs training data with lemmas")
        tasks["lemmas"] = lemmas.with_lexicon(plan.lexicon.entries)
    return tasks


def parser_tasks(plan: Plan) -> list[Parser]:
    samples, others = _samples(plan)
    learned = [(choice, choice.learn(samples, others)) for choice in plan.parsers]
    if plan.delexicalize:
        learned = [(choice, each) for choice, each in learned if each and each.layer == "heads"]
        if not learned or any("upos" not in s.layers for s in samples + others + plan.dev.samples):
            raise InputError("a delexicalized parser needs dependencies, and UPOS in every file")
    for choice, parser in learned:
        if choice.is_named and not parser:
            kind = "dependency" if PARSERS[choice.name].layer == "heads" else "phrase"
            raise InputError(
                f"the data has no {kind} trees for --parser {choice.name} to learn from"
            )
    return [_fitted_to(plan, parser) for _, parser in learned if parser]


def graph_tasks(plan: Plan, parsers: list[Parser]) -> dict[str, Task]:
    """A classic parser's trees come too late for them to read, or to enhance."""
    has_trees = any(
        each.layers == ["heads", "deprels"] and isinstance(each, Neural) for each in parsers
    )
    inherited = plan.inherited_tasks
    tasks: dict[str, Task] = {}
    for layer, kind in GRAPH_TASKS.items():
        # Enhanced labels belong to one language, which a model with no target lacks.
        can_learn = layer != "deps" or (has_trees and plan.target.samples)
        if can_learn and not plan.delexicalize and (task := kind.learn(*_samples(plan))):
            if isinstance(base := inherited.get(layer), GraphTask):
                task = replace(task.merged(base), parser=base.parser)
            paths = task.paths if has_trees else {}
            tasks[layer] = replace(task, parser=plan.graph_parser or task.parser, paths=paths)
    if plan.graph_parser and not tasks:
        raise InputError(f"the data has no graphs for --parser {plan.graph_parser} to learn from")
    return tasks


def _fitted_to(plan: Plan, parser: Parser) -> Parser:
    if parser.needs_whole_trees and not any(
        len(each.sentence) > 1 and parser.can_learn_from(each.sentence)
        for each in trees(parser, plan)
    ):
        raise InputError(
            f"--parser {name_of(parser)} learns from {whole_trees(parser)}, and the data has "
            "none with an arc. The parser `graph` also learns from partial ones."
        )
    if isinstance(parser, ClassicParser):
        return replace(parser, is_lexicalized=not plan.delexicalize)
    base = plan.parent.parsers.get(parser.layer) if plan.parent else None
    return (
        parser.merged(base) if isinstance(parser, Neural) and isinstance(base, Neural) else parser
    )


def trees(parser: Parser, plan: Plan) -> list[Sample]:
    """The sentences from files with trees. A classic parser takes sources' only if it must."""
    own, others = ([s for s in part if parser.layer in s.layers] for part in _samples(plan))
    return own or others if isinstance(parser, Classic) else own + others


def whole_trees(parser: Parser) -> str:
    labelled = ", labelled" if isinstance(parser, ClassicParser) else ""
    return f"whole{labelled} trees of at most {LONGEST_EXACT} words"


def _samples(plan: Plan) -> tuple[list[Sample], list[Sample]]:
    """Those whose labels the model takes, and any others."""
    others = [sample for source in plan.sources for sample in source.samples]
    return (plan.target.samples, others) if plan.target.samples else (others, [])
