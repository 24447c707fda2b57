"""A method's numbers, and the JSON file that holds them. The file is data only, and is checked when read."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ncdb.errors import NcdbError
from ncdb.inputs.records import TARGETS
from ncdb.inputs.text import open_bytes
from ncdb.languages import language_code
from ncdb.methods.multilingual.evidence import SIGNALS, Centres
from ncdb.stats.ranks import Floats

SHIPPED = Path(__file__).with_name("weights.json")
FORMAT = "ncdb method 1"
"""The number rises whenever a signal's definition changes."""

LEVELS = ("compound", "sentence")
SPELLINGS = ("open", "closed")

_SPACE_WIDTH, _STATE_WIDTH = 384, 3 * 384
_MAX_BYTES = 50_000_000
_LARGEST = 1e100
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Probe:
    """A linear function of a word's states."""

    intercept: float
    weights: Floats

    def __call__(self, states: Floats) -> Floats:
        return np.asarray(states @ self.weights + self.intercept)


@dataclass(frozen=True)
class Sum:
    """A weighted sum of the signals' distances from their usual values."""

    baseline: float
    weights: Mapping[str, float]
    usual: Mapping[str, float]


@dataclass(frozen=True)
class Correction:
    """What a user's ratings of one target change: slope × the shipped score + `added` + `probe`."""

    slope: float
    added: Sum
    probe: Probe
    lowest: float
    highest: float


@dataclass(frozen=True)
class Weights:
    models: Mapping[str, str]
    """Each model's fingerprint."""
    centres: Centres
    probes: Mapping[str, Probe]
    """For a `word`, and for a `use` of the compound."""
    sums: Mapping[str, Mapping[str, Mapping[str, Sum]]]
    """By level, spelling and target."""
    fitted_on: Sequence[str]
    """Hashes of the compounds whose ratings were used."""
    languages: Sequence[str]
    """Those in which it has been measured against people's ratings."""
    corrections: Mapping[str, Correction] = field(default_factory=dict)
    """By target. The shipped weights have none."""

    @cached_property
    def text(self) -> str:
        def plain(value: Any) -> list[float]:
            return [float(f"{number:.5g}") for number in value]

        fields = {"format": FORMAT, **asdict(self)}
        lines = (
            f'"{key}": {json.dumps(value, default=plain, sort_keys=True)}' for key, value in fields.items()
        )
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]


@cache
def shipped_weights() -> Weights:
    return read_weights(SHIPPED)


def read_weights(path: Path) -> Weights:
    with open_bytes(path) as stream:
        content = stream.read(_MAX_BYTES)
    advice = "Make one with `ncdb fit`."
    try:
        fields = json.loads(content)
        kind = fields["format"]
    except json.JSONDecodeError as error:
        raise NcdbError(f"{path} is not a method file, or is cut short: {error}. {advice}") from None
    except (ValueError, TypeError, KeyError, RecursionError):
        raise NcdbError(f"{path} is not a method file. {advice}") from None
    if kind != FORMAT:
        raise NcdbError(f"{path} has the format {kind!r:.40}, and this ncdb reads {FORMAT!r}. {advice}")
    try:
        return _weights(fields)
    except KeyError as error:
        raise NcdbError(f"{path} is damaged: it lacks {error}. {advice}") from None
    except (ValueError, TypeError, AttributeError, OverflowError, NcdbError) as error:
        raise NcdbError(f"{path} is damaged: {error!s:.100}. {advice}") from None


def _weights(fields: Any) -> Weights:
    def centre(values: Any) -> Floats:
        return _vector(values, _SPACE_WIDTH)

    def by_spelling(sums: Any) -> dict[str, dict[str, Sum]]:
        return _each(sums, SPELLINGS, lambda by_target: _each(by_target, TARGETS, _sum))

    return Weights(
        {str(model): str(fingerprint) for model, fingerprint in fields["models"].items()},
        Centres(
            _each(fields["centres"]["word"], ("granite", "minilm", "middle"), centre),
            _each(fields["centres"]["context"], ("granite", "middle"), centre),
        ),
        _each(fields["probes"], ("word", "use"), _probe),
        _each(fields["sums"], LEVELS, by_spelling),
        list(map(str, fields["fitted_on"])),
        list(map(language_code, fields["languages"])),
        _each(fields["corrections"], TARGETS if fields["corrections"] else (), _correction),
    )


def _each(fields: Any, keys: Iterable[str], read: Callable[[Any], _Value]) -> dict[str, _Value]:
    return {key: read(fields[key]) for key in keys}


def _number(value: Any) -> float:
    if not isinstance(value, int | float) or not abs(value) < _LARGEST:
        raise ValueError(f"{value!r:.30} stands where a number should")
    return float(value)


def _vector(values: Any, width: int) -> Floats:
    if len(values) != width:
        raise ValueError(f"a vector has {len(values)} numbers, and its models need {width}")
    return np.array(list(map(_number, values)))


def _probe(fields: Any) -> Probe:
    return Probe(_number(fields["intercept"]), _vector(fields["weights"], _STATE_WIDTH))


def _sum(fields: Any) -> Sum:
    names = list(fields["weights"])
    for name in set(names) - set(SIGNALS):
        raise ValueError(f"{name!r:.30} is no signal")
    weights, usual = (_each(fields[part], names, _number) for part in ("weights", "usual"))
    return Sum(_number(fields["baseline"]), weights, usual)


def _correction(fields: Any) -> Correction:
    slope, lowest, highest = (_number(fields[name]) for name in ("slope", "lowest", "highest"))
    if lowest >= highest:
        raise ValueError("its scale has no range")
    return Correction(slope, _sum(fields["added"]), _probe(fields["probe"]), lowest, highest)
