"""One line that says what produced a result."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any


def short_signature(run: Mapping[str, Any]) -> str:
    """The main facts of a row of `runs`, and a hash of its whole signature."""
    fields = {
        "model": f"{run['model']}@{run['revision'][:8]}",
        "layers": f"{run['first_layer']}-{run['last_layer']}",
        "precision": run["precision"],
        "sequences": run["max_sequences"],
        "seed": run["seed"],
        "hash": sha256(run["signature"].encode()).hexdigest()[:12],
        "ncdb": run["ncdb_version"],
    }
    return "|".join(f"{name}:{value}" for name, value in fields.items())
