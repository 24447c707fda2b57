"""Finds a model's files in a folder or in the Hugging Face cache, and downloads those that are missing."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ncdb.errors import NcdbError

_HASHED_ENDINGS = {".json", ".txt", ".model", ".safetensors", ".bin"}
# A model may store its weights, and its vocabulary, in any one of these forms.
_WEIGHT_FILES = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin*")
_VOCABULARY_FILES = ("tokenizer.json", "vocab.*", "*.model")
# The last two are in the status codes of cuBLAS and cuDNN, which torch raises as a plain RuntimeError.
_OUT_OF_MEMORY_SIGNS = (
    "out of memory",
    "allocate memory",
    "bad_alloc",
    "not enough memory",
    "ALLOC_FAILED",
    "ALLOCATION_FAILED",
)


def find_revision(model: str, wanted: str | None = None) -> str:
    """Return the commit of a hub model's branch or tag, or a hash of a model folder's files.

    Without `wanted`, the commit is the one that the cache has for `main`.
    """
    if not Path(model).is_dir():
        # The cache keeps each file in a folder named after its commit.
        return _config_file(model, wanted).parent.name
    digest = hashlib.sha256()
    for path in sorted(Path(model).iterdir()):
        if path.suffix in _HASHED_ENDINGS and path.is_file():
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:40]


def read_config(model: str, revision: str) -> dict[str, Any]:
    return read_json(_config_file(model, revision))


def read_json(path: Path) -> dict[str, Any]:
    """Return the contents of a JSON file, or an empty dict if the file does not exist."""
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def fetch_weights(model: str, revision: str) -> Path:
    """Return the path of model.safetensors, which does not exist if the weights have another form."""
    return _fetch_one_of(model, revision, _WEIGHT_FILES)


def fetch_tokenizer(model: str, revision: str) -> Path:
    """Return the path of tokenizer.json, which does not exist if the vocabulary has another form."""
    file = _fetch_one_of(model, revision, _VOCABULARY_FILES)
    fetch_tokenizer_options(model, revision)
    return file


def fetch_tokenizer_options(model: str, revision: str) -> None:
    """Download the files that configure a tokenizer, if the cache holds its vocabulary without them.

    `tokenizers.Tokenizer.from_pretrained` leaves the cache in that state. Without these files, a cased model
    would be lower-cased, and special tokens would be BERT's whatever the vocabulary.
    """
    folder = _config_file(model, revision).parent
    if Path(model).is_dir() or not _has_any(folder, _VOCABULARY_FILES):
        return
    config = folder / "tokenizer_config.json"
    if not config.exists() and not _absence_marker(config).exists():
        # The config comes last, so that an interrupted download is taken up again on the next run.
        for name in ("special_tokens_map.json", "added_tokens.json", config.name):
            _download_if_present(model, folder / name)


def _fetch_one_of(model: str, revision: str, patterns: tuple[str, ...]) -> Path:
    """Return the path of the first file in `patterns`, and download it if the cache holds none of them."""
    file = _config_file(model, revision).with_name(patterns[0])
    if not Path(model).is_dir() and not _has_any(file.parent, patterns):
        _download_if_present(model, file)
    return file


def _has_any(folder: Path, patterns: tuple[str, ...]) -> bool:
    return any(any(folder.glob(pattern)) for pattern in patterns)


def _download_if_present(model: str, file: Path) -> None:
    """Download a file to its place in the cache, unless the model has no such file."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        hf_hub_download(model, file.name, revision=file.parent.name)
    except EntryNotFoundError as error:
        # The same class reports a hub that is down. Mirrors answer for an absent file with a bare 403 or 404.
        response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        if response is None or response.status_code not in (403, 404):
            raise
        # huggingface_hub records a 404 from the hub, but not one from a mirror. A 403 may be temporary.
        if response.status_code == 404:
            with suppress(OSError):
                _absence_marker(file).parent.mkdir(parents=True, exist_ok=True)
                _absence_marker(file).touch()


def _absence_marker(file: Path) -> Path:
    """Return the path at which the cache records that a model's commit has no such file."""
    return file.parents[2] / ".no_exist" / file.parent.name / file.name


def _config_file(model: str, revision: str | None) -> Path:
    """Return the path of config.json, and download it if the cache lacks it."""
    if Path(model).is_dir():
        return Path(model, "config.json")
    # This follows the cache's documented layout instead of calling `try_to_load_from_cache`, whose import
    # would add 0.06 s (2% of scoring one compound) to each command that uses a model.
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}")
    with suppress(OSError):
        # Snapshots are named after commits, so a named branch, which may have moved, always goes to the hub.
        config = folder / "snapshots" / (revision or (folder / "refs" / "main").read_text()) / "config.json"
        if config.is_file():
            return config
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(model, "config.json", revision=revision))


@contextmanager
def explained_failures(model: str) -> Iterator[None]:
    """Turn any error that a library raises while loading the model into an `NcdbError` with advice."""
    try:
        yield
    except NcdbError:
        raise
    except Exception as error:
        raise NcdbError(_explanation(model, error)) from None


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in _OUT_OF_MEMORY_SIGNS)


def _explanation(model: str, error: BaseException) -> str:
    from huggingface_hub.errors import GatedRepoError, RevisionNotFoundError

    # transformers wraps the hub's errors in its own.
    causes = (error, error.__cause__)
    if any(isinstance(cause, GatedRepoError) for cause in causes):
        return (
            f"{model} is gated. Accept its terms on its Hugging Face page, then log in with `hf auth login`."
        )
    if any(isinstance(cause, RevisionNotFoundError) for cause in causes):
        return f"{model} has no such revision. Give --revision one of its branches, tags or commits."
    if "trust_remote_code" in str(error):
        return f"{model} needs its own code to run, and ncdb never runs a model's code."
    if is_out_of_memory(error):
        return (
            f"{model} does not fit in memory. "
            "Close other programs, or use a smaller model, --precision bfloat16 or another --device."
        )
    reason = str(error).strip().split("\n")[0]
    advice = "Give --model a Hugging Face name or a folder; the first use of a name needs the network."
    return f"The model {model} can't be loaded: {reason}" + ("" if Path(model).is_dir() else f"\n{advice}")
