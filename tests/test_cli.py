import gzip
import json
import subprocess
import sys

import pytest
import toy

import treewright
from treewright.files import cache_folder

TEXT = "The cat sat down. It purred.\n"


def test_parse_text_as_python_does(cli, en):
    expected = treewright.dumps(en(TEXT))
    assert cli("parse", "--text", TEXT).stdout == expected
    assert cli("parse", input=TEXT).stdout == expected
    assert cli("parse", "-", "--to", "tree", input=TEXT).stdout == treewright.dumps(
        en(TEXT), "tree"
    )


def test_parse_a_folder(cli, tmp_path, validate):
    folder = tmp_path / "corpus"
    (folder / "sub").mkdir(parents=True)
    (folder / "a.txt").write_bytes("First one.".encode("utf-16"))
    (folder / "sub" / "b.txt.gz").write_bytes(gzip.compress(b"Second one.\r\n"))
    (folder / "sub" / "c.horizontal").write_text("Third one .\n")
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    assert cli("parse", "corpus", "-o", "out.conllu", "-j", "2").returncode == 0
    written = (tmp_path / "out.conllu").read_text()
    assert [line[9:] for line in written.splitlines() if line.startswith("# text")] == [
        "First one.", "Second one.", "Third one .",
    ]  # fmt: skip
    assert "# newdoc id = sub/b.txt.gz\n" in written
    validate(written)


def test_lines_are_sentences(cli):
    result = cli("parse", "--from", "lines", "--to", "horizontal", input="One. Two.\nand three\n")
    assert result.stdout == "One . Two .\nand three\n"


def test_only_cr_and_lf_end_a_line(cli):
    result = cli("parse", "--from", "lines", "--to", "horizontal", input="a\u2028b\x85c\u2029d\n")
    assert result.stdout == "a b c d\n"


def test_rows_without_comments_get_the_usual_ones(cli, validate):
    validate(cli("parse", "--from", "conllu", input=toy.conllu("1 Go\n2 on")).stdout)


def test_a_redirected_stream_is_not_replaced(tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    with (tmp_path / "log").open("a") as log:
        arguments = ["parse", "--text", "Hi", "--to", "lines", "-o", "/dev/stdout"]
        subprocess.run([sys.executable, "-m", "treewright", *arguments], stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "earlier\nHi\n"


def test_a_broken_tree_in_the_input_is_replaced(cli):
    result = cli("parse", "--from", "conllu", input=toy.conllu("1 Go _ _ _ _ 2\n2 on _ _ _ _ 1"))
    assert "\troot\t" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["parse", "missing.txt"], "missing.txt: no such file"),
        (["parse", "latin.txt"], "latin.txt:2: byte 0xE9 is not valid utf-8. Name the file's enc"),
        (["parse", "latin.txt", "-o", "./latin.txt"], "also an input"),
        (["parse", ".", "-o", "latin.txt"], "also an input"),
        (["parse", "latin.txt", "--encoding", "rot13"], "unknown encoding"),
        (["parse", "--text", "caf\udce9 ok"], "--text:1: byte 0xE9"),
        (["suggest", "latin.txt", "-o", "next.jsonl"], "would hold CoNLL-U"),
        (["parse", "--text", "Hi", "--to", "xml"], "choose from"),
        (["parse", "--text", "Hi", "-m", "latin.txt"], "not a Treewright model"),
        (["parse", "--text", "Hi", "-o", "/dev/full"], "No space left"),
        (["train", "latin.txt", "-o", "latin.txt"], "also an input"),
        (["train", "latin.txt", "-o", "nowhere/x.model"], "does not exist"),
        (["evaluate", "missing.conllu"], "missing.conllu: No such file"),
    ],
)
def test_errors_are_clear_and_lose_nothing(cli, tmp_path, arguments, message):
    (tmp_path / "latin.txt").write_bytes(b"Fine.\ncaf\xe9\n")
    result = cli(*arguments)
    assert result.returncode == 1
    assert message in result.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"Fine.\ncaf\xe9\n"]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_closed_pipe_ends_quietly(tmp_path, en, jobs):
    en(TEXT)  # so that there is no notice of compiling
    (tmp_path / "long.txt").write_text(TEXT * 20_000)
    command = [sys.executable, "-m", "treewright", "parse", tmp_path / "long.txt", "-j", jobs]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"# newdoc")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_the_extension_names_the_output_format(cli, tmp_path):
    cli("parse", "--text", "Go on.", "-o", "out.horizontal")
    assert (tmp_path / "out.horizontal").read_text() == "Go on .\n"


def test_parsing_leaves_no_telemetry(cli, en, tmp_path, monkeypatch):
    """ONNX Runtime would keep an id and a queue of events in the home folder."""
    en(TEXT)
    monkeypatch.setenv("TREEWRIGHT_CACHE", str(cache_folder()))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in "XDG_CACHE_HOME", "ORT_DISABLE_TELEMETRY", "CI":
        monkeypatch.delenv(name, raising=False)
    assert cli("parse", "--text", TEXT).returncode == 0
    assert not [*tmp_path.iterdir()]


def test_scoring_files_needs_no_runtime(toy_file):
    program = (
        "import sys, treewright; treewright.evaluate(sys.argv[1], sys.argv[1]);"
        "print({'onnxruntime', 'llvmlite'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, toy_file]) == b"set()\n"


def test_parsing_imports_nothing_heavy(en):
    en(TEXT)
    program = (
        "import sys, treewright; treewright.load()(sys.argv[1]);"
        "print({'torch', 'numba', 'onnx', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, TEXT], text=True) == "set()\n"


def test_train_info_evaluate(cli, toy_file, tmp_path):
    (tmp_path / "dev.conllu").write_text(toy.treebank(20, seed=1))
    options = "--dev", "dev.conllu", "--epochs", "20", "--licence", "CC0"
    trained = cli("train", toy_file, "-o", "toy.model", *options)
    assert "Learning sentences, words, upos" in trained.stderr
    assert " left" in trained.stderr
    info = cli("info", "toy.model").stdout
    assert all(fact in info for fact in ("toy.conllu: 80 sentences", "LAS 100.00", "CC0", "lemmas"))
    scores = json.loads(
        cli("evaluate", toy_file, "-m", "toy.model", "--json", "--by", "length").stdout
    )
    assert scores["LAS"]["f1"] == scores["by_length"]["1-10"]["f1"] == 100
    table = cli("evaluate", toy_file, toy_file, "--by", "relation").stdout
    assert ["nsubj", "100.00", "100.00", "100.00", "100.00", "80"] in map(
        str.split, table.splitlines()
    )
