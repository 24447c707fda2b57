"""The load that the benchmarks share."""

import argparse
from pathlib import Path

from ncdb.inputs.corpus.files import find_corpus
from ncdb.inputs.corpus.sampling import Sampling
from ncdb.inputs.ratings import read_ratings
from ncdb.study.load.pipeline import LoadRequest

SAMPLING = Sampling("first", max_sequences=1000)


def add_workload_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ratings", type=Path, help="a TSV file with a header")
    parser.add_argument("corpus", type=Path)


def thinned_ratings(ratings: Path, folder: Path, every: int) -> Path:
    """A copy with every nth compound."""
    header, *rows = ratings.read_text(encoding="utf-8").splitlines(keepends=True)
    path = folder / (ratings.name if every == 1 else f"every-{every}.tsv")
    path.write_text("".join([header, *rows[::every]]), encoding="utf-8")
    return path


def request_for(args: argparse.Namespace, folder: Path, every: int) -> LoadRequest:
    ratings = thinned_ratings(args.ratings, folder, every)
    corpus = find_corpus([args.corpus])
    return LoadRequest(folder / "all.duckdb", read_ratings([ratings]), (ratings,), corpus, sampling=SAMPLING)
