"""Time each command, start-up included, on a small and a large input, on one pinned core.

    python benchmarks/commands.py CONLLU WALS_FOLDER

The file is the large input, and its first twenty sentences are the small one. Commands that train
make three passes.
"""

import shlex
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from subprocess import DEVNULL

from timing import command, pin_to_one_core, seconds

import treewright

SMALL = 20  # sentences
COMMANDS = [
    "parse a.txt",
    "parse a.conllu --keep all --confidence",
    "evaluate a.conllu -m en",
    "evaluate a.conllu a.conllu b.conllu",
    "convert a.conllu --to brackets",
    "draw b.conllu --gold a.conllu --to html",
    "ensemble a.conllu b.conllu b.conllu",
    "suggest a.txt",
    "project a.conllu b.conllu --alignments links",
    "train a.conllu -o a.model --epochs 3 --no-calibrate",
    "distill a.txt -t en -o b.model --epochs 3",
    "crossval a.conllu -k 3 --epochs 3",
    "audit a.conllu -k 3 --epochs 3",
    "info",
    "sources Tagalog --wals wals",
]


def write_inputs(folder, gold, wals):
    treewright.write(gold, folder / "a.conllu")
    treewright.write(gold, folder / "a.txt", "lines")
    treewright.write(treewright.load("en")(gold), folder / "b.conllu")
    links = (" ".join(f"{n}-{n}" for n in range(len(each))) + "\n" for each in gold.sentences)
    (folder / "links").write_text("".join(links))
    (folder / "wals").symlink_to(Path(wals).resolve())


def main(treebank, wals):
    pin_to_one_core()
    large = treewright.read(treebank)
    small = replace(large, sentences=large.sentences[:SMALL])
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        for folder, gold in (first, small), (second, large):
            write_inputs(Path(folder), gold, wals)
        print(f"| seconds | {len(small.words):,} words | {len(large.words):,} |\n|---|---|---|")
        for line in COMMANDS:
            arguments = sys.executable, "-m", "treewright", *shlex.split(line)
            jobs = [command(*arguments, cwd=each, stderr=DEVNULL) for each in (first, second)]
            jobs[0]()  # which compiles what it needs
            print(
                f"| `{line}` |", " | ".join(f"{seconds(job):.2f}" for job in jobs), "|", flush=True
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
