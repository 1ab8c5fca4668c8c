import itertools
import json
import random
from functools import cache

import numpy as np
import pytest
import torch
import toy
from udtools import udeval

import treewright
from treewright import InputError, ModelError
from treewright.algorithms import edge_lists
from treewright.algorithms.move_network import move_network
from treewright.algorithms.tree_paths import FAR, LONGEST_PATH, path_codes
from treewright.document.edges import edge_fault, reachable
from treewright.networks.factors import GraphMeanField, messages
from treewright.tasks.graphs.edges import GRAPH_PARSERS
from treewright.tasks.graphs.enhanced import Enhanced
from treewright.tasks.task import Sample

TEXT = "El gato mira y toma en lago ."


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graphs")
    for name, text in ("train", toy.coordinated(80)), ("test", toy.coordinated(20, seed=5)):
        (folder / f"{name}.conllu").write_text(text)
        document = treewright.read(folder / f"{name}.conllu")
        treewright.write(treewright.convert(document, "sdp"), folder / f"{name}.sdp")
        for sentence in document.sentences:
            sentence.semantics = sentence.edges("deps")
        treewright.write(document, folder / f"{name}.conll", "semeval16")
    return folder


@pytest.fixture(scope="module")
def rooted(files):
    return cache(lambda name: treewright.train(files / "train.conll", parser=name, epochs=25))


@pytest.fixture(scope="module")
def joint(files):
    return treewright.train(files / "train.conllu", epochs=30, calibrate=False, quiet=True)


@pytest.mark.parametrize("name", GRAPH_PARSERS)
def test_learns_words_with_two_heads(name, rooted, files, tmp_path):
    rooted(name).save(tmp_path / "saved.model")
    scores = treewright.evaluate(files / "test.conll", treewright.load(tmp_path / "saved.model"))
    assert scores["UF"].f1 == scores["NLF"].f1 == 100 and scores["LF"].f1 > 90


@pytest.mark.parametrize("name", GRAPH_PARSERS)
def test_any_input_gets_a_connected_graph_whatever_its_company(name, rooted, read):
    words = [*TEXT.split(), "☃", "12"]
    sizes = [1, 2, 3, 3, 7, 7, 40, 256, 300]
    lines = [" ".join(words[(n * n + i * i) % len(words)] for i in range(n)) for n in sizes]
    together = rooted(name)(read("\n".join(lines), "input.horizontal")).sentences
    for line, sentence in zip(lines, together, strict=True):
        assert edge_fault(sentence.semantics, len(sentence)) is None
        assert len(reachable(sentence.semantics)) == len(sentence)
        assert rooted(name)(read(line, "a.horizontal")).sentences[0].semantics == sentence.semantics


def test_sdp_from_the_command_line(files, cli):
    done = cli("train", files / "train.sdp", "-o", "a.model", "--epochs", "25")
    assert "frames, semantics" in done.stderr and "takes words" in done.stderr
    assert (
        cli("parse", "-m", "a.model", files / "test.sdp").stdout == (files / "test.sdp").read_text()
    )
    assert "biaffine" in cli("info", "a.model").stdout
    table = cli("evaluate", files / "test.sdp", "-m", "a.model", "--by", "relation").stdout
    assert "LFNoTops" in table and "LF by relation" in table
    assert "gives no semantics" in cli("parse", "--to", "sdp", input=TEXT).stderr


def test_roles_are_learned_with_the_tree(joint, files, cli, tmp_path):
    scores = treewright.evaluate(files / "test.conllu", joint, given="text")
    assert [scores[metric].f1 for metric in ("LAS", "ELAS", "Semantic")] == [100] * 3
    assert joint(TEXT).sentences[0].roles is None
    first, second = joint(TEXT, layers="roles").sentences[0].predicates
    assert (first.sense, [(role, word.form) for role, word in second.arguments]) == (
        "mirar.02",
        [("ARG0", "gato"), ("ARGM-LOC", "lago")],
    )
    joint.save(tmp_path / "a.model")
    for options in ("--layers", "roles"), ("--to", "conll09"):
        assert "mirar.02" in cli("parse", "-m", "a.model", *options, input=TEXT).stdout


def test_a_label_takes_a_preposition_that_training_never_showed(joint, read):
    gold = read(toy.coordinated(5, prepositions=["sobre"]))
    parsed = joint(gold, keep=["tags", "lemmas"], layers="deps")
    assert [s.deps for s in parsed.sentences] == [s.deps for s in gold.sentences]


def test_a_base_model_passes_its_graphs_on(joint, files):
    tuned = treewright.train(files / "test.conllu", base=joint, epochs=1, quiet=True)
    assert treewright.evaluate(files / "train.conllu", tuned)["Semantic"].f1 > 90


def test_choices_that_cannot_be_met_are_refused(joint, toy_file, files):
    with pytest.raises(InputError, match="no graphs for --parser mean-field"):
        treewright.train(toy_file, parser="mean-field")
    with pytest.raises(InputError, match="both make graphs"):
        treewright.train(files / "train.sdp", parser="mean-field,biaffine")
    with pytest.raises(ModelError, match="gives no deps"):
        treewright.Ensemble([joint, joint])(TEXT, layers="deps")


def test_crossval(files, cli, tmp_path):
    options = "-k", "3", "--epochs", "2", "--json", "--predictions", "kept"
    assert "LF" in json.loads(cli("crossval", files / "test.sdp", *options).stdout)
    assert treewright.evaluate(tmp_path / "kept/gold.sdp", tmp_path / "kept/system.sdp")["LF"].gold


RELATIVE = toy.conllu("""
    1 town town NOUN _ Case=Nom 0 root 0:root|4:obl:in:loc
    2 in in ADP _ _ 3 case 3:case
    3 which which PRON _ Case=Loc 4 obl 1:ref
    4 rests rest VERB _ _ 1 acl:relcl 1:acl:relcl
    5 out out ADP _ _ 7 case 7:case
    6 of of ADP _ _ 5 fixed 5:fixed
    7 fear fear NOUN _ Case=Gen 4 obl 4:obl:out_of:gen
    8 pride pride NOUN _ Case=Gen 7 conj 4:obl:out_of:gen|7:conj:or
    9 or or CCONJ _ _ 10 cc 10:cc
    10 both both PRON _ Case=Gen 7 conj 4:obl:out_of:gen|7:conj:or""")


def test_enhanced_graphs_are_rebuilt_and_stay_connected_whatever_the_changes(read):
    [gold] = read(RELATIVE).sentences
    task, sentence = Enhanced.learn([Sample(gold, {"deps"})]), gold.excerpt(0, 10)
    assert task.gold(gold) == {(0, 3): "obl", (2, 0): "ref", (2, 3): "_"} | {
        (word, 3): "obl" for word in (7, 9)
    }
    task.write(sentence, task.gold(gold))
    assert sentence.deps == gold.deps
    rng = random.Random(0)
    for _ in range(300):
        pairs = [*enumerate(head - 1 if head else 0 for head in gold.heads)]
        pairs += [tuple(rng.sample(range(10), 2)) for _ in range(10)]
        task.write(sentence, {pair: rng.choice(task.labels) for pair in rng.sample(pairs, 8)})
        assert len(reachable(sentence.edges("deps"))) == 10


def test_en_gives_valid_enhanced_graphs_that_score_as_officially(en, shared, validate, tmp_path):
    gold = shared / "ud/UD_English-EWT/en_ewt-ud-dev.conllu"
    parsed = en(treewright.workflows.evaluate.raw_text(treewright.read(gold)), layers="deps")
    validate(treewright.dumps(parsed))
    treewright.write(parsed, tmp_path / "system.conllu")
    official = udeval.evaluate(
        *(udeval.load_conllu_file(str(each)) for each in (gold, tmp_path / "system.conllu"))
    )
    ours = treewright.evaluate(gold, parsed)
    for metric in "ELAS", "EULAS":
        assert ours[metric].f1 == pytest.approx(100 * official[metric].f1) and ours[metric].f1 > 80


def random_network(rng, words):
    shapes = (words, edge_lists.SLOTS * 8), (edge_lists.PROBES, 16, 8), (edge_lists.MOVES, 4)
    return move_network(*(rng.normal(size=shape).astype(np.float32) for shape in shapes))


def test_the_oracle_builds_every_graph():
    rng = np.random.default_rng(0)
    small = [np.reshape(cells, (3, 3)) for cells in itertools.product([False, True], repeat=9)]
    for graphs in np.array(small), rng.random((200, 9, 9)) < rng.random((200, 1, 1)):
        count, size, _ = graphs.shape
        gold, starts = graphs.reshape(-1, size), np.arange(count + 1) * size
        _, made = edge_lists.explore(random_network(rng, len(gold)), gold, starts, obeys=True)
        assert (made == gold).all()


def test_training_follows_the_path_that_parsing_takes():
    rng = np.random.default_rng(0)
    network, gold = random_network(rng, 350), rng.random((350, 7)) < 0.2
    contests, made = edge_lists.explore(network, gold, np.arange(51) * 7)
    assert made.any() and (made == edge_lists.parse(network, 50, 7).reshape(-1, 7)).all()
    views, options, _ = contests.filled()
    assert options[:, 1].sum() == len(views)


def test_path_codes_equal_brute_force():
    rng = np.random.default_rng(0)
    heads = (rng.random((60, 9)) * np.arange(1, 10)).astype(np.int64)
    relations, paths = rng.integers(3, size=heads.shape), {}
    for tree, labels, codes in zip(heads, relations, path_codes(heads, relations)):
        above = [
            {*itertools.accumulate(range(9), lambda at, _, t=tree: t[at], initial=w)}
            for w in range(9)
        ]
        for one, other in itertools.permutations(range(9), 2):
            sides = above[one] - above[other], above[other] - above[one]
            is_near = above[one] & above[other] and sum(map(len, sides)) <= LONGEST_PATH
            path = tuple(tuple(labels[sorted(side)]) for side in sides) if is_near else None
            assert paths.setdefault(codes[one, other], path) == path
    assert paths[FAR] is None and len({*paths.values()}) == len(paths)


def test_coparent_messages_equal_brute_force():
    torch.manual_seed(0)
    field, scores, is_arc = GraphMeanField(8, rank=3), torch.randn(1, 5, 5), 1 - torch.eye(5)
    roles = field.roles(torch.randn(1, 5, 8))
    chances, (child, parent) = scores.sigmoid() * is_arc, (each[0] for each in roles[-2:])
    found = (field.heard(scores, is_arc, roles) - messages(chances, *roles[:-2]))[0]
    for word, head in itertools.permutations(range(5), 2):
        factors = (
            chances[0, word, other] * (child[word] * parent[head] * parent[other]).sum()
            for other in {*range(5)} - {word, head}
        )
        assert found[word, head].item() == pytest.approx(sum(factors).item(), abs=1e-5)
