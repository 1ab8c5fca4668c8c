"""An encoder's files, as a frozen torch module and a tokenizer."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from treewright.errors import ModelError
from treewright.hardware import has_bfloat16
from treewright.pretrained.hub import EncoderSource
from treewright.pretrained.subwords import Subwords

# The top layers serve pretraining's own task; syntax peaks below them (Tenney et al. 2019).
_DEPTH_USED = 2 / 3
_LONGEST_ROW = 256  # subwords
_RESERVED_POSITIONS = 2  # RoBERTa's family numbers positions from 2
_MAX_PADDING_ERROR = 0.2  # relative; rounding in bfloat16 gives far less
_SUGGESTION = "use a model like BERT or XLM-R"


class Loaded(NamedTuple):
    transformer: Any
    subwords: Subwords
    fingerprint: int  # tells one encoder from another of its shape


@contextmanager
def on_one_thread() -> Iterator[None]:
    """One job takes one core. Workers could not be forked from a pool of threads, either."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def load_transformer(source: EncoderSource, layers: int | None) -> Loaded:
    """Load the lowest `layers` layers, or raise ModelError.

    `layers` is None for an encoder that no model has been trained on. It then gets the default
    depth and a trial run, so that an unusable one is refused before training starts.
    """
    folder = source.fetch()
    safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    try:
        with _quietly():
            config = transformers.AutoConfig.from_pretrained(folder, **safely)
            if getattr(config, "is_encoder_decoder", False):
                raise ValueError(f"it has a decoder; {_SUGGESTION}")
            config.num_hidden_layers = layers or round(config.num_hidden_layers * _DEPTH_USED)
            # XLNet's position encodings are always float32, and fail against bfloat16 weights.
            uses_bfloat16 = has_bfloat16() and config.model_type != "xlnet"
            transformer, report = transformers.AutoModel.from_pretrained(
                folder,
                config=config,
                dtype=torch.bfloat16 if uses_bfloat16 else torch.float32,
                attn_implementation="eager",  # on sentences, the fused kernel trains more slowly
                use_safetensors=True,
                output_loading_info=True,
                **safely,
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, add_prefix_space=True, **safely
            )
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise ValueError(f"it has no weights for {missing[0]}")
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("it has no tokenizer")
        if hasattr(transformer, "pooler"):
            transformer.pooler = None
        subwords = Subwords(tokenizer, _get_max_row_length(config))
        if layers is None:
            _validate_architecture(transformer, tokenizer)
            _validate_output(transformer, subwords)
    except Exception as error:  # transformers passes on those of many libraries
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"{source.name} does not load as an encoder: {cause}") from None
    sample = transformer.get_input_embeddings().weight.detach()[::100].bfloat16()
    return Loaded(
        transformer.requires_grad_(False),
        subwords,
        zlib.crc32(sample.float().numpy().tobytes()),
    )


def _get_max_row_length(config: Any) -> int:
    position_count: int = getattr(config, "max_position_embeddings", None) or -1
    if position_count < 0:  # no limit, as in XLNet
        return _LONGEST_ROW
    return min(position_count - _RESERVED_POSITIONS, _LONGEST_ROW)


def _validate_architecture(transformer: Any, tokenizer: Any) -> None:
    """Raise ValueError unless it has linear layers and an embedding for each subword."""
    config = transformer.config
    if not any(isinstance(module, torch.nn.Linear) for module in transformer.modules()):
        raise ValueError(f"{config.model_type} has no linear layers to adapt; {_SUGGESTION}")
    try:
        embedding_count = len(transformer.get_input_embeddings().weight)
    except NotImplementedError, AttributeError:
        raise ValueError(f"{config.model_type} has no subword embeddings; {_SUGGESTION}") from None
    max_id = max({*tokenizer.get_vocab().values()} - {*tokenizer.all_special_ids})
    if max_id >= embedding_count:
        raise ValueError(
            f"its tokenizer has ids up to {max_id:,}, but it has {embedding_count:,} embeddings"
        )
    if hasattr(transformer, "set_default_language") and not config.default_language:
        raise ValueError(
            "it has an adapter for each language. Download it to a directory, and set "
            f"default_language in its config.json to one of {', '.join(config.languages)}"
        )


def _validate_output(transformer: Any, subwords: Subwords) -> None:
    """Raise ValueError unless each subword gets a finite vector that padding does not change."""
    rows = subwords.rows([["a", "b"], ["a"] * _LONGEST_ROW])
    short, long = (torch.from_numpy(row.pieces) for row in rows[:2])
    batch_states = _run_transformer(transformer, [short, long], subwords.padding)
    if batch_states.shape != (2, len(long), transformer.config.hidden_size):
        raise ValueError(f"it does not give one hidden state for each subword; {_SUGGESTION}")
    if not batch_states.isfinite().all():
        raise ValueError("its output contains NaN or infinity")
    [expected] = _run_transformer(transformer, [short], subwords.padding)
    if (batch_states[0, : len(short)] - expected).norm() > _MAX_PADDING_ERROR * expected.norm():
        raise ValueError(f"its output for a sentence depends on the batch's padding; {_SUGGESTION}")


def _run_transformer(transformer: Any, rows: list[torch.Tensor], padding_id: int) -> torch.Tensor:
    input_ids = pad_sequence(rows, batch_first=True, padding_value=padding_id)
    attention_mask = pad_sequence([*map(torch.ones_like, rows)], batch_first=True)
    autocast = torch.autocast("cpu", torch.bfloat16, enabled=transformer.dtype == torch.bfloat16)
    with torch.no_grad(), on_one_thread(), autocast:
        output = transformer(input_ids=input_ids, attention_mask=attention_mask)
    states: torch.Tensor = output.last_hidden_state
    return states.float()


@contextmanager
def _quietly() -> Iterator[None]:
    """transformers would list every weight of the layers that are left out."""
    logging: Any = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
