"""Measure the default method on the research data, which `ncdb benchmark` can't download.

  python benchmarks/score_accuracy.py $DATA [SET...] [--against paper]

The default is tested against other methods, and against its own scores from the words alone. On LADEC it is
also tested against static vectors. The models' outputs are cached, so only the first run is slow.

With --fit N, it shows instead what `ncdb fit` gains from N ratings, on the set's other compounds.
"""

import argparse
import gzip
import hashlib
import logging
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from score_sets import SETS
from tabulate import tabulate

from ncdb.inputs.records import TARGETS
from ncdb.methods.base import MethodOptions
from ncdb.methods.multilingual.correcting import CorrectionFitter
from ncdb.methods.multilingual.evidence import SIGNALS, plain_signals, states_of
from ncdb.methods.multilingual.method import Multilingual, probe_signals, total
from ncdb.methods.multilingual.training import Examples
from ncdb.methods.multilingual.weights import shipped_weights
from ncdb.methods.registry import DEFAULT_METHOD, choose_method
from ncdb.methods.signals import SENTENCES_PER_STEP, select
from ncdb.stats.bootstrap import differences, estimates
from ncdb.stats.cosine import cosine

WORDS_ALONE = "words alone"
N_DRAWS = 20
SIZES = {"en280": (10, 3)}
HEADERS = ["target", "measure", "n", "method", "value", "95% interval", "default's gain", "95% interval", "p"]


class Bench:
    def __init__(self, data, folder):
        self.data, self.folder = data, folder

    def cached(self, key, compute):
        path = self.folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.pickle"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(compute()))
        return pickle.loads(path.read_bytes())

    def examples(self, rated):
        """Return the signals and hidden states of each sentence, which serve any probes and sums."""
        method, occurrences = Multilingual(MethodOptions(rated.language)), rated.occurrences
        centres = method.weights.centres

        def encode(start):
            rows = slice(start, start + SENTENCES_PER_STEP)
            encoded = method.encode(occurrences[rows])
            signals = plain_signals(encoded, centres)
            return Examples(rated.names[rows].tolist(), signals, encoded.states, rated.ratings[rows])

        starts = range(0, len(occurrences), SENTENCES_PER_STEP)
        key = (list(SIGNALS), centres.word["granite"].sum(), rated.language, occurrences)
        return self.cached(key, lambda: Examples.joined(list(map(encode, starts))))

    def other_scores(self, name, rated):
        if name == "static":
            return static_scores(self.data, rated)
        if name == WORDS_ALONE:
            compounds = [compound for compound, _ in rated.uses]
            scores = Multilingual(MethodOptions(rated.language)).score_words(list(dict.fromkeys(compounds)))
            return scores.look_up([(compound.name, None, None) for compound in compounds])
        method, by_sentence = choose_method(name, MethodOptions(rated.language)), rated.level == "sentence"
        items = [(use.compound, use.id if by_sentence else None, None) for _, use in rated.uses]
        key = (name, method.fingerprint, rated.level, rated.occurrences)
        return self.cached(key, lambda: method.score(rated.as_sample()).look_up(items))

    def report(self, title, against):
        whole = SETS[title](self.data)
        examples, others = self.examples(whole), [*against, *["static"] * (title == "ladec")]
        others += [WORDS_ALONE] * (whole.level == "compound")
        for size in SIZES.get(title, [None]):
            kept = whole.places < size if size else np.ones(len(whole.ratings), bool)
            rated = whole.where(kept)
            scores = {name: self.other_scores(name, rated) for name in others}
            rows = compare(rated, default_scores(examples.where(kept), rated), scores)
            heading = f"{title}, {kept.sum():,} sentences" + (f", up to {size} a compound" if size else "")
            print(f"\n{heading}\n\n{tabulate(rows, HEADERS, 'github', disable_numparse=True)}", flush=True)

    def report_fitting(self, title, sizes):
        rated = SETS[title](self.data)
        weights = shipped_weights()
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


def default_scores(examples, rated):
    """Return a row for each sentence: its own scores, or its compound's."""
    method = Multilingual(MethodOptions(rated.language))
    signals = {**examples.signals, **probe_signals(method.weights.probes, examples.states)}
    is_encoded = ~np.isnan(list(signals.values())).any(axis=0)
    names, scores = np.array(examples.compounds), np.full(examples.ratings.shape, np.nan)
    if rated.level == "sentence":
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
    parser.add_argument("sets", nargs="*", help=f"any of {', '.join(SETS)} (default: all)")
    parser.add_argument("--against", nargs="*", metavar="METHOD", default=["paper"], help="default: paper")
    parser.add_argument("--fit", type=int, nargs="+", metavar="N")
    parser.add_argument("--cache", type=Path, default=Path("warehouse/score-signals"))
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    bench = Bench(args.data, args.cache)
    for title in args.sets or SETS:
        if args.fit:
            bench.report_fitting(title, args.fit)
        else:
            bench.report(title, args.against)


if __name__ == "__main__":
    main()
