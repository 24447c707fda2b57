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
from ncdb.stats.trends import trends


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


def test_a_rare_rating_is_little_evidence_however_common_the_other_is(generator):
    ratings = np.repeat([0.0, 1.0], [5, 500])
    assert estimates(ratings + generator.random(505) / 2, ratings)["auc"].low < 0.6
    [test] = paired_tests(
        generator.random(505), [ratings + generator.normal(size=505)], ratings, measure="auc"
    )
    assert test.p_value == pytest.approx(
        2 * stats.t.sf(abs(test.difference) / test.standard_error, 5), rel=0.1
    )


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


def classified(generator, features, labels, n_seeds):
    """Return two classifiers' scores as [classifier, fold, item], in the folds that `ncdb classify` gives.

    Each learns the difference between the classes' means. The seeds' test parts of 30% overlap, and one
    seed is tested on what the others learn from.
    """
    scores = np.full((len(features), 2 * n_seeds, len(labels)), np.nan)
    for seed in range(n_seeds):
        shuffled = [generator.permutation(np.flatnonzero(labels == label)) for label in (0, 1)]
        tests, (low, high) = zip(*(np.split(own, [round(0.3 * len(own))]) for own in shuffled), strict=True)
        weights, test = features[:, high].mean(axis=1) - features[:, low].mean(axis=1), np.concatenate(tests)
        scores[:, 2 * seed, test] = np.einsum("cif,cf->ci", features[:, test], weights)
    return scores


@pytest.mark.parametrize(
    ("sizes", "n_seeds", "gap"),
    [((15, 135), 1, 0), ((15, 135), 1, 1.5), ((10, 50), 5, 0), ((40, 40), 2, 1.5)],
)
def test_a_classifiers_test_parts_against_equally_good_methods(generator, sizes, n_seeds, gap):
    """The classes lie `gap` apart in one of five features. The truth is the mean AUC over trainings."""
    labels, shift = np.repeat([0.0, 1.0], sizes), np.eye(5)[0] * gap
    weights = shift + generator.normal(size=(50_000, 5)) * sum(1 / (0.7 * size) for size in sizes) ** 0.5
    truth = stats.norm.cdf(weights @ shift / np.linalg.norm(weights, axis=1) / 2**0.5).mean()
    errors = []
    for _ in trials(60):
        noise = generator.normal(size=(2, len(labels), 5))
        first, second = classified(generator, noise + np.outer(labels, shift), labels, n_seeds)
        fixed = noise[0, :, :2].sum(axis=1) + 2 * stats.norm.ppf(truth) * labels
        tests = paired_tests(first, [fixed, second], labels, measure="auc")
        errors.append([misses(estimates(first, labels)["auc"], truth), *(rejects(t.p_value) for t in tests)])
    for name, column in zip(
        ("interval", "against a method", "against a classifier"), np.array(errors).T, strict=True
    ):
        check(f"a classifier's AUC of {truth:.2f}, {name}, {sizes} compounds, {n_seeds} seed(s)", column)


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


def periods(generator, n, n_groups, sizes, by_period=0, missing=0, n_moved=0):
    """Return the arguments of `trends`, for compounds that drift together over unevenly spaced groups.

    A sixth of the uses are outliers, and the spread differs by compound and by group. `by_period` is the
    spread of what a group's sentences share, beside theirs. The first `n_moved` compounds fall by 3.
    """
    places = generator.integers(1, 4, n_groups).cumsum() * 10.0
    counts = generator.choice(sizes, (n, n_groups))
    shape, spread = (n, n_groups, max(sizes)), generator.lognormal(-0.5, 0.4, (n, 1))
    means = generator.normal(3, 1, (n, 1)) + generator.normal(0, 0.5, n_groups).cumsum()
    means += by_period * spread * generator.normal(size=counts.shape)
    means[:n_moved] -= 3 * places / np.ptp(places)
    noise = generator.normal(0, 0.65, shape) + 2 * ((generator.random(shape) < 1 / 6) - 1 / 6)
    noise *= (spread * generator.uniform(0.6, 1.4, counts.shape))[..., None]
    uses = np.ma.array(means[..., None] + noise, mask=np.arange(shape[2]) >= counts[..., None])
    lacks = generator.random(counts.shape) < missing
    lacks[(~lacks).sum(axis=1) < 2] = False
    errors = uses.std(axis=2, ddof=1).filled(np.nan) / counts**0.5
    return places, np.where(lacks, np.nan, uses.mean(axis=2).data), np.where(lacks, np.nan, errors), counts


@pytest.mark.parametrize(
    ("n", "n_groups", "sizes", "more"),
    [
        (2, 4, [10], {}),
        (10, 3, [3, 30], {}),
        (10, 6, [1], {}),
        (10, 6, [1, 2, 3, 30], {"missing": 0.3}),
        (3, 3, [30], {"by_period": 0.5}),
        (10, 3, [30], {"by_period": 0.5}),
        (20, 6, [5, 50], {"by_period": 0.5, "missing": 0.15}),
        (3, 5, [20], {"n_moved": 1}),
        (10, 5, [20], {"n_moved": 3}),
    ],
    ids=str,
)
def test_the_trends_of_steady_compounds(generator, n, n_groups, sizes, more):
    results = [trends(*periods(generator, n, n_groups, sizes, **more)) for _ in trials(100)]
    n_moved, name = more.get("n_moved", 0), f"{n} compounds, {n_groups} groups, {sizes} sentences, {more}"
    check(f"trends, {name}", [(result.p[n_moved:] < 0.05).any() for result in results])
    check(f"a trend's interval, {name}", [not result.low[-1] < 0 < result.high[-1] for result in results])
    if n_moved:
        assert np.mean([result.p[:n_moved] < 0.05 for result in results]) > 0.9


@pytest.mark.parametrize(
    ("n", "n_groups", "limit"), [(10, 3, 0.15), (10, 6, 0.08), (100, 3, 0.15), (100, 4, 0.1)]
)
def test_few_groups_leave_trends_open_to_periods_that_affect_compounds_unequally(
    generator, n, n_groups, limit
):
    draws = (periods(generator, n, n_groups, [30], generator.lognormal(-1, 0.5, (n, 1))) for _ in trials(100))
    rate = np.mean([(trends(*draw).p < 0.05).any() for draw in draws])
    print(f"\ntrends, periods that affect {n} compounds unequally, {n_groups} groups: {rate:.1%}", end="")
    assert rate < limit


def test_two_groups_are_ranked_but_not_tested(generator):
    result = trends(*periods(generator, 10, 2, [30], n_moved=1))
    assert np.isnan([result.low, result.high, result.p]).all()
    assert (result.order()[0], result.beyond[0]) == (0, pytest.approx(-3, abs=0.8))


def test_a_small_but_precise_change_is_not_listed_before_a_large_one():
    scores = np.array([[4, 4.04], [3, 2.2], [2, 2], [1, 1], [5, 5]])
    errors = np.array([0.001, 0.5, 0.001, 0.001, 0.001])[:, None].repeat(2, axis=1)
    assert trends(np.arange(2.0), scores, errors, np.full((5, 2), 1000)).order()[:2].tolist() == [1, 0]


def test_trends_ignore_what_compounds_share_and_the_order_and_units_of_the_data(generator):
    places, scores, errors, sizes = periods(generator, 7, 6, [1, 5, 20], missing=0.2, n_moved=1)
    expected, order = trends(places, scores, errors, sizes), generator.permutation(7)
    shifted = scores + generator.normal(size=6) + generator.normal(size=(7, 1))
    result = trends(places / 7 + 1900, -2 * shifted[order], 2 * errors[order], sizes[order])
    np.testing.assert_allclose(result.beyond, -2 * expected.beyond[order], atol=1e-6)
    np.testing.assert_allclose(result.p, expected.p[order], atol=1e-6)


def test_an_abrupt_change_is_found_among_few_compounds(generator):
    _, scores, errors, sizes = periods(generator, 4, 4, [20])
    scores[0, 2:] -= 3
    assert (trends(np.arange(4.0), scores, errors, sizes).p < 0.05).tolist() == [True, False, False, False]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_groups", [2, 4])
@pytest.mark.parametrize("error", [0, np.nan, 0.1])
def test_scores_that_never_vary_have_no_trend(n_groups, error):
    scores = np.outer([1.1, 2.7, 3.3, 4.9], np.ones(n_groups))
    assert not (
        trends(np.arange(n_groups) * 7.0, scores, np.full_like(scores, error), scores // 1).p < 0.05
    ).any()
