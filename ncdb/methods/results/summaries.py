"""A method's scores of sentences, and of a sample of them with its interval."""

from typing import NamedTuple

import numpy as np

from ncdb.inputs.records import TARGETS
from ncdb.methods.base import Method, Signals
from ncdb.methods.calibration import Calibration
from ncdb.methods.results.reading import is_readable, select
from ncdb.stats.ranks import Floats

_RESAMPLES = 1000


class Summary(NamedTuple):
    """Each array has a value for each target, or NaN."""

    score: Floats
    low: Floats
    high: Floats
    standard_error: Floats
    n_used: int


def sentence_scores(method: Method, signals: Signals) -> Floats:
    """[sentence, target]; NaN where there is nothing to score."""
    readable = is_readable(signals)
    scores = np.full((len(readable), len(TARGETS)), np.nan)
    if readable.any():
        scores[readable] = method.of_sentences(select(signals, readable))
    return scores


def summarise(method: Method, signals: Signals, calibration: Calibration = Calibration()) -> Summary:
    """The interval holds the middle 95% of the scores of resampled sentences."""
    readable, unknown = is_readable(signals), np.full(len(TARGETS), np.nan)
    if not (n := int(readable.sum())):
        return Summary(unknown, unknown, unknown, unknown, 0)
    shares = np.full((1, n), 1 / n)
    if n > 1:
        # A generator of its own, or the interval would depend on the compounds before this one. Drawing
        # one fewer makes up for the bootstrap's too small variance, which matters with few sentences.
        shares = np.vstack(
            [shares, np.random.default_rng(0).multinomial(n - 1, shares[0], _RESAMPLES) / (n - 1)]
        )
    scores = calibration(method.of_compound(select(signals, readable), shares))
    if n == 1:
        return Summary(scores[0], unknown, unknown, unknown, 1)
    low, high = np.quantile(scores[1:], [0.025, 0.975], axis=0)
    return Summary(scores[0], low, high, scores[1:].std(axis=0, ddof=1), n)
