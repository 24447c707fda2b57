"""The default method: its models' vectors, its sums, its languages and its weights."""

import logging
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import ncdb
from ncdb.encode.multilingual import GRANITE, MINILM
from ncdb.inputs.matching.forms import find_sequence
from ncdb.inputs.records import Compound, Sample, Subsample
from ncdb.methods.base import MethodOptions
from ncdb.methods.multilingual.evidence import SIGNALS, load_encoder
from ncdb.methods.multilingual.method import Multilingual
from ncdb.methods.multilingual.weights import SHIPPED, SPELLINGS, shipped_weights
from ncdb.methods.results.explaining import in_words

SAMPLE = Path(ncdb.__file__).parent / "sample"
# Model-written.
GERMAN = [
    "Zum Frühstück gab es Kaffee, Brötchen und Marmelade.",
    "Im Hotel ist das Frühstück im Preis enthalten.",
    "Die Erzieherin holt die Kleinen im Kindergarten zum Basteln zusammen.",
    "Unsere Tochter geht seit dem Herbst in den Kindergarten.",
    "Aus dem reifen Obst presst der Bauer frischen Apfelsaft.",
    "Sie trank ein Glas kalten Apfelsaft mit Sprudel.",
    "Mit dieser Eselsbrücke merken sich Schüler die Regel leichter.",
    "Der Lehrer nannte eine Eselsbrücke für die Vokabeln.",
    "Der Online-Handel wächst schneller als erwartet.",
]
GERMAN_COMPOUNDS = ["Apfel+Saft", "Früh+Stück", "Kinder+Garten", "Esel+s+Brücke"]


def random_signals(seed, n, **fixed):
    generator = np.random.default_rng(seed)
    signals = {name: generator.normal(0, 3 * signal.spread, n) for name, signal in SIGNALS.items()}
    marks = {name: generator.integers(2, size=n) * 1.0 for name in ("in_quotes", "as_name", "closed")}
    return signals | marks | {name: np.array(values, float) for name, values in fixed.items()}


@given(st.integers(0, 1000))
def test_scores_stay_on_the_scale(seed):
    method, signals = Multilingual(MethodOptions()), random_signals(seed, 6)
    shares = np.random.default_rng(seed).dirichlet(np.ones(6), 4)
    for scores in (method.sentence_scores(signals), method.compound_scores(signals, shares)):
        assert ((scores > 0) & (scores < 5)).all()
    assert (method.sentence_scores(signals)[signals["as_name"] == 1, 0] >= 4).all()


@pytest.mark.parametrize("closed", [0, 1])
def test_reasons_name_the_word_and_account_for_a_change_of_score(closed):
    method, compound = Multilingual(MethodOptions()), Compound("{a} b", "{a}", "b")
    usual = shipped_weights().sums["compound"][SPELLINGS[closed]]["compound"].usual
    plain = {name: np.array([usual.get(name, 0)]) for name in SIGNALS} | {"closed": np.array([closed])}
    odd = plain | {"probe_modifier": plain["probe_modifier"] - 2}
    before, after = (method.compound_scores(signals, np.ones((1, 1)))[0, 0] for signals in (plain, odd))
    method.cache.remember(sample := Sample((compound,), {}, {}), method.fingerprint, odd)
    said = in_words(method.reasons(sample, Subsample(compound, None, 1, 1, [0])))
    assert said.startswith(
        f'Less literal because "{{a}}" seems less literal than average ({after - before:+.2f})'
    )


def test_two_signals_that_disagree_give_one_reason():
    method, compound = Multilingual(MethodOptions()), Compound("ab", "a", "b")
    usual = shipped_weights().sums["compound"]["closed"]["compound"].usual
    shifts = {"closed": 1, "apart_granite": -0.5, "apart_minilm": 0.1}
    signals = {name: np.array([usual.get(name, 0) + shifts.get(name, 0)]) for name in SIGNALS}
    method.cache.remember(sample := Sample((compound,), {}, {}), method.fingerprint, signals)
    reasons = method.reasons(sample, Subsample(compound, None, 1, 1, [0]))
    assert [reason for reason in reasons if "apart" in reason] == [SIGNALS["apart_granite"].when_low]


def test_names_count_little_towards_a_compounds_score():
    method, probe = Multilingual(MethodOptions()), [2, 2, 5, 5]

    def score(names, shares):
        signals = random_signals(0, 4, closed=[0] * 4, in_quotes=[0] * 4, as_name=names)
        signals |= {name: np.array(probe, float) for name in ("probe_head", "probe_modifier")}
        return method.compound_scores(signals, np.array([shares]))[0, 0]

    without = score([0] * 4, [0.5, 0.5, 0, 0])
    as_uses, as_names = score([0] * 4, [0.25] * 4), score([0, 0, 1, 1], [0.25] * 4)
    assert abs(as_names - without) < abs(as_uses - without) / 3
    assert score([1] * 4, [0.25] * 4) == pytest.approx(as_uses)


def test_the_shipped_weights_are_small_and_are_written_as_they_are_read():
    assert SHIPPED.stat().st_size < 200_000
    assert shipped_weights().text == SHIPPED.read_text(encoding="utf-8")


@pytest.mark.slow
@torch.no_grad()
def test_vectors_are_those_of_the_models_own_forward_pass():
    from transformers import AutoModel, AutoTokenizer

    def layers(model, text):
        ids = AutoTokenizer.from_pretrained(model)(text, return_tensors="pt").input_ids
        loaded = AutoModel.from_pretrained(model, dtype=torch.float32)
        return [layer[0].numpy() for layer in loaded(ids, output_hidden_states=True).hidden_states]

    def direction(vector):
        return pytest.approx(vector / np.linalg.norm(vector), abs=1e-4)

    passage = find_sequence("so " * 50 + "a red flag for us", Compound("red flag", "red", "flag")).passage
    _, (context, states) = load_encoder("cpu").embed([passage], [passage])
    assert context["granite"][0] == direction(layers(GRANITE, "so " * 31 + "a <mask> for us")[-1][0])
    head = layers(MINILM, "so " * 15 + "a red flag for us")[10][-4]
    assert np.split(states["head"][0], 3)[1] * np.sqrt(3) == direction(head)


@pytest.mark.slow
def test_german_is_scored_in_any_letter_case_and_is_said_to_be_unmeasured(caplog):
    with caplog.at_level(logging.WARNING, "ncdb"):
        table = ncdb.score(GERMAN_COMPOUNDS, sentences=GERMAN, language="de")
    juice, *opaque = table.to_pylist()
    assert all(juice[score] > row[score] for row in opaque for score in ("compound_score", "head_score"))
    assert opaque[1]["modifier_score"] > opaque[1]["head_score"]
    assert "never measured" in juice["scale"]
    assert "never measured" in caplog.text
    lower = ncdb.score([name.lower() for name in GERMAN_COMPOUNDS], sentences=GERMAN, language="de")
    assert lower["head_score"].to_pylist() == pytest.approx(table["head_score"].to_pylist(), abs=1e-4)


@pytest.mark.slow
def test_capitals_mark_no_name_in_german():
    def row(language):
        return ncdb.score("Online-Handel", sentences=GERMAN[-1:], per_sentence=True, language=language)

    assert [row(code)["looks_like_name"][0].as_py() for code in ("de", "nl")] == [False, True]


@pytest.mark.parametrize(
    ("language", "words"), [("pt", None), ("nl", "never measured"), ("sw", "not trained")]
)
def test_the_caveat_depends_on_the_language(language, words):
    caveat = Multilingual(MethodOptions(language)).caveat()
    assert words in caveat if words else caveat is None
