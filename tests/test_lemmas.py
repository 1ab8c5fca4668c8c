"""The lemmatizer gives the right lemma or the form, and a model stores no contact details."""

import json
import zlib

import pytest
import safetensors.numpy
import toy
from hypothesis import given
from hypothesis import strategies as st

import treewright
from treewright.formats.lexicon import LexiconEntry, read_lexicon
from treewright.runtime.loading import BUNDLED
from treewright.spelling.contact_details import is_contact_detail
from treewright.spelling.hashed_set import pack_hashes, unpack_hashes
from treewright.tasks.lemma_rules import IDENTITY, find_rule, learn_rules
from treewright.tasks.lemmas import Lemmas
from treewright.tasks.task import MASKED, Sample

PAST, PRESENT = "Tense=Past", "Tense=Pres"
VERBS = ["walk", "jump", "talk", "kick", "pull", "push"]
CONTACT_DETAILS = ["ana@example.org", "https://example.org/a", "example.org", "555-010-4477"]


@pytest.fixture
def learn(read):
    def learn(*rows):
        rows += (*(f"1 {verb}ed {verb} VERB _ {PAST}" for verb in VERBS), "1 go go VERB")
        rows += (f"1 went go VERB _ {PAST}", f"1 Went go VERB _ {PAST}")
        sentences = read("".join(map(toy.conllu, rows))).sentences
        return Lemmas.learn([Sample(each, frozenset(["lemmas"])) for each in sentences])

    return learn


def lemmatize(task, form, preferred_rule, upos="VERB", feats=PAST):
    """As if the network liked `preferred_rule` far better than all the others."""
    preferred = task.rules.index(preferred_rule)
    indices = [preferred, *(index for index in range(len(task.rules)) if index != preferred)]
    return task.lemmatize(form, upos, feats, indices, [6.0] + [0.0] * (len(indices) - 1))


def read_manifest_strings(path):
    manifest = json.loads(zlib.decompress(safetensors.numpy.load_file(path)["manifest"]))
    pending = [manifest["stages"]]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += [*value, *(value[key] for key in value if key not in HASHED_FIELDS)]
        elif isinstance(value, list):
            pending += value
        elif isinstance(value, str):
            yield value


HASHED_FIELDS = {"stems", "listed_lemmas", "source"}


def test_rule_applies_only_to_letters_that_it_removed_in_training(learn):
    task, remove_ed = learn(), find_rule("walked", "walk")
    assert lemmatize(task, "blinked", remove_ed) == "blink"
    assert lemmatize(task, "slid", remove_ed) == "slid"
    assert lemmatize(task, "sang", find_rule("went", "go")) == "sang"


def test_rule_with_ever_new_suffixes_takes_any_letters():
    suffixes = ["ler", "den", "dan", "nin", "lar", "yle"]
    rules = learn_rules((f"ev{suffix}", "ev", False) for suffix in suffixes)
    assert rules[find_rule("evler", "ev")] is None


def test_lexicon_gives_irregular_forms_and_tags_decide_homographs(learn):
    rows = [("sang", "sing"), ("saw", "see"), ("saw", "saw"), ("hope", "hope")]
    task = learn().with_lexicon(LexiconEntry(*row, "VERB") for row in rows)
    assert lemmatize(task, "Sang", IDENTITY) == "sing"
    assert lemmatize(task, "sang", IDENTITY, upos="NOUN") == "sang"
    assert lemmatize(task, "saw", IDENTITY) == "see"
    assert lemmatize(task, "saw", IDENTITY, feats=PRESENT) == "saw"


def test_ambiguous_word_gets_one_of_its_attested_lemmas(learn):
    task = learn(*["1 feet foot NOUN"] * 4, "1 feet feet NOUN")
    assert lemmatize(task, "feet", find_rule("walked", "walk"), upos="NOUN") == "foot"


def test_typos_and_split_words_do_not_teach(learn, read):
    typo = "1 mellow melon NOUN _ Typo=Yes"
    split = "1 Ana anatomy NOUN _ _ 0 root\n2 tomy _ X _ _ 1 goeswith"
    task = learn(typo, split)
    assert lemmatize(task, "mellow", IDENTITY, upos="NOUN", feats="Typo=Yes") == "mellow"
    assert lemmatize(task, "Ana", IDENTITY, upos="NOUN") == "Ana"
    for sentence in read(toy.conllu(typo) + toy.conllu(split)).sentences:
        assert set(task.targets(Sample(sentence, frozenset(["lemmas"])))) == {MASKED}


@pytest.mark.parametrize(
    "text", [*CONTACT_DETAILS, "www.x", "(555) 0104477", "@ana", "555–0123", "t.co/Ab3"]
)
def test_contact_details_are_recognized(text):
    assert is_contact_detail(text)


@pytest.mark.parametrize("text", ["e.g.", "U.S.", "Ph.D.", "1990s", "and/or", "@", "n't", "3.14"])
def test_ordinary_words_are_not_contact_details(text):
    assert not is_contact_detail(text)


def test_trained_model_stores_no_contact_details(read, tmp_path):
    rows = [f"1 {each} {each} X _ _ 0 root" for each in CONTACT_DETAILS]
    rows += [f"1 Ana {each} PROPN _ _ 0 root" for each in CONTACT_DETAILS]
    rows += [
        f"1-2 {each}'s\n1 {each} _ X _ _ 0 root\n2 's _ PART _ _ 1 case" for each in CONTACT_DETAILS
    ]
    treebank = read(toy.treebank(10) + "".join(map(toy.conllu, rows * 3)))
    treewright.train(treebank, epochs=1, calibrate=False, quiet=True).save(tmp_path / "a.model")
    strings = list(read_manifest_strings(tmp_path / "a.model"))
    assert "gato" in strings
    assert not [each for each in strings if "example" in each or "4477" in each]


@pytest.mark.parametrize("path", sorted(BUNDLED.glob("*.model")), ids=lambda path: path.stem)
def test_bundled_model_stores_no_contact_details(path):
    assert not list(filter(is_contact_detail, read_manifest_strings(path)))


@given(st.sets(st.integers(0, 2**32 - 1)))
def test_hashes_round_trip(hashes):
    assert unpack_hashes(pack_hashes(hashes)) == hashes


def test_lexicon_file_reaches_model_and_survives_fine_tuning(cli, toy_file, tmp_path):
    (tmp_path / "words.tsv").write_text(
        "Form\tLemma\tUPOS\r\n\r\n# irregular\r\nfue\tir\tVERB\t\r\n"
    )
    options = "--epochs", 1, "--no-calibrate"
    cli("train", toy_file, "-o", "a.model", "--lexicon", "words.tsv", *options)
    assert treewright.load(tmp_path / "a.model").info["lexicon"] == "words.tsv"
    tuned = treewright.train(toy_file, base=tmp_path / "a.model", epochs=1, calibrate=False)
    (tmp_path / "tagged.conllu").write_text(toy.conllu("1 fue _ VERB"))
    assert tuned(treewright.read(tmp_path / "tagged.conllu"), keep=["upos"]).words[0].lemma == "ir"


def test_malformed_lexicon_is_refused_with_its_line(tmp_path):
    (tmp_path / "words.tsv").write_text("fue\tir\tVERB\nfui ir VERB\n")
    with pytest.raises(treewright.InputError, match=r"words\.tsv:2: expected a form, a lemma"):
        read_lexicon(tmp_path / "words.tsv")
