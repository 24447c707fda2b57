"""How well the default method agrees with people, paired against the other shipped methods.

  ncdb download en280 --out en280
  python benchmarks/score_accuracy.py $DATA en280/ [SET...] [--against fitted unfitted paper]

No compound is scored with weights that were fitted to it: for each of ten folds, the default is trained anew
on the download without that fold's compounds; and for pt180, without any Portuguese label. What the models
read is cached, so only the first run is slow.

With --fit N, it shows instead what `ncdb fit` gains from N ratings, on the set's other compounds.
"""

import argparse
import gzip
import hashlib
import logging
import pickle
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from ncdb.methods.blend import fit_blend
from ncdb.methods.results.reading import STEP, is_readable, read_signals, select
from ncdb.methods.results.summaries import sentence_scores
from scipy.stats import spearmanr
from score_sets import SETS
from tabulate import tabulate

from ncdb.inputs.records import TARGETS, sequence_id
from ncdb.methods.multilingual.correcting import CorrectionFitter
from ncdb.methods.multilingual.evidence import plain_signals, states_of
from ncdb.methods.multilingual.method import MultilingualMethod, probe_signals, total
from ncdb.methods.multilingual.rebuild import labelled_uses, training_data
from ncdb.methods.multilingual.training import Examples, train
from ncdb.methods.multilingual.weights import FORMAT, shipped_weights
from ncdb.methods.registry import DEFAULT_METHOD, METHODS, choose_method, default_method
from ncdb.stats.bootstrap import differences, estimates
from ncdb.stats.cosine import cosine
from ncdb.stats.folds import grouped_folds

N_FOLDS = 10
UNSEEN = "unseen"
N_DRAWS = 20
SIZES = {"en280": (100, 10, 3)}
HEADERS = ["target", "measure", "n", "method", "value", "95% interval", "default's gain", "95% interval", "p"]


class Bench:
    def __init__(self, data, download, folder):
        self.data, self.download, self.folder = data, download, folder

    def cached(self, key, compute):
        path = self.folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.pickle"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(compute()))
        return pickle.loads(path.read_bytes())

    @cached_property
    def training(self):
        return self.cached((FORMAT, "training"), lambda: training_data(self.download))[1:]

    @cached_property
    def folds(self):
        """Of each compound that the shipped weights were fitted to."""
        names = sorted({name for part in self.training for name in part.compounds})
        return dict(zip(names, grouped_folds(names, N_FOLDS).tolist(), strict=True))

    @cache  # noqa: B019 (there is one Bench)
    def weights_without(self, fold):
        """A fold is a number, or a language."""
        if fold == UNSEEN:
            return shipped_weights()
        left_out = [name for name, own in self.folds.items() if str(own) == fold]
        left_out += [compound.name for (compound, _), _ in self.uses.get(fold, [])]
        probes, sums = train(*(part.where(~np.isin(part.compounds, left_out)) for part in self.training))
        return replace(shipped_weights(), probes=probes, sums=sums)

    @cached_property
    def uses(self):
        return labelled_uses(self.download)

    def examples(self, rated):
        reader = default_method(rated.language, "cpu").reader

        def read(rows):
            encoded = reader.encode(rated.occurrences[rows])
            signals = plain_signals(encoded, reader.weights.centres)
            return Examples(rated.names[rows].tolist(), signals, encoded.states, rated.ratings[rows])

        steps = [slice(start, start + STEP) for start in range(0, len(rated.ratings), STEP)]
        key = (FORMAT, reader.weights.centres.word["granite"].sum(), rated.language, rated.occurrences)
        return self.cached(key, lambda: Examples.joined(list(map(read, steps))))

    def default_scores(self, rated, kept):
        examples, reader = self.examples(rated), default_method(rated.language, "cpu").reader
        folds = np.array([str(self.folds.get(name, UNSEEN)) for name in rated.names])
        if rated.language == "pt" and rated.level == "compound":
            folds = np.full(len(folds), "pt")
        scores = np.full(rated.ratings.shape, np.nan)
        for fold in np.unique(folds).tolist():
            weights, rows = self.weights_without(fold), kept & (folds == fold)
            own = examples.where(rows)
            method = MultilingualMethod(DEFAULT_METHOD, replace(reader, weights=weights))
            signals = {**own.signals, **probe_signals(weights.probes, own.states)}
            scores[rows] = scores_of(method, signals, rated.names[rows], rated.level)
        return scores

    def other_scores(self, name, rated, kept):
        if name == "static":
            return static_scores(self.data, rated)
        method = choose_method(name, None, rated.language, "cpu")
        key = (method.reader.key, rated.occurrences)
        signals = select(self.cached(key, lambda: read_signals(method.reader, rated.occurrences)), kept)
        scores, names = np.full(rated.ratings.shape, np.nan), rated.names[kept]
        is_seen = np.mean([sequence_id(name) in method.fitted_on for name in names]) > 0.5
        if is_seen and rated.level == "compound":
            scores[kept] = refitted_scores(signals, names, rated.ratings[kept])
        else:
            scores[kept] = scores_of(method, signals, names, rated.level)
        return scores

    def report(self, title, against):
        rated = SETS[title](self.data)
        # Outside English, `ncdb score` had only the paper's setting.
        others = [*(against if rated.language == "en" else ["paper"]), *["static"] * (title == "ladec")]
        for size in SIZES.get(title, [None]):
            kept = rated.places < size if size else np.ones(len(rated.ratings), bool)
            scores = {name: self.other_scores(name, rated, kept) for name in others}
            rows = compare(rated, self.default_scores(rated, kept), scores)
            heading = f"{title}, {kept.sum():,} sentences" + (f", up to {size} a compound" if size else "")
            print(f"\n{heading}\n\n{tabulate(rows, HEADERS, 'github', disable_numparse=True)}", flush=True)

    def report_fitting(self, title, sizes):
        rated = SETS[title](self.data)
        weights = self.weights_without("pt" if rated.language == "pt" else UNSEEN)
        examples = self.examples(rated)
        signals = {**examples.signals, **probe_signals(weights.probes, examples.states)}
        examples = replace(examples, signals=signals).without_nan().mean_by_compound()
        rows = [
            [target, size, *fitting_gains(weights, examples, target, size)]
            for column, target in enumerate(TARGETS)
            for size in sizes
            if not np.isnan(examples.ratings[:, column]).any()
        ]
        headers = ["target", "ratings", "mean gain in rho", "worst", "best"]
        print(f"\n{title}, {N_DRAWS} draws\n\n{tabulate(rows, headers, 'github', '+.3f')}", flush=True)


def fitting_gains(weights, examples, target, size):
    column, gains = TARGETS.index(target), []
    for draw in range(N_DRAWS):
        is_rated = np.random.default_rng(draw).permutation(len(examples.compounds)) < size
        known, rest = examples.where(is_rated), examples.where(~is_rated)
        correction = CorrectionFitter(weights, known, "compound", target, list(known.compounds)).correction()
        fitted = replace(weights, corrections=dict.fromkeys(TARGETS, correction))
        own = {f"own_{name}": correction.probe(states_of(rest.states, target)) for name in TARGETS}
        before, after = (
            spearmanr(total(one, {**rest.signals, **own}, "compound")[:, column], rest.ratings[:, column])[0]
            for one in (weights, fitted)
        )
        gains.append(after - before)
    return np.mean(gains), min(gains), max(gains)


def scores_of(method, signals, names, level):
    """A row for each sentence: its own scores, or its compound's."""
    if level == "sentence":
        return sentence_scores(method, signals)
    scores, readable = np.full((len(names), len(TARGETS)), np.nan), is_readable(signals)
    readable &= ~np.isnan(list(signals.values())).any(axis=0)
    for name in np.unique(names[readable]):
        rows = (names == name) & readable
        scores[names == name] = method.of_compound(
            select(signals, rows), np.full((1, rows.sum()), 1 / rows.sum())
        )
    return scores


def refitted_scores(signals, names, ratings):
    """`fitted`, cross-validated on this set's own sentences."""
    distinct, firsts, owners = np.unique(names, return_index=True, return_inverse=True)
    means = {
        name: np.array([np.nanmean(values[owners == owner]) for owner in range(len(distinct))])
        for name, values in signals.items()
    }
    folds, scores = grouped_folds(distinct.tolist(), N_FOLDS), np.empty((len(distinct), len(TARGETS)))
    for fold in range(N_FOLDS):
        blend = fit_blend(select(means, folds != fold), ratings[firsts][folds != fold])
        scores[folds == fold] = blend.of_means(select(means, folds == fold))
    return scores[owners]


def static_scores(data, rated):
    """The compound's cosine with each word, and the sum of the two."""
    with gzip.open(data / "static" / "vectors.en.txt.gz", "rt", encoding="utf-8") as lines:
        vectors = dict(line.split(" ", 1) for line in lines)
    whole, head, modifier = (
        np.array(
            [vectors.get(getattr(item, part), "0 " * 300).split() for item, _ in rated.occurrences], float
        )
        for part in ("name", "head", "modifier")
    )
    return np.column_stack([(h := cosine(whole, head)) + (m := cosine(whole, modifier)), h, m])


def compare(rated, default, others):
    _, firsts, owners = np.unique(rated.names, return_index=True, return_inverse=True)
    items = firsts if rated.level == "compound" else slice(None)
    rows = []
    for column, target in enumerate(TARGETS):
        ratings, mine = rated.ratings[items, column], default[items, column]
        if np.isnan(ratings).all():
            continue
        kind = "auc" if len(np.unique(ratings)) == 2 else "rho"
        for measure in [kind, f"{kind}_within"][: 1 + (rated.level == "sentence")]:
            for name, scores in {DEFAULT_METHOD: default, **others}.items():
                value, low, high = estimates(scores[items, column], ratings, owners[items])[measure]
                test = differences(scores[items, column], mine, ratings, owners[items])[measure]
                gain = [f"{test.difference:+.3f}", span(test.low, test.high), f"{test.p_value:.1g}"]
                own = [target, measure, test.n_compounds, name, f"{value:.3f}", span(low, high)]
                rows.append(own + (gain if name != DEFAULT_METHOD else [""] * 3))
    return rows


def span(low, high):
    return f"{low:.3f} to {high:.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("download", type=Path, help="as written by `ncdb download en280`")
    parser.add_argument("sets", nargs="*", help=f"any of {', '.join(SETS)} (default: all)")
    parser.add_argument("--against", nargs="+", choices=METHODS[1:], default=["fitted"], help="in English")
    parser.add_argument("--fit", type=int, nargs="+", metavar="N")
    parser.add_argument("--cache", type=Path, default=Path("warehouse/score-signals"))
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    bench = Bench(args.data, args.download, args.cache)
    for title in args.sets or SETS:
        if args.fit:
            bench.report_fitting(title, args.fit)
        else:
            bench.report(title, args.against)


if __name__ == "__main__":
    main()
