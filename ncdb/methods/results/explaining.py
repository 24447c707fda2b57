"""The evidence behind a compound's score: its most and least literal uses, and what moved the score."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from ncdb.inputs import records
from ncdb.inputs.records import TARGETS, Sample, Subsample
from ncdb.methods.base import RATING_SCALE, TOP_RATING, Method
from ncdb.methods.driver import Driver
from ncdb.methods.marks import example_uses, looks_like_name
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
_MIDDLE = TOP_RATING / 2
_CLEAR = 0.5
"""How far from the middle of the scale a use must be to count as clearly literal or clearly figurative."""
_SMALLEST_KIND = 0.2
_N_REASONS = 4
_WEAKEST_REASON = 0.25
"""As a share of the strongest reason, since a fitted method may have any scale."""


def with_evidence(table: pa.Table, driver: Driver, sample: Sample, rows: Sequence[Subsample]) -> pa.Table:
    """Add the columns of --explain to a table that has one row for each of `rows`."""
    scores, method, evidence = driver.uncalibrated_scores(sample), driver.method, []
    for row in rows:
        known = {"modifier": row.compound.modifier, "head": row.compound.head, "count": row.n_occurrences}
        uses = [sample.all_sequences[index] for index in row.rows]
        values = scores.look_up([(use.compound, use.id, None) for use in uses])[:, TARGETS.index("compound")]
        if not np.isnan(values).all():
            known |= _extreme_uses(method, uses, values) | {"reasons": in_words(method.reasons(sample, row))}
        elif not sample.has_corpus and not np.isnan(scores.look_up([row.key])).all():
            known |= {"count": None, "reasons": in_words(method.reasons(sample, row))}
        evidence.append(known)
    for field, column in zip(_COLUMNS, pa.Table.from_pylist(evidence, _COLUMNS).columns, strict=True):
        table = table.append_column(field, column)
    return table


def has_two_kinds(scores: Floats) -> bool | None:
    """Say whether some uses are clearly literal, some are clearly figurative, and few lie between."""
    if len(scores) < Method.enough_sentences:
        return None
    literal, figurative = np.mean(scores >= _MIDDLE + _CLEAR), np.mean(scores <= _MIDDLE - _CLEAR)
    return bool(min(literal, figurative) >= max(_SMALLEST_KIND, 1 - literal - figurative))


def in_words(reasons: Mapping[str, float]) -> str | None:
    """Put the few reasons that moved the score most into a sentence or two."""
    strongest = sorted(reasons.items(), key=lambda item: -abs(item[1]))[:_N_REASONS]
    telling = [item for item in strongest if abs(item[1]) > _WEAKEST_REASON * abs(strongest[0][1])]
    sides: dict[str, list[str]] = {}
    for meaning, points in telling:
        sides.setdefault("More" if points > 0 else "Less", []).append(f"{meaning} ({points:+.2f})")
    return (
        " ".join(f"{side} literal because {'; '.join(meanings)}." for side, meanings in sides.items()) or None
    )


def _extreme_uses(method: Method, uses: Sequence[records.Sequence], scores: Floats) -> dict[str, Any]:
    is_scored, language = ~np.isnan(scores), method.options.language
    uses, scores = list(compress(uses, is_scored)), scores[is_scored]
    examples = example_uses([records.Passage(use.text, use.modifier, use.head) for use in uses], language)
    evidence: dict[str, Any] = {
        "most_literal": uses[examples[scores[examples].argmax()]].text,
        "least_literal": uses[examples[scores[examples].argmin()]].text,
    }
    # A name, such as the Red Flag exercise, is neither a literal nor an idiomatic use.
    if any(is_use := [not looks_like_name(use.passage, language) for use in uses]):
        scores = scores[is_use]
    # A cosine has no point at which a use turns figurative.
    if method.scale.startswith(RATING_SCALE):
        evidence |= {
            "figurative_share": round(np.mean(scores < _MIDDLE), 2),
            "two_kinds": has_two_kinds(scores),
        }
    return evidence
