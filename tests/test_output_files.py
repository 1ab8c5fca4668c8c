"""No command replaces a file with something worse, or discards a finished result."""

from pathlib import Path
from unittest import mock

import pytest
from typer.testing import CliRunner

import treewright
from treewright.cli import app

COMMANDS = {"train": ["train", "a.conllu"], "distill": ["distill", "a.conllu", "-t", "en"]}


@pytest.fixture(params=COMMANDS)
def run_training(request, en, tmp_path, monkeypatch):
    """Runs the command with its training replaced by `run_training.trainer`."""
    monkeypatch.chdir(tmp_path)
    Path("a.conllu").write_text(treewright.dumps(en("Go.")))
    trainer = mock.Mock(return_value=en)
    monkeypatch.setattr(f"treewright.workflows.{request.param}.{request.param}", trainer)

    def run(output, is_interrupted=False):
        monkeypatch.setitem(en.info, "interrupted", is_interrupted)
        return CliRunner().invoke(app, [*COMMANDS[request.param], "-q", "-o", output])

    run.trainer = trainer
    return run


def test_interrupted_model_is_saved_beside_an_existing_one(run_training):
    assert run_training("good.model").exit_code == 0
    expected = Path("good.model").read_bytes()
    for name in "good.interrupted.model", "good.interrupted-2.model":
        result = run_training("good.model", is_interrupted=True)
        assert result.exit_code == 130 and name in result.stderr
        assert treewright.load(name).info["interrupted"]
    assert Path("good.model").read_bytes() == expected


def test_model_replaces_a_model_or_an_empty_file(run_training):
    Path("new.model").touch()
    assert run_training("new.model", is_interrupted=True).exit_code == 130
    assert treewright.load("new.model").info["interrupted"]
    assert run_training("new.model").exit_code == 0
    assert not treewright.load("new.model").info["interrupted"]


@pytest.mark.parametrize("name", ["b.conllu", "other.model"])
def test_output_that_is_not_a_model_is_refused_before_training(run_training, name):
    Path(name).write_text("annotations")
    assert "not a Treewright model" in str(run_training(name).exception)
    assert Path(name).read_text() == "annotations" and not run_training.trainer.called


def test_model_save_refuses_a_file_that_is_not_a_model(en, tmp_path):
    (tmp_path / "b.conllu").write_text("annotations")
    with pytest.raises(treewright.InputError, match="not a Treewright model"):
        en.save(tmp_path / "b.conllu")
    assert (tmp_path / "b.conllu").read_text() == "annotations"


def test_file_that_appears_during_training_is_kept(run_training, en):
    run_training.trainer.side_effect = lambda *_, **__: Path("b.model").write_text("notes") and en
    assert "b.trained.model" in run_training("b.model").stderr
    assert Path("b.model").read_text() == "notes" and treewright.load("b.trained.model")


@pytest.mark.parametrize(
    ("name", "kept_name"),
    [("a.conllu", "a.recovered.conllu"), ("a.conllu.gz", "a.recovered.conllu.gz")],
)
def test_finished_file_is_kept_if_the_rename_fails(en, tmp_path, monkeypatch, name, kept_name):
    document = en("It rains.")
    (tmp_path / name).write_text("open in another program")
    monkeypatch.setattr(Path, "replace", mock.Mock(side_effect=PermissionError(13, "Denied")))
    with pytest.raises(PermissionError, match=f"kept as .*{kept_name}"):
        treewright.write(document, tmp_path / name)
    assert treewright.read(tmp_path / kept_name).text == "It rains."
    assert (tmp_path / name).read_text() == "open in another program"
    assert len(list(tmp_path.iterdir())) == 2
