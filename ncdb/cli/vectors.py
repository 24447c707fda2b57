"""Store static word vectors: GloVe, word2vec or fastText text, or word2vec binary, compressed or not.

  ncdb vectors glove.6B.300d.txt
  ncdb vectors cc.de.300.vec.gz --name fasttext --only-needed
  ncdb vectors GoogleNews-vectors-negative300.bin.gz --compounds compounds.tsv

Storing under a name that exists replaces that set. The views static_scores and static_correlations then give
cos(c,h), cos(c,m) and cos(c,m+h) for every rated or labelled compound.
"""

import argparse

from ncdb.api.vectors import vectors
from ncdb.cli.flags import add_flags_of, call_with_flags


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, vectors)


def run(args: argparse.Namespace) -> None:
    call_with_flags(vectors, args)
