"""A made-up language with a tiny grammar, and a short way to write CoNLL-U."""

import random

NOUNS = ["gato", "perro", "libro", "campo", "barco", "techo", "lago", "vaso", "oso", "faro"]
VERBS = ["mir", "tom", "busc", "pint", "llev", "salt"]


def conllu(text):
    """Turns columns separated by spaces into tabs, and fills short rows with `_`."""
    lines = []
    for line in text.strip().split("\n"):
        line = line.strip()
        cells = line.split(" ")
        is_row = line and not line.startswith("#")
        lines.append("\t".join(cells + ["_"] * (10 - len(cells))) if is_row else line)
    return "\n".join(lines) + "\n\n"


def sentence(rng):
    """`El gato mira al perro.`, with plurals, and objects with and without `a`."""
    plural, subject, verb = rng.random() < 0.4, rng.choice(NOUNS), rng.choice(VERBS)
    number = "Number=Plur" if plural else "Number=Sing"
    rows = [
        f"1 {'Los' if plural else 'El'} el DET D {number} 2 det",
        f"2 {subject + 's' * plural} {subject} NOUN N {number} 3 nsubj",
        f"3 {verb}{'an' if plural else 'a'} {verb}ar VERB V {number} 0 root",
    ]
    noun = rng.choice(NOUNS)
    if rng.random() < 0.5:
        rows += ["4-5 al", "4 a a ADP P _ 6 case", "5 el el DET D Number=Sing 6 det"]
        rows += [
            f"6 {noun} {noun} NOUN N Number=Sing 3 obl _ SpaceAfter=No",
            "7 . . PUNCT F _ 3 punct",
        ]
    else:
        rows += ["4 el el DET D Number=Sing 5 det"]
        rows += [
            f"5 {noun} {noun} NOUN N Number=Sing 3 obj _ SpaceAfter=No",
            "6 . . PUNCT F _ 3 punct",
        ]
    return conllu("\n".join(rows))


def treebank(size, seed=0):
    rng = random.Random(seed)
    return "".join(sentence(rng) for _ in range(size))


def blanked(text, *columns):
    """The treebank with these columns (counted from 0) emptied."""
    rows = [line.split("\t") for line in text.split("\n")]
    return "\n".join(
        "\t".join(
            "_" if index in columns and len(row) > 1 else cell for index, cell in enumerate(row)
        )
        for row in rows
    )


def bracketed(size, seed=0):
    """The same language as phrase trees, with a unary chain and a phrase of three children."""
    rng, trees = random.Random(seed), []
    for _ in range(size):
        subject, noun, other = (f"(NP (D el) (N {rng.choice(NOUNS)}))" for _ in range(3))
        rest = rng.choice(["", noun, f"(PP (P a) {noun})", f"{noun} (PP (P a) {other})"])
        verb = f"(VP (V {rng.choice(VERBS)}a) {rest})".replace(" )", ")")
        trees.append(f"(S {subject} {verb} (. .))" if rng.random() < 0.8 else f"(S {verb})")
    return "".join(f"(TOP {tree})\n" for tree in trees)


def coordinated(size, seed=0, prepositions=("a", "con", "en")):
    """`El gato mira y toma en el lago.`, with enhanced edges and Universal Propositions' roles."""
    rng, blocks = random.Random(seed), []
    for number in range(size):
        (subject, noun), verbs = rng.sample(NOUNS, 2), rng.sample(VERBS, rng.choice([1, 2]))
        senses = [f"{verb}ar.0{1 + (verb in VERBS[:2])}" for verb in verbs]
        shared, at = "|5:nsubj" * len(verbs[1:]), 2 + 2 * len(verbs)  # the preposition's id
        marker = rng.choice(prepositions)
        rows = [
            ("1 El el DET D _ 2 det 2:det _ _", "_ _"),
            (f"2 {subject} {subject} NOUN N _ 3 nsubj 3:nsubj{shared} _ _", "ARG0 ARG0"),
            (f"3 {verbs[0]}a {verbs[0]}ar VERB V _ 0 root 0:root _ {senses[0]}", "V _"),
            ("4 y y CCONJ C _ 5 cc 5:cc _ _", "_ _"),
            (f"5 {verbs[-1]}a {verbs[-1]}ar VERB V _ 3 conj 3:conj:y _ {senses[-1]}", "_ V"),
        ][: at - 1]
        rows += [
            (f"{at} {marker} {marker} ADP P _ {at + 1} case {at + 1}:case _ _", "_ _"),
            (
                f"{at + 1} {noun} {noun} NOUN N _ {at - 1} obl {at - 1}:obl:{marker} _ _",
                "_ ARGM-LOC" if shared else "ARGM-LOC _",
            ),
            (f"{at + 2} . . PUNCT F _ 3 punct 3:punct _ _", "_ _"),
        ]
        lines = ["\t".join(row.split() + roles.split()[: len(verbs)]) for row, roles in rows]
        text = " ".join(row.split()[1] for row, _ in rows)
        blocks.append("\n".join([f"# sent_id = {number}", f"# text = {text}", *lines, "", ""]))
    return "".join(blocks)
