"""Every model, by the name that results and saved files carry."""

from ncdb.labels.classify.baselines import AllCompositional, HeadMajority
from ncdb.labels.classify.examples import Model, row_cosines
from ncdb.labels.classify.kernel import KernelRidge
from ncdb.labels.classify.network import Network

BASELINE = "head-majority"
BEST = "kernel([c,m,h])"

MODELS: dict[str, Model] = {
    "all-compositional": AllCompositional(),
    "sim(h,c)": Network(lambda words: [row_cosines(words.h, words.c)]),
    "sim(m+h,c)": Network(lambda words: [row_cosines(words.m + words.h, words.c)]),
    "predict([c])": Network(lambda words: [words.c]),
    "predict([m,h])": Network(lambda words: [words.m, words.h]),
    "predict([c,m,h])": Network(lambda words: [words.c, words.m, words.h]),
    BASELINE: HeadMajority(),
    BEST: KernelRidge(),
}
