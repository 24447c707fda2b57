"""Rebuild the default method's weights from its teaching examples.

python -m ncdb.methods.multilingual.rebuild
"""

import argparse
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ncdb.drafts import write_files
from ncdb.errors import NcdbError
from ncdb.inputs.compounds import make_compound
from ncdb.inputs.matching.forms import find_named
from ncdb.inputs.names import MODEL_LABELLED, name_hash
from ncdb.inputs.options import Matching
from ncdb.inputs.records import TARGETS, WORDS, Compound, Occurrence
from ncdb.inputs.tables.reader import read_table
from ncdb.languages import get_language
from ncdb.languages.dictionaries import zipf_frequency
from ncdb.methods.multilingual.evidence import (
    Centres,
    Encoded,
    encode,
    encode_words,
    load_encoder,
    plain_signals,
)
from ncdb.methods.multilingual.training import Examples, train
from ncdb.methods.multilingual.weights import SHIPPED, Weights, WordsAlone
from ncdb.stats.ranks import Floats

EXAMPLES = Path(__file__).with_name("examples")
MEASURED_LANGUAGES = ("en", "fr", "pt")

_RATING_OF_LABEL = {"0": 0.7, "1": 4.6}
"""Roughly what the examples give an idiom, and a literal compound."""
_FREQUENT = 3.0
"""On the Zipf scale: once in a million words."""

Rated = list[tuple[Occurrence, Sequence[float]]]


@dataclass(frozen=True)
class Teaching:
    """The encoded teaching examples."""

    centres: Centres
    rated: Examples
    words_alone: Examples
    uses: Examples
    frequent: set[str]


def read_examples(path: Path) -> dict[str, Rated]:
    """Return each sentence of a file with its ratings, by language."""
    ratings = [f"{target}_rating" for target in TARGETS]
    roles = ("language", "compound", *WORDS, "sentence", "literal", *ratings)
    examples: dict[str, Rated] = defaultdict(list)
    for row in read_table(path, {role: [] for role in roles}).rows:
        compound = make_compound(*map(row.text, ("compound", *WORDS)))
        found = find_named(row.text("sentence"), compound, Matching(language=row.text("language")))
        if not found:
            raise row.error(f"the sentence lacks {compound.name}. Correct it.")
        label = _RATING_OF_LABEL.get(row.text("literal"))
        values = [label, np.nan, np.nan] if label else [float(row.text(name)) for name in ratings]
        examples[row.text("language")].append(((compound, found.passage), values))
    return examples


def encode_examples(folder: Path = EXAMPLES) -> Teaching:
    rated, uses = read_examples(folder / "compounds.tsv"), read_examples(folder / "uses.tsv")
    encoder = load_encoder("cpu")
    encoded = {code: encode(encoder, [item for item, _ in rows], code) for code, rows in rated.items()}
    centres = _centres(list(encoded.values()))

    def examples(rows: Sequence[tuple[Compound, Sequence[float]]], own: Encoded) -> Examples:
        names, ratings = [compound.name for compound, _ in rows], np.array([values for _, values in rows])
        return Examples(names, plain_signals(own, centres), own.states, ratings).without_nan()

    in_sentences, alone, labelled, frequent = [], [], [], set()
    for code, own in rated.items():
        rows = [(compound, values) for (compound, _), values in own]
        compounds = dict(rows)
        in_sentences.append(examples(rows, encoded[code]).mean_by_compound())
        alone.append(examples(list(compounds.items()), encode_words(encoder, list(compounds), code)))
        if get_language(code).splitting:
            frequent |= {item.name for item in compounds if zipf_frequency(item.name, code) >= _FREQUENT}
    for code, own in uses.items():
        rows = [(compound, values) for (compound, _), values in own]
        labelled.append(examples(rows, encode(encoder, [item for item, _ in own], code)))
    joined = Examples.joined
    return Teaching(centres, joined(in_sentences), joined(alone), joined(labelled), frequent)


def _centres(languages: Sequence[Encoded]) -> Centres:
    """Average the words and the contexts. Each language counts the same."""

    def mean(parts: Sequence[Mapping[str, Floats]], *spaces: str) -> dict[str, Floats]:
        return {space: np.mean([np.nanmean(part[space], 0) for part in parts], 0) for space in spaces}

    words = [encoded.forms[word] for encoded in languages for word in WORDS]
    contexts = [encoded.context for encoded in languages]
    return Centres(mean(words, "granite", "minilm", "middle"), mean(contexts, "granite", "middle"))


def build_weights(teaching: Teaching) -> Weights:
    names = {*teaching.rated.compounds, *teaching.uses.compounds}
    return Weights(
        load_encoder("cpu").fingerprints,
        teaching.centres,
        *train(teaching.rated, teaching.uses, teaching.frequent),
        fitted_on=sorted({MODEL_LABELLED + name_hash(name) for name in names}),
        languages=MEASURED_LANGUAGES,
        words_alone=WordsAlone(*train(teaching.words_alone, None, teaching.frequent)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--out", type=Path, default=SHIPPED, help="Write the weights here, and not to ncdb's own file."
    )
    args = parser.parse_args()
    try:
        weights = build_weights(encode_examples())
        write_files({args.out: weights.text.encode()})
    except (NcdbError, OSError) as error:
        parser.exit(1, f"ncdb: {error}\n")
    print(f"Wrote {args.out}, fitted on {len(weights.fitted_on)} compounds.")


if __name__ == "__main__":
    main()
