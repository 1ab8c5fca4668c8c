import itertools
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import treewright
from treewright.document import NO_HEAD, Bracket, Edge, Sentence
from treewright.document.layout import lay_out
from treewright.drawing.figures import Arc, levels_of

AWKWARD = ["<b>", "&amp;", r"\end{document}", "100%", "#_$^^~", "]]>", '"--"', "=SUM(A1)", "ñ"]
SCRIPTS = "הילד קרא ספר", "قرأ الولد كتابا", "我们 昨天 图书馆 看书", "Широкий WWWWW ζωή மரம்"


def chain(forms, relation="dep"):
    sentence = Sentence.from_words(forms.split() if isinstance(forms, str) else forms)
    size = len(sentence)
    sentence.heads, sentence.deprels = [*range(size)], ["root", *[relation] * (size - 1)]
    sentence.upos, sentence.brackets = ["X"] * size, [Bracket(relation, 0, size)]
    return sentence


def labels(picture, kind):
    root = ElementTree.fromstring(picture.render("svg"))
    return [each for each in root.iterfind(".//{*}text") if kind in each.get("class", "").split()]


def texts(picture, kind):
    return [each.text for each in labels(picture, kind)]


@given(st.lists(st.tuples(st.integers(1, 8), st.integers(1, 8)), max_size=12))
def test_arcs_that_overlap_have_different_levels(ends):
    levels = levels_of([Arc(*each, "") for each in ends], 8)
    for (first, low), (second, high) in itertools.permutations(zip(map(sorted, ends), levels), 2):
        if max(first[0], second[0]) < min(first[1], second[1]):
            assert low != high
        if second[0] <= first[0] < first[1] <= second[1] and first != second:
            assert low < high


@given(st.lists(st.text(min_size=1), min_size=1, max_size=4))
def test_any_words_give_well_formed_svg(forms):
    assert len(labels(treewright.draw(chain(forms, forms[0]), layers="heads"), "word")) == len(
        forms
    )


def test_words_stay_text():
    assert texts(treewright.draw(chain(AWKWARD, "<i>")), "word") == AWKWARD * 2
    assert "<b>" not in chain(AWKWARD)._repr_html_()


def test_right_to_left_text_runs_from_the_right():
    for words, is_reversed in zip(SCRIPTS, [True, True, False, False]):
        picture = treewright.draw(chain(words), layers="heads")
        places = [float(each.get("x")) for each in labels(picture, "word")]
        assert places == sorted(places, reverse=is_reversed)


def test_graphs_and_doubts():
    sentence = chain("a b c")
    sentence.misc = ["ArcConf=0.9", "ArcConf=0.3", "ArcDoubt=Yes"]
    sentence.roles = [Edge(2, 1, "A0"), Edge(2, 2, "V"), Edge(3, 1, "A1")]
    sentence.senses = ["_", "b.01", "_"]
    assert texts(treewright.draw(sentence), "doubtful") == ["dep", "dep"]
    roles = treewright.draw(sentence, layers="roles")
    assert texts(roles, "relation") == ["A0", "V", "A1"] and "b.01" in texts(roles, "tag")
    with pytest.raises(treewright.InputError, match="no semantics"):
        treewright.draw(sentence, layers="semantics")


def test_enhanced_edge_over_low_confidence_arc_is_marked():
    sentence = chain("a b c d")
    sentence.misc[2] = "ArcConf=0.3"
    sentence.deps = ["0:root|3:up", "1:dep", "2:arc", "1:across|3:dep"]
    assert texts(treewright.draw(sentence, layers="deps"), "doubtful") == ["up", "arc", "across"]
    sentence.misc[1:3] = "ArcConf=0.3", "_"
    sentence.deps = ["0:root", "1:arc", "2:dep", "2:below"]
    assert texts(treewright.draw(sentence, layers="deps"), "doubtful") == ["arc"]


@pytest.mark.parametrize(
    ("text", "direction"), [("שלום means peace", "ltr"), ("NASA היא סוכנות חלל", "rtl")]
)
def test_heading_direction_follows_most_letters(text, direction):
    assert f'<p dir="{direction}">{text}</p>' in treewright.draw(chain(text)).render("html")


def test_unannotated_gold_cells_are_not_differences():
    gold, system = chain("a b c"), chain("a b c")
    system.upos = ["X"] * 3
    gold.upos = ["_", "X", "X"]
    gold.heads[1], gold.deprels[1:] = NO_HEAD, ["_", "_"]
    assert treewright.draw(system, gold=gold).figures == []
    system.heads[2] = 1
    [figure] = treewright.draw(system, gold=gold).figures
    assert [arc.mark for arc in figure.below] == ["plain", "plain", "system"]


def test_only_differences_are_marked():
    gold, system = (lay_out([chain("a b"), chain("c d e")]) for _ in range(2))
    assert not treewright.draw(system, gold=gold).figures
    system.sentences[1].deprels[2], system.sentences[1].upos[0] = "obj", "Y"
    picture = treewright.draw(system, gold=gold, layers="heads")
    assert texts(picture, "word") == ["c", "d", "e"] and texts(picture, "gold") == ["dep"]
    assert texts(picture, "system") == ["X → Y", "obj"]
    assert not treewright.draw(system, gold=gold, sentences=[1]).figures


def test_differences_in_splitting():
    gold = lay_out([chain("a b"), chain("c d"), chain("e")])
    picture = treewright.draw(lay_out([chain("a b cd"), chain("e")]), gold=gold, layers="heads")
    assert [figure.text for figure in picture.figures] == ["a b", "c d", "a b cd"]
    assert texts(picture, "system") == ["X", "dep"]
    for other in "a b c x e", "a b c d e f", "a b":
        with pytest.raises(treewright.InputError, match="gold"):
            treewright.draw(chain(other), gold=gold)


def test_a_notebook_shows_the_start_of_a_long_document():
    html = lay_out(chain(f"word {number}") for number in range(25))._repr_html_()
    assert html.count("<section>") == 20 and "5 more" in html


def test_the_command(cli, toy_file, tmp_path):
    assert cli("draw", toy_file, "--sentences", "2,4-5", "-o", "a.html").returncode == 0
    assert (tmp_path / "a.html").read_text("utf-8").count("<svg") == 3
    assert ">VP<" in cli("draw", "--text", "Dogs bark.", "--layers", "brackets").stdout
    (tmp_path / "a.mrg").write_text("(S (XP (NNS Dogs)) (VP (VBP bark)) (. .))")
    assert re.search("phrase gold.*>XP<", cli("draw", "--gold", "a.mrg", "-m", "en").stdout)
    assert "cannot draw as '.png'" in cli("draw", toy_file, "-o", "a.png").stderr
    assert "also an input" in cli("draw", "--gold", toy_file, "-m", "en", "-o", toy_file).stderr


def test_no_labels_overlap_in_a_browser(browser, en):
    long = en(" and ".join(["the cat that I saw sleeps"] * 20), layers=["all"]).sentences
    document = lay_out([*long, chain(AWKWARD, "obl:because_of"), *map(chain, SCRIPTS)])
    page = browser.new_page()
    page.set_content(treewright.draw(document).render("html"))
    faults = page.evaluate("""[...document.querySelectorAll("svg")].flatMap((svg) => {
        const boxes = [...svg.querySelectorAll("text")].map((t) => [t.getBBox(), t.textContent]);
        const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width
            && Math.abs(a.y + a.height / 2 - b.y - b.height / 2) < 10;
        const leaves = (a) => a.x < 0 || a.y < 0 || a.x + a.width > svg.width.baseVal.value;
        return boxes.filter(([a]) => leaves(a) || boxes.some(([b]) => a !== b && meet(a, b)))
            .map(([, text]) => text);
    })""")
    assert faults == []


@pytest.mark.parametrize(
    ("engine", "scripts"), [("pdflatex", []), ("lualatex", [*SCRIPTS[:2], "∑ ≤ Ж"])]
)
def test_latex_compiles(engine, scripts, tmp_path):
    if not shutil.which(engine):
        pytest.skip(f"needs {engine} with TikZ, standalone and the Noto fonts")
    gold, system = (
        lay_out(
            [
                chain(AWKWARD, label),
                chain("word " * (2 if scripts else 250)),
                *(chain(s, label) for s in scripts),
            ]
        )
        for label in ("a_b", "c")
    )
    figures = treewright.draw(system, gold=gold).figures + treewright.draw(gold).figures
    treewright.Picture(figures).save(tmp_path / "a.tex")
    assert (tmp_path / "a.tex").read_text("utf-8").startswith(f"% !TeX program = {engine}")
    subprocess.run([engine, "-interaction=batchmode", "a.tex"], cwd=tmp_path, capture_output=True)
    log = (tmp_path / "a.log").read_text("latin-1")
    assert "\n!" not in log and "Missing character" not in log and f"({len(figures)} pages" in log


def test_a_sentence_too_wide_for_tex_is_refused():
    with pytest.raises(treewright.InputError, match="too long"):
        treewright.draw(chain("word " * 1000)).render("latex")
