"""Registers the spaCy component. spaCy imports this for every pipeline, so it imports little."""

from typing import Any

from spacy.language import Language


@Language.factory(  # type: ignore[untyped-decorator]
    "treewright",
    default_config={"model": "en", "encoder": None},
    assigns=["token.pos", "token.tag", "token.morph", "token.lemma", "token.head", "token.dep"],
    retokenizes=True,
)
def make_component(nlp: Language, name: str, model: str, encoder: str | None) -> Any:
    """Create the component, and make `noun_chunks` read UD relations."""
    from treewright.integrations.spacy_chunks import install_noun_chunker
    from treewright.integrations.spacy_component import Component

    install_noun_chunker(nlp.vocab)
    return Component(name, model, encoder, nlp.default_error_handler)
