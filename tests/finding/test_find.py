"""Tests `ncdb find` on model-written sentences."""

import errno
import math
import os
import random
import tempfile
from collections import Counter
from operator import contains

import numpy as np
import pyarrow as pa
import pytest
from elsewhere import Elsewhere
from scipy.stats import chi2_contingency

import ncdb
from ncdb.errors import NcdbError
from ncdb.finding import candidates, scratch, vocabulary
from ncdb.finding.closed_compounds import ClosedJudge
from ncdb.finding.judging import Judge
from ncdb.inputs.corpus import blocks
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.options import USUAL_FORMS, CorpusOptions, Matching
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.sources import as_readables
from ncdb.languages import get_language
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


PHRASES = {
    "en": [
        *("flea market", "flea markets", "flea-market", "red flag", "bank account", "White House"),
        *("honeymoon", "honeymoons", "honey moon", "women", "woman", "gas emissions", "website", "web-site"),
    ],
    "de": ["Apfelsaft", "Apfelsäfte", "Apfel-Saft", "Fußball", "Fussball", "Kindergärten", "Deutschland"],
    "fr": [
        "un coup d'œil",
        "un coup d'oeil",
        "les pommes de terre",
        "une pomme de terre",
        "la carte blanche",
    ],
}


@pytest.mark.parametrize(("seed", "language"), list(enumerate(["en", *PHRASES])))
def test_the_list_depends_on_neither_order_nor_blocks_nor_workers(monkeypatch, seed, language):
    rng = random.Random(seed)
    # A compound gets more distinct windows than are kept, and some of them twice.
    phrases = [f"{phrase} {rng.randrange(9)}" for phrase in rng.choices(PHRASES[language], k=60)]
    sentences = corpus(language, *phrases)["sentence"].to_pylist()

    def find(**options):
        text = find_corpus(
            as_readables(pa.table({"sentence": sentences}), "corpus"), CorpusOptions(language=language)
        )
        matching = Matching(language=language, **USUAL_FORMS)
        return candidates.find_compounds(text, 4, matching=matching, workers=Elsewhere(), **options)

    whole = find()
    assert len(whole) >= 3
    rng.shuffle(sentences)
    monkeypatch.setattr(blocks, "BLOCK_SIZE", rng.randint(300, 900))
    for name in ("_CANDIDATES_PER_TASK", "_WORDS_PER_TASK", "_BATCH_ROWS"):
        monkeypatch.setattr(candidates, name, rng.randint(2, 9))
    for name in ("_WORDS_PER_TASK", "_FAMILIES_PER_TASK"):
        monkeypatch.setattr(vocabulary, name, rng.randint(2, 9))
    assert find() == whole
    # The first candidates are then too few, and the others get a pass of their own.
    monkeypatch.setattr(candidates, "_CANDIDATES_PER_COMPOUND", 0)
    monkeypatch.setattr(candidates, "_MIN_LIKELY", 1)
    assert find(top=2) == whole.slice(0, 2)


def test_counts_and_samples_are_added_up_over_blocks(monkeypatch):
    phrases = random.Random(0).choices(["flea market", "red flag", "bank account", "honeymoon"], k=60)
    text = corpus("en", *(f"{phrase} {number}" for number, phrase in enumerate(phrases)))
    samples, judge = [], Judge.verdicts
    monkeypatch.setattr(Judge, "verdicts", lambda self, items: samples.append(items) or judge(self, items))
    monkeypatch.setattr("ncdb.workers.cores.count_cores", lambda: 1)
    found(text)
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 500)
    monkeypatch.setattr(candidates, "_BATCH_ROWS", 7)
    assert {name: count for name, (*_, count) in found(text).items()} == Counter(phrases * 4)
    [whole, in_blocks] = [[candidate[1:] for candidate in items] for items in samples]
    assert in_blocks == whole
    assert max(len(candidate.windows) for candidate in samples[1]) == 20


def test_a_word_is_seen_to_be_written_apart_even_with_a_function_word(monkeypatch):
    seen, judge = {}, ClosedJudge.judge

    def record(self, uses, word, is_also_apart):
        seen[word] = is_also_apart
        return judge(self, uses, word, is_also_apart)

    monkeypatch.setattr(ClosedJudge, "judge", record)
    found(corpus("en", "breakthrough", "break through", "website", "web site", "honeymoon"))
    assert seen == {"breakthrough": True, "website": True, "honeymoon": False}


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EDQUOT])
def test_a_full_disk_gets_advice_and_no_files_are_left(monkeypatch, tmp_path, code):
    def fail(*_):
        [private] = tmp_path.iterdir()
        assert private.stat().st_mode & 0o777 == 0o700
        raise OSError(code, os.strerror(code))

    for name in ("files/spilled.tmp", "lock"):
        (of_killed := tmp_path / ".ncdb-draft-0" / name).parent.mkdir(parents=True, exist_ok=True)
        of_killed.touch()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(scratch.Spool, "append", fail)
    with pytest.raises(NcdbError, match="Set TMPDIR"):
        found(corpus("en", "flea market"))
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_quick_tagger_gives_the_tags_that_hanta_does(language):
    from HanTa.HanoverTagger import HanoverTagger

    tagger, rng = get_language(language).finding.tagger, random.Random(0)
    original = HanoverTagger(tagger.model_file)
    words = " ".join([*FRAMES[language], *PHRASES[language], "'' 1,5 ¶ ж"]).split()
    words += [rng.choice(words) + rng.choice(words).lower() for _ in range(30)]
    for word in words:
        assert tagger.possible_tags(word) == [tag for tag, _ in original.tag_word(word)]
    for size in range(100):
        sentence = rng.sample(words, size % 9)
        assert tagger.tag(sentence) == original.tag_sent(sentence, taglevel=0)
        assert all(map(contains, map(tagger.tags_in_any_context, sentence), tagger.tag(sentence)))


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
