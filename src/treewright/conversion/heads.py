"""From phrases to dependencies by head rules (Magerman 1995; Collins 1999), and back."""

from importlib.resources import as_file, files
from typing import NamedTuple

from treewright.algorithms.lifting import children_of, lifted, top_down
from treewright.document import BLANK, Sentence, Word
from treewright.document.brackets import Bracket, in_order
from treewright.document.phrases import Phrase
from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats.source import open_source
from treewright.limits import LONGEST_DRAWN, check_length

_PUNCTUATION = {",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP", "PUNCT"}


class Rule(NamedTuple):
    from_right: bool
    wanted: frozenset[str]


HeadRules = dict[str, list[Rule]]


def read_head_rules(path: PathLike | None, encoding: str = "utf-8") -> HeadRules:
    if path is None:
        with as_file(files(__package__) / "english.heads") as built_in:
            return read_head_rules(built_in)
    source = open_source(path, encoding)
    rules: HeadRules = {}
    for number, line in source.lines():
        match line.split():
            case [first, *_] if first.startswith("#"):
                pass
            case [label, "left" | "right" as side, *wanted] if "".join(line.split()).isprintable():
                rules.setdefault(label, []).append(Rule(side == "right", frozenset(wanted)))
            case [_, *_]:
                raise InputError(
                    f"{source.place(number)}: a rule is a label, left or right, and the labels "
                    "to find, as in: NP right NN NNS"
                )
    if not rules:
        raise InputError(f"{path} has no head rules")
    return rules


def add_dependencies(sentence: Sentence, rules: HeadRules) -> None:
    """Each phrase's other children depend on its head child, as `dep` or `punct`."""
    top = Phrase.top_of(sentence)
    sentence.heads = [0] * len(sentence)
    found: dict[Phrase, int] = {}
    for phrase in reversed([*top.walk()]):
        labels = [c.xpos or BLANK if isinstance(c, Word) else c.label for c in phrase.children]
        ids = [c.id if isinstance(c, Word) else found[c] for c in phrase.children]
        head = found[phrase] = ids[_head_child(labels, rules.get(phrase.label, rules.get("*", [])))]
        for other in ids:
            sentence.heads[other - 1] = head if other != head else 0
    sentence.deprels = [
        "root" if not head else "punct" if tag in _PUNCTUATION else "dep"
        for head, tag in zip(sentence.heads, sentence.xpos)
    ]


def add_brackets(sentence: Sentence) -> None:
    """A phrase for each word that has dependents, named by its UPOS. Crossing arcs are lifted."""
    check_length(sentence.forms, LONGEST_DRAWN, "converting to brackets")
    heads = lifted([head - 1 if head else word for word, head in enumerate(sentence.heads)])
    children, spans = children_of(heads), [(word, word + 1) for word in range(len(heads))]
    order = top_down(heads, children)
    for word in reversed(order):
        below = [spans[each] for each in (word, *children[word])]
        spans[word] = min(below)[0], max(below)[1]
    labels = ["XP" if tag == BLANK else tag + "P" for tag in sentence.upos]
    sentence.brackets = in_order(Bracket(labels[w], *spans[w]) for w in order if children[w])


def _head_child(labels: list[str], rules: list[Rule]) -> int:
    """Where no rule finds one, it is the first from its side that is not punctuation."""
    from_right = bool(rules) and rules[0].from_right
    last_resorts = (
        Rule(from_right, frozenset(labels) - _PUNCTUATION),
        Rule(from_right, frozenset(labels)),
    )
    return next(
        index
        for rule in (*rules, *last_resorts)
        for index in range(len(labels))[:: -1 if rule.from_right else 1]
        if labels[index] in rule.wanted
    )
