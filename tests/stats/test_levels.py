"""Seeded simulations of how often each interval misses the truth, and each test rejects a true null.

    pytest tests/stats/test_levels.py -s -q    prints the rates

NCDB_TRIALS=10 runs ten times as many trials.
"""

import os
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from ncdb.evaluation.groups import compare_groups, mean_changes
from ncdb.inputs.records import Subsample
from ncdb.methods.aggregation import aggregate
from ncdb.stats.agreement import MEASURES, agreement
from ncdb.stats.bootstrap import differences, estimates, paired_tests
from ncdb.stats.corrections import holm_against_best, holm_against_best_setting
from ncdb.stats.folds import held_out_halves
from ncdb.stats.ranks import spearman
from ncdb.stats.student import critical_t, two_sided_p


@pytest.fixture
def generator():
    return np.random.default_rng(0)


def trials(n):
    return range(n * int(os.environ.get("NCDB_TRIALS", "1")))


def check(name, errors, at_least=0):
    """Fail if the errors are clearly more than 5%. NaN is a trial that gave no interval or test."""
    errors = np.array(errors, float)
    given = errors[~np.isnan(errors)]
    print(f"\n{name}: {given.mean():.1%} of {len(given)}", end="")
    assert len(given) >= len(errors) / 10
    assert at_least * len(given) <= given.sum() <= stats.binom.ppf(0.995, len(given), 0.05), name


def misses(estimate, truth):
    return np.nan if np.isnan(estimate.low) else not estimate.low <= truth <= estimate.high


def rejects(p):
    return np.nan if np.isnan(p) else p < 0.05


def rated(generator, sizes, n_methods, is_binary=False):
    """Return equally good methods, ratings and owners. Half of each variance is between compounds."""
    owners = np.arange(len(sizes)).repeat(sizes)
    of_compounds = generator.normal(size=(n_methods + 1, len(sizes)))[:, owners]
    truth, *noise = of_compounds + generator.normal(size=of_compounds.shape)
    return truth + np.array(noise), (truth > 0) * 1.0 if is_binary else truth, owners


def true_measures(generator, sizes, is_binary=False):
    scores, ratings, owners = rated(generator, sizes, 1, is_binary)
    return agreement(scores, ratings, owners, [np.ones((len(sizes), 1))])[0, :, 0]


@pytest.mark.parametrize("freedom", [1, 1.3, 2, 9, 279, 20_000])
def test_students_t_is_scipys(freedom):
    t = np.array([0, -0.5, 2, 6, 12])
    np.testing.assert_allclose(two_sided_p(t, freedom), 2 * stats.t.sf(abs(t), freedom), rtol=1e-5)
    assert critical_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom))


def sample_of(n_compounds, size):
    """As much of a sample as `aggregate` reads, for compounds with equally many sentences."""
    rows = np.arange(n_compounds * size).reshape(-1, size).tolist()
    return SimpleNamespace(
        subsamples=[Subsample(SimpleNamespace(name="flea market"), None, size, size, own) for own in rows],
        all_sequences=[SimpleNamespace(compound="flea market", id="0")] * (n_compounds * size),
    )


@pytest.mark.parametrize("size", [2, 3, 10])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_scores_interval(generator, size, is_weighted):
    n = len(trials(1500))
    values, weights = generator.normal(size=(n * size, 1)), generator.uniform(0.5, 1, n * size)

    def weighted(rows, shares):
        return shares * weights[rows] @ values[rows] / (shares @ weights[rows, None])

    scores = aggregate(sample_of(n, size), values, weighted if is_weighted else None, np.tanh).table[:n]
    low, high = scores["low"].to_numpy(), scores["high"].to_numpy()
    check(f"score, {size} sentences, {'weighted' if is_weighted else 'mean'}", (low > 0) | (high < 0), 0.03)
    assert -1 <= low.min() < high.max() <= 1


def test_one_sentence_gets_no_interval():
    row = aggregate(sample_of(1, 1), [2.0]).table.to_pylist()[0]
    assert (row["score"], row["low"], row["high"], row["standard_error"]) == (2, None, None, None)


@pytest.mark.parametrize("is_binary", [False, True])
@pytest.mark.parametrize(("n", "size"), [(10, 1), (40, 1), (10, 2), (10, 3), (10, 10), (10, "1 to 19")])
def test_the_intervals_and_paired_tests_of_each_measure(generator, n, size, is_binary):
    def sizes(n):
        return np.full(n, size) if isinstance(size, int) else generator.integers(1, 20, n)

    truths, missed, rejected = true_measures(generator, sizes(20_000), is_binary), [], []
    for _ in trials(150):
        (first, second), ratings, owners = rated(generator, sizes(n), 2, is_binary)
        missed.append([*map(misses, estimates(first, ratings, owners).values(), truths)])
        rejected.append(
            [rejects(test.p_value) for test in differences(first, second, ratings, owners).values()]
        )
    for index in np.flatnonzero(~np.isnan(truths)):
        name = f"{MEASURES[index]}, {n} compounds, {size} item(s) each, {'binary' if is_binary else 'graded'}"
        check(f"interval of {name}", np.array(missed)[:, index])
        check(f"paired test of {name}", np.array(rejected)[:, index])


def test_perfect_agreement_on_few_compounds_is_not_certainty():
    assert estimates(np.arange(10.0), np.arange(10.0))["rho"] == pytest.approx((1, 0.383, 1), abs=1e-3)


@pytest.mark.parametrize(("n", "n_methods"), [(10, 5), (60, 5), (60, 10), (60, 20)])
def test_a_leaderboard_of_equally_good_methods(generator, n, n_methods):
    errors = []
    for _ in trials(100):
        methods, ratings, _ = rated(generator, np.ones(n, int), n_methods)
        best, *others = methods[np.argsort(-spearman(methods, ratings[None])[0][0])]
        p_values = np.array([test.p_value for test in paired_tests(best, others, ratings)])
        errors.append((holm_against_best(p_values) < 0.05).any())
    check(f"leaderboard, {n_methods} methods, {n} compounds", errors)


@pytest.mark.parametrize("n", [10, 60])
def test_the_held_out_figure_of_equally_good_settings(generator, n):
    # A tenth of the folds, for speed. Their mean is noisier, which the variance between halvings covers.
    halves = held_out_halves(list(map(str, range(n))), np.zeros(n))[:10]
    truth, errors = true_measures(generator, np.ones(20_000, int))[0], []
    for _ in trials(100):
        (fixed, *settings), ratings, _ = rated(generator, np.ones(n, int), 101)
        first, second = (
            np.where(
                halves,
                grid[np.nan_to_num(spearman(grid, np.where(halves, np.nan, ratings))[0]).argmax(1)],
                np.nan,
            )
            for grid in np.split(np.array(settings), 2)
        )
        tests = paired_tests(first, [fixed, second], ratings)
        errors.append([misses(estimates(first, ratings)["rho"], truth), *(rejects(t.p_value) for t in tests)])
    for name, column in zip(
        ("interval", "against a method", "against a run"), np.array(errors).T, strict=True
    ):
        check(f"held-out rho, {name}, {n} compounds", column)


@pytest.mark.parametrize("n", [10, 100])
def test_the_ablation_of_equally_good_settings(generator, n):
    """The grid has three parameters of eight values, and a change is to one of them."""
    places, errors = np.indices((8, 8, 8)).reshape(3, -1).T, []
    for _ in trials(60):
        settings, ratings, _ = rated(generator, np.ones(n, int), len(places))
        best = spearman(settings, ratings[None])[0].argmax()
        tests = paired_tests(settings[best], settings[(places != places[best]).sum(axis=1) == 1], ratings)
        p_values = holm_against_best_setting(np.array([test.p_value for test in tests]), len(places))
        errors.append((p_values < 0.05).any())
    check(f"ablation, {n} compounds", errors)


def group(generator, n_compounds, size, spread=1):
    return {
        str(number): {
            "compound_score": row.mean(),
            "standard_error": row.std(ddof=1) / size**0.5,
            "n_used": size,
        }
        for number, row in enumerate(generator.normal(0, spread, (n_compounds, size)))
    }


@pytest.mark.parametrize("n", [1, 6])
@pytest.mark.parametrize(
    ("sizes", "spread"),
    [((2, 2), 1), ((2, 10), 1), ((3, 5), 3), ((3, 10), 3), ((3, 100), 1), ((10, 10), 1), ((10, 100), 3)],
)
def test_welchs_tests_between_groups(generator, n, sizes, spread):
    errors = []
    for _ in trials(200):
        table = compare_groups(group(generator, n, sizes[0], spread), group(generator, n, sizes[1]))
        errors.append(min(table["p_value"].to_pylist()[-n:]) < 0.05)
    check(f"Welch's test, {n} compound(s), {sizes} sentences, the first {spread} times as spread", errors)


@pytest.mark.parametrize(("n", "size", "n_groups"), [(2, 2, 2), (10, 3, 2), (6, 10, 5)])
def test_the_paired_tests_of_group_means(generator, n, size, n_groups):
    errors = []
    for _ in trials(200):
        groups = {str(number): group(generator, n, size) for number in range(n_groups)}
        errors.append(min(test["p_value"] for test in mean_changes(groups, list(groups)).values()) < 0.05)
    check(f"group means, {n} compounds, {size} sentences, {n_groups} groups", errors, 0.02)
