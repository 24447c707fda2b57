"""A user's Python function, whose result is read like a file of scores."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.records import Sample
from ncdb.inputs.sources import Readable, as_readable, is_table

Function = Callable[..., Any]
"""Takes a list of compounds. Returns their scores in order, or by compound, or as a score file's table."""


def call_function(function: Function, name: str, sample: Sample, language: str) -> Readable:
    """Return the function's scores as a table. It also gets each offered keyword that it asks for."""
    compounds = sample.compounds
    names = [compound.name for compound in compounds]
    offered = {
        "modifiers": [compound.modifier for compound in compounds],
        "heads": [compound.head for compound in compounds],
        "sentences": [[sequence.text for sequence in sample.sequences[one]] for one in names],
        "language": language,
    }
    asked: Iterable[str] = ()
    with suppress(ValueError):  # Some built-in functions have no signature.
        asked = offered.keys() & inspect.signature(function).parameters
    result = function(list(names), **{keyword: offered[keyword] for keyword in asked})
    if is_table(result):
        return as_readable(result, name)
    # A pandas Series is by compound too if its index has names, and it may be in any order.
    if hasattr(result, "to_dict") and all(isinstance(key, str) for key in result.index):
        result = result.to_dict()
    if isinstance(result, Mapping):
        names, result = list(result), result.values()
    try:
        scores = pa.array([None if one is None else float(one) for one in result], "double", from_pandas=True)
        return as_readable(pa.table({"compound": names, "score": scores}), name)
    except (TypeError, ValueError):
        raise NcdbError(
            f'The function "{name}" got a list of {len(compounds):,} compounds, and returned {result!r:.60}. '
            "Make it return a list with a number or None for each, a dict by compound, or a table."
        ) from None
