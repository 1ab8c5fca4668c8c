import csv
import io
import json

import pytest
from commands import format_rows, run_command

import treewright
from treewright import InputError

ROWS = [["id", "body"], ["007", 'Cafés; "so" good, really.'], ["2", "It\nbroke."]]


def format_table(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def read_records(model, path, content, text_column="text"):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    documents = treewright.parse_files(model, path, text_column=text_column)
    return [[*document.columns.values(), document.text] for document in documents]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", format_table(ROWS)),
        ("a.csv", format_table(ROWS, delimiter=";").encode("utf-8-sig")),
        ("a.csv", "sep=;\r\n" + format_table(ROWS, delimiter=";", quoting=csv.QUOTE_ALL)),
        ("a.csv", format_table([["Reviews", ""], ["", ""], *ROWS, ["", ""]])),
        ("a.csv", format_table([[*row, "", ""] for row in ROWS])),
        ("a.tsv", format_table(ROWS, delimiter="\t").encode("utf-16")),
    ],
)
def test_table_is_read_as_spreadsheets_save_it(name, content, en, tmp_path):
    assert read_records(en, tmp_path / name, content, "body") == ROWS[1:]


def test_unquoted_tsv_keeps_quotation_marks(en, tmp_path):
    rows = [["1", '"Stop," he said.'], ["2", '"Unclosed'], ["3", "Fine."]]
    content = "id\ttext\n" + "".join("\t".join(row) + "\n" for row in rows)
    assert read_records(en, tmp_path / "a.tsv", content) == rows


def test_single_column_is_not_split(en, tmp_path):
    content = 'Text\nYes, fine.\n"No; never."\n'
    assert read_records(en, tmp_path / "a.csv", content) == [["Yes, fine."], ["No; never."]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id;body\n1;text\n", r"a.csv:1: there is no column 'text'.*'id', 'body'"),
        ("id,body\n,text\n", r"a.csv:1: there is no column 'text'"),
        ("id,text\n1,Yes, fine.\n", "a.csv:2: 3 cells"),
        ('id,text\n1,"Open\n2,More\n', "a.csv:2: invalid quoting"),
    ],
)
def test_table_errors_have_line(content, message, en, tmp_path):
    with pytest.raises(InputError, match=message):
        read_records(en, tmp_path / "a.csv", content)


def test_other_columns_reach_output(tmp_path):
    files = {"a.csv": "id,form,text\n7,=1+1,Owls hunt\n8,x,\n"}
    first_line = run_command(tmp_path, "parse a.csv --to jsonl", files).splitlines()[0]
    assert json.loads(first_line)["id"] == "7"
    run_command(tmp_path, "parse a.csv -o out.csv")
    text = (tmp_path / "out.csv").read_text("utf-8")
    assert text.startswith("\ufeff")
    rows = [*csv.DictReader(io.StringIO(text[1:]))]
    assert [(row["id"], row["input_form"], row["form"], row["start"]) for row in rows] == [
        ("7", "'=1+1", "Owls", "0"),
        ("7", "'=1+1", "hunt", "5"),
        ("8", "x", "", ""),
    ]


@pytest.mark.parametrize(("format", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_words_stay_text_in_spreadsheet(format, delimiter, read):
    escaped, plain = ["=SUM(A1)", "-", "+1", "@ann", "007", "1/2", "'=x"], ["'s", '"', ",", "12"]
    text = treewright.dumps(read(" ".join(escaped + plain), format="horizontal"), format)
    forms = [row["form"] for row in csv.DictReader(io.StringIO(text), delimiter=delimiter)]
    assert forms == ["'" + form for form in escaped] + plain


def test_treebank_named_tsv_is_read_as_treebank(read):
    assert read(format_rows("1 Go go VERB _ _ 0 root _ _"), "a.tsv").sentences[0].heads == [0]


def test_table_is_detected_without_extension(tmp_path):
    table = "id\ttext\n1\tOwls hunt\n"
    assert run_command(tmp_path, "parse a.txt --to lines", {"a.txt": table}) == "Owls hunt\n"
    with pytest.raises(InputError, match="no column 'body'"):
        run_command(tmp_path, "parse --text-column body", standard_input=table)
