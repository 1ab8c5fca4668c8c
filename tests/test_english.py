"""The bundled English models on ordinary text."""

import textwrap

import pytest

import treewright


@pytest.fixture(scope="module", params=["en", "en-fast"])
def model(request):
    return treewright.load(request.param)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Nobody told Mrs. Aldous about the fire.", "She read of it later."],
        ['"Have you eaten?" asked the cook.'],
        ["“Look out!” he shouted.", "The cart had already tipped."],
        ["The slope is shown in Fig. 4 for each sample."],
        ["The witness said that the van . . . never stopped."],
        ["Safety Notes\n", "Keep the battery away from water."],
        ["You will need:\n", "- A small saw\n", "- Four long screws\n", "- Glue"],
        ["1. Open the lid.\n", "2. Remove the filter."],
    ],
)
def test_sentences_are_split_as_a_reader_would(model, sentences):
    text = " ".join(sentences).replace("\n ", "\n")
    assert [each.text for each in model(text).sentences] == [each.strip() for each in sentences]


def test_irregular_forms_get_their_lemmas(model):
    text = "The mice fled, and the oxen knelt. She swore that her feet had bled. Amanda stared."
    lemmas = {word.form: word.lemma for word in model(text).words}
    expected = {"mice": "mouse", "fled": "flee", "oxen": "ox", "knelt": "kneel", "swore": "swear"}
    expected |= {"feet": "foot", "bled": "bleed", "Amanda": "Amanda", "stared": "stare"}
    assert {form: lemmas[form] for form in expected} == expected


@pytest.mark.parametrize("width", [1, 20, 37, 72])
def test_hard_wrapping_changes_nothing(model, width):
    text = (
        "Dr. Amari left the Harbour Office at noon. The Council met without her, and Leon Ward "
        "read out the report. Nobody asked about the 12 missing crates, or about Tuesday."
    )
    wrapped = model(textwrap.fill(text, width, break_long_words=False))
    assert [(each.forms, each.heads) for each in wrapped.sentences] == [
        (each.forms, each.heads) for each in model(text).sentences
    ]
