"""`ncdb.download`."""

import logging
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import pyarrow as pa

from ncdb.api.keywords import Mirror, home_expanded, public
from ncdb.inputs.sets import ADDRESS, SETS, PublicSet
from ncdb.inputs.sources import Place, several
from ncdb.options import Option

summary_log = logging.getLogger("ncdb.summary")

_TERMS = (
    "This is other people's work, which ncdb's licence does not cover. "
    "Use it for research, cite its authors, and do not redistribute it without checking their terms."
)
_OUT = (
    "Write the files into this folder, with a subfolder for each set if there are several. "
    "The default is data/SET."
)
_COLUMNS = ("set", "language", "ratings", "sentences", "corpus", "description", "credit", "terms")


@public()
def download(
    sets: Annotated[
        str | Iterable[str],
        Option("Name one or more of the public sets below.", "SET", SETS, flag="sets", is_repeatable=True),
    ],
    *,
    out: Annotated[Place | None, Option(_OUT, "FOLDER", parse=home_expanded)] = None,
    mirror: Mirror = ADDRESS,
) -> pa.Table:
    """Download public sets. Return a row for each, with the paths of its files, its credit and its terms.

        [en280] = ncdb.download("en280").to_pylist()
        ncdb.load(en280["ratings"], en280["corpus"], max_sequences=10)

    The column `corpus` is the path to give to `ncdb.load`. It is null if the set has no sentences, or only
    rated ones, which are their own corpus.
    """
    names, rows = dict.fromkeys(several(sets)), []
    for name in names:
        chosen = SETS[name]
        folder = Path(out) if out and len(names) == 1 else Path(out or "data", name)
        ratings = chosen.fetch(folder, mirror)
        summary_log.info("%s\n", _summary(chosen, folder))
        paths = (ratings, chosen.sentences and chosen.files(folder)[1], chosen.corpus(folder))
        cells = (name, chosen.language, *paths, chosen.description, chosen.credit, chosen.terms)
        rows.append({column: cell and str(cell) for column, cell in zip(_COLUMNS, cells, strict=True)})
    summary_log.info("%s", textwrap.fill(_TERMS, 100))
    return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(_COLUMNS, pa.string())))


def _summary(chosen: PublicSet, folder: Path) -> str:
    files = chosen.files(folder)
    notes = [f"Credit: {chosen.credit}", f"Terms: {chosen.terms}"]
    return "\n  ".join(
        [
            f"{chosen.name}: {chosen.description}",
            f"Files: {', '.join(map(str, files))}",
            *(
                line
                for note in notes
                for line in textwrap.wrap(note, 100, subsequent_indent="  ", break_on_hyphens=False)
            ),
        ]
    )
