"""Parse a corpus on two cores, and then on two Ray nodes of which one loses its worker (Linux).

    python benchmarks/cluster.py CORPUS... [--words 10000000]

The corpora are repeated in files of about 100,000 words. To leave start-up aside, a rate is taken
from the first output to the last.
"""

import argparse
import filecmp
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from corpora import paragraphs_of

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import ray_cluster


def write_corpus(paths, folder, words):
    paragraphs = itertools.cycle([each for path in paths for each in paragraphs_of(path)])
    folder.mkdir()
    for number in range(words // 100_000):
        with (folder / f"{number:03}.txt").open("w", encoding="utf-8") as file:
            written = 0
            while written < 100_000:
                file.write((paragraph := next(paragraphs)) + "\n\n")
                written += len(paragraph.split())


def run(title, corpus, output, *options, midway=None):
    command = [sys.executable, "-m", "treewright", "parse", corpus, "-o", output, *options]
    files, start = len([*corpus.iterdir()]), time.time()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while midway and len([*output.glob("*.conllu")]) < files / 2 and process.poll() is None:
            time.sleep(0.5)
        if midway:
            midway()
        summary = process.stderr.read().splitlines()[-1]
    assert process.returncode == 0, summary
    times = sorted(path.stat().st_mtime for path in output.glob("*.conllu"))
    words = int(summary.split()[-2].replace(",", ""))
    rate = words * (files - 1) / files / (times[-1] - times[0]) / 2
    size = sum(path.stat().st_size for path in output.iterdir()) / words
    cells = f"{words:,} words | {rate:,.0f} a second a core | {time.time() - start:.0f} s in all"
    print(f"| {title} | {cells} | {size:.0f} bytes a word |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--words", type=int, default=10_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus, local, clustered = (Path(folder, name) for name in ("in", "local", "ray"))
        write_corpus(options.corpora, corpus, options.words)
        run("-j 2", corpus, local, "-j", "2")
        with ray_cluster.two_nodes() as address:
            run("--ray", corpus, clustered, "--ray", address, midway=kill_a_worker)
        names = sorted(path.name for path in local.iterdir())
        assert names == sorted(path.name for path in clustered.iterdir())
        assert filecmp.cmpfiles(local, clustered, names, shallow=False)[0] == names
        print("The outputs are the same.")


def kill_a_worker():
    ray_cluster.workers()[0].kill()


if __name__ == "__main__":
    main()
