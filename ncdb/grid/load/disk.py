"""Says how much disk a load needs, before it spends hours."""

import logging
import shutil
from pathlib import Path

from ncdb.encode.models import EncoderSpec
from ncdb.errors import NcdbError
from ncdb.grid.load.encoding import stored_bytes
from ncdb.warehouse import Warehouse

log = logging.getLogger(__name__)

# For one layer span: two poolings of ten cosines a sequence; 19 scores at two levels for each sample.
_SEQUENCE_BYTES_PER_SPAN = 2 * 10 * 4
_SAMPLE_BYTES_PER_SPAN = 2 * 2 * 19 * 4
_SPARE_BYTES = 50_000_000


def announce_disk(staging: Warehouse, db: Path, spec: EncoderSpec, n_missing: int, n_held: int) -> None:
    """`n_held` is the most sequences whose vectors are staged at once. Refuses if the disk is too small."""
    [(keep_vectors, n_compounds, n_sequences, n_staged, n_samples)] = staging.rows("""
        select has_vectors, n_compounds, n_sequences, (select count(distinct vector_key) from stored_vectors),
            n_compounds * (select count(*) from sample_grid) + (select count(*) from resamples) // 10
        from runs
        """)
    n_spans = spec.n_layers * (spec.n_layers + 1) // 2
    scores = n_spans * (n_sequences * _SEQUENCE_BYTES_PER_SPAN + n_samples * _SAMPLE_BYTES_PER_SPAN)
    published = scores + keep_vectors * (n_missing + n_staged) * stored_bytes(spec)
    needed = published + scores + min(n_missing, n_held) * stored_bytes(spec) + _SPARE_BYTES
    free = shutil.disk_usage(db.parent).free
    log.info(
        f"{n_sequences:,} sequences of {n_compounds:,} compounds, {n_missing:,} of them to encode. "
        f"Disk: about {describe_size(published)} in the end, {describe_size(needed)} meanwhile."
    )
    if needed > free:
        raise NcdbError(
            f"The load needs {describe_size(needed)} of disk, "
            f"and {db.parent} has {describe_size(free)} free. "
            "Free some, or use --round-vectors, --drop-vectors, fewer --layers, "
            "a lower --max-sequences or another --db."
        )


def describe_size(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{max(n_bytes / 1e6, 1):.0f} MB"
