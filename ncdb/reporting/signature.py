"""One line that says what produced a result."""

import json
from collections.abc import Mapping
from hashlib import sha256
from typing import Any


def short_signature(run: Mapping[str, Any]) -> str:
    """The main facts of a row of `runs`, and a hash of its whole signature."""
    fields = {
        "model": f"{run['model']}@{run['revision'][:8]}",
        "layers": run["first_layer"] is not None and f"{run['first_layer']}-{run['last_layer']}",
        "precision": run["precision"],
        "sequences": run["max_sequences"],
        "seed": run["seed"],
        "hash": sha256(run["signature"].encode()).hexdigest()[:12],
        "ncdb": run["ncdb_version"],
    }
    return "|".join(
        f"{name}:{value}" for name, value in fields.items() if value is not None and value is not False
    )


def long_signature(run: Mapping[str, Any]) -> str:
    """All of it, but with a count and one hash for a corpus of many files."""
    signature = json.loads(run["signature"])
    if len(files := signature["corpus"].get("files", ())) > 3:
        signature["corpus"]["files"] = {
            "count": len(files),
            "sha256": sha256(json.dumps(files).encode()).hexdigest(),
        }
    return json.dumps(signature, ensure_ascii=False)
