"""The method `chat`: what it asks about a sample, and how the answers become scores."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from ncdb.errors import UsageError
from ncdb.inputs import records
from ncdb.inputs.records import TARGETS, Compound, Sample, Subsample
from ncdb.inputs.text import list_some
from ncdb.methods.aggregation import aggregate
from ncdb.methods.base import RATING_SCALE, TOP_RATING, Method, MethodOptions
from ncdb.methods.chat import CHAT
from ncdb.methods.chat.address import EXAMPLE, Address
from ncdb.methods.chat.answers import N_LIKELIEST
from ncdb.methods.chat.asking import SETTINGS, Asker
from ncdb.methods.chat.prompt import SHIPPED, Messages, Prompt
from ncdb.stats.ranks import Floats
from ncdb.warehouse.runs import digest
from ncdb.warehouse.scores import MethodRecord, Scores

log = logging.getLogger(__name__)

MAX_SENTENCES = 5

Item = tuple[Compound, Sequence[records.Sequence]]
"""A compound, and the sentences that the model is shown with it."""


class Chat(Method):
    name = CHAT
    description = "Asks a language model for a rating from 0 to 5."
    joins_every_run = False
    takes_model = True
    enough_sentences = 1

    def __init__(self, options: MethodOptions) -> None:
        if not (options.server and options.model and options.model.strip()):
            raise UsageError(
                "The method chat needs --server URL and --model NAME, and has no default for either. "
                f"For Ollama, the server is usually {EXAMPLE}."
            )
        super().__init__(options)
        self.name = f"{CHAT}:{options.model}"
        self._address = Address(options.server)
        self._prompt = Prompt(SHIPPED if options.prompt is None else Path(options.prompt).expanduser())
        self._asker = Asker(self._address, options.model, options.parallel)
        self._said: set[str] = set()

    def foresee(self, job: Iterable[tuple[Self, Sample]]) -> None:
        def requests() -> Iterator[Messages]:
            for method, sample in job:
                # With one asker for all languages, no part of the job is announced again.
                method._asker = self._asker
                yield from method._requests(_items(sample), sample.targets)

        self._asker.announce(requests())

    def score(self, sample: Sample) -> Scores:
        if not self._prompt.has_sentences:
            self._note("The prompt has no {sentences}, so the model sees none of them.")
        values = self._ask(_items(sample), sample.targets)
        if sample.per_sentence:
            # One target at a time, since a sentence may have an answer for only some.
            return Scores.joined(
                aggregate(sample, np.where(own, values, np.nan), within_scale=lambda x: x.clip(0, TOP_RATING))
                for own in np.eye(len(TARGETS), dtype=bool)
            )
        asked = _subsamples(sample)
        return Scores.of(
            values,
            compound=[one.compound.name for one in asked],
            group_name=[one.group_name for one in asked],
            n_sequences=[one.size for one in asked],
            n_used=[min(len(one.rows), MAX_SENTENCES) for one in asked],
        )

    def score_words(self, compounds: Sequence[Compound]) -> Scores:
        values = self._ask([(compound, ()) for compound in compounds])
        return Scores.of(values, compound=[compound.name for compound in compounds])

    @property
    def scale(self) -> str:
        return RATING_SCALE

    @property
    def models(self) -> Sequence[str]:
        return [str(self.options.model)]

    @property
    def fingerprint(self) -> str:
        parts = [self._address.url, self._prompt.turns, self.options.language, SETTINGS, MAX_SENTENCES]
        return f"{self.name}@{digest(parts, 8)}"

    @property
    def record(self) -> MethodRecord:
        return replace(super().record, reads_ratings=None)

    def _requests(self, items: Sequence[Item], wanted: Sequence[str]) -> list[Messages]:
        return [
            self._prompt.messages(compound, target, sentences, self.options.language)
            for compound, sentences in items
            for target in self._prompt.targets
            if target in wanted
        ]

    def _ask(self, items: Sequence[Item], wanted: Sequence[str] = TARGETS) -> Floats:
        """Return [item, target], with NaN where there is no score."""
        targets = [target for target in self._prompt.targets if target in wanted]
        answers = self._asker.answers(self._requests(items, wanted))
        values = np.full((len(items), len(TARGETS)), np.nan)
        unscored: dict[str, list[str]] = {}
        for place, answer in enumerate(answers):
            row, column = divmod(place, len(targets))
            if answer and answer.score is not None:
                values[row, TARGETS.index(targets[column])] = answer.score
                continue
            if answer is None:
                reason = "The server refused the text as too long or as not allowed"
            elif answer.is_from_text:
                reason = "The answer states no single digit from 0 to 5"
            else:
                reason = f"No digit from 0 to 5 is among the {N_LIKELIEST} likeliest first tokens"
            unscored.setdefault(reason, []).append(f"{items[row][0].name} ({targets[column]})")
        for reason, names in unscored.items():
            self._note(f"{reason}, so there is no score for {list_some(names)}.")
        return values

    def _note(self, note: str) -> None:
        if note not in self._said:
            self._said.add(note)
            log.warning("%s", note)


def _items(sample: Sample) -> list[Item]:
    if not sample.has_corpus:
        return [(one, ()) for one in sample.compounds]
    if sample.per_sentence:
        return [(one, [sentence]) for one in sample.compounds for sentence in sample.sequences[one.name]]
    return [
        (one.compound, [sample.all_sequences[row] for row in one.rows[:MAX_SENTENCES]])
        for one in _subsamples(sample)
    ]


def _subsamples(sample: Sample) -> list[Subsample]:
    """Return the groups, and each compound's largest sample. A smaller one would cost further requests."""
    return [one for one in sample.subsamples if one.rows and one.size in (None, *sample.sizes[-1:])]
