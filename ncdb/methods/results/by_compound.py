"""A row of scores for each compound, or for each compound in each group, with intervals."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version

import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.names import possible_hashes
from ncdb.inputs.periods import in_group_order
from ncdb.inputs.records import TARGETS, Compound, Sample, Subsample
from ncdb.inputs.score_tables import LEARNED
from ncdb.inputs.text import list_some
from ncdb.methods.driver import Driver
from ncdb.stats.ranks import Floats
from ncdb.warehouse.scores import MethodRecord, Scores

log = logging.getLogger(__name__)

NO_SCORE = "the method gave no score"
TOO_FEW = "too few sentences"
NOT_FOUND = "not found in the corpus"
FROM_WORDS = "from the words alone"


def result_rows(sample: Sample, compounds: Sequence[Compound], is_grouped: bool) -> list[Subsample]:
    """Return what each row of the result is about, in the order of the compounds and then of the groups."""
    if not is_grouped:
        largest = {item.compound.name: item for item in sample.subsamples if item.group_name is None}
        return [largest[compound.name] for compound in compounds]
    by_group = defaultdict(list)
    for item in sample.subsamples:
        by_group[item.group_name].append(item)
    by_compound = defaultdict(list)
    for group in in_group_order(group.name for group in sample.groups):
        for item in by_group[group]:
            by_compound[item.compound.name].append(item)
    # A compound that no group has still gets a row, of a group without a name and without scores.
    return [row for item in compounds for row in by_compound[item.name] or [Subsample(item, "", None, 0, [])]]


def compound_table(rows: Sequence[Subsample], scores: Scores, driver: Driver) -> pa.Table:
    method, enough = driver.record, driver.method.enough_sentences
    keys = [row.key for row in rows]
    values, bounds = scores.look_up(keys), {end: scores.look_up(keys, end) for end in ("low", "high")}
    is_grouped = any(row.group_name is not None and len(row.rows) for row in rows)
    if is_grouped and 0 < scores.table["group_name"].null_count == len(scores.table):
        raise NcdbError(f"The method {method.method} gives no scores by group. Leave out --group-by.")
    # A method that does not say how many sentences it used is taken to have used them all.
    counts = np.fmax.reduce(scores.look_up(keys, "n_used"), axis=1)
    n_used = [
        int(np.nan_to_num(used, nan=len(row.rows))) * (not np.isnan(score).all())
        for row, score, used in zip(rows, values, counts, strict=True)
    ]
    warnings: list[str | None]
    if not enough:
        warnings = _warnings_of_words(method, rows, values)
    elif all(row.size == 0 for row in rows):
        log.info("The scores are from the words alone. To score them in your own text, add --corpus.")
        warnings = [NO_SCORE if np.isnan(row).all() else FROM_WORDS for row in values]
    else:
        _warn_of_rare(rows, n_used, enough)
        warnings = [_warning(row, count, enough) for row, count in zip(rows, n_used, strict=True)]
    return pa.table(
        {
            "compound": pa.array([row.compound.name for row in rows], pa.string()),
            "n_sentences": pa.array(n_used, pa.int64()),
            **score_columns(values),
            **{
                f"{target}_{end}": rounded(bound[:, index])
                for index, target in enumerate(TARGETS)
                for end, bound in bounds.items()
            },
            "method": pa.array([method.method] * len(rows), pa.string()),
            "warning": pa.array(warnings, pa.string()),
            "scale": pa.array([method.scale] * len(rows), pa.string()),
            "ncdb_version": pa.array([version("ncdb")] * len(rows), pa.string()),
        }
    )


def score_columns(scores: Floats) -> dict[str, pa.Array]:
    return {f"{target}_score": rounded(column) for target, column in zip(TARGETS, scores.T, strict=True)}


def rounded(values: Floats) -> pa.Array:
    return pa.array(values.round(6), pa.float64(), from_pandas=True)


def _warnings_of_words(method: MethodRecord, rows: Sequence[Subsample], values: Floats) -> list[str | None]:
    """Return the warnings for a method that reads no sentences, and mark the compounds that it knows."""
    known = frozenset(method.fitted_on)
    is_known = (method.reads_ratings or known & possible_hashes(row.compound.name) for row in rows)
    return [
        NO_SCORE if np.isnan(scores).all() else LEARNED if has_learned else FROM_WORDS
        for scores, has_learned in zip(values, is_known, strict=True)
    ]


def _warning(row: Subsample, n_sentences: int, enough: int) -> str | None:
    if row.rows and not n_sentences:
        return NO_SCORE
    if not n_sentences:
        return "found only without context" if row.n_occurrences else NOT_FOUND
    return f"{TOO_FEW} (under {enough})" if n_sentences < enough else None


def _warn_of_rare(rows: Sequence[Subsample], n_used: Sequence[int], enough: int) -> None:
    names = [row.compound.name + (f" ({row.group_name})" if row.group_name else "") for row in rows]
    if missing := [name for name, row in zip(names, rows, strict=True) if not row.rows]:
        log.warning("There is no sentence, and so no score, for %s.", list_some(missing))
    if few := [name for name, count in zip(names, n_used, strict=True) if 0 < count < enough]:
        log.warning(
            "The score is less precise where there are too few sentences (under %d): %s.",
            enough,
            list_some(few),
        )
