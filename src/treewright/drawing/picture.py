"""Figures that can be shown in a notebook, or saved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from treewright.document import Sentence
from treewright.drawing import html, latex, svg
from treewright.drawing.figures import Figure, figures_of
from treewright.errors import InputError
from treewright.files import PathLike, replacing
from treewright.garbage import without_collection

RENDERERS: dict[str, Callable[[Sequence[Figure]], str]] = {
    "svg": svg.file,
    "html": html.page,
    "latex": latex.document,
}
_SUFFIXES = {".svg": "svg", ".html": "html", ".htm": "html", ".tex": "latex"}
_PREVIEWED = 20  # sentences


@dataclass(frozen=True, repr=False)
class Picture:
    figures: list[Figure]

    def __repr__(self) -> str:
        return f"Picture({len(self.figures)} figures)"

    def _repr_html_(self) -> str:
        return html.standalone(self.figures)

    @without_collection()
    def render(self, format: str = "svg") -> str:
        """As `svg`, `html` or `latex`."""
        return RENDERERS[picture_format(format)](self.figures)

    def save(self, path: PathLike, format: str | None = None) -> None:
        text = self.render(picture_format(format, path))
        with replacing(path) as file:
            file.write(text.encode())


def picture_format(format: str | None, path: PathLike | None = None) -> str:
    suffix = Path(path or "").suffix.lower()
    format = format or _SUFFIXES.get(suffix or ".svg", suffix)
    if format not in RENDERERS:
        raise InputError(f"cannot draw as {format!r}; choose from {', '.join(RENDERERS)}")
    return format


def preview(sentences: Sequence[Sentence]) -> str:
    """For a notebook, where a whole treebank would stall the page."""
    shown = html.standalone(f for each in sentences[:_PREVIEWED] for f in figures_of(each))
    rest = len(sentences) - _PREVIEWED
    return shown + (f"<p>… and {rest:,} more sentences.</p>" if rest > 0 else "")
