"""Adds a user's methods to a warehouse, from score files or SQL, and removes them."""

import io
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.evaluation.entrants import GRID, stored_panels
from ncdb.evaluation.of_files import named_scores, require_overlap, training_of
from ncdb.inputs.scores import Scores, read_scores
from ncdb.methods.registry import METHODS
from ncdb.warehouse.arrow import insert_records, insert_rows
from ncdb.warehouse.queries import explained_errors, read_query, run_query
from ncdb.warehouse.runs import forget_leaderboards, run_names

_HARMLESS = (duckdb.StatementType.SELECT, duckdb.StatementType.CREATE, duckdb.StatementType.SET)
_RATING_TABLES = re.compile(r"stored_(ratings|\w*correlations|\w+_choices|method_tests)")
_MAX_ROWS = 5_000_000


@dataclass(frozen=True)
class UserMethod:
    name: str
    scores: Scores
    source: str
    run: str | None
    """That on which its SQL ran."""
    kind: str
    reads_ratings: bool


def is_sql(path: Path) -> bool:
    return path.suffix.lower() == ".sql"


def reads_methods(path: Path) -> bool:
    """Whether it is SQL that may build on other methods' scores or signals."""
    return is_sql(path) and bool(
        re.search(r"(?i)(from|join)\s+method_", read_query(str(path), io.StringIO()))
    )


def require_free_name(
    connection: duckdb.DuckDBPyConnection, name: str, run: str | None, leaving: Collection[str] = ()
) -> None:
    """A score file's method stands under every run, so with `run` None the name must be free in all."""
    if not name.strip() or not name.isprintable() or re.search("[:=]", name):
        raise NcdbError(f'"{name}" cannot name a method. Choose a name without a colon or an equals sign.')
    if name.lower() in (*METHODS, GRID, "best") or name in run_names(connection):
        raise NcdbError(f'The name "{name}" is taken by a run or by a method of ncdb\'s. Choose another.')
    query = "from stored_methods where method = $name and (run is null or $run is null or run = $run)"
    if name not in leaving and connection.execute(query, {"name": name, "run": run}).fetchall():
        raise NcdbError(
            f'The name "{name}" is taken. Choose another, or replace that method by adding --remove {name}.'
        )


def read_user_methods(
    connection: duckdb.DuckDBPyConnection, name: str, path: Path, source: str, encoding: str
) -> list[UserMethod]:
    """On a read-only connection, for its selected run. A file's compounds must be rated or in some run."""
    query = "select compound from stored_rated_compounds union select compound from stored_compounds"
    known = [compound for (compound,) in connection.execute(f"{query} order by all").fetchall()]
    [(run, rating_set)] = connection.execute("select selected_run(), selected_rating_set()").fetchall()
    if is_sql(path):
        with _result_of(connection, path) as (result, reads_ratings):
            groups = read_scores(result, known)
    else:
        groups, run, reads_ratings = read_scores(path, known, encoding), None, False
    methods = [
        UserMethod(full_name, scores, source, run, "sql" if is_sql(path) and run else "file", reads_ratings)
        for full_name, scores in named_scores(name, groups).items()
    ]
    if panels := stored_panels(connection, rating_set):
        for method in methods:
            require_overlap(path, method.scores, panels)
    return methods


def store_user_method(
    connection: duckdb.DuckDBPyConnection, method: UserMethod, has_seen_ratings: bool
) -> None:
    require_free_name(connection, method.name, method.run)
    key = {"run": method.run, "method": method.name}
    description = {
        "kind": method.kind,
        "scale": method.scores.scale or f"that of {Path(method.source).name}",
        "source": method.source,
        "reads_ratings": method.reads_ratings or has_seen_ratings,
        "fitted_on": training_of(method.scores),
        "is_default": False,
    }
    insert_records(connection, "stored_methods", [key | description])
    [(size,)] = connection.execute(
        "select max(max_sequences) from stored_runs where run = ?", [method.run]
    ).fetchall()
    for target, scores in method.scores.by_target.items():
        columns = {
            "compound": [compound for compound, _ in scores],
            "sequence": pa.array([sequence or None for _, sequence in scores], pa.string()),
            "score": list(scores.values()),
        }
        constants = key | {"target": target, "n_sequences": size}
        repeated = {
            name: pa.repeat(value, len(scores)) for name, value in constants.items() if value is not None
        }
        insert_rows(connection, "stored_method_scores", pa.table(columns | repeated))
    forget_leaderboards(connection, method.run)


def kinds_of_methods(connection: duckdb.DuckDBPyConnection, run: str | None) -> Mapping[str, str]:
    query = "select method, kind from method_sources where run is not distinct from ? order by all"
    return dict(connection.execute(query, [run]).fetchall())


def require_removable(connection: duckdb.DuckDBPyConnection, name: str, run: str | None) -> None:
    kinds = kinds_of_methods(connection, run)
    advice = {
        "grid": "comes with its run: `ncdb runs --remove`",
        "static": "comes with its vectors: `ncdb vectors --remove`",
    }
    if name not in kinds:
        raise NcdbError(f'There is no method "{name}". The methods are: {", ".join(kinds) or "none"}.')
    if kinds[name] in advice:
        raise NcdbError(f'The method "{name}" {advice[kinds[name]]} removes those.')


def remove_method(connection: duckdb.DuckDBPyConnection, name: str, run: str | None) -> None:
    """A shipped method's signals stay, so adding it again encodes nothing."""
    require_removable(connection, name, run)
    condition = "where method = ? and (run is null or run = ?)"
    for (host,) in connection.execute(
        f"delete from stored_methods {condition} returning run", [name, run]
    ).fetchall():
        forget_leaderboards(connection, host)
    connection.execute(f"delete from stored_method_scores {condition}", [name, run])


@contextmanager
def _result_of(connection: duckdb.DuckDBPyConnection, path: Path) -> Iterator[tuple[Path, bool]]:
    """The rows as a file, so that they are checked as a score file's are; and whether ratings were read."""
    from pyarrow.parquet import ParquetWriter

    sql = read_query(str(path), io.StringIO())
    with TemporaryDirectory() as folder:
        result = Path(folder, "result.parquet")
        try:
            with explained_errors():
                _refuse_writing(connection, sql)
                scanned: set[str] = set()
                if (batches := run_query(connection, sql, {}, scanned)) is None:
                    raise NcdbError("it returns no rows. End it with a select.")
                with ParquetWriter(result, batches.schema) as writer:
                    n_rows = 0
                    for batch in batches:
                        if (n_rows := n_rows + len(batch)) > _MAX_ROWS:
                            raise NcdbError(
                                f"it returns over {_MAX_ROWS:,} rows. Select one row a compound or sentence."
                            )
                        writer.write_batch(batch)
        except NcdbError as error:
            line = re.search(r"\nLINE (\d+):", str(error))
            raise NcdbError(f"{path}{f', line {line[1]}' if line else ''}: {error}") from None
        try:
            yield result, any(map(_RATING_TABLES.fullmatch, scanned))
        except NcdbError as error:
            message = (
                str(error).replace(f"{result}, line", f"{path}, result row").replace("on line", "on row")
            )
            raise NcdbError(message.replace(str(result), f"The result of {path}")) from None


def _refuse_writing(connection: duckdb.DuckDBPyConnection, sql: str) -> None:
    """A read-only connection would still let COPY, ATTACH or a log's setting write to files."""
    for statement in connection.extract_statements(sql):
        if statement.type not in _HARMLESS:
            raise NcdbError(
                f"a method may select, and create temporary tables and macros, but not {statement.type.name}."
            )
    connection.execute("set lock_configuration = true")
