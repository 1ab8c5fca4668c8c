"""Turn WordNet 3.0's index and exception files into a lexicon for `train --lexicon`."""

_PARTS_OF_SPEECH = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}
# The endings before which a final `e` is lost or shared, so that a form could have two lemmas.
_ENDINGS = {"noun": ["es"], "verb": ["es", "ed", "ing"], "adj": ["er", "est"], "adv": []}
_TAKES_ES = ("s", "x", "z", "ch", "sh", "o")


def write_lexicon(wordnet_directory, path):
    """Write each one-word lemma, each irregular form, and the regular forms that are ambiguous."""
    with path.open("w", encoding="utf-8") as file:
        for name, upos in _PARTS_OF_SPEECH.items():
            sense_counts = read_index(wordnet_directory / f"index.{name}")
            irregular = read_exceptions(wordnet_directory / f"{name}.exc", sense_counts)
            ambiguous = resolve_ambiguous_forms(sense_counts, irregular, _ENDINGS[name])
            identities = {lemma: lemma for lemma in sense_counts}
            for form, lemma in [*identities.items(), *(ambiguous | irregular).items()]:
                print(form, lemma, upos, sep="\t", file=file)


def read_index(path):
    """Return, by lemma, the numbers of its senses that SemCor attests and of all its senses."""
    sense_counts = {}
    for line in path.read_text("utf-8").splitlines():
        lemma, *fields = line.split()
        if not line.startswith(" ") and lemma.isalpha() and len(lemma) > 1:
            pointer_count = int(fields[2])
            sense_counts[lemma] = int(fields[4 + pointer_count]), int(fields[1])
    return sense_counts


def read_exceptions(path, sense_counts):
    """Return the commonest lemma of each irregular form. `leaves` is from `leaf`, not `leave`."""
    exceptions = {}
    for line in path.read_text("utf-8").splitlines():
        form, *lemmas = line.split()
        known = [lemma for lemma in lemmas if lemma in sense_counts]
        if form.isalpha() and known and form not in lemmas:
            irregular = [each for each in known if each + "s" != form and sense_counts[each][0]]
            exceptions[form] = max(irregular or known, key=sense_counts.get)
    return exceptions


def resolve_ambiguous_forms(sense_counts, irregular, endings):
    """`stared` is from `stare`, since `star` doubles its consonant. Otherwise frequency decides."""
    forms = {}
    for short in sense_counts:
        long = short + "e"
        if long not in sense_counts:
            continue
        for ending in endings:
            if ending == "es":
                is_possible = short.endswith(_TAKES_ES)
            else:
                is_possible = irregular.get(short + short[-1] + ending) != short
            is_short = is_possible and sense_counts[short] > sense_counts[long]
            forms[short + ending] = short if is_short else long
    return forms
