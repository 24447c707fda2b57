"""The precision in which a method's models run, and how stored work shows it."""

from ncdb.encode import PRECISIONS
from ncdb.workers import Workers

AUTO = "auto"
EXACT, FAST = PRECISIONS[:2]
"""The two precisions between which `auto` chooses."""


def marked(fingerprint: str, precision: str) -> str:
    """Return the fingerprint of work in this precision. Exact work has no mark, as in older warehouses."""
    return fingerprint if precision == EXACT else f"{fingerprint}+{precision}"


def serving(fingerprint: str, precision: str) -> list[str]:
    """Return the fingerprints of the work that may serve a request: its own, and then the more precise."""
    return [marked(fingerprint, one) for one in (precision, *PRECISIONS[: PRECISIONS.index(precision)])]


def has_fast_precision(device: str, workers: Workers) -> bool:
    """Say whether every machine that would encode now has the instructions for the fast precision."""
    return set(workers.on_each(_default_precision, device)) == {FAST}


def _default_precision(device: str) -> str:
    # This imports torch, which a cluster's client does without.
    from ncdb.encode.devices import default_precision

    return default_precision(device)
