import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import toy
from hypothesis import settings

import treewright

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def en():
    return treewright.load("en")


@pytest.fixture(scope="session")
def toy_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "toy.conllu"
    path.write_text(toy.treebank(80), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def toy_model(toy_file):
    return treewright.train(toy_file, epochs=30, quiet=True)


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as if they were a file."""

    def read(content, name="input.conllu", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return treewright.read(tmp_path / name, **options)

    return read


@pytest.fixture
def cli(tmp_path):
    """Runs the command in a scratch folder."""

    def run(*arguments, input=""):
        command = [sys.executable, "-m", "treewright", *map(str, arguments)]
        result = subprocess.run(
            command, input=input, cwd=tmp_path, capture_output=True, encoding="utf-8"
        )
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture
def validate(tmp_path):
    """Asserts that the official validator accepts CoNLL-U at level 2."""

    def validate(text):
        path = tmp_path / "validated.conllu"
        path.write_bytes(text.encode())
        tool = Path(sys.executable).with_name("udvalidate")
        command = [tool, "--lang", "ud", "--level", "2", path]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr

    return validate


@pytest.fixture(scope="session")
def serving():
    """Runs `serve` on a free port, and gives its URL."""

    @contextmanager
    def serving(*arguments, folder=None):
        command = [sys.executable, "-m", "treewright", "serve", "--port", "0", *map(str, arguments)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=folder) as server:
            try:
                yield next(line for line in server.stderr if "http://" in line).split()[-1][:-1]
            finally:
                server.terminate()
            assert "Traceback" not in server.stderr.read()

    return serving


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
