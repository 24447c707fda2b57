"""Loads models with transformers, which supports every architecture but takes seconds to import."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ncdb.encode.hub import is_out_of_memory
from ncdb.errors import NcdbError

_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"


def load_text_config(model: str, revision: str) -> Any:
    with _quiet_transformers() as transformers:
        config = _load(transformers.AutoConfig, model, revision)
    config = getattr(config, "text_config", None) or config
    sizes = (getattr(config, name, None) for name in ("num_hidden_layers", "hidden_size", "vocab_size"))
    if not all(isinstance(size, int) for size in sizes):
        raise NcdbError(f"{model} is not a text encoder or decoder. Name another with --model.")
    return config


def load_fast_tokenizer(model: str, revision: str) -> Any:
    def check(tokenizer: Any) -> None:
        # Without a vocabulary, transformers builds a tokenizer that has only the special tokens.
        if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise NcdbError(
                f"{model} has no fast tokenizer, which ncdb needs to find the words' subwords. "
                "Name another model with --model."
            )

    with _quiet_transformers() as transformers:
        return _load(transformers.AutoTokenizer, model, revision, check)


def load_text_model(model: str, revision: str, dtype: str) -> Any:
    """Load the part of a model that encodes text, without any decoder or vision model."""
    with _quiet_transformers() as transformers:
        [saved_as, *_] = _load(transformers.AutoConfig, model, revision).architectures or [""]
        # AutoModel would add a decoder to an encoder that was saved without one.
        is_alone = saved_as.endswith("EncoderModel") and hasattr(transformers, saved_as)
        kind = getattr(transformers, saved_as if is_alone else "AutoModel")
        whole, report = _load(kind, model, revision, dtype=dtype, output_loading_info=True)
    part = whole.get_encoder() if whole.config.is_encoder_decoder else whole
    part = getattr(part, "language_model", None) or getattr(part, "text_model", part)
    prefix = next(name for name, module in whole.named_modules() if module is part)
    # transformers initialises missing weights at random. That is harmless only in the unused pooler.
    if missing := [key for key in report["missing_keys"] if key.startswith(prefix) and "pooler" not in key]:
        raise NcdbError(
            f"{model} lacks weights that its architecture needs, such as {min(missing)}. "
            "Name another model with --model."
        )
    return part.eval().requires_grad_(False)


def _load(
    kind: Any, model: str, revision: str, check: Callable[[Any], None] = lambda _: None, **options: Any
) -> Any:
    def attempt(local_files_only: bool) -> Any:
        loaded = kind.from_pretrained(
            model, revision=revision, trust_remote_code=False, local_files_only=local_files_only, **options
        )
        check(loaded)
        return loaded

    # Try the cache first: otherwise transformers contacts the hub even for cached files, and may hang.
    try:
        return attempt(local_files_only=True)
    except Exception as error:
        if Path(model).is_dir() or is_out_of_memory(error):
            raise
    return attempt(local_files_only=False)


@contextmanager
def _quiet_transformers() -> Iterator[Any]:
    """Import transformers, and for the enclosed code turn off its messages and its calls to the hub's bot."""
    import transformers

    # For a model with only pytorch_model.bin, even a cached one, a thread would ask the hub to convert it.
    conversion = os.environ.get(_NO_CONVERSION)
    os.environ[_NO_CONVERSION] = "1"
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    hook = transformers.logging.set_tqdm_hook(_no_bar_for_weights)
    try:
        yield transformers
    finally:
        transformers.logging.set_verbosity(verbosity)
        transformers.logging.set_tqdm_hook(hook)
        if conversion is None:
            os.environ.pop(_NO_CONVERSION, None)
        else:
            os.environ[_NO_CONVERSION] = conversion


def _no_bar_for_weights(factory: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Hide transformers' progress bars. Downloads keep theirs, which come from huggingface_hub."""
    return factory(*args, **{**kwargs, "disable": True})
