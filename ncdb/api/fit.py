"""`ncdb.fit`."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import pyarrow as pa

from ncdb.api.inputs import InputOptions, Place, Sources, as_files
from ncdb.drafts import replacing
from ncdb.errors import NcdbError
from ncdb.evaluation.ranking import caveats
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.ratings import read_ratings, require_ratings
from ncdb.methods.multilingual.correcting import N_FOLDS
from ncdb.methods.multilingual.fitting import HOLD_OUTS, FitJob
from ncdb.methods.registry import default_method, is_method_file, name_of_file
from ncdb.reporting.output_files import refuse_to_replace

log = logging.getLogger(__name__)


def fit(
    ratings: Sources,
    corpus: Sources | None = None,
    *,
    out: Place,
    hold_out: Literal["compound", "head"] = "compound",
    language: str = "en",
    device: str = "auto",
    max_sequences: int = InputOptions.max_sequences,
    sample: Literal["hash", "first"] = InputOptions.sample,
    seed: int = InputOptions.seed,
    plurals: bool = False,
    spellings: bool = False,
    lemmas: bool = False,
    lowercase: bool = False,
    head_first: bool = False,
    corpus_format: str | None = None,
    encoding: str = "utf-8",
    corpus_encoding: str | None = None,
    text_column: str | None = None,
    compound_column: str | None = None,
    split_cells: bool = False,
    vertical_columns: Sequence[str] = (),
    columns: Mapping[str, str] = {},
) -> pa.Table:
    """Learn a method from ratings and write it to `out`. Returns its cross-validated leaderboard rows.

        ncdb.fit("ratings.csv", "news/", out="mine.json")
        ncdb.score("red flag", "news/", method="mine.json")

    Ratings of sentences need no corpus. The other keywords are the flags of `ncdb fit`.
    """
    options, path = InputOptions.among(locals()), Path(out)
    if not is_method_file(path):
        raise NcdbError(f"--out {path}: a method's file must end in .json.")
    if hold_out not in HOLD_OUTS:
        raise NcdbError(f'hold_out is "{hold_out}". Make it {" or ".join(HOLD_OUTS)}.')
    with as_files() as files:
        if not (paths := files.all(ratings, "ratings")):
            raise NcdbError("Give at least one file of ratings.")
        texts = None if corpus is None else options.corpus(files.all(corpus, "corpus"))
        refuse_to_replace(path, [*paths, *(texts.files if texts else ())])
        rated = read_ratings(paths, options.matching, has_corpus=bool(texts))
        start = default_method(options.language_code, device)
        job = FitJob(start, name_of_file(path), require_ratings(rated, paths[0]), str(paths[0]), hold_out)
        job.check()
        if rated.sentences:
            sentences, notes = job.rated_sentences(), rated.notes
            notes += ("The rated sentences are their own corpus, so --corpus is not read.",) * bool(texts)
        elif texts:
            found = sample_corpus(texts, rated.compounds, options.matching)
            sentences = {name: items[:max_sequences] for name, items in found.sequences.items()}
            notes = found.notes
        else:
            raise NcdbError(f"{paths[0]} rates compounds, not sentences. Give text for them with --corpus.")
        for note in notes:
            log.warning("%s", note)
        # Opened first, so that a folder that can't be written to shows before the encoding.
        with replacing(path) as draft:
            weights, board = job.run(sentences)
            draft.write_text(weights.text, encoding="utf-8")
    log.info(
        "Wrote %s, for `ncdb score --method %s`. Its figures are from up to %d folds that split no %s.",
        *(path, path, N_FOLDS, hold_out),
    )
    for caveat in caveats(board):
        log.warning("%s", caveat)
    return board
