"""A table of the report, as HTML, CSV and LaTeX."""

import io
from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from ncdb.reporting.latex import lay_out
from ncdb.reporting.output import is_number, write_delimited
from ncdb.reporting.templating import render, show
from ncdb.warehouse.database import Record

# A larger file is linked, which keeps the page small.
_MAX_EMBEDDED_BYTES = 300_000
_MAX_SHOWN_ROWS = 10_000
# Only the headings that several tables share. A table's template names the rest.
_HEADINGS = {
    "rho": "ρ",
    "low": "95% from",
    "high": "to",
    "p_value": "p",
    "held_out_rho": "held-out ρ",
    "mean_rho": "mean ρ",
    "min_rho": "min",
    "max_rho": "max",
    "std": "deviation",
    "auc": "AUC",
    "rank_error": "error in ranks",
    "n_compounds": "compounds",
    "n_sentences": "sentences",
    "group_name": "group",
    "compound_score": "score",
    "feature": "property",
    "vector_set": "vectors",
    "underfilled": "few fill the sample",
    "paper_rho": "the paper's ρ (ENCOW)",
    "paper_mean": "the paper's mean (ENCOW)",
    "paper_min": "its min",
    "paper_max": "its max",
}


def headings_for(columns: Iterable[str], **own: str) -> dict[str, str]:
    """Give each column its `own` heading, or else the shared one, or else its name with spaces."""
    return {column: (_HEADINGS | own).get(column, column.replace("_", " ")) for column in columns}


def embedded_url(content: bytes) -> str:
    return f"data:application/octet-stream;base64,{b64encode(content).decode()}"


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    rows: pa.Table
    headings: Mapping[str, str]
    """The columns to show, with their headings."""
    provenance: Mapping[str, str]
    searchable: bool = False
    folded: bool = False
    is_saved: bool = True
    """Whether its files are written beside the page. If not, the page embeds them at any size."""

    def __html__(self) -> str:
        return render("table.html", table=self)

    @cached_property
    def records(self) -> list[Record]:
        return list(self.rows.to_pylist())

    @property
    def shown(self) -> list[Record]:
        return self.records[:_MAX_SHOWN_ROWS]

    @cached_property
    def numeric(self) -> set[str]:
        return {field.name for field in self.rows.schema if is_number(field.type)}

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Return the contents of the table's files, by their ending."""
        cells = [[show(record[column], column) for column in self.headings] for record in self.records]
        is_numeric = [column in self.numeric for column in self.headings]
        headings, pages = lay_out(list(self.headings.values()), cells, is_numeric)
        latex = render("table.tex", table=self, headings=headings, pages=pages)
        return {"csv": self._csv().encode(), "tex": latex.encode()}

    def path(self, ending: str) -> str:
        return f"tables/{self.name}.{ending}"

    def download_url(self, ending: str) -> str:
        if self.is_saved and len(self.files[ending]) > _MAX_EMBEDDED_BYTES:
            return self.path(ending)
        return embedded_url(self.files[ending])

    def _csv(self) -> str:
        # Provenance goes in columns: a comment line would trip up most readers of CSV.
        rows = self.rows
        for name, value in self.provenance.items():
            if name not in rows.column_names:
                rows = rows.append_column(name, pa.repeat(value, len(rows)))
        write_delimited(rows.to_reader(), stream := io.StringIO())
        return stream.getvalue()
