"""A load's life: repeating, growing, failing and resuming it, and managing what it stored."""

import os
import shutil
import signal
import subprocess
import sys
import tarfile
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import duckdb
import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from synthetic import RandomWorkers, load_random, write_inputs

import ncdb
from ncdb.grid.load import encoding
from ncdb.grid.load.staging import staging_folder, unfinished_loads
from ncdb.grid.load.summary import summarise
from ncdb.inputs.options import Inputs
from ncdb.warehouse import Warehouse

ONE_LAYER = {"layers": (1, 1)}


def rows(db, query):
    with Warehouse.open(db) as warehouse:
        return warehouse.rows(query)


def results(db, run):
    return [
        rows(db, f"select * exclude (run) from {view} where run = '{run}' order by all")
        for view in ("scores", "correlations", "embeddings")
    ]


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loaded")
    inputs = write_inputs(folder / "study")
    load_random(folder / "w.duckdb", *inputs, run="first", **ONE_LAYER)
    return SimpleNamespace(
        db=folder / "w.duckdb", inputs=inputs, results=results(folder / "w.duckdb", "first")
    )


@pytest.fixture
def db(loaded, tmp_path):
    return Path(shutil.copy(loaded.db, tmp_path))


def test_repeating_a_load_does_nothing(loaded, db):
    before = db.read_bytes()
    outcome = load_random(db, *loaded.inputs, **ONE_LAYER)
    assert (outcome.run, outcome.n_encoded) == ("first", 0)
    assert db.read_bytes() == before


def test_growing_encodes_only_new_sentences_and_never_shrinks(loaded, tmp_path):
    db, small, large = tmp_path / "w.duckdb", RandomWorkers(), RandomWorkers()
    load_random(db, *loaded.inputs, max_sequences=3, workers=small, **ONE_LAYER)
    load_random(db, *loaded.inputs, workers=large, **ONE_LAYER)
    assert small.encoded
    assert len(set(small.encoded + large.encoded)) == len(small.encoded + large.encoded) == 8 * 12
    load_random(db, *loaded.inputs, max_sequences=3, **ONE_LAYER)
    assert results(db, "random") == loaded.results


def test_a_longer_list_encodes_only_the_new_compounds(db, tmp_path):
    outcome = load_random(db, *write_inputs(tmp_path / "more", n_compounds=9), **ONE_LAYER)
    assert (outcome.run, outcome.n_encoded) == ("random", 12)
    assert rows(db, "select run, count(*) from embeddings group by all order by all") == [
        ("first", 384),
        ("random", 432),
    ]


@pytest.mark.parametrize(("change", "part"), [({"model": "other"}, "model"), ({"layers": (0, 1)}, "layers")])
def test_a_taken_name_is_refused(loaded, db, change, part):
    with pytest.raises(ncdb.NcdbError, match=f"differs from it in: {part}. Give another name with --run"):
        load_random(db, *loaded.inputs, run="first", **ONE_LAYER | change)
    assert results(db, "first") == loaded.results


def test_a_taken_name_is_refused_for_another_corpus(loaded, db, tmp_path):
    _, corpus = write_inputs(tmp_path, n_sentences=5)
    with pytest.raises(ncdb.NcdbError, match="differs from it in: corpus"):
        load_random(db, loaded.inputs[0], corpus, run="first", **ONE_LAYER)


def test_corrected_ratings_replace_the_old_without_encoding(tmp_path):
    db, best = tmp_path / "w.duckdb", "select rating_set, rho from best_settings where target = 'head'"
    load_random(db, *write_inputs(tmp_path / "study"), **ONE_LAYER)
    [before] = rows(db, best)
    assert load_random(db, *write_inputs(tmp_path / "study", seed=1), **ONE_LAYER).n_encoded == 0
    [after] = rows(db, best)
    assert after[0] == before[0]
    assert after[1] != before[1]


def test_another_file_of_the_same_name_replaces_nothing(loaded, db, tmp_path):
    ratings, _ = write_inputs(tmp_path / "study", n_compounds=5, seed=1)
    assert load_random(db, ratings, loaded.inputs[1], run="first", **ONE_LAYER).n_encoded == 0
    query = "select distinct rating_set, n_compounds from correlations order by all"
    assert rows(db, query) == [("study", 8), ("study-2", 5)]
    assert rows(db, "select selected_rating_set()") == [("study-2",)]


def test_ratings_command_scores_stored_runs(db, tmp_path, cli):
    ratings, _ = write_inputs(tmp_path, n_compounds=11, seed=2)
    result = cli("ratings", ratings, "--rating-set", "wider", "--db", db)
    assert "on 8 compounds" in result.out
    best = cli("query", "sql/best.sql", "--rating-set", "wider", "--format", "csv", "--db", db).rows
    assert f"rho {float(best[0]['rho']):.3f}" in result.out
    assert rows(db, "select selected_rating_set()") == [("study",)]


def test_other_columns_are_columns(loaded):
    assert rows(loaded.db, "select count(distinct decade) from sequences") == [(3,)]
    assert rows(loaded.db, "select count(*) from ratings where subset = 'part0'") == [(12,)]


def test_odd_text_stays_text_and_gaps_are_named(tmp_path):
    odd = "'); drop table stored_runs; --"
    (tmp_path / "list.txt").write_text("flea market\nguinea pig\nnight owl\n")
    (tmp_path / "c.tsv").write_text(f"sentence\tRun\t{odd}\nA flea market {odd}\t=1+1\tx\nguinea pig\t\t\n")
    db = tmp_path / "it's.duckdb"
    outcome = load_random(db, tmp_path / "list.txt", tmp_path / "c.tsv", run=odd, **ONE_LAYER)
    assert rows(db, f'select run, text, "Run_", "{odd}" from sequences') == [
        (odd, f"A flea market {odd}", "=1+1", "x")
    ]
    assert rows(db, "select count(*) from scores union all select count(*) from correlations") == [
        (152,),
        (0,),
    ]
    with Warehouse.open(db) as warehouse:
        summary = "\n".join(summarise(warehouse, outcome))
    assert "1 of 3 compounds covered" in summary
    assert "no usable sentence for 2 compounds: guinea pig, night owl" in summary
    assert "fewer than 12 sentences for 1 compound: flea market (1)" in summary


def test_sentences_that_are_one_passage_share_its_vectors(tmp_path):
    ratings, corpus = write_inputs(tmp_path, n_compounds=1, n_sentences=2)
    corpus.write_text(corpus.read_text() + "moda heada\tTHE MODA HEADA A\t1990\n")
    db = tmp_path / "w.duckdb"
    with mock.patch("ncdb.api.text.Inputs", partial(Inputs, lowercase=True)):
        assert load_random(db, ratings, corpus, **ONE_LAYER).n_encoded == 2
    query = """
        select score from sequence_scores inner join sequences using (run, compound, sequence)
        where estimate = 'modif-head' and pooling = 'avg' order by position
    """
    first, other, again = rows(db, query)
    assert first == again != other


def test_a_corpus_without_the_compounds_leaves_nothing(loaded, tmp_path):
    (tmp_path / "c.txt").write_text("Nothing of interest is here.\n")
    with pytest.raises(ncdb.NcdbError, match="no usable sentence"):
        load_random(tmp_path / "new" / "w.duckdb", loaded.inputs[0], tmp_path / "c.txt")
    assert not (tmp_path / "new").exists()


def test_a_model_without_cls_has_no_such_estimates(loaded, tmp_path):
    load_random(tmp_path / "w.duckdb", *loaded.inputs, has_cls=False, **ONE_LAYER)
    for view in ("sequence_scores", "scores", "correlations"):
        query = f"select count(distinct estimate), bool_or(estimate like '%cls') from {view}"
        assert rows(tmp_path / "w.duckdb", query) == [(12, False)]


def test_rated_sentences_are_their_own_corpus(tmp_path):
    def write(shift):
        lines = ["ContextID\tCompound\tMod\tHead\tModAvg\tModStd\tHeadAvg\tHeadStd\tContext"]
        for number, word in enumerate(["one", "two", "three", "four", "five", "six", "seven"]):
            rated = f"{(number + shift) % 4}\t0.5\t{number % 5}\t0.5"
            lines.append(f"c{number}\tred flag\tred\tflag\t{rated}\tA red flag, number {word}.")
        (tmp_path / "task.tsv").write_text("\n".join(lines) + "\n")
        return tmp_path / "task.tsv"

    db = tmp_path / "w.duckdb"
    assert load_random(db, write(0), None, max_sequences=2, **ONE_LAYER).n_encoded == 7
    outcome = load_random(db, write(1), None, max_sequences=2, **ONE_LAYER)
    assert (outcome.run, outcome.n_encoded) == ("random", 0)
    setting = "estimate = 'modif-cont' and pooling = 'avg'"
    expected = reference.correlation(
        dict(rows(db, f"select sequence, score from sequence_scores where {setting}")),
        dict(rows(db, "select sequence, rating from ratings where target = 'modifier'")),
    )
    query = f"select rho, n_sentences from sentence_correlations where {setting} and target = 'modifier'"
    assert rows(db, query) == [pytest.approx((expected[0], 7))]


def test_too_small_a_disk_is_refused_before_encoding(loaded, db, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1_000_000))
    workers = RandomWorkers()
    with pytest.raises(ncdb.NcdbError, match=r"needs \d+ MB of disk.*--drop-vectors"):
        load_random(db, *loaded.inputs, model="other", workers=workers)
    assert workers.encoded == []


def test_ctrl_c_keeps_the_work_and_others_can_query_meanwhile(loaded, db, monkeypatch, cli):
    monkeypatch.setattr("ncdb.grid.load.encoding.CHUNK_PASSAGES", 20)
    answers = []
    command = [sys.executable, "-m", "ncdb", "query", "select run from runs", "--format", "csv", "--db", db]

    class Watched(RandomWorkers):
        def start(self, *arguments):
            for_real = super().start(*arguments)

            def encode_chunks(chunks):
                for vectors in for_real(chunks):
                    yield vectors
                    answers.append(subprocess.check_output(command, text=True))

            return encode_chunks

    with pytest.raises(KeyboardInterrupt):
        load_random(db, *loaded.inputs, model="other", workers=Watched(fail_after=2), **ONE_LAYER)
    assert answers == ["run\nfirst\n"] * 2
    assert "1 unfinished load" in cli("runs", "--db", db).err
    assert load_random(db, *loaded.inputs, model="other", **ONE_LAYER).n_encoded == 96 - 40
    assert results(db, "other") == loaded.results
    assert not staging_folder(db).exists()


def test_a_load_interrupted_in_format_2_resumes(loaded, tmp_path):
    """The archive holds the staging folder of this same load, stopped after 40 of its 96 passages."""
    with tarfile.open(Path(__file__).with_name("format-2-staging.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    assert load_random(tmp_path / "a.duckdb", *loaded.inputs, **ONE_LAYER).n_encoded == 96 - 40
    assert results(tmp_path / "a.duckdb", "random") == loaded.results


CRASH = """
import os, pkgutil, resource, signal, sys
from pathlib import Path
from unittest import mock
from synthetic import load_random
from ncdb.grid.load import encoding, sweep

db, ratings, corpus = map(Path, sys.argv[1:4])
(target, _, table), calls, fault = sys.argv[4].partition(" into "), int(sys.argv[5]), sys.argv[6]
real = pkgutil.resolve_name(f"ncdb.{target}")

def fail_later(*arguments, **options):
    global calls
    if (not table or arguments[1] == table) and (calls := calls - 1) < 0:
        if fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    return real(*arguments, **options)

encoding.CHUNK_PASSAGES, sweep.BATCH_BYTES = 20, 3000
with mock.patch(f"ncdb.{target}", fail_later):
    load_random(db, ratings, corpus, model="other", layers=(1, 1))
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
@pytest.mark.parametrize(
    ("target", "calls", "fault", "left_to_encode"),
    [
        ("warehouse.Warehouse.insert into stored_vectors", 2, "kill", 56),
        # Within the sweep's transaction, after it has inserted the cosines.
        ("warehouse.Warehouse.insert into stored_scores", 0, "kill", 0),
        ("grid.analysis.correlating.store_statistics", 0, "kill", 0),
        ("warehouse.Warehouse.insert into stored_vectors", 2, "full disk", 56),
        ("grid.load.publishing.copy_vectors", 0, "full disk", 0),
    ],
)
def test_a_crash_loses_nothing(loaded, db, target, calls, fault, left_to_encode):
    command = [sys.executable, "-c", CRASH, db, *loaded.inputs, target, str(calls), fault]
    # The child process must import this checkout and `synthetic`, as pytest does.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, Path(__file__).parents[1:3]))}
    crash = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert crash.returncode == -signal.SIGKILL if fault == "kill" else "File too large" in crash.stderr
    assert rows(db, "select distinct run from scores union select run from runs") == [("first",)]
    assert results(db, "first") == loaded.results
    assert load_random(db, *loaded.inputs, model="other", **ONE_LAYER).n_encoded == left_to_encode
    assert results(db, "other") == loaded.results


def test_a_load_resumes_after_the_run_whose_vectors_it_shared_is_removed(loaded, db, cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("ncdb.grid.load.publishing.copy_run", mock.Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            load_random(db, *loaded.inputs, run="second", **ONE_LAYER)
    cli("runs", "--remove", "first", "--db", db)
    assert load_random(db, *loaded.inputs, run="second", **ONE_LAYER).n_encoded == 96
    assert results(db, "second") == loaded.results


def test_unfinished_work_can_be_discarded(loaded, db, cli):
    with pytest.raises(KeyboardInterrupt):
        load_random(db, *loaded.inputs, model="other", workers=RandomWorkers(fail_after=0))
    assert len(unfinished_loads(db)) == 1
    assert cli("runs", "--discard-unfinished", "--db", db).code == 0
    assert not staging_folder(db).exists()


def test_dropping_vectors_during_the_load_gives_the_same_scores(loaded, tmp_path, monkeypatch):
    monkeypatch.setattr("ncdb.grid.load.steps.SEQUENCES_BETWEEN_DROPS", 30)
    db = tmp_path / "w.duckdb"
    load_random(db, *loaded.inputs, keep_vectors=False, **ONE_LAYER)
    assert results(db, "random") == [*loaded.results[:2], []]
    assert rows(db, "select count(*) from stored_vectors") == [(0,)]
    assert load_random(db, *loaded.inputs, **ONE_LAYER).n_encoded == 0
    assert load_random(db, *loaded.inputs, keep_vectors=True, **ONE_LAYER).n_encoded == 96
    assert results(db, "random") == loaded.results


@pytest.mark.parametrize(("n_tasks", "n_rounds"), [(1, 4), (6, 2)])
def test_rounds_between_drops_grow_with_the_cluster(loaded, tmp_path, monkeypatch, n_tasks, n_rounds):
    monkeypatch.setattr("ncdb.grid.load.steps.SEQUENCES_BETWEEN_DROPS", 30)
    monkeypatch.setattr(encoding, "CHUNK_PASSAGES", 8)
    workers = RandomWorkers(n_at_once=n_tasks)
    with mock.patch.object(encoding, "encode_missing", wraps=encoding.encode_missing) as encode:
        load_random(tmp_path / "w.duckdb", *loaded.inputs, keep_vectors=False, workers=workers, **ONE_LAYER)
    assert encode.call_count == n_rounds


@pytest.mark.slow
def test_rounded_vectors_are_another_run_of_floats_in_half_the_space(loaded, tmp_path, monkeypatch):
    monkeypatch.setattr("synthetic.WIDTH", 4096)
    sizes, vectors = [], []
    for run in ("exact", "rounded"):
        db = tmp_path / f"{run}.duckdb"
        load_random(db, *loaded.inputs, run=run, round_vectors=run == "rounded", **ONE_LAYER)
        sizes.append(db.stat().st_size)
        vectors.append(np.array(rows(db, "select vector from embeddings order by compound, sequence, role")))
    exact, rounded = vectors
    # DuckDB packs exact floats into 3.5 bytes.
    assert sizes[0] - sizes[1] >= 1.5 * exact.size
    assert 0 < np.abs(rounded - exact).max() < 0.0051
    assert rows(db, "select distinct typeof(vector) from embeddings") == [("FLOAT[]",)]
    with pytest.raises(ncdb.NcdbError, match="differs from it in: round_vectors"):
        load_random(db, *loaded.inputs, run="rounded", **ONE_LAYER)
    assert load_random(db, *loaded.inputs, **ONE_LAYER).n_encoded == 96


@given(st.floats(-12, 12), st.integers(0, 99))
def test_rounding_keeps_vectors_of_any_size_within_half_a_percent(exponent, seed):
    vectors = (np.random.default_rng(seed).normal(size=(3, 64)) * [[0], [1], [10**exponent]]).astype(
        np.float32
    )
    errors = np.linalg.norm(encoding.rounded(vectors) - vectors, axis=1)
    assert (errors <= 0.005 * np.linalg.norm(vectors, axis=1)).all()


def test_dropping_vectors_later_gives_the_space_back(demo_db, tmp_path, cli):
    db = Path(shutil.copy(demo_db, tmp_path))
    with duckdb.connect(db) as connection:
        connection.execute("create table my_notes as select 'kept' as note")
    ablation, size = cli("query", "sql/ablation.sql", "--db", db).out, db.stat().st_size
    assert cli("runs", "--drop-vectors", "demo-model-written", "--db", db).code == 0
    assert size - db.stat().st_size > 0.7 * 480 * 52 * 768 * 4
    assert cli("query", "sql/ablation.sql", "--db", db).out == ablation
    assert (
        cli("query", "sql/relations.sql", "--db", db).out
        == cli("query", "sql/relations.sql", "--db", demo_db).out
    )
    assert rows(db, "from my_notes") == [("kept",)]
    assert "has dropped its vectors" in cli("query", "select count(*) from embeddings", "--db", db).err


def test_removing_a_run_spares_the_vectors_that_another_shares(loaded, db, cli):
    assert load_random(db, *loaded.inputs, run="second", **ONE_LAYER).n_encoded == 0
    assert [row["run"] for row in cli("runs", "--remove", "first", "--format", "csv", "--db", db).rows] == [
        "second"
    ]
    assert results(db, "first") == [[], [], []]
    assert results(db, "second") == loaded.results
    assert 'no run "first"' in cli("runs", "--remove", "first", "--db", db).err
    cli("runs", "--remove", "second", "--db", db)
    assert rows(db, "select count(*) from stored_vectors") == [(0,)]


def test_a_larger_sample_of_the_same_sentences_keeps_the_note_and_needs_no_warning(cli, tmp_path, caplog):
    db, inputs = tmp_path / "w.duckdb", write_inputs(tmp_path, n_compounds=12)
    load_random(db, *inputs, note="It is no evidence.")
    (idea := tmp_path / "idea.sql").write_text("select compound, len(compound) as score from compounds")
    assert cli("methods", "--db", db, "--no-encode", "--add", f"idea={idea}").code == 0
    caplog.clear()
    load_random(db, *inputs, max_sequences=100)
    assert "earlier sample" not in caplog.text
    assert rows(db, "select max_sequences, note from runs") == [(100, "It is no evidence.")]
    result = cli("compare", "idea", "paper", "--db", db)
    assert "It is no evidence." in result.err
    assert "sizes differ" not in result.err
