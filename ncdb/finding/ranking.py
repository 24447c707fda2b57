"""Scores the compounds that were found, and puts the least literal first."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import pyarrow as pa

from ncdb.finding.candidates import Found, found_table
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.prose import looks_like_prose
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.options import Sampling
from ncdb.inputs.records import Sentence
from ncdb.inputs.text import read_blocks
from ncdb.methods.base import Method
from ncdb.methods.results.job import ScoreJob

log = logging.getLogger(__name__)

N_SCORED = 1000
N_SENTENCES = 10


@dataclass(frozen=True)
class _RunningText(Corpus):
    """Splits paragraphs unasked: a whole one is slow to encode, and is no example to show."""

    _is_prose: dict[Path, bool] = field(default_factory=dict, init=False, repr=False, compare=False)

    def format_of(self, file: Path) -> str:
        if (format := super().format_of(file)) != "lines" or self.corpus_format:
            return format
        if file not in self._is_prose:
            _, start = next(read_blocks(file, self.encoding), (1, ""))
            self._is_prose[file] = looks_like_prose(start, self.language)
        return "prose" if self._is_prose[file] else format

    def sentences(self, file: Path | None = None) -> Iterator[Sentence]:
        # Every row was counted, whichever compound it names.
        return (replace(item, compound="") if item.compound else item for item in super().sentences(file))


def ranked(
    found: Sequence[Found], corpus: Corpus, sampling: Sampling, method: Method, explain: bool
) -> pa.Table:
    options = {option.name: getattr(corpus, option.name) for option in fields(corpus) if option.init}
    corpus = replace(_RunningText(**options), split_cells=True)
    # Not other spellings: a takeover was found, but "take over" would match it too.
    matching = replace(sampling, plurals=True, lemmas=True)
    compounds = [item.compound for item in found]
    if compounds:
        log.info(
            "Scoring these %s on up to %d sentence(s) each. --top and --max-sequences change that.",
            f"{len(compounds):,}",
            sampling.max_sequences,
        )
    job = ScoreJob([], [], corpus, matching, sampling, method, explain=explain)
    # The sample's notes are not passed on, since they advise options of `ncdb score`.
    read = job.encode(compounds, sample_corpus(corpus, compounds, matching))
    scores, table = job.table(read, [compound.name for compound in compounds]), found_table(found)
    for name in scores.column_names:
        if name not in table.column_names:
            table = table.append_column(name, scores[name])
    return table.sort_by("compound_score")
