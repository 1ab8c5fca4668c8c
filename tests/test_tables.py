import json
from decimal import Decimal

import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import treewright
from treewright import InputError

RECORDS = [
    {"id": 1, "text": "It rains. We don't mind.", "tags": ["a"], "sentence": "mine"},
    {"id": 2, "text": None},
    {"id": 3.5, "text": "A bébé\u2028sleeps \ud83d", "late": {"x": "line\nbreak"}},
]


@pytest.fixture
def parse(en, tmp_path):
    def parse(content, output, name="in.jsonl", **options):
        if isinstance(content, pa.Table):
            pq.write_table(content, tmp_path / (name := "in.parquet"))
        else:
            lines = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
            (tmp_path / name).write_bytes(lines.encode())
        treewright.write(treewright.parse_files(en, tmp_path / name, **options), tmp_path / output)
        if output.endswith(".parquet"):
            return pq.read_table(tmp_path / output)
        text = (tmp_path / output).read_text("utf-8")
        return [*map(json.loads, text.splitlines())] if output.endswith(".jsonl") else text

    return parse


def test_a_row_for_each_sentence_carries_the_other_columns(parse, en):
    rows = parse(RECORDS, "out.jsonl")
    places = [(row["id"], row["document"][-1], row["sentence"]) for row in rows]
    assert places == [(1, "1", 1), (1, "1", 2), (2, "2", 1), (3.5, "3", 1)]
    assert rows[1]["input_sentence"] == "mine" and rows[2]["forms"] == []
    assert rows[3]["late"] == RECORDS[2]["late"] and rows[3]["forms"][-1] == "\ufffd"
    expected = en(RECORDS[0]["text"]).sentences[1]
    for name in "text", "forms", "lemmas", "upos", "feats", "heads", "deprels", "starts", "ends":
        assert rows[1][name] == getattr(expected, name)
    for row, stored in zip(rows, parse(RECORDS, "out.parquet").to_pylist(), strict=True):
        assert stored == dict.fromkeys(stored) | row


def test_conllu_carries_them_as_comments(parse, validate):
    text = parse([RECORDS[0], RECORDS[2] | {"text": "Go."}], "out.conllu")
    assert '# meta::late = {"x": "line\\nbreak"}\n' in text and "# meta::sentence = mine\n" in text
    validate(text)


@pytest.mark.parametrize("jobs", [1, 2])
def test_parquet_columns_keep_their_types(parse, jobs, monkeypatch):
    monkeypatch.setattr("treewright.runtime.model.PASSAGE_SIZE", 2000)
    size = 600
    given = {
        "small": pa.array(range(size), pa.int16()),
        "time": pa.array(range(size), pa.timestamp("ns", "UTC")),
        "price": pa.array([None] * (size - 1) + [Decimal("1.50")]),
        "kind": pa.array(["a", "b"] * (size // 2)).dictionary_encode(),
    }
    table = pa.table(given | {"body": ["Go."] * size})
    parsed = parse(table, "out.parquet", text_column="body", jobs=jobs)
    assert parsed.select([*given]).schema == table.select([*given]).schema
    assert all(parsed[name].cast("string") == table[name].cast("string") for name in given)


def test_a_late_column_or_a_wider_type_reaches_the_whole_file(parse):
    records = [{"text": "Go.", "n": 1, "note": None}] * 600 + [
        {"text": "Go.", "n": 0.5, "note": "x", "new": [1]}
    ]
    table = parse(records, "out.parquet")
    assert table["n"].to_pylist() == [1] * 600 + [0.5]
    assert table["new"].to_pylist() == [None] * 600 + [[1]] and table["note"][-1].as_py() == "x"
    with pytest.raises(InputError, match="Write jsonl"):
        parse([*records, {"text": "Go.", "n": "one"}], "out.parquet")


def test_rows_with_no_other_columns_or_none_at_all(parse):
    assert parse("", "out.parquet").num_rows == 0
    table = parse([{"Text": "Go."}, {"text": "Go.", "n": 1}], "out.parquet", layers=["all"])
    assert table["n"].to_pylist() == [None, 1] and table["brackets"][0].as_py().startswith("(TOP")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"text": "a"}\n\n{"text": "b', r"in.jsonl:3: .*one JSON object"),
        ('["a"]', "in.jsonl:1: each line"),
        ('{"body": "a"}', "no column 'text'.*--text-column.*'body'"),
        ('{"text": 7}', "in.jsonl:1: the text is 7"),
        pytest.param("[" * 100_000, "in.jsonl:1", id="deep"),
        (pa.table({"text": [1]}), "row 1: the text is 1"),
    ],
)
def test_bad_tables(parse, content, cause):
    with pytest.raises(InputError, match=cause):
        parse(content, "out.jsonl")


def test_cells_that_json_lacks(parse):
    [row] = parse(pa.table({"text": ["Go."], "x": [[float("nan")]], "y": [b"\xff"]}), "out.jsonl")
    assert (row["x"], row["y"]) == ([None], "/w==")


def test_a_file_that_is_not_parquet(parse):
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        parse("text", "out.jsonl", name="in.parquet")


def test_data_frames(en):
    parser, columns = treewright.TableParser(en), {"id": [7, 8], "text": ["Go. Stop.", "Wait."]}
    columns["Sentence"] = ["a", "b"]
    for kind in dict, pandas.DataFrame, polars.DataFrame:
        table = parser(kind(columns))
        assert table["id"].to_pylist() == [7, 7, 8] and table["forms"][2].as_py() == ["Wait", "."]
    assert treewright.to_arrow(en.pipe(columns["text"])) == table.drop_columns(
        ["id", "input_Sentence"]
    )
    assert parser({"text": ["Go. Stop."]}).num_rows == 2


def test_the_command(cli, tmp_path):
    arguments = "--from", "jsonl", "--text-column", "t", "-o", "a.parquet"
    assert cli("parse", *arguments, input='{"t": "Go.", "n": 1}\r\n').returncode == 0
    assert json.loads(cli("parse", "a.parquet", "--to", "jsonl").stdout)["n"] == 1


@pytest.fixture
def dataset(tmp_path):
    columns = {"text": ["Go.", "Stop.", "Wait."], "id": [1, 2, 3], "year": [2020, 2021, None]}
    table = pa.table(columns | {"code": ["7", "01", "a/b c"]})
    pq.write_to_dataset(table, tmp_path / "dataset", partition_cols=["year", "code"])
    return tmp_path / "dataset"


PARTITION_ROWS = [(1, 2020, "7"), (2, 2021, "01"), (3, None, "a/b c")]


@pytest.mark.parametrize("jobs", [1, 2])
def test_hive_partitions_become_columns(en, dataset, tmp_path, jobs, monkeypatch):
    monkeypatch.setattr("treewright.runtime.model.PASSAGE_SIZE", 20)
    documents = list(treewright.parse_files(en, dataset, jobs=jobs))
    jsonl_rows = map(json.loads, treewright.dumps(documents, "jsonl").splitlines())
    for rows in treewright.to_arrow(documents).to_pylist(), jsonl_rows:
        assert [(row["id"], row["year"], row["code"]) for row in rows] == PARTITION_ROWS
    assert "# meta::year = 2021\n" in treewright.dumps(documents)


def test_partitioned_corpus_stays_a_readable_dataset(en, dataset, tmp_path):
    treewright.parse_corpus(en, dataset, tmp_path / "out", to="parquet")
    rows = pq.read_table(tmp_path / "out").to_pylist()
    assert [(row["id"], row["year"], row["code"]) for row in rows] == PARTITION_ROWS
    treewright.parse_corpus(en, dataset / "year=2021", tmp_path / "one", to="parquet")
    assert pq.read_table(tmp_path / "one")["year"].to_pylist() == [2021]


def test_stored_column_takes_precedence_over_its_partition(en, tmp_path):
    (tmp_path / "year=2020/lang=en").mkdir(parents=True)
    (tmp_path / "year=2020/lang=en/a.jsonl").write_text('{"text": "Go.", "year": "MMXX"}')
    [row] = treewright.to_arrow(treewright.parse_files(en, tmp_path)).to_pylist()
    assert (row["year"], row["lang"]) == ("MMXX", "en")


@pytest.fixture(params=["in memory", "parquet"])
def parse_frame(request, en, parse):
    if request.param == "parquet":
        return lambda frame: parse(pa.table(frame), "out.parquet").to_pandas()
    return lambda frame: treewright.TableParser(en)(frame).to_pandas()


def test_pandas_index_becomes_a_column(parse_frame):
    frame = pandas.DataFrame({"text": ["Go."] * 600})
    named = frame.set_axis(pandas.RangeIndex(100, 700, name="id"))
    assert parse_frame(named)["id"].tolist() == list(range(100, 700))
    for filtered in frame.iloc[590::3], frame.iloc[[1, 2, 9]]:
        assert parse_frame(filtered)["__index_level_0__"].tolist() == filtered.index.tolist()
    assert parse_frame(frame.head(2)).columns[0] == "document"


def test_nullable_dtypes_are_kept(parse_frame):
    given = {
        "id": pandas.array([2**62 + 1, None], "Int64"),
        "sentence": pandas.array([1, 2], "UInt8"),
        "flag": pandas.array([True, None], "boolean"),
        "count": pandas.array([None, 3], "int32[pyarrow]"),
    }
    parsed = parse_frame(pandas.DataFrame(given | {"text": ["Go.", "Stop."]}))
    expected = pandas.DataFrame(given).rename(columns={"sentence": "input_sentence"})
    pandas.testing.assert_frame_equal(parsed[expected.columns], expected)


def test_nullable_integers_of_two_widths_are_promoted(en, tmp_path):
    for name, values in {"Int8": [None], "Int64": [2**62 + 1]}.items():
        frame = pandas.DataFrame({"text": ["Go."], "id": pandas.array(values, name)})
        frame.to_parquet(tmp_path / f"{name}.parquet")
    paths = [tmp_path / "Int8.parquet", tmp_path / "Int64.parquet"]
    treewright.write(treewright.parse_files(en, paths), tmp_path / "out.parquet")
    assert pandas.read_parquet(tmp_path / "out.parquet")["id"].tolist() == [pandas.NA, 2**62 + 1]


@pytest.mark.parametrize("convert", [pa.table, pandas.DataFrame, polars.DataFrame])
def test_empty_data_frame_keeps_its_columns(en, convert):
    frame, parser = convert({"id": [7], "text": ["Go."]}), treewright.TableParser(en)
    parsed = parser(frame[:0])
    assert parsed.num_rows == 0 and parsed.schema == parser(frame).schema


@pytest.mark.parametrize(
    "texts",
    [
        pandas.DataFrame({"text": ["Go."]}),
        polars.DataFrame({"text": ["Go."]}),
        pa.table({"text": ["Go."]}),
        {"first": "Go."},
        "Go.",
        b"",
    ],
    ids=lambda texts: type(texts).__name__,
)
def test_pipe_refuses_what_does_not_iterate_over_texts(en, texts):
    for method in en.pipe, en.stream, treewright.Ensemble([en, en]).pipe:
        with pytest.raises(TypeError):
            method(texts)


def test_empty_parquet_file_keeps_its_columns(parse):
    table = pa.table({"id": [7], "text": ["Go."]})
    parsed = parse(table[:0], "out.parquet")
    assert parsed.num_rows == 0 and parsed.schema == parse(table, "out.parquet").schema
    assert parse(table[:0], "out.jsonl") == [] and parse(table[:0], "out.conllu") == ""


def test_pipe_takes_a_column(en):
    for column in pandas.Series(["Go."], index=["columns"]), polars.Series(["Go."]):
        assert [document.text for document in en.pipe(column)] == ["Go."]


@pytest.mark.parametrize(
    "table",
    [
        {"text": "Hi"},
        {"text": ["a", "b"], "id": "xy"},
        {"text": ["a"], "id": 7},
        {"text": {"first": "Hi"}},
        {"text": {"a"}},
        ["Hi"],
        [{"text": "Hi"}],
        "Hi",
    ],
    ids=repr,
)
def test_table_parser_refuses_what_is_not_a_table(en, table):
    with pytest.raises(TypeError, match="must be a"):
        treewright.TableParser(en)(table)


def test_other_misuse_of_tables_raises(en):
    with pytest.raises(TypeError, match=r"TableParser\(model\)\(table\)"):
        treewright.TableParser({"text": ["Hi"]})
    for documents in None, "Hi", pandas.DataFrame({"text": ["Hi"]}):
        with pytest.raises(TypeError, match="takes Documents"):
            treewright.to_arrow(documents)
    with pytest.raises(InputError, match="more than one column is named 'text'"):
        treewright.TableParser(en)(pa.table([["a"], ["b"]], ["text", "text"]))
