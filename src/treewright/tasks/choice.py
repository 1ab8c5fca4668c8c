"""What a user asks of the parsers: which to train and how, and what they are to give."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple, Self

from treewright.errors import InputError, ModelError
from treewright.files import PathLike
from treewright.formats.source import open_source
from treewright.tasks import DEFAULT_PARSERS, PARSERS, name_of
from treewright.tasks.graphs.edges import GRAPH_PARSERS
from treewright.tasks.parser import Parser
from treewright.tasks.task import Request, Sample
from treewright.tasks.trees.feature_model import read_features
from treewright.tasks.trees.malt import LEARNERS
from treewright.tasks.trees.transition import WIDEST_BEAM

MOST_TREES = 1000
_SETTINGS = "beam", "learner", "features"
_OFFERS = {
    "k_best": "k-best trees",
    "derivations": "derivations",
    "confidence": "confidences of arcs",
    "keep": "trees around kept heads and relations",
}


class ParserChoice(NamedTuple):
    name: str
    settings: dict[str, Any]  # fields of the parser
    is_named: bool = False  # by the user

    @classmethod
    def of(cls, parser: Parser) -> Self:
        known = [setting for setting in _SETTINGS if hasattr(parser, setting)]
        return cls(name_of(parser), {setting: getattr(parser, setting) for setting in known})

    def learn(self, samples: Sequence[Sample], sources: Sequence[Sample]) -> Parser | None:
        parser = PARSERS[self.name].learn(samples, sources)
        return replace(parser, **self.settings) if parser else None


def choose_parsers(
    names: str | None, settings: dict[str, Any], base: Mapping[str, Parser]
) -> list[ParserChoice]:
    """One for each kind of tree. A base model's parsers are the defaults, with their settings."""
    choices = {
        layer: ParserChoice.of(base[layer]) if layer in base else ParserChoice(name, {})
        for layer, name in DEFAULT_PARSERS.items()
    }
    for name in filter(PARSERS.__contains__, _known(names)):
        usual = choices[layer := PARSERS[name].layer]
        if usual.is_named:
            raise InputError(f"{usual.name} and {name} make the same kind of tree; choose one")
        choices[layer] = ParserChoice(name, usual.settings if name == usual.name else {}, True)
    chosen = choices["heads"]
    for setting in settings:
        able = [name for name, kind in PARSERS.items() if setting in (f.name for f in fields(kind))]
        if chosen.name not in able:
            raise InputError(
                f"--{setting} is for --parser {', '.join(able)}, not {names or chosen.name}"
            )
    # Another learner wants other features.
    is_same = settings.get("learner") in (None, chosen.settings.get("learner"))
    choices["heads"] = chosen._replace(settings=(chosen.settings if is_same else {}) | settings)
    return [*choices.values()]


def choose_graph_parser(names: str | None) -> str | None:
    """The one that the user names, for every layer that is a graph."""
    named = [name for name in _known(names) if name in GRAPH_PARSERS]
    if named[1:]:
        raise InputError(f"{named[0]} and {named[1]} both make graphs; choose one")
    return named[0] if named else None


def _known(names: str | None) -> list[str]:
    listed = [] if names is None else names.replace(",", " ").split() or [names]
    known = [*PARSERS, *GRAPH_PARSERS]
    for name in listed:
        if name not in known:
            raise InputError(f"there is no parser {name!r}; choose from {', '.join(known)}")
    return listed


def checked_settings(
    beam: int | None, learner: str | None, features: PathLike | None, encoding: str
) -> dict[str, Any]:
    """Those that are given."""
    if beam is not None and not 1 <= beam <= WIDEST_BEAM:
        raise InputError(f"the beam is {beam}, where a width from 1 to {WIDEST_BEAM} belongs")
    if learner is not None and learner not in LEARNERS:
        raise InputError(f"there is no learner {learner!r}; choose from {', '.join(LEARNERS)}")
    model = None
    if features is not None:
        lines = (line for _, line in open_source(features, encoding).lines())
        model = read_features(lines, str(features))
    return {name: each for name, each in zip(_SETTINGS, (beam, learner, model)) if each is not None}


def check_request(request: Request, parsers: Collection[Parser]) -> None:
    if request.k_best is not None and not 1 <= request.k_best <= MOST_TREES:
        raise InputError(f"k-best is {request.k_best}, where 1 to {MOST_TREES:,} belongs")
    if request.k_best and request.confidence:
        raise InputError("confidence is for the best tree alone, so ask for it or for k-best")
    for name in "k_best", "derivations":
        if getattr(request, name):
            require_offer(name, parsers)
    if request.confidence and not request.wants(["heads", "upos"]):
        raise InputError("confidence is for heads and UPOS, and neither is being predicted")
    if request.confidence and request.wants(["heads"]):
        require_offer("confidence", parsers)


def require_offer(name: str, parsers: Collection[Parser]) -> None:
    if not any(name in parser.offers for parser in parsers):
        able = ", ".join(each for each, kind in PARSERS.items() if name in kind.offers)
        running = " and ".join(map(name_of, parsers)) or "none"
        raise ModelError(f"{_OFFERS[name]} come from the parsers {able}; this model has {running}")
