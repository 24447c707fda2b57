"""The signals and weights behind `ncdb score`, and the same methods in a warehouse."""

import gzip
import shutil
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from ncdb.encode.signal_encoder import GAP_MODEL, SENTENCE_MODEL
from ncdb.methods.blend import even_blend, fit_blend
from ncdb.methods.rebuild import build_weights
from ncdb.methods.weights import SHIPPED, read_weights
from synthetic import load_random
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

import ncdb
from ncdb.cli.main import main
from ncdb.inputs.matching.forms import find_sequence
from ncdb.inputs.records import Compound
from ncdb.methods.calibration import fit_calibration
from ncdb.methods.signals import SIGNALS, is_quoted, looks_like_name

SAMPLE = Path(ncdb.__file__).parent / "sample"
RED_FLAG = Compound("red flag", "red", "flag")


def passage(text):
    return find_sequence(text, RED_FLAG).passage


def random_means(seed, n=200):
    return np.random.default_rng(seed).uniform(size=(n, len(SIGNALS)))


def named(means):
    return dict(zip(SIGNALS, means.T, strict=True))


@pytest.fixture(scope="module")
def stored(demo_db, tmp_path_factory):
    db = shutil.copy(demo_db, tmp_path_factory.mktemp("methods"))
    assert main(["methods", "--db", db]) == 0
    return db


@torch.no_grad()
@pytest.mark.slow
def test_vectors_are_those_of_the_models_own_forward_pass():
    encoder = read_weights().load_encoder("cpu")
    vectors = encoder.contexts(
        [passage("Well then, all of us saw that it was a red flag for them.")], {"a": 0.1}
    )
    tokenizer = AutoTokenizer.from_pretrained(GAP_MODEL)
    whole = tokenizer("Well then, all of us saw that it was a [MASK] for them.", return_tensors="pt")
    topic = AutoModel.from_pretrained(SENTENCE_MODEL)(whole.input_ids).last_hidden_state[0].mean(0)
    assert vectors["topic"][0] == pytest.approx((topic / topic.norm()).numpy(), abs=1e-4)

    model = AutoModelForMaskedLM.from_pretrained(GAP_MODEL)
    window = tokenizer("us saw that it was a [MASK] for them.", return_tensors="pt")
    flag = tokenizer.convert_tokens_to_ids("flag")
    logit = model(window.input_ids).logits[0, 7, flag] - model.vocab_projector.bias[flag]
    assert vectors["gap"][0] @ encoder.words(["flag"])["gap"][0] == pytest.approx(logit.item(), abs=1e-3)


@pytest.mark.slow
def test_weights_refuse_a_model_that_has_changed():
    with pytest.raises(ncdb.NcdbError, match="--method paper"):
        replace(read_weights(), models={GAP_MODEL: "another"}).load_encoder("cpu")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('It is a "red flag" now.', True),
        ("It is a ‘red flag,’ he said.", True),
        ("It is a `` red flag '' now .", True),
        ('"Red flag laws are coming."', False),
        ('"It is a red flag," he said.', False),
        ("The pirates' red flag's pole broke.", False),
    ],
)
def test_quotes_count_only_around_the_compound_alone(text, expected):
    assert is_quoted(passage(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They joined the Red Flag exercise.", True),
        ("Red flag warnings went out.", False),
        ("Investors See a Red Flag with the Merger", False),
        ("That is a RED FLAG, people.", False),
    ],
)
def test_headlines_and_shouts_are_no_names(text, expected):
    assert looks_like_name(passage(text)) == expected


def test_fitting_finds_the_signal_that_matters():
    training, held_out = random_means(0), random_means(1)
    blend = fit_blend(named(training), 1 + 3 * training[:, :3])
    assert blend.of_means(named(held_out)) == pytest.approx(1 + 3 * held_out[:, :3], abs=0.25)


def test_even_weights_keep_the_two_words_apart():
    means = random_means(0)
    blend, shifted = even_blend(named(means)), means.copy()
    shifted[:, SIGNALS.index("gap_head")] += 1
    compound, head, modifier = (blend.of_means(named(shifted)) - blend.of_means(named(means))).T
    assert (compound > 0).all()
    assert (head > 0).all()
    assert not modifier.any()


@given(st.integers(0, 1000), st.floats(-50, 50).filter(lambda slope: abs(slope) > 0.1))
def test_calibration_keeps_the_order_and_the_range(seed, slope):
    scores = random_means(seed, 8)[:, :3]
    ratings = slope * scores
    mapped = fit_calibration(scores, ratings, "file")(np.linspace([-5] * 3, [5] * 3))
    assert (np.sign(np.diff(mapped, axis=0)) == np.sign(slope)).all()
    assert ((ratings.min(axis=0) < mapped) & (mapped < ratings.max(axis=0))).all()


@pytest.mark.slow
def test_weights_are_small_and_can_be_rebuilt(tmp_path):
    assert SHIPPED.stat().st_size < 50_000
    lines = (SAMPLE / "ratings.tsv").read_text().splitlines(keepends=True)
    (tmp_path / "ratings.tsv").write_text("".join(lines[::8]))
    (tmp_path / "sentences.tsv.gz").write_bytes(gzip.compress((SAMPLE / "sentences.tsv").read_bytes()))
    build_weights(tmp_path).save(tmp_path / "weights.json")
    weights = read_weights(tmp_path / "weights.json")
    assert weights.models == read_weights().models
    assert weights.was_fitted_on(lines[8].split("\t")[0])
    assert not weights.was_fitted_on(lines[1].split("\t")[0])
    assert (
        np.corrcoef(weights.background.context_centre, read_weights().background.context_centre)[0, 1] > 0.7
    )


@pytest.mark.parametrize("method", ["multilingual", "fitted", "unfitted", "paper"])
def test_sql_gives_the_scores_of_the_command(stored, method):
    compounds = ["flea market", "red herring"]
    by_compound = ncdb.score(compounds, SAMPLE / "sentences.tsv", method=method)
    by_sentence = ncdb.score(
        compounds, SAMPLE / "sentences.tsv", method=method, per_sentence=True
    ).to_pylist()
    # A plain connection: the views need none of ncdb's functions.
    with duckdb.connect(stored, read_only=True) as connection:
        for target in ("compound", "head", "modifier"):
            condition = "where method = ? and target = ? and list_contains(?, compound)"
            values = [method, target, compounds]
            query = f"select score from method_scores {condition} and n_sequences = 12 order by compound"
            scores = [score for (score,) in connection.execute(query, values).fetchall()]
            assert scores == pytest.approx(by_compound[f"{target}_score"].to_pylist(), abs=1e-4)
            query = f"select text, score from method_sequence_scores natural join sequences {condition}"
            expected = {row["sentence"]: row[f"{target}_score"] for row in by_sentence if not row["reason"]}
            assert dict(connection.execute(query, values).fetchall()) == pytest.approx(expected, abs=1e-4)


def test_the_comparison_agrees_with_the_view(cli, stored):
    result = cli("methods", "--db", stored, "--format", "csv")
    with ncdb.connect(stored) as connection:
        query = "select (method, target), rho from method_correlations where n_sequences = 12"
        expected = dict(connection.execute(query).fetchall())
    rhos = {
        (row["method"], row["target"]): float(row["rho"]) for row in result.rows if row["method"] != "grid"
    }
    assert len(rhos) == 12
    assert rhos == pytest.approx(expected, abs=1e-5)
    assert min(rhos.values()) > 0.7
    assert "favours" in result.err


def test_the_report_sets_the_methods_beside_the_papers(cli, stored, tmp_path):
    assert cli("report", "--db", stored, "--out", tmp_path).code == 0
    [page] = tmp_path.rglob("*.html")
    assert "unfitted" in page.read_text(encoding="utf-8")
    assert "fitted: has seen ratings of these compounds" in page.read_text(encoding="utf-8")


@pytest.mark.slow
def test_sql_treats_names_and_quotes_as_the_command_does(cli, tmp_path):
    db, ratings, corpus = tmp_path / "w.duckdb", tmp_path / "list.txt", tmp_path / "news.txt"
    ratings.write_text("red flag\n")
    corpus.write_text('They joined the Red Flag exercise.\nThe bank called it a "red flag" today.\n')
    load_random(db, ratings, corpus)
    assert "no rated compounds" in cli("methods", "--db", db).err
    with ncdb.connect(db) as connection:
        for view, per_sentence in (("method_scores", False), ("method_sequence_scores", True)):
            query = (
                f"select distinct round(score, 5) from {view} "
                "where method = selected_method() and target = 'compound'"
            )
            expected = ncdb.score(ratings, corpus, per_sentence=per_sentence)["compound_score"].to_pylist()
            scores = [score for (score,) in connection.execute(query).fetchall()]
            assert sorted(scores) == pytest.approx(sorted(expected), abs=1e-4)
