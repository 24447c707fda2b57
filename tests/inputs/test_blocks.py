"""A corpus's blocks give its sentences, however small they are, and without its files."""

import gzip
import pickle
import random
from pathlib import Path

import pytest

from ncdb.errors import NcdbError
from ncdb.inputs import text
from ncdb.inputs.corpus import blocks, conllu, files
from ncdb.inputs.corpus.locating import find_corpus

CASES = Path(__file__).parents[1] / "cases"
FILES = ["bnc.xml", "parliament.vert", "missing-blank-line.conllu", "conllu-plus/parseme.cupt"]
FILES += [f"everyday/{name}" for name in ("notes.md", "subtitles/film.srt", "wrapped.txt", "html-cells.csv")]
FILES += ["everyday/addresses.txt", "no-sentence-tags/treetagger.vrt"]


@pytest.mark.parametrize("max_loaded", [1, 10**6])
@pytest.mark.parametrize("name", FILES)
def test_tiny_blocks_of_a_compressed_file_need_no_file(tmp_path, monkeypatch, name, max_loaded):
    expected = list(find_corpus([CASES / name]).sentences())
    path = tmp_path / f"{Path(name).name}.gz"
    path.write_bytes(gzip.compress((CASES / name).read_bytes()))
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 1)
    monkeypatch.setattr(files, "_MAX_LOADED", max_loaded)
    sent = list(map(pickle.dumps, find_corpus([path]).blocks()))
    path.unlink()
    assert [item for block in sent for item in blocks.sentences_of(pickle.loads(block))] == expected
    assert len(sent) > 1 or name not in ("parliament.vert", "everyday/html-cells.csv")


def test_a_tables_other_columns_count_towards_a_block(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 10_000)
    rows = (f"We saw the flea market.\t{number}{'x' * 1000}\n" for number in range(100))
    (path := tmp_path / "wide.tsv").write_text("text\tmore\n" + "".join(rows))
    assert list(map(len, find_corpus([path]).blocks())) == [10] * 10


def test_the_first_of_two_errors_in_a_block_is_reported(tmp_path):
    word = "1\tflea" + "\t_" * 8
    (path := tmp_path / "bad.conllu").write_text(f"{word}\n\n1\tx\n\n# global.columns = ID\n{word}\n\n")
    found = files.Corpus((path,), corpus_format="conllu").blocks()
    with pytest.raises(NcdbError, match="line 3: CoNLL-U has 10"):
        [list(blocks.sentences_of(block)) for block in found]


@pytest.mark.parametrize("seed", range(10))
def test_a_piece_of_conllu_knows_what_came_before_it(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    comments = ["# newdoc id = {}", "# meta::year = {}", "# sent_id = {}", "# note = {}\t!"]
    columns = ["# global.columns = ID FORM LEMMA", "# global.columns = ID LEMMA FORM"]
    kinds = [*comments, *columns, *["1\tflea{}\tx" + "\t_" * 7, "2\tmarket\ty{}" + "\t_" * 7, "", ""] * 4]
    path = tmp_path / "random.conllu"
    path.write_text("\n".join(rng.choice(kinds).format(number) for number in range(200)))
    whole = list(conllu._read(path, text.read_lines(path), conllu._Context()))
    monkeypatch.setattr(text, "BLOCK_BYTES", rng.randint(1, 200))
    # With a low limit, the reader stops looking for empty lines.
    monkeypatch.setattr(conllu, "_MAX_UNCUT", rng.choice([150, 10**6]))
    pieces = list(conllu.conllu_pieces(path, "utf-8"))
    last_first = [list(piece.sentences()) for piece in reversed(pieces)]
    assert len(pieces) > 10
    assert [sentence for part in reversed(last_first) for sentence in part] == whole
