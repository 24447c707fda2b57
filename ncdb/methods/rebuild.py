"""Rebuild the weights that ship with ncdb, from the public data alone.

ncdb download en280 --out en280
python -m ncdb.methods.rebuild en280
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from ncdb.encode.signal_encoder import SignalEncoder
from ncdb.errors import NcdbError
from ncdb.inputs.corpus.files import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import sequence_id
from ncdb.methods.blend import even_blend, fit_blend, rating_matrix
from ncdb.methods.signals import SIGNALS, WORDS, Background, encode_occurrences, read_out
from ncdb.methods.weights import SHIPPED, Weights

# Fewer than `ncdb score` takes, so that the weights suit the noisier means of a small corpus too.
_SAMPLING = Inputs(max_sequences=30)
_MIN_SENTENCES = 10
_N_COMMON_PIECES = 1000


def build_weights(folder: Path) -> Weights:
    rating_set = read_ratings([folder / "ratings.tsv"])
    sample = sample_corpus(find_corpus([folder / "sentences.tsv.gz"]), rating_set.compounds, _SAMPLING)
    ratings = rating_matrix(rating_set)
    counts = np.array([len(sample.sequences[compound.name]) for compound in rating_set.compounds])
    usable = (counts >= _MIN_SENTENCES) & ~np.isnan(ratings).any(axis=1)
    if usable.sum() < 2:
        raise NcdbError(f"{folder}: too few compounds have all three ratings and {_MIN_SENTENCES} sentences.")
    compounds = [compound for compound, keep in zip(rating_set.compounds, usable, strict=True) if keep]
    occurrences = [
        (compound, item.passage) for compound in compounds for item in sample.sequences[compound.name]
    ]

    encoder = SignalEncoder("cpu")
    pieces = Counter(encoder.context_pieces([passage for _, passage in occurrences]))
    shares = {piece: count / pieces.total() for piece, count in pieces.most_common(_N_COMMON_PIECES)}
    parts = [[(compound, item.passage) for item in sample.sequences[compound.name]] for compound in compounds]
    encoded = [encode_occurrences(encoder, part, shares) for part in parts]
    background = Background(
        shares,
        np.vstack([by_role[word]["topic"] for by_role in encoded for word in WORDS]).mean(0).tolist(),
        np.vstack([by_role["context"]["topic"] for by_role in encoded]).mean(0).tolist(),
    )
    signals = [read_out(*pair, background).signals for pair in zip(encoded, parts, strict=True)]
    means = {name: np.array([np.nanmean(of_compound[name]) for of_compound in signals]) for name in SIGNALS}
    blends = {"fitted": fit_blend(means, ratings[usable]), "unfitted": even_blend(means)}
    fitted_on = sorted(sequence_id(compound.name) for compound in compounds)
    return Weights("en", encoder.fingerprints, blends, background, fitted_on)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="as written by `ncdb download en280`")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="default: the file that ncdb reads")
    args = parser.parse_args()
    try:
        weights = build_weights(args.folder)
        weights.save(args.out)
    except (NcdbError, OSError) as error:
        parser.exit(1, f"ncdb: {error}\n")
    print(f"Wrote {args.out}, fitted on {len(weights.fitted_on)} compounds.")


if __name__ == "__main__":
    main()
