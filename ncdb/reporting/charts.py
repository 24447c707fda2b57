"""Styles and exports figures, so that they stay legible on phones, in print and without colour vision."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools import subset
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.text import Text

from ncdb.reporting.output import NOT_IN_XML

# From Okabe and Ito's palette. Never let colour alone carry a difference: vary the marker too.
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#6b7280"
PALE_BLUE = "#cfe4f2"

# A phone shows a chart this wide at about its true size.
_WIDTH_IN_INCHES = 3.7
_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    # Otherwise every drawing measures all tick labels, to keep the title clear of them.
    "axes.titley": 1.0,
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
    "legend.fontsize": 8,
    # Publishers refuse the default, Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "ncdb",
    "text.parse_math": False,
    "savefig.dpi": 200,
}
_COMMON_CHARACTERS = frozenset([*map(chr, range(32, 127)), *map(chr, range(160, 256)), *"ρ−–…"])


@contextmanager
def chart_style() -> Iterator[None]:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def new_figure(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(_WIDTH_IN_INCHES, height), layout="constrained")
    return figure, figure.add_subplot()


def freeze_layout(figure: Figure) -> None:
    """Compute the figure's layout once. Otherwise each save would draw the figure twice."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            # To place its label, an axis would measure its ticks at each save.
            axis.get_tightbbox()
            in_dots = axis.label.get_transform().transform(axis.label.get_position())
            x, y = figure.transFigure.inverted().transform(in_dots)
            axis.set_label_coords(x, y, figure.transFigure)


@contextmanager
def small_font() -> Iterator[Path]:
    """Yield a copy of the charts' font that has only the common characters.

    Each PDF embeds a part of its font, and cutting that from the whole font takes longer than the drawing.
    """
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options = subset.Options(glyph_names=True, drop_tables=["FFTM", "MATH"])
        subsetter = subset.Subsetter(options)
        subsetter.populate(text="".join(_COMMON_CHARACTERS))
        with subset.load_font(findfont("DejaVu Sans"), options) as font:
            subsetter.subset(font)
            font.save(path := Path(folder, "small.ttf"))
        yield path


def export_figure(figure: Figure, font: Path | None = None) -> dict[str, bytes]:
    """Return the contents of the figure's files, by their ending. `font` is the file of `small_font`."""
    freeze_layout(figure)
    # Without a date in them, the same results give the same files.
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(svg := io.StringIO(), format="svg", metadata=no_metadata)
    for text in figure.findobj(Text):
        if font and _COMMON_CHARACTERS.issuperset(text.get_text()):
            text.get_fontproperties().set_file(font)
    figure.savefig(pdf := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
    return {"pdf": pdf.getvalue(), "svg": NOT_IN_XML.sub("\ufffd", svg.getvalue()).encode()}


def export_chart(figure: Figure, font: Path) -> dict[str, bytes]:
    """Export a chart of the report. This may run in another process, which has to be given the style."""
    with chart_style():
        return export_figure(figure, font)
