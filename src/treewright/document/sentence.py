"""A sentence as columns, one cell a word."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from treewright.document import marks
from treewright.document.brackets import Bracket, clipped
from treewright.document.edges import Edge, as_deps, clipped_edges, edges_in_deps
from treewright.document.spacing import spaces_after, without_spacing
from treewright.errors import InputError
from treewright.extras import optional

if TYPE_CHECKING:
    from treewright.document.phrases import Phrase
    from treewright.document.views import Token, Word

BLANK = "_"
NO_HEAD = -1
GRAPH_LAYERS = ("semantics", "roles", "deps")

_WORD_COLUMNS = ("forms", "lemmas", "upos", "xpos", "feats", "deprels", "misc", "starts", "ends")


class Multiword(NamedTuple):
    """A written token, such as `al`, that stands for several words."""

    size: int
    form: str
    misc: str = BLANK
    feats: str = BLANK


class Original(NamedTuple):
    """A sentence's text in a file that holds more than its fields do, such as traces."""

    format: str
    text: str
    read_as: object  # the format's view of the sentence as it was read, by which a change shows


class DeclaredColumns(NamedTuple):
    """The layout of a CoNLL-U Plus file, and the cells of the columns that CoNLL-U lacks."""

    names: tuple[str, ...]
    extra_cells: dict[str, dict[str, str]]  # by row id, such as "3" or "3-4", and column name


class ScoredTree(NamedTuple):
    """One of a sentence's best trees. The score is a log probability."""

    heads: list[int]
    deprels: list[str]
    score: float | None


class Step(NamedTuple):
    """A move, and the state that it was made in. Words are named by their ids."""

    move: str
    stack: list[int]  # the top few, with the topmost last
    buffer: list[int]  # the first few
    arc: tuple[int, int, str] | None  # head, dependent and relation


@dataclass(slots=True, repr=False)
class Sentence:
    """Parallel lists, a cell a word. An unannotated cell is BLANK, or NO_HEAD in `heads`."""

    forms: list[str]
    lemmas: list[str]
    upos: list[str]
    xpos: list[str]
    feats: list[str]
    heads: list[int]
    deprels: list[str]
    deps: list[str]
    misc: list[str]
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    # Keyed by the index of the token's first word.
    multiword: dict[int, Multiword] = field(default_factory=dict)
    # CoNLL-U rows, keyed by the number of words before them.
    empty_nodes: dict[int, list[str]] = field(default_factory=dict)
    # None where the input had no place for comments: the CoNLL-U writer then adds the usual ones.
    comments: list[str] | None = None
    opens_paragraph: bool = False
    brackets: list[Bracket] | None = None  # the phrase tree
    semantics: list[Edge] | None = None
    frames: list[str] | None = None  # a column beside `semantics`
    roles: list[Edge] | None = None  # from predicates to their arguments
    senses: list[str] | None = None  # a column beside `roles`, BLANK for other than predicates
    as_written: Original | None = field(default=None, compare=False)
    lines: Sequence[int] = field(default=(), compare=False)  # of its words, in a CoNLL-U file
    # The rest are filled in on request.
    k_best: Sequence[ScoredTree] = ()
    derivation: list[Step] | None = None
    confidence: float | None = None  # the share of its arcs that is likely to be right
    chances: dict[str, Any] | None = field(default=None, compare=False)  # uncalibrated, by layer
    declared_columns: DeclaredColumns | None = None  # if it is from CoNLL-U Plus

    @classmethod
    def from_words(cls, forms: list[str], misc: list[str] | None = None) -> Sentence:
        """A sentence with no analysis."""
        blank = [BLANK] * len(forms)
        heads = [NO_HEAD] * len(forms)
        return cls(
            forms, blank[:], blank[:], blank[:], blank[:], heads, blank[:], blank[:], misc or blank
        )

    def __len__(self) -> int:
        return len(self.forms)

    def __repr__(self) -> str:
        return f"Sentence({self.text!r})"

    def _repr_html_(self) -> str:
        from treewright.drawing.picture import preview

        return preview([self])

    @property
    def words(self) -> list[Word]:
        from treewright.document.views import Word

        return [Word(self, index) for index in range(len(self))]

    @property
    def tokens(self) -> list[Token]:
        from treewright.document.views import Token

        return [Token(self, first) for first in self.token_firsts()]

    @property
    def root(self) -> Word | None:
        return self.words[self.heads.index(0)] if 0 in self.heads else None

    @property
    def tree(self) -> Phrase | None:
        """The top of the phrase tree, which is built anew at each call."""
        from treewright.document.phrases import Phrase

        return None if self.brackets is None else Phrase.top_of(self)

    @property
    def text(self) -> str:
        """The tokens, with one space wherever the text has whitespace."""
        forms = self.token_forms()
        pieces = [""] * (2 * len(forms))
        pieces[::2], pieces[1::2] = forms, spaces_after(self.token_misc())
        return "".join(pieces[:-1])

    @property
    def letters(self) -> str:
        """The text without its spaces, which is the same however the words are divided."""
        return without_spacing("".join(self.token_forms()))

    @property
    def tags(self) -> list[str]:
        """For formats with one tag a word: XPOS, or else UPOS."""
        return [xpos if xpos != BLANK else upos for xpos, upos in zip(self.xpos, self.upos)]

    @property
    def predicates(self) -> list[Word]:
        return [word for word in self.words if word.sense]

    @property
    def is_model_labelled(self) -> bool:
        return self.comment(marks.MODEL_LABELLED) not in (None, "no")

    def mark_model_labelled(self) -> None:
        self.set_comment(marks.MODEL_LABELLED, "yes")

    def place(self, index: int, file: str | None) -> str:
        """Where a word is, for a message."""
        if len(self.lines) == len(self):
            return f"{file or '<input>'}:{self.lines[index]}"
        return f"{file or 'a document'}, word {index + 1} of {self.text[:40]!r}"

    def edges(self, layer: str | None = None) -> list[Edge]:
        """Those of `semantics`, `roles` or the enhanced `deps`; by default, the first it has.

        Those of `heads` are the basic tree.
        """
        if layer == "heads":
            arcs = zip(self.heads, count(1), self.deprels)
            return [Edge(*arc) for arc in arcs if arc[0] != NO_HEAD]
        if layer is None:
            layer = next((name for name in GRAPH_LAYERS if getattr(self, name) is not None), "deps")
        if layer not in GRAPH_LAYERS:
            choices = ", ".join(("heads", *GRAPH_LAYERS))
            raise InputError(f"there is no graph {layer!r}; choose from {choices}")
        return [*(edges_in_deps(self.deps) if layer == "deps" else getattr(self, layer) or ())]

    def to_networkx(self, layer: str | None = None) -> Any:
        """A `MultiDiGraph` of the words' ids, with an edge from node 0 to each top."""
        graph = optional("networkx").MultiDiGraph()
        graph.add_nodes_from(
            (
                word.id,
                {"form": word.form, "lemma": word.lemma, "upos": word.upos, "xpos": word.xpos},
            )
            for word in self.words
        )
        graph.add_edges_from((*ends, {"label": label}) for *ends, label in self.edges(layer))
        return graph

    def comment(self, key: str) -> str | None:
        """The value of the comment `# key = value`."""
        for line in self.comments or ():
            if key in line and _key_of(line) == key:
                return line.partition("=")[2].strip()
        return None

    def set_comment(self, key: str, value: str) -> None:
        others = [line for line in self.comments or () if _key_of(line) != key]
        self.comments = [*others, f"# {key} = {value}"]

    def token_firsts(self) -> list[int]:
        """The index of each token's first word."""
        return self._by_token(list(range(len(self))), list(self.multiword))

    def token_forms(self) -> list[str]:
        return self._by_token(self.forms, [token.form for token in self.multiword.values()])

    def token_misc(self) -> list[str]:
        return self._by_token(self.misc, [token.misc for token in self.multiword.values()])

    def _by_token[Cell](self, column: list[Cell], multiword_cells: list[Cell]) -> list[Cell]:
        if not self.multiword:
            return column
        cells: list[Cell] = []
        done = 0
        for (first, token), cell in zip(self.multiword.items(), multiword_cells):
            cells += [*column[done:first], cell]
            done = first + token.size
        return cells + column[done:]

    def without_analysis(self, keep: Collection[str] = ()) -> Sentence:
        """A copy with the tokens, comments and MISC, and only the columns named in `keep`."""
        return replace(
            Sentence.from_words(self.forms[:], marks.unmarked_misc(self.misc, "heads" in keep)),
            starts=self.starts[:],
            ends=self.ends[:],
            multiword=dict(self.multiword),
            comments=marks.unmarked_comments(self.comments or []) or None,
            lines=self.lines,
            declared_columns=self.declared_columns,
            opens_paragraph=self.opens_paragraph,
            **{column: getattr(self, column)[:] for column in keep},
        )

    def clear(self, column: str) -> None:
        setattr(self, column, getattr(Sentence.from_words(self.forms), column))

    def excerpt(self, start: int, stop: int) -> Sentence:
        """A copy of some words and their annotation. Heads outside them become NO_HEAD."""
        columns = {name: getattr(self, name)[start:stop] for name in _WORD_COLUMNS}
        heads = [
            head - start if start < head <= stop else NO_HEAD if head else 0
            for head in self.heads[start:stop]
        ]
        multiword = {
            first - start: token
            for first, token in self.multiword.items()
            if start <= first <= stop - token.size
        }
        deps = self.deps[start:stop]
        if len(deps) < len(self):
            deps = as_deps(clipped_edges(self.edges("deps"), start, stop), len(deps))
        copy = Sentence(**columns, heads=heads, deps=deps, multiword=multiword)
        copy.semantics = self.semantics and clipped_edges(self.semantics, start, stop)
        copy.roles = self.roles and clipped_edges(self.roles, start, stop)
        copy.frames, copy.senses = (
            each and each[start:stop] for each in (self.frames, self.senses)
        )
        copy.brackets = self.brackets and clipped(self.brackets, start, stop)
        if self.is_model_labelled:
            copy.mark_model_labelled()
        return copy

    def place_tokens(self, starts: list[int], ends: list[int]) -> None:
        """Give each word a span, from the spans of the tokens."""
        if not self.multiword:
            self.starts, self.ends = starts, ends
            return
        self.starts, self.ends = [], []
        done = 0  # tokens
        for first, token in self.multiword.items():
            at = done + first - len(self.starts)
            self.starts += starts[done:at]
            self.ends += ends[done:at]
            self._place_words(self.forms[first : first + token.size], token, starts[at], ends[at])
            done = at + 1
        self.starts += starts[done:]
        self.ends += ends[done:]

    def _place_words(self, forms: list[str], token: Multiword, start: int, end: int) -> None:
        """Words that spell their token divide its span; others each have all of it."""
        divides = "".join(forms) == token.form and len(token.form) == end - start
        for form in forms:
            self.starts.append(start)
            if divides:
                start += len(form)
            self.ends.append(start if divides else end)


def _key_of(comment: str) -> str:
    return comment[1:].partition("=")[0].strip()
