"""Tokenizers, and the roles of subword tokens. These tests download no model weights."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tiny import passage

from ncdb.encode.models import DEFAULT_MODEL, resolve_model
from ncdb.encode.multilingual import GRANITE, MINILM
from ncdb.encode.subwords import CONT, HEAD, MODIF, NO_ROLE, SubwordSplitter
from ncdb.encode.tokenizer import load_by_transformers, load_tokenizer, read_plain_tokenizer

ROBERTA, XLM_R, GPT_2 = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base", "distilbert/distilgpt2"
FRAGMENTS = [
    "flea",
    " Market",
    "  ",
    "\t\n",
    "Äpfel",
    "e\u0301",
    "ǎ",
    "市场",
    "😀",
    "ﬁ",
    "\xa0",
    "\u200b",
    "'s",
    "▁",
]
SPECIAL = ["[SEP]", " [MASK]", "<s>", "</s>", " <mask>", "<pad>", "<|endoftext|>"]


def tokenizer_of(name):
    return load_tokenizer(name, resolve_model(name).revision)


def tokens_of(tokenizer, ids):
    return np.array(list(map(tokenizer.backend_tokenizer.id_to_token, ids)))


def assert_read_like_transformers(name):
    revision = resolve_model(name).revision
    plain, reference = read_plain_tokenizer(name, revision), load_by_transformers(name, revision)
    assert replace(plain, backend_tokenizer=reference.backend_tokenizer) == reference
    assert_split_alike(plain, reference)


def assert_split_alike(plain, reference):
    @given(st.lists(st.sampled_from(FRAGMENTS + SPECIAL) | st.text(max_size=5), max_size=20).map("".join))
    @example("".join(FRAGMENTS + SPECIAL))
    def splits_alike(text):
        found, expected = (tokenizer.backend_tokenizer.encode(text) for tokenizer in (plain, reference))
        for field in ("ids", "offsets", "special_tokens_mask"):
            assert getattr(found, field) == getattr(expected, field)

    splits_alike()


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        DEFAULT_MODEL,
        "google-bert/bert-base-multilingual-cased",
        "distilbert/distilbert-base-uncased",
        "sentence-transformers/all-MiniLM-L6-v2",
        MINILM,
        ROBERTA,
        XLM_R,
    ],
)
def test_a_published_tokenizer_is_read_as_transformers_reads_it(name):
    assert_read_like_transformers(name)


@pytest.mark.slow
def test_the_default_methods_models_may_share_a_tokenizer():
    minilm, granite = map(tokenizer_of, (MINILM, GRANITE))
    assert minilm.backend_tokenizer.get_vocab() == granite.backend_tokenizer.get_vocab()
    assert_split_alike(minilm, granite)


@pytest.mark.parametrize(
    "options", [{}, {"do_lower_case": False}, {"strip_accents": False, "cls_token": "[PAD]"}]
)
def test_a_tokenizers_options_overrule_its_file(tiny_model, tmp_path, options):
    file = shutil.copytree(tiny_model, tmp_path / "model") / "tokenizer_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | options))
    assert_read_like_transformers(str(file.parent))


@pytest.mark.slow
@pytest.mark.parametrize("name", [DEFAULT_MODEL, ROBERTA, XLM_R, GPT_2])
def test_special_tokens_in_the_text_are_text(name):
    tokenizer = tokenizer_of(name)
    [subwords] = SubwordSplitter(tokenizer, 512).split(
        [passage(f"A {' '.join(SPECIAL)} flea market", "flea", "market")]
    )
    context = tokens_of(tokenizer, subwords.ids[subwords.roles == CONT])
    assert not set(context) & tokenizer.all_special_tokens
    assert tokenizer.backend_tokenizer.decode(subwords.ids[subwords.roles == HEAD]).strip() == "market"
    assert tokenizer.has_cls == (name != GPT_2)


@pytest.mark.slow
def test_a_lone_word_start_mark_is_context():
    tokenizer = tokenizer_of(XLM_R)
    [subwords] = SubwordSplitter(tokenizer, 512).split(
        [passage("um ǎnibus escolar novo", "ǎnibus", "escolar")]
    )
    tokens = tokens_of(tokenizer, subwords.ids)
    assert subwords.roles[tokens == "▁"].tolist() == [CONT]
    assert "".join(tokens[subwords.roles == MODIF]) == "ǎnibus"


@pytest.mark.parametrize("n_words", [600, 1_000_000])
@pytest.mark.parametrize(("before", "after"), [(1, 0), (0, 1), (1, 1)])
def test_a_long_sentence_gets_a_window_around_the_compound(tiny_model, n_words, before, after):
    long = passage("the " * before * n_words + "flea market" + " and" * after * n_words, "flea", "market")
    tokenizer = tokenizer_of(tiny_model)
    splitter = SubwordSplitter(tokenizer, 512)
    assert len(splitter._trim_text(long).text) < 20_000
    [subwords] = splitter.split([long])
    tokens = tokens_of(tokenizer, subwords.ids)
    assert (len(tokens), tokens[0], tokens[-1], subwords.roles[-1]) == (512, "[CLS]", "[SEP]", NO_ROLE)
    assert sum(tokens == "the") == 508 * before // (before + after)
    assert [*tokens[subwords.roles == MODIF], *tokens[subwords.roles == HEAD]] == ["flea", "market"]
    assert subwords.windowed
