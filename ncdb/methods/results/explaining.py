"""The evidence behind a compound's score: its uses at either end, and the signals that moved it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ncdb.inputs import records
from ncdb.inputs.records import TARGETS, Group
from ncdb.methods.base import RATING_SCALE, Method, Signals
from ncdb.methods.blend import TOP
from ncdb.methods.results.by_compound import FEW_SENTENCES, ReadSample
from ncdb.methods.results.reading import is_readable, select
from ncdb.methods.results.summaries import sentence_scores
from ncdb.methods.signals import looks_like_name
from ncdb.stats.ranks import Floats

_COLUMNS = pa.schema(
    {
        "modifier": pa.string(),
        "head": pa.string(),
        "count": pa.int64(),
        "figurative_share": pa.float64(),
        "two_kinds": pa.bool_(),
        "reasons": pa.string(),
        "most_literal": pa.string(),
        "least_literal": pa.string(),
    }
)
_MIDDLE = TOP / 2
_CLEAR = 0.5
"""How far from the middle of the scale a use must be to count for a kind."""
_SMALLEST_KIND = 0.2
_N_REASONS = 4
_WEAKEST_REASON = 0.25
"""As a share of the strongest, since a user's scale may be any."""


def with_evidence(
    scores: pa.Table,
    method: Method,
    read: ReadSample,
    groups: Sequence[Group | None],
    counts: Sequence[int],
    language: str,
) -> pa.Table:
    """`groups` and `counts` have an item for each row of `scores`."""
    compounds = {compound.name: compound for compound in read.compounds}
    rows = []
    for row, group, count in zip(
        scores.select(["compound", "n_sentences"]).to_pylist(), groups, counts, strict=True
    ):
        name = row["compound"]
        known = {"modifier": compounds[name].modifier, "head": compounds[name].head, "count": count}
        if row["n_sentences"]:
            uses = {item.id: item for item in read.sample.sequences[name]}
            ids = group.sequences if group else list(uses)[: read.size]
            signals = read.signals_of(name, ids)
            known |= _evidence(method, signals, [uses[key] for key in ids], language)
            known["reasons"] = in_words(
                method.reasons(select(signals, is_readable(signals)), compounds[name])
            )
        rows.append(known)
    for field, column in zip(_COLUMNS, pa.Table.from_pylist(rows, _COLUMNS).columns, strict=True):
        scores = scores.append_column(field, column)
    return scores


def has_two_kinds(scores: Floats) -> bool | None:
    """Whether some uses are clearly literal, some clearly figurative, and few lie between."""
    if len(scores) < FEW_SENTENCES:
        return None
    literal, figurative = np.mean(scores >= _MIDDLE + _CLEAR), np.mean(scores <= _MIDDLE - _CLEAR)
    return bool(min(literal, figurative) >= max(_SMALLEST_KIND, 1 - literal - figurative))


def _evidence(
    method: Method, signals: Signals, uses: Sequence[records.Sequence], language: str
) -> dict[str, Any]:
    scores = sentence_scores(method, signals)[:, TARGETS.index("compound")]
    is_scored = ~np.isnan(scores)
    # A name, such as the Red Flag exercise, is an example of neither kind.
    is_use = is_scored & [not looks_like_name(use.passage, language) for use in uses]
    rows = np.flatnonzero(is_use if is_use.any() else is_scored)
    scores = scores[rows]
    evidence: dict[str, Any] = {
        "most_literal": uses[rows[scores.argmax()]].text,
        "least_literal": uses[rows[scores.argmin()]].text,
    }
    # A cosine has no point at which a use turns figurative.
    if method.scale.startswith(RATING_SCALE):
        evidence |= {
            "figurative_share": round(np.mean(scores < _MIDDLE), 2),
            "two_kinds": has_two_kinds(scores),
        }
    return evidence


def in_words(reasons: Mapping[str, float]) -> str | None:
    """The few that moved the score most."""
    strongest = sorted(reasons.items(), key=lambda item: -abs(item[1]))[:_N_REASONS]
    telling = [item for item in strongest if abs(item[1]) > _WEAKEST_REASON * abs(strongest[0][1])]
    sides: dict[str, list[str]] = {}
    for meaning, points in telling:
        sides.setdefault("Higher" if points > 0 else "Lower", []).append(f"{meaning} ({points:+.2f})")
    return " ".join(f"{side}: {'; '.join(meanings)}." for side, meanings in sides.items()) or None
