"""`ncdb.evaluate`."""

import logging
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from ncdb.api.inputs import Source, Sources, as_files, is_table, several
from ncdb.errors import NcdbError
from ncdb.evaluation.of_files import evaluate_files
from ncdb.evaluation.ranking import caveats
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings, require_ratings
from ncdb.inputs.text import plain_name

log = logging.getLogger(__name__)


def evaluate(
    scores: Sources | Mapping[str, Source],
    *more_scores: Source,
    ratings: Sources,
    encoding: str = "utf-8",
    columns: Mapping[str, str] = {},
) -> pa.Table:
    """The leaderboard of some methods' scores against ratings. It needs no model and no warehouse.

        ncdb.evaluate("mine.csv", "gpt.csv", ratings="gold.tsv")
        ncdb.evaluate({"mine": data_frame}, ratings="gold.tsv")

    A method is named by its key, or after its file. `columns` names columns of the ratings.
    """
    with as_files() as files:
        named: dict[str, Path] = {}
        given = [*(scores.items() if isinstance(scores, Mapping) else ((None, s) for s in several(scores)))]
        for number, (key, source) in enumerate([*given, *((None, source) for source in more_scores)], 1):
            name = str(key or f"table {number}")
            path = files.one(source, name)
            name = name if key or is_table(source) else plain_name(path).stem
            if name in named:
                raise NcdbError(f'{named[name]} and {path} would both be the method "{name}". Rename one.')
            named[name] = path
        if not named or not (rating_files := files.all(ratings, "ratings")):
            raise NcdbError("Give at least one file of scores, and one of ratings.")
        rated = read_ratings(rating_files, Inputs(columns=columns, encoding=encoding), names_only=True)
        board = evaluate_files(named, require_ratings(rated, rating_files[0]), encoding)
    for caveat in caveats(board):
        log.warning("%s", caveat)
    return board
