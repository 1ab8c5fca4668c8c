"""Rebuild the bundled universal model. Needs the `pretrained` extra.

    python recipes/mul.py FOLDER...

Under the folders it looks for the files in TREEBANKS, which may be gzipped. They are from UD 2.16,
except Thai, which is newer. No Tagalog, Cebuano or Wolof: those test the model.
"""

import sys
from pathlib import Path

import treewright
from treewright.runtime.loading import BUNDLED
from treewright.scoring.conll18 import UNIVERSAL_FEATURES

TREEBANKS = """
    en_ewt-ud-train id_gsd-ud-dev id_csui-ud-train vi_vtb-ud-train zh_gsdsimp-ud-dev
    ar_pud-ud-test hy_armtdp-ud-dev hr_set-ud-dev fi_tdt-ud-dev fr_gsd-ud-dev ka_glc-ud-dev
    de_gsd-ud-dev he_iahltwiki-ud-dev hi_pud-ud-test ga_idt-ud-dev ja_gsd-ud-dev ko_gsd-ud-dev
    lt_alksnis-ud-dev mr_ufal-ud-train fa_seraji-ud-dev pt_bosque-ud-dev ro_rrt-ud-dev
    ru_gsd-ud-dev es_gsd-ud-dev sv_talbanken-ud-dev te_mtg-ud-train th_tud-ud-train
    tr_boun-ud-dev ug_udt-ud-train cy_ccg-ud-train
"""
LICENCE = """CC BY-SA 4.0
Thirty Universal Dependencies treebanks (Zeman et al. and each one's contributors): CC BY-SA.
Adapters for XLM-RoBERTa base (Conneau et al. 2020), which is downloaded apart: MIT."""


def universal(path):
    """The treebank, less what means nothing in another language."""
    document = treewright.read(path)
    for sentence in document.sentences:
        sentence.lemmas = sentence.xpos = ["_"] * len(sentence)
        sentence.deprels = [relation.partition(":")[0] for relation in sentence.deprels]
        sentence.feats = [
            "|".join(f"{n}={value}" for n, value in word.feats.items() if n in UNIVERSAL_FEATURES)
            or "_"
            for word in sentence.words
        ]
    return document


def find(name, folders):
    for folder in folders:
        for path in Path(folder).rglob(f"{name}.conllu*"):
            return path
    sys.exit(f"{name}.conllu is in none of the folders")


def main(folders):
    model = treewright.train(
        sources=[universal(find(name, folders)) for name in TREEBANKS.split()],
        base="FacebookAI/xlm-roberta-base",
        epochs=2,
        licence=LICENCE,
    )
    if not model.info["interrupted"]:
        model.save(BUNDLED / "mul.model")


if __name__ == "__main__":
    main(sys.argv[1:])
