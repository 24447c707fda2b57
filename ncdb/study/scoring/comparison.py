"""The methods of `ncdb score` beside the paper's setting, on a stored run."""

import duckdb
import numpy as np
import pyarrow as pa

from ncdb.methods.blend import TARGETS
from ncdb.methods.registry import METHODS
from ncdb.methods.weights import read_weights
from ncdb.stats.bootstrap import interval, paired_tests
from ncdb.warehouse.sql import fetch_table

_SCHEMA = pa.schema(
    [
        ("target", pa.string()),
        ("method", pa.string()),
        *(
            (name, pa.float64())
            for name in ("rho", "low", "high", "gain", "gain_low", "gain_high", "p_value")
        ),
        *((name, pa.int64()) for name in ("n_compounds", "n_fitted_on")),
    ]
)


def compare_methods(connection: duckdb.DuckDBPyConnection) -> pa.Table:
    """For the selected run and rating set, at the largest sample. The gain is on the paper's setting."""
    scored, rows = fetch_table(connection, "build/methods/rated_method_scores").to_pylist(), []
    for target in TARGETS:
        compounds = [row for row in scored if row["target"] == target]
        ratings = np.array([row["rating"] for row in compounds], float)
        scores = {method: np.array([row[method] for row in compounds], float) for method in METHODS}
        for method, values in scores.items():
            if not (is_scored := ~np.isnan(values)).any():
                continue
            [alone] = paired_tests(values, values[None], ratings)
            gain = [np.nan] * 4
            if method != "paper" and not np.isnan(scores["paper"]).all():
                [test] = paired_tests(scores["paper"], values[None], ratings)
                gain = [test.difference, test.low, test.high, test.p_value]
            was_seen = [
                method == "fitted" and read_weights().was_fitted_on(row["compound"]) for row in compounds
            ]
            counts = [alone.n_compounds, int(is_scored[was_seen].sum())]
            rows.append([target, method, alone.rho, *interval(values, ratings), *gain, *counts])
    columns = [
        pa.array([row[index] for row in rows], field.type, from_pandas=True)
        for index, field in enumerate(_SCHEMA)
    ]
    return pa.table(columns, _SCHEMA)
