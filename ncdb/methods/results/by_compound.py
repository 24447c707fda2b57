"""One row of scores for each compound, or for it in each group, with intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ncdb.inputs.records import TARGETS, Compound, Sample
from ncdb.methods.base import Method, Signals
from ncdb.methods.results.reading import read_signals, select
from ncdb.methods.results.summaries import Summary
from ncdb.stats.ranks import Floats

FEW_SENTENCES = 10


@dataclass(frozen=True)
class ReadSample:
    """A sample, with the signals of each of its sequences."""

    compounds: Sequence[Compound]
    sample: Sample
    signals: Signals
    rows: Mapping[str, Mapping[str, int]]
    """The row among the signals, by compound and sequence."""
    size: int

    def signals_of(self, compound: str, sequences: Sequence[str] | None = None) -> Signals:
        """Of the compound's own sample, unless others are named."""
        rows = self.rows[compound]
        chosen = list(rows.values())[: self.size] if sequences is None else [rows[name] for name in sequences]
        return select(self.signals, np.array(chosen, np.intp))


def read_sample(
    method: Method, compounds: Sequence[Compound], sample: Sample, size: int, db: Path | None = None
) -> ReadSample:
    """Reads each compound's first sequences and its groups', but not the grid's further long ones."""
    grouped = {(group.compound, name) for group in sample.groups for name in group.sequences}
    kept = {
        name: tuple(item for place, item in enumerate(items) if place < size or (name, item.id) in grouped)
        for name, items in sample.sequences.items()
    }
    pairs = [(compound, item) for compound in compounds for item in kept[compound.name]]
    rows: dict[str, dict[str, int]] = {compound.name: {} for compound in compounds}
    for row, (compound, item) in enumerate(pairs):
        rows[compound.name][item.id] = row
    signals = read_signals(method.reader, [(compound, item.passage) for compound, item in pairs], db)
    return ReadSample(compounds, replace(sample, sequences=kept), signals, rows, size)


def compound_table(
    names: Sequence[str], summaries: Sequence[Summary], n_occurrences: Sequence[int], method: str, scale: str
) -> pa.Table:
    def stacked(part: str) -> Floats:
        return np.reshape([getattr(summary, part) for summary in summaries], (-1, len(TARGETS)))

    bounds = {end: stacked(end) for end in ("low", "high")}
    warnings = [_warning(summary.n_used, n) for summary, n in zip(summaries, n_occurrences, strict=True)]
    return pa.table(
        {
            "compound": pa.array(names, pa.string()),
            "n_sentences": pa.array([summary.n_used for summary in summaries], pa.int64()),
            **score_columns(stacked("score")),
            **{
                f"{target}_{end}": numbers(values[:, index])
                for index, target in enumerate(TARGETS)
                for end, values in bounds.items()
            },
            "method": pa.array([method] * len(names), pa.string()),
            "warning": pa.array(warnings, pa.string()),
            "scale": pa.array([scale] * len(names), pa.string()),
        }
    )


def score_columns(scores: Floats) -> dict[str, pa.Array]:
    return {f"{target}_score": numbers(column) for target, column in zip(TARGETS, scores.T, strict=True)}


def numbers(values: Floats) -> pa.Array:
    return pa.array(values.round(6), pa.float64(), from_pandas=True)


def _warning(n_sentences: int, n_occurrences: int) -> str | None:
    if not n_sentences:
        return "found only without context" if n_occurrences else "not found in the corpus"
    return f"too few sentences (under {FEW_SENTENCES})" if n_sentences < FEW_SENTENCES else None
