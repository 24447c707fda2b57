"""From the scores of sentences to those of compounds and groups, with their intervals."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ncdb.inputs.records import Sample
from ncdb.stats.ranks import Floats, Indices
from ncdb.stats.student import critical_t
from ncdb.warehouse.scores import Scores

_RESAMPLES = 1000


def aggregate(
    sample: Sample,
    by_sentence: ArrayLike,
    combine: Callable[[Indices, Floats], Floats] | None = None,
    within_scale: Callable[[Floats], Floats] = np.asarray,
) -> Scores:
    """Return the scores of a sample's sentences, and of each compound at each size and in each group.

    `by_sentence` has a score for each of `sample.occurrences`, or is [occurrence, target]. A compound's score
    is the mean of its sentences' scores, unless `combine` is given. That gets the sentences' rows and an
    array of [weighting, sentence] in which each row sums to 1, and returns [weighting, target].

    The 95% interval is Student's t on the standard error, so a single sentence has none. If the scale has
    ends, give `within_scale`. It maps compounds' scores and their bounds into the scale, keeping their order.
    """
    values = np.asarray(by_sentence, float)
    values = values if values.ndim == 2 else values[:, None]
    is_scored, subsamples = ~np.isnan(values).all(axis=1), sample.subsamples
    mean, error = np.full((2, len(subsamples), values.shape[1]), np.nan)
    n_used = []
    for index, subsample in enumerate(subsamples):
        rows = np.array([row for row in subsample.rows if is_scored[row]], np.intp)
        n_used.append(len(rows))
        if len(rows):
            mean[index], error[index] = _combined(combine, rows) if combine else _mean(values[rows])
    margin = critical_t(np.array(n_used) - 1)[:, None] * error
    of_subsamples = Scores.of(
        within_scale(mean),
        compound=[subsample.compound.name for subsample in subsamples],
        group_name=[subsample.group_name for subsample in subsamples],
        n_sequences=[subsample.size for subsample in subsamples],
        low=within_scale(mean - margin),
        high=within_scale(mean + margin),
        standard_error=(within_scale(mean + error) - within_scale(mean - error)) / 2,
        n_used=n_used,
    )
    of_sentences = Scores.of(
        values,
        compound=[sequence.compound for sequence in sample.all_sequences],
        sequence=[sequence.id for sequence in sample.all_sequences],
    )
    return Scores.joined([of_subsamples, of_sentences])


def _mean(values: Floats) -> tuple[Floats, Floats | float]:
    """Return the mean of the rows, and its standard error."""
    return values.mean(axis=0), values.std(axis=0, ddof=1) / len(values) ** 0.5 if len(values) > 1 else np.nan


def _combined(combine: Callable[[Indices, Floats], Floats], rows: Indices) -> tuple[Floats, Floats | float]:
    """Return the combined score of the rows, and its standard error from resampling them."""
    scores = combine(rows, _weightings(len(rows)))
    return scores[0], scores[1:].std(axis=0, ddof=1) if len(rows) > 1 else np.nan


@lru_cache(maxsize=8)
def _weightings(n: int) -> Floats:
    """Return equal shares for n sentences, followed by the shares of each resample."""
    shares = np.full((1, n), 1 / n)
    if n == 1:
        return shares
    # A generator of its own, or the interval would depend on the compounds before this one. Drawing one
    # sentence fewer makes up for the bootstrap's too small variance, which matters with few sentences.
    return np.vstack([shares, np.random.default_rng(0).multinomial(n - 1, shares[0], _RESAMPLES) / (n - 1)])
