"""Run a command at each stated limit and just past it, under caps on memory and time (Linux).

python benchmarks/at_limits.py
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_BYTES, MOST_SECONDS = 4 * 10**9, 120
BLANKS = "\t_" * 8


def words(count):
    return " ".join(["dogs"] * count) + "\n"


def chain(count):
    rows = (f"{n + 1}\tdogs\t_\tNOUN\t_\t_\t{n}\tdep\t_\t_\n" for n in range(count))
    return "".join(rows).replace("dep", "root", 1) + "\n"


def fused(count):
    return f"1-{count}\tdogs{BLANKS}\n" + chain(count)


def nested(depth):
    return "(S " * depth + "(NN dog)" + ")" * depth


CASES = [  # what, its limit, the file's maker, and the command
    ("words in a given sentence", 200_000, words, "parse --from horizontal"),
    ("words to draw", 10_000, chain, "draw --from conllu --to svg"),
    ("words to convert to brackets", 10_000, chain, "convert --from conllu --to brackets"),
    ("characters in a token", 10_000_000, "a".__mul__, "parse"),
    ("characters in a line", 10_000_000, "a".__mul__, "parse --from horizontal"),
    ("levels of brackets, by a tree's size", 2_400_000, nested, "convert --from brackets"),
    ("words in a token", 100, fused, "parse --from conllu"),
    ("marks on a letter", 500, lambda count: "a" + "\u0301" * count, "parse"),
]


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))


def outcome(text, command):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "input")).write_text(text, "utf-8")
        arguments = [sys.executable, "-m", "treewright", *command.split(), path, "-o", os.devnull]
        start = time.perf_counter()
        ended = subprocess.run(arguments, preexec_fn=cap, capture_output=True, text=True)
    taken = f"{time.perf_counter() - start:.1f} s"
    if not ended.returncode:
        return f"done in {taken}"
    is_clear = ended.returncode == 1 and ended.stderr.startswith("treewright: ")
    return f"refused in {taken}" if is_clear else f"FAILED: {ended.stderr[-200:]!r}"


def main():
    print("| what | count | with that many | with a tenth more |\n|---|---|---|---|")
    for title, limit, make, command in CASES:
        cells = (outcome(make(count), command) for count in (limit, limit * 11 // 10))
        print(f"| {title} | {limit:,} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
