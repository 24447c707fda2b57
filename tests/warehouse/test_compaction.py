"""Shrinking a warehouse that holds a user's own tables, and clearing up after a kill."""

import duckdb
from synthetic import load_random, write_inputs

from ncdb.warehouse.connection import create_if_missing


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


def test_what_a_killed_command_left_is_listed_and_discarded(cli, tmp_path):
    create_if_missing(db := tmp_path / "w.db")
    left = [
        "w.db.compacting/copy.duckdb",
        ".w.db.a1b2c3_4/draft.duckdb",
        "w.db.tmp/duckdb_temp_storage-0.tmp",
    ]
    others = [".w.db.my_notes/notes.txt", "v.db.compacting/copy.duckdb"]
    for name in left + others:
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("x")
    listed = cli("runs", "--db", db).err
    assert [name.partition("/")[0] in listed for name in left + others] == [True] * 3 + [False] * 2
    assert cli("runs", "--discard-unfinished", "--db", db).err == ""
    assert {path.name for path in tmp_path.iterdir()} == {"w.db", ".w.db.my_notes", "v.db.compacting"}
