"""Which lexicon and which labels count by default, and which stored results a new run leaves alone."""

import numpy as np
import pyarrow as pa
import pytest

import ncdb
from ncdb.inputs.listed import read_compounds
from ncdb.inputs.options import Inputs
from ncdb.labels.lexicon import sources
from ncdb.labels.lexicon.wordnet import Lexicon, Synset

N_COMPOUNDS = 120
CONSTANT, COSINE, BASELINE = "all-compositional", "sim(h,c)", "head-majority"


def write_labels(path, label_of):
    rows = "".join(f"m{i}h{i % 23},m{i},h{i % 23},{label_of(i)}\n" for i in range(N_COMPOUNDS))
    path.write_text("compound,modifier,head,label\n" + rows)
    return path


def write_vectors(path, seed):
    words = {word for i in range(N_COMPOUNDS) for word in (f"m{i}h{i % 23}", f"m{i}", f"h{i % 23}")}
    random = np.random.default_rng(seed)
    path.write_text("\n".join(" ".join([word, *map(str, random.normal(size=4))]) for word in sorted(words)))
    return path


def mixed(index):
    return ("c", "c", "nc", "candidate")[index % 4]


@pytest.fixture
def run(cli, tmp_path):
    """Runs ncdb on a warehouse of 60 compositional compounds, 30 others and 30 candidates."""

    def run(*arguments):
        return cli(*arguments, "--db", tmp_path / "w.duckdb")

    run("label", "--labels", write_labels(tmp_path / "labels.csv", mixed))
    run("vectors", write_vectors(tmp_path / "v.txt", seed=0))
    return run


@pytest.fixture
def select(tmp_path):
    def select(query):
        with ncdb.connect(tmp_path / "w.duckdb") as connection:
            return connection.execute(query).fetchall()

    return select


def classify(run, model, *options):
    result = run("classify", "--model", model, "--seeds", 2, *options)
    assert result.code == 0, result.err
    return result


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], (90, 30, "checked")),
        (["--checked-only"], (90, 30, "checked")),
        (["--unchecked"], (120, 60, "unchecked")),
    ],
)
def test_candidates_count_only_when_asked_for(run, select, flags, expected):
    classify(run, CONSTANT, *flags)
    assert select("select n_compounds, n_noncompositional, labels from classifier_experiments") == [expected]


def test_too_few_checked_labels_get_advice_that_works(run, tmp_path):
    run("label", "--labels", write_labels(tmp_path / "labels.csv", lambda i: "c" if i % 3 else "candidate"))
    for options in [], ["--save", tmp_path / "m.safetensors"]:
        result = run("classify", *options)
        assert result.code == 1
        assert all(
            word in result.err for word in ("80 are compositional", "--export", "--verdicts", "--unchecked")
        )
    rows = "".join(f"m{i}h{i % 23},nc\n" for i in range(0, 60, 3))
    (tmp_path / "verdicts.csv").write_text("compound,verdict\n" + rows)
    run("label", "--verdicts", tmp_path / "verdicts.csv")
    assert "20 of 100 compounds count as non-compositional" in classify(run, CONSTANT).err


def test_every_table_says_that_labels_are_unchecked(run, select, tmp_path):
    result = classify(run, CONSTANT, "--unchecked", "--format", "table")
    assert result.out.count("unchecked") == 4
    assert {row["labels"] for row in classify(run, CONSTANT, "--unchecked", "--format", "csv").rows} == {
        "unchecked"
    }
    for view in ("results", "summary", "predictions", "splits"):
        assert select(f"select distinct labels from classifier_{view}") == [("unchecked",)]

    classify(run, CONSTANT, "--unchecked", "--save", tmp_path / "m.safetensors")
    options = "--load", tmp_path / "m.safetensors", "--compounds", tmp_path / "labels.csv", "--format", "csv"
    assert {row["training_labels"] for row in run("classify", *options).rows} == {"unchecked"}

    classify(run, COSINE, "--unchecked", "--seeds", 1)
    assert run("report", "--out", tmp_path / "report").code == 0
    [page] = [" ".join(path.read_text().split()) for path in (tmp_path / "report").glob("*.html")]
    assert "unchecked labels, unseen heads" in page
    assert "No figure here is comparable" in page
    assert "with 1 to 2 seeds" in page
    tables = list((tmp_path / "report" / "tables").glob("classifier-*"))
    assert len(tables) == 4
    assert all("unchecked" in table.read_text() for table in tables)


@pytest.mark.parametrize(("first_seed", "n_seeds"), [(0, 2), (1, 1), (1, 3), (7, 1)])
def test_a_model_replaces_only_its_own_results(run, select, tmp_path, first_seed, n_seeds):
    classify(run, COSINE)
    classify(run, CONSTANT, "--seed", 20)
    cosine = f"from classifier_results where model = '{COSINE}' order by all"
    before = select(cosine)
    # Storing the same labels and vectors again changes nothing.
    run("label", "--labels", tmp_path / "labels.csv")
    run("vectors", tmp_path / "v.txt")
    classify(run, CONSTANT, "--seed", first_seed, "--seeds", n_seeds)
    assert len(before) == 4
    assert select(cosine) == before
    seeds = list(range(first_seed, first_seed + n_seeds))
    query = "select model, list(distinct seed order by seed) from classifier_results group by all"
    assert dict(select(query)) == {COSINE: [0, 1], CONSTANT: seeds, BASELINE: seeds}
    query = "select seed, count(*) from classifier_splits group by all"
    assert dict(select(query)) == dict.fromkeys([0, 1, *seeds], 2 * 90)


@pytest.mark.parametrize("change", ["labels", "vectors", "flag"])
def test_results_for_other_data_are_dropped_and_named(run, select, tmp_path, change):
    classify(run, COSINE)
    if change == "labels":
        run(
            "label",
            "--labels",
            write_labels(tmp_path / "labels.csv", lambda i: mixed(i ^ 2 if i in (0, 2) else i)),
        )
    if change == "vectors":
        run("vectors", write_vectors(tmp_path / "v.txt", seed=1))
    result = classify(run, CONSTANT, *["--unchecked"] * (change == "flag"))
    assert f"Dropped the results of {COSINE}, which were for other labels or vectors" in result.err
    assert select("select distinct model from classifier_results order by all") == [(CONSTANT,), (BASELINE,)]


def test_results_of_an_older_training_never_mix_silently_with_new_ones(run, select, tmp_path, monkeypatch):
    run("vectors", tmp_path / "v.txt", "--name", "w")
    with monkeypatch.context() as patch:
        patch.setattr("ncdb.labels.classify.experiment.TRAINING", 1)
        for vector_set in "vw":
            classify(run, CONSTANT, "--vector-set", vector_set)
    warnings = classify(run, BASELINE, "--vector-set", "v").err
    assert f"Dropped the results of {CONSTANT}, which were from another way of training" in warnings
    assert '"labels" with "w" are from an older way of training' in warnings
    query = "select distinct vector_set, model, training = 1 from classifier_summary order by all"
    assert select(query) == [("v", BASELINE, False), ("w", CONSTANT, True), ("w", BASELINE, True)]


@pytest.fixture
def label(cli, tmp_path, monkeypatch):
    """Labels a list with an English WordNet that has only "m0h" and its head."""
    synsets = [Synset("1", "h", "", ("h",), ()), Synset("2", "m0h", "", ("m0h",), ("1",))]
    monkeypatch.setattr(sources, "read_wordnet", lambda: synsets)
    monkeypatch.setattr(sources, "is_noun", {"h", "m0h"}.__contains__)

    def label(n_compounds, *options):
        rows = "".join(f"m{i}h,m{i},h\n" for i in range(n_compounds))
        (tmp_path / "list.csv").write_text("compound,modifier,head\n" + rows)
        return cli("label", "--compounds", tmp_path / "list.csv", *options, "--db", tmp_path / "w.duckdb")

    return label


@pytest.mark.parametrize(("size", "options"), [(3, ["--language", "de"]), (60, [])])
def test_english_wordnet_is_not_the_default_for_other_languages(label, tmp_path, size, options):
    result = label(size, *options)
    assert result.code == 1
    assert all(name in result.err for name in ("wn-wikt-deu.tab", "OdeNet", "GermaNet", "https://"))
    assert not (tmp_path / "w.duckdb").exists()
    assert label(size, *options, "--lexicon", "wordnet").code == 0


def test_a_short_list_may_be_unknown_to_wordnet(label):
    assert label(30).code == 0


@pytest.mark.parametrize("flag", ["--compounds", "--labels"])
def test_the_language_says_which_word_is_the_head(cli, tmp_path, monkeypatch, flag):
    lexicon = Lexicon("pt", [Synset("1", "disco", "", ("disco",), ())])
    monkeypatch.setattr("ncdb.labels.lexicon.label_sets.read_lexicon", lambda *_: lexicon)
    (tmp_path / "list.csv").write_text("compound,label\ndisco voador,nc\n")
    options = "--language", "pt", "--lexicon", "pt", "--list", "--format", "csv"
    [row] = cli("label", flag, tmp_path / "list.csv", *options, "--db", tmp_path / "w.duckdb").rows
    assert (row["modifier"], row["head"]) == ("voador", "disco")


def test_a_model_may_be_named_without_its_brackets_if_no_other_starts_so(run):
    rows = run("classify", "--model", "kernel", "kernel([c,m,h])", "--seeds", 1, "--format", "csv").rows
    assert {row["model"] for row in rows} == {"kernel([c,m,h])", BASELINE}
    refused = run("classify", "--model", "sim")
    assert refused.code == 1
    assert 'several models. Write one of "sim(h,c)", "sim(m+h,c)".' in refused.err


def test_a_boolean_label_column_is_told_which_header_makes_it_readable(tmp_path):
    db, table = tmp_path / "w.duckdb", pa.table({"compound": ["hot dog", "tea cup"], "label": [False, True]})
    with pytest.raises(ncdb.NcdbError, match='rename the column to "compositional" or "non-compositional"'):
        ncdb.label(labels=table, db=db)
    labels = ncdb.label(labels=table.rename_columns(["compound", "compositional"]), db=db, list=True)
    assert labels.sort_by("compound")["label"].to_pylist() == ["non-compositional", "compositional"]


def test_candidates_without_a_verdict_are_noted_only_where_they_would_be_ratings(run, tmp_path, caplog):
    file, note = tmp_path / "labels.csv", "30 candidates with no verdict"
    assert run("ratings", file, "--rating-set", "mine").err.count(note) == 1
    as_list = run("vectors", tmp_path / "v.txt", "--compounds", file)
    assert (as_list.code, note in as_list.err) == (0, False)
    caplog.clear()
    assert len(read_compounds([file], Inputs())) == N_COMPOUNDS
    assert note not in caplog.text


def test_a_compound_given_as_a_string_is_told_to_go_in_a_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ncdb.NcdbError, match=r'no file "hot dog".* put it in a list: \["hot dog"\]'):
        ncdb.label("hot dog")
    write_labels(tmp_path / "my list", mixed)
    assert len(ncdb.vectors(write_vectors(tmp_path / "v.txt", seed=0), compounds="my list")) == 1
