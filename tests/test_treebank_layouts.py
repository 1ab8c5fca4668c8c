"""CoNLL-U Plus, the relatives of CoNLL-X, CorpusSearch, and detection by content."""

import pytest
import toy
from commands import format_rows, run_command

import treewright
from treewright import InputError
from treewright.training.corpus import Corpus

PLAIN = format_rows("1 Owls owl NOUN NNS _ 2 nsubj _ _\n2 hunt hunt VERB VBP _ 0 root _ _")
CUPT = format_rows("""
    # global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE
    # text = Don't nod off
    1-2 Don't _ _ _ _ _ _ _ _ *
    1 Do do AUX _ _ 3 aux _ _ *
    2 n't not PART _ _ 3 advmod _ _ *
    3 nod nod VERB _ _ 0 root _ _ 1:VPC
    4 off off ADP _ _ 3 compound:prt _ _ 1""")
REORDERED = format_rows("""
    # global.columns = FORM UPOS LEMMA DEPREL HEAD NE
    Owls NOUN owl nsubj 2 B-X
    hunt VERB hunt root 0 O""")
ROOTS = format_rows("1 Ecce ecce i i _ 0 AuxZ _ _\n2 canis canis n n _ 3 SBJ _ _\n"
                    "3 latrat latro v v _ 0 PRED _ _\n4 venit venio v v _ 0 PRED _ _")  # fmt: skip
CORPUS_SEARCH = """/*
A comment (with a bracket
*/
( (CODE <P_1>))
( (IP-MAT (CODE {TEXT:sawe}) (NP-SBJ *pro*) (VBD saw) (META (SPEAKER x))
    (NP-OB1 (NUM 0) (NS owls) (CP-REL (WNP-1 0) (C 0) (IP-SUB (NP-SBJ *T*-1) (VBD slept)))))
  (ID TALE,1.2))
"""


@pytest.mark.parametrize("name", ["a.cupt", "a.conllup", "a.conllu", "a.txt"])
@pytest.mark.parametrize("text", [CUPT, REORDERED])
def test_conllu_plus_round_trips(name, text, tmp_path, read):
    assert run_command(tmp_path, f"convert {name}", {name: text}) == text
    assert treewright.dumps(read(text.replace("\n", "\r\n"), name)) == text


def test_conllu_plus_columns_follow_header(read):
    [sentence] = read(REORDERED).sentences
    assert (sentence.lemmas, sentence.upos) == (["owl", "hunt"], ["NOUN", "VERB"])
    assert sentence.heads == [2, 0]


def test_parse_keeps_extra_columns_and_adds_predicted_ones(tmp_path):
    header, *rows = run_command(tmp_path, "parse a.conllup", {"a.conllup": REORDERED}).split("\n")
    assert header.endswith("= ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC NE")
    table = [row.split("\t") for row in rows if "\t" in row]
    assert [cells[10] for cells in table] == ["B-X", "O"] and table[0][4] != "_"


def test_plain_conllu_has_extra_columns_in_misc(read):
    [sentence] = read(treewright.dumps(read(CUPT), "conllu")).sentences
    assert sentence.misc[2] == "PARSEME:MWE=1:VPC"
    assert sentence.multiword[0].misc == "PARSEME:MWE=*"


def test_inputs_with_different_columns_lose_no_cell(tmp_path):
    files = {"a.cupt": CUPT, "b.conllu": PLAIN}
    expected = CUPT + PLAIN.replace("_\n", "_\t_\n")
    assert run_command(tmp_path, "convert a.cupt b.conllu", files) == expected
    with pytest.raises(InputError, match="would lose PARSEME:MWE"):
        run_command(tmp_path, "convert b.conllu a.cupt")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CUPT.replace("\t1:VPC", ""), ":6: 10 columns, expected 11"),
        (CUPT.replace(" FORM", ""), ":1: global.columns has no FORM"),
        (CUPT.replace("\t0\troot", "\t4\troot"), "cycle"),
    ],
)
def test_conllu_plus_errors_have_line(text, message, read):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("name", ["a.conll", "a.txt"])
@pytest.mark.parametrize(
    "text",
    [
        "1 5 _ CD CD _ 2 SBJ\n2 # _ # # _ 0 ROOT",
        "1 5 5 CD NUMBER 2 SBJ\n2 # # # O 0 ROOT",
        "5\tCD\t2\tSBJ\n#\t#\t0\tROOT",
        '<text id="t">\n<s id="7">\n1 5 _ CD CD _ 2 SBJ _ _\n2 # _ # # _ 0 ROOT _ _\n</s>\n</text>',
    ],
)
def test_conll_x_relatives_are_read(text, name, read):
    sentences = read(format_rows(text) * 2, name).sentences
    expected = ["5", "#"], ["CD", "#"], [2, 0], ["SBJ", "ROOT"]
    assert [(s.forms, s.xpos, s.heads, s.deprels) for s in sentences] == [expected] * 2


def test_several_roots_convert_and_score_unchanged(tmp_path, read):
    assert run_command(tmp_path, "convert a.conll", {"a.conll": ROOTS}) == ROOTS
    document = read(ROOTS, "a.conll")
    assert treewright.evaluate(document, document)["LAS"].f1 == 100
    assert treewright.evaluate(document, read(ROOTS.replace("0\tAuxZ", "3\tAuxZ")))["UAS"].f1 == 75
    tree = run_command(tmp_path, "convert a.conll --to brackets")
    assert tree == "(TOP (i Ecce) (vP (n canis) (v latrat)) (v venit))\n"


def test_training_joins_several_roots_and_logs_how(read, caplog):
    document = read(ROOTS, "a.conll")
    [corpus] = Corpus.read([document])
    joined = corpus.samples[0].sentence
    assert (joined.heads, joined.deprels) == ([3, 3, 0, 3], ["AuxZ", "SBJ", "PRED", "dep"])
    assert "a.conll:1: several roots" in caplog.text and "most descendants" in caplog.text
    assert document.sentences[0].heads == [0, 3, 0, 0]


def test_training_names_misspelt_labels(read, caplog):
    Corpus.read([read(PLAIN + PLAIN.replace("NOUN", "NOUM").replace("nsubj", "nsbuj:pass"))])
    tag, relation = caplog.messages
    assert tag.startswith("input.conllu:4: UPOS 'NOUM'") and tag.endswith("'NOUN'?")
    assert relation.startswith("input.conllu:4: DEPREL 'nsbuj'") and relation.endswith("'nsubj'?")
    caplog.clear()
    Corpus.read([read(toy.treebank(5)), read(PLAIN.replace("nsubj", "subj") * 9)])
    assert not caplog.messages


@pytest.mark.parametrize("name", ["a.conllu", "a.conll"])
def test_root_label_does_not_select_semeval16(name, read):
    text = format_rows("1 we we PRON PRON _ 2 nsubj _ _\n2 go go VERB VERB _ 0 Root _ _")
    [sentence] = read(text, name).sentences
    assert (sentence.heads, sentence.upos, sentence.semantics) == ([2, 0], ["PRON", "VERB"], None)


def test_hyphen_is_blank_in_conll09(read):
    text = format_rows("""
        1 Owls - owl - NNS - - - 2 - SBJ - - A0
        2 nap nap nap VB VB - - 0 0 ROOT ROOT Y nap.01 -
        3 - - - : : - - 2 2 P P - - -""")
    [sentence] = read(text, "a.conll").sentences
    assert (sentence.lemmas, sentence.feats) == (["owl", "nap", "-"], ["_"] * 3)
    assert (sentence.heads, sentence.roles) == ([2, 0, 2], [(2, 1, "A0")])


def test_spaces_in_features_are_removed(read):
    text = PLAIN.replace("NNS\t_", "NNS\tCase= Nom | Number =Plur")
    assert read(text).sentences[0].feats[0] == "Case=Nom|Number=Plur"


@pytest.mark.parametrize("name", ["a.psd", "a.mrg", "a.txt"])
def test_corpus_search_markup_is_no_word(name, read):
    document = read(CORPUS_SEARCH, name)
    [sentence] = document.sentences
    assert (sentence.forms, sentence.comment("sent_id")) == (
        ["saw", "0", "owls", "slept"],
        "TALE,1.2",
    )
    assert "(ID TALE,1.2)" in treewright.dumps(document, "brackets")


def test_penn_leaves_that_resemble_corpus_search_are_words(read):
    [sentence] = read("( (S (SYM *) (C 0) (CODE x) (ID y)))", "a.mrg").sentences
    assert sentence.forms == ["*", "0", "x", "y"]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "# sent_id = 1\n" + PLAIN.replace("\t", "  "),
        "( (S\n  (NP (NNS Owls))\n  (VP (VBP hunt))))\n",
        "#SDP 2015\n#1\n" + format_rows("1 Owls owl NNS - - _ ARG1\n2 hunt hunt VB + + _ _"),
    ],
)
def test_treebank_is_detected_on_standard_input(text, tmp_path):
    assert run_command(tmp_path, "parse --to horizontal", standard_input=text) == "Owls hunt\n"
    assert run_command(tmp_path, "parse --from text --to text", standard_input=text) == text


def test_malformed_treebank_is_not_parsed_as_prose(tmp_path):
    with pytest.raises(InputError, match=r"(?s)<input>:1: .*detected as conllu.*--from text"):
        run_command(tmp_path, "parse", standard_input="A title\n" + PLAIN)


@pytest.mark.parametrize(
    "text",
    [
        "(See (a) above.) It rains.\n",
        "(Loud applause)\n(Laughter)\n",
        "(He (the man) left.)\n",
        "1 man and 2 dogs ran 5 miles in 30 minutes\n",
        "# Title\n\nArsenal won 0\n",
        "1\tA title\n2\tAnother\n",
    ],
)
def test_prose_is_not_detected_as_treebank(text, tmp_path):
    assert run_command(tmp_path, "parse --to text", standard_input=text) == text


@pytest.mark.parametrize(
    ("name", "content", "format_name"),
    [
        ("a.export", "#FORMAT 3\n#BOS 1 0 0 0\n", "NEGRA"),
        ("a.txt", "%% corpus\n#BOS 1 0 0 0\nHunde\tNN\n", "NEGRA"),
        ("a", "<?xml version='1.0'?>\n<corpus><s><terminals>", "TIGER-XML"),
        ("a.conll", "-DOCSTART- -X- -X- O\n", "CoNLL-2003"),
        ("a.docx", b"PK\x03\x04\xff", "Word"),
        ("a.xlsx", b"PK\x03\x04\xff", "Excel"),
        ("a.pdf", b"%PDF-1.7\n", "PDF"),
        ("a.txt", b"%PDF-1.7\n", "PDF"),
        ("a.csv", b"PK\x03\x04\xffxl/workbook.xml", "Excel"),
    ],
)
def test_unsupported_input_is_rejected_by_name(name, content, format_name, tmp_path):
    with pytest.raises(InputError, match=f"{name}: .*{format_name}"):
        run_command(tmp_path, f"parse {name}", {name: content})
    with pytest.raises(InputError, match=format_name):
        treewright.evaluate(tmp_path / name, tmp_path / name)
