"""A corpus job that a release has started resumes in every later one. Never remake these files.

Each `frozen/corpus-N` is the result of `treewright parse input -o output/ -m ../format-N.model`.
"""

import shutil
from pathlib import Path

import pytest

import treewright

FROZEN_DIRECTORY = Path(__file__).with_name("frozen")


@pytest.mark.parametrize("version", [1])
def test_frozen_job_resumes(version, tmp_path):
    job_directory = shutil.copytree(FROZEN_DIRECTORY / f"corpus-{version}", tmp_path / "job")
    input_directory, output_directory = job_directory / "input", job_directory / "output"
    model_path = FROZEN_DIRECTORY / f"format-{version}.model"
    expected = {path: path.read_bytes() for path in output_directory.rglob("*.conllu")}

    report = treewright.parse_corpus(model_path, input_directory, output_directory)
    assert (report.parsed, report.skipped, report.failures) == (0, 3, {})

    deleted_path = output_directory / "news/b.txt.conllu"
    deleted_path.unlink()
    del expected[deleted_path]
    report = treewright.parse_corpus(model_path, input_directory, output_directory)
    assert (report.parsed, report.skipped, report.failures) == (1, 2, {})
    assert treewright.read(deleted_path).sentences[0].text == "El faro pinta el barco."
    assert {path: path.read_bytes() for path in expected} == expected

    (input_directory / "a.txt").write_text("El oso pinta.", "utf-8")
    report = treewright.parse_corpus(model_path, input_directory, output_directory)
    assert list(report.failures) == ["a.txt"]
