"""The data that the report's sections share, and the tables and charts that they add."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
from markupsafe import Markup
from matplotlib.figure import Figure

from ncdb.evaluation.leaderboards import read_leaderboard
from ncdb.inputs.records import sequence_id
from ncdb.reporting.inline_charts import Chart
from ncdb.reporting.signature import short_signature
from ncdb.reporting.tables import Table, headings_for
from ncdb.warehouse import Warehouse
from ncdb.warehouse.database import Record
from ncdb.warehouse.sql import read_sql


class MissingData(Exception):
    """A section has nothing to show. The arguments are the reason, and the command that would fill it."""


class Report:
    """The report on the run and the rating set that are selected in a warehouse."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse
        # The run's row of `runs`. It is empty in a warehouse that has no run.
        self.run: Record = next(iter(warehouse.records("from runs where run = $run")), {})
        self.has_grid = self.run.get("first_layer") is not None
        self.rating_set = warehouse.rating_set
        self.targets = self.correlated_targets(warehouse.run)
        board = read_leaderboard(warehouse)
        self.leaderboard = board.filter(pc.or_(board["rho"].is_valid(), board["auc"].is_valid()))
        # The best method's row for the main target. If every method has seen the ratings, it is the top row.
        rows = self.leaderboard.to_pylist()
        self.leader = next(chain((row for row in rows if row["method"] == row["against"]), rows), None)
        self.tables: list[Table] = []
        self.charts: list[Chart] = []
        self.new_figures: list[Figure] = []
        """The figures of the latest charts, which are still to be exported."""

    def correlated_targets(self, run: str | None) -> list[str]:
        """List the targets for which a run's grid has a correlation, the main one first."""
        query = (
            "select distinct target from correlations where run = ? and rating_set = ? and rho is not null"
        )
        return sorted(self.warehouse.column(query, run, self.rating_set))

    def require_correlations(self) -> None:
        if not self.targets:
            raise MissingData(
                "This run has no correlations with ratings of whole compounds.", "ncdb ratings FILE"
            )

    @cached_property
    def has_papers_compounds(self) -> bool:
        """Tell whether the rated compounds are the paper's, so that its figures are comparable with ours."""
        rated = self.warehouse.column("select distinct compound from ratings where rating_set = $rating_set")
        ours, papers = set(map(sequence_id, rated)), set(self.warehouse.column("from paper_compounds"))
        return len(ours & papers) >= 0.95 * max(len(ours), len(papers))

    @cached_property
    def method_sources(self) -> pa.Table:
        """Return each method's description, scale and file, in the order of the leaderboard."""
        query = """
            select method, description, kind, scale, parse_filename(source) as source from method_sources
            where run is not distinct from $run and method in $methods
            order by list_position($methods, method)
        """
        return self.warehouse.table(query, methods=self.leaderboard["method"].to_pylist())

    @property
    def provenance(self) -> dict[str, str]:
        if not self.run:
            return {}
        fields = {
            "run": self.run["run"],
            "signature": short_signature(self.run),
            "rating_set": self.rating_set,
            "run_note": self.run["note"],
        }
        return {name: value for name, value in fields.items() if value}

    def query(self, name: str, /, **parameters: object) -> pa.Table:
        """Run the file sql/NAME.sql."""
        return self.warehouse.table(read_sql(name), **parameters)

    def table(
        self,
        name: str,
        caption: str,
        rows: pa.Table,
        columns: str = "",
        *,
        provenance: Mapping[str, str] | None = None,
        hide_empty: bool = False,
        searchable: bool = False,
        folded: bool = True,
        extras: Mapping[str, Sequence[Markup]] | None = None,
        **headings: str,
    ) -> Table:
        """Add a sortable table, which is also saved as tables/NAME.csv and .tex.

        `columns` lists the columns to show, with spaces between them. The default is all, as in the CSV.
        Give `provenance` for results that do not come from the selected run and rating set.
        """
        shown = columns.split() or rows.column_names
        if not self.has_papers_compounds:
            rows = rows.drop_columns([column for column in rows.column_names if column.startswith("paper_")])
            shown = [column for column in shown if not column.startswith("paper_")]
        if hide_empty:
            shown = [column for column in shown if rows[column].null_count < len(rows)]
        provenance = self.provenance if provenance is None else provenance
        extras = extras or {}
        named = headings_for([*shown, *extras], **headings)
        table = Table(name, caption, rows, named, provenance, searchable, folded, extras=extras)
        self.tables.append(table)
        return table

    def chart(self, name: str, figure: Figure, caption: str, points: Sequence[object] = ()) -> Chart:
        """Add an inline chart, which is also saved as charts/NAME.pdf and .svg."""
        self.charts.append(chart := Chart(name, caption, points))
        self.new_figures.append(figure)
        return chart
