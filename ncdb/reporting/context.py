"""What a section of the report works with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from markupsafe import Markup
from matplotlib.figure import Figure

from ncdb.evaluation.stored import selected_leaderboard
from ncdb.inputs.records import sequence_id
from ncdb.methods.registry import fitted_on
from ncdb.reporting.charts import Chart
from ncdb.reporting.signature import short_signature
from ncdb.reporting.tables import Table
from ncdb.reporting.templating import render
from ncdb.warehouse.sql import read_sql

Record = dict[str, Any]


class MissingData(Exception):
    """A section has nothing to show until the command has been run."""

    def __init__(self, reason: str, command: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.command = command


def correlated_targets(connection: duckdb.DuckDBPyConnection, run: str, rating_set: str) -> list[str]:
    query = "select distinct target from correlations where run = ? and rating_set = ? and rho is not null"
    return sorted(target for (target,) in connection.execute(query, [run, rating_set]).fetchall())


@dataclass
class Report:
    connection: duckdb.DuckDBPyConnection
    run: Record | None
    """The selected row of `runs`; None in a warehouse without one."""
    rating_set: str | None
    targets: list[str]
    """The targets for which the run has a correlation, the main one first."""
    tables: list[Table] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)

    @classmethod
    def of_selection(cls, connection: duckdb.DuckDBPyConnection) -> "Report":
        runs = connection.sql("select * from runs where run = selected_run()").to_arrow_table()
        [(run, rating_set)] = connection.execute("select selected_run(), selected_rating_set()").fetchall()
        targets = correlated_targets(connection, run, rating_set)
        return cls(connection, next(iter(runs.to_pylist()), None), rating_set, targets)

    @property
    def has_grid(self) -> bool:
        return self.run is not None and self.run["first_layer"] is not None

    @cached_property
    def board(self) -> pa.Table:
        """The leaderboard's rows that have a correlation."""
        return selected_leaderboard(self.connection).filter(pc.field("rho").is_valid())

    @cached_property
    def leader(self) -> Record | None:
        """The best method's row for the main target."""
        return next((row for row in self.board.to_pylist() if row["method"] == row["against"]), None)

    @cached_property
    def has_papers_compounds(self) -> bool:
        """Told by the hashes that ship with `fitted`, which are of 271 of the paper's 280."""
        rated = self.records("select distinct compound from stored_ratings where rating_set = $rating_set")
        ours, papers = {sequence_id(row["compound"]) for row in rated}, set(fitted_on("fitted"))
        return len(ours & papers) >= 0.95 * max(len(ours), len(papers))

    def like_for_like(self) -> Record | None:
        if not (self.has_papers_compounds and self.targets):
            return None
        best = self.ready("reporting/search").to_pylist()[0]
        return {"rho": best["rho"], "paper_rho": best["paper_rho"], "n_sequences": best["paper_sequences"]}

    def query(self, sql: str, /, **parameters: object) -> pa.Table:
        """Run one statement. `$run` and `$rating_set` are the selected ones unless given."""
        values = self._with_selection(parameters)
        [statement] = self.connection.extract_statements(sql)
        named = {name: values[name] for name in statement.named_parameters}
        return self.connection.sql(sql, params=named).to_arrow_table()

    def records(self, sql: str, /, **parameters: object) -> list[Record]:
        return list(self.query(sql, **parameters).to_pylist())

    def ready(self, name: str, /, **parameters: object) -> pa.Table:
        """Run the file sql/NAME.sql, with the parameters also set as variables."""
        for variable, value in parameters.items():
            self.connection.execute(f"set variable {variable} = ?", [value])
        rows = self.query(read_sql(name), **parameters)
        for variable in parameters:
            self.connection.execute(f"reset variable {variable}")
        return rows

    def table(
        self,
        name: str,
        caption: str,
        rows: pa.Table,
        headings: Mapping[str, str] | None = None,
        *,
        provenance: Mapping[str, str] | None = None,
        searchable: bool = False,
        folded: bool = True,
    ) -> Markup:
        """A sortable table, also saved as tables/NAME.csv and .tex.

        `headings` picks and names the columns to show; the CSV has them all. `provenance` replaces the
        run, signature and rating set that go with it, for results that come from something else.
        """
        table = self.export(name, caption, rows, headings, provenance=provenance)
        return render("table.html", table=table, searchable=searchable, folded=folded)

    def export(
        self,
        name: str,
        caption: str,
        rows: pa.Table,
        headings: Mapping[str, str] | None = None,
        *,
        provenance: Mapping[str, str] | None = None,
    ) -> Table:
        """Like `table`, for a section that lays out the rows itself."""
        headings = headings or {column: column.replace("_", " ") for column in rows.column_names}
        if not self.has_papers_compounds:
            # Empty in the CSV, so that a script finds the same columns in every report.
            for place, column in enumerate(rows.column_names):
                if column.startswith("paper_"):
                    rows = rows.set_column(place, column, pa.nulls(len(rows)))
            headings = {column: text for column, text in headings.items() if not column.startswith("paper_")}
        table = Table(name, caption, rows, headings, self.provenance if provenance is None else provenance)
        self.tables.append(table)
        return table

    def chart(self, name: str, figure: Figure, caption: str, points: Sequence[object] = ()) -> Markup:
        """An inline chart, also saved as charts/NAME.pdf and .svg. `points` are as points.js takes them."""
        self.charts.append(chart := Chart.of(name, caption, figure))
        return render("chart.html", chart=chart, svg=chart.inline(), points=points)

    def require_correlations(self) -> None:
        if not self.targets:
            raise MissingData(
                "This run has no correlations with ratings of whole compounds.",
                "ncdb ratings FILE",
            )

    @property
    def provenance(self) -> dict[str, str]:
        if self.run is None:
            return {}
        fields = {
            "run": self.run["run"],
            "signature": short_signature(self.run),
            "rating_set": self.rating_set,
            "run_note": self.run["note"],
        }
        return {name: value for name, value in fields.items() if value}

    def _with_selection(self, parameters: Mapping[str, object]) -> dict[str, object]:
        return {"run": self.run and self.run["run"], "rating_set": self.rating_set, **parameters}
