"""One row of scores for each compound, with intervals."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from ncdb.inputs.records import Compound, Sample
from ncdb.methods.blend import TARGETS
from ncdb.methods.calibration import Calibration
from ncdb.methods.registry import Method, measure_once
from ncdb.stats.ranks import Floats

FEW_SENTENCES = 10
_RESAMPLES = 1000

Measures = Mapping[str, Floats]
"""For each compound, a row for each sentence that could be measured."""


def measure_sample(method: Method, compounds: Sequence[Compound], sample: Sample, size: int) -> Measures:
    chosen = [sample.sequences[compound.name][:size] for compound in compounds]
    pairs = zip(compounds, chosen, strict=True)
    rows = measure_once(method, [(compound, item.passage) for compound, items in pairs for item in items])
    parts = np.split(rows, np.cumsum([len(items) for items in chosen])[:-1])
    return {
        compound.name: part[~np.isnan(part).any(axis=1)]
        for compound, part in zip(compounds, parts, strict=True)
    }


def point_scores(method: Method, measures: Measures, names: Sequence[str]) -> Floats:
    """[compound, target]; NaN without a sentence."""
    scores = np.full((len(names), len(TARGETS)), np.nan)
    for row, name in enumerate(names):
        if len(measures[name]):
            scores[row] = method.of_means(measures[name].mean(axis=0, keepdims=True))
    return scores


def compound_table(
    method: Method, measures: Measures, names: Sequence[str], sample: Sample, calibration: Calibration
) -> pa.Table:
    scores = calibration(point_scores(method, measures, names))
    bounds = np.array([_interval(method, measures[name], calibration) for name in names])
    counts = [len(measures[name]) for name in names]
    warnings = [_warning(n, sample.n_occurrences[name]) for n, name in zip(counts, names, strict=True)]
    return pa.table(
        {
            "compound": pa.array(names, pa.string()),
            "n_sentences": pa.array(counts, pa.int64()),
            **score_columns(scores),
            **{
                f"{target}_{end}": _numbers(bounds[:, side, index])
                for index, target in enumerate(TARGETS)
                for side, end in enumerate(("low", "high"))
            },
            "method": pa.array([method.name] * len(names), pa.string()),
            "warning": pa.array(warnings, pa.string()),
        }
    )


def score_columns(scores: Floats) -> dict[str, pa.Array]:
    return {f"{target}_score": _numbers(column) for target, column in zip(TARGETS, scores.T, strict=True)}


def _numbers(values: Floats) -> pa.Array:
    return pa.array(values.round(6), pa.float64(), from_pandas=True)


def _interval(method: Method, rows: Floats, calibration: Calibration) -> Floats:
    """[low or high, target]: the middle 95% of the scores of resampled sentences."""
    if (n := len(rows)) < 2:
        return np.full((2, len(TARGETS)), np.nan)
    # A generator of its own, or the interval would depend on the compounds before this one.
    generator = np.random.default_rng(0)
    # Drawing one fewer makes up for the bootstrap's too small variance, which matters with few sentences.
    counts = generator.multinomial(n - 1, np.full(n, 1 / n), _RESAMPLES)
    return np.quantile(calibration(method.of_means(counts @ rows / (n - 1))), [0.025, 0.975], axis=0)


def _warning(n_sentences: int, n_occurrences: int) -> str | None:
    if not n_sentences:
        return "found only without context" if n_occurrences else "not found in the corpus"
    return f"too few sentences (under {FEW_SENTENCES})" if n_sentences < FEW_SENTENCES else None
