"""Write the default method's scores of en280, each from weights that were trained without that compound.

  ncdb download en280 --out en280
  python benchmarks/cross_validate.py en280 held-out.csv

The sentences are those of `ncdb load` with the same --max-sequences, so the file suits `ncdb methods --add`.
"""

import argparse
import csv
from pathlib import Path
from tempfile import TemporaryDirectory

from score_accuracy import Bench
from score_sets import of_folder

from ncdb.inputs.records import TARGETS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("download", type=Path, help="as written by `ncdb download en280`")
    parser.add_argument("out", type=Path)
    parser.add_argument("--max-sequences", type=int, default=10)
    args = parser.parse_args()
    rated = of_folder(args.download, "en", 1, args.max_sequences, order="hash")
    print("Training the default method for each of ten folds. That takes some minutes.", flush=True)
    with TemporaryDirectory() as cache:
        bench = Bench(None, args.download, Path(cache))
        scores = bench.default_scores(rated, bench.examples(rated))
    with args.out.open("w", encoding="utf-8", newline="") as stream:
        rows = dict(zip(rated.names, scores.tolist(), strict=True))
        header = ["compound", *(f"{target}_score" for target in TARGETS)]
        csv.writer(stream).writerows([header, *([name, *row] for name, row in rows.items())])


if __name__ == "__main__":
    main()
