"""A learning curve."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from treewright.errors import InputError
from treewright.files import PathLike, replacing

_KINDS = ("png", "svg", "pdf")


def picture_kind(path: PathLike) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _KINDS:
        raise InputError(f"{path}: a picture's name must end in one of .{', .'.join(_KINDS)}")
    return kind


def draw_curve(
    sizes: Sequence[float], scores: Mapping[str, Sequence[tuple[float, float]]], path: PathLike
) -> None:
    """For each metric, a mean and a margin at each number of training sentences."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for metric, points in scores.items():
        [line] = axes.plot(sizes, [mean for mean, _ in points], marker="o", label=metric)
        lows = [max(mean - margin, 0) for mean, margin in points]
        highs = [min(mean + margin, 100) for mean, margin in points]
        axes.fill_between(sizes, lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set(xlabel="Training sentences", ylabel="F1, with 95% interval", xlim=(0, None))
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    with replacing(path) as file:
        figure.savefig(file, format=picture_kind(path), dpi=150)
