"""Rebuild the default method's weights, from the public data alone.

ncdb download en280 --out en280
python -m ncdb.methods.multilingual.rebuild en280
"""

import argparse
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ncdb.drafts import write_files
from ncdb.errors import NcdbError
from ncdb.inputs.compounds import make_compound
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.matching.forms import find_named
from ncdb.inputs.options import Inputs, Matching
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import WORDS, Occurrence, sequence_id
from ncdb.inputs.sets import SETS
from ncdb.inputs.tables.reader import read_table
from ncdb.methods.marks import looks_like_name
from ncdb.methods.multilingual.evidence import Centres, Encoded, encode, load_encoder, plain_signals
from ncdb.methods.multilingual.training import Examples, train
from ncdb.methods.multilingual.weights import SHIPPED, Weights
from ncdb.stats.ranks import Floats

MEASURED_LANGUAGES = ("en", "fr", "pt")

# Fewer than `ncdb score` takes, so that the weights suit the noisier means of a small corpus too.
_N_SENTENCES = 30
_MIN_SENTENCES = 3
_RATING_OF_LABEL = {"0": 1.0, "1": 4.4}
"""Roughly what raters give an idiom, and a literal compound."""

Rated = list[tuple[Occurrence, Sequence[float]]]


def rated_sentences(folder: Path) -> Rated:
    """Some sentences of each of en280's compounds, with that compound's ratings."""
    rating_set = read_ratings([folder / "ratings.tsv"])
    corpus = find_corpus([folder / "sentences.tsv.gz"], keep_named_rows=True)
    sampling = Inputs(max_sequences=_N_SENTENCES)
    found = sample_corpus(corpus, rating_set.compounds, sampling).sequences
    return [
        ((compound, item.passage), ratings)
        for compound, ratings in zip(rating_set.compounds, rating_set.matrix(), strict=True)
        if len(found[compound.name]) >= _MIN_SENTENCES and not np.isnan(ratings).any()
        for item in found[compound.name][:_N_SENTENCES]
    ]


def labelled_uses(folder: Path) -> dict[str, Rated]:
    """By language. Names are left out: SemEval labels them literal, and they have a rule of their own."""
    # The task's other files are for testing on.
    [path] = [
        folder / "upstream" / item.path
        for item in SETS["en280"].sources
        if item.path.endswith("train_zero_shot.csv")
    ]
    uses: dict[str, Rated] = defaultdict(list)
    for row in read_table(path, {role: [] for role in ("language", "mwe", "target", "label")}).rows:
        matching = Matching(language=row.text("language").lower())
        compound = make_compound(row.text("mwe"), head_first=matching.is_head_first(row.text("mwe")))
        found = find_named(row.text("target"), compound, matching)
        if found and not looks_like_name(found.passage):
            ratings = [_RATING_OF_LABEL[row.text("label")], np.nan, np.nan]
            uses[matching.language].append(((compound, found.passage), ratings))
    return uses


def encode_all(rated: Rated, language: str) -> Encoded:
    return encode(load_encoder("cpu"), [occurrence for occurrence, _ in rated], language)


def centres_of(languages: Sequence[Encoded]) -> Centres:
    """Each language counts the same, so that what is peculiar to one stays small."""

    def mean(parts: Sequence[Mapping[str, Floats]]) -> dict[str, Floats]:
        return {space: np.mean([np.nanmean(part[space], 0) for part in parts], 0) for space in parts[0]}

    words = [encoded.forms[word] for encoded in languages for word in WORDS]
    return Centres(mean(words), mean([encoded.context for encoded in languages]))


def examples_of(rated: Rated, encoded: Encoded, centres: Centres) -> Examples:
    names, ratings = [compound.name for (compound, _), _ in rated], np.array([row for _, row in rated])
    return Examples(names, plain_signals(encoded, centres), encoded.states, ratings).without_nan()


def training_data(folder: Path) -> tuple[Centres, Examples, Examples]:
    """The centres, the rated compounds and the labelled uses."""
    sentences, labelled = rated_sentences(folder), labelled_uses(folder)
    if not sentences:
        raise NcdbError(f"{folder}: no compound has all three ratings and {_MIN_SENTENCES} sentences.")
    english = sentences, encode_all(sentences, "en")
    uses = {language: (rated, encode_all(rated, language)) for language, rated in labelled.items()}
    centres = centres_of([english[1], *(encoded for code, (_, encoded) in uses.items() if code != "en")])
    of_uses = Examples.joined([examples_of(*part, centres) for part in uses.values()])
    return centres, examples_of(*english, centres).mean_by_compound(), of_uses


def build_weights(centres: Centres, rated: Examples, uses: Examples) -> Weights:
    fitted_on = sorted({sequence_id(name) for name in (*rated.compounds, *uses.compounds)})
    return Weights(
        load_encoder("cpu").fingerprints, centres, *train(rated, uses), fitted_on, MEASURED_LANGUAGES
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="as written by `ncdb download en280`")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="default: the file that ncdb reads")
    args = parser.parse_args()
    try:
        weights = build_weights(*training_data(args.folder))
        write_files({args.out: weights.text.encode()})
    except (NcdbError, OSError) as error:
        parser.exit(1, f"ncdb: {error}\n")
    print(f"Wrote {args.out}, fitted on {len(weights.fitted_on)} compounds.")


if __name__ == "__main__":
    main()
