"""Runs every example in the README and the manual, a page at a time, on toy files.

To be quick, a tiny encoder stands in for each pretrained one, and trainings are cut short. The
commands that install and test are `.ci/run`'s, and those of the benchmarks page are not examples.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import pandas
import pytest
import ray_cluster
import toy
from test_pretrained import make_encoder
from test_sources import write_wals
from typer.testing import CliRunner

import treewright
from treewright.cli import app
from treewright.tasks import PARSERS
from treewright.typology import wals

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted({*ROOT.glob("docs/*.md")} - {ROOT / "docs/benchmarks.md"})]
EXAMPLE = re.compile(r"^```(sh|python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FIGURE = re.compile(r"0\.\d+")  # which may differ by processor
SHORTENED = {
    "train": "--epochs 1 --no-calibrate",
    "distill": "--epochs 1 --no-calibrate",
    "crossval": "--epochs 1 -k 3",
    "audit": "--epochs 1 -k 3",
    "project": "--aligner my-bert --target-model mine.model",
}
STAND_INS = {
    r"--base (mul|FacebookAI/\S+)": "--base my-bert",
    'base="mul"': 'base="my-bert", epochs=1, calibrate=False',
    r" -j \d": "",  # forked workers would each import and warm up again
}


@pytest.fixture(scope="module")
def files(tmp_path_factory, toy_model):
    folder, treebank = tmp_path_factory.mktemp("manual"), toy.treebank(24)
    (folder / "mine.conllu").write_text(treebank, "utf-8")
    text = treewright.dumps(treewright.read(folder / "mine.conllu"), "lines")
    contents = {
        "train gold system a b c old tagged treebank": ("conllu", treebank),
        "relative": ("conllu", treebank.replace("\tEl\t", "\tIl\t").replace("\t.\t", "\t!\t")),
        "UD_Wolof-WTB/wo-ud-train UD_Indonesian-GSD/id-ud-train": ("conllu", treebank),
        "dev test": ("conllu", toy.treebank(8, seed=1)),
        "started": ("conllu", toy.blanked(treebank, 3, 7)),
        "up-train up-test": ("conllu", toy.coordinated(12)),
        "train dev test trees": ("mrg", toy.bracketed(12)),
        "tree": ("mrg", "(S (NP (DT The) (NN dog)) (VP (VBD barked)) (. .))"),
        "book raw clinic english wolof corpus/a": ("txt", text),
        "stories": ("txt", text.replace("El", "Un")),
        "words": ("horizontal", "El gato mira .\n"),
        "reviews": ("csv", "id,text\n1,It works.\n"),
        "words ": ("tsv", "fue\tir\tVERB\n"),
        "titles": ("tsv", "1\tA title\n"),
        "german": ("heads", "NP right N\n"),
        "posts": ("jsonl", '{"author": "a", "text": "It rains. We stay."}\n'),
        "owls train": ("sdp", OWLS.replace(" ", "\t").replace("#SDP\t", "#SDP ")),
    }
    for names, (suffix, content) in contents.items():
        for path in (folder / f"{name}.{suffix}" for name in names.split()):
            path.parent.mkdir(exist_ok=True)
            path.write_text(content, "utf-8")
    pandas.DataFrame({"id": [1], "body": ["Good."]}).to_parquet(folder / "reviews.parquet")
    for name in "mine", "big", "a", "b", "c", "graph", "easy":
        toy_model.save(folder / f"{name}.model")
    malt = treewright.train(folder / "mine.conllu", parser="malt", epochs=1, quiet=True)
    malt.save(folder / "malt.model")
    make_encoder(folder / "my-bert")
    write_wals(folder / "wals", ["ukr,Ukrainian,ukr", "ctl,Catalan,cat"])
    return folder


OWLS = """#SDP 2015
#1
1 Owls owl NNS - - n:x ARG1 ARG1
2 try try VBP + + v:e-i-h _ _
3 to to TO - - _ _ _
4 sleep sleep VB - + v:e-i ARG2 _

"""


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda p: p.stem,
)
def test_examples_run(page, files, tmp_path, monkeypatch, serving, en):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "user"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(wals, "_downloaded", lambda: files / "wals")
    text, names, url = page.read_text("utf-8"), {"treewright": treewright, "model": en}, ""
    for pattern, stand_in in STAND_INS.items():
        text = re.sub(pattern, stand_in, text)
    with ExitStack() as stack:
        stack.enter_context(patch.dict(PARSERS))  # a page adds one
        if "--ray auto" in text:
            stack.enter_context(ray_cluster.two_nodes())
        for language, code in EXAMPLE.findall(text):
            if language == "python":
                exec(code, names)
            elif language == "console":
                command, _, shown = code.removeprefix("$ ").partition("\n")
                output = run(command)
                if " -m " not in command:  # a toy model prints something else
                    assert FIGURE.sub("", output).split() == FIGURE.sub("", shown).split()
            else:
                for line in code.replace("\\\n", "").splitlines():
                    if line.startswith("treewright serve"):
                        url = stack.enter_context(serving(*shlex.split(line)[2:]))
                    elif line.startswith("curl"):
                        assert "result" in run(line.replace("http://127.0.0.1:8001", url))
                    elif not line.startswith(("#", "python3.14 -m venv")):
                        run(line)


def run(line):
    """Within this process where no shell is needed, which spares importing torch each time."""
    program, *arguments = shlex.split(line, comments=True)
    if program != "treewright" or {"|", ">"} & {*arguments}:
        return subprocess.check_output(["bash", "-o", "pipefail", "-c", line], encoding="utf-8")
    arguments += SHORTENED.get(arguments[0], "").split()
    if {"-m", "-t"} & {*arguments}:
        arguments += ["--encoder", "my-bert"]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, f"{line}\n{result.output}\n{result.exception!r}"
    return result.stdout
