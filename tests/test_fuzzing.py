"""Damaged files are read or refused, and whatever is read can be written and drawn.

TREEWRIGHT_FUZZ_ROUNDS makes the search longer.
"""

import os
import random
import re
from contextlib import suppress

import numpy as np
import pytest
import test_markup
import toy
from test_frozen_models import CURRENT_MODEL

import treewright
from treewright.formats.catalogue import FORMATS
from treewright.formats.inputs import read_files
from treewright.runtime import model_file

ROUNDS = int(os.environ.get("TREEWRIGHT_FUZZ_ROUNDS", "60"))
PIECES = [*'\t\n\r ()_#|-.:=+"{}[]\\0129Y\0\u2028\ufeff²٣', "", "-1", "1-2", "1.1", "9" * 5000]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzz") / "roles.conllu"
    path.write_text(toy.coordinated(2), "utf-8")
    document = treewright.read(path)
    texts = {
        name: treewright.dumps(treewright.convert(document, name), name)
        for name, format in FORMATS.items()
        if format.read and format.write and name != "parquet"
    }
    table = 'id,text\n1,"It rains, a lot."\n2,We stay.\n'
    return texts | {
        "conllu": texts["conllu"] + toy.treebank(3),
        "csv": table,
        "tsv": table.replace(",", "\t"),
        "markdown": test_markup.MARKDOWN,
        "html": test_markup.HTML,
        "srt": test_markup.SRT,
        "vtt": test_markup.VTT,
    }


def damaged(text, rng):
    cells = re.split(r"(\s)", text)
    for _ in range(rng.randint(1, 3)):
        at, piece = rng.randrange(len(cells)), rng.choice([rng.choice(PIECES), rng.choice(cells)])
        cells[at] = rng.choice([piece, piece, cells[at] + piece, piece + cells[at]])
    return "".join(cells)[: rng.choice([None] * 9 + [rng.randrange(len(text))])]


@pytest.mark.parametrize("format", [n for n, f in FORMATS.items() if f.read and n != "parquet"])
def test_damaged_files(format, samples, tmp_path, en):
    rng, path, read = random.Random(0), tmp_path / "file", 0
    for _ in range(ROUNDS):
        path.write_bytes(damaged(samples[format], rng).encode())
        with suppress(treewright.InputError):
            for parsed in en.stream(read_files([path], format, "utf-8"), keep=["all"]):
                treewright.dumps(parsed)
        try:
            parts = [*read_files([path], format, "utf-8", check_trees=True)]
        except treewright.InputError as error:
            assert re.match(rf"{re.escape(str(path))}:\d+", str(error))
            continue
        read += 1
        for document in (part for part in parts if isinstance(part, treewright.Document)):
            treewright.draw(document).render("svg")
            for target in FORMATS.keys() - {"parquet", "derivation"}:
                with suppress(treewright.InputError):
                    treewright.dumps(treewright.convert(document, target), target)
    assert read


def test_a_model_with_damaged_bytes_is_refused_or_whole(tmp_path):
    rng, data, refused = random.Random(0), CURRENT_MODEL.read_bytes(), 0
    header = 8 + int.from_bytes(data[:8], "little")
    for _ in range(ROUNDS):
        at = rng.randrange(rng.choice([100, header, len(data)]))
        (path := tmp_path / "model").write_bytes(data[:at] + rng.randbytes(1) + data[at + 1 :])
        try:
            found = treewright.load(path).contents
        except treewright.ModelError:
            refused += 1
        else:
            assert model_file.fingerprint(found) == model_file.fingerprint(
                model_file.load(CURRENT_MODEL)
            )
    assert refused


def test_a_model_with_an_edited_manifest_loads_or_is_refused(tmp_path):
    rng, refused = random.Random(0), 0
    for _ in range(ROUNDS):
        contents = model_file.load(CURRENT_MODEL)
        stage = rng.choice([*contents.stages.values()])
        part = rng.choice([contents.info, stage.settings, stage.arrays or stage.settings])
        key = rng.choice([*part])
        while isinstance(part[key], dict) and part[key] and rng.random() < 0.8:
            part, key = part[key], rng.choice([*part[key]])
        if rng.random() < 0.3:
            del part[key]
        elif part is stage.arrays:
            part[key] = rng.choice([part[key][:0], part[key][:1], part[key].ravel(), np.ones(3)])
        else:
            part[key] = rng.choice([None, -1, 10**30, "", "x", [], [[]], {}])
        model_file.save(contents, tmp_path / "model")
        try:
            treewright.load(tmp_path / "model")
        except treewright.ModelError:
            refused += 1
    assert refused
