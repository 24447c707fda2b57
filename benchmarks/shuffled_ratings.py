"""Check the statistics on a real warehouse, with the latest run's ratings of the compound.

python -m benchmarks.shuffled_ratings warehouse/ncdb.duckdb
"""

import sys

import numpy as np

from ncdb.grid.analysis.held_out import choose
from ncdb.grid.analysis.score_matrix import ScoreMatrix
from ncdb.stats.folds import held_out_halves
from ncdb.stats.ranks import spearman
from ncdb.warehouse import Warehouse

N_SHUFFLES = 12
N_CHECKED_FOLDS = 20


def main(path: str) -> None:
    with Warehouse.open(path) as warehouse:
        grid = ScoreMatrix(warehouse, warehouse.run)
        [ratings] = grid.ratings(warehouse.rating_set, ["compound"])
        scores = grid.scores(np.arange(grid.n_settings))
        print(f"{grid.n_settings:,} settings, {len(grid.compounds):,} compounds")

        checked = choose(grid, ratings[None])[:N_CHECKED_FOLDS]
        seen = np.where(held_out_halves(grid.compounds, ratings), np.nan, ratings)
        n_same = sum(
            choice.setting == np.nanargmax(spearman(scores, seen[choice.fold, None])[0]) for choice in checked
        )
        print(f"The shortlist chose as a search of every setting does in {n_same} of {len(checked)} folds.")

        shuffled = np.random.default_rng(0).permuted(np.tile(ratings, (N_SHUFFLES, 1)), axis=1)
        best = np.nanmax(spearman(scores, shuffled)[0], axis=1)
        held_out = np.array(
            [np.nanmean([choice.held_out_rho for choice in choose(grid, row[None])]) for row in shuffled]
        )
        for name, rhos in (("best", best), ("held-out", held_out)):
            print(f"Shuffled, {name} rho: mean {rhos.mean():.3f}, from {rhos.min():.3f} to {rhos.max():.3f}")


if __name__ == "__main__":
    main(sys.argv[1])
