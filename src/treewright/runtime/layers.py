"""Which layers a caller keeps, and which a model then predicts."""

from collections.abc import Collection, Sequence

from treewright.document.layers import BASIC_LAYERS, LAYERS, TAG_LAYERS
from treewright.errors import InputError, ModelError
from treewright.plural import many

_KEEPABLE = {layer: (layer,) for layer in LAYERS} | {
    "semantics": ("frames", "semantics"),
    "roles": ("senses", "roles"),
    "tags": TAG_LAYERS,
    "basic": BASIC_LAYERS,
    "all": LAYERS,
}
_GROUPS = {layer: (layer,) for layer in LAYERS} | {
    "heads": ("heads", "deprels"),
    "deprels": ("heads", "deprels"),
    "brackets": ("xpos", "brackets"),
    "deps": (*BASIC_LAYERS, "deps"),
    "frames": (*TAG_LAYERS, "lemmas", "frames"),
    "semantics": (*TAG_LAYERS, "lemmas", "frames", "semantics"),
    "senses": (*TAG_LAYERS, "lemmas", "senses"),
    "roles": (*BASIC_LAYERS, "senses", "roles"),
    "tags": TAG_LAYERS,
    "basic": BASIC_LAYERS,
    "all": LAYERS,
}


def kept_layers(keep: Collection[str]) -> list[str]:
    names = [*many(keep)]
    for name in names:
        if name not in _KEEPABLE:
            raise InputError(f"cannot keep {name!r}; choose from {', '.join(_KEEPABLE)}")
    return sorted({layer for name in names for layer in _KEEPABLE[name]})


def wanted_layers(wanted: Collection[str] | None, offered: Sequence[str]) -> frozenset[str]:
    """By default the basic ones, or all of a model that has no dependency trees."""
    names = [*many(wanted or ("basic" if "heads" in offered else "all"))]
    for name in names:
        if name not in _GROUPS:
            raise InputError(f"there is no layer {name!r}; choose from {', '.join(_GROUPS)}")
        if name in LAYERS and name not in offered:
            raise ModelError(f"this model gives no {name}; it has {', '.join(offered)}")
    return frozenset(layer for name in names for layer in _GROUPS[name] if layer in offered)
