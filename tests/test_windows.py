"""Windows' behaviour, simulated by replacing the platform's name or its path functions."""

import ntpath
import os
import sys
from concurrent.futures import process
from pathlib import PureWindowsPath
from types import SimpleNamespace
from unittest import mock

import pytest

import treewright
from treewright import cli
from treewright.formats import inputs
from treewright.runtime import workers


@pytest.fixture
def run_on_windows(monkeypatch, tmp_path, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("typer.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(os.path, "expandvars", ntpath.expandvars)
    monkeypatch.setattr("treewright.cli.windows.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(cli, "unwind_on_termination", mock.Mock())

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["treewright", "parse", "--to", "lines", *arguments])
        with pytest.raises(SystemExit) as raised:
            cli.run()
        assert not raised.value.code
        return capfd.readouterr().out

    return run


@pytest.mark.parametrize("text", ["%OS% costs $$5", "*", "~"])
def test_text_option_is_not_expanded(run_on_windows, monkeypatch, tmp_path, text):
    monkeypatch.setenv("OS", "Windows_NT")
    (tmp_path / "a.txt").touch()
    assert run_on_windows("--text", text).split() == text.split()


def test_paths_are_expanded(run_on_windows, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name, text in {"a.txt": "One", "b.txt": "Two", "[a].txt": "Three"}.items():
        (tmp_path / name).write_text(text)
    assert run_on_windows("?.txt", "[a].txt").split() == ["One", "Two", "Three"]
    run_on_windows("~/a.txt", "-o", "~/out.lines")
    assert (tmp_path / "out.lines").read_text() == "One\n"


def test_names_of_inputs_on_different_drives(monkeypatch):
    monkeypatch.setattr(inputs, "os", SimpleNamespace(path=ntpath))
    paths = [*map(PureWindowsPath, [r"C:\data\a.txt", r"D:\data\a.txt", r"\\host\share\a.txt"])]
    root = inputs.find_common_directory(path.parent for path in paths)
    names = [inputs.get_relative_name(path, root) for path in paths]
    assert names == ["C/data/a.txt", "D/data/a.txt", "host/share/a.txt"]


def test_inputs_without_a_common_directory_are_parsed(en, tmp_path, monkeypatch):
    paths = [tmp_path / "a.txt", tmp_path / "b.txt"]
    for path in paths:
        path.write_text("Go.")
    error = ValueError("Paths don't have the same drive")
    monkeypatch.setattr(os.path, "commonpath", mock.Mock(side_effect=error))
    assert len(list(treewright.parse_files(en, paths))) == 2
    assert treewright.parse_corpus(en, paths, tmp_path / "out").parsed == 2


def test_telemetry_is_disabled_through_the_api(monkeypatch):
    monkeypatch.setattr("onnxruntime.disable_telemetry_events", disable := mock.Mock())
    treewright.load("en")
    assert disable.called


def test_worker_count_is_within_the_windows_limit(monkeypatch):
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(process, "ProcessPoolExecutor", executor := mock.Mock())
    assert len(list(workers.map_in_order(abs, range(3), 64))) == 3
    assert executor.call_args.args == (process._MAX_WINDOWS_WORKERS,)
