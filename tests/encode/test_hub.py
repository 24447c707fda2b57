"""Loads models by name from a local mock of the hub, which can get new commits, fail or deny access."""

import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants, hf_hub_download
from safetensors.torch import load_file
from synthetic import write_inputs
from tiny import passage, save_tiny

import ncdb
from ncdb import NcdbError
from ncdb.encode import multilingual
from ncdb.encode.encoder import Encoder
from ncdb.encode.models import resolve_model
from ncdb.encode.tokenizer import load_tokenizer

NAME, FIRST, SECOND = "someone/tiny", "1" * 40, "2" * 40


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        hub.requests.append(self.path)
        if hub.failure:
            return self.answer(*hub.failure)
        revision, _, name = self.path.removeprefix(f"/{NAME}/resolve/").partition("/")
        commit = hub.main if revision == "main" else revision
        if commit not in (FIRST, SECOND):
            return self.answer(404, "RevisionNotFound" if "/resolve/" in self.path else "EntryNotFound")
        if not (file := hub.folder / name).is_file():
            return self.answer(*hub.absent)
        body = file.read_bytes()
        return self.answer(200, "", body, {"X-Repo-Commit": commit, "ETag": hashlib.sha256(body).hexdigest()})

    def do_GET(self):
        self.do_HEAD()

    def answer(self, status, error, body=b"", headers=()):
        self.send_response(status)
        for header in {"X-Error-Code": error, "Content-Length": len(body), **dict(headers)}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tiny_model, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.main, server.failure, server.requests = Path(tiny_model), FIRST, None, []
        server.absent = (404, "EntryNotFound")
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def encode(model=NAME):
    load_tokenizer.cache_clear()
    return Encoder(resolve_model(model), "cpu").encode([passage("a Flea market", "Flea", "market")]).means


@pytest.mark.parametrize("architecture", ["Bert", "GPT2"])
def test_a_cached_model_asks_the_hub_nothing(hub, tmp_path, architecture):
    hub.folder = Path(save_tiny(tmp_path / "model", architecture))
    first = encode()
    assert hub.requests
    hub.failure, hub.requests = (502, ""), []
    assert (encode() == first).all()
    assert hub.requests == []


@pytest.mark.parametrize("architecture", ["Bert", "GPT2"])
def test_pickled_weights_start_no_conversion(hub, tmp_path, monkeypatch, architecture):
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    hub.folder = Path(save_tiny(tmp_path / "model", architecture))
    expected = encode(str(hub.folder))
    torch.save(load_file(hub.folder / "model.safetensors"), hub.folder / "pytorch_model.bin")
    (hub.folder / "model.safetensors").unlink()
    conversions = []
    monkeypatch.setattr("transformers.modeling_utils.auto_conversion", lambda *_, **__: conversions.append(1))
    assert encode() == pytest.approx(expected, abs=1e-5)
    hub.failure, hub.requests = (502, ""), []
    assert encode() == pytest.approx(expected, abs=1e-5)
    assert hub.requests == conversions == []
    assert "DISABLE_SAFETENSORS_CONVERSION" not in os.environ


def test_the_default_methods_models_do_not_follow_the_hub(hub, monkeypatch):
    for name, value in {"MINILM": NAME, "GRANITE": NAME, "COMMITS": {NAME: FIRST}}.items():
        monkeypatch.setattr(multilingual, name, value)
    hub.main = SECOND
    multilingual.MultilingualEncoder("cpu")
    assert hub.requests
    assert all(FIRST in request for request in hub.requests)
    hub.failure, hub.requests = (502, ""), []
    multilingual.MultilingualEncoder("cpu")
    assert hub.requests == []


def save_with_tokenizer_options(folder, architecture, **options):
    file = Path(save_tiny(folder, architecture), "tokenizer_config.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | options))
    return folder


@pytest.mark.parametrize("absent", [(404, "EntryNotFound"), (404, ""), (403, "")])
@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        ("Bert", {"do_lower_case": False}),
        ("Electra", {"do_lower_case": False}),
        ("Bert", {"tokenizer_class": "PreTrainedTokenizerFast", "cls_token": "[SEP]"}),
    ],
)
def test_a_cached_vocabulary_gets_its_missing_options(hub, tmp_path, architecture, options, absent):
    hub.folder, hub.absent = save_with_tokenizer_options(tmp_path / "model", architecture, **options), absent
    hf_hub_download(NAME, "tokenizer.json")
    expected = encode(str(hub.folder))
    assert (encode() == expected).all()
    hub.failure, hub.requests = (502, ""), []
    assert (encode() == expected).all()
    assert hub.requests == []


def test_a_cached_vocabulary_is_refused_while_its_options_cannot_be_fetched(hub, monkeypatch):
    for name in ("config.json", "tokenizer.json"):
        hf_hub_download(NAME, name)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(NcdbError, match="needs the network"):
        encode()


@pytest.mark.parametrize("absent", [(404, "EntryNotFound"), (404, "")])
def test_a_model_without_tokenizer_options_is_asked_for_them_once(hub, tmp_path, absent):
    hub.folder, hub.absent = Path(save_tiny(tmp_path / "model")), absent
    (hub.folder / "tokenizer_config.json").unlink()
    first = encode()
    hub.failure, hub.requests = (502, ""), []
    assert (encode() == first).all()
    assert hub.requests == []


def test_only_a_revision_that_is_asked_for_follows_the_hub(hub):
    assert resolve_model(NAME).revision == FIRST
    hub.main = SECOND
    assert resolve_model(NAME).revision == FIRST
    assert resolve_model(NAME, revision="main").revision == SECOND
    assert resolve_model(NAME, revision=FIRST).revision == FIRST
    with pytest.raises(NcdbError, match="no such revision"):
        resolve_model(NAME, revision="v9")


def test_a_load_keeps_its_commit_until_another_is_asked_for(hub, tmp_path):
    def load(**options):
        inputs = write_inputs(tmp_path, n_compounds=2, n_sentences=2)
        [run] = ncdb.load(*inputs, db=tmp_path / "w.duckdb", model=NAME, layers=1, **options).to_pylist()
        return run["run"], run["revision"]

    assert load() == ("tiny", FIRST)
    hub.main = SECOND
    # Another program has updated the cache.
    resolve_model(NAME, revision="main")
    assert load() == ("tiny", FIRST)
    assert load(revision="main") == load() == ("tiny-2", SECOND)
    assert load(run="tiny") == ("tiny", FIRST)


@pytest.mark.parametrize("architecture", ["Bert", "GPT2"])
def test_a_gated_model_says_to_accept_its_terms(hub, tmp_path, architecture):
    hub.folder = Path(save_tiny(tmp_path / "model", architecture))
    hub.failure = (401, "GatedRepo")
    with pytest.raises(NcdbError, match=r"Accept its terms.*hf auth login"):
        resolve_model(NAME)
    hub.failure = None
    spec = resolve_model(NAME)
    hub.failure = (403, "GatedRepo")
    with pytest.raises(NcdbError, match="Accept its terms"):
        Encoder(spec, "cpu")
