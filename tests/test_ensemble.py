import pytest
import toy

import treewright
from treewright import InputError

TEXT = "El gato mira al perro. Los osos buscan el faro."


def system(heads, labels="x x x", words="a b c"):
    rows = zip(words.split(), heads, labels.split())
    return toy.conllu("\n".join(f"{n} {w} _ X _ _ {h} {r}" for n, (w, h, r) in enumerate(rows, 1)))


def columns(document):
    return [(sentence.heads, sentence.deprels) for sentence in document.sentences]


def test_each_arc_and_label_goes_to_the_majority(read):
    outputs = [
        read(system([3, 0, 2], "p root q")),
        read(system([2, 0, 1], "s root r")),
        read(system([2, 0, 2], "s root t")),
    ]
    assert columns(treewright.ensemble(outputs)) == [([2, 0, 2], ["s", "root", "q"])]
    assert columns(treewright.ensemble(outputs, [1, 1, 1.5])) == [([2, 0, 2], ["s", "root", "t"])]
    assert columns(treewright.ensemble(outputs, [3, 1, 1])) == columns(outputs[0])
    assert columns(treewright.ensemble(outputs[1::-1])) == columns(outputs[1])
    assert outputs[0].sentences[0].heads == [3, 0, 2]


@pytest.mark.parametrize(
    "other, weights, message",
    [
        (system([2, 0, 2], words="a b d"), None, "sentence 1 .*words are not those"),
        (system([2, 0, "_"]), None, "no whole tree"),
        (system([2, 0, 2]) * 2, None, "has 2 sentences"),
        (system([2, 0, 2]), [1], "need 2 weights"),
        (system([2, 0, 2]), [1, float("nan")], "above 0"),
    ],
)
def test_systems_must_match(other, weights, message, read):
    with pytest.raises(InputError, match=message):
        treewright.ensemble([read(system([2, 0, 2])), read(other)], weights)


def test_a_huge_sentence_is_refused(read):
    huge = read(system(range(2001), "x " * 2001, "a " * 2001))
    with pytest.raises(InputError, match="limit of 2,000"):
        treewright.ensemble([huge, huge])


def test_models_vote_as_their_outputs_do(en, toy_model, cli, tmp_path, validate):
    toy_model.save(tmp_path / "toy.model")
    first = toy_model(TEXT)
    treewright.write(first, tmp_path / "a.conllu")
    treewright.write(en(first), tmp_path / "b.conllu")
    by_files = cli("ensemble", "a.conllu", "b.conllu", "--weights", "1,2").stdout
    by_models = cli("ensemble", "-m", "toy.model", "-m", "en", "--weights", "1,2", input=TEXT)
    voted = treewright.Ensemble([toy_model, en], [1, 2])(TEXT)
    assert by_files == by_models.stdout == treewright.dumps(voted)
    assert columns(voted) == columns(en(first)) != columns(first)
    assert voted.sentences[0].upos == first.sentences[0].upos
    assert treewright.evaluate(voted, treewright.Ensemble([toy_model, en], [1, 2]))["LAS"].f1 == 100
    validate(by_files)
    assert "at least two" in cli("ensemble", "a.conllu").stderr
    assert cli("ensemble", "a.conllu", "b.conllu", "-o", "b.conllu").returncode == 1
