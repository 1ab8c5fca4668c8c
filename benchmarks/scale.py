"""Time `parse` on two cores, on hard inputs and on ten million words, with peak memory (Linux).

    python benchmarks/scale.py CORPUS...

The corpora should come to about a million words.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from corpora import paragraphs_of

# A process inherits its parent's peak memory, so a small one stands between us and the command.
MEASURE = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def run(title, pieces, *options):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(pieces)
        file.flush()
        parse = [sys.executable, "-m", "treewright", "parse", file.name, *options]
        start = time.perf_counter()
        kilobytes = int(subprocess.check_output([sys.executable, "-c", MEASURE, *parse]))
    print(f"| {title} | {time.perf_counter() - start:.1f} | {kilobytes / 1000:.0f} |", flush=True)


def in_letters(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    paths = parser.parse_args().corpora
    text = "".join(paragraph + "\n\n" for path in paths for paragraph in paragraphs_of(path))
    words = len(text.split())
    copies = -(-10_000_000 // words)
    print("| input | seconds | peak MB a process |\n|---|---|---|")
    run(f"{words:,} words", [text])
    run("a million different words, no full stop", (f"{in_letters(n)} " for n in range(10**6)))
    for size in 10_000, 100_000:
        run(f"a link, then {size:,} symbols", ["http://example.org/", "?!&=" * (size // 4)])
        line = " ".join(text.split(maxsplit=size)[:size])
        run(f"one given sentence of {size:,} words", [line], "--from", "horizontal")
    run(f"{words * copies:,} words ({copies} copies)", [text] * copies)
    run("the same, `-j 2`", [text] * copies, "-j", "2")


if __name__ == "__main__":
    main()
