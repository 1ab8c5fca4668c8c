import copy

import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

import treewright
from treewright import Edge, InputError
from treewright.document import Sentence
from treewright.document.edges import in_order
from treewright.document.layout import lay_out
from treewright.formats.catalogue import read_source
from treewright.formats.source import Source


def tabbed(text):
    return "".join("\t".join(line.split()) + "\n" for line in text.strip().split("\n")) + "\n"


SDP = "#SDP 2015\n#20000007\n" + tabbed("""
    1 Owls owl NNS - - n:x ARG1 ARG1
    2 try try VBP + + v:e-i-h _ _
    3 to to TO - - _ _ _
    4 sleep sleep VB - + v:e-i ARG2 _""")
SEMEVAL16 = tabbed("""
    1 猫 猫 NN NN _ 2 Aft _ _
    1 猫 猫 NN NN _ 3 Agt _ _
    2 想 想 VV VV _ 0 Root _ _
    3 睡 睡 VV VV _ 2 dCont _ _""")
CONLL09 = tabbed("""
    1 Bakers baker baker NNS NNS _ _ 2 2 SBJ SBJ Y baker.01 A0 A0
    2 yawn yawn yawn VBP VBP _ _ 0 0 ROOT ROOT Y yawn.01 _ _
    3 " " " P P _ _ 2 2 P P _ _ _ _""")
PROPBANK = toy.coordinated(3)
SAMPLES = {
    "sdp": ("a.sdp", SDP),
    "semeval16": ("a.conll", SEMEVAL16),
    "conll09": ("a.conll", CONLL09),
    "propbank": ("a.conllu", PROPBANK),
}


def from_a_spreadsheet(text):
    rows = [line.split("\t") for line in text.splitlines()]
    quoted = ([f'"{c * 2}"' if c == '"' else c for c in row] for row in rows)
    return "".join(
        "\t".join(row + [""] * (max(map(len, rows)) - len(row))) + "\r\n" for row in quoted
    )


@pytest.mark.parametrize("format", SAMPLES)
@pytest.mark.parametrize(
    "saved",
    [
        str,
        str.rstrip,
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\t", "  "),
        lambda text: "\n" + text.replace("\n", " \n"),
        from_a_spreadsheet,
    ],
)
def test_the_columns_pick_the_variant_however_it_is_saved(format, saved, read):
    name, text = SAMPLES[format]
    assert treewright.dumps(read(saved(text), name), format) == text


def test_what_each_format_means(read):
    [sentence] = read(SDP, "a.sdp").sentences
    assert sentence.edges() == [(2, 1, "ARG1"), (4, 1, "ARG1"), (0, 2, "top"), (2, 4, "ARG2")]
    owls, tries = sentence.words[:2]
    assert [edge.head for edge in owls.incoming()] == [2, 4] and owls.frame == "n:x"
    assert [edge.label for edge in tries.outgoing()] == ["ARG1", "ARG2"]
    graph = sentence.to_networkx()
    assert graph.nodes[4]["form"] == "sleep" and graph[0][2][0] == {"label": "top"}
    assert read(SEMEVAL16, "a.conll").sentences[0].edges()[:2] == [(2, 1, "Aft"), (3, 1, "Agt")]
    [sentence] = read(CONLL09, "a.conll09").sentences
    bakers, yawn = sentence.predicates
    assert (yawn.sense, yawn.arguments, bakers.arguments) == ("yawn.01", *[[("A0", bakers)]] * 2)
    verb = read(PROPBANK).sentences[0].predicates[0]
    assert verb.arguments[0] == ("ARG0", verb.children[0]) and verb.incoming("deps")[0].head == 0


def test_the_2014_format_has_no_frames(read):
    rows = [line.split("\t") for line in SDP.split("\n")[1:]]
    [sentence] = read("\n".join("\t".join(r[:6] + r[7:]) for r in rows), "a.sdp").sentences
    assert sentence.frames is None and len(sentence.semantics) == 4


def test_cells_that_have_no_field_are_kept_until_the_sentence_changes(read):
    text = CONLL09.replace("VBP\tVBP", "VBP\tNN")
    document = read(text, "a.conll")
    assert treewright.dumps(document, "conll09") == text
    document.sentences[0].senses[1] = "yawn.02"
    assert treewright.dumps(document, "conll09") == CONLL09.replace("yawn.01", "yawn.02")


@pytest.mark.parametrize(
    ("format", "old", "new", "message"),
    [
        ("sdp", "+\t+", "x\t+", ":4: TOP is 'x'"),
        ("sdp", "\tARG2\t_", "\tARG2", ":6: 1 columns of arguments"),
        ("sdp", "3\tto", "5\tto", ":5: id 5 is out of order"),
        ("semeval16", "3\tAgt", "7\tAgt", ":2: HEAD is '7'"),
        ("conll09", "0\t0\tROOT", "1\t1\tROOT", ":1: the heads form a cycle"),
        ("conll09", "Y\tyawn.01", "_\t_", ":1: 2 columns of arguments"),
        ("propbank", "2:det", "12:det", ":3: DEPS names word 12"),
    ],
)
def test_a_fault_has_its_line(format, old, new, message, read):
    name, text = SAMPLES[format]
    with pytest.raises(InputError, match=message):
        read(text.replace(old, new, 1), name)


@pytest.mark.parametrize("format", SAMPLES)
@given(data=st.data())
def test_any_graph_survives(format, data):
    forms = data.draw(st.lists(st.sampled_from(["a", "_", "#", "+", "x y", "1"]), min_size=1))
    sentence, is_semantic = Sentence.from_words(forms), format in ("sdp", "semeval16")
    ids = st.integers(1, len(forms))
    edges = in_order(data.draw(st.sets(st.builds(Edge, ids, ids, st.sampled_from(["A", "B"])))))
    if is_semantic:
        sentence.semantics = in_order([*edges, Edge(0, 1, "top")])
    else:
        sentence.roles, heads = edges, {edge.head for edge in edges}
        sentence.senses = ["go.01" if id in heads else "_" for id in range(1, len(forms) + 1)]
    text = treewright.dumps(lay_out([sentence]), format)
    [[back]] = (part.sentences for part in read_source(Source([text]), format, ""))
    assert (back.forms, back.edges(), back.senses) == (forms, sentence.edges(), sentence.senses)


def test_public_files_survive_byte_for_byte(shared):
    files = {
        "sdp": "formats/sdp/*",
        "semeval16": "semeval2016/*.conll",
        "propbank": "prop*/*.conllu",
    }
    for format, pattern in files.items():
        first, *others = shared.glob(pattern)
        for path in first, *others:
            assert treewright.dumps(treewright.read(path), format) == path.read_text("utf-8")


def test_convert_carries_graphs_between_formats(cli, read, tmp_path):
    (tmp_path / "a.sdp").write_text(SDP)
    assert cli("convert", "a.sdp", "-o", "b.conllu").returncode == 0
    assert "\t2:ARG1|4:ARG1\t" in (tmp_path / "b.conllu").read_text()
    back = read(cli("convert", "b.conllu", "--to", "sdp").stdout, "c.sdp")
    assert back.sentences[0].edges() == read(SDP, "a.sdp").sentences[0].edges()
    as_2009 = read(treewright.dumps(read(PROPBANK), "conll09"), "d.conll")
    assert [s.roles for s in as_2009.sentences] == [s.roles for s in read(PROPBANK).sentences]
    assert cli("convert", "a.sdp", "--to", "tree").stdout.splitlines()[1:5] == [
        "╭─╭─▸ 1 Owls  [n:x]  ARG1 ← try (2), ARG1 ← sleep (4)",
        "│ ●   2 try  [v:e-i-h]  top",
        "│ │   3 to",
        "● ╰─▸ 4 sleep  [v:e-i]  ARG2 ← try (2)",
    ]


def test_writing_picks_the_variant_that_loses_nothing(read, tmp_path):
    for format in "semeval16", "conll09", "propbank":
        name, text = SAMPLES[format]
        treewright.write(read(text, name), tmp_path / "out.conll")
        assert (tmp_path / "out.conll").read_text("utf-8") == text


def counts(scores, *metrics):
    return [(scores[m].correct, scores[m].gold, scores[m].system) for m in metrics]


def test_edge_scores(read):
    gold = read(SDP.replace("\tto\tto", "\t,\t,"), "a.sdp")
    system = copy.deepcopy(gold)
    system.sentences[0].semantics = [
        Edge(*each) for each in [(2, 1, "ARG2"), (0, 2, "top"), (2, 3, "x"), (2, 4, "ARG2")]
    ]
    scores = treewright.evaluate(gold, system)
    assert counts(scores, "LF", "UF", "LFNoTops") == [(2, 4, 4), (3, 4, 4), (1, 3, 3)]
    assert counts(scores, "LFNoPunct", "NLF", "NUF") == [(2, 4, 3), (0, 2, 1), (1, 2, 1)]
    assert treewright.compare(gold, system, gold)["LF"].second == 100


def test_a_wrong_sense_keeps_its_arguments(read):
    gold = read(CONLL09, "a.conll")
    system = read(CONLL09.replace("yawn.01", "yawn.02").replace("baker.01", "bake.1"), "b.conll")
    scores = treewright.evaluate(gold, system)
    assert counts(scores, "Senses", "Arguments", "Semantic") == [(1, 2, 2), (2, 2, 2), (3, 4, 4)]
    assert scores["LAS"].f1 == scores["USemantic"].f1 == 100


def test_a_sentence_without_roles_is_not_scored(read):
    first, rest = PROPBANK.split("\n\n", 1)
    bare = "\n".join("\t".join(row.split("\t")[:10]) for row in first.split("\n"))
    scores = treewright.evaluate(read(f"{bare}\n\n{rest}"), read(PROPBANK, "system.conllu"))
    assert scores["Semantic"].f1 == 100


def test_a_file_with_few_annotated_sentences_is_read_back(read):
    document = read(toy.coordinated(9))
    for sentence in document.sentences[:-1]:
        sentence.roles = sentence.senses = None
    back = read(treewright.dumps(document, "propbank"), "back.conllu")
    assert [each.roles for each in back.sentences] == [each.roles for each in document.sentences]


def test_only_layers_that_both_sides_have_are_scored(read):
    gold = read(PROPBANK)
    trees = read(treewright.dumps(gold, "conllu"), "trees.conllu")
    assert "Semantic" not in treewright.compare(gold, gold, trees)
    syntax_only = read(treewright.dumps(trees, "conll09"), "trees.conll09")
    assert "Semantic" not in treewright.evaluate(syntax_only, syntax_only)
    both = treewright.convert(trees, "sdp")
    assert treewright.evaluate(both, both)["LF"].f1 == treewright.evaluate(both, both)["LAS"].f1
    chinese = read(SEMEVAL16, "a.conll")
    assert (
        treewright.evaluate(chinese, read(treewright.dumps(chinese, "sdp"), "a.sdp"))["LF"].f1
        == 100
    )


@pytest.mark.parametrize("format", ["semeval16", "conll09", "propbank"])
def test_convert_picks_the_variant_that_loses_nothing(format, cli, tmp_path):
    (tmp_path / "in.conll").write_text(SAMPLES[format][1], "utf-8")
    cli("convert", "in.conll", "-o", "out.conll")
    assert (tmp_path / "out.conll").read_text("utf-8") == SAMPLES[format][1]
