"""Measure how well the default method agrees with people, and test it against other methods.

  ncdb download en280 --out en280
  python benchmarks/score_accuracy.py $DATA en280/ [SET...] [--against paper]

No compound is scored with weights that were fitted to it. For each of ten folds, the default is trained anew
on the download without that fold's compounds. For pt180 it is trained without any Portuguese label. On LADEC
it is also tested against static vectors. The models' outputs are cached, so only the first run is slow.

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
from scipy.stats import spearmanr
from score_sets import SETS
from tabulate import tabulate

from ncdb.inputs.records import TARGETS
from ncdb.methods.base import MethodOptions
from ncdb.methods.multilingual.correcting import CorrectionFitter
from ncdb.methods.multilingual.evidence import plain_signals, states_of
from ncdb.methods.multilingual.method import Multilingual, probe_signals, total
from ncdb.methods.multilingual.rebuild import labelled_uses, training_data
from ncdb.methods.multilingual.training import Examples, train
from ncdb.methods.multilingual.weights import FORMAT, shipped_weights
from ncdb.methods.registry import DEFAULT_METHOD, METHODS, choose_method
from ncdb.methods.signals import SENTENCES_PER_STEP, select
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
        """Return the signals and hidden states of each sentence, which serve the weights of every fold."""
        method, occurrences = Multilingual(MethodOptions(rated.language)), rated.occurrences
        centres = method.weights.centres

        def encode(start):
            rows = slice(start, start + SENTENCES_PER_STEP)
            encoded = method.encode(occurrences[rows])
            signals = plain_signals(encoded, centres)
            return Examples(rated.names[rows].tolist(), signals, encoded.states, rated.ratings[rows])

        starts = range(0, len(occurrences), SENTENCES_PER_STEP)
        key = (FORMAT, centres.word["granite"].sum(), rated.language, occurrences)
        return self.cached(key, lambda: Examples.joined(list(map(encode, starts))))

    def default_scores(self, rated, examples):
        folds = np.array([str(self.folds.get(name, UNSEEN)) for name in rated.names])
        if rated.language == "pt" and rated.level == "compound":
            folds = np.full(len(folds), "pt")
        scores = np.full(rated.ratings.shape, np.nan)
        for fold in np.unique(folds).tolist():
            method = Multilingual(MethodOptions(rated.language), self.weights_without(fold))
            scores[folds == fold] = scores_of(method, examples.where(folds == fold), rated.level)
        return scores

    def other_scores(self, name, rated):
        if name == "static":
            return static_scores(self.data, rated)
        method, by_sentence = choose_method(name, MethodOptions(rated.language)), rated.level == "sentence"
        items = [(use.compound, use.id if by_sentence else None, None) for _, use in rated.uses]
        key = (name, method.fingerprint, rated.level, rated.occurrences)
        return self.cached(key, lambda: method.score(rated.as_sample()).look_up(items))

    def report(self, title, against):
        whole = SETS[title](self.data)
        examples, others = self.examples(whole), [*against, *["static"] * (title == "ladec")]
        for size in SIZES.get(title, [None]):
            kept = whole.places < size if size else np.ones(len(whole.ratings), bool)
            rated = whole.where(kept)
            scores = {name: self.other_scores(name, rated) for name in others}
            rows = compare(rated, self.default_scores(rated, examples.where(kept)), scores)
            heading = f"{title}, {kept.sum():,} sentences" + (f", up to {size} a compound" if size else "")
            print(f"\n{heading}\n\n{tabulate(rows, HEADERS, 'github', disable_numparse=True)}", flush=True)

    def report_fitting(self, title, sizes):
        rated = SETS[title](self.data)
        weights = self.weights_without("pt" if rated.language == "pt" else UNSEEN)
        examples = self.examples(rated)
        signals = {**examples.signals, **probe_signals(weights.probes, examples.states)}
        examples = replace(examples, signals=signals).without_nan().mean_by_compound()
        heads = {compound.name: compound.head.lower() for compound, _ in rated.uses}
        rows = [
            [target, size, *fitting_gains(weights, examples, heads, target, size)]
            for column, target in enumerate(TARGETS)
            for size in sizes
            if not np.isnan(examples.ratings[:, column]).any()
        ]
        headers = ["target", "ratings", "mean gain in rho", "worst", "best"]
        print(f"\n{title}, {N_DRAWS} draws\n\n{tabulate(rows, headers, 'github', '+.3f')}", flush=True)


def fitting_gains(weights, examples, heads, target, size):
    column, gains = TARGETS.index(target), []
    for draw in range(N_DRAWS):
        is_rated = np.random.default_rng(draw).permutation(len(examples.compounds)) < size
        known, rest = examples.where(is_rated), examples.where(~is_rated)
        groups = [heads[name] for name in known.compounds]
        correction = CorrectionFitter(weights, known, "compound", target, groups).correction()
        fitted = replace(weights, corrections=dict.fromkeys(TARGETS, correction))
        own = {f"own_{name}": correction.probe(states_of(rest.states, target)) for name in TARGETS}
        before, after = (
            spearmanr(total(one, {**rest.signals, **own}, "compound")[:, column], rest.ratings[:, column])[0]
            for one in (weights, fitted)
        )
        gains.append(after - before)
    return np.mean(gains), min(gains), max(gains)


def scores_of(method, examples, level):
    """Return a row for each sentence: its own scores, or its compound's."""
    signals = {**examples.signals, **probe_signals(method.weights.probes, examples.states)}
    is_encoded = ~np.isnan(list(signals.values())).any(axis=0)
    names, scores = np.array(examples.compounds), np.full(examples.ratings.shape, np.nan)
    if level == "sentence":
        scores[is_encoded] = method.sentence_scores(select(signals, is_encoded))
        return scores
    for name in np.unique(names[is_encoded]):
        rows = (names == name) & is_encoded
        shares = np.full((1, rows.sum()), 1 / rows.sum())
        scores[names == name] = method.compound_scores(select(signals, rows), shares)
    return scores


def static_scores(data, rated):
    """The compound's cosine with each word, and the sum of the two."""
    with gzip.open(data / "static" / "vectors.en.txt.gz", "rt", encoding="utf-8") as lines:
        vectors = dict(line.split(" ", 1) for line in lines)
    whole, head, modifier = (
        np.array([vectors.get(getattr(item, part), "0 " * 300).split() for item, _ in rated.uses], float)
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
    others = [name for name in METHODS if name != DEFAULT_METHOD]
    parser.add_argument("--against", nargs="+", choices=others, default=["paper"], help="default: paper")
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
