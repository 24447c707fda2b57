import gzip
import lzma
import pickle

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from ncdb.errors import NcdbError
from ncdb.inputs.word_vectors import VectorFile

VECTORS = {
    "the": [0.5, -1.0, 2.0],
    "new\u00a0york": [1.0, 0.0, 0.25],
    "Brücke": [0.0, 3.0, -4.0],
    '"': [1.5, 1.5, 1.5],
    "#": [2.0, 0.0, 0.0],
    "1990": [0.125, 8.0, 1.0],
}


def glove(vectors, gap=" ", end="\n"):
    return "".join(gap.join([word, *map(repr, vector)]) + end for word, vector in vectors.items()).encode()


def header(vectors):
    return b"%d %d\n" % (len(vectors), len(next(iter(vectors.values()))))


def binary(vectors, end=b"\n"):
    rows = (word.encode() + b" " + np.array(row, "<f4").tobytes() + end for word, row in vectors.items())
    return header(vectors) + b"".join(rows)


def read(path, content, **options):
    path.write_bytes(content)
    table = pa.Table.from_batches(VectorFile(path, **options).batches())
    return dict(zip(table["word"].to_pylist(), table["vector"].to_pylist(), strict=True))


FORMS = {
    "glove.txt": glove(VECTORS),
    "word2vec.txt": header(VECTORS) + glove(VECTORS),
    "fasttext.vec": header(VECTORS) + glove(VECTORS, end=" \n"),
    "windows.txt": b"\xef\xbb\xbf" + header(VECTORS) + glove(VECTORS, end="\r\n\r\n"),
    "tabs.tsv": glove(VECTORS, gap="\t"),
    "two-spaces.txt": glove(VECTORS, gap="  "),
    "decomposed.txt": glove(VECTORS).replace("ü".encode(), "u\u0308".encode()),
    "text.bin": header(VECTORS) + glove(VECTORS),
    "newlines.bin": binary(VECTORS),
    "packed.bin": binary(VECTORS, end=b""),
    "binary.w2v": binary(VECTORS),
    "glove.txt.gz": gzip.compress(glove(VECTORS)),
    "binary.bin.xz": lzma.compress(binary(VECTORS)),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_vocabulary_and_vectors(tmp_path, name):
    assert read(tmp_path / name, FORMS[name]) == VECTORS


@given(
    st.dictionaries(
        st.text("aßé中-_.1\u00a0\u0085\u2028", min_size=1, max_size=5),
        st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=4, max_size=4),
        min_size=1,
    )
)
def test_any_words_and_numbers_survive_text_and_binary(tmp_path_factory, vectors):
    folder = tmp_path_factory.getbasetemp()
    assert read(folder / "any.txt", glove(vectors)) == vectors
    assert read(folder / "any.bin", binary(vectors)) == vectors
    assert read(folder / "any.bin", binary(vectors, end=b"")) == vectors


def test_vectors_cross_blocks_and_batches(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(2100, 300)).astype("f4")
    vectors = {f"w{index}": row for index, row in enumerate(matrix.tolist())}
    assert read(tmp_path / "big.bin", binary(vectors, end=b"")) == vectors


def test_words_with_spaces_repeats_and_other_encodings(tmp_path):
    content = "a 1 2\n. . . 3 4\na 5 6\nTür 7 8\n".encode("latin-1")
    assert read(tmp_path / "v.txt", content, encoding="latin-1") == {
        "a": [1, 2],
        ". . .": [3, 4],
        "Tür": [7, 8],
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"", "is empty"),
        ("v.txt", b"2 3\n", "no vectors"),
        ("v.txt", b"compound,head\nflea market,market\n", "neither a word and its numbers"),
        ("v.txt", b"a 1 2\nb 1\n", 'line 2: "b" has 1 numbers, not 2'),
        ("v.txt", b"a 1 2\nb 1 2 3\n", 'line 2: "b" has 3 numbers, not 2'),
        ("v.txt", b"a 1 2\nb 1 2\nc 1 x\n", 'line 3: "c" has a value that is not'),
        ("v.txt", b"a 1 2\nb nan 2\n", 'line 2: "b" has a value that is not'),
        ("v.txt", b"a 1 2\nT\xfcr 1 2\n", "--encoding"),
        ("v.txt", b"5 99999999\n", "the limit"),
        ("v.bin", binary(VECTORS)[:-5], "cut off or damaged after vector 5"),
        ("v.bin", binary(VECTORS).replace("ü".encode(), b"\xfc"), "vector 3.*--encoding"),
        ("v.bin", (793712314).to_bytes(4, "little"), r"\.vec file"),
        ("v.txt.gz", gzip.compress(glove(VECTORS))[:-12], "cut off"),
    ],
)
def test_bad_files_are_named_with_their_cause(tmp_path, name, content, message):
    with pytest.raises(NcdbError, match=f"{name}.*{message}"):
        read(tmp_path / name, content)


@pytest.mark.parametrize("name", ["v.pkl", "v.bin", "v.kv", "v.txt"])
@pytest.mark.parametrize("protocol", [0, 4])
def test_a_pickle_is_never_unpickled(tmp_path, name, protocol):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "unpickled").touch, ()

    with pytest.raises(NcdbError, match="is a pickle"):
        read(tmp_path / name, pickle.dumps({"word": Marker()}, protocol))
    assert not (tmp_path / "unpickled").exists()


def test_only_needed_words_their_cosines_and_the_missing(cli, tmp_path):
    db, vectors, labels = tmp_path / "db.duckdb", tmp_path / "v.txt", tmp_path / "labels.csv"
    vectors.write_text(
        "Market 9 9\nflea 0 2\nmarket 1 0\nflea_market 3 4\nunused 1 1\n"
        "apfelsaft 1 1\nApfel 0 0\nsaft 5 5\nSaft 1 0\ngravy 1 2\n"
    )
    labels.write_text(
        "compound,modifier,head,label\nflea market,,,nc\nApfelsaft,Apfel,Saft,c\ngravy train,,,nc\n"
    )
    assert "lists no compounds" in cli("vectors", vectors, "--only-needed", "--db", db).err
    cli("label", "--labels", labels, "--db", db)
    result = cli("vectors", vectors, "--only-needed", "--db", db)
    assert "Stored 9 of 10 words" in result.err
    assert "2 of the 9 words of your compounds have no vector: gravy train, train" in result.err

    # A failed load leaves the set as it was.
    vectors.write_text("flea 1 1\nmarket 1\n")
    assert cli("vectors", vectors, "--db", db).code == 1

    missing = cli("query", "missing_vectors.sql", "--db", db, "--format", "csv").rows
    assert [(row["word"], row["roles"]) for row in missing] == [
        ("gravy train", "compound"),
        ("train", "head"),
    ]
    with duckdb.connect(db, read_only=True) as stock:
        rows = stock.execute("select compound, estimate, score from static_scores").fetchall()
    assert {(compound, estimate): score for compound, estimate, score in rows if score is not None} == {
        ("flea market", "cos(c,h)"): pytest.approx(0.6),
        ("flea market", "cos(c,m)"): pytest.approx(0.8),
        ("flea market", "cos(c,m+h)"): pytest.approx(11 / 5 / 5**0.5),
        ("Apfelsaft", "cos(c,h)"): pytest.approx(0.5**0.5),
        ("Apfelsaft", "cos(c,m+h)"): pytest.approx(0.5**0.5),
    }


def test_correlations_agree_with_scipy(cli, tmp_path):
    random = np.random.default_rng(1)
    c, m, h = random.normal(size=(3, 30, 5)).astype("f4")
    ratings = random.integers(0, 6, 30)
    words = {"m{0}_h{0}": c[:25], "m{0}": m, "h{0}": h}
    vectors = {name.format(i): row for name, rows in words.items() for i, row in enumerate(rows.tolist())}
    db = tmp_path / "db.duckdb"
    (tmp_path / "v.bin").write_bytes(binary(vectors))
    (tmp_path / "r.csv").write_text(
        "compound,head_rating\n" + "".join(f"m{i} h{i},{rating}\n" for i, rating in enumerate(ratings))
    )
    assert cli("ratings", tmp_path / "r.csv", "--db", db).code == 0
    assert cli("vectors", tmp_path / "v.bin", "--db", db).code == 0
    rows = cli("query", "static_baseline.sql", "--db", db, "--format", "csv").rows

    def rho(other):
        cosines = (c * other).sum(axis=1) / np.linalg.norm(c, axis=1) / np.linalg.norm(other, axis=1)
        return pytest.approx(spearmanr(cosines[:25], ratings[:25]).statistic)

    assert {row["estimate"]: float(row["rho"]) for row in rows} == {
        "cos(c,h)": rho(h),
        "cos(c,m)": rho(m),
        "cos(c,m+h)": rho(m + h),
    }
    assert {(row["target"], row["n_compounds"]) for row in rows} == {("head", "25")}
