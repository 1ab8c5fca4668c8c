"""What a recipe makes on its way is kept in build/, so that a second run resumes the first."""

from pathlib import Path

BUILD_DIRECTORY = Path("build/recipes")


def step(name, train):
    """Return the path of the model called `name`, which `train()` makes unless it exists."""
    path = BUILD_DIRECTORY / f"{name}.model"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        model = train()
        if model.info["interrupted"]:
            raise KeyboardInterrupt
        model.save(path)
    return path
