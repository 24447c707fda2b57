"""What released warehouses hold. A failure here calls for a new format version and a migration."""

import json
from pathlib import Path

import ncdb
from ncdb.encode.models import EncoderSpec
from ncdb.grid.load.plan import vector_key
from ncdb.inputs.records import Passage, Sequence
from ncdb.warehouse.connection import create_if_missing
from ncdb.warehouse.migrations import FORMAT_VERSION


def describe_tables(path):
    create_if_missing(path)
    with ncdb.connect(path) as connection:
        query = """
            select table_name || '.' || column_name || ' ' || data_type || if(is_nullable, '', ' NOT NULL')
            from duckdb_columns() where starts_with(table_name, 'stored_') order by table_name, column_index
        """
        return [line for (line,) in connection.execute(query).fetchall()]


def test_the_tables_are_those_of_the_format_version(tmp_path):
    recorded = Path(__file__).parents[1] / "formats" / f"{FORMAT_VERSION}.txt"
    assert describe_tables(tmp_path / "w.duckdb") == recorded.read_text().splitlines()


def test_stored_keys_never_change():
    passage = Passage("A flea market.", (2, 6), (7, 13))
    sequence = Sequence("flea market", passage.text, passage.modifier, passage.head, passage, "file", 1)
    assert sequence.id == "0b623eb7d949a81f"
    assert (
        vector_key(EncoderSpec("model", "revision", 0, 12, "float32", 768, True), sequence)
        == 0x88372C19FF0031CD
    )


def test_the_signature_has_its_fields(demo_db):
    with ncdb.connect(demo_db) as connection:
        [(signature,)] = connection.execute("select signature from runs").fetchall()
    fields = ["compounds", "corpus", "layers", "matching", "model", "precision", "reading", "sampling"]
    assert list(json.loads(signature)) == [*fields, "seed"]
