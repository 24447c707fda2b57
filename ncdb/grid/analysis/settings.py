"""One setting of the grid: how it is written, and the scores that it gives."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ncdb.errors import NcdbError
from ncdb.stats.ranks import Floats
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

GRID = "grid"
"""The name of a run's whole search as a method, whose setting is chosen anew for each held-out half."""
BEST = "best"
PARAMETERS = ("layers", "pooling", "min_length", "n_sequences", "estimate", "aggregation")

_TARGET = "run = ? and rating_set = ? and level = ? and target = ?"


class Setting(NamedTuple):
    first_layer: int
    last_layer: int
    pooling: str
    min_length: int
    n_sequences: int
    estimate: str
    aggregation: str

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> "Setting":
        return cls(*(record[name] for name in cls._fields))

    def __str__(self) -> str:
        return f"{self.first_layer}-{self.last_layer} " + " ".join(map(str, self[2:]))


SETTING_COLUMNS = ", ".join(Setting._fields)


def parse_changes(text: str) -> dict[str, str] | None:
    """Read "best", "layers=9-12,estimate=head-cont" or all six values, as changes to the best setting.

    Return None if the text has none of these forms.
    """
    words = re.findall(r"[^,\s]+", re.sub(r"\s*=\s*", "=", text).lower())
    if words == [BEST]:
        return {}
    if len(words) == len(PARAMETERS) and not any("=" in word for word in words):
        return dict(zip(PARAMETERS, words, strict=True))
    changes = {key.replace("-", "_"): value for key, _, value in (word.partition("=") for word in words)}
    return changes if changes and all(key in PARAMETERS and value for key, value in changes.items()) else None


def changed_best(
    warehouse: Warehouse, run: str, rating_set: str, level: str, target: str, changes: Mapping[str, str]
) -> Setting | None:
    """Return the best setting with these changes, or None if the run has no best setting for the target."""
    key = (run, rating_set, level, target)
    if not (best := warehouse.records(f"from winning_settings where {_TARGET}", *key)):
        return None
    wanted = dict(zip(PARAMETERS, str(Setting.of(best[0])).split(), strict=True)) | dict(changes)
    if wanted["layers"].isdecimal():
        wanted["layers"] += f"-{wanted['layers']}"
    query = f"""
        select {SETTING_COLUMNS} from stored_correlations
        where {_TARGET} and subset = 'all' and resample = 0 and pooling != 'concat' order by all
    """
    settings = {str(setting): setting for setting in map(Setting._make, warehouse.rows(query, *key))}
    if found := settings.get(" ".join(wanted.values())):
        return found
    for place, (name, value) in enumerate(wanted.items()):
        offered = list(dict.fromkeys(text.split()[place] for text in settings))
        if value not in offered:
            listed = (
                f"spans within {max(offered, key=_span_width)}" if name == "layers" else ", ".join(offered)
            )
            raise NcdbError(f'Run "{run}" has no {name}={value}. It has {listed}.')
    raise NcdbError(f'Run "{run}" has no scores for the setting {" ".join(wanted.values())}.')


def rated_scores(
    warehouse: Warehouse, run: str, rating_set: str, level: str, target: str, setting: Setting
) -> Floats:
    """Return a setting's score, or NaN, for each row of the view `rated_items`, in their order."""
    key = {"run": run, "rating_set": rating_set, "level": level, "target": target}
    rows = warehouse.table(read_sql("grid/analysis/setting_scores"), **key, **setting._asdict())
    return rows["score"].to_numpy()  # type: ignore[no-any-return]


def _span_width(layers: str) -> int:
    first, last = map(int, layers.split("-"))
    return last - first
