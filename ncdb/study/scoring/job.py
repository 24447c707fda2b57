"""From compounds and a corpus to a table of scores."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import fold
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.sampling import Sampling, sample_corpus
from ncdb.inputs.matching.forms import Matching
from ncdb.inputs.ratings import parse_compound, read_ratings
from ncdb.inputs.records import Compound, RatingSet, Sample
from ncdb.inputs.text import list_some
from ncdb.methods.blend import TARGETS, rating_matrix
from ncdb.methods.calibration import Calibration, fit_calibration
from ncdb.methods.registry import Method
from ncdb.study.scoring.by_compound import (
    FEW_SENTENCES,
    Measures,
    compound_table,
    measure_sample,
    point_scores,
)
from ncdb.study.scoring.by_sentence import Use, compound_of, find_uses, sentence_scores, sentence_table

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScoreJob:
    typed: Sequence[str]
    """Compounds as people write them."""
    lists: Sequence[Path]
    corpus: Corpus
    matching: Matching
    sampling: Sampling
    method: Method
    calibrate: Path | None
    columns: Mapping[str, str]
    """The user's own headers in the calibration file, or else in the lists."""

    def by_compound(self) -> pa.Table:
        compounds = self._listed() or _distinct(list(self._named_by_corpus()))
        if not compounds:
            raise NcdbError("The corpus names no compounds. List some, or check --compound-column.")
        ratings = self._ratings()
        rated = () if not ratings or ratings.sentences else ratings.compounds
        sample, measures = self._measure(_distinct([*compounds, *rated]))
        names = [compound.name for compound in compounds]
        counts = {name: len(measures[name]) for name in names}
        if missing := [name for name in names if not counts[name]]:
            log.warning("No sentence, and so no score, for %s.", list_some(missing))
        if few := [name for name in names if 0 < counts[name] < FEW_SENTENCES]:
            log.warning(
                "Too few sentences (under %d) to trust the score of %s.", FEW_SENTENCES, list_some(few)
            )
        return compound_table(self.method, measures, names, sample, self._calibration(ratings, measures))

    def by_sentence(self) -> pa.Table:
        if not (compounds := self._listed()):
            self._require_compound_columns()
        ratings = self._ratings()
        uses = list(find_uses(self.corpus, compounds, self.matching))
        measures = self._measure(ratings.compounds)[1] if ratings and not ratings.sentences else {}
        table = sentence_table(self.method, uses, self._calibration(ratings, measures))
        found = {use.sequence.compound for use in uses if use.sequence}
        if missing := [compound.name for compound in compounds if compound.name not in found]:
            log.warning("No sentence for %s. --plurals and --spellings may find more.", list_some(missing))
        if n_unscored := len(table) - table.column(-1).null_count:
            log.warning("%d of %d row(s) have no score; the last column says why.", n_unscored, len(table))
        return table

    def _listed(self) -> list[Compound]:
        compounds = [parse_compound(text, self.matching) for text in self.typed]
        if self.lists:
            is_same_file = not self.calibrate or [*self.lists] == [self.calibrate]
            columns = self.columns if is_same_file else {}
            compounds += self._read(self.lists, columns).compounds
        return _distinct(compounds)

    def _ratings(self) -> RatingSet | None:
        if not self.calibrate:
            return None
        if not (ratings := self._read([self.calibrate], self.columns)).ratings:
            raise NcdbError(
                f"{self.calibrate} has no ratings. Name their column with --column compound_rating=NAME."
            )
        return ratings

    def _read(self, paths: Sequence[Path], columns: Mapping[str, str]) -> RatingSet:
        encoding = self.corpus.encoding
        return read_ratings(
            paths, columns=columns, encoding=encoding, matching=self.matching, has_corpus=True
        )

    def _require_compound_columns(self) -> None:
        corpus = self.corpus
        for file in corpus.files:
            if corpus.is_table(file) and not corpus.table(file).headers:
                raise NcdbError(f"{file} is empty. Check the path after --corpus.")
            if (
                corpus.split_cells
                or not corpus.is_table(file)
                or "compound" not in corpus.table(file).columns
            ):
                raise NcdbError(
                    'Say which compounds to score: name them, as in "flea market", or give --compounds FILE. '
                    "A table may instead have a column of compounds (--compound-column)."
                )

    def _named_by_corpus(self) -> Iterator[Compound]:
        self._require_compound_columns()
        seen = {""}
        for row in (row for file in self.corpus.files for row in self.corpus.table(file).rows):
            if row.text("compound") not in seen:
                seen.add(row.text("compound"))
                try:
                    yield compound_of(row, self.matching)
                except NcdbError as error:
                    raise row.error(str(error)) from None

    def _measure(self, compounds: Sequence[Compound]) -> tuple[Sample, Measures]:
        sample = sample_corpus(self.corpus, compounds, self.matching, self.sampling)
        for note in sample.notes:
            log.warning("%s", note)
        return sample, measure_sample(self.method, compounds, sample, self.sampling.max_sequences)

    def _calibration(self, ratings: RatingSet | None, measures: Measures) -> Calibration:
        if not ratings:
            return Calibration()
        if not ratings.sentences:
            folded = {fold(name): rows for name, rows in measures.items()}
            scores = point_scores(
                self.method, folded, [fold(compound.name) for compound in ratings.compounds]
            )
            return fit_calibration(scores, rating_matrix(ratings), self.calibrate)
        by_name = {compound.name: compound for compound in ratings.compounds}
        rated = {(item.compound, item.sequence, item.target): item.rating for item in ratings.ratings}
        uses = [Use({}, by_name[item.compound], item) for item in ratings.sentences]
        values = [
            [rated.get((item.compound, item.id, target), np.nan) for target in TARGETS]
            for item in ratings.sentences
        ]
        return fit_calibration(sentence_scores(self.method, uses), np.array(values), self.calibrate)


def _distinct(compounds: Sequence[Compound]) -> list[Compound]:
    first: dict[str, Compound] = {}
    for compound in compounds:
        first.setdefault(fold(compound.name), compound)
    return list(first.values())
