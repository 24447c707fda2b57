import csv
import json
import pickle
import shutil

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from safetensors.numpy import save_file
from scipy.stats import mannwhitneyu

import ncdb
from ncdb.cli.main import main
from ncdb.labels.classify import kernel, network
from ncdb.labels.classify.examples import Examples
from ncdb.labels.classify.experiment import read_dataset, run_experiment, store_experiment
from ncdb.labels.classify.models import BEST, MODELS
from ncdb.warehouse import Warehouse

N_LABELLED, N_NEW, N_HEADS, DIMENSIONS = 500, 60, 70, 12
SET = "<script>'); drop table labels"


def is_noncompositional(index):
    return index % 11 == 0


def auc(truth, scores):
    return mannwhitneyu(scores[truth], scores[~truth]).statistic / truth.sum() / (~truth).sum()


def f1(truth, answers):
    return 2 * (truth & answers).sum() / (truth.sum() + answers.sum())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A classified warehouse of made-up compounds. Those of the 9% minority lie further from their heads."""
    folder = tmp_path_factory.mktemp("classifier")
    random = np.random.default_rng(0)
    vectors = {f"h{index}": random.normal(size=DIMENSIONS) for index in range(N_HEADS)}
    rows = []
    for index in range(N_LABELLED + N_NEW):
        modifier, head = f"m{index}", f"h{random.integers(N_HEADS)}"
        vectors[modifier] = random.normal(size=DIMENSIONS)
        pull = 0.1 if is_noncompositional(index) else 1.3
        vectors[modifier + head] = pull * vectors[head] + random.normal(size=DIMENSIONS)
        rows.append(f"{modifier}{head},{modifier},{head},{'nc' if is_noncompositional(index) else 'c'}\n")
    for name, scale in ("v.txt", 1), ("other.txt", 2):
        lines = (" ".join([word, *map(str, scale * vector)]) for word, vector in vectors.items())
        (folder / name).write_text("\n".join(lines))
    header = "compound,modifier,head,label\n"
    (folder / "labels.csv").write_text(header + "".join(rows[:N_LABELLED]))
    (folder / "new.csv").write_text(header + "".join(rows[N_LABELLED:]) + "xh1,x,h1,\n")
    for arguments in (
        ["label", "--labels", folder / "labels.csv", "--name", SET],
        ["vectors", folder / "v.txt"],
        ["classify", "--seeds", 2],
    ):
        assert main([*map(str, arguments), "--db", str(folder / "db.duckdb")]) == 0
    return folder


@pytest.fixture
def db(folder, tmp_path):
    return shutil.copy(folder / "db.duckdb", tmp_path)


def select(db, sql, *parameters):
    """Through stock DuckDB, which has no UDFs."""
    with duckdb.connect(db, read_only=True) as connection:
        return connection.sql(sql, params=parameters).to_arrow_table().to_pylist()


def test_splits_are_stratified_and_keep_heads_apart(db):
    shares = select(
        db,
        """select avg((part = 'test')::int) as share, count(*) as n from classifier_splits
        where split = 'random' group by seed, is_noncompositional""",
    )
    assert len(shares) == 4
    assert all(abs(row["share"] - 0.3) <= 0.5 / row["n"] + 1e-9 for row in shares)
    spread = """select count(*) as n from (select 1 from classifier_splits where split = ?
        group by seed, head having count(distinct part) > 1)"""
    assert select(db, spread, "unseen-heads") == [{"n": 0}]
    assert select(db, spread, "random")[0]["n"] > N_HEADS
    tests = "select list(compound order by compound) as test from classifier_splits where part = 'test'"
    assert len({tuple(row["test"]) for row in select(db, f"{tests} group by split, seed")}) == 4


def test_sql_measures_agree_with_numpy(db):
    results = select(db, "select * from classifier_results")
    predictions = select(db, "select * from classifier_predictions")
    assert len(results) == len(MODELS) * 2 * 2

    def part(result, name):
        keys = ("model", "split", "seed")
        rows = [row for row in predictions if row["part"] == name and all(row[k] == result[k] for k in keys)]
        return (np.array([row[column] for row in rows]) for column in ("is_noncompositional", "probability"))

    for result in results:
        truth, scores = part(result, "validation")
        best = max(((f1(truth, scores >= cut), cut) for cut in scores if cut > 0), default=(0, 0.5))[1]
        truth, scores = part(result, "test")
        expected = {
            "f1_noncompositional": f1(truth, scores >= 0.5),
            "f1_compositional": f1(~truth, scores < 0.5),
            "accuracy": np.mean(truth == (scores >= 0.5)),
            "auc": auc(truth, scores),
            "threshold": best,
            "tuned_f1_noncompositional": f1(truth, scores >= best),
        }
        assert {name: result[name] for name in expected} == pytest.approx(expected)


def test_models_find_the_signal_where_it_is(db):
    summary = {
        row["model"]: row for row in select(db, "from classifier_summary where split = 'unseen-heads'")
    }
    assert summary["all-compositional"]["auc"] == summary["head-majority"]["auc"] == 0.5
    assert summary[BEST]["auc"] > 0.85
    assert summary["sim(h,c)"]["auc"] > 0.85
    assert summary["predict([m,h])"]["auc"] < 0.7


def test_a_rerun_repeats_its_figures_and_always_has_the_head_baseline(cli, db):
    query = (
        "from classifier_results where seed = 1 and model in ('predict([c])', 'head-majority') order by all"
    )
    before = select(db, query)
    options = "--model", "predict([c])", "--seed", 1, "--seeds", 1, "--format", "csv"
    rows = cli("classify", *options, "--db", db).rows
    assert {row["model"] for row in rows} == {"predict([c])", "head-majority"}
    assert select(db, query) == before


@pytest.mark.parametrize("name", [BEST, "predict([c,m,h])", "head-majority"])
def test_validation_labels_do_not_leak_into_their_own_scores(name):
    random = np.random.default_rng(0)
    examples = Examples(*random.normal(size=(3, 600, 20)).astype("f4"), np.arange(600))
    labels, held = random.random(600) < 0.5, np.arange(600) % 2 == 0
    fitted = MODELS[name].fit(examples, labels, held, seed=0)
    assert auc(labels[held], fitted.validation_probabilities) < 0.62


def test_the_kernel_model_samples_a_large_training_set(db, monkeypatch):
    monkeypatch.setattr(kernel, "MAX_EXAMPLES", 300)
    with Warehouse.open(db) as warehouse:
        dataset = read_dataset(warehouse, SET, "v")
    held = np.arange(N_LABELLED) % 3 == 0
    fitted = MODELS[BEST].fit(dataset.examples, dataset.is_noncompositional, held, seed=0)
    assert len(fitted.parameters["votes"]) == 300
    assert auc(dataset.is_noncompositional[held], fitted.validation_probabilities) > 0.8


@pytest.mark.parametrize("name", [BEST, "sim(h,c)"])
def test_a_saved_model_predicts_new_compounds(cli, folder, db, tmp_path, name):
    model = tmp_path / "model.safetensors"
    assert cli("classify", "--save", model, "--model", name, "--db", db).code == 0
    predict = ("classify", "--load", model, "--compounds", folder / "new.csv", "--format", "csv", "--db", db)
    *rows, unknown = cli(*predict).rows
    truth = is_noncompositional(np.arange(N_LABELLED, N_LABELLED + N_NEW))
    assert auc(truth, np.array([float(row["p_noncompositional"]) for row in rows])) > 0.85
    assert {row["label"] for row in rows} == {"compositional", "non-compositional"}
    assert (unknown["label"], unknown["missing_vectors"]) == ("", "xh1, x")

    cli("vectors", folder / "other.txt", "--name", "v", "--db", db)
    assert "not those that the model learned from" in cli(*predict).err


def test_a_saved_model_with_a_mistyped_field_is_refused(cli, folder, db, tmp_path):
    model = tmp_path / "model.safetensors"
    fields = {"model": "all-compositional", "label_set": "", "vector_set": "v", "dimensions": DIMENSIONS}
    for threshold, is_refused in (0.5, False), ("high", True):
        metadata = json.dumps(fields | {"seed": 0, "threshold": threshold, "probes": {}})
        save_file({}, model, {"ncdb-classifier-1": metadata})
        result = cli("classify", "--load", model, "--compounds", folder / "new.csv", "--db", db)
        assert (result.code, "is not a model" in result.err) == (is_refused, is_refused)


def test_python_saves_a_model_and_classifies_a_data_frame(db, tmp_path):
    model = tmp_path / "model.safetensors"
    assert ncdb.classify(db=db, save=model, model="head-majority")["model"].to_pylist() == ["head-majority"]
    new = pa.table({"compound": ["xh1"], "modifier": ["x"], "head": ["h1"]})
    assert ncdb.classify(db=db, load=model, compounds=new)["missing_vectors"].to_pylist() == ["xh1, x"]
    with pytest.raises(ncdb.NcdbError, match="'svm' is not a model"):
        ncdb.classify(db=db, model=[BEST, "svm"])


def test_training_goes_on_while_f1_gains_though_the_loss_rises():
    labels = np.array([True, False, False])
    cautious, bolder = np.array([0.4, 0.1, 0.1]), np.array([0.6, 0.1, 0.99])
    assert network.has_stopped_improving([cautious] * (network.PATIENCE + 1), labels)
    assert not network.has_stopped_improving([cautious] + [bolder] * network.PATIENCE, labels)
    assert network.has_stopped_improving([cautious] + [bolder] * (network.PATIENCE + 1), labels)


def test_the_kernel_calibrates_on_what_it_would_say_of_a_left_out_compound(monkeypatch):
    random = np.random.default_rng(0)
    examples = Examples(*random.normal(size=(3, 40, 6)).astype("f4"), np.arange(40) % 9)
    labels, seen = np.arange(40) % 4 == 0, []
    monkeypatch.setattr(kernel, "_calibrate", lambda evidence, _: seen.append(evidence) or np.ones(3))
    known = MODELS[BEST].fit(examples, labels, np.arange(40) < 5, seed=0).parameters
    gram, targets = kernel._kernel(known, known), known["labels"] - labels.mean()
    votes = np.linalg.solve(gram[1:, 1:] + kernel.RIDGE * np.eye(39), targets[1:])
    siblings = targets[1:][known["head_ids"][1:] == known["head_ids"][0]]
    assert seen[-1][0] == pytest.approx([gram[0, 1:] @ votes, siblings.sum() / (len(siblings) + 1)], abs=1e-4)


def test_the_network_is_as_wide_as_its_input():
    examples = Examples(*np.random.default_rng(0).normal(size=(3, 20, 300)).astype("f4"), np.arange(20))
    labels, held = np.arange(20) % 2 == 0, np.arange(20) < 6
    weights = MODELS["predict([c,m,h])"].fit(examples, labels, held, seed=0).parameters
    assert (weights["hidden.weight"].shape, weights["output.weight"].shape) == ((900, 900), (2, 900))


def test_refusals(cli, folder, db, tmp_path):
    (tmp_path / "model.safetensors").write_bytes(pickle.dumps({"votes": [1]}))
    (tmp_path / "one-head.csv").write_text(
        "compound,modifier,head,label\n" + "".join(f"m{i}h,m{i},h,{'n' * (i % 2)}c\n" for i in range(30))
    )
    (tmp_path / "one-head.txt").write_text(
        "h 1 2\n" + "".join(f"m{i}h {i} 1\nm{i} 1 {i}\n" for i in range(30))
    )
    cli("label", "--labels", tmp_path / "one-head.csv", "--db", db)
    cli("vectors", tmp_path / "one-head.txt", "--db", db)
    for arguments, message in [
        (["--load", tmp_path / "model.safetensors", "--compounds", folder / "new.csv"], "is not a model"),
        (["--label-set", SET, "--vector-set", "one-head"], "10 compounds of each class"),
        (["--label-set", "typo"], f'no label set "typo". This warehouse has: {SET}, one-head.'),
        (["--vector-set", "typo"], 'no vector set "typo". This warehouse has: one-head, v.'),
        (["--save", db], "would replace a warehouse"),
        (["--save", tmp_path / "model.bin"], "end the name with .safetensors"),
        ([], "too few different heads"),
    ]:
        result = cli("classify", *arguments, "--db", db)
        assert result.code == 1
        assert message in result.err


def test_the_report_needs_no_run(cli, db, tmp_path):
    assert cli("report", "--db", db, "--out", tmp_path / "report").code == 0
    [page] = [path.read_text() for path in (tmp_path / "report").glob("*.html")]
    assert "No figure here is comparable" not in page
    assert BEST in page
    assert "older way of training" not in page
    with (tmp_path / "report" / "tables" / "classifier-1-random.csv").open() as table:
        published = {row["model"]: row["published_f1"] for row in csv.DictReader(table)}
    assert (published["predict([c,m,h])"], published[BEST]) == ("0.47", "")
    assert page.count(">0.470<") == 1
    assert "&lt;script&gt;" in page
    assert SET not in page


def test_german_figures_on_the_test_part_that_no_choice_saw(data, tmp_path):
    db = tmp_path / "db.duckdb"
    ncdb.label(labels=data / "static" / "labels-de.tsv", verdicts=data / "static" / "verdicts-de.tsv", db=db)
    ncdb.vectors(data / "static" / "vectors.de.txt.gz", db=db)
    with Warehouse.writing(db) as warehouse:
        dataset = read_dataset(warehouse, None, None)
        splits = [dataset.split(warehouse, "random", 0)]
        predictions = run_experiment(dataset, splits, [BEST, "predict([c,m,h])"])
        rows = store_experiment(warehouse, dataset, splits, predictions).to_pylist()
    assert (len(dataset.table), dataset.is_noncompositional.sum()) == (5364, 434)
    found = {row["model"]: row["f1_noncompositional"] for row in rows}
    assert found["predict([c,m,h])"] == pytest.approx(0.42, abs=0.07)
    assert found[BEST] == pytest.approx(0.58, abs=0.03)
