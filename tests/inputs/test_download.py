import gzip
import re
import socket
import threading
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

import ncdb
from ncdb.errors import NcdbError
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.uses import find_uses
from ncdb.inputs.options import USUAL_FORMS, Inputs
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import Compound
from ncdb.inputs.sets import SETS, PublicSet
from ncdb.inputs.sets.download import Source, fetch
from ncdb.inputs.tables.reader import read_table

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


@pytest.fixture
def tiny(tmp_path):
    """A set of one compound, whose published files are in tmp_path."""
    for source in SOURCES:
        (tmp_path / source.path).write_bytes(CONTENT)
    return PublicSet(
        name="tiny",
        language="en",
        description="",
        credit="",
        terms="",
        sources=tuple(SOURCES),
        build=lambda *_: [[{"compound": "flea market"}], [{"sentence": "A flea market."}]],
        sentences="corpus",
        version=sha256(b"compound\nflea market\n\0sentence\nA flea market.\n").hexdigest()[:8],
    )


def test_the_function_returns_the_paths_of_each_set(tiny, tmp_path, monkeypatch):
    monkeypatch.setitem(SETS, "tiny", tiny)
    monkeypatch.setitem(SETS, "rated", replace(tiny, name="rated", sentences="rated"))
    with pytest.raises(NcdbError, match="sets is 'tin'"):
        ncdb.download(["tiny", "tin"], out=tmp_path / "out", mirror=tmp_path.as_uri())
    assert not (tmp_path / "out").exists()
    first, second = ncdb.download(
        ["tiny", "rated"], out=tmp_path / "out", mirror=tmp_path.as_uri()
    ).to_pylist()
    assert Path(first["ratings"]).read_text() == "compound\nflea market\n"
    assert first["corpus"] == first["sentences"] == str(tmp_path / "out/tiny/sentences.tsv.gz")
    assert (second["corpus"], Path(second["sentences"]).exists()) == (None, True)


def test_an_intact_set_is_not_built_again_and_a_missing_file_is(tiny, tmp_path, caplog):
    folder = tmp_path / "out"
    assert tiny.fetch(folder, tmp_path.as_uri()).read_text() == "compound\nflea market\n"
    replace(tiny, build=None, sources=None).fetch(folder)

    tiny.corpus(folder).unlink()
    tiny.fetch(folder, (tmp_path / "no mirror").as_uri())
    assert gzip.decompress(tiny.corpus(folder).read_bytes()) == b"sentence\nA flea market.\n"
    assert not caplog.records


@pytest.mark.parametrize("name", ["ratings.tsv", "sentences.tsv.gz"])
@pytest.mark.parametrize("content", [b"corrected by me", gzip.compress(b"cut off")[:-6], b""])
def test_a_different_file_is_kept_and_nothing_is_added(tiny, tmp_path, name, content):
    (folder := tmp_path / "out").mkdir()
    (folder / name).write_bytes(content)
    with pytest.raises(NcdbError, match=f"{name} is there already"):
        tiny.fetch(folder, tmp_path.as_uri())
    assert (folder / name).read_bytes() == content
    assert {path.name for path in folder.iterdir()} == {name, "upstream"}


def test_an_interruption_while_writing_leaves_neither_file(tiny, tmp_path, monkeypatch):
    def write_bytes(path, content, write=Path.write_bytes):
        write(path, content[:5] if path.name == "ratings.tsv" else content)
        if path.name == "ratings.tsv":
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    with pytest.raises(KeyboardInterrupt):
        tiny.fetch(tmp_path / "out", tmp_path.as_uri())
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["upstream"]


def test_sets_share_the_sound_files_of_their_neighbours(tiny, tmp_path):
    with serve(tmp_path) as (address, asked):
        tiny.fetch(tmp_path / "data/tiny", address)
        (tmp_path / "data/tiny/upstream/b.txt").write_text("damaged")
        replace(tiny, name="other").fetch(tmp_path / "data/other", address)
    assert asked == ["/a.txt", "/b.txt", "/b.txt"]


def test_where_the_command_writes(cli, tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(SETS, "tiny", tiny)
    monkeypatch.setitem(SETS, "other", replace(tiny, name="other", credit="By Somebody."))
    for arguments in ["tiny", "tiny tiny --out one", "tiny other --out two"]:
        result = cli("download", *arguments.split(), "--mirror", tmp_path.as_uri())
    assert "By Somebody." in result.out
    written = {path.parent.as_posix() for path in Path().rglob("ratings.tsv")}
    assert written == {"data/tiny", "one", "two/tiny", "two/other"}


@pytest.fixture(scope="module")
def built(data, built_once):
    """The folder of all the sets."""

    def build(folder):
        for name, public in SETS.items():
            public.fetch(folder / name, (data / "upstream").as_uri())

    return built_once("public-sets", build)


@pytest.mark.parametrize(
    ("name", "n_compounds", "n_ratings", "n_sentences", "n_matched", "example"),
    [
        ("en280", 280, 840, 45_342, None, ("flea market", "flea", "market")),
        ("fr180", 180, 540, 540, 535, ("fou rire", "fou", "rire")),
        ("pt180", 180, 540, 11_765, 11_764, ("gatos-pingados", "pingados", "gatos")),
        ("ladec", 8112, 3 * 8112, None, None, ("truelove", "true", "love")),
        ("composigen", 200, 400, None, None, ("ball game", "ball", "game")),
        ("nctti-en", 267, 703, 703, 703, ("double dutch", "double", "dutch")),
        ("nctti-pt", 180, 540, 540, 540, ("puro-sangue", "puro", "sangue")),
        ("semeval22-en", 163, 3327, 3327, 3313, ("big cheese", "big", "cheese")),
        ("semeval22-pt", 73, 1164, 1164, 1162, ("caixa-preta", "preta", "caixa")),
    ],
)
def test_a_set_is_built_as_pinned_and_reads_rightly(
    built, data, caplog, name, n_compounds, n_ratings, n_sentences, n_matched, example
):
    public, folder = SETS[name], built / name
    inputs = Inputs(language=public.language, **USUAL_FORMS)
    ratings = read_ratings([public.fetch(folder, (data / "upstream").as_uri())], inputs)
    assert not caplog.messages
    assert (ratings.name, len(ratings.compounds), len(ratings.ratings)) == (name, n_compounds, n_ratings)
    assert Compound(*example) in ratings.compounds
    assert len(ratings.sentences) == (n_matched if public.sentences == "rated" else 0)
    sentences = folder / "sentences.tsv.gz"
    assert sentences.exists() == bool(n_sentences)
    if n_sentences:
        text = gzip.decompress(sentences.read_bytes()).decode()
        assert (text.count("\n") - 1, "strong>" in text) == (n_sentences, False)
    if n_matched:
        uses = find_uses(find_corpus([sentences], inputs), ratings.compounds, inputs)
        assert sum(bool(use.occurrence) for use in uses) == n_matched


def test_en280_is_what_the_first_release_built(built):
    ratings, sentences = SETS["en280"].files(built / "en280")
    assert sha256(ratings.read_bytes()).hexdigest().startswith("aa7d371975cd0fda")
    assert sha256(gzip.decompress(sentences.read_bytes())).hexdigest().startswith("a66ff9f23b03c286")


@pytest.mark.parametrize("language", ["en", "pt"])
def test_ncttis_sentences_have_their_own_ratings(built, data, language):
    def ratings(file):
        rows = read_table(file, {"compound": [], "sentence": [], "compound_rating": []}).rows
        # The research data may have another tokenisation and other accents.
        return {
            (re.sub("[^bcdfghj-np-tv-z]", "", row.text("sentence")), row.number("compound_rating"))
            for row in rows
        }

    assert ratings(built / f"nctti-{language}/ratings.tsv") == ratings(
        data / f"sentence-ratings/nctti-{language}.tsv"
    )
