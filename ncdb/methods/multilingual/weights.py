"""The multilingual method's parameters, and the JSON file that holds them. The file contains no code."""

import hashlib
import json
from codecs import BOM_UTF8
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from ncdb.errors import NcdbError, UnsuitedError
from ncdb.inputs.records import TARGETS
from ncdb.inputs.text import open_bytes
from ncdb.languages import language_code
from ncdb.methods.multilingual.evidence import EMBEDDING_WIDTH, SIGNALS, STATE_WIDTH, Centres
from ncdb.stats.ranks import Floats

SHIPPED = Path(__file__).with_name("weights.json")
FORMATS = ("ncdb method 1", "ncdb method 2")
"""The first has no weights for the words alone. Users' files rely on each signal's definition staying."""

LEVELS = ("compound", "sentence")
SPELLINGS = ("open", "closed")

_MAX_BYTES = 50_000_000
_Number = Annotated[float, msgspec.Meta(gt=-1e100, lt=1e100)]
"""A number small enough that scoring can't overflow."""


@dataclass(frozen=True)
class Probe:
    """A linear function of a word's hidden states. A short one reads only the state in the sentence."""

    intercept: _Number
    weights: Floats

    def __call__(self, states: Floats) -> Floats:
        return np.asarray(states[:, : len(self.weights)] @ self.weights + self.intercept)


@dataclass(frozen=True)
class LinearModel:
    """A linear model of the signals: baseline + the sum of weight × (signal − its usual value)."""

    baseline: _Number
    weights: Mapping[str, _Number]
    usual: Mapping[str, _Number]


@dataclass(frozen=True)
class Correction:
    """The model that `ncdb fit` learns for one target: slope × the shipped score + `added` + `probe`.

    `lowest` and `highest` are the ends of the user's rating scale.
    """

    slope: _Number
    added: LinearModel
    probe: Probe
    lowest: _Number
    highest: _Number


@dataclass(frozen=True)
class WordsAlone:
    """What takes the place of the same fields of `Weights` where there are no sentences."""

    probes: Mapping[str, Probe]
    sums: Mapping[str, Mapping[str, Mapping[str, LinearModel]]]
    corrections: Mapping[str, Correction] = field(default_factory=dict)


@dataclass(frozen=True)
class Weights:
    models: Mapping[str, str]
    """The fingerprint of each encoder that the weights were fitted for, by the model's name."""
    centres: Centres
    probes: Mapping[str, Probe]
    """The probe `word` rates one word, and the probe `use` rates a use of the whole compound."""
    sums: Mapping[str, Mapping[str, Mapping[str, LinearModel]]]
    """The linear models, as `sums[level][spelling][target]`."""
    fitted_on: Sequence[str]
    """Hashes of the compounds whose ratings were used. Those of teaching examples have a prefix."""
    languages: Sequence[str]
    """The languages in which the method has been evaluated against people's ratings."""
    corrections: Mapping[str, Correction] = field(default_factory=dict)
    """The correction for each target. The shipped weights have none."""
    words_alone: WordsAlone | None = None

    @cached_property
    def without_sentences(self) -> "Weights":
        """The weights that score compounds from their words alone, at the level `compound`."""
        if not self.words_alone:
            raise UnsuitedError("A method that ncdb 0.2 fitted needs sentences. Run `ncdb fit` again.")
        return replace(self, **vars(self.words_alone))

    @cached_property
    def text(self) -> str:
        """Return the contents of the method file. Warehouses store its digest, so the layout is fixed."""
        lines = (
            f'"{key}": {json.dumps(value, default=lambda vector: list(map(rounded, vector)), sort_keys=True)}'
            for key, value in {"format": FORMATS[bool(self.words_alone)], **asdict(self)}.items()
            if value is not None
        )
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]


def rounded(value: float) -> float:
    """Round a number to the five significant digits that a method file keeps."""
    return float(f"{value:.5g}")


def earlier_training() -> list[str]:
    """Return the hashes of the compounds of en280 and SemEval, from which ncdb 0.2's default had learned."""
    return SHIPPED.with_name("earlier_training.txt").read_text(encoding="utf-8").split()


@cache
def shipped_weights() -> Weights:
    return read_weights(SHIPPED)


class _Header(msgspec.Struct):
    format: str


def read_weights(path: Path) -> Weights:
    """Read a method file, and raise an `NcdbError` that says what is wrong if it is not valid."""
    with open_bytes(path) as stream:
        content = stream.read(_MAX_BYTES).removeprefix(BOM_UTF8)
    advice = "Make one with `ncdb fit`."
    try:
        found = msgspec.json.decode(content, type=_Header).format
    except (msgspec.ValidationError, UnicodeError, RecursionError):
        raise NcdbError(f"{path} is not a method file. {advice}") from None
    except msgspec.DecodeError as error:
        raise NcdbError(f"{path} is not a method file, or is cut short: {error}. {advice}") from None
    if found not in FORMATS:
        raise NcdbError(f"{path} has the format {found!r:.40}, and this ncdb reads {FORMATS[-1]!r}. {advice}")
    try:
        weights = msgspec.json.decode(content, type=Weights, dec_hook=_decode_vector)
        _check_consistency(weights, LEVELS)
        if weights.words_alone:
            _check_consistency(weights.without_sentences, ["compound"])
        return replace(weights, languages=list(map(language_code, weights.languages)))
    except (msgspec.DecodeError, ValueError, NcdbError) as error:
        raise NcdbError(f"{path} is damaged: {error!s:.200}. {advice}") from None


def _decode_vector(_type: type, values: object) -> Floats:
    try:
        return np.array(msgspec.convert(values, list[_Number]))
    except msgspec.ValidationError:
        # msgspec adds the vector's place in the file to a plain ValueError.
        raise ValueError("Expected an array of numbers between -1e100 and 1e100") from None


def _check_consistency(weights: Weights, levels: Collection[str]) -> None:
    """Raise a ValueError unless the weights have the keys and vector lengths that scoring relies on."""
    centres, corrections = weights.centres, weights.corrections.values()
    _require_keys("centres.word", centres.word, ("granite", "minilm", "middle"))
    _require_keys("centres.context", centres.context, ("granite", "middle"))
    _require_keys("probes", weights.probes, ("word", "use"))
    _require_keys("corrections", weights.corrections, TARGETS if corrections else ())
    _require_keys("sums", weights.sums, levels)
    sums = [correction.added for correction in corrections]
    for level, by_spelling in weights.sums.items():
        _require_keys(f"sums.{level}", by_spelling, SPELLINGS)
        for spelling, by_target in by_spelling.items():
            _require_keys(f"sums.{level}.{spelling}", by_target, TARGETS)
            sums += by_target.values()
    for one in sums:
        if unknown := one.weights.keys() - SIGNALS.keys():
            raise ValueError(f"{min(unknown)!r:.30} is not a signal")
        _require_keys("usual", one.usual, one.weights)
    for centre in (*centres.word.values(), *centres.context.values()):
        _require_length(centre, EMBEDDING_WIDTH)
    for probe in (*weights.probes.values(), *(correction.probe for correction in corrections)):
        _require_length(probe.weights, STATE_WIDTH, 2 * STATE_WIDTH)
    if any(correction.lowest >= correction.highest for correction in corrections):
        raise ValueError("the lowest rating of its scale is not below the highest")


def _require_keys(name: str, found: Collection[str], expected: Collection[str]) -> None:
    if wrong := set(found) ^ set(expected):
        key = min(wrong)
        raise ValueError(f"`{name}` {'lacks the' if key in expected else 'has the unknown'} key {key!r:.30}")


def _require_length(vector: Floats, *lengths: int) -> None:
    if len(vector) not in lengths:
        raise ValueError(f"a vector has {len(vector)} numbers, and its models need {lengths[-1]}")
