"""Measure how often the test of trends finds a compound that moves from literal to idiomatic uses.

    python -m benchmarks.change $DATA/sentence-ratings/astitch-en.tsv.gz CACHE.parquet

The default method scores many random draws of each compound's sentences, once, and the cache keeps the
scores. A trial then takes one draw for each compound and decade. Steady compounds keep their natural mix of
uses, and in one compound the share of idiomatic uses rises evenly.
"""

import csv
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ncdb.api.text import open_corpus
from ncdb.inputs.listed import named_by_corpus
from ncdb.inputs.options import USUAL_FORMS
from ncdb.inputs.records import Group
from ncdb.methods.base import MethodOptions
from ncdb.methods.driver import draw_sample
from ncdb.methods.registry import choose_method
from ncdb.stats.student import SIGNIFICANT
from ncdb.stats.trends import trends

SIZES, N_DECADES, N_DRAWS, N_TRIALS = (10, 30), 6, 40, 400
MIN_OF_EACH_USE, NATURAL = 4, -1


def score_draws(path: str) -> pd.DataFrame:
    """Score draws with replacement, in the natural mix and at each tenth of idiomatic uses."""
    uses = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE).query("is_name == 0")
    counts = pd.crosstab(uses.compound, uses.literal)
    counts = counts[counts.sum(axis=1) >= 10]
    # Compounds with both uses vary most, so they are the hardest for the test. All of them are kept.
    uses = uses[uses.compound.isin({*counts.index[counts.min(axis=1) > 0], *counts.index[::5]})]
    corpus, inputs = open_corpus(uses, {"language": "en", **USUAL_FORMS})
    sample = draw_sample(corpus, named_by_corpus(corpus, inputs), inputs)
    generator, groups, draws = np.random.default_rng(0), [], []
    for name, sequences in sample.sequences.items():
        is_literal = np.array([item.columns["literal"] == "1" for item in sequences])
        can_move = min(is_literal.sum(), (~is_literal).sum()) >= MIN_OF_EACH_USE
        for tenths in (NATURAL, *range(11)) if can_move else (NATURAL,):
            odds = np.where(is_literal, 10 - tenths, tenths) / 10 / np.bincount(is_literal)[is_literal * 1]
            for size in SIZES * N_DRAWS:
                drawn = generator.choice(len(sequences), size, p=None if tenths == NATURAL else odds)
                groups.append(Group(name, str(len(groups)), size, tuple(sequences[n].id for n in drawn)))
                draws.append((name, tenths, size))
    scores = choose_method(None, MethodOptions()).score(replace(sample, groups=tuple(groups)))
    keys = [(group.compound, None, group.name) for group in groups]
    figures = {column: scores.look_up(keys, column)[:, 0] for column in ("score", "standard_error")}
    return pd.DataFrame(draws, columns=["compound", "tenths", "n"]).assign(**figures)


def main(path: str, cache: str) -> None:
    if not Path(cache).exists():
        score_draws(path).to_parquet(cache)
    table, generator = pd.read_parquet(cache), np.random.default_rng(0)
    draws = {
        key: rows[["score", "standard_error", "n"]].to_numpy()
        for key, rows in table.groupby(["compound", "tenths", "n"])
    }
    names, movers = table.compound.unique(), table.query("tenths == 0").compound.unique()
    print(f"{len(names)} compounds, of which {len(movers)} can move; {N_DECADES} decades, {N_TRIALS} trials")
    print("compounds  sentences  idiomatic uses  found  listed first  any other found")
    for n_compounds in (3, 10, 40):
        for size in SIZES:
            for last in (NATURAL, 5, 10):
                tenths = np.linspace(min(last, 0), last, N_DECADES).round()
                outcomes = []
                for mover in np.resize(movers, N_TRIALS):
                    steady = generator.choice(names[names != mover], n_compounds - 1, replace=False)
                    picks = generator.permuted(np.tile(np.arange(N_DRAWS), (n_compounds, 1)), axis=1)
                    cells = [
                        [
                            draws[name, tenths[n] if name == mover else NATURAL, size][row[n]]
                            for n in range(N_DECADES)
                        ]
                        for name, row in zip([mover, *steady], picks, strict=True)
                    ]
                    result = trends(np.arange(N_DECADES) * 10.0, *np.moveaxis(cells, 2, 0))
                    is_found = result.p < SIGNIFICANT
                    others = is_found if last == NATURAL else is_found[1:]
                    outcomes.append([is_found[0], result.order()[0] == 0, others.any()])
                found, first, other = np.mean(outcomes, axis=0)
                move = "steady" if last == NATURAL else f"0 to {last / 10:.0%}"
                print(f"{n_compounds:9}  {size:9}  {move:>14}  {found:5.0%}  {first:12.0%}  {other:15.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
