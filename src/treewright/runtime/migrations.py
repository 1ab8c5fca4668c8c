"""Upgrading the contents of older model files. No other module knows their names or defaults."""

import base64
import re
from typing import Any

from treewright.algorithms.arrays import Array
from treewright.spelling.hashed_set import hash_string, pack_hashes

Settings = dict[str, Any]
Stage = tuple[Settings, dict[str, Array]]

_V1_AFFIXES = {"segmenter": [2, 4, 0], "annotator": [4, 5, 6]}
_V1_HEAD_SIZES = {"arc_rank": 96, "initial_arc_rank": 48, "action_hidden_size": 128}
_V1_TOWER_ATTENTION_HEADS = 8
_V1_ADAPTER_RANK = 16
_V1_TASK_FIELDS = {
    "single": "unique_roles",
    "sees_words": "is_lexicalized",
    "chains": "unary_chains",
    "own_labels": "self_loop_labels",
}
# Components of the dotted names of weights and graphs.
_V1_MODULES = {
    "boundaries": "segmentation",
    "mix": "linear",
    "project": "projection",
    "chooser": "transition_scorer",
    "moves": "action_mlp",
    "slots": "slot_projection",
    "pointers": "position_classifier",
    "context": "pretrained_encoder",
}
_V1_ARRAYS = {
    "weights/embeddings.table.weight": "embeddings/floats",
    "joins/contexts": "join_counts/contexts",
    "joins/states": "join_counts/count_buckets",
    "divisions/contexts": "split_counts/contexts",
    "divisions/states": "split_counts/count_buckets",
}


def upgrade_v1(info: Settings, stages: dict[str, Stage]) -> tuple[Settings, dict[str, Stage]]:
    """Return a format 1 model's info and stages in format 2. The weights keep their precision."""
    upgraded = {}
    for name, (settings, arrays) in stages.items():
        if name in _V1_AFFIXES:
            upgraded[name] = _upgrade_network_stage(name, settings, arrays)
        elif name == "divider":
            upgraded["mwt_classifier"] = _rename(settings, {"verdicts": "known_labels"}), arrays
        elif name == "calibration":
            upgraded[name] = settings, arrays
        else:  # a statistical parser
            fields = _rename(settings["fields"], _V1_TASK_FIELDS)
            tables = _rename(arrays, {"uses": "symbol_counts"})
            upgraded[name] = {"name": settings["name"], "fields": fields}, tables
    return {"teachers": [], "lexicon": None} | info, upgraded


def _upgrade_network_stage(name: str, settings: Settings, arrays: dict[str, Array]) -> Stage:
    arrays = {_upgrade_array_name(key): array for key, array in arrays.items()}
    encoder = settings["encoder"]
    hidden_size = encoder["width"]
    towers = {
        tower: _build_encoder_settings(hidden_size, [1] * depth, _V1_TOWER_ATTENTION_HEADS)
        for tower, depth in _count_tower_blocks(arrays).items()
    }
    upgraded: Settings = {
        "network": {
            "affixes": _V1_AFFIXES[name],
            "encoder": _build_encoder_settings(
                hidden_size, encoder["dilations"], encoder["attention_heads"]
            ),
            "towers": towers,
            "head_sizes": _V1_HEAD_SIZES,
        }
    }
    if "context" in settings:
        upgraded["pretrained_encoder"] = {"adapter_rank": _V1_ADAPTER_RANK} | settings["context"]
    if name == "annotator":
        tasks = settings["tasks"].items()
        upgraded["tasks"] = {task: _upgrade_task(task, fields) for task, fields in tasks}
    else:
        mwt_rules = _rename(settings["rewrites"], {"seen": "lexicon"})
        stems = pack_hashes(map(hash_string, mwt_rules["stems"]))
        upgraded["task"] = {
            "unspaced_scripts": settings["unspaced_scripts"],
            "spaces_in_tokens": settings["spaces_in_tokens"],
            "mwt_rules": mwt_rules | {"stems": base64.b64encode(stems).decode()},
        }
    return upgraded, arrays


def _upgrade_array_name(name: str) -> str:
    if name in _V1_ARRAYS:
        return _V1_ARRAYS[name]
    group, separator, path = name.partition("/")
    # The names inside a pretrained transformer are its library's.
    own_path, marker, library_path = path.partition(".transformer.")
    components = [_V1_MODULES.get(component, component) for component in own_path.split(".")]
    return group + separator + ".".join(components) + marker + library_path


def _count_tower_blocks(arrays: dict[str, Array]) -> dict[str, int]:
    depths: dict[str, int] = {}
    for name in arrays:
        if match := re.match(r"weights/towers\.([^.]+)\.convolutions\.(\d+)\.", name):
            depths[match[1]] = max(depths.get(match[1], 0), int(match[2]) + 1)
    return depths


def _build_encoder_settings(hidden_size: int, dilations: list[int], head_count: int) -> Settings:
    return {
        "hidden_size": hidden_size,
        "dilations": dilations,
        "attention_heads": head_count,
        "attention_blocks": list(range(len(dilations))) if head_count else [],
    }


def _upgrade_task(name: str, fields: Settings) -> Settings:
    fields = _rename(fields, _V1_TASK_FIELDS)
    if name == "deps":
        fields["markers"] = _rename(fields["markers"], {"spellings": "marker_overrides"})
    if name == "lemmas":  # its rules did not record the letters that they remove
        fields["removed_affixes"] = [None] * len(fields["rules"])
    return fields


def _rename[Value](mapping: dict[str, Value], new_keys: dict[str, str]) -> dict[str, Value]:
    return {new_keys.get(key, key): value for key, value in mapping.items()}
