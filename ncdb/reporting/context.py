"""What a section of the report works with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
from markupsafe import Markup
from matplotlib.figure import Figure

from ncdb.evaluation.leaderboards import read_leaderboard
from ncdb.inputs.records import sequence_id
from ncdb.reporting.charts import Chart
from ncdb.reporting.signature import short_signature
from ncdb.reporting.tables import Table
from ncdb.reporting.templating import render
from ncdb.warehouse import Warehouse
from ncdb.warehouse.database import Record
from ncdb.warehouse.sql import read_sql


class MissingData(Exception):
    """A section has nothing to show until the command has been run."""

    def __init__(self, reason: str, command: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.command = command


def correlated_targets(warehouse: Warehouse, run: str | None, rating_set: str | None) -> list[str]:
    query = "select distinct target from correlations where run = ? and rating_set = ? and rho is not null"
    return sorted(warehouse.column(query, run, rating_set))


@dataclass
class Report:
    warehouse: Warehouse
    run: Record | None
    """The selected row of `runs`; None in a warehouse without one."""
    rating_set: str | None
    targets: list[str]
    """The targets for which the run has a correlation, the main one first."""
    tables: list[Table] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)

    @classmethod
    def of_selection(cls, warehouse: Warehouse) -> "Report":
        run, rating_set = warehouse.records("from runs where run = $run"), warehouse.rating_set
        return cls(
            warehouse,
            next(iter(run), None),
            rating_set,
            correlated_targets(warehouse, warehouse.run, rating_set),
        )

    @property
    def has_grid(self) -> bool:
        return self.run is not None and self.run["first_layer"] is not None

    @cached_property
    def board(self) -> pa.Table:
        """The leaderboard's rows that have a correlation."""
        return read_leaderboard(self.warehouse).filter(pc.field("rho").is_valid())

    @cached_property
    def leader(self) -> Record | None:
        """The best method's row for the main target."""
        return next((row for row in self.board.to_pylist() if row["method"] == row["against"]), None)

    @cached_property
    def has_papers_compounds(self) -> bool:
        """Whether the rated compounds are the paper's, so that its figures can stand beside ours."""
        rated = self.warehouse.column("select distinct compound from ratings where rating_set = $rating_set")
        ours, papers = set(map(sequence_id, rated)), set(self.warehouse.column("from paper_compounds"))
        return len(ours & papers) >= 0.95 * max(len(ours), len(papers))

    def like_for_like(self) -> Record | None:
        if not (self.has_papers_compounds and self.targets):
            return None
        best = self.ready("reporting/search").to_pylist()[0]
        return {"rho": best["rho"], "paper_rho": best["paper_rho"], "n_sequences": best["paper_sequences"]}

    def ready(self, name: str, /, **parameters: object) -> pa.Table:
        """Run the file sql/NAME.sql, with the parameters also set as variables."""
        for variable, value in parameters.items():
            self.warehouse.execute(f"set variable {variable} = ?", value)
        rows = self.warehouse.table(read_sql(name), **parameters)
        for variable in parameters:
            self.warehouse.execute(f"reset variable {variable}")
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
            rows = rows.select([column for column in rows.column_names if not column.startswith("paper_")])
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
