import io
import random

import pytest
from toy import conllu
from udtools import udeval

import treewright


def assert_official(gold_text, system_text, read):
    official = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(text), "", {}) for text in (gold_text, system_text))
    )
    ours = treewright.evaluate(read(gold_text), read(system_text))
    assert {m: (s.correct, s.gold, s.system, s.aligned) for m, s in ours.items()} == {
        m: (s.correct, s.gold_total, s.system_total, s.aligned_total) for m, s in official.items()
    }


def random_analysis(text, rng):
    """Any sentences, tokens, words, tags and trees over the text."""
    lines, position = [], 0
    while position < len(text):
        rows, forms = {}, []
        for _ in range(rng.randint(2, 6)):
            token = text[position : position + rng.choice([1, 1, 1, 2])]
            position += len(token)
            if token and rng.random() < 0.2:
                size = rng.randint(2, 3)
                rows[len(forms)] = f"{len(forms) + 1}-{len(forms) + size} {token}"
                forms += rng.choices("abA", k=size)
            elif token:
                forms.append(token)
        for index, form in enumerate(forms):
            head = rng.choice([index, index, min(index, 1)])
            label = rng.choice(["det", "obl", "obl:tmod", "punct"])
            feats = rng.choice(["_", "_", "_", "Case=Nom", "Style=Rare"])
            tags = f"{rng.choice('l_m')} {rng.choice('XXXXY')} {rng.choice('xy')} {feats}"
            lines += [rows[index]] if index in rows else []
            lines.append(f"{index + 1} {form} {tags} {head} {label} {head}:{label}|0:root")
        lines.append("")
    return conllu("\n".join(lines))


@pytest.mark.parametrize("seed", range(40))
def test_random_analyses_score_as_officially(read, seed):
    rng = random.Random(seed)
    text = "".join(rng.choices("ab", k=300))
    assert_official(random_analysis(text, rng), random_analysis(text, rng), read)


def test_the_official_sample(shared, read):
    gold, system = sorted((shared / "formats/conllu/eval").glob("*.conllu"))
    assert_official(gold.read_text("utf-8"), system.read_text("utf-8"), read)


def test_our_own_output(shared, read, en, validate):
    gold = shared / "ud/UD_English-EWT/en_ewt-ud-dev.conllu"
    system = treewright.dumps(en(treewright.read(gold).text))
    assert_official(gold.read_text("utf-8"), system, read)
    validate(system)


def test_breakdowns(read):
    gold = read(conllu("1 a _ _ _ _ 2 det\n2 b _ _ _ _ 0 root\n3 c _ _ _ _ 2 obl:tmod"))
    system = read(conllu("1 a _ _ _ _ 2 obl\n2 b _ _ _ _ 0 root\n3 c _ _ _ _ 2 obl"))
    scores = treewright.evaluate(gold, system)
    assert (scores.by_relation["obl"].precision, scores.by_relation["obl"].recall) == (50, 100)
    assert scores.by_relation["det"].f1 == 0
    assert scores.by_length == {"1-10": scores["LAS"]}


def test_different_texts_are_refused(read):
    with pytest.raises(treewright.InputError, match="differ, in gold sentence 2"):
        treewright.evaluate(read(conllu("1 a\n\n1 b")), read(conllu("1 a\n\n1 c")))


def test_a_model_is_shown_only_what_is_given(read, toy_model):
    gold = read(conllu("1 El x X X X=Y 0 odd\n2 gato x X X X=Y 1 odd"))
    words, tags = (treewright.evaluate(gold, toy_model, given=g) for g in ("words", "tags"))
    assert (words["Words"].f1, words["UPOS"].f1, words["Lemmas"].f1) == (100, 0, 0)
    assert (tags["AllTags"].f1, tags["Lemmas"].f1, tags["LAS"].f1) == (100, 100, 0)
    assert gold.words[0].deprel == "odd"


def test_a_gold_token_may_start_with_a_combining_mark(read):
    gold = read(conllu("1 cafe _ _ _ _ _ _ _ SpaceAfter=No\n2 \u0301\n3 ok"))
    assert treewright.evaluate(gold, read(conllu("1 café\n2 ok")))["Words"].correct == 1
