"""`ncdb fit` on ratings of compounds that share their heads, with made-up signals."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from ncdb.inputs.records import Compound, Rating, RatingSet
from ncdb.methods.base import MethodOptions
from ncdb.methods.multilingual.evidence import SIGNALS, states_of
from ncdb.methods.multilingual.fitting import Fitting
from ncdb.methods.multilingual.method import Multilingual, total
from ncdb.methods.multilingual.training import Examples
from ncdb.methods.multilingual.weights import read_weights

# An earlier default's, so that these simulations stay the same when the shipped weights change.
WEIGHTS = replace(read_weights(Path(__file__).parents[1] / "releases/2/method.json"), corrections={})
DIRECTIONS = np.random.default_rng(0).normal(0, (20 * 1152) ** -0.5, (20, 1152))


def made_up(generator, n_heads, n_each):
    """The ratings are the default's scores, with noise and an offset for each head that nothing predicts."""
    heads = np.arange(n_heads).repeat(n_each)
    n = len(heads)
    signals = {
        name: generator.normal(0, signal.spread, n)[heads if name.endswith("_head") else slice(None)]
        for name, signal in SIGNALS.items()
    } | {name: np.zeros(n) for name in ("in_quotes", "as_name", "closed")}
    of_heads, jitter, of_modifiers = generator.normal(size=(3, n, 20)) @ DIRECTIONS
    scores, (offsets, noise) = total(WEIGHTS, signals, "compound"), generator.normal(size=(2, n, 1))
    return Examples(
        [f"mod{number} head{head}" for number, head in enumerate(heads)],
        signals,
        {"head": of_heads[heads] + 0.3 * jitter, "modifier": of_modifiers},
        scores + scores.std(axis=0) * (0.9 * offsets[heads] + 0.6 * noise),
    )


def fitted(examples, hold_out):
    compounds = tuple(Compound(name, *name.split()) for name in examples.compounds)
    ratings = tuple(
        Rating(compound=name, sequence=None, target="compound", rating=rating)
        for name, rating in zip(examples.compounds, examples.ratings[:, 0], strict=True)
    )
    rated = RatingSet(name="mine", compounds=compounds, ratings=ratings)
    fitting = Fitting(Multilingual(MethodOptions(), WEIGHTS), "mine", rated, "mine.csv", hold_out)
    return fitting._learner(examples, "compound")


def loss_on_other_heads(n_heads, n_each, hold_out):
    generator, losses = np.random.default_rng(1), []
    other = made_up(generator, 500, 1)
    default = total(WEIGHTS, other.signals, "compound")[:, 0]
    for _ in range(16):
        correction = fitted(made_up(generator, n_heads, n_each), hold_out).correction()
        added = sum(weight * other.signals[name] for name, weight in correction.added.weights.items())
        scores = correction.slope * default + added + correction.probe(states_of(other.states, "compound"))
        before, after = (spearmanr(side, other.ratings[:, 0]).statistic for side in (default, scores))
        losses.append(before - after)
    return np.mean(losses)


@pytest.mark.parametrize(("n_heads", "n_each"), [(17, 8), (4, 20)])
def test_a_fit_does_not_memorise_heads_unless_its_folds_are_told_to_split_them(n_heads, n_each):
    assert loss_on_other_heads(n_heads, n_each, None) < 0.02
    assert loss_on_other_heads(n_heads, n_each, "compound") > 0.04


@pytest.mark.parametrize("n_heads", [1, 3, 10])
def test_what_holds_for_any_head_is_still_learned(n_heads):
    examples = made_up(np.random.default_rng(2), n_heads, 100 // n_heads)
    examples.ratings[:, 0] = -examples.signals["nearby_modifier"]
    assert spearmanr(fitted(examples, None).held_out_scores(), examples.ratings[:, 0]).statistic > 0.7
