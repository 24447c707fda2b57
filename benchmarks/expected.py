"""Compare a warehouse's latest run with reference scores and correlations, row by row.

python -m benchmarks.expected $DATA/expected warehouse/ncdb.duckdb
"""

import argparse
import sys
from pathlib import Path

import duckdb

import ncdb

SCORE_TOLERANCE = 1e-4
RHO_TOLERANCE = 0.002

_SETTING = "first_layer, last_layer, pooling, min_length, n_sequences, estimate, aggregation"


def compare(connection: duckdb.DuckDBPyConnection, file: Path, where: str = "true") -> tuple[int, int, float]:
    """The file's rows, those that the run lacks or bases on other compounds, and the largest difference."""
    is_scores = file.name.startswith("scores")
    view, keys, value = (
        ("scores", "compound", "score") if is_scores else ("correlations", "target, n_compounds", "rho")
    )
    [(n_rows, n_unmatched, largest)] = connection.execute(
        f"""
        select count(*),
            count(*) filter (where run is null or (ours.{value} is null) != (theirs.{value} is null)),
            max(abs(ours.{value} - theirs.{value}))
        from read_csv(?) as theirs
        left join (select * from {view} where run = selected_run()) as ours using ({_SETTING}, {keys})
        where {where}
        """,
        [str(file)],
    ).fetchall()
    return n_rows, n_unmatched, largest or 0.0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("expected", type=Path)
    parser.add_argument("db", type=Path)
    args = parser.parse_args()
    agreements = []
    with ncdb.connect(args.db) as connection:
        for file in sorted(args.expected.glob("*.csv.gz")):
            n_rows, n_unmatched, largest = compare(connection, file)
            print(
                f"{file.name}: {n_rows:,} rows, {n_unmatched:,} unmatched, largest difference {largest:.1e}"
            )
            tolerance = SCORE_TOLERANCE if file.name.startswith("scores") else RHO_TOLERANCE
            agreements.append(not n_unmatched and largest <= tolerance)
    return 0 if agreements and all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
