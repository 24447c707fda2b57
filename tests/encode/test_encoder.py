"""Compares the encoder with transformers' own forward pass, run on one sentence at a time."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import nullcontext
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from tiny import SIZES, passage, save_model, save_tiny

from ncdb import NcdbError
from ncdb.encode import products
from ncdb.encode.devices import Streams, choose_device
from ncdb.encode.encoder import Encoder, plan_batches
from ncdb.encode.models import DEFAULT_MODEL, resolve_model
from ncdb.encode.multilingual import MultilingualEncoder
from ncdb.encode.padded import PaddedForward
from ncdb.encode.subwords import CLS, CONT, HEAD, MODIF
from ncdb.encode.unpadded import UnpaddedForward
from ncdb.grid.load.encoders import start_encoder
from ncdb.workers import Workers

PASSAGES = [
    passage("They all rode the gravy train for years.", "gravy", "train"),
    passage("The market near the flea market closed, " + "and so it stayed " * 5, "flea", "market"),
    passage("Guinea pig owners agree.", "Guinea", "pig"),
    passage("They all rode the gravy train for years and years.", "gravy", "train"),
    passage("A flea market " + "and so on, " * 35, "flea", "market"),
]


@cache
def encoder_of(model, precision="float32"):
    return Encoder(resolve_model(model, precision=precision), "cpu")


def change_config(folder, **changes):
    file = Path(folder, "config.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def plain_pass(tokenizer, model, item, spec):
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
    states = torch.cat(layers[spec.first_layer : spec.last_layer + 1]).numpy()
    means = [states[:, rows].sum(axis=1) / max(len(rows), 1) for rows in roles.values()]
    return np.stack(means), [len(rows) for rows in roles.values()]


def assert_like_a_plain_pass(name, layers=None, model=None):
    encoder = Encoder(spec := resolve_model(name, layers), "cpu")
    vectors = encoder.encode(PASSAGES)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = model or transformers.AutoModel.from_pretrained(name, dtype="float32")
    for index, item in enumerate(PASSAGES):
        means, n_pieces = plain_pass(tokenizer, model.eval(), item, spec)
        np.testing.assert_allclose(vectors.means[index], means, rtol=1e-3, atol=2e-4)
        assert vectors.n_pieces[index].tolist() == n_pieces
    return encoder


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [DEFAULT_MODEL, "distilbert/distilbert-base-uncased", "sentence-transformers/all-MiniLM-L6-v2"]
)
def test_a_published_model_equals_plain_passes(name):
    assert isinstance(assert_like_a_plain_pass(name)._forward, UnpaddedForward)


@pytest.mark.parametrize(
    ("architecture", "options", "path"),
    [
        ("Bert", {}, UnpaddedForward),
        ("Bert", {"layer_norm_eps": 0.1}, UnpaddedForward),
        ("Bert", {"a_note": "unknown, but harmless"}, UnpaddedForward),
        ("Bert", {"is_causal": True}, PaddedForward),
        ("Bert", {"hidden_act": "relu"}, PaddedForward),
        ("DistilBert", {"hidden_dim": 32}, UnpaddedForward),
        ("Roberta", {}, UnpaddedForward),
        ("XLMRoberta", {"pad_token_id": 0}, UnpaddedForward),
        ("Camembert", {}, UnpaddedForward),
        *((name, {}, PaddedForward) for name in ("Albert", "DebertaV2", "Llama", "GPT2", "FNet")),
        ("ConvBert", {"embedding_size": 16}, PaddedForward),
    ],
)
def test_each_architecture_gets_a_path_that_equals_plain_passes(tmp_path, architecture, options, path):
    encoder = assert_like_a_plain_pass(save_tiny(tmp_path, architecture, **options))
    assert isinstance(encoder._forward, path)
    if "is_causal" not in options:
        assert (encoder._forward.max_padding == 0) == (architecture in ("FNet", "ConvBert"))
    assert (encoder.spec.width, encoder.spec.last_layer) == (16, 3)


def test_a_model_whose_sentences_affect_each_other_gets_them_one_by_one(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.nn.LayerNorm, "forward", lambda _, states: states / states.std())
    assert assert_like_a_plain_pass(save_tiny(tmp_path, "Albert"))._forward.max_padding is None


@pytest.mark.parametrize("architecture", ["Bert", "GPT2"])
def test_an_encoder_with_fewer_layers_gives_the_same_vectors_for_them(tmp_path, architecture):
    whole = encoder_of(save_tiny(tmp_path, architecture))
    assert (whole.with_layers(1, 2).encode(PASSAGES).means == whole.encode(PASSAGES).means[:, :, 1:3]).all()


def test_stopping_early_leaves_gpt2s_layers_unnormalised_and_skips_the_rest(tmp_path):
    encoder, blocks_run = assert_like_a_plain_pass(save_tiny(tmp_path, "GPT2"), (1, 2)), []
    for number, block in enumerate(encoder._forward._model.h):
        block.register_forward_hook(lambda *_, number=number: blocks_run.append(number))
    encoder.encode(PASSAGES[:1])
    assert blocks_run == [0, 1]


@pytest.mark.parametrize("kind", ["T5EncoderModel", "T5Model"])
def test_t5s_encoder_loads_with_or_without_its_decoder(tmp_path, kind):
    model = getattr(transformers, kind)(transformers.T5Config(**SIZES, d_ff=32))
    assert_like_a_plain_pass(save_model(tmp_path, model), model=model.encoder)


@pytest.mark.parametrize(
    ("architecture", "text", "vision"),
    [
        ("Gemma3", {}, {"num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 32}),
        (
            "Qwen3_5",
            {"layer_types": ["linear_attention", *["full_attention"] * 2], "linear_key_head_dim": 4},
            {"depth": 1, "num_heads": 2, "out_hidden_size": 16},
        ),
    ],
)
def test_a_multimodal_models_text_part_loads(tmp_path, architecture, text, vision):
    config = getattr(transformers, f"{architecture}Config")(
        text_config=SIZES | {"num_key_value_heads": 1} | text,
        vision_config={"hidden_size": 16, "intermediate_size": 16} | vision,
    )
    assert_like_a_plain_pass(save_model(tmp_path, transformers.AutoModel.from_config(config)))


@pytest.mark.parametrize(
    "config",
    [
        transformers.OPTConfig(**SIZES, word_embed_proj_dim=8, ffn_dim=32),
        transformers.FunnelConfig(
            vocab_size=SIZES["vocab_size"], block_sizes=[2, 1], d_model=16, n_head=2, d_head=8, d_inner=32
        ),
    ],
    ids=["OPT", "Funnel"],
)
def test_layers_of_another_shape_are_refused_and_the_others_load(tmp_path, config):
    model = (transformers.OPTModel if config.model_type == "opt" else transformers.FunnelModel)(config)
    name = save_model(tmp_path, model)
    with pytest.raises(NcdbError, match=r"Layer 3 .* Use --layers 0-2"):
        Encoder(resolve_model(name), "cpu")
    assert_like_a_plain_pass(name, (0, 2))


@pytest.mark.parametrize("form", ["with a head", "bfloat16", "in shards"])
def test_other_forms_of_a_checkpoint(tmp_path, form):
    model = transformers.BertForMaskedLM(transformers.BertConfig(**SIZES))
    options = {"max_shard_size": "20KB"} if form == "in shards" else {}
    name = save_model(tmp_path, model.bfloat16() if form == "bfloat16" else model, **options)
    assert isinstance(assert_like_a_plain_pass(name)._forward, UnpaddedForward)


def test_bfloat16_is_loaded_as_such(tmp_path, monkeypatch):
    name, dtypes = save_tiny(tmp_path, "Llama"), []
    load = transformers.AutoModel.from_pretrained

    def note_dtype(*arguments, **options):
        model, report = load(*arguments, **options)
        dtypes.append(model.dtype)
        return model, report

    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", note_dtype)
    assert Encoder(resolve_model(name, precision="bfloat16"), "cpu")._forward.max_padding > 0
    assert dtypes == [torch.bfloat16]


def test_bert_loads_without_transformers_and_resolves_without_torch(tiny_model):
    script = """
import sys
from ncdb.encode.models import resolve_model
spec = resolve_model(sys.argv[1])
assert "torch" not in sys.modules
from ncdb.encode.encoder import Encoder, Passage
Encoder(spec, "cpu").encode([Passage("a flea market", (2, 6), (7, 13))])
assert "transformers" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, tiny_model], check=True, cwd=Path(__file__).parents[2])


def test_a_folders_revision_follows_its_files(tmp_path):
    before = resolve_model(save_tiny(tmp_path)).revision
    assert resolve_model(str(tmp_path)).revision == before
    assert resolve_model(save_tiny(tmp_path, seed=1)).revision != before


def test_a_models_own_code_is_never_run(tmp_path):
    (tmp_path / "config.json").write_text(
        json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}})
    )
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(NcdbError, match="never runs a model's code"):
        resolve_model(str(tmp_path))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "config.json").unlink(), "can't be loaded"),
        (lambda folder: (folder / "config.json").write_text("[1"), "can't be loaded"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "can't be loaded"),
        (lambda folder: (folder / "model.safetensors").unlink(), "can't be loaded"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no fast tokenizer"),
        (lambda folder: change_config(folder, num_hidden_layers=4), "lacks weights"),
        (lambda folder: change_config(folder, intermediate_size=64), "can't be loaded"),
        (lambda folder: change_config(folder, model_type="resnet"), "can't be loaded|lacks weights"),
        (lambda folder: save_tiny(folder, vocab_size=40), "lacks subword tokens"),
    ],
)
def test_a_damaged_folder_is_explained(tiny_model, tmp_path, damage, message):
    damage(folder := Path(shutil.copytree(tiny_model, tmp_path / "model")))
    with pytest.raises(NcdbError, match=message):
        Encoder(resolve_model(str(folder)), "cpu").encode(PASSAGES)


def test_options_that_a_model_cannot_serve_are_explained(tiny_model, tmp_path):
    with pytest.raises(NcdbError, match="has layers 0-3"):
        resolve_model(tiny_model, layers=(0, 4))
    with pytest.raises(NcdbError, match="Leave out --revision"):
        resolve_model(tiny_model, revision="main")
    with pytest.raises(NcdbError, match="int8 is for"):
        Encoder(resolve_model(save_tiny(tmp_path, "GPT2"), precision="int8"))


@pytest.mark.parametrize("architecture", ["Bert", "Roberta", "Albert"])
def test_a_long_sentence_fills_the_models_positions(tmp_path, architecture):
    encoder = encoder_of(save_tiny(tmp_path, architecture, max_position_embeddings=64))
    vectors = encoder.encode([passage("the " * 99 + "flea market", "flea", "market"), PASSAGES[0]])
    assert vectors.windowed.tolist() == [True, False]
    assert vectors.n_pieces[0].sum() == (61 if architecture == "Roberta" else 63)


@pytest.mark.parametrize("precision", ["int8", "bfloat16"])
def test_lower_precisions_are_close_and_ignore_the_batch(tiny_model, precision):
    exact = encoder_of(tiny_model).encode(PASSAGES).means[:, :, 1:]
    together = encoder_of(tiny_model, precision).encode(PASSAGES).means[:, :, 1:]
    assert 1e-4 < np.linalg.norm(together - exact) / np.linalg.norm(exact) < 0.03
    assert (encoder_of(tiny_model, precision).encode(PASSAGES[:1]).means[0, :, 1:] == together[0]).all()


@pytest.mark.parametrize("roles", [(CLS,), (MODIF, HEAD), ()])
def test_the_roles_that_are_left_out_change_no_other(tiny_model, roles):
    expected = encoder_of(tiny_model).encode(PASSAGES).means[:, :, 1:3]
    expected[:, np.isin(range(4), roles, invert=True)] = 0
    assert (encoder_of(tiny_model).with_layers(1, 2, roles).encode(PASSAGES).means == expected).all()


def test_the_compounds_own_subwords_can_stay_in_float32(tiny_model):
    exact, rounded = encoder_of(tiny_model), encoder_of(tiny_model, "bfloat16")
    mixed, wanted = rounded.with_exact_words(exact), exact.encode(PASSAGES).means
    errors = [np.linalg.norm((one.encode(PASSAGES).means - wanted)[:, :CONT]) for one in (mixed, rounded)]
    assert 0 < errors[0] < 0.8 * errors[1]


@pytest.mark.slow
def test_a_sentence_gets_the_same_bits_in_any_batch_and_on_any_number_of_threads():
    """A change in the last bit of a float32 can flip a rounding, and then shows in the scores."""

    def embedded(passages, n_threads):
        before = torch.get_num_threads()
        torch.set_num_threads(n_threads)
        try:
            alone, in_context = MultilingualEncoder("cpu", "bfloat16").embed(passages[:2], passages)
        finally:
            torch.set_num_threads(before)
        return np.hstack([rows[0] for part in (*alone, *in_context) for rows in part.values()])

    assert (embedded(PASSAGES[:1], 1) == embedded(PASSAGES * 4, 2)).all()


@pytest.mark.parametrize(
    ("architecture", "features", "n_passages", "advice"),
    [
        ("Bert", ["avx_vnni", "avx512_bf16"], 10**8, ["int8"]),
        ("Bert", ["avx_vnni"], 10**4, []),
        ("Bert", ["avx2"], 10**8, []),
        ("GPT2", ["avx_vnni", "avx512_bf16"], 10**8, ["bfloat16"]),
    ],
)
def test_a_long_load_suggests_a_faster_precision(
    tmp_path, monkeypatch, caplog, architecture, features, n_passages, advice
):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(features, True))
    with caplog.at_level("INFO", "ncdb"):
        start_encoder(resolve_model(save_tiny(tmp_path, architecture)), "cpu", Workers(), n_passages)
    assert re.findall(r"--precision (\w+)", caplog.text) == advice


def test_int8_keeps_a_row_with_a_huge_weight_in_float32():
    generator = torch.Generator().manual_seed(0)
    weight, inputs = torch.randn(2, 32, 64, generator=generator)
    weight[5, 0], inputs[:, 0] = 500, 0
    errors = products.int8_product(weight, torch.ones(32))(inputs) - (inputs @ weight.T + 1)
    assert 0.01 < errors.abs().max() < 0.5


def test_without_onednn_float32_works_and_int8_is_refused(tiny_model, monkeypatch):
    def absent(*_):
        raise RuntimeError("Unimplemented")

    monkeypatch.setattr(torch.ops.onednn, "qlinear_prepack", absent)
    monkeypatch.setattr(torch.ops.mkldnn, "_reorder_linear_weight", absent)
    monkeypatch.setattr(products, "_works", products._works.__wrapped__)
    assert_like_a_plain_pass(tiny_model)
    with pytest.raises(NcdbError, match="no int8 matrix product"):
        Encoder(resolve_model(tiny_model, precision="int8"))


@pytest.mark.parametrize("error", [torch.OutOfMemoryError("CUDA out of memory."), MemoryError()])
def test_running_out_of_memory_shrinks_the_batch(tiny_model, monkeypatch, error):
    encoder = Encoder(resolve_model(tiny_model), "cpu")
    expected = encoder.encode(PASSAGES).means
    pool, room = encoder._pool, 1

    def within_room(batch):
        if len(batch) > room:
            raise error
        return pool(batch)

    monkeypatch.setattr(encoder, "_pool", within_room)
    np.testing.assert_allclose(encoder.encode(PASSAGES).means, expected, atol=1e-4)
    assert encoder.batch_subwords < 40
    room = 0
    with pytest.raises(NcdbError, match=r"fit in the cpu's memory. Close other programs"):
        encoder.encode(PASSAGES)


@pytest.mark.parametrize("step", ["to", "forward"])
def test_a_model_that_does_not_fit_is_explained(tmp_path, monkeypatch, step):
    spec = resolve_model(save_tiny(tmp_path, "GPT2"))
    monkeypatch.setattr(transformers.GPT2Model, step, lambda *_, **__: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(NcdbError, match="does not fit in memory"):
        Encoder(spec, "cpu")


def test_an_absent_device_is_refused():
    absent = "mps" if torch.cuda.is_available() else "cuda"
    with pytest.raises(NcdbError, match=f"no {absent} device"):
        choose_device(absent)


def test_a_gpu_without_kernels_falls_back_to_the_cpu(monkeypatch, caplog):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert choose_device("auto").type == "cpu"
    assert "no kernel image" in caplog.text
    with pytest.raises(NcdbError, match="can't compute on the cuda device"):
        choose_device("cuda")


def test_cuda_streams_are_reused_but_not_shared(monkeypatch):
    used = []
    monkeypatch.setattr(torch.cuda, "Stream", object)
    monkeypatch.setattr(torch.cuda, "stream", lambda stream: nullcontext(used.append(stream)))
    streams = Streams(torch.device("cuda"))
    for _ in range(5):
        with streams.borrowed(), streams.borrowed():
            assert used[-1] is not used[-2]
    assert len(set(used)) == 2


@pytest.mark.skipif(choose_device("auto").type == "cpu", reason="there is no GPU")
def test_a_gpu_agrees_with_the_cpu(tiny_model):
    on_gpu = Encoder(resolve_model(tiny_model), "auto").encode(PASSAGES * 200)
    on_cpu = encoder_of(tiny_model).encode(PASSAGES)
    np.testing.assert_allclose(on_gpu.means[-len(PASSAGES) :], on_cpu.means, atol=1e-3)


@given(st.lists(st.integers(1, 60)), st.integers(1, 200))
def test_batches_hold_each_sentence_once_within_the_budget(lengths, budget):
    batches = plan_batches(lengths, budget, 0.3)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        sizes = [lengths[index] for index in batch]
        assert len(batch) == 1 or len(batch) * max(sizes) <= budget
        assert min(sizes) >= 0.7 * max(sizes) - 1e-9
