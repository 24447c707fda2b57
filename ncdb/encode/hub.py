"""A model's files, in a folder or from the Hugging Face hub, which is asked only for what the cache lacks."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ncdb.errors import NcdbError

_HASHED_ENDINGS = {".json", ".txt", ".model", ".safetensors", ".bin"}


class Part(NamedTuple):
    files: tuple[str, ...]
    """Fetched in this order, so that the last one's presence says that the others have been asked for."""
    other_forms: tuple[str, ...]


WEIGHTS = Part(("model.safetensors",), ("model.safetensors.index.json", "pytorch_model.bin*"))
TOKENIZER = Part(
    ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "tokenizer.json"),
    ("vocab.*", "*.model"),
)


def find_revision(model: str, wanted: str | None = None) -> str:
    """A hash of a folder's files; or the commit of a branch or tag, by default the cached one of `main`."""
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
    """A file that is absent holds nothing."""
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def fetch(model: str, revision: str, part: Part) -> Path:
    """Where the part's last file is. It does not exist if the model has that part in another form."""
    folder = _config_file(model, revision).parent
    is_there = any(any(folder.glob(pattern)) for pattern in (part.files[-1], *part.other_forms))
    if not is_there and not Path(model).is_dir():
        for name in part.files:
            _download_if_present(model, folder.name, name)
    return folder / part.files[-1]


def _download_if_present(model: str, commit: str, name: str) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        hf_hub_download(model, name, revision=commit)
    except EntryNotFoundError as error:
        # The same class reports a hub that is down. Mirrors answer for an absent file with a bare 403 or 404.
        response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        if response is None or response.status_code not in (403, 404):
            raise


def _config_file(model: str, revision: str | None) -> Path:
    if Path(model).is_dir():
        return Path(model, "config.json")
    # A branch that is asked for by name may have moved, so only a commit is looked up in the cache.
    if cached := _cached_config(model, revision):
        return cached
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(model, "config.json", revision=revision))


def _cached_config(model: str, commit: str | None) -> Path | None:
    """By the cache's documented layout, since the hub's client takes a quarter of a second to import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}")
    with suppress(OSError):
        config = folder / "snapshots" / (commit or (folder / "refs" / "main").read_text()) / "config.json"
        return config if config.is_file() else None
    return None


@contextmanager
def explained_failures(model: str) -> Iterator[None]:
    """Turns the libraries' many kinds of failure into a message."""
    try:
        yield
    except NcdbError:
        raise
    except Exception as error:
        raise NcdbError(_explanation(model, error)) from None


def is_out_of_memory(error: BaseException) -> bool:
    signs = ("out of memory", "allocate memory", "bad_alloc", "not enough memory")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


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
