"""The table that every page uses: as HTML, and as the files that a reader can download."""

import codecs
import io
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import pyarrow as pa
from markupsafe import Markup

from ncdb.reporting.latex import lay_out
from ncdb.reporting.output import is_number, rows_of, write_delimited
from ncdb.reporting.templating import render, show
from ncdb.warehouse.database import Record

MAX_SHOWN_ROWS = 10_000
_CHARACTERS_PER_HALF_PAGE = 70
_LONGEST_LINE = 40
"""A column's text is wrapped if any of its cells has more characters than this."""
# Only the headings that several tables share. A table's template names the rest.
_HEADINGS = {
    "rho": "ρ",
    **dict.fromkeys(["low", "auc_low", "compound_low", "trend_low"], "95% low"),
    **dict.fromkeys(["high", "auc_high", "compound_high", "trend_high"], "95% high"),
    "p_value": "p",
    "held_out_rho": "held-out ρ",
    "mean_rho": "mean ρ",
    "min_rho": "min ρ",
    "max_rho": "max ρ",
    "std": "deviation",
    "auc": "AUC",
    "rank_error": "error in ranks",
    "n_compounds": "compounds",
    "n_sentences": "sentences",
    "group_name": "group",
    "compound_score": "score",
    "examples": "example sentences",
    "feature": "property",
    "vector_set": "word vectors",
    "underfilled": "too few sentences",
    "paper_rho": "the paper's ρ (ENCOW)",
    "paper_mean": "the paper's mean (ENCOW)",
    "paper_min": "the paper's min",
    "paper_max": "the paper's max",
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
    """Whether it has a search box of its own. The box in a page's top bar serves the page's main table."""
    folded: bool = False
    is_saved: bool = True
    """Whether it is one of the report's many tables, whose files are written beside the page."""
    extras: Mapping[str, Sequence[Markup]] = field(default_factory=dict)
    """Columns of HTML that the page shows and the files lack. Each also needs an entry in `headings`."""
    sorted_by: Sequence[str] = ("", "")
    """The column that the rows are sorted by, if there is one, and "ascending" or "descending"."""
    digits: int = 3
    has_downloads: bool = True

    def __html__(self) -> str:
        return render("table.html", table=self)

    @cached_property
    def records(self) -> list[Record]:
        return list(self.rows.to_pylist())

    @cached_property
    def numeric(self) -> set[str]:
        return {field.name for field in self.rows.schema if is_number(field.type)}

    @cached_property
    def texts(self) -> dict[str, list[str]]:
        """Return each column that both the page and the LaTeX file show, formatted for a reader."""
        return {
            column: [show(value, column, self.digits) for value in self.rows[column].to_pylist()]
            for column in self.headings
            if column not in self.extras
        }

    @cached_property
    def shown(self) -> list[list[tuple[str, str]]]:
        """Return the page's rows, as pairs of a column's kind and its cell."""
        columns: dict[str, Sequence[str]] = {**self.texts, **self.extras}
        rows = islice(zip(*(columns[name] for name in self.headings), strict=True), MAX_SHOWN_ROWS)
        return [list(zip(self.kinds.values(), row, strict=True)) for row in rows]

    @cached_property
    def kinds(self) -> dict[str, str]:
        """Return the class by which table.css lays each column out."""

        def kind(column: str) -> str:
            if any(cell.startswith("<p") for cell in self.extras.get(column, ())):
                return "paragraphs"
            if any(len(text) > _LONGEST_LINE for text in self.texts.get(column, ())):
                return "prose"
            return "n" if column in self.numeric else ""

        return {column: kind(column) for column in self.headings}

    @property
    def n_first_rows(self) -> int:
        """Return how many rows the page shows until the reader asks for more."""
        return 25 if self.is_saved else 100

    @property
    def is_wide(self) -> bool:
        """Tell whether the table is too wide for one of the printed appendix's two columns."""
        # A few long cells can wrap, so the longest tenth of each column is ignored.
        lengths = [sorted(map(len, cells))[len(cells) * 9 // 10] for cells in self.texts.values() if cells]
        return sum(max(length, 4) + 1 for length in lengths) > _CHARACTERS_PER_HALF_PAGE

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Return the contents of the table's files, by their ending."""
        cells = list(map(list, zip(*self.texts.values(), strict=True)))
        is_numeric = [column in self.numeric for column in self.texts]
        headings, pages = lay_out([self.headings[column] for column in self.texts], cells, is_numeric)
        latex = render("table.tex", table=self, headings=headings, pages=pages)
        return {"csv": self._csv().encode(), "tex": latex.encode()}

    @property
    def downloads(self) -> dict[str, str]:
        # Workbooks for all of the report's tables would take seconds to write.
        labels = ({} if self.is_saved else {"xlsx": "Excel"}) | {"csv": "CSV", "tex": "LaTeX"}
        return labels if self.has_downloads else {}

    def path(self, ending: str) -> str:
        return f"tables/{self.name}.{ending}"

    def download_url(self, ending: str) -> str:
        if ending == "xlsx":
            return embedded_url(self._workbook())
        if self.is_saved and len(self.rows) > MAX_SHOWN_ROWS:
            return self.path(ending)
        # Excel needs a byte order mark to read UTF-8. The saved files have none, since programs read them.
        return embedded_url((codecs.BOM_UTF8 if ending == "csv" else b"") + self.files[ending])

    def _workbook(self) -> bytes:
        from ncdb.reporting.sheets import write_sheet

        write_sheet(self.rows.column_names, rows_of(self.rows.to_reader()), stream := io.BytesIO())
        return stream.getvalue()

    def _csv(self) -> str:
        # Provenance goes in columns: a comment line would trip up most readers of CSV.
        rows = self.rows
        for name, value in self.provenance.items():
            if name not in rows.column_names:
                rows = rows.append_column(name, pa.repeat(value, len(rows)))
        write_delimited(rows.to_reader(), stream := io.StringIO())
        return stream.getvalue()
