"""Which model a name stands for, and how it is to be run. Nothing here loads weights."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ncdb.errors import NcdbError

DEFAULT_MODEL = "google-bert/bert-base-uncased"
PRECISIONS = ("float32", "bfloat16", "int8")
DEVICES = ("auto", "cpu", "cuda", "mps")

_MODEL_FILES = {".json", ".txt", ".model", ".safetensors", ".bin"}


@dataclass(frozen=True)
class Reading:
    """A model, and everything about running it that decides the vectors."""

    model: str
    revision: str
    """The hub's commit, or a hash of the folder's files."""
    first_layer: int
    last_layer: int
    precision: str
    width: int
    has_cls: bool

    @property
    def n_layers(self) -> int:
        return self.last_layer - self.first_layer + 1


def plan_reading(
    model: str = DEFAULT_MODEL, layers: tuple[int, int] | None = None, precision: str = "float32"
) -> Reading:
    """Look a model up by hub name or folder. `layers` defaults to all that it has."""
    if Path(model).is_dir():
        model = str(Path(model).resolve())
    with loading(model) as transformers:
        config = transformers.AutoConfig.from_pretrained(model, trust_remote_code=False)
        revision = _revision(model)
    n_layers = getattr(config, "num_hidden_layers", None)
    if not isinstance(n_layers, int) or not hasattr(config, "vocab_size"):
        raise NcdbError(f"{model} is not a text encoder or decoder. Name another with --model.")
    first, last = layers or (0, n_layers)
    if not 0 <= first <= last <= n_layers:
        raise NcdbError(f"{model} has layers 0-{n_layers}, so it can't give {first}-{last}. Change --layers.")
    tokenizer = load_tokenizer(model, revision)
    has_cls = tokenizer.cls_token_id in tokenizer("")["input_ids"]
    return Reading(model, revision, first, last, precision, config.hidden_size, has_cls)


def require_revision(reading: Reading) -> None:
    """On another machine, a folder of the same name may hold another model."""
    if Path(reading.model).is_dir() and _revision(reading.model) != reading.revision:
        raise NcdbError(
            f"The files in {reading.model} differ between the machines. Copy the same model to each."
        )


def load_tokenizer(model: str, revision: str) -> Any:
    with loading(model) as transformers:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            model, revision=revision, trust_remote_code=False
        )
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise NcdbError(f"{model} has no fast tokenizer, which ncdb needs to find the words' pieces.")
    return tokenizer


@contextmanager
def loading(model: str) -> Iterator[Any]:
    """Gives the transformers module, quietened, and turns its many kinds of failure into one message."""
    import transformers

    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    hook = transformers.logging.set_tqdm_hook(_no_bar_for_weights)
    try:
        yield transformers
    except NcdbError:
        raise
    except Exception as error:
        if "trust_remote_code" in str(error):
            raise NcdbError(
                f"{model} needs its own code to run, and ncdb never runs a model's code."
            ) from None
        reason = str(error).strip().split("\n")[0]
        raise NcdbError(
            f"The model {model} can't be loaded: {reason}\n"
            "Give --model a Hugging Face name or a folder; the first use of a name needs the network."
        ) from None
    finally:
        transformers.logging.set_verbosity(verbosity)
        transformers.logging.set_tqdm_hook(hook)


def _no_bar_for_weights(factory: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Downloads keep their progress bars, which come from the hub's client."""
    return factory(*args, **{**kwargs, "disable": True})


def _revision(model: str) -> str:
    if not Path(model).is_dir():
        from transformers.utils import cached_file

        # The hub's cache keeps each file in a folder named after its commit.
        return Path(cached_file(model, "config.json")).parent.name
    digest = hashlib.sha256()
    for path in sorted(Path(model).iterdir()):
        if path.suffix in _MODEL_FILES and path.is_file():
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:40]
