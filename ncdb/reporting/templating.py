"""The Jinja environment. HTML templates escape every value."""

from decimal import Decimal
from importlib.metadata import version
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from ncdb.inputs.text import counted
from ncdb.reporting.latex import escape
from ncdb.reporting.output import is_share


def show(value: Any, column: str = "", digits: int = 3) -> str:
    """Format a value for a reader. The columns `p`, `p_…` and `…_p` hold p-values."""
    if value is None:
        return "unknown" if column == "has_seen_ratings" else "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Decimal):
        value = int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, float):
        if is_share(column):
            return f"{value:.0%}"
        if "p" in column.split("_") and value < 0.001:
            return "< 0.001"
        return (f"{value:z,.0f}" if abs(value) >= 1000 else f"{value:z.{digits}f}").replace("-", "−")
    return f"{value:,}".replace("-", "−") if isinstance(value, int) else str(value)


def where(rows: pa.Table, **values: object) -> pa.Table:
    """Keep the rows that have these values, as in `where(rows, target="head")`."""
    for column, value in values.items():
        rows = rows.filter(pc.equal(rows[column], value))
    return rows


_environment = Environment(
    loader=PackageLoader("ncdb.reporting"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_environment.filters |= {"show": show, "counted": counted, "latex": escape, "where": where}
_environment.globals["version"] = version("ncdb")


def render(template: str, /, **variables: object) -> Markup:
    return Markup(_environment.get_template(template).render(variables))
