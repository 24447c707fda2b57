"""The paper's analyses as views, against the same sums done in Python."""

import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import duckdb
import numpy as np
import pytest
from scipy import stats
from synthetic import letters, load_random, write_inputs

from ncdb.cli.main import main
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

READY = "ablation bands best checks errors held_out layers parameters resamples splits subset"
SETTING = "0-1 sum 3 12 comb-cont type"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analyses")
    ratings, corpus = write_inputs(folder, n_compounds=25, n_sentences=13)
    # The last compound becomes a rare one.
    corpus.write_text("".join(corpus.read_text().splitlines(keepends=True)[:-9]))
    load_random(folder / "ncdb.duckdb", ratings, corpus, layers=(0, 1))
    with Warehouse.writing(folder / "ncdb.duckdb") as warehouse:
        warehouse.execute(
            "update stored_pieces set modifier_pieces = 1, head_pieces = 1 + (compound < 'modbb')::int"
        )
    table = folder / "heads.csv"
    table.write_text(
        "head,frequency,ambiguity\n" + "".join(f"head{letters(n)},{100 - n},{n // 10}\n" for n in range(25))
    )
    assert main(["properties", "--table", str(table), "--db", str(folder / "ncdb.duckdb")]) == 0
    return folder / "ncdb.duckdb"


@pytest.fixture(scope="module")
def query(db):
    with Warehouse.open(db) as warehouse:
        yield warehouse.records


def rho_over(query, compounds):
    rows = query(
        """
        select score, rating from scores inner join ratings using (compound)
        where setting_text(scores) = ? and target = 'head' and list_contains(?, compound)
        """,
        SETTING,
        compounds,
    )
    return stats.spearmanr([list(row.values()) for row in rows]).statistic


def test_parameter_summary_counts_a_composite_under_its_third_embedding(query):
    groups = defaultdict(list)
    for row in query("from correlations where target = 'head' and rho is not null"):
        keys = [
            (name, str(row[name]))
            for name in ("pooling", "min_length", "n_sequences", "estimate", "aggregation")
        ]
        keys += [
            ("embedding", word) for word in row["estimate"].split("-") if word not in ("add", "mult", "comb")
        ]
        first, last = row["first_layer"], row["last_layer"]
        for key in [
            *keys,
            ("all", "all"),
            ("layers", f"{first}-{last}"),
            ("n_layers", str(last - first + 1)),
        ]:
            groups[key].append(row["rho"])
    summary = query("from parameter_summary where target = 'head'")
    assert {(row["parameter"], row["value"]) for row in summary} == groups.keys()
    for row in summary:
        rhos = groups[row["parameter"], row["value"]]
        assert [row["min_rho"], *row["quartiles"], row["max_rho"]] == pytest.approx(
            np.quantile(rhos, np.linspace(0, 1, 5))
        )
        assert row["mean_rho"] == pytest.approx(np.mean(rhos))
    for row in query("from layer_summary where target = 'head'"):
        assert row["mean_rho"] == pytest.approx(
            np.mean(groups["layers", f"{row['first_layer']}-{row['last_layer']}"])
        )


def test_best_lists_both_ends_beside_the_papers(query):
    rows = [row for row in query(read_sql("best")) if row["target"] == "compound"]
    rhos = [
        row["rho"]
        for row in query("from correlations where min_length = 3 and target = 'compound' order by rho desc")
    ]
    assert [row["rho"] for row in rows] == rhos[:5] + rhos[-5:]
    assert (rows[0]["paper_rho"], rows[-1]["paper_rho"]) == (0.706, -0.649)


def test_bands_are_equal_fifths_with_ties_in_alphabetical_order(query):
    bands = query(
        "select band, list(compound order by compound) as names from splits "
        "where feature = 'ambiguity' group by band"
    )
    ordered = [f"mod{word} head{word}" for _, word in sorted((n // 10, letters(n)) for n in range(25))]
    assert {row["band"]: row["names"] for row in bands} == {
        "low": ordered[:5],
        "mid": ordered[10:15],
        "high": ordered[20:],
    }
    [low] = query("from split_sizes where feature = 'frequency' and band = 'low'")
    assert (low["mean"], low["std"], low["example"]) == (78, pytest.approx(2.5**0.5), "modcc headcc")


def test_stored_band_correlations_equal_the_subset_macro(query):
    rows = query(
        """
        with band as (from splits where feature = 'frequency' and band = 'high')
        select stored.rho as stored, computed.rho as computed, stored.n_compounds
        from split_correlations as stored
        inner join subset_correlations('band') as computed
            on setting_text(stored) = setting_text(computed) and stored.target = computed.target
        where feature = 'frequency' and band = 'high'
        """
    )
    assert len(rows) == len(query("from correlations"))
    assert [row["stored"] for row in rows] == pytest.approx([row["computed"] for row in rows])
    assert {row["n_compounds"] for row in rows} == {5}


def test_the_subset_macro_takes_a_column_of_the_ratings(query, cli, db):
    [row] = query(
        """
        with part as (from ratings where subset = 'part1')
        from subset_correlations('part') as correlated where setting_text(correlated) = ? and target = 'head'
        """,
        SETTING,
    )
    assert row["rho"] == pytest.approx(
        rho_over(query, [f"mod{letters(n)} head{letters(n)}" for n in range(1, 25, 2)])
    )
    rows = cli("query", "sql/subset.sql", "--param", "value=part1", "--db", db, "--format", "csv").rows
    assert [row["n_compounds"] for row in rows] == ["12"] * 15


def test_side_checks_leave_out_the_right_compounds(query):
    checks = {row["variant"]: row for row in query("from side_checks where target = 'head'")}
    assert checks["without rare"]["n_compounds"] == 24
    assert checks["without split"]["n_compounds"] == 22
    [common] = query(
        """
        with common as (from compounds where compound != 'modce headce')
        select avg(rho) as mean from subset_correlations('common') where target = 'head'
        """
    )
    assert checks["without rare"]["mean_rho"] == pytest.approx(common["mean"])
    assert checks["layers concatenated"]["n_settings"] * 2 == checks["whole grid"]["n_settings"]


def test_resample_summary_picks_its_three_draws_by_their_overall_mean(query):
    rows = query("from resample_correlations as r where target = 'head' order by resample, setting_text(r)")
    rhos = np.array([row["rho"] for row in rows]).reshape(10, -1)
    is_type = np.array([row["aggregation"] == "type" for row in rows[: rhos.shape[1]]])
    overall, means = rhos.mean(axis=1), rhos[:, is_type].mean(axis=1)
    [row] = query("from resample_summary where target = 'head' and value = 'type'")
    picked = [overall.argmin(), abs(overall - overall.mean()).argmin(), overall.argmax()]
    assert [row["lowest_draw"], row["typical_draw"], row["highest_draw"]] == pytest.approx(means[picked])
    assert (row["mean_rho"], row["std"]) == pytest.approx((means.mean(), means.std(ddof=1)))
    assert row["mean_range"] == pytest.approx(np.ptp(rhos[:, is_type], axis=0).mean())


def test_errors_are_differences_of_the_ranks_that_give_the_best_rho(query):
    rows = query("from compound_errors where target = 'head'")
    scores, ratings = (stats.rankdata([row[name] for row in rows]) for name in ("score", "rating"))
    assert [row["rank_error"] for row in rows] == list(scores - ratings)
    assert stats.pearsonr(scores, ratings).statistic == pytest.approx(
        query("from best_settings where target = 'head'")[0]["rho"]
    )


@pytest.mark.parametrize("name", READY.split())
def test_each_ready_file_answers_in_the_stock_shell(db, name):
    shell = shutil.which("duckdb", path=Path(sys.executable).parent) or pytest.skip(
        "duckdb-cli is not installed"
    )
    sql = "set variable value = 'part0';" + read_sql(name)
    done = subprocess.run(
        [shell, "-readonly", "-csv", db], input=sql, capture_output=True, text=True, check=True
    )
    assert len(done.stdout.splitlines()) > 3


def test_the_summaries_replicate_the_papers_layers(data):
    """The views over the independently computed correlations of en280 at 10 sequences."""
    with duckdb.connect() as connection:
        expected = connection.read_csv(data / "expected/correlations-10-all-layers.csv.gz")
        expected.select("*, 'en280' as run, 'en280' as rating_set").create_view("correlations")
        connection.execute(read_sql("stats/views/exact_mean"))
        connection.execute(read_sql("grid/views/analysis/layer_summary"))
        rows = connection.sql(
            "select first_layer, last_layer, mean_rho, max_rho from layer_summary where target = 'compound'"
        )
        spans = {
            (first, last): (round(mean, 3), round(most, 3)) for first, last, mean, most in rows.fetchall()
        }
    assert (spans[1, 1][0], spans[9, 12][1]) == (0.367, 0.250)
