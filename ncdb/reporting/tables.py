"""A table of the report, and its CSV and LaTeX forms."""

import csv
import io
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from ncdb.reporting.latex import lay_out
from ncdb.reporting.output import is_number
from ncdb.reporting.templating import render, show

FOLDER = "tables"
# A larger file is linked, which keeps the page small.
_MAX_EMBEDDED_CHARACTERS = 300_000
_MAX_SHOWN_ROWS = 10_000


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    rows: pa.Table
    headings: Mapping[str, str]
    """The columns to show, with their headings."""
    provenance: Mapping[str, str]
    is_saved: bool = True
    """Whether its files lie beside the page. If not, the page embeds them at any size."""

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        return list(self.rows.to_pylist())

    @property
    def shown(self) -> list[dict[str, Any]]:
        return self.records[:_MAX_SHOWN_ROWS]

    @cached_property
    def numeric(self) -> set[str]:
        return {field.name for field in self.rows.schema if is_number(field.type)}

    @cached_property
    def files(self) -> dict[str, str]:
        """The text of each form, by its file's ending."""
        cells = [[show(record[column], column) for column in self.headings] for record in self.records]
        layout = lay_out(
            list(self.headings.values()), cells, [column in self.numeric for column in self.headings]
        )
        return {"csv": self._csv(), "tex": str(render("table.tex", table=self, layout=layout))}

    def path(self, ending: str) -> str:
        return f"{FOLDER}/{self.name}.{ending}"

    def address(self, ending: str) -> str:
        text = self.files[ending]
        if self.is_saved and len(text) > _MAX_EMBEDDED_CHARACTERS:
            return self.path(ending)
        return f"data:application/octet-stream;base64,{b64encode(text.encode()).decode()}"

    def _csv(self) -> str:
        # Provenance goes in columns: a comment line would trip up most readers of CSV.
        added = {name: value for name, value in self.provenance.items() if name not in self.rows.column_names}
        stream = io.StringIO()
        writer = csv.writer(stream)
        writer.writerow([*self.rows.column_names, *added])
        writer.writerows(map(_inert, [*record.values(), *added.values()]) for record in self.records)
        return stream.getvalue()


def _inert(value: object) -> object:
    """Keep a spreadsheet from taking text for a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")) else value
