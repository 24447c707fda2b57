"""Real models against a plain forward pass of one sentence at a time."""

import json
from functools import cache

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from ncdb import NcdbError
from ncdb.encode.encoder import Encoder, choose_device, plan_batches
from ncdb.encode.models import DEFAULT_MODEL, load_tokenizer, plan_reading
from ncdb.encode.pieces import CONT, HEAD, MODIF, NO_ROLE, PieceCutter
from ncdb.inputs.records import Passage

XLM_R, GPT_2 = "FacebookAI/xlm-roberta-base", "distilbert/distilgpt2"
MODELS = {
    DEFAULT_MODEL: 12,
    "google-bert/bert-base-cased": 12,
    "google-bert/bert-base-multilingual-cased": 12,
    "distilbert/distilbert-base-uncased": 6,
    "FacebookAI/roberta-base": 12,
    XLM_R: 12,
    GPT_2: 6,
}


def passage(text, modifier, head):
    start = text.index(modifier)
    head_start = text.index(head, start)
    return Passage(text, (start, start + len(modifier)), (head_start, head_start + len(head)))


PASSAGES = [
    passage("They all rode the gravy train for years.", "gravy", "train"),
    passage("The market near the flea market closed, " + "and so it stayed " * 5, "flea", "market"),
    passage("Guinea pig owners agree.", "Guinea", "pig"),
]


@cache
def small_encoder(precision="float32"):
    return Encoder(plan_reading(layers=(0, 2), precision=precision), "cpu")


def plain_pass(tokenizer, model, item):
    encoding = tokenizer(item.text, return_offsets_mapping=True, return_special_tokens_mask=True)
    with torch.no_grad():
        layers = model(torch.tensor([encoding.input_ids]), output_hidden_states=True).hidden_states
    roles = {role: [] for role in ("modif", "head", "cont", "cls")}
    for index, (start, end) in enumerate(encoding.offset_mapping):
        if encoding.special_tokens_mask[index]:
            roles["cls"] += [index] * (encoding.input_ids[index] == tokenizer.cls_token_id)
        elif start < item.modifier[1] and end > item.modifier[0]:
            roles["modif"].append(index)
        else:
            roles["head" if start < item.head[1] and end > item.head[0] else "cont"].append(index)
    states = torch.cat(layers).numpy()
    means = [states[:, rows].sum(axis=1) / max(len(rows), 1) for rows in roles.values()]
    return np.stack(means), [len(rows) for rows in roles.values()]


def assert_like_a_plain_pass(name, layers=None):
    reading = plan_reading(name, layers)
    vectors = Encoder(reading, "cpu").encode(PASSAGES)
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(name),
        transformers.AutoModel.from_pretrained(name),
    )
    for index, item in enumerate(PASSAGES):
        means, n_pieces = plain_pass(tokenizer, model, item)
        expected = means[:, reading.first_layer : reading.last_layer + 1]
        np.testing.assert_allclose(vectors.means[index], expected, rtol=1e-3, atol=2e-4)
        assert vectors.n_pieces[index].tolist() == n_pieces
    return reading


@pytest.mark.parametrize("name", MODELS)
def test_a_batch_equals_plain_passes(name):
    reading = assert_like_a_plain_pass(name)
    assert (reading.last_layer, reading.has_cls) == (MODELS[name], name != GPT_2)


def test_stopping_early_leaves_gpt2s_layers_unnormalised_and_skips_the_rest():
    assert_like_a_plain_pass(GPT_2, (1, 2))
    encoder, blocks_run = Encoder(plan_reading(GPT_2, (1, 2)), "cpu"), []
    for number, block in enumerate(encoder._forward._model.h):
        block.register_forward_hook(lambda *_, number=number: blocks_run.append(number))
    encoder.encode(PASSAGES[:1])
    assert blocks_run == [0, 1]


def save_tiny(folder, config_class, **options):
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config_class(vocab_size=30522, **sizes, **options)).save_pretrained(
        folder
    )
    transformers.AutoTokenizer.from_pretrained(DEFAULT_MODEL).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("architecture", ["Bert", "Albert", "DebertaV2", "Llama"])
def test_a_folder_with_its_own_shape(tmp_path, architecture):
    reading = assert_like_a_plain_pass(
        save_tiny(tmp_path, getattr(transformers, f"{architecture}Config")), (0, 2)
    )
    assert reading.width == 16


def test_a_folders_revision_follows_its_files(tmp_path):
    before = plan_reading(save_tiny(tmp_path, transformers.BertConfig)).revision
    assert plan_reading(str(tmp_path)).revision == before
    assert (
        plan_reading(save_tiny(tmp_path, transformers.BertConfig, initializer_range=0.1)).revision != before
    )


def test_a_models_own_code_is_never_run(tmp_path):
    (tmp_path / "config.json").write_text(
        json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}})
    )
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(NcdbError, match="never runs a model's code"):
        plan_reading(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_unusable_models_are_explained(tmp_path):
    with pytest.raises(NcdbError, match="can't be loaded"):
        plan_reading(str(tmp_path))
    with pytest.raises(NcdbError, match="has layers 0-12"):
        plan_reading(layers=(0, 13))
    save_tiny(tmp_path, transformers.BertConfig)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 4}))
    with pytest.raises(NcdbError, match="lacks weights"):
        Encoder(plan_reading(str(tmp_path)))
    with pytest.raises(NcdbError, match="int8 is for"):
        Encoder(plan_reading(GPT_2, precision="int8"))


@cache
def cutter(name):
    tokenizer = load_tokenizer(name, "main")
    return tokenizer, PieceCutter(tokenizer, 512)


@pytest.mark.parametrize("name", [DEFAULT_MODEL, "FacebookAI/roberta-base", XLM_R, GPT_2])
def test_special_tokens_in_the_text_are_text(name):
    tokenizer, piece_cutter = cutter(name)
    [pieces] = piece_cutter.cut(
        [passage("A [SEP] [MASK] <s> </s> <pad> <|endoftext|> flea market", "flea", "market")]
    )
    assert not set(pieces.ids[pieces.roles == CONT].tolist()) & set(tokenizer.all_special_ids)
    assert tokenizer.decode(pieces.ids[pieces.roles == HEAD]).strip() == "market"


def test_a_lone_word_start_mark_is_context():
    tokenizer, piece_cutter = cutter(XLM_R)
    [pieces] = piece_cutter.cut([passage("um ǎnibus escolar novo", "ǎnibus", "escolar")])
    tokens = np.array(tokenizer.convert_ids_to_tokens(pieces.ids.tolist()))
    assert pieces.roles[tokens == "▁"].tolist() == [CONT]
    assert "".join(tokens[pieces.roles == MODIF]) == "ǎnibus"


@pytest.mark.parametrize(("before", "after"), [(600, 0), (0, 600), (600, 600)])
def test_a_long_sentence_gets_a_window_around_the_compound(before, after):
    long = passage("left " * before + "flea market" + " right" * after, "flea", "market")
    tokenizer, piece_cutter = cutter(DEFAULT_MODEL)
    [pieces] = piece_cutter.cut([long])
    tokens = tokenizer.convert_ids_to_tokens(pieces.ids.tolist())
    assert (len(tokens), tokens[0], tokens[-1], pieces.roles[-1]) == (512, "[CLS]", "[SEP]", NO_ROLE)
    assert tokens.count("left") == 508 * before // (before + after)
    vectors = small_encoder().encode([long, PASSAGES[0]])
    assert vectors.windowed.tolist() == [True, False]
    assert vectors.n_pieces[0].tolist() == [1, 1, 508, 1]


@pytest.mark.parametrize("precision", ["int8", "bfloat16"])
def test_lower_precisions_are_close_and_ignore_the_batch(precision):
    exact = small_encoder().encode(PASSAGES).means[:, :, 1:]
    together = small_encoder(precision).encode(PASSAGES).means[:, :, 1:]
    assert 1e-4 < np.linalg.norm(together - exact) / np.linalg.norm(exact) < 0.1
    alone = small_encoder(precision).encode(PASSAGES[:1]).means[0, :, 1:]
    assert np.linalg.norm(alone - together[0]) < np.linalg.norm(alone - exact[0]) / 2


def test_running_out_of_memory_shrinks_the_batch(monkeypatch):
    encoder = Encoder(small_encoder().reading, "cpu")
    pool, room = encoder._pool, 1

    def within_room(batch):
        if len(batch) > room:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return pool(batch)

    monkeypatch.setattr(encoder, "_pool", within_room)
    np.testing.assert_allclose(
        encoder.encode(PASSAGES).means, small_encoder().encode(PASSAGES).means, atol=1e-4
    )
    assert encoder.batch_pieces < 40
    room = 0
    with pytest.raises(NcdbError, match="does not fit"):
        encoder.encode(PASSAGES)


def test_an_absent_device_is_refused():
    absent = "mps" if torch.cuda.is_available() else "cuda"
    with pytest.raises(NcdbError, match=f"no {absent} device"):
        choose_device(absent)


@pytest.mark.skipif(choose_device("auto").type == "cpu", reason="there is no GPU")
def test_a_gpu_agrees_with_the_cpu():
    on_gpu = Encoder(small_encoder().reading, "auto").encode(PASSAGES * 200)
    np.testing.assert_allclose(on_gpu.means[-3:], small_encoder().encode(PASSAGES).means, atol=1e-3)


@given(st.lists(st.integers(1, 60)), st.integers(1, 200))
def test_batches_hold_each_sentence_once_within_the_budget(lengths, budget):
    batches = plan_batches(lengths, budget, 0.3)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        sizes = [lengths[index] for index in batch]
        assert len(batch) == 1 or len(batch) * max(sizes) <= budget
        assert min(sizes) >= 0.7 * max(sizes) - 1e-9
