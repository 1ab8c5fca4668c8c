import os

import pytest

import treewright
from treewright.formats import treebank_files


@pytest.fixture
def input_directory(tmp_path):
    for name in "in/a.txt", "in/z/b.txt", "elsewhere/c.txt", "in/notes.log", "in/.hidden.txt":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("Go.")
    return tmp_path / "in"


def get_document_names(model, paths):
    return [document.name for document in treewright.parse_files(model, paths)]


def test_linked_directories_are_followed_and_each_file_is_read_once(en, input_directory, tmp_path):
    links = {"linked": "../elsewhere", "alias": "z", "z/loop": "..", "up": "..", "0.txt": "a.txt"}
    for name, target in (links | {"linked/again": "."}).items():
        (input_directory / name).symlink_to(target)
    assert get_document_names(en, input_directory) == ["a.txt", "linked/c.txt", "z/b.txt"]
    report = treewright.parse_corpus(en, input_directory, tmp_path / "out")
    assert report.parsed == 3 and (tmp_path / "out/linked/c.txt.conllu").exists()
    assert {"alias", "z/loop", "up", "0.txt", "linked/again"} < set(report.ignored)


def test_overlapping_arguments_give_each_file_once(en, input_directory):
    for paths in (
        [input_directory, input_directory / "z", input_directory / "a.txt"],
        [input_directory / "z", input_directory, input_directory],
    ):
        assert sorted(get_document_names(en, paths)) == ["a.txt", "z/b.txt"]


@pytest.mark.parametrize("output", ["out/", "all.conllu"])
def test_skipped_entries_are_counted_and_named(cli, input_directory, output):
    (input_directory / "README").write_text("Go.")
    (input_directory / "unmounted").symlink_to("nowhere")
    os.mkfifo(input_directory / "pipe.txt")
    result = cli("parse", "in", "-o", output)
    assert result.returncode == 0
    assert "Skipped 2 (unknown extension)" in result.stderr
    for name in "notes.log", "README", ".hidden.txt", "unmounted", "pipe.txt":
        assert result.stderr.count(name) == 1


def test_long_list_of_skipped_files_is_truncated(en, input_directory, tmp_path, caplog):
    for index in range(99):
        (input_directory / f"{index}.jpg").touch()
    report = treewright.parse_corpus(en, input_directory, tmp_path / "out")
    assert "Skipped 100 (unknown extension)" in caplog.text and "and 80 more" in caplog.text
    assert len(report.ignored) == 101


def test_directory_without_inputs_names_its_entries(en, tmp_path):
    (tmp_path / "book.epub").touch()
    with pytest.raises(treewright.InputError, match=r"book\.epub"):
        treewright.parse_files(en, tmp_path)


def test_treebank_directory_follows_links_and_skips_job_outputs(en, input_directory, tmp_path):
    treewright.parse_corpus(en, input_directory, input_directory / "parsed")
    treewright.write(en("Go."), tmp_path / "elsewhere/gold.conllu")
    (input_directory / "linked").symlink_to("../elsewhere")
    assert treebank_files([input_directory]) == [input_directory / "linked/gold.conllu"]


def test_job_output_is_an_input_only_when_named(en, input_directory, caplog):
    treewright.parse_corpus(en, input_directory, input_directory / "parsed")
    assert get_document_names(en, input_directory) == ["a.txt", "z/b.txt"]
    assert "Skipped 1 (output of a corpus job)" in caplog.text
    assert len(get_document_names(en, input_directory / "parsed")) == 2
    assert len(get_document_names(en, [input_directory, input_directory / "parsed"])) == 4
