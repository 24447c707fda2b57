"""Label compounds from a wordnet, have a person check the candidates, or import your own labels.

  ncdb label --compounds compounds.tsv                   English ones, by NLTK's WordNet
  ncdb label --compounds komposita.tsv --lexicon wn-wikt-deu.tab --list
  ncdb label --lexicon wn-wikt-deu.tab --language de     the compounds among its own nouns
  ncdb label --export candidates.xlsx                    then write c, nc or x under "verdict"
  ncdb label --verdicts candidates.xlsx
  ncdb label --labels mine.tsv
  ncdb label --min-frequency 500 --corpus corpus/

A compound is compositional if a synset of its head is an ancestor of one of its own, and else a candidate for
non-compositional. A verdict outranks an imported label, which outranks the rule. Prints the set's counts.
The verdicts are compositional (c), non-compositional (nc) and not-a-compound (x), which leaves a word out.
"""

import argparse

from ncdb.api.label import label
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.cli.output import add_output_options, write_result


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, label)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    result = call_with_flags(label, args)
    if args.remove is None:
        write_result(result, args.format, args.out)
