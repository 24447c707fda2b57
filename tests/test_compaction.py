"""Shrinking a warehouse that holds a user's own tables."""

import duckdb
from synthetic import load_random, write_inputs


def test_a_table_that_refers_to_itself_is_named_and_nothing_is_lost(cli, tmp_path):
    db = tmp_path / "w.db"
    load_random(db, *write_inputs(tmp_path / "inputs"), layers=(1, 1))
    with duckdb.connect(db) as connection:
        connection.execute("create table tree (id int primary key, parent int references tree (id))")
        connection.execute("insert into tree values (1, null); insert into tree values (2, 1)")
    result = cli("runs", "--remove", "random", "--db", db)
    assert "foreign key to itself (tree). Whatever you removed is gone" in result.err
    assert cli("runs", "--format", "csv", "--db", db).rows == []
    assert len(cli("query", "from tree", "--format", "csv", "--db", db).rows) == 2
    assert {path.name for path in tmp_path.iterdir()} == {"w.db", "inputs"}
