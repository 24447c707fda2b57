"""Tests `ncdb find` on model-written sentences."""

import math
import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import chi2_contingency

import ncdb
from ncdb.finding import tokens
from ncdb.inputs.ratings import read_ratings
from ncdb.reporting.output import FORMATS
from ncdb.stats.association import log_likelihood

FRAMES = {
    "en": ["We saw the {} there.", "The {} was gone.", "She wrote about the {}, too.", "Is the {} here?"],
    "de": [
        "Wir sahen {} dort.",
        "Sie schrieb über {} und ging.",
        "Er mag {} sehr.",
        "Ohne {} geht es nicht.",
    ],
    "fr": [
        "Nous avons vu {} hier.",
        "Il parle avec {}, je crois.",
        "Elle pense que {} est ici.",
        "Voici {}.",
    ],
    "pt": ["Nós vimos {} ontem.", "Ele falou sobre {}, creio.", "Ela acha que {} está aqui.", "Eis {}."],
}


def corpus(language, *phrases):
    return pa.table({"sentence": [frame.format(phrase) for phrase in phrases for frame in FRAMES[language]]})


def found(text, language="en", min_count=4, **options):
    rows = ncdb.find(text, language=language, min_count=min_count, **options).to_pylist()
    return {row["compound"]: (row["modifier"], row["head"], row["count"]) for row in rows}


def test_english_forms_are_counted_together_without_names_or_fragments():
    text = corpus(
        "en",
        *("flea market", "flea markets", "flea-market", "red flag", "human rights", "sports car"),
        *("honeymoon", "honeymoons", "carpet", "friendship", "White House", "greenhouse gas emissions"),
    )
    assert found(text) == {
        "flea market": ("flea", "market", 12),
        "red flag": ("red", "flag", 4),
        "human rights": ("human", "rights", 4),
        "sports car": ("sports", "car", 4),
        "honeymoon": ("honey", "moon", 8),
        "greenhouse": ("green", "house", 4),
    }


def test_german_compounds_are_listed_by_their_lemma():
    text = corpus(
        "de", "Kindergärten", "den Kindergarten", "Apfelsaft", "Wissenschaft", "Deutschland", "Vorschläge"
    )
    text = pa.concat_tables([text, corpus("de", "die Vorsitzende", "viele Arbeitslose", "das Wochenende")])
    assert found(text, "de") == {
        "Wochenende": ("Woche", "Ende", 4),
        "Kindergarten": ("Kind", "Garten", 8),
        "Apfelsaft": ("Apfel", "Saft", 4),
    }


ROMANCE = {
    "fr": {
        "carte blanche": (("une carte blanche", "les cartes blanches"), "blanche", "carte"),
        "beau-père": (("son beau-père",), "beau", "père"),
        "pomme de terre": (("une pomme de terre", "les pommes de terre"), "terre", "pomme"),
        "chef d'orchestre": (("le chef d’orchestre",), "orchestre", "chef"),
    },
    "pt": {
        "buraco negro": (("um buraco negro", "os buracos negros"), "negro", "buraco"),
        "alto mar": (("o alto mar",), "alto", "mar"),
        "lua-de-mel": (("uma lua-de-mel",), "mel", "lua"),
    },
}


def romance_corpus(language):
    return corpus(language, *(form for forms, _, _ in ROMANCE[language].values() for form in forms))


@pytest.mark.parametrize("language", ROMANCE)
def test_the_head_is_found_on_either_side(language):
    expected = {name: (*parts, 4 * len(forms)) for name, (forms, *parts) in ROMANCE[language].items()}
    assert found(romance_corpus(language), language) == expected


@pytest.mark.parametrize("output_format", [None, *FORMATS])
def test_every_output_format_can_be_read_back_as_a_list(cli, tmp_path, output_format):
    text = tmp_path / "texte.txt"
    text.write_text("\n".join(romance_corpus("fr")["sentence"].to_pylist()), encoding="utf-8")
    out = tmp_path / f"list.{output_format or 'tsv'}"
    more = ["--format", output_format, "--out", out] if output_format else []
    result = cli("find", "--corpus", text, "--language", "fr", "--min-count", 4, *more)
    if not output_format:
        out.write_text(result.out, encoding="utf-8")
    listed = {compound.name: (compound.modifier, compound.head) for compound in read_ratings([out]).compounds}
    assert listed == {name: tuple(parts) for name, (_, *parts) in ROMANCE["fr"].items()}


@pytest.mark.parametrize(("noun", "verb"), [("NOUN", "VERB"), ("NNS", "VBZ"), ("nn2", "vvz")])
def test_an_annotated_corpus_overrides_the_tagger(tmp_path, noun, verb):
    sentences = [
        *[[("blick", "blick", noun), (form, "wug", noun)] for form in ("wug", "wuggen")],
        *[[("flea", "flea", noun), ("markets", "market", verb)]] * 2,
    ]
    path = tmp_path / "tagged.conllu"
    rows = (
        "".join(
            f"{at}\t{word}\t{lemma}\t_\t{tag}" + "\t_" * 5 + "\n"
            for at, (word, lemma, tag) in enumerate(words, 1)
        )
        for words in sentences
    )
    path.write_text("\n".join(rows), encoding="utf-8")
    assert found(path, min_count=2) == {"blick wug": ("blick", "wug", 2)}


@pytest.mark.parametrize(
    ("text", "more", "advice"),
    [
        ("", [], "holds no words"),
        ("Hei.", ["--language", "fi"], "en, de, es, fr, it, nl, pt"),
    ],
)
def test_an_empty_corpus_or_unsupported_language_gets_advice(cli, tmp_path, text, more, advice):
    (tmp_path / "text.txt").write_text(text)
    result = cli("find", "--corpus", tmp_path / "text.txt", *more)
    assert (result.code, result.out) == (1, "")
    assert advice in result.err


@pytest.mark.parametrize("seed", range(3))
def test_counts_are_right_in_any_order_and_any_batches(monkeypatch, seed):
    rng = random.Random(seed)
    phrases = rng.choices(["flea market", "red flag", "bank account", "honeymoon"], k=30)
    sentences = corpus("en", *phrases)["sentence"].to_pylist()
    whole = ncdb.find(pa.table({"sentence": sentences}), min_count=4)
    assert dict(zip(*whole.select(["compound", "count"]).to_pydict().values(), strict=True)) == Counter(
        phrases * 4
    )
    rng.shuffle(sentences)
    monkeypatch.setattr(tokens, "_BATCH_CHARACTERS", rng.randint(1, 300))
    assert ncdb.find(pa.table({"sentence": sentences}), min_count=4) == whole
    assert ncdb.find(pa.table({"sentence": sentences}), min_count=4, top=2) == whole.slice(0, 2)


@pytest.mark.parametrize(("together", "sign"), [(40, 1), (1, -1)])
def test_log_likelihood_agrees_with_scipy(together, sign):
    table = [[together, 100 - together], [500 - together, 9400 + together]]
    expected = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    [value] = log_likelihood(np.array([together]), np.array([100]), np.array([500]), 10_000)
    assert math.isclose(value, sign * expected)


def test_another_model_can_score_what_is_found(tiny_model):
    table = ncdb.find(corpus("en", "flea market", "red flag"), min_count=4, score=True, model=tiny_model)
    assert set(table["method"].to_pylist()) == {"paper"}
    assert table["compound_score"][0].as_py() < table["compound_score"][1].as_py()
