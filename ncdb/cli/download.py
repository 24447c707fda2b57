"""Fetch public sets of ratings and sentences, check their sums, and write them in ncdb's own layout.

  ncdb download en280 fr180
  ncdb load --ratings data/en280/ratings.tsv --corpus data/en280/sentences.tsv.gz --max-sequences 10

Each set gets a folder with ratings.tsv, and sentences.tsv.gz if it has sentences.
"""

import argparse
import textwrap
from pathlib import Path

from ncdb.inputs.sets import ADDRESS, SETS, PublicSet

_TERMS = (
    "This is other people's work, which ncdb's licence does not cover. "
    "Use it for research, cite its authors, and do not redistribute it without checking their terms."
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "sets:\n" + "\n".join(f"  {name:14}{public.description}" for name, public in SETS.items())
    parser.add_argument("sets", nargs="+", choices=SETS, metavar="SET", help="one or more of the sets below")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FOLDER",
        help="where to write; several sets get a folder each within it (default: data/SET)",
    )
    parser.add_argument(
        "--mirror", default=ADDRESS, metavar="URL", help="the base address (default: %(default)s)"
    )


def run(args: argparse.Namespace) -> None:
    names = dict.fromkeys(args.sets)
    for name in names:
        folder = args.out if args.out and len(names) == 1 else Path(args.out or "data", name)
        SETS[name].fetch(folder, args.mirror)
        print(_summary(SETS[name], folder), end="\n\n")
    print(textwrap.fill(_TERMS, 100))


def _summary(public: PublicSet, folder: Path) -> str:
    files = public.files(folder)
    notes = [f"Credit: {public.credit}", f"Terms: {public.terms}"]
    return "\n  ".join(
        [
            f"{public.name}: {public.description}",
            f"Files: {', '.join(map(str, files))}",
            *(
                line
                for note in notes
                for line in textwrap.wrap(note, 100, subsequent_indent="  ", break_on_hyphens=False)
            ),
        ]
    )
