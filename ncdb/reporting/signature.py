"""Signatures, which say what produced a result."""

import json
from hashlib import sha256

from ncdb.warehouse.database import Record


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
        digest = sha256(json.dumps(files).encode()).hexdigest()
        signature["corpus"]["files"] = {"count": len(files), "sha256": digest}
    return json.dumps(signature, ensure_ascii=False)
