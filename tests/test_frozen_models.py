"""A model that a release has saved opens, whole, in every later one. Never remake these files.

For a new format, `python tests/test_frozen_models.py` adds a model and its output.
`frozen/format-1-parsers` has a narrow network for each other parser, and one on a random encoder.
"""

import tempfile
from pathlib import Path

import pytest
import toy

import treewright
from treewright.runtime.model_file import FORMAT_VERSION
from treewright.tasks import PARSERS
from treewright.tasks.graphs.edges import GRAPH_PARSERS

FROZEN_DIRECTORY = Path(__file__).with_name("frozen")
CURRENT_MODEL = FROZEN_DIRECTORY / f"format-{FORMAT_VERSION}.model"
ENCODER_DIRECTORY = FROZEN_DIRECTORY / "format-1-parsers" / "encoder"
TEXT = "Los gatos miran al perro. El faro pinta el barco."
TEXT_WITH_ROLES = "El oso toma y busca en lago ."
TEXT_WITH_NEW_STEMS = f"{TEXT}\n\nkabdcelang oso\n\nkazwyxlang oso"
MODEL_PATHS = sorted({*FROZEN_DIRECTORY.rglob("*.model"), CURRENT_MODEL})

for_each_model = pytest.mark.parametrize("path", MODEL_PATHS, ids=lambda path: path.stem)


def load_model(path):
    return treewright.load(path, encoder=ENCODER_DIRECTORY)


def compute_outputs(model):
    text = TEXT_WITH_NEW_STEMS if model.describe()["encoder"] else TEXT
    outputs = {".conllu": treewright.dumps(model(text))}
    if "brackets" in model.layers:
        outputs[".mrg"] = treewright.dumps(model(text, layers="brackets"), "brackets")
        outputs[".conll"] = treewright.dumps(model(TEXT_WITH_ROLES, layers="all"), "propbank")
    return outputs


def test_every_released_parser_has_a_frozen_model():
    descriptions = [load_model(path).describe() for path in MODEL_PATHS]
    names = {parser["name"] for description in descriptions for parser in description["parsers"]}
    assert names >= {*PARSERS, *GRAPH_PARSERS} - {"plain"}  # the manual's example registers one


@for_each_model
def test_frozen_model_gives_same_analysis_before_and_after_saving(path, tmp_path):
    load_model(path).save(tmp_path / "saved.model")
    for model in load_model(path), load_model(tmp_path / "saved.model"):
        for suffix, text in compute_outputs(model).items():
            assert text == path.with_suffix(suffix).read_text("utf-8")
        assert model.describe()["licence"] == "Apache-2.0"


@pytest.mark.parametrize(
    "path", sorted(FROZEN_DIRECTORY.glob("*.model")), ids=lambda path: path.stem
)
def test_frozen_model_keeps_its_calibration(path):
    assert load_model(path)(TEXT, confidence=True).sentences[0].confidence > 0.9


@for_each_model
def test_frozen_model_can_be_fine_tuned(path, toy_file):
    tuned = treewright.train(toy_file, base=load_model(path), epochs=1, calibrate=False, quiet=True)
    assert treewright.evaluate(toy_file, tuned, given="words")["LAS"].f1 > 95


def freeze_current_format():
    texts = {
        "a.conllu": toy.treebank(80),
        "b.conllu": toy.coordinated(60),
        "c.mrg": toy.bracketed(60),
    }
    with tempfile.TemporaryDirectory() as directory:
        for name, text in texts.items():
            Path(directory, name).write_text(text, "utf-8")
        model = treewright.train(
            directory, parser="pcfg", blocks=1, epochs=30, licence="Apache-2.0"
        )
    model.save(CURRENT_MODEL)
    for suffix, text in compute_outputs(model).items():
        CURRENT_MODEL.with_suffix(suffix).write_text(text, "utf-8")


if __name__ == "__main__" and not CURRENT_MODEL.exists():
    freeze_current_format()
