"""`ncdb.find`."""

from collections.abc import Sequence
from typing import Literal

import pyarrow as pa

from ncdb.api.inputs import InputOptions, Sources, as_files
from ncdb.errors import NcdbError
from ncdb.finding.candidates import MIN_COUNT, find_compounds, found_table
from ncdb.finding.ranking import N_SCORED, N_SENTENCES, ranked
from ncdb.methods.registry import DEFAULT_METHOD, choose_method


def find(
    corpus: Sources,
    *,
    language: str = "en",
    min_count: int = MIN_COUNT,
    top: int | None = None,
    score: bool = False,
    explain: bool = False,
    method: str = DEFAULT_METHOD,
    model: str | None = None,
    device: str = "auto",
    max_sequences: int = N_SENTENCES,
    sample: Literal["hash", "first"] = InputOptions.sample,
    seed: int = InputOptions.seed,
    corpus_format: str | None = None,
    encoding: str = "utf-8",
    corpus_encoding: str | None = None,
    text_column: str | None = None,
    compound_column: str | None = None,
    split_cells: bool = False,
    vertical_columns: Sequence[str] | str | None = (),
) -> pa.Table:
    """A corpus's noun compounds, as the Arrow table that `ncdb find` prints.

        ncdb.find("news/", score=True, top=200).to_pylist()

    `corpus` is files, folders, globs or tables. The other arguments are the command's flags.
    """
    options = InputOptions.among(locals())
    if min_count < 1 or (top is not None and top < 1):
        raise NcdbError("min_count and top must be 1 or more.")
    with as_files() as files:
        text = options.corpus(files.all(corpus, "corpus"))
        if not (score or explain):
            return found_table(find_compounds(text, min_count, top))
        sampling, chosen = options.sampling, choose_method(method, model, text.language, device)
        return ranked(find_compounds(text, min_count, top or N_SCORED), text, sampling, chosen, explain)
