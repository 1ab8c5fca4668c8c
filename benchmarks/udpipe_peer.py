"""UDPipe 1 (`pip install ufal.udpipe`), as the benchmarks use it."""

from ufal import udpipe


def train(treebank, dev, path, *options):
    """From CoNLL-U text to a model file. Options are the tokenizer's, tagger's and parser's."""
    options += (udpipe.Trainer.DEFAULT,) * (3 - len(options))
    method = "morphodita_parsito"
    path.write_bytes(
        udpipe.Trainer.train(method, read_sentences(treebank), read_sentences(dev), *options)
    )


def load(path):
    """A function from raw text to CoNLL-U."""
    model, default = udpipe.Model.load(str(path)), udpipe.Pipeline.DEFAULT
    return lambda text: udpipe.Pipeline(model, "tokenize", default, default, "conllu").process(text)


def read_sentences(text):
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(text)
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    return sentences


def write_sentences(sentences):
    writer = udpipe.OutputFormat.newConlluOutputFormat()
    return "".join(map(writer.writeSentence, sentences)) + writer.finishDocument()
