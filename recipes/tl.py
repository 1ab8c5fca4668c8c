"""Rebuild the bundled Tagalog model. Needs the `pretrained` extra.

    python recipes/tl.py UD_FOLDER NTREX_TAGALOG

UD_FOLDER holds UD_Tagalog-NewsCrawl (a pre-release), UD_Tagalog-TRG and UD_Cebuano-GJA (UD 2.16).
The last file is the Tagalog of NTREX-128, with a sentence a line.
"""

import sys
from pathlib import Path

from steps import step

import treewright
from treewright.runtime.loading import BUNDLED

LICENCE = """CC BY-SA 4.0
UD Tagalog NewsCrawl (Or, Aquino, Miranda and others): CC BY-SA 4.0.
UD Tagalog TRG (Samson, Zeman and Tan): CC BY-SA 4.0.
UD Cebuano GJA (Aranes): CC BY-SA 4.0.
NTREX-128 (Federmann et al. 2022), model-labelled: CC BY-SA 4.0.
The teacher is built on mul (CC BY-SA 4.0) and XLM-RoBERTa base (Conneau et al. 2020; MIT)."""


def main(folder, ntrex):
    gold = folder / "UD_Tagalog-NewsCrawl/tl_newscrawl-ud-dev.conllu"
    teacher = step("tl-teacher", lambda: treewright.train(gold, base="mul", licence="CC BY-SA 4.0"))
    model = treewright.distill(
        ntrex,
        teacher,
        format="lines",
        gold=gold,
        sources=[
            folder / "UD_Tagalog-TRG/tl_trg-ud-test.conllu",
            folder / "UD_Cebuano-GJA/ceb_gja-ud-test.conllu",
        ],
        vectors="teacher",
        epochs=30,
        licence=LICENCE,
    )
    if not model.info["interrupted"]:
        model.save(BUNDLED / "tl.model")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
