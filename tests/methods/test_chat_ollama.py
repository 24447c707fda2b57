"""`--method chat`, against a real Ollama with a small model."""

import os
import shutil
import signal
import socket
import subprocess
import time

import pytest
from chat_mock import free_port
from huggingface_hub import snapshot_download

from ncdb.api.demo import SAMPLE_FOLDER

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("ollama"), reason="Ollama is not on the PATH; .ci/run installs it"),
]


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """The address of a server of our own, whose only model is "smol"."""
    home, port = tmp_path_factory.mktemp("ollama"), free_port()
    # Ollama takes real files, and the hub's cache has links.
    model = snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        allow_patterns=["*.json", "model.safetensors"],
        ignore_patterns="*/*",
    )
    shutil.copytree(model, home / "weights")
    # Its threads would wait for each other while other tests have the cores.
    (home / "Modelfile").write_text("FROM ./weights\nPARAMETER num_thread 1\n")
    own = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_MODELS": str(home / "models"), "OLLAMA_NO_CLOUD": "1"}
    setting = {"cwd": home, "env": {"PATH": os.environ["PATH"], "HOME": str(home), **own}}
    with subprocess.Popen(["ollama", "serve"], process_group=0, **setting) as server:
        try:
            while not is_listening(port):
                assert server.poll() is None, "Ollama did not start"
                time.sleep(0.1)
            subprocess.run(["ollama", "create", "smol"], check=True, **setting)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            # The group also has the process that runs the model.
            os.killpg(server.pid, signal.SIGKILL)
    shutil.rmtree(home)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_real_model_scores_with_probabilities_and_joins_the_leaderboard(ollama, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("NCDB_API_KEY", raising=False)
    (tmp_path / "rated.csv").write_text("compound,rating\napple juice,5\nflea market,2\nred herring,0\n")
    chat = ["--method", "chat", "--server", ollama, "--model", "smol", "--format", "csv"]

    corpus = ["--corpus", SAMPLE_FOLDER / "sentences.tsv", "--max-sequences", 2]
    [row] = cli("score", "flea market", *chat, *corpus).rows
    scores = {float(row[f"{target}_score"]) for target in ("compound", "head", "modifier")}
    assert len(scores) == 3
    assert all(0 < score < 5 and score % 1 for score in scores)

    assert cli("ratings", "rated.csv", "--db", "w.duckdb").code == 0
    [row] = cli("methods", *chat, "--no-encode", "--db", "w.duckdb").rows
    assert (row["method"], row["n_compounds"], row["has_seen_ratings"]) == ("chat:smol", "3", "")
    assert "Sending" not in cli("score", "red herring", *chat).err

    assert "not found" in cli("score", "flea market", *chat, "--model", "absent").err
    assert "/v1" in cli("score", "flea market", *chat, "--server", ollama.removesuffix("/v1")).err
