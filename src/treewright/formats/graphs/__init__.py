"""Tables of words that hold semantic graphs and roles. Each is a variant of CoNLL-U's."""
