"""ncdb and its peers on the same sentences, in one run.

    python -m benchmarks.speed $DATA/en280/ratings.tsv $DATA/en280/sentences.tsv.gz

Needs the extra `benchmark`. ncdb is timed from tokenising to the last vector in the warehouse; the peers
only return vectors in memory. Loading the model is not timed for anyone.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import torch
from tabulate import tabulate

import ncdb
from benchmarks.workload import add_workload_arguments, request_for
from ncdb.encode.models import DEFAULT_MODEL, load_tokenizer
from ncdb.stats.spans import STORED_ROLES
from ncdb.study.load.pipeline import LoadRequest, Outcome, load
from ncdb.study.load.workers import LocalWorkers
from ncdb.warehouse.arrow import to_matrix
from tests import reference

OPERATIONS_PER_PIECE = 2 * 12 * (4 * 768 * 768 + 2 * 768 * 3072)
LOOP_SETTINGS = 200


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def matrix_product_rate() -> float:
    """Operations a second of NumPy's float32 product, in BERT's shapes: the best of several tries."""
    generator = np.random.default_rng(0)
    left, right = (generator.random(shape, np.float32) for shape in [(4096, 768), (768, 3072)])
    out = np.empty((4096, 3072), np.float32)
    return 2 * 4096 * 768 * 3072 / min(seconds_of(lambda: np.matmul(left, right, out=out)) for _ in range(10))


def minicons_seconds(items: Sequence[tuple[str, str]], lengths: Sequence[int]) -> dict[str, float]:
    from minicons import cwe

    model = cwe.CWE(DEFAULT_MODEL)

    def extract(ordered: Sequence[tuple[str, str]]) -> None:
        for start in range(0, len(ordered), 32):
            model.extract_representation(list(ordered[start : start + 32]), layer="all")

    usual = seconds_of(lambda: extract(items))
    by_length = [item for _, item in sorted(zip(lengths, items, strict=True))]
    with torch.inference_mode():
        return {"minicons, usual": usual, "minicons, best": seconds_of(lambda: extract(by_length))}


def plain_loop_seconds(connection: duckdb.DuckDBPyConnection) -> tuple[float, int]:
    """The time of a loop over all settings, extrapolated from a random part of them; and their number."""
    sizes = [
        size for (size,) in connection.execute("select distinct n_sequences from sample_grid").fetchall()
    ]
    samples: dict[tuple[int, int], dict[str, Any]] = {
        (length, size): {} for length in (3, 20) for size in sizes
    }
    for (compound,) in connection.execute("select compound from compounds where n_sequences > 0").fetchall():
        rows = connection.sql(
            """
            select n_tokens, n_pieces, vector
            from embeddings inner join sequences using (run, compound, sequence)
            where compound = ? order by position, list_position(?, role), layer
            """,
            params=[compound, STORED_ROLES],
        ).to_arrow_table()
        means = to_matrix(rows["vector"]).reshape(-1, 4, 13, 768)
        n_pieces = rows["n_pieces"].to_numpy().astype(np.float32).reshape(-1, 4, 13)[:, :, 0]
        sentences = list(map(reference.Sentence, rows["n_tokens"].to_pylist()[::52], means, n_pieces))
        for key, by_compound in samples.items():
            if sample := reference.sample(sentences, *key):
                by_compound[compound] = sample
    query = "select map(list(compound), list(rating)) from ratings group by target"
    targets = [ratings for (ratings,) in connection.execute(query).fetchall()]
    grid = reference.settings(13, sizes)

    def loop() -> None:
        for setting in random.Random(0).sample(grid, LOOP_SETTINGS):
            chosen = samples[setting.min_length, setting.n_sequences]
            scores = {compound: reference.score(sample, setting) for compound, sample in chosen.items()}
            for ratings in targets:
                reference.correlation(scores, ratings)

    return seconds_of(loop) / LOOP_SETTINGS * len(grid), len(grid)


def timed_load(request: LoadRequest, name: str, device: str, **changes: Any) -> Outcome:
    return load(
        replace(request, warehouse=request.warehouse.with_stem(name), **changes), LocalWorkers(device)
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_workload_arguments(parser)
    parser.add_argument("--device", default="cpu", help="for ncdb; the peers run on the CPU")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        request = request_for(args, Path(folder), every=10)
        rates = [matrix_product_rate()]
        outcomes = {
            "ncdb": timed_load(request, request.warehouse.stem, args.device),
            "ncdb --layers 0-1": timed_load(request, "shallow", args.device, layers=(0, 1)),
            "ncdb --precision int8": timed_load(request, "int8", "cpu", precision="int8"),
        }
        rates.append(matrix_product_rate())
        with ncdb.connect(request.warehouse) as connection:
            query = "select text, text[head_start + 1 : head_end] from sequences order by line"
            items = connection.execute(query).fetchall()
            loop_seconds, n_settings = plain_loop_seconds(connection)
    lengths = list(map(len, load_tokenizer(DEFAULT_MODEL, "main")([text for text, _ in items]).input_ids))
    seconds = minicons_seconds(items, lengths)
    seconds |= {
        name: outcome.seconds["encoding"] + outcome.seconds["storing"] for name, outcome in outcomes.items()
    }
    operations = sum(lengths) * OPERATIONS_PER_PIECE
    seconds["matrix-product limit"] = operations / max(*rates, matrix_product_rate())

    bases = ["minicons, usual", "minicons, best", "ncdb", "matrix-product limit"]
    rows = [
        [name, len(items) / took, *(seconds[base] / took for base in bases)] for name, took in seconds.items()
    ]
    print(f"{len(items):,} sentences of {np.mean(lengths):.1f} pieces; {torch.get_num_threads()} threads")
    print(f"Matrix product: {operations / seconds['matrix-product limit'] / 1e9:.0f} GFLOP/s")
    print(tabulate(rows, ["", "sentences/s", *(f"x {base}" for base in bases)], "github", floatfmt=".2f"))
    sweep_seconds = outcomes["ncdb"].seconds["sweeping"]
    print(
        f"Sweep of {n_settings:,} settings: {sweep_seconds:.1f} s, "
        f"{loop_seconds / sweep_seconds:.0f} times as fast as a "
        f"plain loop ({loop_seconds:,.0f} s, extrapolated from {LOOP_SETTINGS} random settings)"
    )


if __name__ == "__main__":
    main()
