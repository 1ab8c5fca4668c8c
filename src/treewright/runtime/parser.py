"""A classic parser as a stage of a model. It runs after the annotator, whose tags it reads."""

from dataclasses import replace

from treewright.runtime.manifest import parse_settings, require_known, serialize_settings
from treewright.runtime.model_file import StoredStage
from treewright.tasks import PARSERS, name_of
from treewright.tasks.parser import Classic

PARSER_STAGES = {"heads": "parser", "brackets": "grammar"}


def describe_parser(parser: Classic) -> StoredStage:
    """Convert a fitted parser to plain data."""
    fields = serialize_settings(replace(parser, tables={}))
    del fields["tables"]
    return StoredStage({"name": name_of(parser), "fields": fields}, parser.tables)


def load_parser(stage: StoredStage) -> Classic:
    """Rebuild the parser that `describe_parser` stored."""
    require_known("parser", [stage.settings["name"]], PARSERS)
    kind = PARSERS[stage.settings["name"]]
    if not issubclass(kind, Classic) or not stage.arrays:
        raise ValueError("the parser has no tables")
    return replace(parse_settings(stage.settings["fields"], kind), tables=stage.arrays)
