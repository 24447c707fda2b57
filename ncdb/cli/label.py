"""Label compounds as compositional or not with a wordnet, or import your own labels.

  ncdb label --compounds compounds.tsv                 Label English compounds with NLTK's WordNet.
  ncdb label --compounds komposita.tsv --lexicon wn-wikt-deu.tab --list
  ncdb label --lexicon wn-wikt-deu.tab --language de   Label the compounds among a wordnet's nouns.
  ncdb label --export candidates.xlsx                  Write a sheet of candidates to check.
  ncdb label --verdicts candidates.xlsx                Import the checked sheet.
  ncdb label --labels mine.tsv                         Import your own labels.
  ncdb label --min-frequency 500 --corpus corpus/      Leave out rare compounds.

A compound is compositional if the wordnet lists it as a kind of its head. Otherwise it is a
candidate for being non-compositional, which someone should check. In the sheet's column "verdict",
write c (compositional), nc (non-compositional) or x (not a compound, which leaves the word out).
A verdict overrides an imported label, and an imported label overrides the wordnet.

The labels are stored as a label set in the warehouse, ncdb's DuckDB file, for `ncdb classify`.
The command prints how many compounds have each label. To install the English WordNet, run
`python -m nltk.downloader wordnet`.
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
