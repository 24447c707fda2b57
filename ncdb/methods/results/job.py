"""From compounds and a corpus to a table of scores.

These are the steps of `ncdb methods`, with storing left to `--db`: a warehouse in memory would take longer to
set up than a notebook's call on a few sentences takes in all.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.evaluation.groups import in_order
from ncdb.grid.load.identity import sample_signature
from ncdb.inputs.compounds import fold
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.corpus.uses import Use, compound_of, find_uses
from ncdb.inputs.options import Matching, Sampling
from ncdb.inputs.ratings import parse_compounds, read_ratings, require_ratings
from ncdb.inputs.records import TARGETS, Compound, RatingSet, Sample
from ncdb.inputs.text import list_some
from ncdb.methods.base import Method, Signals
from ncdb.methods.blend import rating_matrix
from ncdb.methods.calibration import Calibration, fit_calibration
from ncdb.methods.results.by_compound import FEW_SENTENCES, ReadSample, compound_table, read_sample
from ncdb.methods.results.by_group import with_groups
from ncdb.methods.results.by_sentence import SpooledUses, sample_of_uses, score_uses, sentence_batches
from ncdb.methods.results.explaining import with_evidence
from ncdb.methods.results.keeping import keep_scores
from ncdb.methods.results.summaries import summarise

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
    calibrate: Path | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The user's own headers in the calibration file, or else in the lists."""
    db: Path | None = None
    encoding: str = "utf-8"
    """Of the lists and the calibration file."""
    explain: bool = False

    def by_compound(self) -> pa.Table:
        compounds = self._listed() or _distinct(list(self._named_by_corpus()))
        if not compounds:
            raise NcdbError("The corpus names no compounds. List some, or check --compound-column.")
        ratings = self._ratings()
        rated = () if not ratings or ratings.sentences else ratings.compounds
        read = self.read(_distinct([*compounds, *rated]))
        self._keep(read.compounds, read.sample, read.signals, per_sentence=False)
        return self.table(read, [compound.name for compound in compounds], self._calibration(ratings, read))

    def by_sentence(self) -> pa.RecordBatchReader:
        """The corpus has been read when this returns. Its rows are scored as they are asked for."""
        if self.corpus.group_by:
            raise NcdbError(
                "--group-by is for compounds' scores. With --per-sentence, each row keeps its columns."
            )
        if self.explain:
            raise NcdbError(
                "--explain and an .html page are for compounds' scores. Leave out --per-sentence."
            )
        if not (compounds := self._listed()):
            self._require_compound_columns()
        ratings = self._ratings()
        log.info("%s", self.corpus.format_note)
        uses = SpooledUses(find_uses(self.corpus, compounds, self.matching))
        self._check_text(uses.some_texts)
        if missing := [compound.name for compound in compounds if compound.name not in uses.found]:
            log.warning("No sentence for %s. --plurals and --spellings may find more.", list_some(missing))
        read = self.read(ratings.compounds) if ratings and not ratings.sentences else None
        calibration = self._calibration(ratings, read)
        if self.db:
            found, sample = sample_of_uses(uses)
            size = max(map(len, sample.sequences.values()), default=0)
            signals = read_sample(self.method, found, sample, size, self.db).signals
            self._keep(found, sample, signals, per_sentence=True)
        scale = self._scale(calibration)
        return sentence_batches(self.method, uses, calibration, scale, self.db, self.matching.language)

    def read(self, compounds: Sequence[Compound]) -> ReadSample:
        sample = sample_corpus(self.corpus, compounds, self.matching)
        for note in sample.notes:
            log.log(logging.INFO if note == self.corpus.format_note else logging.WARNING, "%s", note)
        return self.encode(compounds, sample)

    def encode(self, compounds: Sequence[Compound], sample: Sample) -> ReadSample:
        self._check_text([item.passage.text for items in sample.sequences.values() for item in items])
        return read_sample(self.method, compounds, sample, self.sampling.max_sequences, self.db)

    def table(
        self, read: ReadSample, names: Sequence[str], calibration: Calibration = Calibration()
    ) -> pa.Table:
        places = {
            name: place for place, name in enumerate(in_order(group.name for group in read.sample.groups))
        }
        groups: dict[str, list[Any]] = {name: [] for name in names}
        for group in sorted(read.sample.groups, key=lambda group: places[group.name]):
            groups.get(group.compound, []).append(group)
        # A compound that no group has still gets its row.
        rows = [(name, group) for name in names for group in groups[name] or [None]]
        own_sample = () if self.corpus.group_by else None
        summaries = [
            summarise(
                self.method, read.signals_of(name, group.sequences if group else own_sample), calibration
            )
            for name, group in rows
        ]
        counts = [
            group.n_occurrences if group else read.sample.n_occurrences[name] * (own_sample is None)
            for name, group in rows
        ]
        _warn_of_rare(
            [
                (f"{name} ({group.name})" if group else name, summary.n_used)
                for (name, group), summary in zip(rows, summaries, strict=True)
            ]
        )
        table = compound_table(
            [name for name, _ in rows], summaries, counts, self.method.name, self._scale(calibration)
        )
        if self.explain:
            table = with_evidence(
                table, self.method, read, [group for _, group in rows], counts, self.matching.language
            )
        return (
            with_groups(table, [group and group.name for _, group in rows], summaries)
            if self.corpus.group_by
            else table
        )

    def _scale(self, calibration: Calibration) -> str:
        targets = [target for target, line in zip(TARGETS, calibration.lines, strict=True) if line]
        if not targets or not self.calibrate:
            return self.method.scale
        rest = (
            ""
            if len(targets) == len(TARGETS)
            else f" for the {' and '.join(targets)}, else {self.method.scale}"
        )
        return f"that of {self.calibrate.name}{rest}"

    def _check_text(self, texts: Sequence[str]) -> None:
        if objection := self.method.objection(texts):
            log.warning("%s Name its language with --language.", objection)
        if caveat := self.method.caveat(texts):
            log.warning("%s", caveat)

    def _keep(
        self, compounds: Sequence[Compound], sample: Sample, signals: Signals, per_sentence: bool
    ) -> None:
        if self.db and any(sample.sequences.values()):
            is_ordered = per_sentence or self.sampling.sample == "first"
            corpus = self.corpus.signature(ordered=is_ordered, compounds=compounds)
            signature = sample_signature(
                corpus,
                self.matching,
                self.sampling,
                method=self.method.name,
                reader=self.method.reader.key,
                max_sequences=self.sampling.max_sequences,
                per_sentence=per_sentence,
            )
            keep_scores(self.db, signature, compounds, sample, self.method, signals)

    def _listed(self) -> list[Compound]:
        listed: Sequence[Compound] = ()
        if self.lists:
            is_same_file = not self.calibrate or [*self.lists] == [self.calibrate]
            listed = self._read(self.lists, self.columns if is_same_file else {}).compounds
        # A closed compound that is typed whole takes its split from a list that has it.
        whole = {fold(compound.name): compound for compound in listed if compound.name.isalpha()}
        new = [text for text in self.typed if fold(text) not in whole]
        parsed = parse_compounds(new, self.matching, has_others=bool(listed))
        typed = [whole.get(fold(text)) or parsed.get(text) for text in self.typed]
        return _distinct([*filter(None, typed), *listed])

    def _ratings(self) -> RatingSet | None:
        if not self.calibrate:
            return None
        return require_ratings(self._read([self.calibrate], self.columns), self.calibrate)

    def _read(self, paths: Sequence[Path], columns: Mapping[str, str]) -> RatingSet:
        return read_ratings(paths, replace(self.matching, columns=columns), has_corpus=True)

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

    def _calibration(self, ratings: RatingSet | None, read: ReadSample | None) -> Calibration:
        if not ratings:
            return Calibration()
        if read and not ratings.sentences:
            spelled = {fold(compound.name): compound.name for compound in read.compounds}
            names = (spelled[fold(compound.name)] for compound in ratings.compounds)
            scores = np.array([summarise(self.method, read.signals_of(name)).score for name in names])
            return fit_calibration(scores, rating_matrix(ratings), self.calibrate)
        by_name = {compound.name: compound for compound in ratings.compounds}
        rated = {(item.compound, item.sequence, item.target): item.rating for item in ratings.ratings}
        uses = [Use({}, by_name[item.compound], item) for item in ratings.sentences]
        values = [
            [rated.get((item.compound, item.id, target), np.nan) for target in TARGETS]
            for item in ratings.sentences
        ]
        return fit_calibration(score_uses(self.method, uses, self.db), np.array(values), self.calibrate)


def _warn_of_rare(counts: list[tuple[str, int]]) -> None:
    if missing := [name for name, count in counts if not count]:
        log.warning("No sentence, and so no score, for %s.", list_some(missing))
    if few := [name for name, count in counts if 0 < count < FEW_SENTENCES]:
        log.warning("Too few sentences (under %d) to trust the score of %s.", FEW_SENTENCES, list_some(few))


def _distinct(compounds: Sequence[Compound]) -> list[Compound]:
    first: dict[str, Compound] = {}
    for compound in compounds:
        first.setdefault(fold(compound.name), compound)
    return list(first.values())
