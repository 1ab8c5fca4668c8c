"""Compiled helpers are plain functions, so many of these tests call them directly."""

import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from trees import all_trees, any_tree, indexes, is_projective, is_tree

import treewright
from treewright.algorithms import easy_first
from treewright.algorithms.lifting import lifted
from treewright.algorithms.move_network import judge_by_network, move_network
from treewright.algorithms.transitions import systems
from treewright.algorithms.transitions.oracles import eager_cost, gold_tree
from treewright.algorithms.transitions.search import new_search, parse
from treewright.algorithms.transitions.systems import ARC_EAGER, ARC_STANDARD, ARC_SWAP, MOVES
from treewright.algorithms.transitions.teaching import explore, gold_derivations
from treewright.algorithms.transitions.views import SMALL_VALUES, Observer, observe, probe_table
from treewright.networks.moves import MoveScorer
from treewright.tasks.task import MoveLabels
from treewright.tasks.trees.feature_model import compile_features
from treewright.tasks.trees.transition import ArcEagerParser

SYSTEMS = [ARC_EAGER, ARC_STANDARD, ARC_SWAP]
PROBES = ArcEagerParser([], [])._probes
SLOTS = easy_first.SLOTS


def search_of(system, sizes, width=1, probes=PROBES):
    edges = np.cumsum([0, *sizes])
    return new_search(system, Observer(probes, np.arange(edges[-1])[:, None], edges), width)


def random_network(words, seed, moves=MOVES):
    rng = np.random.default_rng(seed)
    shapes = (words, SLOTS * 4), (len(PROBES), 1 + SMALL_VALUES, 4), (moves, 2)
    return move_network(*(rng.normal(size=shape).astype(np.float32) for shape in shapes))


def rebuilt(system, trees):
    gold = np.concatenate([gold_tree(heads, [0] * len(heads)) for heads in trees])
    return gold_derivations(search_of(system, map(len, trees)), gold)[2].tolist()


def successors(machine, state):
    """Each legal move, once it has made the next state."""
    legal = systems.legal_moves(machine, state)
    for move in (move for move in range(MOVES) if legal >> move & 1):
        systems.apply(machine, state, move, 0, state + 1)
        yield move


def heads_at(machine, state, size):
    heads = np.empty(size, int)
    systems.read_tree(machine, state, heads, heads.copy())
    return heads


def started(system, size):
    machine = systems.new_machine(system, size)
    systems.start(machine, size)
    return machine


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_system_builds_just_the_trees_that_it_should(system):
    size, machine, built = 4, started(system, 4), set()

    def walk(state):
        if not [walk(state + 1) for _ in successors(machine, state)]:
            assert systems.is_final(machine, state)
            built.add(tuple(heads_at(machine, state, size)))

    walk(0)
    assert built == set(map(tuple, all_trees(size, system != ARC_SWAP)))


@pytest.mark.parametrize("system", SYSTEMS)
def test_static_oracle_rebuilds_every_small_tree(system):
    trees = [tree for size in range(1, 7) for tree in all_trees(size, system != ARC_SWAP).tolist()]
    assert rebuilt(system, trees) == [head for tree in trees for head in tree]


def test_static_oracles_rebuild_every_public_tree(shared):
    files = sorted((shared / "ud").glob("*/*.conllu"))
    assert files
    for path in files:
        trees = [indexes(sentence.heads) for sentence in treewright.read(path).sentences]
        raised = [*map(lifted, trees)]
        for system, wanted in (ARC_SWAP, trees), (ARC_EAGER, raised), (ARC_STANDARD, raised):
            assert rebuilt(system, wanted) == [head for tree in wanted for head in tree], path


@pytest.mark.parametrize("size", range(1, 6))
def test_dynamic_oracle_costs_equal_brute_force(size):
    """In every state before the end of the input, for every projective tree."""
    machine, trees = started(ARC_EAGER, size), all_trees(size, True)
    golds = [gold_tree(heads, [0] * size) for heads in trees.tolist()]

    def fewest_errors(state):
        if machine.states[state, systems.BUFFER] == systems.NIL:
            return (trees != heads_at(machine, state, size)).sum(1)
        errors = {move: fewest_errors(state + 1) for move in successors(machine, state)}
        fewest = np.min([*errors.values()], axis=0)
        for move in errors:
            costs = [eager_cost(machine, state, move, gold) for gold in golds]
            assert costs == (errors[move] - fewest).tolist()
        return fewest

    assert not fewest_errors(0).any()


@given(st.integers(1, 30), st.integers(0, 99), st.integers(1, 5), arrays(np.float32, (MOVES, 2)))
def test_any_scores_give_a_tree(size, seed, width, output):
    sane = random_network(2 * size, seed)
    for network in sane, sane._replace(output=output):
        for system in SYSTEMS:
            heads = parse(search_of(system, [size, size], width), judge_by_network, network)[0]
            for tree in heads.reshape(2, size):
                assert is_tree(tree) and (system == ARC_SWAP or is_projective(tree))
        network = network._replace(output=network.output[: easy_first.MOVES])
        for tree in easy_first.parse(network, 2, size)[0]:
            assert is_tree(tree) and is_projective(tree)


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_beam_that_holds_everything_finds_the_best_derivation(system):
    size, view, scores = 4, np.empty(len(PROBES), int), np.empty(MOVES, np.float32)
    for seed in range(3):
        network, search = random_network(size, seed), search_of(system, [size], width=2000)
        machine = started(system, size)

        def best(state, network=network, search=search, machine=machine):
            observe(search.observer, 0, machine, state, view)
            judge_by_network(network, view, scores, None)
            own = scores.tolist()
            return max((own[m] + best(state + 1) for m in successors(machine, state)), default=0)

        final = parse(search, judge_by_network, network)[2]
        assert search.totals[final] == pytest.approx(best(0), abs=1e-3)


@given(any_tree(), st.integers(0, 99), st.integers(1, 4))
def test_every_contest_has_a_right_option(heads, seed, width):
    size, raised = len(heads), lifted(heads)
    network = random_network(size, seed)
    contests = [
        explore(search_of(system, [size], width), judge_by_network, network, gold)
        for system in SYSTEMS
        for gold in [gold_tree(heads if system == ARC_SWAP else raised, [0] * size)]
    ]
    network = random_network(size, seed, easy_first.MOVES)
    contests.append(easy_first.explore(network, np.array(raised), np.array([0, size])))
    for views, options, moves in (each.filled() for each in contests):
        assert set(options[options[:, 1] > 0, 0]) == set(options[:, 0])
        assert set(moves[:, 1]) == set(range(len(views)))
        assert ((views >= -1) & (views < max(size, SMALL_VALUES))).all()


@pytest.mark.parametrize("seed", range(5))
def test_easy_first_oracle_equals_brute_force(seed):
    """Along the parser's own path, an attachment is right just when it costs nothing."""
    size, network = 5, random_network(5, seed, easy_first.MOVES)
    order = easy_first.parse(network, 1, size)[1][0]

    def errors_after_each(pending, gold):
        return [
            (gold[word] != head) + fewest_errors([w for w in pending if w != word], gold)
            for pair in itertools.pairwise(pending)
            for word, head in (pair, pair[::-1])
        ]

    def fewest_errors(pending, gold):
        return min(errors_after_each(pending, gold), default=int(gold[pending[0]] != pending[0]))

    for gold in all_trees(size, True):
        _, options, _ = easy_first.explore(network, gold, np.array([0, size])).filled()
        for step in range(size - 1):
            errors = errors_after_each(sorted({*range(size)} - {*order[:step]}), gold.tolist())
            assert options[options[:, 0] == step, 1].tolist() == [e == min(errors) for e in errors]


def test_the_compiled_scorer_equals_the_trained_one():
    torch.manual_seed(0)
    scorer = MoveScorer(MoveLabels(1, SLOTS, len(PROBES), MOVES, None), 128, 0.0).requires_grad_(
        False
    )
    words = torch.randn(9, SLOTS * scorer.values.shape[-1])
    network = move_network(words.numpy(), *(table.numpy() for table in scorer.tables))
    search = search_of(ARC_EAGER, [9])
    final = parse(search._replace(picks=np.empty((1, 3), int)), judge_by_network, network)[2]
    views = np.empty((final, len(PROBES)), int)
    for state, view in enumerate(views):
        observe(search.observer, 0, search.machine, state, view)
    scores, legal = scorer(words, torch.from_numpy(views)).numpy(), systems.legal_moves
    moves, gains = search.machine.states[1 : final + 1, systems.MOVE], np.diff(search.totals)
    chosen = [state for state in range(final) if int(legal(search.machine, state)).bit_count() > 1]
    assert len(chosen) > 9
    assert gains[chosen] == pytest.approx(scores[chosen, moves[chosen]], abs=1e-4)


def test_probes_find_the_words_that_they_name():
    machine = started(ARC_EAGER, 8)
    names = "shift left-arc shift right-arc shift left-arc right-arc reduce shift left-arc"
    for state, name in enumerate(names.split()):
        systems.apply(machine, state, systems.MOVE_NAMES.index(name), 3, state + 1)
    # 0 <- 1 -> 2 -> 4 -> 3 and 5 <- 6, with 1 and 2 on the stack, and 6 and 7 in the buffer.
    expected = {
        "form(stack0)": 2,
        "form(stack0.head)": 1,
        "form(stack1.head)": -1,
        "form(stack0.head.left)": 0,
        "form(stack0.right.left)": 3,
        "form(stack2)": -1,
        "form(buffer0.left)": 5,
        "form(buffer0.left-1)": 4,
        "form(buffer1+1)": -1,
        "deprel(stack0)": 4,
        "deprel(stack1)": 0,
        "lefts(buffer0)": 1,
        "rights(buffer0)": 0,
        "distance(buffer0)": SMALL_VALUES // 2 + 4,
    }
    probes, view = probe_table(compile_features(expected).probes), np.empty(len(expected), int)
    observe(search_of(ARC_EAGER, [8], probes=probes).observer, 0, machine, state + 1, view)
    assert dict(zip(expected, view.tolist())) == expected
