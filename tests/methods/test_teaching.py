"""The default method's teaching examples, and the weights that are built from them."""

import csv
import gzip
import re
import unicodedata
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import spearmanr

import ncdb
from ncdb.inputs.names import MODEL_LABELLED, name_hash
from ncdb.methods.multilingual import rebuild
from ncdb.methods.multilingual.weights import read_weights, shipped_weights

SAMPLE = Path(ncdb.__file__).parent / "sample"
FILES = sorted(rebuild.EXAMPLES.glob("*.tsv"))
OLDER_FILE = Path(__file__).parents[1] / "releases" / "2" / "method.json"


def rows_of(path):
    with (gzip.open if path.suffix == ".gz" else open)(
        path, "rt", encoding="utf-8", errors="replace"
    ) as text:
        lines = list(text)
    is_quoted = path.suffix == ".csv" or '"' in lines[0]
    delimiter = "\t" if "\t" in lines[0] else ","
    return list(csv.DictReader(lines, delimiter=delimiter, quoting=0 if is_quoted else csv.QUOTE_NONE))


def stem(name):
    """Ignore case, accents, spacing and a plural's s."""
    words = re.split(r"[ _-]", re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFD", name.lower())))
    return "".join(word.removesuffix("s") for word in words)


TAUGHT = {row["compound"] for path in FILES for row in rows_of(path)}


def test_no_teaching_compound_is_in_a_set_of_human_ratings(data):
    patterns = ("*/ratings.tsv", "ratings/*", "sentence-ratings/*", "upstream/**/*.[ct]sv")
    headers = ("compound", "Compound", "stim", "MWE")
    rows = [row for pattern in patterns for path in data.glob(pattern) for row in rows_of(path)]
    rated = {stem(row[header]) for row in rows for header in headers if row.get(header)}
    assert rated >= set(map(stem, ["flea markets", "pão duro", "service public", "arcade game", "deadline"]))
    assert {name for name in TAUGHT if stem(name) in rated} == set()


def test_the_bundled_sample_is_not_taught_either():
    assert not {stem(row["compound"]) for row in rows_of(SAMPLE / "ratings.tsv")} & set(map(stem, TAUGHT))


def test_the_shipped_weights_have_learned_from_the_teaching_compounds_and_no_others():
    examples = [rows for path in FILES for rows in rebuild.read_examples(path).values()]
    hashes = {MODEL_LABELLED + name_hash(compound.name) for rows in examples for (compound, _), _ in rows}
    assert set(shipped_weights().fitted_on) == hashes


@pytest.mark.parametrize(
    ("compound", "n_others", "version", "is_seen"),
    [
        ("flea-market", 20, None, True),
        ("flea market", 5, "0.3.0", False),
        ("sour-grapes", 5, "0.3.0", True),
        ("sour grapes", 20, "0.3.0", False),
    ],
)
def test_a_file_of_scores_has_seen_what_its_version_of_the_default_had(compound, n_others, version, is_seen):
    names = [compound, *(f"mod{number} head{number}" for number in range(n_others))]
    scores = {"compound": names, "compound_score": range(len(names)), "method": ["multilingual"] * len(names)}
    scores |= {"ncdb_version": [version] * len(names)} if version else {}
    ratings = pa.table({"compound": names, "compound_rating": [1, 0, *range(2, len(names))]})
    assert (
        ncdb.evaluate({"mine": pa.table(scores)}, ratings=ratings)["has_seen_ratings"][0].as_py() is is_seen
    )


@pytest.mark.slow
def test_the_words_alone_rank_the_sample_and_the_scores_are_a_fair_test():
    scores = ncdb.score(SAMPLE / "ratings.tsv", explain=True)
    board = ncdb.evaluate({"mine": scores}, ratings=SAMPLE / "ratings.tsv").to_pylist()
    assert len(board) == 3
    assert all(row["rho"] > 0.6 and not row["has_seen_ratings"] for row in board)
    assert scores["reasons"].null_count == 0
    [alone] = ncdb.score(scores["compound"][7].as_py()).to_pylist()
    assert alone["head_score"] == pytest.approx(scores["head_score"][7].as_py(), abs=1e-4)


@pytest.mark.slow
def test_a_method_fitted_without_sentences_has_its_scale_with_them_too(tmp_path):
    rows = rows_of(SAMPLE / "ratings.tsv")
    rated = {"compound": [row["compound"] for row in rows]}
    rated["rating"] = [100 - 18 * float(row["compound_rating"]) for row in rows]
    board = ncdb.fit(pa.table(rated), out=(file := tmp_path / "mine.json")).to_pylist()
    assert {row["method"]: round(row["rho"]) for row in board} == {"mine": 1, "multilingual": -1}
    assert board[0]["rmse"] < np.std(rated["rating"])
    for corpus in (None, SAMPLE / "sentences.tsv"):
        scores = ncdb.score(["apple juice", "red herring"], corpus, method=file)
        literal, idiom = scores["compound_score"].to_pylist()
        assert 10 < literal < 45 < idiom < 100


def test_an_older_method_file_asks_for_sentences():
    with pytest.raises(ncdb.NcdbError, match="needs sentences"):
        ncdb.score("flea market", method=OLDER_FILE)


@pytest.mark.slow
def test_the_weights_can_be_rebuilt(tmp_path):
    """From a small part of the examples, which must still give a method like the shipped one."""
    for path in FILES:
        header, *lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
        (tmp_path / path.name).write_text(header + "".join(lines[::21]), encoding="utf-8")
    (file := tmp_path / "w.json").write_text(rebuild.build_weights(rebuild.encode_examples(tmp_path)).text)
    rebuilt, shipped = read_weights(file), shipped_weights()
    assert rebuilt.models == shipped.models
    assert np.corrcoef(rebuilt.centres.word["granite"], shipped.centres.word["granite"])[0, 1] > 0.99
    new, old = (ncdb.score(SAMPLE / "ratings.tsv", method=method)["head_score"] for method in (file, None))
    assert spearmanr(new, old).statistic > 0.7
