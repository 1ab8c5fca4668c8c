"""WALS (Dryer and Haspelmath 2013), read from its CLDF tables."""

import csv
import logging
import shutil
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.client import HTTPException, IncompleteRead
from itertools import chain
from pathlib import Path

from treewright.errors import InputError, TreewrightError
from treewright.files import PathLike, cache_folder, replacing
from treewright.formats.source import open_source

RELEASE = "v2020"
ADDRESS = f"https://raw.githubusercontent.com/cldf-datasets/wals/{RELEASE}/cldf"
_COLUMNS = {
    "languages.csv": ("ID", "Name", "ISO_codes"),
    "values.csv": ("Language_ID", "Parameter_ID", "Value"),
}


@dataclass
class Language:
    name: str
    codes: list[str]  # ISO 639-3; there may be none
    features: dict[str, str] = field(default_factory=dict, repr=False)


def read_wals(folder: PathLike | None = None) -> list[Language]:
    """From a copy of cldf-datasets/wals or its `cldf` folder, or else from a download."""
    tables = Path(folder) if folder else _downloaded()
    if (tables / "cldf").is_dir():
        tables /= "cldf"
    languages = {
        key: Language(name, codes.split()) for key, name, codes in _rows(tables / "languages.csv")
    }
    for key, feature, value in _rows(tables / "values.csv"):
        if key in languages and value not in ("", "?"):
            languages[key].features[feature] = value
    return list(languages.values())


def _rows(path: Path) -> Iterator[list[str]]:
    if not path.is_file():
        raise InputError(f"{path.parent} is not a WALS folder: it has no {path.name}")
    rows = csv.DictReader(chain.from_iterable(open_source(path).line_blocks()), strict=True)
    try:
        for row in rows:
            cells = [row.get(column) for column in _COLUMNS[path.name]]
            if None in cells:
                raise csv.Error(f"{', '.join(_COLUMNS[path.name])} are due, between commas")
            yield [str(cell).strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}:{rows.line_num}: {error}") from None


def _downloaded() -> Path:
    folder = cache_folder() / f"wals-{RELEASE}"
    missing = [name for name in _COLUMNS if not (folder / name).is_file()]
    if missing:
        logging.getLogger("treewright").warning(f"Downloading WALS {RELEASE} (4 MB), once.")
        folder.mkdir(parents=True, exist_ok=True)
    for name in missing:
        try:
            with (
                urllib.request.urlopen(f"{ADDRESS}/{name}", timeout=30) as response,
                replacing(folder / name) as file,
            ):
                shutil.copyfileobj(response, file)
                if response.length:  # reading in blocks does not notice a cut
                    raise IncompleteRead(b"", response.length)
        except (OSError, HTTPException) as error:
            raise TreewrightError(
                f"WALS could not be downloaded ({error}). Connect and try again, or copy "
                f"{' and '.join(_COLUMNS)} from {ADDRESS}/ to a folder and pass --wals FOLDER."
            ) from None
    return folder
