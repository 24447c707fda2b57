"""`ncdb.evaluate`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from ncdb.api.keywords import RatingFiles, public
from ncdb.errors import NcdbError
from ncdb.evaluation.leaderboards import finish_without_warehouse, without_warehouse
from ncdb.inputs import rating_tables, score_tables
from ncdb.inputs.options import Inputs, TableOptions
from ncdb.inputs.ratings import read_ratings, require_ratings
from ncdb.inputs.sources import Readable, Source, Sources, as_readable, as_readables, several
from ncdb.inputs.tables.columns import share_columns
from ncdb.inputs.text import plain_name
from ncdb.methods.score_files import read_score_file
from ncdb.options import Option
from ncdb.warehouse.scores import store_method


@public(TableOptions)
def evaluate(
    scores: Annotated[
        Sources | Mapping[str, Source],
        Option("Name a score file for each method.", "SCORES", flag="scores", is_repeatable=True),
    ],
    *more_scores: Source,
    ratings: RatingFiles,
    **options: Any,
) -> pa.Table:
    """Return the leaderboard of some methods' scores against ratings. It needs no model and no warehouse.

        ncdb.evaluate("mine.csv", "gpt.csv", ratings="gold.tsv")
        ncdb.evaluate({"mine": data_frame}, ratings="gold.tsv")

    A method is named by its key in a dict, or else after its file. `columns` says which column holds what, as
    in {"score": "guess"}, and each entry applies to the files that have that column.
    """
    inputs = Inputs(**options)
    given = [*scores.items()] if isinstance(scores, Mapping) else [(None, item) for item in several(scores)]
    named: dict[str, Readable] = {}
    for number, (key, item) in enumerate([*given, *((None, item) for item in more_scores)], 1):
        source = as_readable(item, name := str(key or f"table {number}"))
        name = plain_name(source).stem if isinstance(source, Path) and not key else name
        if name in named:
            raise NcdbError(f'{named[name]} and {source} would both be the method "{name}". Rename one.')
        named[name] = source
    if not named or not (rating_files := as_readables(ratings, "ratings")):
        raise NcdbError("Give at least one file of scores, and one of ratings.")
    files = [(file, rating_tables.ROLES) for file in rating_files]
    files += [(file, score_tables.ROLES) for file in named.values()]
    chosen = share_columns(inputs.columns, files, inputs.encoding)
    of_ratings = {role: header for own in chosen[: len(rating_files)] for role, header in own.items()}
    rated = read_ratings(rating_files, replace(inputs, columns=of_ratings), names_only=True)
    is_alone = len(named) == 1 and not isinstance(scores, Mapping)
    with without_warehouse(require_ratings(rated, rating_files[0])) as warehouse:
        for (name, source), own in zip(named.items(), chosen[len(rating_files) :], strict=True):
            for method in read_score_file(
                warehouse, name, source, inputs.encoding, own, rated.texts, is_alone=is_alone
            ):
                store_method(warehouse, *method)
        return finish_without_warehouse(warehouse)
