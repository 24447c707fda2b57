"""Scores the compounds that were found, and puts the least literal first."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import pyarrow as pa

from ncdb.finding.candidates import Found, found_table
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.layout import looks_like_prose
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import Sentence
from ncdb.inputs.sources import Readable
from ncdb.inputs.text import read_blocks
from ncdb.methods.driver import Driver, draw_sample
from ncdb.methods.results.by_compound import compound_table, result_rows
from ncdb.methods.results.explaining import with_evidence

log = logging.getLogger(__name__)

N_SCORED = 1000
N_SENTENCES = 10


@dataclass(frozen=True)
class _RunningText(Corpus):
    """A corpus whose paragraphs are always split. A whole one is slow to encode, and a poor example."""

    _is_prose: dict[Path, bool] = field(default_factory=dict, init=False, repr=False, compare=False)

    def format_of(self, file: Readable) -> str:
        if (format := super().format_of(file)) != "lines" or self.corpus_format or not isinstance(file, Path):
            return format
        if file not in self._is_prose:
            _, start = next(read_blocks(file, self.encoding), (1, ""))
            self._is_prose[file] = looks_like_prose(start, self.language)
        return "prose" if self._is_prose[file] else format

    def sentences(self, file: Readable | None = None) -> Iterator[Sentence]:
        # Every row was counted, whichever compound it names.
        return (replace(item, compound="") if item.compound else item for item in super().sentences(file))


def ranked(found: Sequence[Found], corpus: Corpus, inputs: Inputs, driver: Driver, explain: bool) -> pa.Table:
    options = {option.name: getattr(corpus, option.name) for option in fields(corpus) if option.init}
    corpus = replace(_RunningText(**options), split_cells=True)
    compounds = [item.compound for item in found]
    if compounds:
        log.info(
            "Scoring these %s on up to %d sentence(s) each. --top and --max-sequences change that.",
            f"{len(compounds):,}",
            inputs.max_sequences,
        )
    # Other spellings don't match: takeover was found, but "take over" would match it too.
    # The sample's notes are not shown, since they advise options of `ncdb score`.
    sample = draw_sample(corpus, compounds, replace(inputs, plurals=True, lemmas=True))
    rows = result_rows(sample, compounds, is_grouped=False)
    scores, table = compound_table(rows, driver.score(sample), driver.record), found_table(found)
    if explain:
        scores = with_evidence(scores, driver, sample, rows)
    for name in scores.column_names:
        if name not in table.column_names:
            table = table.append_column(name, scores[name])
    return table.sort_by("compound_score")
