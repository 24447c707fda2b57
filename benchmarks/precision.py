"""How far bfloat16 and int8 move the default method's scores from those of float32.

    python -m benchmarks.precision $DATA [--every 5]

Each cell has the root mean square and the largest of the changes, over all three targets.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tabulate import tabulate

from ncdb.encode import PRECISIONS
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import Sample
from ncdb.methods.base import MethodOptions
from ncdb.methods.driver import draw_sample
from ncdb.methods.multilingual.method import Multilingual
from ncdb.stats.ranks import Floats

SETS = {"en280": Inputs(max_sequences=10, language="en"), "fr180": Inputs(max_sequences=3, language="fr")}
KINDS = ["compounds", "sentences", "words alone"]


def scores_of(sample: Sample, language: str, precision: str) -> list[Floats]:
    """Return the scores of each of the `KINDS`."""
    method = Multilingual(MethodOptions(language=language, device="cpu", precision=precision))
    compounds = [(compound.name, None, None) for compound in sample.compounds]
    sentences = [(sequence.compound, sequence.id, None) for sequence in sample.all_sequences]
    scores, alone = method.score(sample), method.score_words(sample.compounds)
    return [scores.look_up(compounds), scores.look_up(sentences), alone.look_up(compounds)]


def rows(folder: Path, inputs: Inputs, every: int) -> Iterator[list[str]]:
    compounds = read_ratings([folder / "ratings.tsv"], inputs).compounds[::every]
    sample = draw_sample(find_corpus([folder / "sentences.tsv.gz"]), compounds, inputs)
    exact = scores_of(sample, inputs.language, PRECISIONS[0])
    for precision in PRECISIONS[1:]:
        pairs = zip(scores_of(sample, inputs.language, precision), exact, strict=True)
        changes = [abs(rounded - wanted) for rounded, wanted in pairs]
        cells = [f"{np.sqrt(np.nanmean(change**2)):.4f}, {np.nanmax(change):.4f}" for change in changes]
        yield [folder.name, precision, *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the research data's folder")
    parser.add_argument("--every", type=int, default=1, help="score every nth compound (default: 1)")
    args = parser.parse_args()
    table = [row for name, inputs in SETS.items() for row in rows(args.data / name, inputs, args.every)]
    print(tabulate(table, ["set", "precision", *KINDS], "github"))


if __name__ == "__main__":
    main()
