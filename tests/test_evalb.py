import json
import re

import pytest
import toy

import treewright
from treewright import InputError

GOLD = "(S (NP (DT The) (NN dog)) (VP (VBD gave) (PRT (RP up))) (. .))\n"


def scores(read, system, gold=GOLD):
    return treewright.evaluate(read(gold, "gold.mrg"), read(system, "system.mrg"))


def counts(score):
    return score.correct, score.gold, score.system


def test_the_summaries_of_evalbs_own_sample(shared, cli):
    folder = shared / "formats" / "evalb"
    files = folder / "sample.gld", folder / "sample.tst", "--evalb", folder / "sample.prm"
    summaries = json.loads(cli("evaluate", *files, "--json").stdout)["summaries"]
    ours = [each for summary in summaries.values() for n, each in summary.items() if n != "F1"]
    theirs = re.findall(r"= +([\d.]+)\n", (folder / "sample.rsl").read_text())
    assert [round(each, 2) for each in ours] == [*map(float, theirs)]


def test_collins_conventions(read):
    same = "(ROOT (S-1 (NP (DT The) (NN dog)) (VP (VBD gave) (ADVP (RB up)) (X (SYM .)))))"
    found = scores(read, same)
    assert counts(found["Brackets"]) == (4, 4, 4) and found["Exact"].f1 == 100
    assert counts(found["Tags"]) == (3, 4, 4)


def test_repeated_and_crossing_brackets(read):
    found = scores(read, "(S (S (DT The) (VP (NN dog) (VBD gave)) (RP up) (. .)))")
    assert counts(found["Brackets"]) == (1, 4, 3) and counts(found.by_relation["S"]) == (1, 1, 2)
    assert found.summaries["all"]["average crossing"] == 1 and found["NoCrossing"].f1 == 0


def test_other_words_and_sentences_are_aligned_by_character(read):
    system = "(NP (DT The) (NN d) (NN og))\n(VP (VBD gaveup) (. .))"
    assert counts(scores(read, system)["Brackets"]) == (2, 4, 2)
    with pytest.raises(InputError, match="texts differ"):
        scores(read, GOLD.replace("dog", "cat"))
    with pytest.raises(InputError, match="one side has phrase trees"):
        treewright.evaluate(read(GOLD, "gold.mrg"), read(toy.treebank(1)))


def test_the_command(cli, tmp_path):
    (tmp_path / "gold.mrg").write_text(GOLD * 2)
    (tmp_path / "system.mrg").write_text(GOLD + GOLD.replace("(. .)", "(SYM .)"))
    (tmp_path / "mine.prm").write_text("## mine\nDELETE_LABEL .\nCUTOFF_LEN 3\n")
    assert re.search(r"F1 +100.00 +100.00", cli("evaluate", "gold.mrg", "system.mrg").stdout)
    strict = cli("evaluate", "gold.mrg", "system.mrg", "--evalb", "mine.prm").stdout
    assert re.search(r"error +1 +0", strict) and "len<=3" in strict
    assert "Brackets" in cli("evaluate", "gold.mrg", "gold.mrg", "system.mrg").stdout
    assert "gold.mrg:1" in cli("evaluate", "gold.mrg", "gold.mrg", "--evalb", "gold.mrg").stderr
