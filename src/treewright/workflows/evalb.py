"""Scoring two bracket files just as EVALB does, under one of its parameter files."""

from dataclasses import replace
from typing import Any

from treewright.document import Sentence
from treewright.document.brackets import Bracket
from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats.brackets import read_trees
from treewright.formats.source import open_source
from treewright.scoring.evalb import Conventions, score_strictly
from treewright.scoring.scores import Evaluation


def evalb(
    gold: PathLike, system: PathLike, parameters: PathLike, encoding: str = "utf-8"
) -> Evaluation:
    conventions = _read_conventions(parameters, encoding)
    ours, theirs = _a_tree_a_line(gold, encoding), _a_tree_a_line(system, encoding)
    while len(theirs) > len(ours) and theirs[-1] is None:
        theirs.pop()
    while len(ours) > len(theirs) and ours[-1] is None:
        ours.pop()
    if not ours or len(ours) != len(theirs):
        raise InputError(f"{gold} has {len(ours):,} lines, and {system} has {len(theirs):,}")
    return score_strictly(ours, theirs, conventions)


def _a_tree_a_line(path: PathLike, encoding: str) -> list[Sentence | None]:
    source, sentences = open_source(path, encoding), []
    for number, line in source.lines():
        if line.count("(") > line.count(")"):
            raise InputError(f"{source.place(number)}: with --evalb, a line holds a whole tree")
        whole = Sentence.from_words([])
        whole.brackets = []
        for part in read_trees(line, source, number):
            size = len(whole)
            whole.brackets += [Bracket(n, a + size, b + size) for n, a, b in part.brackets or ()]
            whole.forms, whole.xpos = whole.forms + part.forms, whole.xpos + part.xpos
        sentences.append(whole or None)
    return sentences


def _read_conventions(path: PathLike, encoding: str) -> Conventions:
    source, result = open_source(path, encoding), Conventions(frozenset(), same_labels={})
    for number, line in source.lines():
        change: dict[str, Any]
        match line.split():
            case ["DELETE_LABEL", label]:
                change = {"deleted": result.deleted | {label}}
            case ["DELETE_LABEL_FOR_LENGTH", label]:
                change = {"unmeasured": result.unmeasured | {label}}
            case ["EQ_LABEL", one, other]:
                change = {"same_labels": _joined(result.same_labels, one, other)}
            case ["EQ_WORD", one, other]:
                change = {"same_words": _joined(result.same_words, one, other)}
            case ["LABELED", "0" | "1" as flag]:
                change = {"is_labelled": flag == "1"}
            case ["CUTOFF_LEN", length] if length.isdecimal() and len(length) < 10:
                change = {"cutoff": int(length)}
            case [name, *_] if name not in ("DEBUG", "MAX_ERROR") and name[0] != "#":
                raise InputError(f"{source.place(number)}: {line.strip()[:60]!r} is no parameter")
            case _:
                change = {}
        result = replace(result, **change)
    return result


def _joined(same: dict[str, str], one: str, other: str) -> dict[str, str]:
    kept, gone = same.get(one, one), same.get(other, other)
    return {name: kept if each == gone else each for name, each in same.items()} | {gone: kept}
