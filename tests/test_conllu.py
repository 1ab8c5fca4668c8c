import gzip
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from toy import conllu

import treewright
from treewright.document.spacing import escape, unescape

SAMPLE = conllu("""
    # newdoc id = café
    # sent_id = 1
    # text = Vamos al café, "sí"
    0.1 yo yo PRON _ _ _ _ 1:nsubj
    1 Vamos ir VERB V Mood=Ind|Person=1 0 root 0:root Gloss=we_go
    2-3 al _ _ _ Typo=Yes _ _ _ Note=x
    2 a a ADP _ _ 4 case 4:case
    3 el el DET _ _ 4 det 4:det
    4 café café NOUN _ _ 1 obl 1:obl:a SpaceAfter=No
    5 , , PUNCT _ _ 7 punct 7:punct
    6 " " PUNCT _ _ 7 punct 7:punct SpaceAfter=No
    7 sí sí INTJ _ _ 1 discourse 1:discourse SpaceAfter=No
    8 " " PUNCT _ _ 7 punct 7:punct
    8.1 es ser AUX _ _ _ _ 7:cop

    # newpar
    # sent_id = 2
    # text = # _
    1 # # SYM _ _ 0 root
    2 _ _ SYM _ _ 1 dep
""")


def from_spreadsheet(text):
    def cell(value):
        return '"' + value.replace('"', '""') + '"' if '"' in value or "," in value else value

    rows = [line.split("\t") for line in text.splitlines()]
    return "".join("\t".join(map(cell, row + [""] * (10 - len(row)))) + "\r\n" for row in rows)


SAVED_AS = {
    "clean": SAMPLE,
    "crlf": SAMPLE.replace("\n", "\r\n"),
    "cr": SAMPLE.replace("\n", "\r"),
    "byte-order mark": SAMPLE.encode("utf-8-sig"),
    "utf-16": SAMPLE.encode("utf-16"),
    "decomposed": unicodedata.normalize("NFD", SAMPLE),
    "no final line": SAMPLE.rstrip(),
    "extra blank lines": "\n" + SAMPLE.replace("\n\n", "\n\n \n\n"),
    "trailing tabs": SAMPLE.replace("\n", "\t\n"),
    "trailing spaces": SAMPLE.replace("\n", "  \n"),
    "spaces for tabs": SAMPLE.replace("\t", "   "),
    "spreadsheet": from_spreadsheet(SAMPLE),
}


@pytest.mark.parametrize("variant", SAVED_AS)
def test_files_read_as_the_clean_one(read, variant):
    assert treewright.dumps(read(SAVED_AS[variant])) == SAMPLE


def test_views(read):
    document = read(SAMPLE)
    assert document.text == 'Vamos al café, "sí"\n\n# _ '
    sentence = document.sentences[0]
    verb, to, the, noun = sentence.words[:4]
    assert (verb.feats["Mood"], verb.misc, verb.head, verb.parent) == (
        "Ind", {"Gloss": "we_go"}, 0, None,
    )  # fmt: skip
    assert (noun.parent, noun.children, noun.xpos) == (verb, [to, the], None)
    assert sentence.root.descendants == sentence.words[1:]
    assert [token.form for token in sentence.tokens[:3]] == ["Vamos", "al", "café"]
    assert [document.text[word.start : word.end] for word in (to, the, noun)] == [
        "al",
        "al",
        "café",
    ]
    assert sentence.comment("sent_id") == "1"
    assert document.words[-1].lemma == "_"


def test_text_comment_gives_the_spacing_that_misc_lacks(read):
    assert read(conllu("# text =Hi, you\n1 Hi\n2 ,\n3 you")).text.strip() == "Hi, you"


def test_a_space_may_end_a_comment(read):
    text = "# note = \n" + conllu("1 Hi")
    assert treewright.dumps(read(text)) == text


def test_conll_x(read):
    assert treewright.dumps(read(conllu("1 Go go V V _ 0 ROOT 0 ROOT"))) == conllu(
        "1 Go go V V _ 0 ROOT"
    )


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (conllu("1 a _ _ _ _ 2\n2 b _ _ _ _ 1"), 1, "cycle: 1 -> 2 -> 1"),
        (conllu("1 a _ _ _ _ 0\n2 b _ _ _ _ 0"), 2, "second root"),
        (conllu("1 a _ _ _ _ 0\n2 b _ _ _ _ 9"), 2, "out of range"),
        (conllu("1 a\n3 b"), 2, "out of order"),
        (conllu("1 a\n1 b"), 2, "blank line missing"),
        (conllu("1 a\n# text = b\n1 b"), 2, "blank line missing"),
        (conllu("1 a _ _ _ _ x"), 1, "HEAD"),
        (conllu("2-Jan al\n1 a\n2 el"), 1, "dates"),
        (conllu("1-3 al\n1 a\n2 el"), 1, "past the sentence"),
        (conllu("1 a\n1-2 al\n2 el"), 2, "right before"),
        (conllu("# only a comment"), 1, "no words"),
        ("1\ta\ta\tDET\n", 1, "4 columns"),
        ("1\tHà Nội\tPROPN\t_\t_\t0\troot\t_\t_\n", 1, "9 columns"),
        ("1,a,a,DET,_,_,0,root,_,_\n", 1, "commas"),
        ("Just some text.\n", 1, "no tabs"),
        (b"# ok\n1\tcaf\xe9", 2, "--encoding"),
    ],
)
def test_faults_name_file_line_and_cause(read, text, line, cause):
    with pytest.raises(treewright.InputError, match=f"input.conllu:{line}: .*{cause}"):
        read(text)


def test_every_fault_is_reported(read):
    with pytest.raises(treewright.InputError) as caught:
        read(conllu("1 a _ _ _ _ 5\n\n1 fine\n\n2 b"))
    assert [line.split(":")[1] for line in str(caught.value).splitlines()] == ["1", "5"]


def test_other_encodings_and_gzip(read, tmp_path):
    assert treewright.dumps(read(SAMPLE.encode("cp1252"), encoding="cp1252")) == SAMPLE
    treewright.write(read(SAMPLE), tmp_path / "out.conllu.gz")
    packed = (tmp_path / "out.conllu.gz").read_bytes()
    assert treewright.dumps(read(packed, "again.conllu.gz")) == SAMPLE
    with pytest.raises(treewright.InputError, match="gzip"):
        read(packed[:-20], "cut.conllu.gz")


@given(st.text())
def test_spacing_escapes_round_trip(text):
    assert unescape(escape(text)) == text
    assert not set(escape(text)) & set("|\t\r\n ")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.integers(0, len(SAMPLE)), st.integers(0, 12), st.text("\t\n #-._0129²x", max_size=4))
def test_a_damaged_file_is_refused_or_read_stably(read, at, cut, inserted):
    try:
        written = treewright.dumps(read(SAMPLE[:at] + inserted + SAMPLE[at + cut :]))
    except treewright.InputError as error:
        assert "input.conllu:" in str(error)
    else:
        assert treewright.dumps(read(written)) == written


def test_every_valid_public_file_round_trips(shared):
    folders = "ud", "ud-2.6", "ud-pool", "gum", "formats/conllu/valid", "formats/conllu/eval"
    paths = [path for folder in folders for path in (shared / folder).rglob("*.conllu*")]
    assert len(paths) > 80
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        same = treewright.dumps(treewright.read(path)).encode() == data
        assert same, path


def test_invalid_public_files_are_read_or_refused_with_a_line(shared):
    for path in (shared / "formats/conllu").glob("invalid*/*"):
        try:
            assert treewright.read(path).sentences
        except treewright.InputError as error:
            assert str(error).removeprefix(f"{path}:")[0].isdecimal()
