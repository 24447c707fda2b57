"""Signatures, which say what produced a result."""

import json
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from importlib.metadata import version
from pathlib import PurePath

from ncdb.inputs.sets import PublicSet
from ncdb.warehouse.database import Record
from ncdb.warehouse.runs import digest

Version = tuple[Sequence[str], str | None]
"""A method's models, and its fingerprint."""


def short_signature(run: Record) -> str:
    """Join the main facts of a row of `runs` and a hash of its whole signature into one line."""
    fields = {
        "model": f"{run['model']}@{run['revision'][:8]}",
        "layers": None if run["first_layer"] is None else f"{run['first_layer']}-{run['last_layer']}",
        "precision": run["precision"],
        "sequences": run["max_sequences"],
        "seed": run["seed"],
        "hash": sha256(run["signature"].encode()).hexdigest()[:12],
        "ncdb": run["ncdb_version"],
    }
    return "|".join(f"{name}:{value}" for name, value in fields.items() if value is not None)


def long_signature(run: Record) -> str:
    """Return a run's whole signature. A long list of corpus files is replaced by its length and one hash."""
    signature = json.loads(run["signature"])
    if len(files := signature["corpus"].get("files", ())) > 3:
        checksum = sha256(json.dumps(files).encode()).hexdigest()
        signature["corpus"]["files"] = {"count": len(files), "sha256": checksum}
    return json.dumps(signature, ensure_ascii=False)


def benchmark_signature(
    sets: Iterable[PublicSet], max_sequences: int, methods: Mapping[str, Iterable[Version]]
) -> str:
    """Name the versions of ncdb, of the sets, and of each method with its models, in one line."""
    fields = [f"ncdb:{version('ncdb')}", f"sequences:{max_sequences}"]
    fields += [f"{one.name}:{one.version}" for one in sets]
    for method, versions in methods.items():
        revisions: dict[str, set[str]] = {}
        for models, fingerprint in versions:
            # A model's folder could give away the author of an anonymous paper.
            names = "+".join(PurePath(model).name for model in models if not method.endswith(f":{model}"))
            revisions.setdefault(names, set()).add((fingerprint or "unknown").rpartition("@")[2][:8])
        hashes = {
            names: min(own) if len(own) == 1 else digest(sorted(own), 4) for names, own in revisions.items()
        }
        if hashes:
            fields.append(
                f"{method}:" + ",".join(f"{names}@{own}".lstrip("@") for names, own in hashes.items())
            )
    return "|".join(fields)
