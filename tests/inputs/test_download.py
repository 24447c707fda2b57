import socket
import threading
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from ncdb.errors import NcdbError
from ncdb.inputs import en280
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.download import Source, fetch
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings

CONTENT = b"some published data"
SOURCES = [Source(name, len(CONTENT), sha256(CONTENT).hexdigest()) for name in ("a.txt", "b.txt")]


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@contextmanager
def serve(folder, cut_off=()):
    """Yields a loopback server's address, and the paths asked of it."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def copyfile(self, source, reply):
            asked.append(self.path)
            reply.write(source.read(5 if self.path in cut_off else -1))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("content", "cut_off", "message"),
    [
        (CONTENT.upper(), (), "b.txt: its SHA-256 checksum is not the expected"),
        (CONTENT * 100, (), "checksum"),
        (CONTENT, ["/b.txt"], "b.txt: the reply was cut off after 5 of 19 bytes"),
        (None, (), "b.txt: the server answered 404"),
    ],
    ids=["wrong sum", "too long", "cut off", "absent"],
)
def test_a_bad_reply_is_not_kept_and_the_next_try_resumes(tmp_path, content, cut_off, message):
    out = tmp_path / "out"
    (tmp_path / "a.txt").write_bytes(CONTENT)
    if content:
        (tmp_path / "b.txt").write_bytes(content)
    with serve(tmp_path, cut_off) as (address, _), pytest.raises(NcdbError, match=message):
        fetch(SOURCES, address, out)
    assert [path.name for path in out.iterdir()] == ["a.txt"]

    (tmp_path / "b.txt").write_bytes(CONTENT)
    with serve(tmp_path) as (address, asked):
        assert [path.read_bytes() for path in fetch(SOURCES, address, out)] == [CONTENT, CONTENT]
    assert asked == ["/b.txt"]


def test_no_network_is_one_clear_error(cli, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        mirror = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        result = cli("download", "en280", "--out", tmp_path, "--mirror", mirror)
    assert (result.code, list(tmp_path.iterdir())) == (1, [])
    assert "Check the network" in result.err


def test_the_pinned_sums_are_the_published_ones(data):
    published = {tuple(line.split()) for line in (data / "upstream/SHA256SUMS").read_text().splitlines()}
    assert {(source.sha256, source.path) for source in en280.SOURCES} <= published


def test_en280_is_prepared_for_a_load(cli, data, tmp_path):
    with serve(data / "upstream") as (address, _):
        result = cli("download", "en280", "--out", tmp_path, "--mirror", address)
        assert "Cordeiro" in result.out
        assert "45,342 sentences, 10 or more for 271 compounds" in result.out

        ratings = read_ratings([tmp_path / "ratings.tsv"])
        assert ratings.compounds == read_ratings([data / "en280/ratings.tsv"]).compounds
        assert {rating.columns["subset"] for rating in ratings.ratings} == {
            "reddy90",
            "cordeiro90",
            "cordeiro100",
        }
        corpus = find_corpus([tmp_path / "sentences.tsv.gz"])
        sample = sample_corpus(corpus, ratings.compounds, Inputs(max_sequences=1))
        assert sum(sample.n_occurrences.values()) == 45_342

        (tmp_path / "ratings.tsv").write_text("corrected by me")
        assert "there already" in cli("download", "en280", "--out", tmp_path, "--mirror", address).err
        assert (tmp_path / "ratings.tsv").read_text() == "corrected by me"
