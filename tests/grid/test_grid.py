"""The SQL grid against the plain statement of the definitions."""

import tempfile
from collections import defaultdict
from pathlib import Path
from unittest import mock

import duckdb
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic import letters, load_random, random_vectors, write_inputs

import ncdb
from ncdb.warehouse import Warehouse, views

SETTING = ", ".join(reference.Setting._fields)
TARGETS = ("compound", "head", "modifier")
ratings = st.none() | st.sampled_from([0, 1, 2.5, 5])


@st.composite
def studies(draw):
    """Compounds with their sentences' lengths and their ratings. Twins have the same vectors, and so tie."""
    study = {}
    for number in range(draw(st.integers(3, 5))):
        lengths = draw(st.lists(st.sampled_from([3, 7, 19, 20, 25]), min_size=number == 0, max_size=14))
        for twin in range(draw(st.integers(1, 2))):
            study[f"m{letters(number)}{twin} head"] = (
                lengths,
                dict(zip(TARGETS, draw(st.tuples(*[ratings] * 3)), strict=True)),
            )
    return study


def sentences_of(compound, lengths):
    return [f"{compound} {letters(index)}" + " w" * (length - 3) for index, length in enumerate(lengths)]


def write_study(folder, study):
    rows = [
        [name, *("" if r is None else str(r) for r in rated.values())] for name, (_, rated) in study.items()
    ]
    header = ["compound", *(f"{target}_rating" for target in TARGETS)]
    (folder / "r.tsv").write_text("".join("\t".join(row) + "\n" for row in [header, *rows]))
    lines = [text for name, (lengths, _) in study.items() for text in sentences_of(name, lengths)]
    (folder / "c.txt").write_text("\n".join(lines) + "\n")
    return folder / "r.tsv", folder / "c.txt"


def by_setting(connection, view, key, value):
    found = defaultdict(dict)
    for *setting, name, result in connection.execute(
        f"select {SETTING}, {key}, {value} from {view}"
    ).fetchall():
        found[reference.Setting(*setting)][name] = result
    return found


@settings(max_examples=5)
@given(studies(), st.sampled_from([1000, 20_000_000]))
def test_grid_equals_the_definitions(study, batch_bytes):
    with tempfile.TemporaryDirectory() as name, mock.patch("ncdb.grid.load.sweep.BATCH_BYTES", batch_bytes):
        db = Path(name) / "w.duckdb"
        load_random(db, *write_study(Path(name), study), layers=(0, 1))
        with ncdb.connect(db) as connection:
            scores = by_setting(connection, "scores", "compound", "score")
            correlations = by_setting(connection, "correlations", "target", "(rho, n_compounds)")
    sentences = {
        name: [
            reference.Sentence(len(text.split()), *random_vectors(text, 2))
            for text in sentences_of(name, lengths)
        ]
        for name, (lengths, _) in study.items()
    }
    for setting in reference.settings(2, [10, 12]):
        samples = {name: reference.sample(found, *setting[3:5]) for name, found in sentences.items()}
        expected = {name: reference.score(sample, setting) for name, sample in samples.items() if sample}
        assert scores[setting] == pytest.approx(expected, abs=1e-5), setting
        for target in TARGETS:
            rho, n = reference.correlation(
                expected, {name: rated[target] for name, (_, rated) in study.items()}
            )
            assert correlations[setting].get(target, (None, 0)) == pytest.approx((rho, n)), (setting, target)


@given(st.lists(st.tuples(ratings, ratings, ratings, ratings), min_size=1, max_size=12))
def test_spearman_with_ties_gaps_and_constants(rows):
    connection = Warehouse.in_memory("rank_correlations").connection
    connection.execute("create table s (setting int, item int, score double)")
    connection.execute("create table r (judgement int, item int, rating double)")
    columns = [dict(enumerate(column)) for column in zip(*rows, strict=True)]
    for index, column in enumerate(columns):
        query = f"insert into {'sr'[index // 2]} select ?, unnest(?), unnest(?)"
        connection.execute(query, [index, list(column), list(column.values())])
    result = {
        (s, j): rest for s, j, *rest in connection.execute("from rank_correlations('s', 'r')").fetchall()
    }
    for pair in [(0, 2), (0, 3), (1, 2), (1, 3)]:
        expected = reference.correlation(columns[pair[0]], columns[pair[1]])
        assert result.get(pair, [None, 0]) == pytest.approx(expected)


@pytest.fixture(scope="module")
def connection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grid")
    inputs = write_inputs(folder, n_compounds=6, n_sentences=30)
    load_random(folder / "w.duckdb", *inputs, max_sequences=1000, group_by="decade")
    with ncdb.connect(folder / "w.duckdb") as connection:
        yield connection


def stacked(connection, query):
    texts = [text for (text,) in connection.execute(query).fetchall()]
    return reference.sample(
        [reference.Sentence(3, *random_vectors(text, 3)) for text in texts], 3, len(texts)
    )


def test_sequence_scores_equal_the_definitions(connection):
    rows = connection.execute(
        """select text, first_layer, last_layer, pooling, estimate, score
        from sequence_scores join sequences using (run, compound, sequence) where position = 2"""
    ).fetchall()
    assert len(rows) == 6 * 6 * 2 * 19
    for text, first, last, pooling, estimate, score in rows:
        sample = reference.sample([reference.Sentence(3, *random_vectors(text, 3))], 3, 1)
        setting = reference.Setting(first, last, pooling, 3, 1, estimate, "token")
        assert score == pytest.approx(reference.score(sample, setting), abs=1e-5)


@pytest.mark.parametrize(
    ("view", "sample", "stored"),
    [
        ("samples", "true", "resample = 0 and pooling = 'concat'"),
        ("resamples", "resample = 7", "resample = 7"),
    ],
)
def test_side_checks_equal_the_definitions(connection, view, sample, stored):
    chosen = "compound = 'modb headb' and min_length = 3 and n_sequences = 10"
    members = stacked(
        connection,
        f"select text from {view} join sequences using (compound, sequence) where {chosen} and {sample}",
    )
    assert len(members[0]) == 10
    query = f"select {SETTING}, score from by_estimate('stored_scores') where {chosen} and {stored}"
    rows = connection.execute(query).fetchall()
    assert len(rows) >= 6 * 19 * 2
    for *setting, score in rows:
        assert score == pytest.approx(reference.score(members, reference.Setting(*setting)), abs=1e-5)


@pytest.mark.parametrize("variant", ["resample = 0 and pooling = 'concat'", "resample = 7"])
def test_side_checks_are_correlated_as_the_grid_is(connection, variant):
    rows = connection.execute(
        f"""
        with scored as (
            select setting_text(s) as setting, compound as item, score
            from by_estimate('stored_scores') as s where {variant}
        ),
        rated as (select target as judgement, compound as item, rating from ratings)
        select stored.rho, ranked.rho from rank_correlations('scored', 'rated') as ranked
        left join (from stored_correlations where {variant}) as stored
            on setting = setting_text(stored) and judgement = target
        """
    ).fetchall()
    assert len(rows) > 1000
    assert [stored for stored, _ in rows] == pytest.approx([ranked for _, ranked in rows])


def test_resamples_differ(connection):
    query = "select list(sequence order by sequence) from resamples where compound = 'modb headb'"
    query += " and min_length = 3 group by resample"
    assert len({tuple(members) for (members,) in connection.execute(query).fetchall()}) == 10


def test_group_scores_equal_the_definitions(connection):
    members = stacked(
        connection, "select text from sequences where compound = 'modb headb' and decade = '2000'"
    )
    expected = reference.score(members, reference.Setting(1, 1, "avg", 3, 10, "comb-cont", "token"))
    query = "select n_occurrences, n_used, compound_score from group_scores"
    query += " where compound = 'modb headb' and group_name = '2000'"
    assert connection.execute(query).fetchall() == [pytest.approx((10, 10, expected), abs=1e-5)]


def test_ties_go_to_fewer_sequences_and_unfilled_sizes_are_marked(connection):
    assert connection.execute("select 1 from best_settings where n_sequences = 1000").fetchall() == []
    query = "select n_sequences, n_filled, underfilled from sample_sizes where min_length = 3 order by all"
    assert connection.execute(query).fetchall() == [(10, 6, False), (100, 0, True), (1000, 0, True)]


def test_ablation_varies_each_parameter_alone(connection):
    rows = connection.execute(
        "select parameter, count(*), max(change) from ablation where target = 'head' group by all"
    ).fetchall()
    others = {
        "best": 1,
        "layers": 5,
        "pooling": 1,
        "min_length": 1,
        "n_sequences": 2,
        "estimate": 18,
        "aggregation": 1,
    }
    assert {parameter: count for parameter, count, _ in rows} == others
    assert max(change for *_, change in rows) == 0


def test_the_view_of_layer_spans_decides_what_is_swept(tmp_path, monkeypatch):
    views.views_digest()  # It is cached, and other tests need the true one.
    narrowed = views._definitions("views")["layer_spans"].replace(
        "<= upper_layer.layer", "= upper_layer.layer"
    )
    monkeypatch.setitem(views._definitions("views"), "layer_spans", narrowed)
    load_random(tmp_path / "w.duckdb", *write_inputs(tmp_path, 3, 2))
    with duckdb.connect(tmp_path / "w.duckdb") as connection:
        swept = connection.execute("select distinct first_layer, last_layer from stored_cosines order by all")
        assert swept.fetchall() == [(0, 0), (1, 1), (2, 2)]
