"""A layer that the user did not ask to drop is written, or the command stops and names it."""

import pytest
from commands import format_rows, run_command

import treewright
from treewright import InputError

PLAIN = format_rows("""
    # sent_id = 1
    # text = Owls hunt
    1 Owls owl NOUN NNS _ 2 nsubj _ _
    2 hunt hunt VERB VBP _ 0 root _ _""")
ROLES = format_rows("""
    # sent_id = r
    # text = Bees hum
    1 Bees bee NOUN NNS _ 2 nsubj _ _ _ ARG0
    2 hum hum VERB VBP _ 0 root _ _ hum.01 V""")
SDP = "#SDP 2015\n#20000001\n" + format_rows("1 Owls owl NNS - - n:x ARG1\n2 nap nap VB + + v:e _")
TREE = "(TOP (S (NP (NNS Owls)) (VP (VBP hunt))))\n"
ROLE_EDGES = [(2, 1, "ARG0")]


@pytest.mark.parametrize("output", ["", "-o out.conllu"])
def test_convert_keeps_roles_of_later_input(output, tmp_path, read):
    files = {"a.conllu": PLAIN, "b.conllu": ROLES}
    text = run_command(tmp_path, f"convert a.conllu b.conllu {output}", files)
    assert (text or (tmp_path / "out.conllu").read_text()) == PLAIN + ROLES
    assert [sentence.roles for sentence in read(PLAIN + ROLES).sentences] == [None, ROLE_EDGES]


@pytest.mark.parametrize("sentence_count", [600, 2000])
def test_convert_keeps_roles_that_begin_late(sentence_count, tmp_path, read):
    text = run_command(tmp_path, "convert a.conllu", {"a.conllu": PLAIN * sentence_count + ROLES})
    sentences = read(text).sentences
    assert [each.roles for each in sentences] == [None] * sentence_count + [ROLE_EDGES]


def test_parse_writes_kept_roles(tmp_path, read):
    text = run_command(tmp_path, "parse a.conllu --keep all", {"a.conllu": ROLES})
    [sentence] = read(text).sentences
    assert (sentence.roles, sentence.senses) == (ROLE_EDGES, ["_", "hum.01"])


def test_parse_writes_kept_phrase_tree(tmp_path):
    run_command(tmp_path, "parse a.mrg --keep all -o out.conllu", {"a.mrg": TREE})
    assert run_command(tmp_path, "convert out.conllu --to brackets") == TREE


def test_frames_are_written_to_misc(tmp_path, read):
    text = run_command(tmp_path, "parse a.sdp --keep all", {"a.sdp": SDP})
    assert [word.misc["Frame"] for word in read(text).words] == ["n:x", "v:e"]


def test_dumps_drops_roles_only_for_named_format(read):
    assert treewright.dumps(read(ROLES)) == ROLES
    assert "ARG0" not in treewright.dumps(read(ROLES), "conllu")


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_tables_have_roles_in_misc(format, read):
    text = treewright.dumps(read(ROLES), format)
    assert "Roles=2:ARG0" in text and "Sense=hum.01" in text


def test_tables_reject_k_best_trees(en):
    with pytest.raises(InputError, match="k-best"):
        treewright.dumps(en("Owls hunt mice.", k_best=2), "jsonl")


def test_convert_names_layers_that_inferred_format_lacks(tmp_path):
    with pytest.raises(InputError, match=r"b\.conllu has deprels, heads, roles, senses, upos"):
        run_command(tmp_path, "convert a.sdp b.conllu", {"a.sdp": SDP, "b.conllu": ROLES})
    assert run_command(tmp_path, "convert a.sdp b.conllu --to sdp").count("#") == 3


@pytest.mark.parametrize("documents", [None, "text", [None], 3])
def test_write_rejects_non_documents_and_keeps_file(documents, tmp_path):
    (path := tmp_path / "gold.conllu").write_text(PLAIN)
    with pytest.raises(TypeError, match="Document"):
        treewright.write(documents, path)
    assert path.read_text() == PLAIN


@pytest.mark.parametrize("name", ["out.xlsx", "out.json", "out.JSON.gz", "out.html", "out.xml"])
def test_unsupported_output_extension_is_rejected(name, tmp_path, read):
    for command in "convert a.conllu", "parse --text Hi":
        with pytest.raises(InputError, match="does not write"):
            run_command(tmp_path, f"{command} -o {name}", {"a.conllu": PLAIN})
    with pytest.raises(InputError, match="does not write"):
        treewright.write(read(PLAIN), tmp_path / name)
    assert not (tmp_path / name).exists()


def test_several_inputs_pass_validator(tmp_path, read, validate):
    no_final_space = "# newdoc\n" + PLAIN.replace("root\t_\t_", "root\t_\tSpaceAfter=No")
    files = {"a.conllu": no_final_space, "b.conllu": PLAIN, "c.txt": "Go on. It rains."}
    converted = run_command(tmp_path, "convert a.conllu a.conllu b.conllu b.conllu", files)
    validate(converted)
    parsed = run_command(tmp_path, "parse a.conllu c.txt b.conllu a.conllu c.txt")
    validate(parsed)
    assert [each.comment("sent_id") for each in read(converted).sentences[:2]] == ["1", "1-2"]


def test_corpus_job_writes_kept_roles(tmp_path):
    run_command(tmp_path, "parse a.conllu --keep all -o out/", {"a.conllu": ROLES})
    assert (tmp_path / "out" / "a.conllu.conllu").read_text().count("ARG0") == 1


def test_parse_keeps_traces_of_kept_phrase_tree(tmp_path):
    tree = "( (S (NP-SBJ (-NONE- *)) (VP (VB Hunt))))\n"
    assert run_command(tmp_path, "parse a.mrg --keep all --to brackets", {"a.mrg": tree}) == tree
