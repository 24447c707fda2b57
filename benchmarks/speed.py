"""Each of ncdb's speeds as a ratio to a yardstick from the same run, with what limits it.

    python -m benchmarks.speed $DATA

Needs the extra `benchmark`. All times are CPU time, with one thread for the model.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any
from unittest import mock

import duckdb
import numpy as np
import torch
from tabulate import tabulate

import ncdb
from benchmarks import scanning
from ncdb.api.demo import SAMPLE_FOLDER
from ncdb.api.load import read_request, run_load
from ncdb.encode.models import DEFAULT_MODEL, resolve_model
from ncdb.encode.multilingual import COMMITS, MINILM
from ncdb.encode.products import PRODUCTS
from ncdb.encode.tokenizer import load_tokenizer
from ncdb.grid.load.encoders import start_encoder
from ncdb.grid.load.plan import LoadRequest
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings
from ncdb.stats.spans import STORED_ROLES
from ncdb.warehouse.arrow import to_matrix
from tests import reference

Row = tuple[str, str, str]
"""What was measured, the figure, and what limits it."""

ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    # A forced core type would slow NumPy's product, and so flatter the limit.
    "OPENBLAS_CORETYPE": None,
    "OPENBLAS_L2_SIZE": None,
    # An installed ncdb is compiled, as the libraries are.
    "PYTHONDONTWRITEBYTECODE": None,
}
OPERATIONS_PER_SUBWORD = 2 * 12 * (4 * 768 * 768 + 2 * 768 * 3072)
LOOP_SETTINGS = 200
PEER_BATCHES = 12


def seconds_of(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def process_seconds(*arguments: object) -> float:
    before = os.times()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def start_up_rows(folder: Path) -> Iterator[Row]:
    inputs = ("--corpus", SAMPLE_FOLDER / "sentences.tsv", "--max-sequences", 10)
    loaded = ("--ratings", SAMPLE_FOLDER / "ratings.tsv", "--layers", "0-1", "--db", folder / "idle.duckdb")
    pinned = f"{MINILM!r}, revision={COMMITS[MINILM]!r}"
    read_tokenizer = f"from ncdb.encode.models import resolve_model; resolve_model({pinned})"
    commands = {
        "unit": ("-c", "from transformers import BertModel, AutoTokenizer"),
        "torch": ("-c", "import gc; gc.disable(); import torch; gc.freeze()"),
        "DuckDB and Arrow": ("-c", "import duckdb, pyarrow"),
        "vocabulary": ("-c", f"{read_tokenizer}; import os; os._exit(0)"),
        "score": ("-m", "ncdb", "score", "flea market", *inputs),
        "load": ("-m", "ncdb", "load", *inputs, *loaded),
    }
    # The first round fills the caches and the warehouse.
    _, *rounds = ({name: process_seconds(*commands[name]) for name in commands} for _ in range(4))
    seconds = {name: statistics.median(times[name] for times in rounds) for name in commands}
    unit = seconds["unit"]
    for name, what, parts in [
        ("score", "scoring one compound in 10 sentences", ["torch", "vocabulary", "DuckDB and Arrow"]),
        ("load", "a load with nothing to do", ["DuckDB and Arrow"]),
    ]:
        figure = f"{seconds[name] / unit:.2f} imports of transformers ({seconds[name]:.1f} s)"
        yield what, figure, "loading " + ", ".join(f"{part} {seconds[part] / unit:.2f}" for part in parts)


class RateGauge:
    """Operations a second of each bare matrix product, sampled all through a load since machines drift."""

    def __init__(self) -> None:
        inputs, weight = torch.randn(1024, 768), torch.randn(3072, 768)
        onednn = PRODUCTS["float32"](weight, torch.zeros(3072))
        # torch's own int8 product is a slow loop on a processor without VNNI, so oneDNN's is the yardstick.
        packed = torch.ops.onednn.qlinear_prepack(weight.to(torch.int8), None)
        unscaled = (1.0, 0, packed, torch.ones(3072), torch.zeros(3072, dtype=torch.int64), None, 1.0, 0)
        int8_arguments = (inputs.abs().to(torch.uint8), *unscaled, torch.float32, "none", [], "")
        outputs = torch.zeros(1024, 3072)
        self._products = {
            "ncdb's": lambda: onednn(inputs),
            "NumPy's": lambda: np.matmul(inputs.numpy(), weight.numpy().T, out=outputs.numpy()),
            "torch's": lambda: torch.mm(inputs, weight.T, out=outputs),
            "int8": lambda: torch.ops.onednn.qlinear_pointwise(*int8_arguments),
        }
        self._seconds: dict[str, list[float]] = {name: [] for name in self._products}
        self.spent = 0.0

    def sample(self) -> None:
        # This thread's own time, since the encoder's works on meanwhile.
        # Several times, as a short load has few chunks and a product's first call is slow.
        for name, product in [*self._products.items()] * 5:
            start = time.thread_time()
            product()
            self._seconds[name].append(time.thread_time() - start)
            self.spent += self._seconds[name][-1]

    def rates(self) -> dict[str, float]:
        return {
            name: 2 * 1024 * 768 * 3072 / statistics.median(times) for name, times in self._seconds.items()
        }


def timed_load(request: LoadRequest, precision: str) -> tuple[dict[str, float], dict[str, float]]:
    """The seconds of encoding, storing and searching, and the products' rates meanwhile."""
    gauge = RateGauge()

    def start_gauged(*arguments: Any) -> Any:
        encode = start_encoder(*arguments)
        return lambda chunks: (gauge.sample() or vectors for vectors in encode(chunks))

    clock = SimpleNamespace(perf_counter=lambda: time.process_time() - gauge.spent)
    request = replace(request, db=request.db.with_stem(precision), precision=precision, device="cpu")
    with (
        mock.patch("ncdb.grid.load.outcome.time", clock),
        mock.patch("ncdb.grid.load.steps.start_encoder", start_gauged),
    ):
        seconds = run_load(request).seconds
    return {step: seconds[step] for step in ("encoding", "storing", "searching")}, gauge.rates()


def minicons_seconds(items: Sequence[tuple[str, str]], lengths: Sequence[int]) -> float:
    """At its best, sorted by length and in inference mode. Extrapolated from evenly spaced batches."""
    from minicons import cwe

    model = cwe.CWE(DEFAULT_MODEL)
    order = np.argsort(lengths)
    batches = [order[start : start + 32] for start in range(0, len(order), 32)]
    step = max(len(batches) // PEER_BATCHES, 1)
    timed = batches[step // 2 :: step]
    with torch.inference_mode():
        seconds = seconds_of(
            lambda: [model.extract_representation([items[i] for i in batch], layer="all") for batch in timed]
        )
    return seconds * sum(lengths) / sum(lengths[index] for batch in timed for index in batch)


def load_rows(request: LoadRequest, is_float32_only: bool) -> Iterator[Row]:
    steps, rates = timed_load(request, "float32")
    peak, db = scanning.peak_megabytes(), request.db.with_stem("float32")
    with ncdb.connect(db) as connection:
        items = connection.execute("select text, text[head_start + 1 : head_end] from sequences").fetchall()
    tokenizer = load_tokenizer(DEFAULT_MODEL, resolve_model().revision).backend_tokenizer
    lengths = [len(tokenizer.encode(text)) for text, _ in items]
    operations = sum(lengths) * OPERATIONS_PER_SUBWORD
    fastest = max(rates.keys() - {"int8"}, key=rates.__getitem__)
    products, whole = operations / rates[fastest], sum(steps.values())
    yield (
        f"a float32 load of {len(items):,} sentences, start-up apart",
        f"{products / whole:.0%} of the fastest product ({fastest}, {rates[fastest] / 1e9:.0f} GFLOP/s)",
        shares(steps, products),
    )
    yield (
        "its size",
        f"{whole:.0f} s",
        f"{db.stat().st_size / 1e9:.2f} GB of disk, {peak / 1e3:.2f} GB of memory",
    )
    if is_float32_only:
        return
    with ncdb.connect(db) as connection:
        loop_seconds, n_settings = plain_loop_seconds(connection)
    yield (
        f"its sweep of {n_settings:,} settings",
        f"{steps['searching'] / whole:.0%} of it, "
        f"{loop_seconds / steps['searching']:.0f} times a loop's speed",
        "it includes the side checks and the statistics",
    )
    int8_steps, int8_rates = timed_load(request, "int8")
    int8_products = operations / int8_rates["int8"]
    gain = whole / sum(int8_steps.values())
    yield "the same load in int8", f"{gain:.2f} times as fast", shares(int8_steps, int8_products)
    peer = minicons_seconds(items, lengths)
    for name, seconds, limit in [("float32", steps, products), ("int8", int8_steps, int8_products)]:
        took = seconds["encoding"] + seconds["storing"]
        yield (
            f"encoding and storing in {name}",
            f"{peer / took:.2f} times minicons at its best ({len(items) / took:.0f} sentences/s)",
            f"the products alone would give {peer / limit:.2f}",
        )


def shares(seconds: dict[str, float], products: float) -> str:
    parts = {"products": products, "other encoding": seconds["encoding"] - products}
    parts |= {step: seconds[step] for step in ("storing", "searching")}
    return ", ".join(f"{part} {took / sum(seconds.values()):.0%}" for part, took in parts.items())


def request_for(en280: Path, folder: Path, every: int) -> LoadRequest:
    header, *rows = (en280 / "ratings.tsv").read_text(encoding="utf-8").splitlines(keepends=True)
    (ratings := folder / "ratings.tsv").write_text("".join([header, *rows[::every]]), encoding="utf-8")
    inputs = Inputs(sample="first", max_sequences=1000)
    return read_request(folder / "load.duckdb", ratings, en280 / "sentences.tsv.gz", vars(inputs))


def scanning_rows(data: Path, folder: Path) -> Iterator[Row]:
    prose = data / "corpora" / "wikipedia_en.txt.gz"
    paragraphs = [
        [s.text for s in scanning.split_sentences(text, 0, "en")] for _, text in scanning.read_lines(prose)
    ]
    corpus = scanning.write_corpus(paragraphs, folder / "lines.txt", 4)
    rated, closed = (
        list(read_ratings([data / name]).compounds)
        for name in ("en280/ratings.tsv", "static/compounds-en.tsv")
    )
    absent = [replace(item, name=f"qq{item.name}", modifier=f"qq{item.modifier}") for item in rated]
    few, many, none = (
        min(scanning.scan(corpus, items) for _ in range(3)) for items in (rated, rated + closed, absent)
    )
    yield (
        "scanning a corpus",
        f"{few.speed:.0f} MB/s",
        f"reading and searching, with no match, run at {none.speed:.0f} MB/s",
    )
    yield (
        f"with {len(closed):,} closed compounds more",
        f"{few.speed / many.speed:.1f} times as slow",
        f"{many.n_occurrences / few.n_occurrences:.0f} times as many matches to check and sample",
    )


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the research data's folder")
    parser.add_argument("--every", type=int, default=10, help="load every nth compound (default: 10)")
    parser.add_argument("--only", choices=["start-up", "load", "scanning"])
    parser.add_argument("--float32", action="store_true", help="compare the float32 load with nothing else")
    args = parser.parse_args()
    if any(os.environ.get(name) != value for name, value in ENVIRONMENT.items()):
        # The libraries read these as they are imported.
        environment = {name: value for name, value in (os.environ | ENVIRONMENT).items() if value is not None}
        sys.exit(subprocess.run([sys.executable, *sys.orig_argv[1:]], env=environment).returncode)
    with TemporaryDirectory() as scratch:
        parts = {
            "start-up": start_up_rows(Path(scratch)),
            "load": load_rows(request_for(args.data / "en280", Path(scratch), args.every), args.float32),
            "scanning": scanning_rows(args.data, Path(scratch)),
        }
        rows = [row for name, part in parts.items() if args.only in (None, name) for row in part]
    print(tabulate(rows, ["", "speed", "what limits it"], "github"))


if __name__ == "__main__":
    main()
