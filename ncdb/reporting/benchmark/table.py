"""Arranges a benchmark's rows as methods by sets, with the marks and notes that every format shows."""

from dataclasses import dataclass
from functools import cached_property
from math import floor
from string import ascii_lowercase

from ncdb.evaluation.leaderboards import bounds_of
from ncdb.inputs.text import counted
from ncdb.methods.registry import DEFAULT_METHOD
from ncdb.reporting.tables import Table
from ncdb.reporting.templating import show
from ncdb.stats.student import SIGNIFICANT
from ncdb.warehouse.database import Record

_MARKS = {
    "*": f"Differs from the best (paired test, p < {SIGNIFICANT} after Holm's correction).",
    "†": "Has seen ratings of these compounds, so it is neither ranked nor tested.",
    "‡": "Its setting was chosen on ratings of some of these compounds.",
    "?": "Whether it has seen these ratings is unknown.",
}
_SECTIONS = {
    ("compound", "rho"): "ρ for the compound",
    ("head", "rho"): "ρ for the head",
    ("modifier", "rho"): "ρ for the modifier",
    ("compound", "auc"): "AUC, where each use is either literal or idiomatic",
}
"""The title of each part of the table, by its target and its measure."""


@dataclass(frozen=True)
class Cell:
    """One method's figure on one set. It is blank where the set has no such ratings."""

    value: str = ""
    marks: str = ""
    interval: str = ""
    coverage: str = ""
    is_best: bool = False


@dataclass(frozen=True)
class BenchmarkTable(Table):
    """The benchmark's rows, and their cells in a column for each set."""

    @cached_property
    def sets(self) -> dict[str, str]:
        """Return the size of each set, such as "280 compounds"."""
        sizes = dict.fromkeys((row["rating_set"] for row in self.records), "")
        for row in reversed([row for row in self.records if row["coverage"]]):
            n_rated = round((row["n_sentences"] or row["n_compounds"]) / row["coverage"])
            sizes[row["rating_set"]] = counted(n_rated, row["level"])
        return sizes

    @cached_property
    def sections(self) -> dict[str, dict[str, list[Cell]]]:
        """Return each method's cells, under the title of each part of the table."""
        rows = {(row["target"], row["method"], row["rating_set"]): row for row in self.records}
        methods = list(dict.fromkeys(row["method"] for row in self.records))
        sections = {}
        for (target, measure), title in _SECTIONS.items():
            own = [row for row in self.records if row["target"] == target]
            if sets := {row["rating_set"] for row in own if measure == "rho" or row[measure] is not None}:
                sections[title] = {
                    method: [
                        self._cell(rows[target, method, name], measure) if name in sets else Cell()
                        for name in self.sets
                    ]
                    for method in methods
                }
        return sections

    @cached_property
    def notes(self) -> list[str]:
        """Explain the marks that the table uses."""
        cells = [cell for rows in self.sections.values() for row in rows.values() for cell in row]
        notes = ["The best method is bold."] if any(cell.is_best for cell in cells) else []
        if "auc" in self.rows["measure"].to_pylist():
            notes.append("Where a set has an AUC, the methods are ranked and tested by that.")
        if not all(cell.value for cell in cells):
            notes.append("Not every set has every kind of rating.")
        if any(cell.coverage for cell in cells):
            notes.append("A percentage is the share of the set that a method scores, where that is not all.")
        used = {mark for cell in cells for mark in cell.marks}
        notes += [f"({mark}) {meaning}" for mark, meaning in _MARKS.items() if mark in used]
        if DEFAULT_METHOD in self.rows["method"].to_pylist():
            notes.append(
                f"{DEFAULT_METHOD} was fitted to no human ratings, but was designed with most sets in view."
            )
        return notes + [f"({letter}) {reason}" for reason, letter in self._letters.items()]

    @cached_property
    def _letters(self) -> dict[str, str]:
        """Return the mark of each reason for an empty cell."""
        reasons = dict.fromkeys(row["reason"] for row in self.records if row["reason"])
        return {reason: ascii_lowercase[n % 26] * (n // 26 + 1) for n, reason in enumerate(reasons)}

    def _cell(self, row: Record, measure: str) -> Cell:
        if row["reason"]:
            return Cell(show(None), self._letters[row["reason"]])
        is_tested = measure == row["measure"]
        applies = {
            "*": is_tested and row["p"] is not None and row["p"] < SIGNIFICANT,
            "†": row["has_seen_ratings"],
            "‡": row["n_chosen_on"],
            "?": row["has_seen_ratings"] is None,
        }
        low, high = (row[bound] for bound in bounds_of(measure))
        return Cell(
            show(row[measure], digits=2),
            "".join(mark for mark in _MARKS if applies[mark]),
            "" if low is None else f"[{show(low, digits=2)}, {show(high, digits=2)}]",
            f"{floor(round(100 * row['coverage'], 6))}%" if row["coverage"] < 1 else "",
            is_tested and row["method"] == row["against"] and len(self.rows["method"].unique()) > 1,
        )
