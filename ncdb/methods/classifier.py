"""A classifier that `ncdb classify --save` wrote, as a method."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.signature import checksum
from ncdb.inputs.records import Compound, Sample
from ncdb.inputs.text import shorten
from ncdb.labels.classify.saved import find_its_vectors, read_model, with_probabilities
from ncdb.methods.base import Method, MethodOptions
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import DEFAULT_PATH
from ncdb.warehouse.runs import digest
from ncdb.warehouse.scores import MethodRecord, Scores


class SavedClassifier(Method):
    """Scores a compound by its probability of being compositional, which it reads from word vectors."""

    description = "Classifies word vectors, with a model that ncdb classify saved."
    joins_every_run = False
    enough_sentences = 0

    def __init__(self, options: MethodOptions, path: Path, name: str) -> None:
        super().__init__(options)
        self.name, self._path = name, path
        self._metadata, self._parameters = read_model(path)
        self._db = Path(options.vectors_db or options.db or DEFAULT_PATH).expanduser()
        # Found now, since the fingerprint is asked for while the warehouse is locked for writing.
        self._vector_set, stored_at = self._find_vectors()
        self._version = digest([checksum(path), self._vector_set, stored_at], 8)

    def score(self, sample: Sample) -> Scores:
        """Score the compounds, and if each sentence's score is wanted, give it that of its compound."""
        scores = self.score_words(sample.compounds)
        uses = sample.all_sequences if sample.per_sentence else ()
        names = [use.compound for use in uses]
        values = scores.look_up([(name, None, None) for name in names])
        of_uses = Scores.of(values, compound=names, sequence=[use.id for use in uses])
        return Scores.joined([scores.without_sentences(), of_uses])

    def score_words(self, compounds: Sequence[Compound]) -> Scores:
        with Warehouse.open(self._db, patiently=True) as warehouse:
            rows = with_probabilities(
                warehouse, self._metadata, self._parameters, self._vector_set, compounds
            )
        return Scores.of(1 - rows["p_noncompositional"].to_numpy(), compound=rows["compound"].to_pylist())

    @property
    def scale(self) -> str:
        return "0 to 1, the probability of being compositional"

    @property
    def fitted_on(self) -> Sequence[str]:
        return self._metadata.fitted_on

    @property
    def fingerprint(self) -> str:
        return f"classifier@{self._version}"

    @property
    def record(self) -> MethodRecord:
        return replace(super().record, source=str(self._path), reads_ratings=not self.fitted_on)

    def caveat(self) -> str | None:
        if not self.fitted_on:
            return (
                f"{self._path} does not say which compounds it learned from, so a leaderboard takes it to "
                "have seen them all. To record them, save it again with `ncdb classify --save`."
            )
        if self._metadata.n_unchecked_candidates:
            return f"{self._path} learned from candidates that nobody has checked."
        return None

    def _find_vectors(self) -> tuple[str, str]:
        """Return the name of the vectors that the model learned from, and when they were stored."""
        wanted = self._metadata.vector_set
        if self._db.exists():
            with Warehouse.open(self._db, patiently=True) as warehouse:
                if name := find_its_vectors(warehouse, self._metadata):
                    query = "select stored_at::varchar from vector_sets where vector_set = ?"
                    return name, warehouse.value(query, name)
        raise NcdbError(
            f"{self._path} needs the word vectors that it learned from ({shorten(wanted)}, "
            f"{self._metadata.dimensions} dimensions), and the warehouse {self._db} does not have them. "
            "Store them with `ncdb vectors FILE`, or name the warehouse that has them with --vectors-db."
        )
