import pytest
from toy import conllu

import treewright
from treewright.formats import source


@pytest.mark.parametrize(
    ("format", "text"),
    [("horizontal", "Hà\xa0Nội đẹp\n# _\n"), ("vertical", "Hà Nội\nđẹp\n\n#\n_\n\n")],
)
def test_tokenized_formats_round_trip(read, format, text):
    document = read(text, f"words.{format}")
    assert [sentence.forms for sentence in document.sentences] == [["Hà Nội", "đẹp"], ["#", "_"]]
    assert treewright.dumps(document, format) == text


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("horizontal", "\r\n  one\ttwo \r\n\r\nthree"),
        ("vertical", "one\tX\r\n two \r\n\t\r\nthree"),
    ],
)
def test_offsets_are_into_the_text_as_given(read, format, text):
    document = read(text, format=format)
    assert document.text == text
    assert [text[word.start : word.end] for word in document.words] == ["one", "two", "three"]
    assert len(document.sentences) == 2


@pytest.mark.parametrize("format", ["horizontal", "vertical"])
def test_invisible_characters_alone_make_no_word(read, format):
    assert [word.form for word in read("a\n\u200b\n\u200e\nb", format=format).words] == ["a", "b"]


def test_a_long_file_is_joined_from_its_parts(read):
    text = "".join(f"word {number}\n" for number in range(20_000))
    document = read(text, format="horizontal")
    assert document.text == text
    assert all(text[word.start : word.end] == word.form for word in document.words)


def test_an_endless_line_is_refused(read, monkeypatch):
    monkeypatch.setattr(source, "LONGEST_LINE", 1000)
    with pytest.raises(treewright.InputError, match=r":2: .*limit"):
        read("fine\n" + "x" * 300_000, format="horizontal")


def test_raw_text_cannot_be_read_without_a_model(read):
    with pytest.raises(treewright.InputError, match="parse_files"):
        read("Some text.", "notes.txt")


def test_tree_drawing(read):
    tree = conllu("1 The _ DET _ _ 2 det\n2 cat _ NOUN _ _ 3 nsubj\n3 sat _ VERB _ _ 0 root")
    assert treewright.dumps(read(tree), "tree").splitlines() == [
        "The cat sat",
        "    ╭─ The  DET  det",
        "  ╭─╯ cat  NOUN  nsubj",
        "╶─╯ sat  VERB  root",
        "",
    ]


def test_a_drawing_names_the_heads_of_crossing_arcs(read):
    heads = enumerate([5, 5, 1, 2, 0], 1)
    tree = conllu("\n".join(f"{word} w{word} _ _ _ _ {head}" for word, head in heads))
    lines = treewright.dumps(read(tree), "tree").splitlines()
    assert [line.partition("←")[2] for line in lines[1:6]] == ["", "", " w1 (1)", " w2 (2)", ""]


def test_a_drawing_sends_no_control_codes_to_the_terminal(read):
    assert "\\x1b[2J" in treewright.dumps(read(conllu("1 \x1b[2J")), "tree")


def test_a_failed_write_leaves_the_old_file(read, tmp_path):
    def documents():
        yield read(conllu("1 new"))
        raise KeyboardInterrupt

    (tmp_path / "out").mkdir()
    target = tmp_path / "out" / "result.conllu"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        treewright.write(documents(), target)
    assert [path.read_text() for path in target.parent.iterdir()] == ["old"]


@pytest.mark.parametrize("encoding", ["utf-32", "utf-16-le"])
def test_wide_encodings_are_not_misread(read, encoding):
    with pytest.raises(treewright.InputError, match=r":1: .*NUL"):
        read("The dog ran.".encode(encoding), format="horizontal")


def test_joined_files_may_each_have_a_byte_order_mark(read):
    assert read(2 * conllu("1 Go").encode("utf-8-sig")) == read(2 * conllu("1 Go"))


def test_arabic_number_signs_are_visible(read):
    words = ["\u06dd", "\u0600\u0661"]
    assert read(" ".join(words), format="horizontal").sentences[0].forms == words


def test_a_spreadsheet_may_quote_every_cell(read):
    quoted = "\t".join(f'"{cell}"' for cell in conllu('1 "" _ PUNCT _ _ 0 root').split())
    assert read(quoted) == read(conllu('1 " _ PUNCT _ _ 0 root'))
