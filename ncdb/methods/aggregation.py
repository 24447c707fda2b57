"""From the scores of sentences to those of compounds and groups, with their intervals."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ncdb.inputs.records import Sample
from ncdb.stats.ranks import Floats, Indices
from ncdb.warehouse.scores import Scores

_RESAMPLES = 1000


def aggregate(
    sample: Sample, by_sentence: ArrayLike, combine: Callable[[Indices, Floats], Floats] | None = None
) -> Scores:
    """Return the scores of a sample's sentences, and of each compound at each size and in each group.

    `by_sentence` has a score for each of `sample.occurrences`, or is [occurrence, target]. A compound's score
    is the mean of its sentences' scores, unless `combine` is given. That gets the sentences' rows and an
    array of [weighting, sentence] in which each row sums to 1, and returns [weighting, target].
    The interval holds the middle 95% of the scores of resampled sentences.
    """
    values = np.asarray(by_sentence, float)
    values = values if values.ndim == 2 else values[:, None]
    is_scored, subsamples = ~np.isnan(values).all(axis=1), sample.subsamples
    score, low, high, error = np.full((4, len(subsamples), values.shape[1]), np.nan)
    n_used = []
    for index, subsample in enumerate(subsamples):
        rows = np.array([row for row in subsample.rows if is_scored[row]], np.intp)
        n_used.append(len(rows))
        if len(rows):
            shares = _weightings(len(rows))
            score[index], resampled = np.vsplit(
                combine(rows, shares) if combine else shares @ values[rows], [1]
            )
            if len(resampled):
                low[index], high[index] = np.quantile(resampled, [0.025, 0.975], axis=0)
                error[index] = resampled.std(axis=0, ddof=1)
    of_subsamples = Scores.of(
        score,
        compound=[subsample.compound.name for subsample in subsamples],
        group_name=[subsample.group_name for subsample in subsamples],
        n_sequences=[subsample.size for subsample in subsamples],
        low=low,
        high=high,
        standard_error=error,
        n_used=n_used,
    )
    of_sentences = Scores.of(
        values,
        compound=[sequence.compound for sequence in sample.all_sequences],
        sequence=[sequence.id for sequence in sample.all_sequences],
    )
    return Scores.joined([of_subsamples, of_sentences])


@lru_cache(maxsize=8)
def _weightings(n: int) -> Floats:
    """Return equal shares for n sentences, followed by the shares of each resample."""
    shares = np.full((1, n), 1 / n)
    if n == 1:
        return shares
    # A generator of its own, or the interval would depend on the compounds before this one. Drawing one
    # sentence fewer makes up for the bootstrap's too small variance, which matters with few sentences.
    return np.vstack([shares, np.random.default_rng(0).multinomial(n - 1, shares[0], _RESAMPLES) / (n - 1)])
