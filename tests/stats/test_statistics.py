"""Ranks, the bootstrap and held-out selection, against SciPy and against brute force."""

import shutil
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from synthetic import load_random, write_inputs

import ncdb
from ncdb.grid.analysis.held_out import choose
from ncdb.grid.analysis.score_matrix import ScoreMatrix
from ncdb.grid.analysis.settings import Setting
from ncdb.stats.agreement import agreement
from ncdb.stats.bootstrap import differences, interval, paired_tests
from ncdb.stats.corrections import holm
from ncdb.stats.folds import N_FOLDS, held_out_halves
from ncdb.stats.ranks import spearman
from ncdb.warehouse import Warehouse

PLANTED = "1-1 avg 3 10 head-cont token"

with_ties_and_gaps = st.sampled_from([np.nan, -1.5, 0.0, 0.25, 1.0, 2.0, 7.0])


def scipy_rho(first, second):
    both = ~np.isnan(first) & ~np.isnan(second)
    with warnings.catch_warnings(action="ignore"):
        return stats.spearmanr(first[both], second[both]).statistic


def correlated(generator, n_items, *noises):
    truth = generator.normal(size=n_items)
    return truth, *(truth + noise * generator.normal(size=n_items) for noise in noises)


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """Two runs, and ratings that follow one setting of the first. The second lacks ten compounds."""
    folder = tmp_path_factory.mktemp("statistics")
    path = folder / "ncdb.duckdb"
    _, corpus = write_inputs(folder, n_compounds=120, n_sentences=3)
    listed = folder / "list.tsv"
    lines = corpus.read_text().splitlines()
    listed.write_text("compound\n" + "\n".join(sorted({line.split("\t")[0] for line in lines[1:]})))
    load_random(path, listed, corpus, layers=(0, 3), max_sequences=10, run="one")
    with ncdb.connect(path) as connection:
        scores = connection.execute(
            "select compound, score from scores where setting_text(scores) = ?", [PLANTED]
        )
        compounds, values = zip(*sorted(scores.fetchall()), strict=True)
    ratings = stats.zscore(values) + np.random.default_rng(0).normal(0, 0.4, len(values))
    planted = folder / "planted.tsv"
    rows = [f"{compound}\t{rating:.1f}\n" for compound, rating in zip(compounds, ratings, strict=True)]
    planted.write_text("compound\tcompound_rating\n" + "".join(rows))
    other = folder / "other.tsv"
    other.write_text("\n".join(line.replace("The ", "A ") for line in lines[:-30]))
    load_random(path, planted, other, layers=(1, 1), max_sequences=10, run="other")
    load_random(path, planted, corpus, layers=(0, 3), max_sequences=10, run="one")
    return path


@pytest.fixture
def grid(db):
    with Warehouse.open(db) as warehouse:
        yield ScoreMatrix(warehouse, "one")


@given(arrays(float, (4, 9), elements=with_ties_and_gaps), arrays(float, (2, 9), elements=with_ties_and_gaps))
def test_spearman_agrees_with_scipy_given_ties_and_gaps(scores, ratings):
    rho, n_items = spearman(scores, ratings)
    np.testing.assert_allclose(
        rho, [[scipy_rho(row, rated) for row in scores] for rated in ratings], atol=1e-12
    )
    assert (n_items == (~np.isnan(ratings)).astype(int) @ ~np.isnan(scores).T).all()


@given(arrays(int, (3, 8), elements=st.integers(0, 3)))
def test_a_weight_acts_as_that_many_copies(rows):
    scores, ratings, weights = rows.astype(float)
    rho = agreement(scores[None], ratings, np.arange(8), [weights[:, None]])[0, 0, 0]
    np.testing.assert_allclose(rho, scipy_rho(scores.repeat(rows[2]), ratings.repeat(rows[2])), atol=1e-12)


def test_the_interval_agrees_with_scipys_bootstrap():
    ratings, scores = correlated(np.random.default_rng(1), 100, 1.0)

    def rho(first, second, axis):
        return stats.pearsonr(stats.rankdata(first, axis=axis), stats.rankdata(second, axis=axis), axis=axis)[
            0
        ]

    expected = stats.bootstrap((scores, ratings), rho, paired=True, method="percentile", random_state=2)
    assert interval(scores, ratings) == pytest.approx(tuple(expected.confidence_interval), abs=0.015)
    assert np.isnan(interval(scores[:9], ratings[:9])).all()


def test_the_paired_test_keeps_its_level_and_finds_a_real_difference():
    generator = np.random.default_rng(3)
    samples = [correlated(generator, 80, 1.0, 1.0, 5.0) for _ in range(150)]
    equal, worse = zip(
        *(paired_tests(reference, np.array(others), ratings) for ratings, reference, *others in samples),
        strict=True,
    )
    true_error = np.std([test.difference for test in equal])
    assert np.mean([test.standard_error for test in equal]) == pytest.approx(true_error, rel=0.2)
    assert np.mean([test.p_value < 0.05 for test in equal]) < 0.08
    assert np.mean([test.p_value < 0.05 for test in worse]) > 0.9


def test_a_paired_test_uses_only_the_compounds_that_both_score():
    ratings, reference, other = correlated(np.random.default_rng(4), 40, 1.0, 1.0)
    reference[:5] = other[35:] = np.nan
    same, different = paired_tests(reference, np.array([reference, other]), ratings)
    assert (same.difference, same.p_value, same.n_compounds) == (0, 1, 35)
    assert different.n_compounds == 30
    assert different.reference_rho == pytest.approx(scipy_rho(reference[5:35], ratings[5:35]))


def test_the_test_of_runs_allows_for_the_luck_of_choosing():
    generator = np.random.default_rng(7)
    halves = held_out_halves(list(map(str, range(40))), np.zeros(40))[:12]

    def chosen_scores(ratings):
        scores = generator.normal(size=(200, 40))
        return scores[spearman(scores, np.where(halves, np.nan, ratings))[0].argmax(axis=1)]

    tests = [
        differences(chosen_scores(ratings), chosen_scores(ratings), ratings, halves=halves)["rho"]
        for ratings in generator.normal(size=(60, 40))
    ]
    assert np.mean([test.standard_error for test in tests]) > np.std([test.difference for test in tests])


def test_holm_steps_down_and_skips_what_was_not_tested():
    np.testing.assert_allclose(
        holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9])), [0.09, np.nan, 0.04, 0.09, 0.9]
    )


def test_the_halves_never_change_and_hold_only_rated_compounds():
    halves = held_out_halves(list("abcdefg"), np.array([1, 2, 3, np.nan, 4, 5, 6]))
    assert (halves[0::2] ^ halves[1::2] == [1, 1, 1, 0, 1, 1, 1]).all()
    assert (halves.sum(axis=1) == 3).all()
    assert [np.flatnonzero(half).tolist() for half in halves[[0, 2, 98]]] == [[0, 2, 5], [0, 1, 2], [0, 1, 5]]


def test_the_grid_gives_the_stored_correlations_in_any_size_of_part(grid, monkeypatch):
    monkeypatch.setattr("ncdb.grid.analysis.score_matrix._CELLS_PER_READ", 50_000)
    stored = grid.warehouse.records("from ranked_settings where run = 'one'")
    numbers = grid.numbers([Setting.of(row) for row in stored])
    [rho], _ = spearman(grid.scores(numbers), grid.ratings("planted", ["compound"]))
    np.testing.assert_allclose(rho, [row["rho"] for row in stored], atol=1e-12)
    tied = np.diff([row["rho"] for row in stored]) == 0
    assert tied.any()
    assert (np.diff(numbers)[tied] > 0).all()


def test_the_shortlist_chooses_as_brute_force_does(grid):
    [ratings] = grid.ratings("planted", ["compound"])
    noise = np.random.default_rng(5).permutation(ratings)
    noise[:7] = np.nan
    scores = grid.scores(np.arange(grid.n_settings))
    halves = held_out_halves(grid.compounds, noise)
    choices = choose(grid, noise[None])
    assert len(choices) == N_FOLDS
    for choice in choices[::5]:
        unseen = halves[choice.fold]
        assert choice.setting == np.nanargmax(spearman(scores[:, ~unseen], noise[None, ~unseen])[0])
        assert choice.held_out_rho == pytest.approx(scipy_rho(scores[choice.setting, unseen], noise[unseen]))


def test_on_shuffled_ratings_the_held_out_rho_is_near_zero_and_the_best_is_not(grid):
    [ratings] = grid.ratings("planted", ["compound"])
    shuffled = np.random.default_rng(6).permuted(np.tile(ratings, (6, 1)), axis=1)
    best = np.nanmax(spearman(grid.scores(np.arange(grid.n_settings)), shuffled)[0], axis=1)
    assert best.min() > 0.18
    assert abs(np.mean([choice.held_out_rho for choice in choose(grid, shuffled)])) < 0.05


def test_a_real_signal_survives_being_held_out(cli, db):
    [row] = cli("query", "sql/held_out.sql", "--run", "one", "--db", db, "--format", "csv").rows
    assert row["setting"] == PLANTED
    assert 0.8 < float(row["low"]) < float(row["rho"]) < float(row["high"]) < 1
    assert float(row["held_out_rho"]) == pytest.approx(float(row["rho"]), abs=0.02)


def test_the_ablation_tells_drops_from_noise(cli, db):
    rows = cli("query", "sql/ablation.sql", "--run", "one", "--db", db, "--format", "csv").rows
    verdicts = {(row["parameter"], row["value"]): row["beyond_noise"] for row in rows}
    assert verdicts["best", PLANTED] == ""
    assert verdicts["pooling", "sum"] == "False"
    assert verdicts["layers", "3-3"] == verdicts["estimate", "modif-cls"] == "True"


@pytest.mark.parametrize(
    "second", ["layers=3", "one:layers=3-3", "Layers = 3, min-length=3", "3-3 avg 3 10 head-cont token"]
)
def test_compare_tests_two_settings_however_they_are_written(cli, db, grid, second):
    result = cli("compare", "best", second, "--run", "one", "--db", db, "--format", "csv")
    [row] = result.rows
    [scores] = grid.scores(grid.numbers([Setting(3, 3, "avg", 3, 10, "head-cont", "token")]))
    assert (row["first"], row["second"]) == (f"one:{PLANTED}", "one:3-3 avg 3 10 head-cont token")
    assert float(row["second_rho"]) == pytest.approx(
        scipy_rho(scores, *grid.ratings("planted", ["compound"]))
    )
    assert 0 < float(row["low"]) < float(row["difference"]) < float(row["high"])
    assert "chosen on these same compounds" in result.err


def test_compare_tests_runs_held_out_on_the_compounds_that_they_share(cli, db):
    [row] = cli("compare", "one", "other", "--db", db, "--format", "csv").rows
    assert row["n_compounds"] == "110"
    assert float(row["first_rho"]) > 0.8
    assert abs(float(row["second_rho"])) < 0.2
    assert float(row["p_value"]) < 0.001
    [itself] = cli("compare", "other", "other", "--db", db, "--format", "csv").rows
    [stored] = cli("query", "sql/held_out.sql", "--run", "other", "--db", db, "--format", "csv").rows
    assert float(itself["first_rho"]) == pytest.approx(float(stored["held_out_rho"]), abs=1e-6)
    assert float(itself["p_value"]) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["one", "two"], '"two" is neither a run ('),
        (["best", "one:layers=9-12"], "has no layers=9-12. It has spans within 0-3."),
        (["best", "pooling=max"], "has no pooling=max. It has avg, sum."),
        (["one", "other", "--target", "head"], "no correlations with the head ratings"),
        (["one", "other", "--rating-set", "list"], "`ncdb ratings`"),
    ],
)
def test_compare_says_what_it_cannot_compare(cli, db, arguments, message):
    result = cli("compare", *arguments, "--db", db)
    assert result.code == 1
    assert message in result.err


def test_corrected_ratings_replace_the_statistics(cli, db, tmp_path):
    copy = shutil.copy(db, tmp_path)
    few = tmp_path / "few.tsv"
    few.write_text("".join((db.parent / "planted.tsv").read_text().splitlines(keepends=True)[:7]))
    assert cli("ratings", few, "--rating-set", "planted", "--db", copy).code == 0
    [row] = cli("query", "sql/held_out.sql", "--run", "one", "--db", copy, "--format", "csv").rows
    assert row["rho"]
    assert row["low"] == row["held_out_rho"] == ""
    [test] = cli("compare", "one", "other", "--db", copy, "--format", "csv").rows
    assert test["p_value"] == ""
