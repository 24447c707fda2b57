"""Store word vectors from a GloVe, word2vec or fastText file, for `ncdb classify` and as a baseline.

  ncdb vectors glove.6B.300d.txt
  ncdb vectors cc.de.300.vec.gz --name fasttext --only-needed
  ncdb vectors GoogleNews-vectors-negative300.bin.gz --compounds compounds.tsv

The file is text or word2vec's binary format, and may be compressed. It is stored as a vector set in
the warehouse, ncdb's DuckDB file, and replaces any vector set of the same name.

For each rated or labelled compound, the view static_scores then gives the cosine of its vector with
that of its head, that of its modifier, and their sum. The view static_correlations compares those
cosines with the ratings.
"""

import argparse

from ncdb.api.vectors import vectors
from ncdb.cli.flags import add_flags_of, call_with_flags


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, vectors)


def run(args: argparse.Namespace) -> None:
    call_with_flags(vectors, args)
