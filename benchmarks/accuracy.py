"""Train with default settings, and score from raw text on the test file.

    python benchmarks/accuracy.py ud/UD_Wolof-WTB ud/UD_Latin-Perseus [--system udpipe]

A folder with no train file is trained on its dev file. Models are kept in --work. Other options,
such as --base and -j, go to `treewright train`.
"""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path

import treewright
from treewright.workflows.evaluate import raw_text

METRICS = ["Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS", "ELAS"]


def train_treewright(train, dev, model, *options):
    """Returns CPU seconds, for the whole command."""
    command = [sys.executable, "-m", "treewright", "train", train, "-o", model, *options]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command + (["--dev", dev] if dev else []), check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def score_treewright(model_path, gold):
    return treewright.evaluate(gold, treewright.load(model_path))


def train_udpipe(train, dev, model):
    import udpipe_peer

    start = time.process_time()
    udpipe_peer.train(train.read_text("utf-8"), dev.read_text("utf-8") if dev else "", model)
    return time.process_time() - start


def score_udpipe(model_path, gold):
    import udpipe_peer

    output = Path(model_path).with_suffix(".udpipe.conllu")
    output.write_text(udpipe_peer.load(model_path)(raw_text(gold)), "utf-8")
    return treewright.evaluate(gold, output)


SYSTEMS = {
    "treewright": (train_treewright, score_treewright),
    "udpipe": (train_udpipe, score_udpipe),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", nargs="+", type=Path, help="UD folders")
    parser.add_argument("--system", choices=SYSTEMS, default="treewright")
    parser.add_argument("--model", help="score this model, and train none")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    options, for_training = parser.parse_known_args()
    options.work.mkdir(parents=True, exist_ok=True)
    train_system, score_system = SYSTEMS[options.system]
    print("| treebank |", " | ".join(METRICS), "| training, CPU s | clock s |")
    print("|---" * (len(METRICS) + 3) + "|")
    for folder in options.treebanks:
        train, dev, test = (
            next(folder.glob(f"*-{part}.conllu*"), None) for part in ("train", "dev", "test")
        )
        model, times = options.model or options.work / f"{folder.name}.{options.system}", ["", ""]
        if not options.model:
            start = time.perf_counter()
            seconds = train_system(train or dev, dev if train else None, model, *for_training)
            times = [f"{seconds:.0f}", f"{time.perf_counter() - start:.0f}"]
        scores = score_system(model, treewright.read(test))
        cells = [f"{scores[metric].f1:.2f}" for metric in METRICS]
        cells += times
        print(f"| {folder.name.removeprefix('UD_')} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
