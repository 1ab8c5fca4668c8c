"""From a model's name or path to the model."""

from pathlib import Path

from treewright.errors import ModelError
from treewright.files import PathLike
from treewright.runtime import model_file
from treewright.runtime.manifest import UnknownComponentError
from treewright.runtime.model import Model

BUNDLED = Path(__file__).parent.parent / "models"


def load(name: PathLike = "en", *, encoder: PathLike | None = None) -> Model:
    """Open a bundled model by its name, or a model file by its path.

    `encoder` is a folder that holds the model's pretrained encoder, in place of a download.
    """
    path = locate(name)
    if not path.is_file():
        raise ModelError(
            f"{name} is neither a model file nor a bundled model ({', '.join(_bundled())})"
        )
    contents = model_file.load(path)
    try:
        return Model(contents, Path(encoder).absolute() if encoder else None)
    except UnknownComponentError as error:
        raise ModelError(
            f"{path} needs a newer Treewright, or a parser that is not registered: {error}"
        ) from None
    except (ModelError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(f"{path} is damaged: {error}") from None


def as_model(model: Model | PathLike, encoder: PathLike | None = None) -> Model:
    return model if isinstance(model, Model) else load(model, encoder=encoder)


def locate(name: PathLike) -> Path:
    """The file of a bundled model, or else the path itself."""
    return _bundled().get(name, Path(name)) if isinstance(name, str) else Path(name)


def _bundled() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in BUNDLED.glob("*.model")))
