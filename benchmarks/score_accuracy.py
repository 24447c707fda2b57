"""How well the methods of `ncdb score` agree with people, beside the paper's best setting.

  python benchmarks/score_accuracy.py $DATA [en280] [farahmand] [semeval]

The signals are cached, so that only the first run encodes anything.
"""

import argparse
import hashlib
from dataclasses import astuple
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import rankdata
from tabulate import tabulate

from ncdb.inputs.corpus.files import find_corpus
from ncdb.inputs.corpus.sampling import Sampling, sample_corpus
from ncdb.inputs.matching.forms import Matching
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import MIN_LENGTHS
from ncdb.methods.blend import TARGETS, fit_blend, rating_matrix
from ncdb.methods.registry import METHODS, choose_method
from ncdb.methods.signals import SIGNALS, SPACES, looks_like_name
from ncdb.methods.weights import read_weights
from ncdb.stats.bootstrap import Difference, interval, paired_tests
from ncdb.stats.ranks import spearman
from ncdb.study.scoring.by_sentence import find_uses

N_REPEATS, N_FOLDS, N_RESAMPLES = 10, 10, 1000
SCORERS = {name: choose_method(name, None, "en", "auto") for name in METHODS}
HEADERS = ["method", "target", "n", "rho", "95% interval", "gain on paper", "95% interval", "p"]


def measure(cache, occurrences):
    """Each method's rows. The two blends share theirs."""
    rows = {}
    for name, depends_on in (("fitted", (SIGNALS, read_weights().background)), ("paper", ())):
        path = (
            cache / f"{hashlib.sha256(repr((name, depends_on, occurrences)).encode()).hexdigest()[:16]}.npy"
        )
        if not path.exists():
            cache.mkdir(parents=True, exist_ok=True)
            np.save(path, SCORERS[name].measure(occurrences))
        rows[name] = np.load(path)
    return rows | {"unfitted": rows["fitted"]}


class RatedSet:
    def __init__(self, folder, cache):
        rating_set = read_ratings([folder / "ratings.tsv"])
        self.compounds, self.ratings = rating_set.compounds, rating_matrix(rating_set)
        self.subsets = {rating.compound: rating.columns.get("subset") for rating in rating_set.ratings}
        corpus = find_corpus([folder / "sentences.tsv.gz"])
        sample = sample_corpus(corpus, self.compounds, sampling=Sampling("first"))
        found = [
            (owner, position, sequence)
            for owner, compound in enumerate(self.compounds)
            for position, sequence in enumerate(sample.sequences[compound.name][:100])
        ]
        owners, positions, self.sequences = zip(*found, strict=True)
        self.owners, self.positions = np.array(owners), np.array(positions)
        self.rows = measure(cache, [(self.compounds[owner], item.passage) for owner, _, item in found])

    def means(self, method, kept=True):
        rows = self.rows[method]
        parts = (rows[(self.owners == owner) & kept] for owner in range(len(self.compounds)))
        return np.array(
            [np.nanmean(part, 0) if len(part) else np.full(rows.shape[1], np.nan) for part in parts]
        )

    def shipped(self, method, kept=True):
        """[1, compound, target]"""
        return SCORERS[method].of_means(self.means(method, kept))[None]

    def cross_validated(self, means):
        """[repeat, compound, target]. Scaling, penalty and weights all come from the training folds."""
        generator = np.random.default_rng(0)
        scores = np.empty((N_REPEATS, *self.ratings.shape))
        for repeat in scores:
            folds = generator.permutation(len(means)) % N_FOLDS
            for fold in range(N_FOLDS):
                training = (folds != fold) & ~np.isnan(means).any(axis=1)
                blend = fit_blend(means[training], self.ratings[training])
                repeat[folds == fold] = blend.of_means(means[folds == fold])
        return scores

    def rhos(self, scores):
        return [spearman(scores[:, :, t], self.ratings.T[[t]])[0].mean() for t in range(len(TARGETS))]

    def compare(self, title, methods, members=True):
        rows = []
        for index, target in enumerate(TARGETS):
            ratings = np.where(members, self.ratings[:, index], np.nan)
            for name, scores in methods.items() if not np.isnan(ratings).all() else ():
                mine = scores[:, :, index]
                tests = paired_tests(methods["paper"][0, :, index], mine, ratings)
                # The repeats share their compounds, so averaging them makes the error no smaller.
                test = Difference(*np.mean([astuple(test) for test in tests], axis=0))
                bounds = np.mean([interval(repeat, ratings) for repeat in mine], axis=0)
                gain = [f"{test.difference:+.3f}", span(test.low, test.high), f"{test.p_value:.1g}"]
                own = [name, target, int(test.n_compounds), f"{test.rho:.3f}", span(*bounds)]
                rows.append(own + (gain if name != "paper" else [""] * 3))
        show(title, rows, HEADERS)


def en280(data, cache):
    rated = RatedSet(data / "en280", cache)

    def methods(kept=True):
        fitted = rated.cross_validated(rated.means("fitted", kept))
        return {"fitted": fitted} | {name: rated.shipped(name, kept) for name in ("unfitted", "paper")}

    scores = methods()
    rated.compare(f"en280; fitted is {N_REPEATS} x {N_FOLDS}-fold cross-validated", scores)
    is_among_180 = [rated.subsets[compound.name] in ("reddy90", "cordeiro90") for compound in rated.compounds]
    rated.compare("reddy90 and cordeiro90", scores, is_among_180)
    is_elsewhere = [not item.columns["source"].startswith(("semeval", "astitch")) for item in rated.sequences]
    rated.compare("without sentences from the sources of `ncdb download`", methods(np.array(is_elsewhere)))
    show("shipped weights, in sample", [numbers(rated.rhos(rated.shipped("fitted")))], TARGETS)

    rows = [
        [size, name, *numbers(rated.rhos(scores))]
        for size in (1, 3, 10, 30, 100)
        for name, scores in methods(rated.positions < size).items()
    ]
    show("by number of sentences", rows, ["sentences", "method", *TARGETS])
    rows, means = [], rated.means("fitted")
    for group in (*SPACES, "pair", "quoted"):
        is_in = np.array([signal.startswith(group) for signal in SIGNALS])
        alone, without = (rated.rhos(rated.cross_validated(means * kept)) for kept in (is_in, ~is_in))
        rows.append([group, *numbers(alone), *numbers(without)])
    show("by signal", rows, ["signal", *(f"{how}: {t}" for how in ("alone", "without") for t in TARGETS)])

    errors = scores["fitted"].mean(axis=0) - rated.ratings
    show("mean absolute error", [numbers(np.abs(errors).mean(axis=0))], TARGETS)
    rows = [
        [rated.compounds[row].name, *numbers([rated.ratings[row, 0], rated.ratings[row, 0] + errors[row, 0]])]
        for row in np.argsort(-np.abs(errors[:, 0]))[:12]
    ]
    show("largest errors", rows, ["compound", "rating", "score"])


def farahmand(data, cache):
    rated = RatedSet(data / "farahmand", cache)
    n_seen = sum(read_weights().was_fitted_on(compound.name) for compound in rated.compounds)
    title = f"farahmand, with the shipped weights; {n_seen} of its compounds were fitted on"
    rated.compare(title, {name: rated.shipped(name) for name in METHODS})


def semeval(data, cache):
    corpus = find_corpus(sorted((data / "upstream").rglob("train_zero_shot.csv")))
    matching = Matching(plurals=True, spellings=True)
    english = [use for use in find_uses(corpus, [], matching) if use.cells["Language"] == "EN"]
    uses = [use for use in english if use.sequence and use.sequence.n_tokens >= MIN_LENGTHS[0]]
    rows = measure(cache, [(use.compound, use.sequence.passage) for use in uses])
    is_name = np.array([looks_like_name(use.sequence.passage) for use in uses])
    everything = np.ones(len(uses), bool)

    def scores(names):
        return {method: SCORERS[method].of_sentences(rows[method], names)[:, 0] for method in METHODS}

    labels = np.array([use.cells["Label"] == "1" for use in uses])
    compare = partial(compare_aucs, labels, np.array([use.compound.name for use in uses]))
    compare(
        f"SemEval-2022 train_zero_shot, {len(uses)} of {len(english)} English rows",
        scores(is_name),
        everything,
    )
    compare(f"the {(~is_name).sum()} rows that do not look like names", scores(is_name), ~is_name)
    compare("without the rule for names", scores(~everything), everything)
    lifted = scores(is_name) | {"paper": scores(is_name)["paper"] + 100 * is_name}
    compare("with names on top for the paper's setting too", lifted, everything)


def compare_aucs(labels, owners, title, scores, kept):
    """`within` is the mean over the compounds that have both labels. Intervals resample the compounds."""
    groups = [np.flatnonzero((owners == owner) & kept) for owner in np.unique(owners[kept])]
    resamples = np.random.default_rng(0).integers(len(groups), size=(N_RESAMPLES, len(groups)))
    draws = np.vstack([np.arange(len(groups)), resamples])
    drawn_rows = [np.concatenate([groups[group] for group in draw]) for draw in draws]
    aucs = {}
    for name, values in scores.items():
        of_groups = np.array([auc(values[rows], labels[rows]) for rows in groups])
        aucs[name, "overall"] = np.array([auc(values[rows], labels[rows]) for rows in drawn_rows])
        aucs[name, "within"] = np.nanmean(of_groups[draws], axis=1)
    rows = []
    for (name, kind), values in aucs.items():
        gains = values - aucs["paper", kind]
        own, gain = (span(*np.quantile(column[1:], [0.025, 0.975])) for column in (values, gains))
        rows.append([name, kind, f"{values[0]:.3f}", own, f"{gains[0]:+.3f}", gain])
    title += f"; {(~np.isnan(of_groups)).sum()} of {len(groups)} compounds have both labels"
    show(title, rows, ["method", "kind", "AUC", "95% interval", "gain on paper", "95% interval"])


def auc(scores, labels):
    n_pairs = labels.sum() * (~labels).sum()
    return (rankdata(scores)[labels].sum() - labels.sum() * (labels.sum() + 1) / 2) / (n_pairs or np.nan)


def span(low, high):
    return f"{low:.3f} to {high:.3f}"


def numbers(values):
    return [f"{value:.3f}" for value in values]


def show(title, rows, headers):
    print(f"\n{title}\n\n{tabulate(rows, headers, 'github', disable_numparse=True)}", flush=True)


def main():
    parts = {part.__name__: part for part in (en280, farahmand, semeval)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--cache", type=Path, default=Path("warehouse/score-signals"))
    args = parser.parse_args()
    for name in args.parts or parts:
        parts[name](args.data, args.cache)


if __name__ == "__main__":
    main()
